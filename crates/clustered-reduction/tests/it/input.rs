//! Sparse, degenerate and wrong input.

use std::assert_matches;

use mlc_clustered_reduction::{DMatrix, Error, Loss, ReductionParams, Solver};
use mlc_matrix::{Dense, Rows};

use crate::support::*;

fn every_route() -> [ReductionParams; 4] {
    let default = ReductionParams::default;
    [
        default(),
        ReductionParams { solver: Solver::Penalty, ..default() },
        ReductionParams { loss: Loss::Hinge, ..default() },
        ReductionParams { loss: Loss::SquaredHinge, ..default() },
    ]
}

#[test]
fn sparse_and_dense_rows_give_the_fit_of_a_matrix() {
    for (rows, cols, loss) in
        [(700, 12, Loss::LeastSquares), (20, 300, Loss::LeastSquares), (60, 12, Loss::SquaredHinge)]
    {
        let (features, labels) = planted(rows, cols, 6, 2, 0);
        let features =
            features.map(|value| if value > 0.6 { f64::from(value as f32) } else { 0.0 });
        let dense = Rows::Dense(Dense::from_fn(rows, cols, |i, j| features[(i, j)] as f32));
        let params = ReductionParams { loss, tolerance: 1e-12, ..given(2, 1, 2.0) };
        let expected = params.fit(&features, &labels).unwrap().scores(&features).unwrap();
        for rows in [Rows::Sparse(dense.to_sparse()), dense] {
            let scores = params.fit(&rows, &labels).unwrap().scores(&rows).unwrap();
            assert!((scores - &expected).amax() < 1e-5);
        }
    }
}

#[test]
fn the_reduced_features_times_the_weights_are_the_scores() {
    let (features, labels) = unstructured(30, 9, 6, 0);
    let model = given(2, 2, 1.0).fit(&features, &labels).unwrap();
    let (reduced, scores) = (model.reduce(&features).unwrap(), model.scores(&features).unwrap());
    for (label, group) in assignment(&model).into_iter().enumerate() {
        let own = reduced.columns(2 * group, 2) * model.weights().column(label);
        assert!((own.add_scalar(model.biases()[label]) - scores.column(label)).amax() < 1e-10);
    }
}

#[test]
fn constant_columns_and_labels_do_no_harm() {
    let (features, labels) = planted(80, 8, 4, 2, 0);
    let labels = labels.insert_column(4, true).insert_column(5, false);
    let problem = (features.insert_column(8, 0.1).insert_column(9, 0.0), labels);
    for params in every_route() {
        let model = params.fit(&problem.0, &problem.1).unwrap();
        assert_eq!(model.predict(&problem.0).unwrap().columns(4, 2), problem.1.columns(4, 2));
        assert!(model.groups().iter().all(|group| group.importance[8..].iter().all(|&i| i < 1e-9)));
        assert_consistent(&model, &problem, params.loss);
    }
}

#[test]
fn data_with_nothing_to_learn_gives_the_majority() {
    for params in every_route() {
        for (rows, cols, groups) in [(1, 1, None), (1, 3, Some(2)), (4, 9, Some(2)), (9, 2, None)] {
            let features = DMatrix::from_element(rows, cols, 0.1);
            let labels = DMatrix::from_fn(rows, 2, |row, label| (row == 1) == (label == 0));
            let model =
                ReductionParams { groups, ..params.clone() }.fit(&features, &labels).unwrap();
            let majority = DMatrix::from_fn(rows, 2, |_, label| label == 1);
            assert_eq!(model.predict(&features).unwrap(), majority);
        }
    }
}

#[test]
fn unknown_cells_are_not_read_as_no() {
    let (features, labels) = planted(900, 12, 6, 2, 0);
    let partial =
        labels.map_with_location(|row, label, yes| ((row + label) % 3 == 0).then_some(yes));
    for loss in [Loss::LeastSquares, Loss::SquaredHinge] {
        let model =
            ReductionParams { loss, ..Default::default() }.fit(&features, &partial).unwrap();
        assert!(hamming_loss(&model, &planted(2000, 12, 6, 2, 1)) < 0.11);
    }
}

#[test]
fn errors_name_their_cause() {
    let (features, labels) = unstructured(10, 4, 3, 0);
    let message =
        |params: ReductionParams, x: &DMatrix<f64>| params.fit(x, &labels).unwrap_err().to_string();
    assert_eq!(
        message(given(4, 1, 1.0), &features),
        "`groups` is 4, but cannot exceed the 3 labels"
    );
    assert_eq!(
        message(given(1, 5, 1.0), &features),
        "`rank` is 5, but cannot exceed the 4 features"
    );
    assert_eq!(message(given(1, 0, 1.0), &features), "`rank` is 0, but must be at least 1");
    assert_eq!(
        message(given(1, 1, 0.0), &features),
        "`ridge` is 0, but must be finite and positive"
    );
    assert_eq!(
        message(given(1, 1, 1.0), &DMatrix::zeros(9, 4)),
        "expected 9 rows of labels, but got 10"
    );
    assert_eq!(message(given(1, 1, 1.0), &DMatrix::zeros(10, 0)), "there are no features");

    let mut spoilt = features.clone();
    spoilt[(7, 2)] = f64::NAN;
    assert!(message(given(1, 1, 1.0), &spoilt).starts_with("feature 2 of row 7 is NaN"));
    let model = given(1, 1, 1.0).fit(&features, &labels).unwrap();
    assert_matches!(model.scores(&spoilt), Err(Error::NotFinite { row: 7, col: 2, .. }));
    assert_matches!(model.scores(&DMatrix::zeros(1, 5)), Err(Error::Shape { got: 5, want: 4, .. }));
    assert_eq!(
        given(1, 1, 1.0).fit_groups(&features, &labels, &[0, 2, 2]),
        Err(Error::EmptyGroup(1))
    );
    let both = ReductionParams { solver: Solver::Penalty, loss: Loss::Hinge, ..Default::default() };
    assert_eq!(both.validate(), Err(Error::PenaltyNeedsLeastSquares));
}
