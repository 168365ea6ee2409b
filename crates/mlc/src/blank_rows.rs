//! Telling rows that are blank because they have no tag from rows that nobody has tagged yet.

use std::cmp::Reverse;

use mlc_data::{BlockKind, Dataset, Encoder, Features, Labels};
use mlc_linear::LogisticParams;
use mlc_matrix::Dense;

use crate::{Error, Folds, HeldOut};

/// Rows sampled of each kind, tagged and blank.
const FEWEST_ROWS: usize = 15;
const MOST_ROWS: usize = 1000;

/// With one more target, the solver fits these in the time of one.
const MOST_LABELS: usize = 15;

/// The AUC from which the features tell the kinds apart, and that of two standard errors less.
const TELLING_AUC: f64 = 0.67;
const SURE_AUC: f64 = 0.63;

/// [`Error::BlankRows`] if the features predict which rows have no known label.
pub(crate) fn check(
    data: &Dataset,
    encoder: &Encoder,
    features: &Features,
    seed: u64,
) -> Result<(), Error> {
    let labels = data.labels();
    let (tagged, mut blank): (Vec<_>, Vec<_>) =
        (0..data.rows()).partition(|&row| labels.is_labelled(row));
    // Whoever writes "no tags" in some rows does not mean it by a blank.
    let is_stray = |row: usize| data.schema().has_ticks() && labels.unknown_in_row(row) > 0;
    let says_none = |&row: &usize| labels.positives(row).is_empty() && !is_stray(row);
    if blank.len() < FEWEST_ROWS || tagged.iter().any(says_none) {
        return Ok(());
    }
    let blank_count = blank.len();
    blank.retain(|&row| !features.uninformed[row]);
    let fewer = tagged.len().min(blank.len()).min(MOST_ROWS);
    if fewer < FEWEST_ROWS {
        return Ok(());
    }
    let spaced = |rows: Vec<usize>| {
        let step = rows.len().div_ceil(MOST_ROWS);
        rows.into_iter().step_by(step)
    };
    let sample = Vec::from_iter(spaced(tagged).chain(spaced(blank)));
    let (data, features) = (data.select_rows(&sample), features.select_rows(&sample));
    let auc =
        held_out_auc(features, &encoder.date_features(), data.labels(), &Folds::of(&data, seed))?;
    let error = (auc * (1.0 - auc) / fewer as f64).sqrt();
    if auc >= TELLING_AUC && auc - 2.0 * error >= SURE_AUC {
        return Err(Error::BlankRows { rows: blank_count, auc });
    }
    Ok(())
}

/// The better AUC of two guesses at whether a row is tagged: a logistic model of just that, and the
/// sum of such models of the commonest labels, which also finds tags on opposite sides of the blanks.
fn held_out_auc(
    mut features: Features,
    dates: &[usize],
    labels: &Labels,
    folds: &Folds,
) -> Result<f64, Error> {
    // People tag the oldest rows first, so dates are no evidence. Characters and embeddings add
    // only time.
    features.blocks.retain(|b| !matches!(b.kind, BlockKind::Characters | BlockKind::Embedding(_)));
    let mut weights = vec![1.0; features.cols()];
    dates.iter().for_each(|&feature| weights[feature] = 0.0);
    let rows = features.joined().scale_columns(&weights);

    let (counts, mut commonest) = (labels.counts(), Vec::from_iter(0..labels.cols()));
    commonest.sort_by_key(|&label| Reverse(counts[label].yes));
    commonest.truncate(MOST_LABELS);
    let targets = Dense::from_fn(labels.rows(), 1 + commonest.len(), |row, target| match target {
        0 => Some(labels.is_labelled(row)),
        _ => Some(labels.get(row, commonest[target - 1]) == Some(true)),
    });
    let mean_norm = rows.squared_norms().iter().sum::<f32>() / rows.rows() as f32;
    let params =
        LogisticParams { cost: 4.0 / mean_norm.max(0.1), tolerance: 0.01, ..Default::default() };

    let is_tagged = Labels::from_fn(labels.rows(), 2, |row, _| targets[(row, 0)]);
    let held_out = HeldOut::cross_validate(&is_tagged, folds, |split| {
        let fit = params.fit(&rows.select_rows(&split.train), &targets.select_rows(&split.train));
        let chances =
            fit.map_err(Error::solver)?.model.probabilities(&rows.select_rows(&split.test));
        let guess = |row, kind| match kind {
            0 => chances[(row, 0)],
            _ => chances.row(row)[1..].iter().sum(),
        };
        Ok::<_, Error>(Dense::from_fn(split.test.len(), 2, guess))
    })?;
    let truth = held_out.cells(&is_tagged);
    let metrics =
        mlc_eval_metrics::ranking_metrics(truth.as_slice(), held_out.scores.as_slice(), 2);
    let aucs = metrics.map(|metrics| metrics.per_label_auc).unwrap_or_default();
    Ok(aucs.into_iter().flatten().fold(0.5, f64::max))
}
