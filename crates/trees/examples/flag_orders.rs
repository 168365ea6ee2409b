//! Learns two flags of some orders: one from a threshold, and one from a set of store numbers.

use mlc_matrix::Dense;
use mlc_trees::{BoostParams, Training};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let order = |row: usize| [(row * 37 % 500) as f32, (100 + row % 23) as f32];
    let values = Dense::from_fn(1000, 2, |row, col| order(row)[col]);
    let labels = Dense::from_fn(1000, 2, |row, label| {
        let [amount, store] = order(row);
        Some([amount > 400.0, [103.0, 111.0, 120.0].contains(&store)][label])
    });

    let splits = mlc_splits::random_folds(1000, 5, 0)?;
    let training = Training { splits: &splits, ..Training::new(&values, &[false; 2], &labels) };
    let fit = BoostParams::default().fit(&training)?;
    println!("rounds for each label: {:?}", fit.rounds);

    let new = Dense::from_vec(2, 2, vec![450.0, 104.0, 20.0, 111.0])?;
    for (order, scores) in new.iter_rows().zip(fit.forest.probabilities(&new).iter_rows()) {
        println!("{order:?}: large {:.2}, watched store {:.2}", scores[0], scores[1]);
    }
    Ok(())
}
