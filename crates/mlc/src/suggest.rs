//! Finding the tags that were probably forgotten.

use mlc_data::{Dataset, Labels};
use mlc_matrix::Dense;

use crate::cell_model::Examples;
use crate::learner::sparse_positives;
use crate::training::train;
use crate::{Error, FitOptions, HeldOut, Method, Trained};

/// Rows with a tag at which its companions count as much as the labels' plain frequencies.
const HALF_TRUSTED_AT: f32 = 2.0;

/// Tags seen beside another at which the weight fitted to them counts half.
const HALF_WEIGHT_AT: f32 = 20.0;

/// About this many cells are sampled to weigh the two kinds of evidence.
const MOST_CELLS: usize = 1 << 20;

/// A tag that a row does not have, but probably should.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suggestion {
    /// The row, from 0.
    pub row: usize,
    /// The label, as an index into [`Dataset::label_names`].
    pub label: usize,
    /// From 0 to 1: about how often a row like this one carries the tag.
    pub score: f32,
}

/// The `count` likeliest of all cells that do not say yes, best first.
///
/// The default method scores each row as if it were new. That is combined with how often the label
/// accompanies the row's present tags. Rows with no tags are covered by their features alone.
///
/// # Errors
/// Those of [`Model::fit`](crate::Model::fit).
pub fn suggest(
    data: &Dataset,
    count: usize,
    options: &FitOptions<'_>,
) -> Result<Vec<Suggestion>, Error> {
    let labels = data.labels();
    let odds = held_out_chances(data, options)?.map(|p| (p.max(1e-9) / (1.0 - p).max(1e-6)).ln());
    let company = Company::new(labels);
    let trust = company.trust_beside(&odds)?;

    let best_first = |a: &Suggestion, b: &Suggestion| {
        b.score.total_cmp(&a.score).then((a.row, a.label).cmp(&(b.row, b.label)))
    };
    let mut found = Vec::new();
    for row in 0..labels.rows() {
        let lifts = company.log_lifts(row);
        for label in (0..labels.cols()).filter(|&label| labels[(row, label)] != Some(true)) {
            let margin = odds[(row, label)] + trust * lifts[label];
            found.push(Suggestion { row, label, score: 1.0 / (1.0 + (-margin).exp()) });
        }
        if found.len() / 4 > count.max(1024) {
            found.select_nth_unstable_by(count, best_first);
            found.truncate(count);
        }
    }
    found.sort_unstable_by(best_first);
    found.truncate(count);
    Ok(found)
}

/// Every row's probabilities, from models that did not see its labels.
fn held_out_chances(data: &Dataset, options: &FitOptions<'_>) -> Result<Dense, Error> {
    let Trained { model, held_out } = train(data, &Method::default(), options)?;
    let HeldOut { scores: held_out, rows: labelled, .. } =
        held_out.expect("the default method scores its own training rows");
    let others: Vec<usize> =
        (0..data.rows()).filter(|row| labelled.binary_search(row).is_err()).collect();
    let predicted = model.predict(&data.select_rows(&others))?.scores;

    let mut chances = Dense::zeros(data.rows(), held_out.cols());
    let rows =
        labelled.iter().zip(held_out.iter_rows()).chain(others.iter().zip(predicted.iter_rows()));
    rows.for_each(|(&row, scores)| chances.row_mut(row).copy_from_slice(scores));
    Ok(chances)
}

/// How often tags occur together.
struct Company<'a> {
    labels: &'a Labels,
    /// `labels × labels` counts of rows; the diagonal counts each label alone.
    together: Dense,
    tagged_rows: f32,
}

impl<'a> Company<'a> {
    fn new(labels: &'a Labels) -> Self {
        let columns = sparse_positives(labels).transposed();
        let tagged_rows = labels.labelled_rows().len() as f32;
        Self { labels, together: columns.dot_rows(&columns), tagged_rows }
    }

    fn tags(&self, row: usize) -> Vec<usize> {
        (0..self.labels.cols()).filter(|&label| self.labels[(row, label)] == Some(true)).collect()
    }

    /// For each label, the log of how much likelier the row's other tags make it, on average, going
    /// by the other rows. It is 0 where the row has no other tag.
    fn log_lifts(&self, row: usize) -> Vec<f32> {
        let tags = self.tags(row);
        let lift = |label: usize| {
            let own = f32::from(self.labels[(row, label)] == Some(true));
            let share = (self.together[(label, label)] - own + 0.5) / self.tagged_rows;
            let given = |&tag: &usize| {
                let (both, rows) =
                    (self.together[(tag, label)] - own, self.together[(tag, tag)] - 1.0);
                (both + HALF_TRUSTED_AT * share) / (rows + HALF_TRUSTED_AT)
            };
            let (sum, others) = (
                tags.iter().filter(|&&tag| tag != label).map(given).sum::<f32>(),
                tags.len() as f32 - own,
            );
            if others > 0.0 { (sum / others / share + 0.1).ln() - 1.1_f32.ln() } else { 0.0 }
        };
        (0..self.labels.cols()).map(lift).collect()
    }

    /// The weight of the lifts against `odds`, from how well each recovers a tag beside a row's others.
    fn trust_beside(&self, odds: &Dense) -> Result<f32, Error> {
        let (mut examples, stride) = (Examples::new(2), odds.as_slice().len().div_ceil(MOST_CELLS));
        let mut accompanied = 0.0;
        for row in (0..odds.rows()).step_by(stride) {
            let (tags, lifts) = (self.tags(row).len(), self.log_lifts(row));
            for (label, cell) in self.labels.row(row).iter().enumerate() {
                if let Some(is_true) = cell.filter(|&is_true| tags > usize::from(is_true)) {
                    examples.push([odds[(row, label)], lifts[label]], is_true, 1.0);
                    accompanied += f32::from(is_true);
                }
            }
        }
        let weights = examples.fit()?;
        // If rows have one tag each, there is only "no" to fit, and the weights mean nothing.
        let evidence = accompanied / (accompanied + HALF_WEIGHT_AT);
        Ok(evidence * (weights[1] / weights[0].max(0.25)).max(0.0))
    }
}
