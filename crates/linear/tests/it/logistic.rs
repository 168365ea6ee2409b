use mlc_linear::{Error, LinearModel, LogisticOptions, LogisticParams, Stop};
use mlc_matrix::{Dense, Rows};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Labels = Dense<Option<bool>>;

/// Features of which `density` are non-zero, and labels from common to rare, a tenth unknown.
fn problem(rows: usize, cols: usize, labels: usize, density: f64) -> (Rows, Labels) {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let mut cell = |_, _| if rng.random_bool(density) { rng.random_range(0.0..2.0) } else { 0.0 };
    let features = Rows::from(Dense::from_fn(rows, cols, &mut cell));
    let truth = features.times(&Dense::from_fn(cols, labels, |_, _| rng.random_range(-1.0..1.0)));
    let labels = Dense::from_fn(rows, labels, |i, j| {
        let margin = truth[(i, j)] + rng.random_range(-1.0..1.0) - 0.2 * j as f32;
        rng.random_bool(0.9).then_some(margin > 0.0)
    });
    (features, labels)
}

/// One label's objective and its gradient (the intercept last), from the definition, in `f64`.
fn objective(
    params: &LogisticParams,
    (features, labels): (&Rows, &Labels),
    model: &LinearModel,
    label: usize,
) -> (f64, Vec<f64>) {
    let (cost, penalty) = (f64::from(params.cost), f64::from(params.intercept_penalty));
    let weights: Vec<f64> = model.weights.iter_rows().map(|row| row[label].into()).collect();
    let intercept = f64::from(model.intercepts[label]);
    let mut value = (weights.iter().map(|w| w * w).sum::<f64>() + penalty * intercept.powi(2)) / 2.;
    let mut gradient = [&weights[..], &[penalty * intercept]].concat();
    for row in 0..features.rows() {
        let Some(yes) = labels[(row, label)] else { continue };
        let (sign, mut margin) = (if yes { 1.0 } else { -1.0 }, intercept);
        features.for_each_in_row(row, |col, x| margin += weights[col] * f64::from(x));
        value += cost * (-sign * margin).exp().ln_1p();
        let slope = -cost * sign / (1.0 + (sign * margin).exp());
        features.for_each_in_row(row, |col, x| gradient[col] += slope * f64::from(x));
        gradient[weights.len()] += slope;
    }
    (value, gradient)
}

fn exact() -> LogisticParams {
    LogisticParams { tolerance: 1e-7, ..Default::default() }
}

#[test]
fn the_gradient_vanishes_at_the_result() {
    for (rows, cols, density) in [(200, 10, 1.0), (61, 300, 0.05), (1, 3, 1.0), (20, 0, 1.0)] {
        let (dense, labels) = problem(rows, cols, 21, density);
        for features in [dense.to_sparse().into(), dense] {
            let fit = exact().fit(&features, &labels).unwrap();
            for (label, report) in fit.reports.iter().enumerate() {
                let (value, gradient) =
                    objective(&exact(), (&features, &labels), &fit.model, label);
                assert!(gradient.iter().all(|g| g.abs() < 5e-3), "{rows} rows: {gradient:?}");
                assert!((f64::from(report.objective) - value).abs() <= 1e-4 * value);
                assert_eq!(report.stop, Stop::Converged);
            }
        }
    }
}

#[test]
fn the_default_tolerance_is_met_on_badly_scaled_problems() {
    let (features, labels) = problem(300, 30, 20, 0.5);
    let skewed = features.map_stored(|_, col, x| (x + 3.0) * 10_f32.powi(col as i32 % 5 - 2));
    for (features, cost) in [(&features, 1e-3), (&features, 1e3), (&skewed, 1.0)] {
        let rough = LogisticParams { cost, ..Default::default() }.fit(features, &labels).unwrap();
        let best = LogisticParams { cost, ..exact() }.fit(features, &labels).unwrap();
        for (rough, best) in rough.reports.iter().zip(&best.reports) {
            assert!(rough.objective <= best.objective * 1.001, "cost {cost}: {rough:?}, {best:?}");
        }
    }
}

#[test]
fn labels_that_never_vary_get_finite_models() {
    let (features, _) = problem(50, 4, 1, 1.0);
    let labels = Dense::from_fn(50, 3, |_, label| [Some(false), Some(true), None][label]);
    let fit = LogisticParams::default().fit(&features, &labels).unwrap();
    for scores in fit.model.probabilities(&features).iter_rows() {
        assert!(scores[0] < 0.01 && scores[1] > 0.99 && scores[2] == 0.5, "{scores:?}");
    }
}

#[test]
fn a_warm_start_at_the_optimum_stops_at_once() {
    let (features, labels) = problem(100, 8, 5, 1.0);
    let first = exact().fit(&features, &labels).unwrap();
    let options = LogisticOptions { start: Some(&first.model), ..Default::default() };
    let second = LogisticParams::default().fit_with(&features, &labels, &options).unwrap();
    assert!(first.reports.iter().all(|report| report.iterations > 2));
    assert!(second.reports.iter().all(|report| report.iterations == 1));
}

#[test]
fn unused_weights_are_zero_and_the_others_optimal() {
    let (features, labels) = problem(100, 8, 5, 1.0);
    let start = exact().fit(&features, &labels).unwrap().model;
    let options = LogisticOptions {
        start: Some(&start),
        uses: Some(&|col, label| col > label),
        cancel: None,
    };
    let model = exact().fit_with(&features, &labels, &options).unwrap().model;
    for label in 0..5 {
        let (_, gradient) = objective(&exact(), (&features, &labels), &model, label);
        assert!((0..=label).all(|col| model.weights[(col, label)] == 0.0));
        assert!(gradient[label + 1..].iter().all(|g| g.abs() < 5e-3), "{gradient:?}");
    }
}

#[test]
fn rows_shared_between_threads_give_the_same_optimum() {
    let (features, labels) = problem(3001, 50, 3, 1.0);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| exact().fit(&features, &labels).unwrap())
    });
    assert_eq!(one, three);
    let (_, gradient) = objective(&exact(), (&features, &labels), &one.model, 0);
    assert!(gradient.iter().all(|g| g.abs() < 0.02), "{gradient:?}");
}

#[test]
fn running_out_of_steps_is_reported() {
    let (features, labels) = problem(100, 8, 1, 1.0);
    let fit = LogisticParams { max_iterations: 1, ..exact() }.fit(&features, &labels).unwrap();
    assert_eq!((fit.reports[0].stop, fit.reports[0].iterations), (Stop::MaxIterations, 1));
}

#[test]
fn bad_input_is_an_error() {
    let (features, labels) = problem(10, 2, 1, 1.0);
    let free = LogisticParams { cost: 0.0, ..exact() }.fit(&features, &labels).unwrap_err();
    assert_eq!(free.to_string(), "`cost` is 0, but must be finite and positive");
    let short = exact().fit(&features, &labels.select_rows(&[0])).unwrap_err();
    assert_eq!(short.to_string(), "there are 1 rows of labels, but there must be 10");
    for bad in [f32::NAN, f32::INFINITY, 1e30] {
        let features = features.map_stored(|row, _, x| if row == 3 { bad } else { x });
        assert_eq!(exact().fit(&features, &labels), Err(Error::NotFinite), "{bad}");
    }
}
