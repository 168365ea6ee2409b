//! Finds the stored documents that are closest to a new one.

use mlc_matrix::{Rows, Sparse, neighbours};

fn main() {
    let mut stored = Sparse::new(5);
    stored.push_row([(0, 1.0), (1, 1.0)]);
    stored.push_row([(2, 1.0), (3, 1.0)]);
    stored.push_row([(3, 1.0), (4, 2.0)]);
    let mut new = Sparse::new(5);
    new.push_row([(3, 1.0), (4, 1.0)]);

    let nearest = neighbours::nearest(&Rows::from(stored), &Rows::from(new), 2);
    for neighbour in nearest.row(0) {
        println!("row {} at squared distance {}", neighbour.row, neighbour.squared_distance);
    }
}
