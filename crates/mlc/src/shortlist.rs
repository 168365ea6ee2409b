//! Every row's likeliest labels, scored without the row's own labels where that can be had.

use mlc_data::{Dataset, Features, Labels};
use rayon::prelude::*;

use crate::methods::KceflParams;
use crate::prediction::{Scored, ScoredLabel};
use crate::training::{Learned, learn};
use crate::{Error, FitOptions, HeldOut, Method, Model, Prediction};

/// The rows that are scored at once.
const BATCH: usize = 8192;

/// Trains a model that is used at once and never saved, with held-out scores for every row.
/// As nobody sees it, it may as well hold training rows.
pub(crate) fn train_to_judge(
    data: &Dataset,
    method: &Method,
    options: &FitOptions<'_>,
) -> Result<Learned, Error> {
    let mut method = method.clone();
    let (rows, labels) = (data.labels().labelled_rows().len(), data.labels().cols());
    match &mut method {
        Method::Kcefl(params) => params.keep_rows |= KceflParams::keeps_rows_cheaply(rows, labels),
        Method::LabelTree(params) => params.keep_rows = true,
        _ => {}
    }
    let optimize = Some(options.optimize.unwrap_or_default());
    learn(data, &method, &FitOptions { optimize, every_row: true, ..*options })
}

/// For each row: its best-scored labels, those that the model chooses, and its own tags.
pub(crate) struct Shortlist {
    rows: Vec<Row>,
}

#[derive(Clone, Default)]
struct Row {
    /// By label.
    cells: Vec<ScoredLabel>,
    /// The score that a cell needs to be listed on its own merit.
    bar: f32,
}

impl Shortlist {
    pub(crate) const USUAL_LENGTH: usize = 32;

    /// Rows without held-out scores are scored by `model`.
    pub(crate) fn new(
        model: &Model,
        features: &Features,
        labels: &Labels,
        held_out: Option<&HeldOut>,
        length: usize,
    ) -> Result<Self, Error> {
        let mut lists = vec![None; labels.rows()];
        let fill = |lists: &mut [Option<Row>], rows: &[usize], prediction: &Prediction| {
            let shorten = |(at, &row)| Row::new(prediction, at, labels.positives(row), length);
            let short: Vec<Row> = rows.par_iter().enumerate().map(shorten).collect();
            rows.iter().zip(short).for_each(|(&row, list)| lists[row] = Some(list));
        };
        if let Some(HeldOut { scores, candidates, rows }) = held_out.cloned() {
            let mut prediction =
                model.description.rule.decide(Scored { scores, sets: None, candidates });
            prediction.scores.as_mut_slice().iter_mut().for_each(|s| *s = model.true_tag_score(*s));
            fill(&mut lists, &rows, &prediction);
        }
        let others = Vec::from_iter((0..lists.len()).filter(|&row| lists[row].is_none()));
        for rows in others.chunks(BATCH) {
            fill(&mut lists, rows, &model.predict_features(&features.select_rows(rows))?);
        }
        Ok(Self { rows: lists.into_iter().flatten().collect() })
    }

    pub(crate) fn row(&self, row: usize) -> &[ScoredLabel] {
        &self.rows[row].cells
    }

    /// The cells that are listed for their score alone, and so are fair to fit on.
    pub(crate) fn best(&self, row: usize) -> impl Iterator<Item = &ScoredLabel> {
        let Row { cells, bar } = &self.rows[row];
        cells.iter().filter(|cell| cell.score >= *bar)
    }

    pub(crate) fn find(&self, row: usize, label: usize) -> Option<&ScoredLabel> {
        let cells = self.row(row);
        cells.binary_search_by_key(&label, |cell| cell.label).ok().map(|place| &cells[place])
    }
}

impl Row {
    fn new(prediction: &Prediction, row: usize, tags: &[u32], length: usize) -> Self {
        let mut cells = Vec::from_iter(prediction.row(row));
        if cells.len() <= length {
            return Self { cells, bar: f32::NEG_INFINITY };
        }
        let best_first = |a: &ScoredLabel, b: &ScoredLabel| {
            b.score.total_cmp(&a.score).then(a.label.cmp(&b.label))
        };
        let (best, last, rest) = cells.select_nth_unstable_by(length - 1, best_first);
        let is_kept = |cell: &&ScoredLabel| cell.chosen || tags.contains(&(cell.label as u32));
        let mut kept =
            Vec::from_iter(best.iter().chain([&*last]).chain(rest.iter().filter(is_kept)).copied());
        kept.sort_unstable_by_key(|cell| cell.label);
        Self { cells: kept, bar: last.score }
    }
}
