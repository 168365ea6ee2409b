//! What separates the tags in a column, or whether it lists a 0 or a 1 for each label instead.

use foldhash::{HashMap, HashSet};

use super::tag_sample::{Sample, combinations, pieces};
use crate::error::Fault;
use crate::hint::{Hint, Note, OptionName};
use crate::options::ReadOptions;
use crate::read::fields::Field;
use crate::read::tag_cell::SEPARATORS;
use crate::schema::{Schema, TagSyntax};
use crate::spelling::fold;

/// These separate tags if the pieces are tags elsewhere in the column.
const RARE_SEPARATORS: [&str; 5] = ["#", "•", "·", "^", "~"];

pub(in crate::read) fn tag_syntax(
    fields: &[&Field<'_>],
    options: &ReadOptions,
    trained: Option<&Schema>,
    notes: &mut Vec<Note>,
) -> Result<TagSyntax, Fault> {
    let Some(name) = fields.first().map(|field| &*field.name) else {
        return Ok(TagSyntax::default());
    };
    let sample = Sample::of(fields);
    let mut syntax = match (&options.tag_separator, trained) {
        (Some(separator), _) => with_separators([separator]),
        (None, Some(trained)) => sample.like(trained),
        (None, None) => {
            let syntax = sample.own_syntax();
            sample.refuse_combinations(&syntax, name)?;
            notes.extend(remark(&syntax, name));
            syntax
        }
    };
    // In a few rows, `[0, 1]` may also be the tags 0 and 1.
    let lists_names = trained.is_some_and(|trained| trained.tags.positions.is_none());
    syntax.positions =
        sample.positions(&syntax).filter(|&width| fields.len() == 1 && (width > 2 || !lists_names));
    Ok(syntax)
}

fn with_separators(separators: impl IntoIterator<Item: ToString>) -> TagSyntax {
    let separators = separators.into_iter().map(|mark| mark.to_string()).collect();
    TagSyntax { separators, ..TagSyntax::default() }
}

fn remark(syntax: &TagSyntax, column: &str) -> Option<Note> {
    let (text, purpose, separator) = match (&syntax.separators[..], syntax.whole_names.first()) {
        ([space], _) if space == " " => {
            (format!("spaces were taken to separate the tags in `{column}`"), "if they do not", ";")
        }
        (_, Some(name)) => (format!("`{name}` was read as one tag"), "to split it", ","),
        _ => return None,
    };
    Some(
        Note::new(text)
            .with_hint(Hint::new(purpose, OptionName::TagSeparator).with_value(separator)),
    )
}

impl Sample<'_> {
    /// The syntax under which most cells list only the labels of `trained`.
    fn like(&self, trained: &Schema) -> TagSyntax {
        let exact: HashSet<&str> = trained.labels.iter().map(String::as_str).collect();
        if self
            .texts()
            .all(|text| pieces(text, &trained.tags).iter().all(|name| exact.contains(&**name)))
        {
            return trained.tags.clone();
        }
        let known: HashSet<String> = trained.labels.iter().map(|name| fold(name)).collect();
        let fit = |syntax: &TagSyntax| {
            let is_known =
                |text: &&str| pieces(text, syntax).iter().all(|name| known.contains(&fold(name)));
            self.texts().filter(is_known).count()
        };
        // Spaces in a few new rows are no evidence against what training showed.
        let mut own = self.own_syntax();
        own.separators.retain(|mark| mark != " ");
        let mut both = own.clone();
        both.separators.extend(trained.tags.separators.iter().cloned());
        let is_silent = !self
            .texts()
            .any(|text| trained.tags.separators.iter().any(|mark| text.contains(mark)));
        let mut candidates = vec![
            with_separators([" "]),
            with_separators(SEPARATORS),
            both,
            own,
            trained.tags.clone(),
        ];
        if is_silent {
            candidates.swap(3, 4);
        }
        candidates.into_iter().max_by_key(fit).unwrap_or_default()
    }

    /// One separator, and any other that stands beside known tags, as when several people type.
    fn own_syntax(&self) -> TagSyntax {
        let listed: HashSet<&str> = self.lists.iter().flatten().map(String::as_str).collect();
        // A cell that is an item of a list elsewhere is one name.
        let unlisted = || self.texts().filter(|text| !listed.contains(text));
        let counts = SEPARATORS.map(|mark| unlisted().filter(|text| text.contains(mark)).count());
        let most = counts.into_iter().max().unwrap_or(0);
        let main = SEPARATORS.iter().zip(counts).find(|&(_, count)| count > 0 && 5 * count >= most);
        let mut syntax = with_separators(main.map(|(mark, _)| mark));
        let others = if main.is_some() { &SEPARATORS[..] } else { &RARE_SEPARATORS[..] };
        let names = self.names(&syntax);
        let separates = |mark: &&&str| match main {
            // Each person keeps to one separator, so one that shares no cell with it needs less proof.
            Some((main, _)) => {
                let shares_a_cell =
                    self.texts().any(|text| text.contains(main) && text.contains(**mark));
                combinations(&names, mark, shares_a_cell).is_some()
            }
            // `c#` ends in one.
            None => {
                !names.iter().any(|name| name.ends_with(**mark))
                    && combinations(&names, mark, true).is_some()
            }
        };
        let also = others.iter().filter(separates);
        syntax.separators.extend(also.map(|&mark| mark.to_owned()));
        syntax.separators.dedup();
        // SharePoint writes `a;#b`.
        let is_marked = |text: &str| {
            !text.starts_with('#') && text.matches(';').eq(text.matches(";#").map(|_| ";"))
        };
        if syntax.separators == [";"] && self.texts().all(is_marked) {
            syntax.separators[0].push('#');
        }
        if syntax.separators.is_empty() && self.are_split_by_space() {
            syntax.separators.push(" ".to_owned());
        }
        let has_separator = |text: &&str| syntax.separators.iter().any(|mark| text.contains(mark));
        let mut whole: Vec<_> = self
            .texts()
            .filter(|text| listed.contains(text))
            .filter(has_separator)
            .map(str::to_owned)
            .collect();
        if syntax.separators == [","] {
            whole.extend(self.names_with_commas(&syntax));
        }
        whole.sort_by_key(|name| std::cmp::Reverse(name.len()));
        TagSyntax { whole_names: whole, ..syntax }
    }

    /// Whether cells such as `haze primary` list several tags, though `street art` is one.
    fn are_split_by_space(&self) -> bool {
        const CONNECTORS: [&str; 10] = ["and", "or", "of", "the", "to", "&", ">", "/", "-", "::"];
        let cells: HashSet<String> = self.texts().map(fold).collect();
        let spaced: Vec<&String> = cells.iter().filter(|cell| cell.contains(' ')).collect();
        let mut uses = HashMap::<&str, usize>::default();
        cells
            .iter()
            .flat_map(|cell| cell.split(' '))
            .for_each(|word| *uses.entry(word).or_default() += 1);
        let connected =
            spaced.iter().filter(|cell| cell.split(' ').any(|word| CONNECTORS.contains(&word)));
        if spaced.is_empty()
            || self.lists.iter().any(|list| list.len() > 1)
            || 10 * connected.count() > spaced.len()
        {
            return false;
        }
        if uses.keys().all(|word| word.parse::<u32>().is_ok() || word.starts_with('#')) {
            return true;
        }
        let lengths: HashSet<usize> = cells.iter().map(|cell| cell.matches(' ').count()).collect();
        let recombine = uses.len() < cells.len() && lengths.len() > 1;
        // Those who separate by spaces write names in lower case, with `-` or `_` between words.
        let is_lower = self.texts().all(|text| !text.contains(char::is_uppercase));
        let slugs = spaced.iter().filter(|cell| cell.contains(['-', '_', ':'])).count();
        let rows: usize =
            self.texts.iter().filter(|(text, _)| text.contains(' ')).map(|(_, rows)| rows).sum();
        let sharing =
            spaced.iter().filter(|cell| cell.split(' ').any(|word| uses[word] > 1)).count();
        let hardly_repeat =
            spaced.len() >= 10 && 2 * spaced.len() > rows && (is_lower || 2 * slugs > spaced.len());
        recombine
            || 2 * sharing > spaced.len() && (hardly_repeat || is_lower && 2 * slugs > spaced.len())
    }

    /// Names such as `Food, Drink`, whose pieces never occur but in that order, as forms export them.
    fn names_with_commas(&self, syntax: &TagSyntax) -> Vec<String> {
        const FEWEST_ROWS: usize = 4;
        const MOST_CHOICES: usize = 100;
        let cells: Vec<_> =
            self.texts.iter().map(|(text, rows)| (pieces(text, syntax), *rows)).collect();
        let (mut rows_of, mut pairs) =
            (HashMap::<&str, usize>::default(), HashMap::<_, usize>::default());
        for (pieces, rows) in &cells {
            pieces.iter().for_each(|piece| *rows_of.entry(piece).or_default() += rows);
            pieces
                .array_windows()
                .for_each(|[a, b]| *pairs.entry((&**a, &**b)).or_default() += rows);
        }
        let is_prose = |piece: &str| {
            piece.contains(' ')
                || piece.starts_with(char::is_uppercase) && piece.contains(char::is_lowercase)
        };
        let belong_together = |a: &String, b: &String| {
            let rows = pairs[&(&**a, &**b)];
            rows >= FEWEST_ROWS
                && rows == rows_of[&**a]
                && rows == rows_of[&**b]
                && (is_prose(a) || is_prose(b))
        };
        let mut names = Vec::new();
        for ((pieces, _), text) in
            cells.iter().zip(self.texts()).filter(|_| rows_of.len() <= MOST_CHOICES)
        {
            let runs = pieces
                .chunk_by(belong_together)
                .filter(|run| run.len() > 1)
                .map(|run| run.join(", "));
            names.extend(runs.filter(|name| text.contains(name)));
        }
        names.sort_unstable();
        names.dedup();
        names
    }
}
