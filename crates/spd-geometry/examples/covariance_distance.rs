//! Measures the distance between two covariances, and finds the one halfway between them.

use mlc_spd_geometry::{DMatrix, Error, covariance, distance, mean};

fn main() -> Result<(), Error> {
    let wide = covariance(&DMatrix::from_row_slice(4, 2, &[-4., 0., 4., 0., 0., -1., 0., 1.]))?;
    let tall = covariance(&DMatrix::from_row_slice(4, 2, &[-1., 0., 1., 0., 0., -4., 0., 4.]))?;
    println!("log-Euclidean distance: {:.3}", distance(&wide, &tall)?);
    println!("log-Euclidean mean: {:.3}", mean(&[wide, tall])?);
    Ok(())
}
