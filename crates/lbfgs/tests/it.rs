//! Standard problems with known minima, the textbook recursion, and objectives that misbehave.

use std::assert_matches;
use std::ops::ControlFlow;

use mlc_lbfgs::{Error, Lbfgs, Stop};

const TIGHT: Lbfgs =
    Lbfgs { memory: 10, max_iterations: 2000, gradient_tolerance: 1e-9, value_tolerance: 0.0 };

fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    let pairs = x.chunks(2).zip(gradient.chunks_mut(2));
    pairs
        .map(|(x, gradient)| {
            let (valley, offset) = (x[1] - x[0] * x[0], 1.0 - x[0]);
            gradient.copy_from_slice(&[-400.0 * x[0] * valley - 2.0 * offset, 200.0 * valley]);
            100.0 * valley * valley + offset * offset
        })
        .sum()
}

fn beale(x: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.fill(0.0);
    let mut value = 0.0;
    for (power, target) in (1..).zip([1.5, 2.25, 2.625]) {
        let residual = target - x[0] * (1.0 - x[1].powi(power));
        gradient[0] -= 2.0 * residual * (1.0 - x[1].powi(power));
        gradient[1] += 2.0 * residual * x[0] * f64::from(power) * x[1].powi(power - 1);
        value += residual * residual;
    }
    value
}

fn powell_singular(x: &[f64], gradient: &mut [f64]) -> f64 {
    let [a, b, c, d] = [x[0] + 10.0 * x[1], x[2] - x[3], x[1] - 2.0 * x[2], x[0] - x[3]];
    gradient[0] = 2.0 * a + 40.0 * d.powi(3);
    gradient[1] = 20.0 * a + 4.0 * c.powi(3);
    gradient[2] = 10.0 * b - 8.0 * c.powi(3);
    gradient[3] = -10.0 * b - 40.0 * d.powi(3);
    a * a + 5.0 * b * b + c.powi(4) + 10.0 * d.powi(4)
}

/// A bowl in single precision with condition number 100 and its minimum at all ones.
fn bowl(x: &[f32], gradient: &mut [f32]) -> f64 {
    let mut value = 0.0;
    for (i, (x, gradient)) in x.iter().zip(gradient).enumerate() {
        *gradient = (1 + i % 100) as f32 * (x - 1.0);
        value += f64::from(0.5 * *gradient * (x - 1.0));
    }
    value
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn plus(a: &[f64], weight: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + weight * b).collect()
}

fn gradient_at(x: &[f64]) -> Vec<f64> {
    let mut gradient = vec![0.0; x.len()];
    rosenbrock(x, &mut gradient);
    gradient
}

/// The points that a run on Rosenbrock's function accepts.
fn path(settings: Lbfgs, variables: usize) -> Vec<Vec<f64>> {
    let mut x: Vec<f64> = (0..variables).map(|i| (i as f64).sin()).collect();
    let mut points = vec![x.clone()];
    let watch = |step: mlc_lbfgs::Progress<'_, f64>| {
        points.push(step.x.to_vec());
        ControlFlow::Continue(())
    };
    settings.minimize_with(&mut x, rosenbrock, watch).unwrap();
    points
}

#[test]
fn finds_the_known_minima() {
    type Problem = fn(&[f64], &mut [f64]) -> f64;
    let problems: [(Problem, Vec<f64>, Vec<f64>, f64); 4] = [
        (rosenbrock, vec![-1.2, 1.0], vec![1.0; 2], 1e-8),
        (rosenbrock, [-1.2, 1.0].repeat(2501), vec![1.0; 5002], 1e-8),
        (beale, vec![1.0, 1.0], vec![3.0, 0.5], 1e-8),
        (powell_singular, vec![3.0, -1.0, 0.0, 1.0], vec![0.0; 4], 1e-2),
    ];
    for (objective, mut x, minimum, tolerance) in problems {
        let report = TIGHT.minimize(&mut x, objective).unwrap();
        assert_eq!(report.stop, Stop::SmallGradient);
        assert!(x.iter().zip(minimum).all(|(x, minimum)| (x - minimum).abs() < tolerance));
        assert!(report.evaluations < 100, "{report:?}");
    }
}

#[test]
fn every_step_follows_the_textbook_two_loop_recursion() {
    let memory = 4;
    let points = path(Lbfgs { memory, max_iterations: 20, ..TIGHT }, 4102);
    let change = |v: &[Vec<f64>]| plus(&v[1], -1.0, &v[0]);
    let gradients: Vec<_> = points.iter().map(|x| gradient_at(x)).collect();
    let pairs: Vec<_> =
        points.windows(2).map(change).zip(gradients.windows(2).map(change)).collect();
    assert_eq!(pairs.len(), 20);

    for k in 1..pairs.len() {
        let history = &pairs[k.saturating_sub(memory)..k];
        let mut q = gradients[k].clone();
        let mut alphas = Vec::new();
        for (s, y) in history.iter().rev() {
            alphas.push(dot(s, &q) / dot(s, y));
            q = plus(&q, -alphas[alphas.len() - 1], y);
        }
        let (s, y) = &pairs[k - 1];
        let scale = dot(s, y) / dot(y, y);
        q.iter_mut().for_each(|q| *q *= scale);
        for ((s, y), alpha) in history.iter().zip(alphas.iter().rev()) {
            q = plus(&q, alpha - dot(y, &q) / dot(s, y), s);
        }
        let step = &pairs[k].0;
        let cosine = -dot(step, &q) / (dot(step, step) * dot(&q, &q)).sqrt();
        assert!(cosine > 1.0 - 1e-12, "step {k}: {cosine}");
    }
}

#[test]
fn every_step_meets_the_strong_wolfe_conditions() {
    for ends in path(Lbfgs { max_iterations: 40, ..TIGHT }, 10).windows(2) {
        let step = plus(&ends[1], -1.0, &ends[0]);
        let [before, after] = [0, 1].map(|end| rosenbrock(&ends[end], &mut [0.0; 10]));
        let [first, last] = [0, 1].map(|end| dot(&gradient_at(&ends[end]), &step));
        assert!(after <= before + 1e-4 * first && last.abs() <= 0.9 * first.abs());
    }
}

#[test]
fn single_precision_gives_the_same_bits_at_any_thread_count() {
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut x = vec![0.0_f32; 40_003];
        let settings = Lbfgs { gradient_tolerance: 1e-2, ..TIGHT };
        (pool.install(|| settings.minimize(&mut x, bowl)).unwrap(), x)
    };
    let (report, x) = run(1);
    assert!(x.iter().all(|x| (x - 1.0).abs() < 1e-3), "{report:?}");
    assert!(report.evaluations < report.iterations * 12 / 10, "{report:?}");
    assert_eq!(run(3), (report, x));
}

#[test]
fn the_scale_of_the_problem_does_not_matter() {
    for (height, width) in [(1e-12, 1.0), (1e12, 1.0), (1.0, 1e-8), (1.0, 1e8)] {
        let mut x = [-1.2 * width, width];
        let scaled = |x: &[f64], gradient: &mut [f64]| {
            let value = rosenbrock(&[x[0] / width, x[1] / width], gradient);
            gradient.iter_mut().for_each(|g| *g *= height / width);
            height * value
        };
        Lbfgs { gradient_tolerance: 0.0, ..TIGHT }.minimize(&mut x, scaled).unwrap();
        assert!((x[0] / width - 1.0).abs() < 1e-6, "{height}, {width}: {x:?}");
    }
}

#[test]
fn backs_out_of_a_region_that_is_not_finite() {
    let mut x = [0.3_f64];
    let report = TIGHT.minimize(&mut x, |x, gradient| {
        gradient[0] = 100.0 - 1.0 / x[0];
        100.0 * x[0] - x[0].ln()
    });
    assert!((x[0] - 0.01).abs() < 1e-9, "{report:?}");
}

#[test]
fn keeps_the_last_good_point_when_the_objective_turns_nan() {
    for spoil_gradient in [false, true] {
        let (mut x, mut calls) = ([-1.2, 1.0], 0);
        let failing = |x: &[f64], gradient: &mut [f64]| {
            calls += 1;
            let mut value = rosenbrock(x, gradient);
            if calls > 8 {
                *(if spoil_gradient { &mut gradient[1] } else { &mut value }) = f64::NAN;
            }
            value
        };
        let report = TIGHT.minimize(&mut x, failing).unwrap();
        assert_eq!((report.stop, report.evaluations), (Stop::NotFinite, calls));
        assert_eq!(report.value, rosenbrock(&x, &mut [0.0; 2]));
        assert!(report.value < 5.0);
    }
}

#[test]
fn a_wrong_gradient_leaves_the_start_in_place() {
    let mut x = [2.0_f64];
    let uphill = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = -2.0 * x[0];
        x[0] * x[0]
    };
    assert_eq!(TIGHT.minimize(&mut x, uphill).unwrap().stop, Stop::NoDescent);
    assert_eq!(x, [2.0]);
}

#[test]
fn each_limit_gives_its_own_stop() {
    let run = |settings: Lbfgs, last: usize| {
        let report = settings.minimize_with(&mut [-1.2, 1.0], rosenbrock, |step| {
            if step.iteration == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        report.map(|report| (report.stop, report.iterations)).unwrap()
    };
    assert_eq!(run(TIGHT, 3), (Stop::Callback, 3));
    assert_eq!(run(Lbfgs { max_iterations: 0, ..TIGHT }, 3), (Stop::MaxIterations, 0));
    assert_eq!(run(Lbfgs { max_iterations: 2, ..TIGHT }, 3), (Stop::MaxIterations, 2));
    assert_eq!(run(Lbfgs { value_tolerance: 1.0, ..TIGHT }, 3), (Stop::SmallDecrease, 1));
    assert_eq!(TIGHT.minimize(&mut [], rosenbrock).unwrap().stop, Stop::SmallGradient);
}

#[test]
fn bad_settings_and_a_bad_start_are_errors() {
    let error = Lbfgs { memory: 0, ..TIGHT }.minimize(&mut [0.0; 2], rosenbrock).unwrap_err();
    assert_eq!(error.to_string(), "`memory` is 0, but must be from 1 to 1000");
    let error = Lbfgs { value_tolerance: f64::NAN, ..TIGHT }.validate().unwrap_err();
    assert_matches!(error, Error::Param { name: "value_tolerance", .. });
    let error = TIGHT.minimize(&mut [f64::NAN, 0.0], rosenbrock).unwrap_err();
    assert_matches!(error, Error::NotFiniteAtStart { .. });
}
