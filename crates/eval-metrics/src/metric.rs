//! The metrics by name.

use std::fmt;

/// Declares each metric once, with its key and its title.
macro_rules! metrics {
    ($($(#[$doc:meta])+ $variant:ident = $key:literal, $title:literal;)+) => {
        /// One measure of quality. Each lies in `[0, 1]`, except [`Coverage`](Self::Coverage).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Metric {
            $($(#[$doc])+ $variant,)+
        }

        impl Metric {
            /// Every metric: those of label sets, then those of rankings.
            pub const ALL: [Self; [$($key),+].len()] = [$(Self::$variant),+];

            /// The name for files and programs, such as `micro_f1`.
            pub const fn key(self) -> &'static str {
                match self {
                    $(Self::$variant => $key,)+
                }
            }

            /// The name for people, such as `Micro-F1`.
            pub const fn title(self) -> &'static str {
                match self {
                    $(Self::$variant => $title,)+
                }
            }
        }
    };
}

metrics! {
    /// The share of cells that are wrong.
    HammingLoss = "hamming_loss", "Hamming loss";
    /// The share of rows with no wrong cell.
    SubsetAccuracy = "subset_accuracy", "Subset accuracy";
    /// The mean over rows of `|true ∩ predicted| / |true ∪ predicted|`, the Jaccard index.
    Accuracy = "accuracy", "Accuracy";
    /// The mean over rows of `|true ∩ predicted| / |predicted|`.
    ExamplePrecision = "example_precision", "Example precision";
    /// The mean over rows of `|true ∩ predicted| / |true|`.
    ExampleRecall = "example_recall", "Example recall";
    /// The mean over rows of `2 |true ∩ predicted| / (|true| + |predicted|)`.
    ExampleF1 = "example_f1", "Example F1";
    /// The F1 of all cells together.
    MicroF1 = "micro_f1", "Micro-F1";
    /// The mean over labels of their F1.
    MacroF1 = "macro_f1", "Macro-F1";
    /// The harmonic mean of example precision and example recall, which some papers call "F1".
    F1OfMeans = "f1_of_means", "F1 of means";
    /// The harmonic mean of macro precision and macro recall. Some papers print it, times the
    /// number of labels, as "micro F1".
    MicroF1OfSums = "micro_f1_of_sums", "Micro-F1 of sums";
    /// The mean over rows of the share of true-false pairs of labels that are in the wrong order.
    RankingLoss = "ranking_loss", "Ranking loss";
    /// The mean over rows of the rank, from 1, of the lowest true label.
    Coverage = "coverage", "Coverage";
    /// The mean over rows, and over a row's true labels, of the precision down to that label.
    AveragePrecision = "average_precision", "Average precision";
    /// The mean area under the ROC curve of the labels that have both classes.
    MacroAuc = "macro_auc", "Macro-AUC";
    /// The area under the ROC curve of all cells together.
    MicroAuc = "micro_auc", "Micro-AUC";
    /// The share of rows whose best label is true.
    PrecisionAt1 = "precision_at_1", "Precision at 1";
    /// The mean share of true labels among a row's best three.
    PrecisionAt3 = "precision_at_3", "Precision at 3";
    /// The mean share of true labels among a row's best five.
    PrecisionAt5 = "precision_at_5", "Precision at 5";
    /// The mean normalised discounted cumulative gain of a row's best three labels.
    NdcgAt3 = "ndcg_at_3", "nDCG at 3";
    /// The mean normalised discounted cumulative gain of a row's best five labels.
    NdcgAt5 = "ndcg_at_5", "nDCG at 5";
    /// The mean share of a row's true labels that are among its best three.
    RecallAt3 = "recall_at_3", "Recall at 3";
    /// The mean share of a row's true labels that are among its best five.
    RecallAt5 = "recall_at_5", "Recall at 5";
    /// Precision at 1 in which a rare label earns more, as a share of the best possible. It takes
    /// [`Evaluator::with_propensities`](crate::Evaluator::with_propensities).
    PspAt1 = "psp_at_1", "Propensity-scored precision at 1";
    /// The same at 3.
    PspAt3 = "psp_at_3", "Propensity-scored precision at 3";
    /// The same at 5.
    PspAt5 = "psp_at_5", "Propensity-scored precision at 5";
}

impl Metric {
    /// False for the losses and for coverage.
    pub const fn higher_is_better(self) -> bool {
        !matches!(self, Self::HammingLoss | Self::RankingLoss | Self::Coverage)
    }

    /// Whether it exists only to match some papers' tables, and would mislead elsewhere.
    pub const fn is_paper_specific(self) -> bool {
        matches!(self, Self::F1OfMeans | Self::MicroF1OfSums)
    }
}

/// Writes the [key](Metric::key).
impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.key())
    }
}
