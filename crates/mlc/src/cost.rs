//! Refusing, before it starts, a run that would exhaust the machine or its user.

use std::fmt;

use mlc_data::{Features, Labels};

const GIB: f64 = (1_u64 << 30) as f64;
const MOST_BYTES: f64 = 16.0 * GIB;
/// About half an hour on two cores.
const MOST_OPERATIONS: f64 = 2e14;

/// The size of a training set, in floats because estimates multiply them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    pub(crate) rows: f64,
    pub(crate) features: f64,
    /// Feature cells in memory: all of a dense block's, and the non-zero ones of a sparse block.
    pub(crate) stored: f64,
    pub(crate) labels: f64,
    /// Label cells that say yes.
    pub(crate) positives: f64,
    /// Rows of the commonest label.
    pub(crate) commonest: f64,
}

/// An estimate, to within a factor of two or so.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub(crate) bytes: f64,
    /// Floating-point operations of a dense product, or the time that other work takes in such units.
    pub(crate) operations: f64,
}

impl Size {
    pub(crate) fn of(features: &Features, labels: &Labels) -> Self {
        Self {
            rows: features.rows() as f64,
            features: features.cols() as f64,
            stored: features.blocks.iter().map(|block| block.rows.values().len() as f64).sum(),
            labels: labels.cols() as f64,
            positives: labels.positive_cells() as f64,
            commonest: labels.counts().iter().map(|count| count.yes).max().unwrap_or(0) as f64,
        }
    }
}

impl Cost {
    /// What is needed beyond the limits, if anything.
    pub(crate) fn excess(self) -> Option<String> {
        let Self { bytes, operations } = self;
        if bytes > MOST_BYTES {
            let (need, limit) = (bytes / GIB, MOST_BYTES / GIB);
            Some(format!("about {need:.0} GiB of memory (the limit is {limit})"))
        } else if operations > MOST_OPERATIONS {
            Some(format!("about {operations:.0e} operations (the limit is {MOST_OPERATIONS:e})"))
        } else {
            None
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, features, labels, .. } = self;
        write!(f, "{rows} rows, {features} features and {labels} labels")
    }
}
