//! A column that lists each row's tags.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::Context;
use crate::dataset::Origin;
use crate::error::Fault;
use crate::spelling::{fold, is_missing};
use crate::strings::Strings;
use crate::table::Category;
use crate::{Labels, limits};

/// The cell of a row that is known to have none of the tags, as opposed to a blank one.
pub(crate) const NO_TAGS: &str = "(none)";
/// Starts each item of a list that came as a list, so that its items are not split again.
pub(super) const ITEM: char = '\x1f';
const SEPARATORS: [char; 8] = [';', '|', ',', '\n', '\t', '；', '，', '、'];

/// The tags in a cell: `a; b`, `a|b`, `a, b`, or a list as programs print it, `['a', 'b']`.
fn split_tags(cell: &str, by_space: bool) -> Vec<&str> {
    let inside = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    let mut tags: Vec<&str> = match inside('[', ']').or_else(|| inside('{', '}')) {
        _ if cell.starts_with(ITEM) => cell.split(ITEM).collect(),
        Some(list) if list.trim_start().starts_with(['\'', '"']) => quoted_items(list),
        Some(list) if !list.contains([']', '}']) => {
            list.split(SEPARATORS).map(|tag| tag.trim().trim_matches('"')).collect()
        }
        _ => cell.split(|c| SEPARATORS.contains(&c) || by_space && c == ' ').collect(),
    };
    tags.iter_mut().for_each(|tag| *tag = tag.trim());
    tags.retain(|tag| !tag.is_empty());
    tags
}

/// Tags as one cell that reads back to them: `a;b`, or `["a","b"]` if their names need it.
pub fn join_tags(tags: &[&str]) -> String {
    let plain = tags.join(";");
    let reads_back = split_tags(&plain, false) == tags && !is_missing(&plain) && plain != NO_TAGS;
    if reads_back || tags.is_empty() { plain } else { serde_json::Value::from(tags).to_string() }
}

fn quoted_items(mut list: &str) -> Vec<&str> {
    let mut items = Vec::new();
    while let Some(start) = list.find(['\'', '"']) {
        let (quote, rest) = list[start..].split_at(1);
        let (item, after) = rest.split_once(quote).unwrap_or((rest, ""));
        items.push(item);
        list = after;
    }
    items
}

/// Whether cells such as `haze primary` list several tags, though `street art` is one.
///
/// They do if there is no other separator and fewer words than cells, some of them single words.
fn are_split_by_space(cells: &Strings) -> bool {
    let other_separator = |cell: &str| cell.contains(SEPARATORS) || cell.starts_with([ITEM, '[']);
    if cells.iter().any(other_separator) || cells.iter().all(|cell| cell.contains(' ')) {
        return false;
    }
    let cells: HashSet<String> = cells.iter().map(fold).collect();
    let words: HashSet<&str> = cells.iter().flat_map(|cell| cell.split(' ')).collect();
    let numbers = words.iter().all(|word| word.parse::<u32>().is_ok());
    cells.iter().any(|cell| cell.contains(' ')) && (numbers || words.len() < cells.len())
}

/// The labels that `cells` list. They are sorted by name, and named by their commonest spelling.
pub(super) fn read_tags(
    name: &str,
    cells: &Strings,
    context: &Context<'_>,
    origin: &mut Origin,
) -> Result<Labels, Fault> {
    // Lists repeat, so each distinct cell is split once.
    let lists =
        Category::from_cells(cells.iter().map(|cell| if is_missing(cell) { "" } else { cell }));
    let by_space = match context.training {
        Some(training) => training.layout.tags_by_space,
        None => are_split_by_space(&lists.levels),
    };
    let split: Vec<_> = (lists.levels.iter())
        .map(|cell| if cell == NO_TAGS { Vec::new() } else { split_tags(cell, by_space) })
        .collect();
    let mut uses = HashMap::<&str, usize>::default();
    for (tags, rows) in split.iter().zip(lists.counts()) {
        tags.iter().for_each(|tag| *uses.entry(tag).or_default() += rows);
    }
    let mut spellings: Vec<_> =
        uses.into_iter().map(|(tag, rows)| (fold(tag), Reverse(rows), tag)).collect();
    spellings.sort_unstable();
    if spellings.iter().all(|(key, ..)| key.parse::<i64>().is_ok()) {
        spellings.sort_by_cached_key(|(key, ..)| key.parse::<i64>().ok());
    }
    let (mut names, mut label_of) = (Vec::new(), HashMap::default());
    for same in spellings.chunk_by(|a, b| a.0 == b.0) {
        label_of.extend(same.iter().map(|&(.., tag)| (tag, names.len())));
        let (key, _, commonest) = &same[0];
        // Data frames write the tag 3 as `3.0`.
        names.push(if key.parse::<u64>().is_ok() { key.clone() } else { (*commonest).to_owned() });
    }

    limits::check_labels(cells.len(), names.len())?;
    let mut labels = Labels::new(names.len());
    for code in lists.codes.iter().map(|&code| code as usize) {
        match split.get(code) {
            Some(tags) if !tags.is_empty() || lists.levels.get(code) == NO_TAGS => {
                labels.push_tags(tags.iter().map(|tag| label_of[tag] as u32));
            }
            _ => labels.push_unknown(),
        }
    }
    if by_space && context.training.is_none() {
        origin.notes.push(format!("spaces were taken to separate the tags in `{name}`"));
    }
    origin.labels_are_listed = true;
    origin.layout.labels = names;
    origin.layout.tags = Some(name.to_owned());
    origin.layout.tags_by_space = by_space;
    Ok(labels)
}
