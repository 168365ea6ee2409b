//! Kernel ridge against its defining equations, and leave-one-out against really leaving one out.

use mlc_linear::{Kernel, KernelRidge, KernelRidgeParams, Points};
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

#[test]
fn leave_one_out_equals_refitting_without_the_row() {
    fn factorise<'a>(kernel: Kernel, points: &'a Points, landmarks: &[usize]) -> KernelRidge<'a> {
        let params = KernelRidgeParams { kernel, ridge: 0.3 };
        match landmarks {
            [] => params.factorise(points).unwrap(),
            _ => params.factorise_on(points, landmarks).unwrap(),
        }
    }
    let (points, targets) = (points(), cells(2, 2.0));
    for kernel in [Kernel::Gaussian(0.5), Kernel::Laplace(1.0)] {
        for landmarks in [&[][..], &[0, 1, 2, 3, 4, 5, 6, 7]] {
            let (_, held_out) =
                factorise(kernel, &points, landmarks).leave_one_out(&targets).unwrap();
            for row in [8, 20, 39] {
                let others: Vec<usize> = (0..ROWS).filter(|&other| other != row).collect();
                let rest = points.select_rows(&others);
                let model = factorise(kernel, &rest, landmarks).fit(&targets.select_rows(&others));
                let expected = model.unwrap().predict(&points.select_rows(&[row]));
                assert_close(held_out.row(row), expected.row(0), 1e-3);
            }
        }
    }
}
