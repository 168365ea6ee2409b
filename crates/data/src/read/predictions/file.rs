//! The forms in which tools write predictions.

use mlc_formats::{Cell, Format, Table};
use mlc_matrix::Dense;
use rayon::prelude::*;

use super::Scores;
use crate::dataset::Dataset;
use crate::error::{Error, Fault};
use crate::labels::Labels;
use crate::limits;
use crate::names::match_names;
use crate::options::{LabelColumns, ReadOptions};
use crate::read::apply::read_tags;
use crate::read::fields::{Field, fields};
use crate::read::infer::tag_syntax;
use crate::read::tag_cell::TagCell;
use crate::schema::{ColumnKind, TagSyntax};
use crate::spelling::{is_missing, label_value};
use crate::values::{Reading, push_vector};

const ID_COLUMN: &str = "id";
const LIST_COLUMN: &str = "labels";
/// Some of a row's labels, and their scores in the same order.
const CANDIDATE_COLUMNS: [&str; 2] = ["candidates", "candidate_scores"];
/// What comes before a label's name in a CSV header, and in a flattened JSON object.
const SCORE_PREFIXES: [&str; 2] = ["score_", "scores."];

/// A file of predictions, in its own order.
pub(super) struct Found {
    pub(super) rows: usize,
    pub(super) ids: Option<Vec<String>>,
    pub(super) chosen: Option<Columns<Labels>>,
    pub(super) scores: Option<Columns<Scores>>,
}

pub(super) struct Columns<T> {
    pub(super) names: Vec<String>,
    pub(super) cells: T,
}

impl Found {
    pub(super) fn read(table: &Table, truth: &Dataset) -> Result<Self, Error> {
        let options = match table.format() {
            Some(Format::Arff) => {
                ReadOptions::with_labels(LabelColumns::Named(truth.label_names().to_vec()))
            }
            Some(Format::Libsvm | Format::Xc | Format::Mat) => ReadOptions::default(),
            _ => return Self::of_table(table, truth).map_err(|fault| fault.in_table(table)),
        };
        Ok(Self::of_dataset(&Dataset::from_table(table, &options)?))
    }

    fn of_dataset(data: &Dataset) -> Self {
        let ids = || (0..data.rows()).map(|row| data.id(row).into_owned()).collect();
        let chosen = Columns { names: data.label_names().to_vec(), cells: data.labels().clone() };
        Self {
            rows: data.rows(),
            ids: data.id_column().map(|_| ids()),
            chosen: Some(chosen),
            scores: None,
        }
    }

    fn of_table(table: &Table, truth: &Dataset) -> Result<Self, Fault> {
        let own_tags = truth.schema().names_of(&ColumnKind::Tags);
        let lists: Vec<&str> = std::iter::once(LIST_COLUMN).chain(own_tags).collect();
        let fields = fields(table, &lists);
        let names: Vec<&str> = fields.iter().map(|field| &*field.name).collect();
        let named = match_names(truth.label_names(), &names);
        // With a column for every label, one called `id` or `labels` is a label like the others.
        let is_complete = named.iter().all(Option::is_some);
        let is_free = |col: &usize| !(is_complete && named.contains(&Some(*col)));
        let column = |name: &str| match_names(&[name], &names)[0].filter(is_free);
        let id = truth.id_column().and_then(column).or_else(|| column(ID_COLUMN));
        let list = lists.iter().find_map(|name| column(name));

        let scored: Vec<(usize, &str)> = (names.iter().enumerate())
            .filter_map(|(col, name)| {
                Some((col, SCORE_PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))?))
            })
            .filter(|(col, _)| is_free(col))
            .collect();
        let plain: Vec<(usize, &str)> = (named.iter().flatten())
            .filter(|&&col| Some(col) != id && (is_complete || list.is_none()))
            .map(|&col| (col, names[col]))
            .collect();

        let answers = read_columns(&fields, &plain, false, answer).ok().flatten().map(|answers| {
            Columns { names: answers.names, cells: Labels::from_dense(&answers.cells.map(Some)) }
        });
        let scored = if scored.is_empty() && answers.is_none() { plain } else { scored };
        let scores = match CANDIDATE_COLUMNS.map(column) {
            [Some(labels), Some(scores)] => {
                Some(read_candidates(&fields[labels], &fields[scores])?)
            }
            _ => read_columns(&fields, &scored, f64::NAN, score)?.map(given_scores),
        };
        let chosen = list.map(|col| read_lists(&fields[col], truth)).transpose()?.or(answers);
        if chosen.is_none() && scores.is_none() {
            return Err(Fault::new(format!(
                "there are no predictions: they need a column `{LIST_COLUMN}` that lists each \
                 row's labels, or a column for each label, named as in the truth"
            )));
        }
        let ids = id.map(|col| fields[col].cells().map(|id| id.to_string()).collect());
        Ok(Self { rows: table.rows(), ids, chosen, scores })
    }
}

fn answer(cell: &Cell<'_>) -> Option<bool> {
    label_value(&cell.borrowed().into_text())
}

fn score(cell: &Cell<'_>) -> Option<f64> {
    let Some(text) = cell.as_str() else { return cell.as_f64() };
    let number = fast_float2::parse(text).ok().filter(|score: &f64| !score.is_nan());
    number.or_else(|| Reading::of(text).filter(|reading| reading.unit.is_empty())?.comma)
}

/// The truth shows what separates tags; a few predictions might not.
fn read_lists(field: &Field<'_>, truth: &Dataset) -> Result<Columns<Labels>, Fault> {
    let syntax =
        tag_syntax(&[field], &ReadOptions::default(), Some(truth.schema()), &mut Vec::new())?;
    let (names, cells) = read_tags(&[field], &syntax, truth.label_names())?;
    Ok(Columns { names, cells })
}

/// Without the blanks, which are NaN.
fn given_scores(Columns { names, cells }: Columns<Dense<f64>>) -> Columns<Scores> {
    let given =
        |row: &[f64]| (0..).zip(row.iter().copied()).filter(|(_, score)| !score.is_nan()).collect();
    Columns { names, cells: cells.iter_rows().map(given).collect() }
}

fn read_candidates(labels: &Field<'_>, scores: &Field<'_>) -> Result<Columns<Scores>, Fault> {
    let syntax = TagSyntax { separators: vec![";".to_owned()], ..TagSyntax::default() };
    let (mut names, mut places) = (Vec::new(), foldhash::HashMap::default());
    let read_row = |row: usize| {
        let (mut listed, mut values) = (Vec::new(), Vec::new());
        TagCell::of(labels.cell(row)).for_each_item(&syntax, &mut |name| {
            listed.push(*places.entry(name.to_owned()).or_insert_with(|| {
                names.push(name.to_owned());
                names.len() as u32 - 1
            }));
        });
        push_vector(&scores.cell(row), &mut values);
        if values.len() != listed.len() || values.iter().any(|score| score.is_nan()) {
            let expected = format!("a list with a score for each of `{}`", labels.name);
            return Err(Fault::cell(row, &scores.name, &scores.cell(row).into_text(), expected));
        }
        Ok(listed.into_iter().zip(values.into_iter().map(f64::from)).collect())
    };
    let cells = (0..labels.rows()).map(read_row).collect::<Result<_, _>>()?;
    Ok(Columns { names, cells })
}

/// The `wanted` fields under their new names, or `None` if none are wanted.
fn read_columns<T: Copy + Send + Sync>(
    fields: &[Field<'_>],
    wanted: &[(usize, &str)],
    blank: T,
    value: impl Fn(&Cell<'_>) -> Option<T> + Sync,
) -> Result<Option<Columns<Dense<T>>>, Fault> {
    let Some(rows) = wanted.first().map(|&(col, _)| fields[col].rows()) else { return Ok(None) };
    limits::check_cells(rows, wanted.len(), "labels", limits::PREDICTION_CELLS)?;
    let mut cells = Dense::filled(rows, wanted.len(), blank);
    let unreadable = cells.par_rows_mut().enumerate().find_map_first(|(row, cells)| {
        for (slot, &(col, _)) in cells.iter_mut().zip(wanted) {
            let cell = fields[col].cell(row);
            match value(&cell) {
                Some(value) => *slot = value,
                None if is_missing(&cell.borrowed().into_text()) => {}
                None => {
                    return Some(Fault::cell(row, &fields[col].name, &cell.into_text(), "scores"));
                }
            }
        }
        None
    });
    let names = wanted.iter().map(|&(_, name)| name.to_owned()).collect();
    unreadable.map_or(Ok(Some(Columns { names, cells })), Err)
}
