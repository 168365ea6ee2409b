//! The inputs that the criterion benchmarks share.

use mlc::data::{Dataset, Encoder, SyntheticParams, synthetic};
use mlc::matrix::Rows;

/// A dense and a sparse data set of `rows` rows, each with its name.
pub fn dense_and_sparse(rows: usize) -> [(&'static str, Dataset); 2] {
    [("dense", 300, 6, false), ("sparse", 1_000, 50, true)].map(
        |(kind, features, labels, sparse)| {
            (kind, synthetic(&SyntheticParams { rows, features, labels, sparse, seed: 0 }))
        },
    )
}

/// The rows that a method would learn from.
///
/// # Errors
/// If a value is too large to encode.
pub fn encoded(data: &Dataset) -> Result<Rows, mlc::data::Error> {
    Ok(Encoder::fit(data)?.encode(data)?.joined().into_owned())
}

/// For each label, the rows that carry it.
pub fn rows_by_label(data: &Dataset) -> Vec<Vec<usize>> {
    let labels = data.labels();
    let members =
        |label| (0..data.rows()).filter(|&row| labels[(row, label)] == Some(true)).collect();
    (0..labels.cols()).map(members).collect()
}
