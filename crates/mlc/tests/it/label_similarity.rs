//! The three similarities against values computed with NumPy.

use mlc::data::ReadOptions;
use mlc::{Similarity, label_similarity};

use crate::support::public_data;

/// The cells above the diagonal, row by row, on the standardised training rows of emotions.
#[rustfmt::skip]
const EXPECTED: [(Similarity, [f64; 15]); 3] = [
    (Similarity::LogEuclidean, [
        0.968238165, 0.965353035, 0.93437373, 0.947586228, 0.982033401,
        0.978819386, 0.949496856, 0.957726695, 0.962497314,
        0.974930219, 0.978808875, 0.964219259,
        0.97077693, 0.933567021,
        0.949334423,
    ]),
    (Similarity::CorrelationMatrix, [
        0.871304264, 0.687181703, 0.570265562, 0.646910846, 0.873540303,
        0.802956517, 0.624537078, 0.702419204, 0.748137341,
        0.835922681, 0.880974014, 0.620890898,
        0.835950515, 0.487068078,
        0.576729231,
    ]),
    (Similarity::Cosine, [
        0.292447943, 0.063652342, 0.0, 0.037620513, 0.488563149,
        0.432594968, 0.061484318, 0.009918507, 0.050678496,
        0.539752039, 0.47493569, 0.033703866,
        0.609019532, 0.018522489,
        0.08067613,
    ]),
];

#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn emotions_gives_the_reference_values_on_public_data() {
    let data = public_data("emotions-train.arff", &ReadOptions::default());
    for (similarity, expected) in EXPECTED {
        let matrix = label_similarity(&data, similarity).unwrap();
        assert_eq!(matrix, matrix.transposed());
        let above = (0..6).flat_map(|p| (p + 1..6).map(move |q| (p, q)));
        for (cell, expected) in above.zip(expected) {
            assert!(
                (matrix[cell] - expected).abs() < 1e-7,
                "{similarity} {cell:?}: {}",
                matrix[cell]
            );
        }
    }
}
