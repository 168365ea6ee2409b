//! Both halves of the metrics together.

use crate::{Error, Metric, RankingMetrics, Score, SetMetrics, ranking_metrics, set_metrics};

/// Every metric of one set of predictions.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The metrics of the predicted label sets.
    pub sets: SetMetrics,
    /// The metrics of the scores, if there were any.
    pub ranking: Option<RankingMetrics>,
}

/// Compares decisions, and scores if there are any, with the truth.
///
/// The slices are row-major, with `labels` columns. A truth cell of `None` is unknown.
///
/// # Errors
/// If the shapes disagree, no cell is known, or a score is NaN.
pub fn evaluate<T: Score>(
    truth: &[Option<bool>],
    predicted: &[bool],
    scores: Option<&[T]>,
    labels: usize,
) -> Result<Report, Error> {
    Ok(Report {
        sets: set_metrics(truth, predicted, labels)?,
        ranking: scores.map(|scores| ranking_metrics(truth, scores, labels)).transpose()?,
    })
}

impl Report {
    /// `None` for a ranking metric without scores, for an AUC without both classes, and for
    /// propensity-scored precision without propensities.
    pub fn get(&self, metric: Metric) -> Option<f64> {
        let (sets, ranking) = (&self.sets, self.ranking.as_ref());
        Some(match metric {
            Metric::HammingLoss => sets.hamming_loss,
            Metric::SubsetAccuracy => sets.subset_accuracy,
            Metric::Accuracy => sets.accuracy,
            Metric::ExamplePrecision => sets.example_precision,
            Metric::ExampleRecall => sets.example_recall,
            Metric::ExampleF1 => sets.example_f1,
            Metric::MicroF1 => sets.micro_f1,
            Metric::MacroF1 => sets.macro_f1,
            Metric::F1OfMeans => sets.f1_of_means,
            Metric::MicroF1OfSums => sets.micro_f1_of_sums,
            Metric::RankingLoss => ranking?.ranking_loss,
            Metric::Coverage => ranking?.coverage,
            Metric::AveragePrecision => ranking?.average_precision,
            Metric::MacroAuc => ranking?.macro_auc?,
            Metric::MicroAuc => ranking?.micro_auc?,
            Metric::PrecisionAt1 => ranking?.top[0].precision,
            Metric::PrecisionAt3 => ranking?.top[1].precision,
            Metric::PrecisionAt5 => ranking?.top[2].precision,
            Metric::NdcgAt3 => ranking?.top[1].ndcg,
            Metric::NdcgAt5 => ranking?.top[2].ndcg,
            Metric::RecallAt3 => ranking?.top[1].recall,
            Metric::RecallAt5 => ranking?.top[2].recall,
            Metric::PspAt1 => ranking?.propensity_scored_precision?[0],
            Metric::PspAt3 => ranking?.propensity_scored_precision?[1],
            Metric::PspAt5 => ranking?.propensity_scored_precision?[2],
        })
    }

    /// The metrics that have a value, in the order of [`Metric::ALL`].
    pub fn values(&self) -> impl Iterator<Item = (Metric, f64)> {
        Metric::ALL.into_iter().filter_map(|metric| Some((metric, self.get(metric)?)))
    }
}
