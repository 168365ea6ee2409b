//! Deciding what one column of cells is, when it is not plainly numeric.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::numbers::{Reading, is_currency, known_unit};
use super::roles::Role;
use super::words::{self, ENOUGH_ROWS, is_id_name};
use super::{Context, Decimal};
use crate::error::quoted;
use crate::names::match_names;
use crate::spelling::{first_is_yes, is_missing, yes_or_no};
use crate::strings::Strings;
use crate::table::{Answers, Words};

pub(super) enum Column {
    Numbers(Numbers),
    Answers(Vec<f64>, Option<Answers>),
    Words(Words),
}

/// A numeric column, whose values may still depend on the decimal mark.
pub(super) struct Numbers {
    /// `None` for a missing value.
    pub(super) readings: Vec<Option<Reading>>,
    pub(super) unit: &'static str,
    /// The decimal mark, if some cell allows only one.
    pub(super) mark: Option<Decimal>,
}

/// A row, and what is wrong with its cell.
pub(super) type BadCell = (usize, String);

pub(super) fn interpret(
    name: &str,
    role: Role,
    cells: Strings,
    context: &Context<'_>,
) -> Result<Column, BadCell> {
    let as_words = |cells| {
        // Ids stay as they are, and a trained model knows whether `NA` is one of its levels.
        let verbatim = matches!(role, Role::Id | Role::Ignore)
            || role == Role::Category && context.training.is_some();
        let cells = if verbatim { cells } else { words::without_missing(cells) };
        Ok(Column::Words(words::classify(name, role, cells)))
    };
    if !matches!(role, Role::Auto | Role::Number) {
        return as_words(cells);
    }
    if let Some(answers) = answers(&cells, role) {
        return Ok(answers);
    }
    if role == Role::Auto && (are_codes(&cells) || !may_be_numbers(&cells)) {
        return as_words(cells);
    }
    let readings: Vec<_> = cells.iter().map(Reading::of).collect();
    let unit = trained_unit(name, context).unwrap_or_else(|| commonest_unit(&readings));
    let fits = |reading: Reading| {
        let bare_amount = is_currency(reading.unit) && unit.is_empty()
            || reading.unit.is_empty() && (is_currency(unit) || context.training.is_some());
        reading.unit == unit || bare_amount || reading.any() == 0.0
    };
    let is_stray = |&row: &usize| !readings[row].map_or_else(|| is_missing(cells.get(row)), fits);
    let strays: Vec<usize> = (0..cells.len()).filter(is_stray).collect();
    match strays.first() {
        None => Numbers::new(name, &cells, readings, unit).map(Column::Numbers),
        Some(_)
            if role == Role::Auto
                && (is_id_name(name) || !are_slips(&cells, &strays, &readings)) =>
        {
            as_words(cells)
        }
        Some(&row) => Err((row, stray_message(name, cells.get(row), unit, context))),
    }
}

fn stray_message(name: &str, cell: &str, unit: &str, context: &Context<'_>) -> String {
    let (cell, unit) =
        (quoted(cell), if unit.is_empty() { String::new() } else { format!(" in {unit}") });
    match context.training {
        Some(_) => format!(
            "column `{name}` has {cell}, but in training it held numbers{unit}, or yes and no"
        ),
        None => format!(
            "column `{name}` holds numbers{unit}, but here it has {cell}; correct or empty the cell, \
             or name the column with --category or --ignore"
        ),
    }
}

/// The column as 0 and 1, if it holds words for yes and no.
fn answers(cells: &Strings, role: Role) -> Option<Column> {
    let mut words = [None, None];
    let value = |cell| {
        let value = yes_or_no(cell).inspect(|&yes| _ = words[usize::from(yes)].get_or_insert(cell));
        value.map(f64::from).or_else(|| is_missing(cell).then_some(f64::NAN))
    };
    let values = cells.iter().map(value).collect::<Option<_>>()?;
    match words {
        [Some(no), Some(yes)]
            if first_is_yes(no, yes).is_some() && no.starts_with(char::is_alphabetic) =>
        {
            Some(Column::Answers(values, Some(Arc::new([no.to_owned(), yes.to_owned()]))))
        }
        [Some(no), Some(yes)] if first_is_yes(no, yes).is_some() => {
            Some(Column::Answers(values, None))
        }
        // One word alone may be a code, such as `F`, unless the column is known to be numeric.
        _ => (role == Role::Number).then_some(Column::Answers(values, None)),
    }
}

/// Whether the cells are digits that would not survive as numbers: postcodes padded to one
/// length, or ids too long for a float.
fn are_codes(cells: &Strings) -> bool {
    let mut filled = cells.iter().filter(|cell| !is_missing(cell));
    let Some(length) = filled.clone().next().map(str::len) else { return false };
    let padded = || {
        length > 1
            && filled.clone().all(|cell| cell.len() == length)
            && filled.clone().any(|cell| cell.starts_with('0'))
    };
    filled.clone().all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()))
        && (padded() || filled.any(|cell| cell.len() > 15))
}

/// A quick look, which spares most text and categories a full reading.
fn may_be_numbers(cells: &Strings) -> bool {
    let mut sample = cells.sample(words::SAMPLE).filter(|cell| !is_missing(cell)).peekable();
    sample.peek().is_none() || sample.any(|cell| Reading::of(cell).is_some())
}

fn commonest_unit(readings: &[Option<Reading>]) -> &'static str {
    let mut counts = HashMap::<&'static str, usize>::default();
    readings.iter().flatten().for_each(|reading| *counts.entry(reading.unit).or_default() += 1);
    counts
        .into_iter()
        .max_by_key(|&(unit, count)| (count, std::cmp::Reverse(unit)))
        .map_or("", |(unit, _)| unit)
}

/// For a trained model, the unit that the column had then.
fn trained_unit(name: &str, context: &Context<'_>) -> Option<&'static str> {
    let units = &context.training?.layout.units;
    let names: Vec<&str> = units.iter().map(|(name, _)| name.as_str()).collect();
    Some(match_names(&[name], &names)[0].and_then(|at| known_unit(&units[at].1)).unwrap_or(""))
}

/// Whether the cells that are not numbers are slips in a numeric column, and not a sign that the
/// column holds codes (`A12`, `4471`) or a few categories (`2`, `3`, `4+`).
fn are_slips(cells: &Strings, strays: &[usize], readings: &[Option<Reading>]) -> bool {
    let filled = cells.iter().filter(|cell| !is_missing(cell)).count();
    let numbers = filled - strays.len();
    let distinct_strays = strays.iter().map(|&row| cells.get(row)).collect::<HashSet<_>>().len();
    let distinct_numbers = readings
        .iter()
        .flatten()
        .map(|reading| reading.any().to_bits())
        .collect::<HashSet<_>>()
        .len();
    let mixed_units = strays.iter().all(|&row| readings[row].is_some());
    let rare = strays.len() <= (filled / 10).max(1) && numbers > strays.len();
    rare || distinct_numbers > ENOUGH_ROWS && (distinct_strays <= 3 || mixed_units)
}

impl Numbers {
    fn new(
        name: &str,
        cells: &Strings,
        readings: Vec<Option<Reading>>,
        unit: &'static str,
    ) -> Result<Self, BadCell> {
        let needing = |fails: fn(&Reading) -> bool| -> Vec<usize> {
            (0..readings.len()).filter(|&row| readings[row].as_ref().is_some_and(fails)).collect()
        };
        let (points, commas) =
            (needing(|cell| cell.comma.is_none()), needing(|cell| cell.point.is_none()));
        let mark = match (points.first(), commas.first()) {
            (None, None) => None,
            (Some(_), None) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            (Some(&point), Some(&comma)) => {
                let (odd, usual) =
                    if points.len() < commas.len() { (point, comma) } else { (comma, point) };
                let (odd_cell, usual_cell) = (quoted(cells.get(odd)), quoted(cells.get(usual)));
                return Err((
                    odd,
                    format!(
                        "column `{name}` mixes decimal points and commas, with {odd_cell} here and {usual_cell} elsewhere"
                    ),
                ));
            }
        };
        Ok(Self { readings, unit, mark })
    }

    /// The first row whose value depends on a decimal mark that the column does not show.
    pub(super) fn ambiguous_row(&self) -> Option<usize> {
        let differs =
            |reading: &Option<Reading>| reading.is_some_and(|cell| cell.point != cell.comma);
        self.readings.iter().position(differs).filter(|_| self.mark.is_none())
    }

    /// Whether every number is ambiguous, so that the wrong mark would only scale the column.
    pub(super) fn is_ambiguous_throughout(&self) -> bool {
        self.readings.iter().flatten().all(|cell| cell.point != cell.comma || cell.any() == 0.0)
    }

    pub(super) fn values(&self, mark: Decimal) -> Vec<f64> {
        let value = |cell: Reading| if mark == Decimal::Point { cell.point } else { cell.comma };
        self.readings.iter().map(|reading| reading.and_then(value).unwrap_or(f64::NAN)).collect()
    }
}
