//! The training loss and its gradient, by backpropagation.

use std::ops::Range;

use mlc_matrix::linalg::{self, Write};
use mlc_matrix::{Dense, Rows, Sparse, chunk_len, simd};
use rayon::prelude::*;

use crate::error::expect_size;
use crate::input::Transposed;
use crate::layers::{BLOCK_ROWS, Forward, Layer, softmax, view, view_mut};
use crate::{Error, Input, Network};

/// The most shares that the rows are dealt into. Each holds its own gradient of the upper layers.
const MOST_SHARES: usize = 16;

/// The loss of one network shape on one training set, with the buffers that evaluating it reuses.
#[derive(Debug)]
pub struct Objective<'a> {
    layers: Vec<Layer>,
    input: Input<'a>,
    transposed: Transposed,
    targets: Sparse,
    weight_decay: f64,
    block_rows: usize,
    share_rows: usize,
    shares: Vec<Share>,
    /// The loss's derivative by the first layer's sums, for every row.
    first_deltas: Dense,
    shared: Dense,
}

/// The buffers of one run of consecutive rows.
#[derive(Clone, Debug)]
struct Share {
    /// Per layer: its activations, which the backward pass overwrites with its deltas.
    activations: Vec<Vec<f32>>,
    scratch: Vec<f32>,
    /// The gradient of all that follows the first layer's weights.
    gradient: Vec<f32>,
    loss: f64,
}

impl<'a> Objective<'a> {
    /// The loss of networks shaped like `network`, where `targets` is `rows × labels`.
    ///
    /// # Errors
    /// If the shapes disagree, or `weight_decay` is negative or not finite.
    pub fn new(
        network: &Network,
        input: Input<'a>,
        targets: &Dense<bool>,
        weight_decay: f64,
    ) -> Result<Self, Error> {
        let layers = network.layers.clone();
        let (first, last) = (&layers[0], &layers[layers.len() - 1]);
        expect_size("the input width", input.cols(), first.inputs)?;
        expect_size("the number of target rows", targets.rows(), input.rows())?;
        expect_size("the number of labels", targets.cols(), last.outputs)?;
        if !(weight_decay.is_finite() && weight_decay >= 0.0) {
            return Err(Error::WeightDecay(weight_decay));
        }
        let block_rows = chunk_len(input.rows(), BLOCK_ROWS);
        let share_rows = block_rows * input.rows().div_ceil(block_rows * MOST_SHARES).max(1);
        let share = Share {
            activations: vec![Vec::new(); layers.len()],
            scratch: Vec::new(),
            gradient: vec![0.0; last.biases.end - first.weights.end],
            loss: 0.0,
        };
        Ok(Self {
            input,
            transposed: input.transposed(),
            targets: Rows::from(targets.map(f32::from)).to_sparse(),
            weight_decay,
            block_rows,
            share_rows,
            shares: vec![share; input.rows().div_ceil(share_rows)],
            first_deltas: Dense::zeros(input.rows(), first.outputs),
            shared: input.shared_buffer(first.outputs),
            layers,
        })
    }

    /// Returns the loss at `parameters`, and writes its gradient.
    ///
    /// # Panics
    /// If either slice has another length than the network's parameters.
    pub fn evaluate(&mut self, parameters: &[f32], gradient: &mut [f32]) -> f64 {
        let (layers, input) = (&self.layers[..], self.input);
        let (first, last) = (&layers[0], &layers[layers.len() - 1]);
        assert_eq!([parameters.len(), gradient.len()], [last.biases.end; 2], "wrong length");
        input.multiply_shared(&parameters[first.weights.clone()], &mut self.shared);
        let forward = Forward { layers, parameters, input, shared: &self.shared };

        let width = first.outputs;
        let deltas = self.first_deltas.as_mut_slice().par_chunks_mut(self.share_rows * width);
        self.shares.par_iter_mut().zip(deltas).enumerate().for_each(|(index, (share, deltas))| {
            share.loss = 0.0;
            share.gradient.fill(0.0);
            let starts = (index * self.share_rows..).step_by(self.block_rows);
            for (start, deltas) in starts.zip(deltas.chunks_mut(self.block_rows * width)) {
                let rows = start..start + deltas.len() / width;
                forward.run(rows.clone(), &mut share.activations);
                share.compare_with(&self.targets, rows);
                share.backpropagate(layers, parameters);
                deltas.copy_from_slice(&share.activations[0]);
            }
        });

        let (lower, upper) = gradient.split_at_mut(first.weights.end);
        rayon::join(
            || self.transposed.multiply(self.first_deltas.as_slice(), &mut self.shared, lower),
            || {
                upper.fill(0.0);
                self.shares.iter().for_each(|share| simd::axpy(upper, 1.0, &share.gradient));
            },
        );

        let decayed = &parameters[last.weights.clone()];
        simd::axpy(&mut gradient[last.weights.clone()], self.weight_decay as f32, decayed);
        let loss: f64 = self.shares.iter().map(|share| share.loss).sum();
        loss + self.weight_decay / 2.0 * f64::from(simd::dot(decayed, decayed))
    }
}

impl Share {
    /// Adds the rows' loss, and turns their logits into the output layer's deltas.
    fn compare_with(&mut self, targets: &Sparse, rows: Range<usize>) {
        let weight = 1.0 / targets.rows() as f32;
        let depth = self.activations.len() - 1;
        for (row, out) in rows.zip(self.activations[depth].chunks_exact_mut(targets.cols())) {
            let labels = targets.row(row).0;
            let logits: f64 = labels.iter().map(|&label| f64::from(out[label as usize])).sum();
            let normaliser = softmax(out, labels.len() as f32 * weight);
            self.loss += (labels.len() as f64 * normaliser - logits) / targets.rows() as f64;
            labels.iter().for_each(|&label| out[label as usize] -= weight);
        }
    }

    /// Carries the deltas down to the first layer, adding to the gradient on the way.
    fn backpropagate(&mut self, layers: &[Layer], parameters: &[f32]) {
        let skipped = layers[0].weights.end;
        let local = |range: &Range<usize>| range.start - skipped..range.end - skipped;
        for (depth, layer) in layers.iter().enumerate().rev() {
            let (lower, upper) = self.activations.split_at_mut(depth);
            for row in upper[0].chunks_exact(layer.outputs) {
                simd::axpy(&mut self.gradient[local(&layer.biases)], 1.0, row);
            }
            let Some(below) = lower.last_mut() else { break };
            let deltas = view(&upper[0], layer.outputs);
            let gradient = view_mut(&mut self.gradient[local(&layer.weights)], layer.outputs);
            let inputs = view(below, layer.inputs);
            linalg::matmul_serial(gradient, Write::Add, inputs.transpose(), deltas);

            self.scratch.resize(self.scratch.len().max(below.len()), 0.0);
            let back = &mut self.scratch[..below.len()];
            let weights = layer.weights_in(parameters).transpose();
            linalg::matmul_serial(view_mut(back, layer.inputs), Write::Replace, deltas, weights);
            simd::update(below, back, |activation, back| back * activation * (1.0 - activation));
        }
    }
}
