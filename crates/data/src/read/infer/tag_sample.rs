//! The different cells of the tags columns, and what they look like under a given syntax.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::error::{Fault, Problem};
use crate::hint::{Hint, OptionName};
use crate::read::fields::Field;
use crate::read::tag_cell::{TagCell, is_bits, split};
use crate::schema::TagSyntax;
use crate::spelling::{fold, label_value};

/// How many different cells are looked at.
const SAMPLE: usize = 20_000;
/// These join tags too, but also words in one name, as in `UI/UX`. So the user has to say.
const JOINERS: [&str; 4] = ["/", "+", "&", " and "];

/// The different cells of the tags columns.
pub(super) struct Sample<'a> {
    /// Those that are text, each with its number of rows.
    pub(super) texts: Vec<(Cow<'a, str>, usize)>,
    /// The items of those that are lists.
    pub(super) lists: Vec<Vec<String>>,
}

impl<'a> Sample<'a> {
    pub(super) fn of(fields: &[&'a Field<'_>]) -> Self {
        let (mut position, mut cells) = (HashMap::default(), Vec::new());
        for (_, cell) in fields.iter().flat_map(|field| field.filled()) {
            let at = match &cell {
                mlc_formats::Cell::Text(text) => {
                    *position.entry(text.clone()).or_insert(cells.len())
                }
                _ => cells.len(),
            };
            if at == cells.len() {
                cells.push((TagCell::of(cell), 0));
            }
            cells[at].1 += 1;
            if cells.len() == SAMPLE {
                break;
            }
        }
        let (mut texts, mut lists) = (Vec::new(), Vec::new());
        for (cell, rows) in cells {
            match cell {
                TagCell::Blank => {}
                TagCell::Text(text) => texts.push((text, rows)),
                list => {
                    let mut items = Vec::new();
                    list.for_each_item(&TagSyntax::default(), &mut |item| {
                        items.push(item.to_owned());
                    });
                    lists.push(items);
                }
            }
        }
        Self { texts, lists }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.texts.iter().map(|(text, _)| &**text)
    }

    /// The names that `syntax` gives, folded.
    pub(super) fn names(&self, syntax: &TagSyntax) -> HashSet<String> {
        let mut names: HashSet<String> =
            self.texts().flat_map(|text| pieces(text, syntax)).collect();
        names.extend(self.lists.iter().flatten().cloned());
        names.iter().map(|name| fold(name)).collect()
    }

    /// Stops at names that look like several tags or like free text, if nothing separates them.
    pub(super) fn refuse_combinations(
        &self,
        syntax: &TagSyntax,
        column: &str,
    ) -> Result<(), Fault> {
        let refuse = |tag: &str, likeness, hints: &[(&str, &str)]| {
            let hint = |&(purpose, mark): &(&str, &str)| {
                Hint::new(purpose, OptionName::TagSeparator).with_value(mark)
            };
            let problem =
                Problem::DoubtfulTag { column: column.to_owned(), tag: tag.to_owned(), likeness };
            Err(Fault::from(problem).with_hints(hints.iter().map(hint)))
        };
        let rows: usize = self.texts.iter().map(|(_, rows)| rows).sum();
        let is_sentence = |text: &&str| {
            let is_long = |piece: &String| piece.split(' ').count() > 6;
            text.ends_with(['.', '?', '!']) && text.contains(' ')
                || pieces(text, syntax).iter().any(is_long)
        };
        let sentences: Vec<&str> = self.texts().filter(is_sentence).collect();
        if sentences.len() >= 20
            && 2 * sentences.len() > rows
            && (syntax.separators.iter().all(|mark| mark == " ")
                || 2 * self.names(syntax).len() > rows)
        {
            return refuse(sentences[0], "free text", &[("if it is a tag", ";")]);
        }
        let is_score = |item: &&String| item.starts_with("0.") && label_value(item).is_none();
        let all_alike = self.lists.array_windows().all(|[a, b]| a.len() == b.len() && a.len() > 1);
        if let Some(score) = self.lists.iter().flatten().find(is_score).filter(|_| all_alike) {
            return refuse(score, "a score; labels by position must be 0 or 1", &[]);
        }
        if !syntax.separators.is_empty() || self.lists.iter().any(|list| list.len() > 1) {
            return Ok(());
        }
        let names = self.names(syntax);
        for mark in JOINERS {
            if let Some((example, 2..)) = combinations(&names, mark, true) {
                let hints = [("to split it", mark), ("to keep it whole", ";")];
                return refuse(example, "several tags in one", &hints);
            }
        }
        Ok(())
    }

    /// The length of the lists, if all have the same and hold only yes and no.
    pub(super) fn positions(&self, syntax: &TagSyntax) -> Option<usize> {
        let items = |text: &str| match is_bits(text) && text.len() > 2 {
            true => text.chars().map(String::from).collect(),
            false => pieces(text, syntax),
        };
        let lists = self.lists.iter().filter(|list| !list.is_empty()).map(Cow::from);
        let mut all = lists.chain(self.texts().map(|text| Cow::from(items(text))));
        let is_answer =
            |item: &String| item.is_empty() || item != "x" && label_value(item).is_some();
        let width = all.clone().next()?.len();
        // Three or more of 0 and 1 repeat one, so they are no names even if some list is too short.
        let may_differ = self.texts.is_empty() && self.lists.iter().any(|list| list.len() > 2);
        // Without a leading zero, `100` and `101` are more likely the numbers of tags.
        let are_numbers = self.lists.is_empty()
            && self.texts().all(|text| is_bits(text) && text.starts_with('1'));
        ((may_differ || width > 1)
            && !are_numbers
            && all.all(|list| (may_differ || list.len() == width) && list.iter().all(is_answer)))
        .then_some(width)
    }
}

pub(super) fn pieces(text: &str, syntax: &TagSyntax) -> Vec<String> {
    let mut pieces = Vec::new();
    split(text, syntax, &mut |piece| pieces.push(piece.to_owned()));
    pieces
}

/// An example and the number of the `names` in which `mark` stands beside another name, or has
/// one on `both_sides`, if that is so in at least half of those that have it.
pub(super) fn combinations<'a>(
    names: &'a HashSet<String>,
    mark: &str,
    both_sides: bool,
) -> Option<(&'a str, usize)> {
    let parts = |name: &'a str| name.split(mark).map(str::trim).filter(|part| !part.is_empty());
    let marked: Vec<&str> =
        names.iter().map(String::as_str).filter(|name| parts(name).count() > 1).collect();
    let combined = || {
        marked.iter().copied().filter(|name| match both_sides {
            true => parts(name).all(|part| names.contains(part)),
            false => parts(name).any(|part| names.contains(part)),
        })
    };
    let count = combined().count();
    (2 * count >= marked.len()).then_some((combined().min()?, count))
}
