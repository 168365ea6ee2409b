//! The loss against a plain `f64` version of Eq. 4, and the gradient against its finite differences.

use mlc_matrix::{Dense, Rows};
use mlc_nn::{Error, Input, Network, Objective};

const DECAY: f64 = 0.05;

fn features(rows: usize, cols: usize) -> Dense {
    Dense::from_fn(rows, cols, |i, j| ((i * 31 + j * 17) as f32).sin().max(0.0))
}

/// Some rows have several labels, and some none.
fn targets(rows: usize, labels: usize) -> Dense<bool> {
    Dense::from_fn(rows, labels, |i, k| (i * i + k) % (2 + i % 4) == 0)
}

fn plain_loss(sizes: &[usize], parameters: &[f64], x: &Dense, y: &Dense<bool>) -> f64 {
    let mut total = 0.0;
    for (x, y) in x.iter_rows().zip(y.iter_rows()) {
        let (mut h, mut rest): (Vec<f64>, _) = (x.iter().map(|&v| v.into()).collect(), parameters);
        for &width in &sizes[1..] {
            let (weights, tail) = rest.split_at(h.len() * width);
            let sum =
                |j| h.iter().enumerate().map(|(i, h)| h * weights[i * width + j]).sum::<f64>();
            let z: Vec<f64> = (0..width).map(|j| tail[j] + sum(j)).collect();
            rest = &tail[width..];
            h = z.iter().map(|z| 1.0 / (1.0 + (-z).exp())).collect();
            if rest.is_empty() {
                let normaliser = z.iter().map(|z| z.exp()).sum::<f64>().ln();
                total += (0..width).filter(|&k| y[k]).map(|k| normaliser - z[k]).sum::<f64>();
                total += DECAY / 2.0 * weights.iter().map(|w| w * w).sum::<f64>();
            }
        }
    }
    total / x.rows() as f64
}

fn check(sizes: &[usize], input: Input, x: &Dense) {
    let (network, y) = (Network::new(sizes, 1).unwrap(), targets(x.rows(), sizes[sizes.len() - 1]));
    let mut objective = Objective::new(&network, input, &y, DECAY).unwrap();
    let mut gradient = vec![f32::NAN; network.parameters().len()];
    objective.evaluate(&vec![0.5; gradient.len()], &mut gradient);
    let loss = objective.evaluate(network.parameters(), &mut gradient);

    let mut point: Vec<f64> = network.parameters().iter().map(|&w| w.into()).collect();
    let plain = plain_loss(sizes, &point, x, &y);
    assert!((loss - plain).abs() < 1e-5, "{sizes:?}: loss {loss}, not {plain}");
    for (i, &slope) in gradient.iter().enumerate() {
        point[i] += 1e-6;
        let expected = (plain_loss(sizes, &point, x, &y) - plain) / 1e-6;
        point[i] -= 1e-6;
        assert!((f64::from(slope) - expected).abs() < 1e-5, "{sizes:?}[{i}]: {slope}, {expected}");
    }
}

#[test]
fn the_gradient_matches_finite_differences() {
    for (rows, sizes) in [(1, &[5, 3][..]), (30, &[5, 7, 4, 3]), (4500, &[2, 2, 2])] {
        let x = features(rows, sizes[0]);
        let dense = Rows::from(x.clone());
        check(sizes, Input::new(&dense), &x);
        check(sizes, Input::new(&dense.to_sparse().into()), &x);
    }
}

#[test]
fn shared_endings_equal_rows_written_out() {
    let (own, table) = (Rows::from(features(20, 4)), Rows::from(features(4, 3)));
    let index: Vec<usize> = (0..20).map(|row| row % 3).collect();
    let whole = own.beside(&table.select_rows(&index));
    let input = Input::with_shared(&own, &table, &index).unwrap();
    check(&[7, 5, 3], input, &whole.to_dense());

    let network = Network::new(&[7, 5, 3], 2).unwrap();
    let [shared, plain] = [input, Input::new(&whole)].map(|x| network.probabilities(x).unwrap());
    assert!(shared.as_slice().iter().zip(plain.as_slice()).all(|(a, b)| (a - b).abs() < 1e-6));
    assert!(shared.iter_rows().all(|row| (row.iter().sum::<f32>() - 1.0).abs() < 1e-6));
    assert_eq!(network.last_hidden(input).unwrap().unwrap().cols(), 5);
}

#[test]
fn wrong_shapes_are_errors() {
    assert_eq!(Network::new(&[3, 0, 2], 0), Err(Error::Sizes(vec![3, 0, 2])));
    assert!(Network::from_parameters(&[usize::MAX, 2], vec![]).is_err());
    let (network, x) = (Network::new(&[3, 2], 0).unwrap(), Rows::from(features(2, 4)));
    let error = network.probabilities(Input::new(&x)).unwrap_err();
    assert_eq!(error.to_string(), "the input width is 4, but must be 3");
    assert!(Input::with_shared(&x, &x, &[0, 2]).is_err());
}
