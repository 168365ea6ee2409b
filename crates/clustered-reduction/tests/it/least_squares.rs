//! The two least-squares solvers.

use std::path::Path;

use mlc_clustered_reduction::{DMatrix, Loss, ReductionParams, Solver, Stop};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::*;

/// Plain ridge regression's coefficients, and `YᵀX` times them.
fn ridge_regression((features, labels): &Problem, ridge: f64) -> (DMatrix<f64>, DMatrix<f64>) {
    let x = centred(features);
    let pull = x.tr_mul(&centred(&signs(labels)));
    let gram = x.tr_mul(&x) + DMatrix::identity(x.ncols(), x.ncols()) * ridge;
    let coefficients = gram.cholesky().unwrap().solve(&pull);
    let gains = pull.tr_mul(&coefficients);
    (coefficients, gains)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_exact_objective_never_rises(
        rows in 2..40_usize, cols in 4..50_usize, labels in 4..45_usize,
        groups in 1..=4_usize, rank in 1..=4_usize, ridge in 0.01..10.0, seed: u64,
    ) {
        let problem = unstructured(rows, cols, labels, seed);
        let params = ReductionParams { starts: 2, ..given(groups, rank, ridge) };
        let model = params.fit(&problem.0, &problem.1).unwrap();
        prop_assert!(model.objectives().is_sorted_by(|a, b| a >= b));
        prop_assert_eq!((model.groups().len(), model.rank()), (groups, rank));
        assert_consistent(&model, &problem, Loss::LeastSquares);
    }

    #[test]
    fn the_exact_solver_is_never_above_the_penalty_solver_on_its_partition(
        rows in 2..40_usize, cols in 3..20_usize, groups in 1..=3_usize, rank in 1..=3_usize, seed: u64,
    ) {
        let problem = unstructured(rows, cols, 7, seed);
        let params = ReductionParams { solver: Solver::Penalty, max_iterations: 10, ..given(groups, rank, 1.0) };
        let penalty = params.fit(&problem.0, &problem.1).unwrap();
        let exact = given(groups, rank, 1.0).fit_groups(&problem.0, &problem.1, &assignment(&penalty)).unwrap();
        assert_consistent(&penalty, &problem, Loss::LeastSquares);
        prop_assert!(exact.objective() <= penalty.objective() + 1e-9);
    }

    #[test]
    fn one_group_at_full_rank_is_ridge_regression(
        rows in 2..30_usize, cols in 1..60_usize, labels in 1..8_usize, ridge in 0.01..10.0, seed: u64,
    ) {
        let problem = unstructured(rows, cols, labels, seed);
        let model = given(1, cols.min(labels), ridge).fit(&problem.0, &problem.1).unwrap();
        prop_assert!((model.coefficients() - ridge_regression(&problem, ridge).0).amax() < 1e-8);
    }
}

#[test]
fn the_search_finds_the_best_of_all_partitions() {
    for (seed, (groups, rank)) in (0..24).zip([(2, 1), (2, 2), (3, 1), (3, 2)].into_iter().cycle())
    {
        let problem = unstructured(40, 9, 7, seed);
        let (_, gains) = ridge_regression(&problem, 1.0);
        let gain_of_subset = |subset: usize| {
            let members =
                gains.map_with_location(|i, j, gain| gain * (subset >> i & subset >> j & 1) as f64);
            let mut values = members.symmetric_eigenvalues();
            values.as_mut_slice().sort_by(|a, b| b.total_cmp(a));
            values.rows(0, rank).sum()
        };
        let subsets: Vec<f64> = (0..1 << 7).map(gain_of_subset).collect();
        let gain_of_partition = |code: usize| {
            let mut masks = vec![0; groups];
            (0..7).for_each(|label| masks[code / groups.pow(label) % groups] |= 1 << label);
            masks.into_iter().map(|mask: usize| subsets[mask]).sum()
        };
        let best = (0..groups.pow(7)).map(gain_of_partition).fold(0.0, f64::max);
        let model = given(groups, rank, 1.0).fit(&problem.0, &problem.1).unwrap();
        assert_eq!(model.stop(), Stop::Converged);
        assert_close(model.objective(), centred(&signs(&problem.1)).norm_squared() - best, 1e-9);
    }
}

#[test]
fn the_penalty_solver_comes_close_on_an_easy_problem() {
    let (features, labels) = planted(100, 8, 6, 2, 0);
    let objective = |solver| {
        let params = ReductionParams { solver, ..given(2, 1, 1.0) };
        params.fit_groups(&features, &labels, &[0, 1, 0, 1, 0, 1]).unwrap().objective()
    };
    assert_close(objective(Solver::Penalty), objective(Solver::Exact), 1e-4);
}

#[test]
fn many_labels_are_grouped_through_a_sketch() {
    let problem = planted(300, 80, 120, 4, 0);
    let model = given(4, 1, 1.0).fit(&problem.0, &problem.1).unwrap();
    assert_eq!(assignment(&model), [0, 1, 2, 3].repeat(30));
    assert_consistent(&model, &problem, Loss::LeastSquares);
}

/// The optima were found in NumPy by trying every partition.
#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn reaches_the_reference_optima_on_public_data() {
    let folder = std::env::var_os("MLC_DATA_DIR").expect("MLC_DATA_DIR names the data's folder");
    let text = std::fs::read_to_string(Path::new(&folder).join("emotions-train.arff")).unwrap();
    let cells =
        text.split_once("@data").unwrap().1.split_whitespace().flat_map(|row| row.split(','));
    let cells: Vec<f64> = cells.map(|cell| cell.parse().unwrap()).collect();
    let table = DMatrix::from_row_slice(cells.len() / 78, 78, &cells);
    let mut features = centred(&table.columns(0, 72).into());
    features.column_iter_mut().for_each(|mut column| column /= column.variance().sqrt());
    let labels = table.columns(72, 6).map(|cell| cell == 1.0);

    for (groups, rank, optimum, partition) in [
        (1, 1, 1392.284613, [0; 6]),
        (1, 2, 1226.463731, [0; 6]),
        (1, 3, 1134.504494, [0; 6]),
        (2, 1, 1262.943712, [0, 1, 0, 1, 1, 0]),
        (2, 2, 1101.936486, [0, 1, 0, 1, 1, 1]),
        (3, 1, 1189.977305, [0, 1, 0, 2, 2, 0]),
    ] {
        for seed in 0..20 {
            let params = ReductionParams { seed, ..given(groups, rank, 1.0) };
            let model = params.fit(&features, &labels).unwrap();
            assert_close(model.objective(), optimum, 1e-8);
            assert_eq!(assignment(&model), partition);
        }
    }
}
