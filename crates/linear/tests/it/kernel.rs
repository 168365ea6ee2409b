//! Kernel ridge against its defining equations, and held-out scores against really holding out.

use mlc_linear::{Kernel, KernelRidgeOptions, KernelRidgeParams, Points};
use mlc_matrix::{Dense, Rows, simd};

const ROWS: usize = 40;

/// Rows 0 and 1 are equal.
fn cells(cols: usize, phase: f32) -> Dense {
    Dense::from_fn(ROWS, cols, |i, j| ((i.max(1) * (7 + j * j)) as f32 + phase).sin().max(-0.0))
}

fn points() -> Points {
    Points::new(vec![cells(3, 0.0).into(), Rows::from(cells(5, 1.0)).to_sparse().into()]).unwrap()
}

fn assert_close(a: &[f32], b: &[f32], tolerance: f32) {
    assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < tolerance), "{a:?} is not {b:?}");
}

#[test]
fn the_coefficients_solve_the_regularised_system() {
    let (points, targets) = (points(), cells(2, 2.0));
    let params = KernelRidgeParams { kernel: Kernel::Gaussian(0.7), ridge: 0.1 };
    let model = params.factorise(&points).unwrap().fit(&targets).unwrap();
    let x = points.parts()[0].beside(&points.parts()[1]).to_dense();
    let kernel = |i, j| 1.0 + (-0.7 * simd::squared_distance(x.row(i), x.row(j))).exp();
    let fitted = Rows::from(Dense::from_fn(ROWS, ROWS, kernel)).times(&model.coefficients);
    assert_close(model.predict(&points).as_slice(), fitted.as_slice(), 1e-4);
    let restored = fitted.zip_map(&model.coefficients, |fitted, alpha| fitted + 0.1 * alpha);
    assert_close(restored.as_slice(), targets.as_slice(), 1e-4);
}

/// No centres, few enough for the primal system, and so many that the dual is solved.
fn designs() -> [KernelRidgeOptions<'static>; 5] {
    let on = |count, linear| {
        let centres = Some(points().select_rows(&Vec::from_iter(0..count)));
        KernelRidgeOptions { centres, linear, ..Default::default() }
    };
    [KernelRidgeOptions::default(), on(8, 0.0), on(6, 0.5), on(25, 0.5), on(0, 0.5)]
}

#[test]
fn held_out_scores_equal_refitting_without_the_group() {
    let (points, targets) = (points(), cells(2, 2.0));
    let groups: Vec<u32> =
        (0..ROWS as u32).map(|row| if row < 30 { row % 11 } else { row }).collect();
    for kernel in [Kernel::Gaussian(0.5), Kernel::Laplace(1.0)] {
        let params = KernelRidgeParams { kernel, ridge: 0.3 };
        for design in designs() {
            let grouped = KernelRidgeOptions { groups: Some(&groups), ..design.clone() };
            let ridge = params.factorise_with(&points, grouped).unwrap();
            let (_, held_out) = ridge.fit_and_hold_out(&targets).unwrap();
            for row in [8, 20, 39] {
                let others: Vec<usize> =
                    (0..ROWS).filter(|&at| groups[at] != groups[row]).collect();
                let rest = points.select_rows(&others);
                let ridge = params.factorise_with(&rest, design.clone()).unwrap();
                let model = ridge.fit(&targets.select_rows(&others)).unwrap();
                let expected = model.predict(&points.select_rows(&[row]));
                assert_close(held_out.row(row), expected.row(0), 2e-3);
            }
            if design.centres.is_none() {
                let alone = params.held_out(points.squared_distances(&points), &groups, &targets);
                assert_close(alone.unwrap().as_slice(), held_out.as_slice(), 1e-5);
            }
        }
    }
}

#[test]
fn the_linear_term_recovers_a_linear_function() {
    let points = points();
    let x = points.parts()[0].beside(&points.parts()[1]).to_dense();
    let targets = Dense::from_fn(ROWS, 1, |row, _| 2.0 * x[(row, 1)] - x[(row, 6)] + 0.5);
    let params = KernelRidgeParams { kernel: Kernel::Gaussian(1.0), ridge: 0.01 };
    for design in designs().into_iter().filter(|design| design.linear > 0.0) {
        let design = KernelRidgeOptions { linear: 10.0, ..design };
        let model = params.factorise_with(&points, design).unwrap().fit(&targets).unwrap();
        assert_close(model.predict(&points).as_slice(), targets.as_slice(), 0.02);
        assert_close(&[model.slopes[0][(1, 0)], model.slopes[1][(3, 0)]], &[2.0, -1.0], 0.1);
    }
}
