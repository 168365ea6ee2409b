use mlc_linear::CrossProduct;
use mlc_matrix::{Dense, Rows};

fn wavy(rows: usize, cols: usize) -> Dense {
    Dense::from_fn(rows, cols, |i, j| ((i * i + 3 * j * i + j) as f32).sin().max(0.6) - 0.6)
}

fn assert_close(a: &Dense, b: &Dense) {
    assert!(a.zip_map(b, |a, b| (a - b).abs()).as_slice().iter().all(|&gap| gap < 1e-4));
}

#[test]
fn both_forms_multiply_and_solve_like_the_product() {
    // The tall matrix is multiplied out, and the wide one stays factored.
    for (rows, cols) in [(60, 5), (3, 90)] {
        let dense = Rows::from(wavy(rows, cols));
        let gram = Rows::from(dense.transposed_times(&wavy(rows, cols)));
        let mut rhs = wavy(cols, 3);
        rhs.iter_rows_mut().for_each(|row| row[1] = 0.0);
        for x in [dense.to_sparse().into(), dense] {
            let product = CrossProduct::new(&x, &x);
            assert_close(&product.to_dense(), &gram.to_dense());
            assert_close(&product.times(&rhs), &gram.times(&rhs));
            let solution = product.solve(0.1, &rhs);
            assert_close(&gram.times(&solution).zip_map(&solution, |g, s| g + 0.1 * s), &rhs);
        }
    }
}
