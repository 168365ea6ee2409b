//! Any tool's predictions, lined up with the rows and labels of the truth.

mod file;

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashMap;
use mlc_formats::{counted, quoted};

use self::file::Found;
use crate::dataset::Dataset;
use crate::error::{Error, Fault};
use crate::labels::Labels;
use crate::names::match_names;

/// For each row, its `(label, score)` pairs.
type Scores = Vec<Vec<(u32, f64)>>;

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
    /// Each row's `(label, score)` pairs, if the file has any. Labels left out rank last.
    pub scores: Option<Scores>,
    /// How the two were lined up, where a user should hear of it.
    pub notes: Vec<String>,
}

impl Predictions {
    /// The labels that score at least `threshold`, if there are scores.
    pub fn reaching(&self, threshold: f64) -> Option<Labels> {
        let mut chosen = Labels::new(self.label_names.len());
        for row in self.scores.as_ref()? {
            chosen.push_tags(row.iter().filter(|cell| cell.1 >= threshold).map(|cell| cell.0));
        }
        Some(chosen)
    }

    /// The same predictions of the labels called `names` alone, in that order.
    #[must_use]
    pub fn among(self, names: &[String]) -> Self {
        let sources = match_names(names, &self.label_names);
        let rows = Vec::from_iter((0..self.truth.rows()).map(Some));
        Self {
            label_names: names.to_vec(),
            truth: self.truth.rearranged(&sources, true),
            chosen: self.chosen.map(|chosen| arranged_labels(&chosen, &rows, &sources)),
            scores: self.scores.map(|scores| arranged_scores(&scores, &rows, &sources)),
            notes: self.notes,
        }
    }
}

impl Dataset {
    /// Reads predictions for these rows. The path `-` is standard input.
    ///
    /// A sheet or JSON file lists each row's labels under `labels` or under the name of this
    /// data's tags column, and may give scores as `score_NAME` columns or a `scores` object, or for some
    /// labels as the lists `candidates` and `candidate_scores`. Or it has
    /// a column named for each label, of either yes and no or scores. ARFF and LIBSVM files give
    /// their labels. Rows are matched by id where both sides have one, and otherwise by position.
    ///
    /// # Errors
    /// As [`Self::read`], and if a labelled row has no prediction or no label's name matches.
    pub fn read_predictions(&self, path: impl AsRef<Path>) -> Result<Predictions, Error> {
        let table = mlc_formats::read(path, &mlc_formats::ReadOptions::default())?;
        line_up(self, Found::read(&table, self)?).map_err(|fault| fault.in_table(&table))
    }
}

/// `rows` and `sources` say which of those given each new row and label is, if any.
fn arranged_labels(chosen: &Labels, rows: &[Option<usize>], sources: &[Option<usize>]) -> Labels {
    let (moved, mut arranged) = (chosen.rearranged(sources, true), Labels::new(sources.len()));
    for row in rows {
        arranged.push_tags(row.iter().flat_map(|&row| moved.positives(row)).copied());
    }
    arranged
}

/// As [`arranged_labels`].
fn arranged_scores(scores: &Scores, rows: &[Option<usize>], sources: &[Option<usize>]) -> Scores {
    let moves =
        sources.iter().zip(0..).filter_map(|(&source, place)| Some((source? as u32, place)));
    let places = HashMap::from_iter(moves);
    let arrange = |row: &Option<usize>| {
        let given = row.iter().flat_map(|&row| &scores[row]);
        let mut cells =
            Vec::from_iter(given.filter_map(|(label, score)| Some((*places.get(label)?, *score))));
        cells.sort_by_key(|&(label, _)| label);
        cells.dedup_by_key(|&mut (label, _)| label);
        cells
    };
    rows.iter().map(arrange).collect()
}

fn line_up(truth: &Dataset, found: Found) -> Result<Predictions, Fault> {
    let mut notes = Vec::new();
    let rows = match_rows(truth, &found, &mut notes)?;
    let label_names = all_labels(truth, &found, &mut notes)?;
    let sources = |names: &[String]| match_names(&label_names, names);
    Ok(Predictions {
        truth: truth.labels_named(&label_names).labels,
        chosen: found.chosen.map(|all| arranged_labels(&all.cells, &rows, &sources(&all.names))),
        scores: found.scores.map(|all| arranged_scores(&all.cells, &rows, &sources(&all.names))),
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
