//! Plants three groups of labels, each following its own pair of features, and recovers them.

use mlc_clustered_reduction::{DMatrix, Error, ReductionParams};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn main() -> Result<(), Error> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let features = DMatrix::from_fn(400, 30, |_, _| random.random_range(-1.0..1.0));
    let labels = DMatrix::from_fn(400, 12, |row, label| {
        let first = 2 * (label % 3);
        (features[(row, first)] + features[(row, first + 1)] > 0.0) != random.random_bool(0.1)
    });

    let model = ReductionParams::default().fit(&features, &labels)?;
    println!("chose rank {} and ridge {:.1}", model.rank(), model.ridge());
    for group in model.groups() {
        let mut ranked: Vec<usize> = (0..features.ncols()).collect();
        ranked.sort_by(|&a, &b| group.importance[b].total_cmp(&group.importance[a]));
        println!("labels {:?} follow features {:?}", group.labels, &ranked[..2]);
    }
    Ok(())
}
