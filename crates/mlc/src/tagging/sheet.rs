//! From a data set and a model to the verdict on every row.

use mlc_data::{Dataset, Features, Labels, Note};
use rayon::prelude::*;

use super::likeness::Likeness;
use super::review::{self, Unsure};
use super::summary::{TagSummary, needs_review, weak_tags};
use super::sure::require_precision;
use super::verdict::{Judge, TaggedRow};
use crate::explain::{Explainer, Explanation, describe_reasons};
use crate::shortlist::{Shortlist, train_to_judge};
use crate::suggest::Evidence;
use crate::training::Learned;
use crate::{Error, FitOptions, HeldOut, Method, Model};

/// The tagged rows among which one that shares a new tag is looked for.
const SIMILAR_ROWS: usize = 5;
/// The cosine below which rows are not called similar.
const LEAST_COSINE: f32 = 0.15;

/// What to ask of [`tag`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TagOptions {
    /// How often the added tags must be right, between 0 and 1. Default 0.9.
    pub precision: f32,
    /// Whether to name the words or columns behind new tags, which takes most of the time after
    /// training. Default true.
    pub reasons: bool,
}

impl Default for TagOptions {
    fn default() -> Self {
        Self { precision: 0.9, reasons: true }
    }
}

/// What to add to a sheet, what to doubt in it, and what to look at first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tagging {
    /// The model's labels, and then any that only the sheet has.
    pub label_names: Vec<String>,
    /// One for each row of the data set.
    pub rows: Vec<TaggedRow>,
    /// The counts.
    pub summary: TagSummary,
    /// What else the sheet's owner should know.
    pub notes: Vec<Note>,
}

impl Tagging {
    /// The columns that are added to a sheet: the four of [`Self::tag_lists`], then
    /// [`TaggedRow::why`] and [`TaggedRow::review`]. No reader learns from columns of these names.
    pub const COLUMNS: [&str; 6] =
        ["mlc_tags", "mlc_added", "mlc_maybe", "mlc_doubt", "mlc_why", "mlc_review"];

    /// A row's own tags with the added ones; the added ones; the likely ones; and the doubted ones.
    pub fn tag_lists(&self, row: usize) -> [Vec<&str>; 4] {
        let TaggedRow { own, added, maybe, doubt, .. } = &self.rows[row];
        [&[own.as_slice(), added].concat(), added, maybe, doubt]
            .map(|labels| labels.iter().map(|&label| self.label_names[label].as_str()).collect())
    }

    fn set_own(&mut self, labels: &Labels) {
        for (row, verdict) in self.rows.iter_mut().enumerate() {
            verdict.own = labels.positives(row).iter().map(|&label| label as usize).collect();
        }
    }
}

/// Trains `method` on the tagged rows of `data`, and judges every row.
///
/// Tagged rows are judged by held-out scores. A tag that such a row lacks is only ever likely, not
/// sure, unless the share of missing tags is given: nothing in the data tells a forgotten tag from
/// the model's own mistake.
///
/// ```
/// use mlc::data::{Dataset, ReadOptions};
/// use mlc::{FitOptions, Method, TagOptions};
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../datasets/examples/tickets.csv");
/// let data = Dataset::read(path, &ReadOptions::with_tags("tags"))?;
/// let tagging = mlc::tag(&data, &Method::default(), &FitOptions::default(), &TagOptions::default())?;
/// let [_, added, ..] = tagging.tag_lists(3);
/// assert!(added.contains(&"bug"));
/// # Ok::<(), mlc::Error>(())
/// ```
///
/// # Errors
/// Those of [`Model::fit`], and if the precision is no share.
pub fn tag(
    data: &Dataset,
    method: &Method,
    fit: &FitOptions<'_>,
    options: &TagOptions,
) -> Result<Tagging, Error> {
    require_precision(options.precision)?;
    let Learned { model, held_out, features, labels } = &train_to_judge(data, method, fit)?;
    let sheet = Sheet { data, features, labels, held_out: held_out.as_ref(), cancel: fit.cancel };
    let mut tagging = sheet.tag(model, options)?;
    tagging.set_own(labels);
    tagging.notes.splice(0..0, model.notes().iter().map(Note::new));
    Ok(tagging)
}

impl Model {
    /// [`tag`] without training. The sheet need not have tags. Rows that the model was trained on
    /// will seem right to it, so it finds little to add or to doubt in them.
    ///
    /// # Errors
    /// Those of [`Model::predict_sure`].
    pub fn tag(&self, data: &Dataset, options: &TagOptions) -> Result<Tagging, Error> {
        require_precision(options.precision)?;
        let matched = data.labels_named(self.label_names());
        let features = &self.encoder().encode(data)?;
        let sheet = Sheet { data, features, labels: &matched.labels, held_out: None, cancel: None };
        let mut tagging = sheet.tag(self, options)?;
        tagging.label_names.extend(matched.unseen.into_iter().map(|(name, _)| name));
        tagging.set_own(&data.labels_named(&tagging.label_names).labels);
        Ok(tagging)
    }
}

/// A data set, with its labels in the model's order.
struct Sheet<'a> {
    data: &'a Dataset,
    features: &'a Features,
    labels: &'a Labels,
    held_out: Option<&'a HeldOut>,
    cancel: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl Sheet<'_> {
    fn tag(&self, model: &Model, options: &TagOptions) -> Result<Tagging, Error> {
        let Self { data, features, labels, held_out, cancel } = *self;
        let (curve, names) = (model.precision_curve()?, model.label_names());
        let inputs = model.encoder().inputs(data)?;
        let shortlist = Shortlist::new(model, features, labels, held_out, Shortlist::USUAL_LENGTH)?;
        let judge = Judge {
            labels,
            shortlist: &shortlist,
            evidence: &Evidence::new(labels, &shortlist)?,
            sure_if_unknown: curve.step_for(options.precision).map(|step| step.threshold),
            sure_if_no: curve.step_for_forgotten(options.precision).map(|step| step.threshold),
        };

        let is_new = |&row: &usize| held_out.is_none() || !labels.is_labelled(row);
        let new_rows = Vec::from_iter((0..data.rows()).filter(is_new));
        let mut unfamiliar = vec![false; data.rows()];
        let flags = model.description.profile.unfamiliar(&inputs, &new_rows);
        new_rows
            .iter()
            .zip(flags)
            .for_each(|(&row, flag)| unfamiliar[row] = flag || features.uninformed[row]);
        let mut rows: Vec<TaggedRow> = (0..data.rows())
            .into_par_iter()
            .map(|row| judge.verdict(row, unfamiliar[row]))
            .collect();

        let to_explain = |row: &TaggedRow| match options.reasons && !row.unfamiliar {
            true => [row.added.as_slice(), &row.maybe].concat(),
            false => Vec::new(),
        };
        let explainer = Explainer { model, inputs: &inputs, features, cancel };
        let explanations = explainer.explain(&Vec::from_iter(rows.iter().map(to_explain)))?;
        let likeness = Likeness::new(features);
        let similar = self.similar_tagged_rows(&rows, &likeness);
        for (place, row) in
            self.review_order(&rows, &judge, &similar, &likeness).into_iter().enumerate()
        {
            rows[row].review = place + 1;
            rows[row].why = self.why(&rows[row], &explanations[row], &similar[row], names);
        }

        let mut summary = TagSummary::new(&rows, labels, options.precision, curve);
        if held_out.is_some() {
            summary.weak_tags = weak_tags(labels, &shortlist, names);
        }
        let notes = curve.shortfall(options.precision).into_iter().collect();
        Ok(Tagging { label_names: names.to_vec(), rows, summary, notes })
    }

    fn is_open(&self, row: usize) -> bool {
        self.labels.unknown_in_row(row) > 0
    }

    /// For each row that is open or has a verdict, the nearest tagged rows with their cosines.
    fn similar_tagged_rows(
        &self,
        rows: &[TaggedRow],
        likeness: &Likeness,
    ) -> Vec<Vec<(usize, f32)>> {
        let asks = |&row: &usize| {
            self.is_open(row) || !rows[row].added.is_empty() || needs_review(rows, self.labels, row)
        };
        let queries = Vec::from_iter((0..rows.len()).filter(asks));
        let found = likeness.nearest(&queries, &self.labels.labelled_rows(), SIMILAR_ROWS);
        let mut similar = vec![Vec::new(); rows.len()];
        queries.iter().zip(found).for_each(|(&row, nearest)| similar[row] = nearest);
        similar
    }

    /// The rows that need a person, and then the rest. Tagged rows to check, the most suspicious
    /// first, take turns with the open ones.
    fn review_order(
        &self,
        rows: &[TaggedRow],
        judge: &Judge<'_>,
        similar: &[Vec<(usize, f32)>],
        likeness: &Likeness,
    ) -> Vec<usize> {
        let (open, tagged): (Vec<_>, Vec<_>) = (0..rows.len()).partition(|&row| self.is_open(row));
        let unsure = |row: usize| {
            let cover = similar[row].first().map_or(0.0, |&(_, cosine)| cosine.max(0.0));
            Unsure { row, uncertainty: judge.uncertainty(row), cover }
        };
        let open = review::order(open.into_iter().map(unsure).collect(), likeness);
        let mut tagged =
            Vec::from_iter(tagged.into_iter().map(|row| (judge.suspicion(row, &rows[row]), row)));
        tagged.sort_by(|a, b| b.0.total_cmp(&a.0));

        let needed = |row: &usize| needs_review(rows, self.labels, *row);
        let (open, settled): (Vec<_>, Vec<_>) = open.into_iter().partition(needed);
        let (suspect, sound): (Vec<_>, Vec<_>) =
            tagged.into_iter().map(|(_, row)| row).partition(needed);
        [review::interleave(&suspect, &open), settled, sound].concat()
    }

    fn why(
        &self,
        verdict: &TaggedRow,
        explanations: &[Explanation],
        similar: &[(usize, f32)],
        names: &[String],
    ) -> String {
        let TaggedRow { added, maybe, doubt, unfamiliar, .. } = verdict;
        if *unfamiliar {
            return "unlike any tagged row".to_owned();
        }
        let mut clauses = vec![describe_reasons(explanations, names)];
        clauses
            .extend(doubt.iter().map(|&label| format!("{}: rare in rows like this", names[label])));
        let agreement = |&(row, _): &(usize, f32)| {
            let has = |label: &&usize| self.labels.get(row, **label) == Some(true);
            let lacked = doubt.len() - doubt.iter().filter(has).count();
            added.iter().chain(maybe).filter(has).count() + lacked
        };
        let witness = similar.iter().find(|&near| near.1 >= LEAST_COSINE && agreement(near) > 0);
        clauses.extend(witness.map(|&(row, _)| match self.data.id_column() {
            Some(_) => format!("like {}", self.data.id(row)),
            None => format!("like data row {}", self.data.id(row)),
        }));
        clauses.retain(|clause| !clause.is_empty());
        clauses.join("; ")
    }
}
