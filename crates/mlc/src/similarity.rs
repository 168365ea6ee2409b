//! How alike two labels are.

use std::fmt;
use std::str::FromStr;

use mlc_data::{Dataset, Encoder};
use mlc_matrix::{Dense, Rows};
use mlc_spd_geometry::{Metric, group_similarity};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::cost::{Cost, Size};
use crate::error::choose;
use crate::learner::projection::Projection;

/// A way to compare labels. Each gives values from 0 to 1, and 1 for a label with itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Similarity {
    /// The cosine between the logarithms of the covariances of each label's rows.
    #[default]
    LogEuclidean,
    /// The cosine between those covariances themselves (Zhou et al., Eq. 2).
    CorrelationMatrix,
    /// The cosine between the label columns, which ignores the features (Zhou et al., Eq. 1).
    Cosine,
}

/// The `labels × labels` similarity on the encoded features. Unknown cells are read as "no".
///
/// More than 2,000 features are first projected to their 256 main directions.
///
/// # Errors
/// If the features cannot be encoded, or the covariances would be too large.
pub fn label_similarity(data: &Dataset, similarity: Similarity) -> Result<Dense<f64>, Error> {
    let features = Encoder::fit(data)?.encode(data)?;
    let size = Projection::size(&Size::of(&features, data.labels()));
    if let Some(need) = similarity.cost(&size).excess() {
        let advice = match Similarity::Cosine.cost(&size).excess() {
            None => "the `cosine` similarity needs no covariances".to_owned(),
            Some(_) => "use fewer labels".to_owned(),
        };
        return Err(Error::TooLarge {
            method: similarity.name(),
            need,
            shape: size.to_string(),
            advice,
        });
    }
    let labels = data.labels().map(|cell| cell == Some(true));
    let rows = features.joined();
    let projection =
        if similarity == Similarity::Cosine { None } else { Projection::of(&rows, 0)? };
    let narrow = projection.map(|projection| projection.apply(&rows));
    similarity.between(&labels, narrow.as_ref().unwrap_or(&rows), Similarity::EPSILON)
}

impl Similarity {
    /// Every similarity.
    pub const ALL: [Self; 3] = [Self::LogEuclidean, Self::CorrelationMatrix, Self::Cosine];

    pub(crate) const EPSILON: f64 = 1e-3;

    /// The name for commands and files.
    pub fn name(&self) -> &'static str {
        match self {
            Self::LogEuclidean => "log-euclidean",
            Self::CorrelationMatrix => "correlation-matrix",
            Self::Cosine => "cosine",
        }
    }

    pub(crate) fn between(
        self,
        labels: &Dense<bool>,
        rows: &Rows,
        epsilon: f64,
    ) -> Result<Dense<f64>, Error> {
        let metric = match self {
            Self::LogEuclidean => Metric::LogEuclidean { epsilon },
            Self::CorrelationMatrix => Metric::CorrelationMatrix,
            Self::Cosine => return Ok(label_cosine(labels)),
        };
        let mut groups = vec![Vec::new(); labels.cols()];
        for (row, cells) in labels.iter_rows().enumerate() {
            groups.iter_mut().zip(cells).filter(|(_, yes)| **yes).for_each(|(g, _)| g.push(row));
        }
        let similarity = group_similarity(rows, &groups, metric).map_err(Error::solver)?;
        Ok(Dense::from_fn(groups.len(), groups.len(), |p, q| similarity[(p, q)]))
    }

    pub(crate) fn cost(self, size: &Size) -> Cost {
        let pairs = size.labels * size.labels;
        if self == Self::Cosine {
            return Cost { bytes: 12.0 * pairs, operations: 10.0 * size.rows * size.labels };
        }
        let used = |rows: f64| size.features.min(rows * size.stored / size.rows);
        let (mean_rows, width) = (size.positives / size.labels, used(size.commonest));
        let (rank, mean_rank) = (size.commonest.min(width), mean_rows.min(size.features));
        let comparing = pairs * used(mean_rows) * size.features.min(8.0 * mean_rank * mean_rank);
        let factors = 8.0 * size.labels * mean_rank * used(mean_rows);
        Cost {
            bytes: factors + 48.0 * (pairs + rank * rank) + 32.0 * rank * width,
            operations: comparing + 4.0 * size.positives * rank * (width + 4.0 * rank),
        }
    }
}

/// The cosine between label columns, with a unit diagonal. A label with no rows resembles no other.
pub(crate) fn label_cosine(labels: &Dense<bool>) -> Dense<f64> {
    let columns = Rows::from(Rows::from(labels.map(f32::from)).to_sparse().transposed());
    let together = columns.dot_rows(&columns).map(f64::from);
    Dense::from_fn(labels.cols(), labels.cols(), |p, q| {
        let lengths = (together[(p, p)] * together[(q, q)]).sqrt();
        if p == q { 1.0 } else { together[(p, q)] / lengths.max(1.0) }
    })
}

impl FromStr for Similarity {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("similarity", name, &Self::ALL, Self::name)
    }
}

impl fmt::Display for Similarity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
