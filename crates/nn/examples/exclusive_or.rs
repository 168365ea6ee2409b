//! Learns exclusive or, which needs the hidden layer, by gradient descent.

use mlc_matrix::{Dense, Rows, simd};
use mlc_nn::{Input, Network, Objective};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let x = Rows::from(Dense::from_fn(4, 2, |row, bit| [-1.0, 1.0][row >> bit & 1]));
    let y = Dense::from_fn(4, 2, |row, label| row.count_ones() as usize % 2 == label);
    let mut network = Network::new(&[2, 8, 2], 0)?;
    let mut objective = Objective::new(&network, Input::new(&x), &y, 0.0)?;

    let mut gradient = vec![0.0; network.parameters().len()];
    for _ in 0..2000 {
        objective.evaluate(network.parameters(), &mut gradient);
        simd::axpy(network.parameters_mut(), -1.0, &gradient);
    }
    for (bits, p) in network.probabilities(Input::new(&x))?.iter_rows().enumerate() {
        println!("{bits:02b} is odd with probability {:.3}", p[1]);
    }
    Ok(())
}
