//! Any tool's predictions, lined up with the rows and labels of the truth.

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashMap;
use mlc_formats::{Cell, Format, Table, counted, quoted};
use mlc_matrix::Dense;
use rayon::prelude::*;

use super::apply::read_tags;
use super::fields::{Field, fields};
use super::infer::tag_syntax;
use crate::dataset::Dataset;
use crate::error::{Error, Fault};
use crate::labels::Labels;
use crate::limits;
use crate::names::match_names;
use crate::options::{LabelColumns, ReadOptions};
use crate::schema::ColumnKind;
use crate::spelling::{is_missing, label_value};
use crate::values::Reading;

const ID_COLUMN: &str = "id";
const LIST_COLUMN: &str = "labels";
/// What comes before a label's name in a CSV header, and in a flattened JSON object.
const SCORE_PREFIXES: [&str; 2] = ["score_", "scores."];
/// Ranks below every score that was given.
const NO_SCORE: f64 = f64::NEG_INFINITY;

/// Predictions beside the truth, in the truth's row order. See [`Dataset::read_predictions`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// The truth's labels, then any others that the predictions name.
    pub label_names: Vec<String>,
    /// The true cells of those labels.
    pub truth: Labels,
    /// The labels chosen, unless the file has only scores.
    pub chosen: Option<Labels>,
    /// The scores, if the file has any. One that it lacks is minus infinity.
    pub scores: Option<Dense<f64>>,
    /// How the two were lined up, where a user should hear of it.
    pub notes: Vec<String>,
}

/// A file of predictions, in its own order.
struct Found {
    rows: usize,
    ids: Option<Vec<String>>,
    chosen: Option<Columns<Labels>>,
    scores: Option<Columns<Dense<f64>>>,
}

struct Columns<T> {
    names: Vec<String>,
    cells: T,
}

impl Dataset {
    /// Reads predictions for these rows. The path `-` is standard input.
    ///
    /// A sheet or JSON file lists each row's labels under `labels` or under the name of this
    /// data's tags column, and may give scores as `score_NAME` columns or a `scores` object. Or it has
    /// a column named for each label, of either yes and no or scores. ARFF and LIBSVM files give
    /// their labels. Rows are matched by id where both sides have one, and otherwise by position.
    ///
    /// # Errors
    /// As [`Self::read`], and if a labelled row has no prediction or no label's name matches.
    pub fn read_predictions(&self, path: impl AsRef<Path>) -> Result<Predictions, Error> {
        let table = mlc_formats::read(path, &mlc_formats::ReadOptions::default())?;
        let found = match table.format() {
            Some(Format::Arff) => {
                let labels = LabelColumns::Named(self.label_names().to_vec());
                Ok(Found::of_dataset(&Self::from_table(&table, &ReadOptions::with_labels(labels))?))
            }
            Some(Format::Libsvm | Format::Xc | Format::Mat) => {
                Ok(Found::of_dataset(&Self::from_table(&table, &ReadOptions::default())?))
            }
            _ => Found::of_table(&table, self),
        };
        found.and_then(|found| line_up(self, found)).map_err(|fault| fault.in_table(&table))
    }
}

impl Found {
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
        let scores = read_columns(&fields, &scored, NO_SCORE, score)?;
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

impl Columns<Labels> {
    fn arranged(&self, rows: &[Option<usize>], names: &[String]) -> Labels {
        let mut places = vec![Vec::new(); self.names.len()];
        for (place, col) in (0..).zip(match_names(names, &self.names)) {
            col.into_iter().for_each(|col| places[col].push(place));
        }
        let mut arranged = Labels::new(names.len());
        for row in rows {
            let chosen = row.iter().flat_map(|&row| self.cells.positives(row));
            arranged.push_tags(chosen.flat_map(|&col| &places[col as usize]).copied());
        }
        arranged
    }
}

impl Columns<Dense<f64>> {
    fn arranged(&self, rows: &[Option<usize>], names: &[String]) -> Dense<f64> {
        let cols = match_names(names, &self.names);
        let cell = |row: usize, col: usize| rows[row].zip(cols[col]).map(|at| self.cells[at]);
        Dense::from_fn(rows.len(), cols.len(), |row, col| cell(row, col).unwrap_or(NO_SCORE))
    }
}

fn line_up(truth: &Dataset, found: Found) -> Result<Predictions, Fault> {
    let mut notes = Vec::new();
    let rows = match_rows(truth, &found, &mut notes)?;
    let label_names = all_labels(truth, &found, &mut notes)?;
    if found.scores.is_some() {
        limits::check_cells(truth.rows(), label_names.len(), "labels", limits::PREDICTION_CELLS)?;
    }
    Ok(Predictions {
        truth: truth.labels_named(&label_names).labels,
        chosen: found.chosen.map(|chosen| chosen.arranged(&rows, &label_names)),
        scores: found.scores.map(|scores| scores.arranged(&rows, &label_names)),
        label_names,
        notes,
    })
}

/// The row of the predictions for each row of the truth. A row with no known label needs none.
fn match_rows(
    truth: &Dataset,
    found: &Found,
    notes: &mut Vec<String>,
) -> Result<Vec<Option<usize>>, Fault> {
    let by_position = || {
        if found.rows == truth.rows() {
            return Ok((0..truth.rows()).map(Some).collect());
        }
        let (predicted, true_rows) = (counted(found.rows, "row"), truth.rows());
        Err(Fault::new(format!(
            "there are predictions for {predicted}, but the truth has {true_rows}, and the two \
             have no ids to match them by"
        )))
    };
    let Some(ids) = &found.ids else { return by_position() };
    let true_ids: Vec<Cow<'_, str>> = (0..truth.rows()).map(|row| truth.id(row)).collect();
    if *ids == true_ids {
        return by_position();
    }

    let mut row_of = HashMap::default();
    let repeated = ids.iter().zip(0..).find(|&(id, row)| row_of.insert(id.as_str(), row).is_some());
    let rows: Vec<Option<usize>> = true_ids.iter().map(|id| row_of.get(&**id).copied()).collect();
    let is_labelled = |row: usize| truth.labels().is_labelled(row);
    let unmatched = (0..rows.len()).find(|&row| rows[row].is_none() && is_labelled(row));
    // Row numbers from 1 stand in for ids, but another tool may count from 0 or use its own.
    if truth.id_column().is_none()
        && (unmatched.is_some() || rows.len() == ids.len() && rows.contains(&None))
    {
        notes.push("the truth has no id column, so rows were matched by position".to_owned());
        return by_position();
    }
    if let Some((id, _)) = repeated {
        return Err(Fault::new(format!("more than one row has the id {}", quoted(id))));
    }
    if let Some(row) = unmatched {
        return Err(Fault::new(format!("no row has the truth's id {}", quoted(&true_ids[row]))));
    }
    let spare = found.rows.saturating_sub(rows.iter().flatten().count());
    if spare > 0 {
        notes.push(format!("left out {} whose id the truth lacks", counted(spare, "prediction")));
    }
    Ok(rows)
}

/// The truth's labels, and then those that only the predictions have.
fn all_labels(
    truth: &Dataset,
    found: &Found,
    notes: &mut Vec<String>,
) -> Result<Vec<String>, Fault> {
    let own = truth.label_names();
    let (mut names, mut is_predicted) = (own.to_vec(), vec![false; own.len()]);
    let chosen = found.chosen.iter().map(|columns| &columns.names);
    for predicted in found.scores.iter().map(|columns| &columns.names).chain(chosen) {
        for (name, label) in predicted.iter().zip(match_names(predicted, &names)) {
            match label {
                Some(label) if label < own.len() => is_predicted[label] = true,
                Some(_) => {}
                None => names.push(name.clone()),
            }
        }
    }
    let never = is_predicted.iter().position(|&predicted| !predicted).map(|label| &own[label]);
    let extra = names.get(own.len());
    if let (Some(never), Some(extra), false) = (never, extra, is_predicted.contains(&true)) {
        let (never, extra) = (quoted(never), quoted(extra));
        return Err(Fault::new(format!(
            "no label has a name that the truth has: for one, {extra} here and {never} there"
        )));
    }
    if let Some(name) = never {
        let count = counted(is_predicted.iter().filter(|&&predicted| !predicted).count(), "label");
        notes.push(format!(
            "the predictions never name {count} of the truth, such as {}",
            quoted(name)
        ));
    }
    if let Some(name) = extra {
        let count = counted(names.len() - own.len(), "predicted label");
        notes.push(format!("the truth never names {count}, such as {}", quoted(name)));
    }
    Ok(names)
}
