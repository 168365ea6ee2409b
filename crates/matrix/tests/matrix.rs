//! Every fast routine against the plain loop that defines it.

use mlc_matrix::linalg::{self, Cholesky};
use mlc_matrix::{Dense, Error, Rows, Sparse, neighbours, simd};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Small whole numbers, so that sums are exact and distances tie often.
fn random(rows: usize, cols: usize, seed: u64) -> Dense {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Dense::from_fn(rows, cols, |_, _| [0.0, 0.0, 0.0, 1.0, -2.0][rng.random_range(0..5)])
}

fn both_ways(x: &Dense) -> [Rows; 2] {
    let dense = Rows::from(x.clone());
    [dense.to_sparse().into(), dense]
}

fn plain_product(a: &Dense, b: &Dense) -> Dense {
    Dense::from_fn(a.rows(), b.cols(), |i, j| (0..a.cols()).map(|k| a[(i, k)] * b[(k, j)]).sum())
}

#[test]
fn products_equal_the_triple_loop() {
    for (rows, inner) in [(0, 3), (4, 0), (1, 1), (300, 37)] {
        for width in [0, 1, 3, 7, 28, 64, 65, 300] {
            let (a, b) = (random(rows, inner, 1), random(inner, width, 2));
            let expected = plain_product(&a, &b);
            assert_eq!(linalg::product(a.view(), b.view()), expected);
            for x in both_ways(&a) {
                assert_eq!(x.times(&b), expected);
                assert_eq!(x.transposed().transposed_times(&b), expected);
                for other in both_ways(&b.transposed()) {
                    assert_eq!(x.dot_rows(&other), expected);
                }
            }
        }
    }
    let a = random(400, 30, 3);
    assert_eq!(linalg::gram(a.view()), plain_product(&a, &a.transposed()));
}

#[test]
fn sparse_and_dense_rows_agree() {
    let [sparse, dense] = both_ways(&random(20, 40, 4));
    assert_eq!(sparse.unit_rows().to_dense(), dense.unit_rows().to_dense());
    assert_eq!(sparse.beside(&dense).to_dense(), dense.beside(&dense).to_dense());
    assert_eq!(sparse.select_rows(&[3, 3, 0]).to_dense(), dense.select_rows(&[3, 3, 0]).to_dense());
    for x in both_ways(&Dense::from_vec(4, 1, vec![0.0, 0.0, 2.0, 6.0]).unwrap()) {
        assert_eq!(x.column_moments(), (vec![2.0], vec![6.0]));
    }
}

#[test]
fn neighbours_equal_brute_force_with_ties_to_the_lower_row() {
    let x = random(150, 6, 5);
    for rows in both_ways(&x) {
        let others = neighbours::nearest_others(&rows, 7);
        let all = neighbours::nearest(&rows, &rows, 1000);
        for query in 0..x.rows() {
            let mut order: Vec<usize> = (0..x.rows()).collect();
            order.sort_by_key(|&row| simd::squared_distance(x.row(row), x.row(query)) as u32);
            assert!(all.row(query).iter().map(|near| near.row).eq(order.iter().copied()));
            order.retain(|&row| row != query);
            assert!(others.row(query).iter().map(|near| near.row).eq(order[..7].iter().copied()));
        }
    }
}

#[test]
fn cholesky_inverts_at_any_thread_count() {
    let n = 600;
    let mut a = linalg::gram(random(n, 50, 6).view());
    (0..n).for_each(|i| a[(i, i)] += 10.0);
    let identity = Dense::from_fn(n, n, |i, j| f32::from(i == j));
    let some = [300, 17, 599, 18];
    let [(inverse, block), on_two] = [1, 2].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let factor = Cholesky::new(a.clone()).unwrap();
            (factor.solve(&identity), linalg::gram(factor.inverse_factors(&some).view()))
        })
    });
    let restored = linalg::product(a.view(), inverse.view());
    assert!(simd::squared_distance(restored.as_slice(), identity.as_slice()) < 1e-5);
    let expected = inverse.select_rows(&some).select_cols(&some);
    assert!(simd::squared_distance(block.as_slice(), expected.as_slice()) < 1e-10);
    assert_eq!((inverse, block), on_two);
    assert_eq!(Cholesky::new(Dense::filled(2, 2, -1.0)).unwrap_err(), Error::NotPositiveDefinite);
}

#[test]
fn eigenpairs_rebuild_the_matrix() {
    let a = linalg::gram(random(40, 9, 7).map(f64::from).view());
    let linalg::Eigen { values, vectors } = linalg::symmetric_eigen(a.view()).unwrap();
    assert!(values.is_sorted_by(|a, b| a >= b));
    for (i, j) in [(0, 0), (3, 17), (39, 2)] {
        let rebuilt: f64 = (0..40).map(|k| values[k] * vectors[(k, i)] * vectors[(k, j)]).sum();
        assert!((rebuilt - a[(i, j)]).abs() < 1e-10);
    }
    assert!(linalg::symmetric_eigen(Dense::filled(2, 2, f64::NAN).view()).is_err());
}

#[test]
fn a_basis_is_orthonormal_and_spans_dependent_columns() {
    let columns = random(12, 2, 8).select_cols(&[0, 0, 1]).map(f64::from);
    let q = linalg::orthonormal_basis(columns.view(), 5);
    let gram = linalg::gram(q.view().transpose());
    assert!((0..25).all(|k| (gram.as_slice()[k] - f64::from(k % 6 == 0)).abs() < 1e-12));
    let projected = linalg::product(linalg::gram(q.view()).view(), columns.view());
    assert!(
        projected.zip_map(&columns, |a, b| (a - b).abs() < 1e-12).as_slice().iter().all(|&x| x)
    );
}

#[test]
fn inconsistent_parts_are_refused() {
    assert!(Dense::from_vec(usize::MAX, 2, vec![0.0; 2]).is_err());
    let parts = |offsets, indices| Sparse::from_parts(3, offsets, indices, vec![1.0; 2]);
    assert_eq!(parts(vec![0, 3, 2], vec![0, 1]), Err(Error::Offsets));
    assert_eq!(parts(vec![0, 2], vec![1, 1]), Err(Error::Indices { row: 0, cols: 3 }));
    assert_eq!(parts(vec![0, 1, 2], vec![1, 3]), Err(Error::Indices { row: 1, cols: 3 }));
}
