//! Sparse labels against the matrix of their cells.

use mlc_data::{LabelCount, Labels};
use mlc_matrix::Dense;
use proptest::prelude::*;

fn matrices() -> impl Strategy<Value = Dense<Option<bool>>> {
    (1..8_usize, 1..12_usize, 0.05..0.95).prop_flat_map(|(rows, cols, known)| {
        let cell = prop::option::weighted(known, prop::bool::weighted(0.2));
        let cells = prop::collection::vec(cell, rows * cols);
        cells.prop_map(move |cells| Dense::from_vec(rows, cols, cells).unwrap())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn labels_hold_their_cells_however_they_were_listed(cells in matrices()) {
        let labels = Labels::from_dense(&cells);
        assert_eq!(labels.to_dense(), cells);
        assert_eq!(Dense::from_fn(cells.rows(), cells.cols(), |i, j| labels.get(i, j)), cells);
        assert_eq!(labels.unknown_cells(), cells.as_slice().iter().filter(|c| c.is_none()).count());
        let count = |label, cell| cells.column(label).filter(|&other| other == Some(cell)).count();
        let counted = |label| LabelCount { yes: count(label, true), no: count(label, false) };
        assert_eq!(labels.counts(), Vec::from_iter((0..cells.cols()).map(counted)));

        for rest in [None, Some(false)] {
            let mut listed = Labels::new(cells.cols());
            for row in cells.iter_rows() {
                listed.push_row((0..).zip(row.iter().copied()).filter(|at| at.1 != rest), rest.is_none());
            }
            assert_eq!(listed, labels);
        }
        let chosen = [cells.cols() - 1, 0, 0];
        assert_eq!(labels.select_cols(&chosen), Labels::from_dense(&cells.select_cols(&chosen)));
    }
}
