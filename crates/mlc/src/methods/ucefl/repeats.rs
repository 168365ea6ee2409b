//! Work that need not be done twice: rows that end alike, and columns that are alike.

use std::collections::HashMap;
use std::hash::Hash;

use mlc_matrix::{Dense, Rows, Sparse, simd};
use mlc_nn::Input;

use crate::Error;

/// The index of each distinct item's first occurrence, and for every item its place in that list.
fn distinct<T: Hash + Eq>(items: impl Iterator<Item = T>) -> (Vec<usize>, Vec<usize>) {
    let (mut places, mut firsts) = (HashMap::new(), Vec::new());
    let place = |(index, item)| {
        *places.entry(item).or_insert_with(|| {
            firsts.push(index);
            firsts.len() - 1
        })
    };
    let places = items.enumerate().map(place).collect();
    (firsts, places)
}

/// The expanded labels `ŷ = sigmoid(K y)` of the training rows. Rows often share theirs.
pub(super) struct Expansions {
    pub(super) distinct: Rows,
    pub(super) of_row: Vec<usize>,
}

impl Expansions {
    pub(super) fn new(positives: &Rows, similarity: &Dense<f64>, binarise: bool) -> Self {
        let mut expanded = positives.times(&similarity.map(|value| value as f32));
        simd::sigmoid(expanded.as_mut_slice());
        if binarise {
            for row in expanded.iter_rows_mut() {
                let mean = row.iter().copied().map(f64::from).sum::<f64>() / row.len() as f64;
                row.iter_mut().for_each(|value| *value = f32::from(f64::from(*value) > mean));
            }
        }
        let (firsts, of_row) = distinct(expanded.iter_rows().map(bytemuck::cast_slice::<_, u8>));
        Self { distinct: expanded.select_rows(&firsts).into(), of_row }
    }

    /// The network's input: each of `rows`, followed by the expansion that `index` gives it.
    pub(super) fn after<'a>(
        &'a self,
        rows: &'a Rows,
        index: &'a [usize],
    ) -> Result<Input<'a>, Error> {
        Input::with_shared(rows, &self.distinct, index).map_err(Error::solver)
    }
}

/// Training rows in which equal columns, such as the words of only one document, are one column.
///
/// Equal columns get equal gradients, so their weights move together. Training on `X Q`, where `Q`
/// has a unit column for each set of them, takes the same steps with a shorter L-BFGS history.
pub(super) struct Merged {
    pub(super) rows: Rows,
    /// `Q`.
    basis: Rows,
}

impl Merged {
    pub(super) fn new(rows: &Rows) -> Self {
        let columns = rows.to_sparse().transposed();
        let column = |col| (columns.row(col).0, bytemuck::cast_slice::<_, u32>(columns.row(col).1));
        let (firsts, places) = distinct((0..rows.cols()).map(column));
        let mut roots = vec![0.0_f32; firsts.len()];
        places.iter().for_each(|&place| roots[place] += 1.0);
        roots.iter_mut().for_each(|count| *count = count.sqrt());

        let mut basis = Sparse::new(firsts.len());
        places.iter().for_each(|&place| basis.push_row([(place as u32, roots[place].recip())]));
        let kept = match rows {
            Rows::Dense(dense) => Rows::from(dense.select_cols(&firsts)),
            Rows::Sparse(_) => Rows::from(columns.select_rows(&firsts).transposed()),
        };
        Self { rows: kept.scale_columns(&roots), basis: basis.into() }
    }

    /// The parameters that give the same outputs on the merged rows. `units` is the first layer's size.
    pub(super) fn narrow(&self, parameters: &[f32], units: usize) -> Vec<f32> {
        let (weights, rest) = parameters.split_at(self.basis.rows() * units);
        let mut narrow = vec![0.0; self.basis.cols() * units];
        self.basis.transposed().times_into(weights, units, &mut narrow);
        narrow.extend_from_slice(rest);
        narrow
    }

    /// Moves `parameters` as training moved their [`Self::narrow`] form to `trained`.
    pub(super) fn follow(&self, parameters: &mut [f32], trained: &[f32], units: usize) {
        let (split, mut moves) = (self.basis.cols() * units, self.narrow(parameters, units));
        simd::update(&mut moves, trained, |start, end| end - start);
        let (weights, rest) = parameters.split_at_mut(self.basis.rows() * units);
        let mut spread = vec![0.0; weights.len()];
        self.basis.times_into(&moves[..split], units, &mut spread);
        simd::axpy(weights, 1.0, &spread);
        rest.copy_from_slice(&trained[split..]);
    }
}

#[cfg(test)]
mod tests {
    use mlc_nn::{Network, Objective};

    use super::*;

    #[test]
    fn a_step_on_merged_columns_is_the_step_on_all() {
        let x = Dense::from_fn(9, 3, |row, col| (row % (col + 2) * col) as f32);
        let rows = Rows::from(Rows::from(x.select_cols(&[1, 0, 2, 1, 1, 0])).to_sparse());
        let labels = Dense::from_fn(9, 2, |row, label| row % 2 == label);
        let step = |rows: &Rows, parameters: Vec<f32>| {
            let mut network = Network::from_parameters(&[rows.cols(), 4, 2], parameters).unwrap();
            let mut objective = Objective::new(&network, Input::new(rows), &labels, 0.1).unwrap();
            let mut gradient = network.parameters().to_vec();
            objective.evaluate(network.parameters(), &mut gradient);
            simd::axpy(network.parameters_mut(), -1.0, &gradient);
            network.parameters().to_vec()
        };
        let (merged, mut start) =
            (Merged::new(&rows), Network::new(&[6, 4, 2], 0).unwrap().parameters().to_vec());
        assert_eq!(merged.rows.cols(), 3);
        let (expected, trained) =
            (step(&rows, start.clone()), step(&merged.rows, merged.narrow(&start, 4)));
        merged.follow(&mut start, &trained, 4);
        assert!(simd::squared_distance(&start, &expected) < 1e-10);
    }
}
