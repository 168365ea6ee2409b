//! Putting a table together from named columns, and setting aside numbers that measure nothing.

use std::sync::Arc;

use foldhash::HashSet;
use mlc_io_arff::Shortest;

use super::dates::are_dates;
use super::roles::Role;
use super::words::{ENOUGH_ROWS, classify, is_id_name, name_words};
use crate::dataset::Origin;
use crate::grid::{Grid, Source};
use crate::names::Names;
use crate::strings::Strings;
use crate::table::{Answers, Table, Unused, WordColumn, Words};

/// A column as a reader found it.
pub(super) struct Parsed<'a> {
    pub(super) name: &'a str,
    pub(super) role: Role,
    pub(super) content: Content,
}

pub(super) enum Content {
    /// Numbers, in the reader's grid or on their own, with their words if they are yes and no.
    Numbers(Source, Option<Answers>),
    Words(Words),
}

/// The table of `columns`, in their order. Records the id column in `origin`.
pub(super) fn assemble(grid: Grid, columns: Vec<Parsed<'_>>, origin: &mut Origin) -> Table {
    let (mut names, mut sources, mut answers) = (Strings::default(), Vec::new(), Vec::new());
    let mut words = Vec::new();
    for Parsed { name, role, content } in columns {
        let set_aside = match (&content, role) {
            (Content::Numbers(Source::Column(col), None), Role::Auto) => {
                not_a_measure(name, grid.column(*col))
            }
            (Content::Numbers(Source::Values(values), None), Role::Auto) => {
                not_a_measure(name, values.iter().copied())
            }
            _ => None,
        };
        match set_aside.map_or(content, Content::Words) {
            Content::Numbers(source, spelling) => {
                names.push(name);
                sources.push(source);
                answers.push(spelling);
            }
            Content::Words(content) => {
                origin.id = origin.id.or((role == Role::Id).then_some(words.len()));
                words.push(WordColumn { name: name.to_owned(), after: sources.len(), content });
            }
        }
    }
    origin.id = origin.id.or_else(|| likely_id(&words));
    origin.layout.id = origin.id.map(|column| words[column].name.clone());
    if answers.iter().all(Option::is_none) {
        answers.clear();
    }
    let unchanged =
        sources.len() == grid.cols() && sources.iter().all(|s| matches!(s, Source::Column(_)));
    Table {
        numbers: if unchanged { grid } else { grid.rearranged(&sources) },
        number_names: Arc::new(Names::Listed(names)),
        answers: answers.into(),
        words,
    }
}

/// The first identifier with a name like `id`, or else the first with no blank cell.
fn likely_id(columns: &[WordColumn]) -> Option<usize> {
    let identifies = |&column: &usize| match &columns[column].content {
        Words::Unused(Unused::Identifier | Unused::RowNumber, cells) => {
            is_id_name(&columns[column].name) || cells.iter().all(|cell| !cell.is_empty())
        }
        _ => false,
    };
    (0..columns.len()).filter(identifies).min_by_key(|&column| {
        let name = &columns[column].name;
        (name_words(name).last().is_none_or(|word| word != "id"), !is_id_name(name))
    })
}

/// What a numeric column is, if it is a date, a running number or a code.
fn not_a_measure(name: &str, column: impl Iterator<Item = f64> + Clone) -> Option<Words> {
    let values = column.clone().filter(|value| !value.is_nan());
    let cells = || -> Strings {
        let cell =
            |value: f64| if value.is_nan() { String::new() } else { Shortest(value).to_string() };
        column.clone().map(cell).collect()
    };
    let Some(first) = values.clone().next() else {
        return Some(Words::Unused(Unused::Empty, cells()));
    };
    if first >= 2e4 && are_dates(name, values.clone()) {
        return Some(Words::Unused(Unused::Date, cells()));
    }
    // A wide bag of words repeats a zero at once, and is not worth a look at every name.
    let is_count = |value: f64| value >= 0.0 && value.fract() == 0.0;
    if !is_count(first) || values.clone().take(3).filter(|&value| value == 0.0).count() > 1 {
        return None;
    }
    let mut seen = HashSet::default();
    let all_differ = values.clone().all(|value| is_count(value) && seen.insert(value as u64));
    if all_differ && is_id_name(name) {
        return Some(Words::Unused(Unused::Identifier, cells()));
    }
    if all_differ && is_running(values.clone()) {
        return Some(Words::Unused(Unused::RowNumber, cells()));
    }
    // `customer_id` names customers: its order and size mean nothing.
    let is_code = name_words(name).last().is_some_and(|word| word == "id")
        && values.clone().all(is_count)
        && 2 * values.clone().filter(|&value| value > 0.0).count() > values.count();
    is_code.then(|| classify(name, Role::Auto, cells()))
}

/// Whether whole numbers that all differ count the rows, perhaps shuffled or with rows removed.
fn is_running(values: impl Iterator<Item = f64> + Clone) -> bool {
    let count = values.clone().count();
    let (low, high) =
        values.clone().fold((f64::MAX, 0.0_f64), |(low, high), x| (low.min(x), high.max(x)));
    let span = high - low + 1.0;
    let consecutive = span == count as f64 && values.is_sorted();
    // Measurements drawn from so narrow a span would be expected to repeat this many times.
    let expected_repeats = (count * count) as f64 / (2.0 * span);
    consecutive && count >= ENOUGH_ROWS / 2 || expected_repeats >= 10.0
}
