//! Where each layer lies in the flat parameter vector, and the forward pass over a block of rows.

use std::ops::Range;

use mlc_matrix::linalg::{self, Write};
use mlc_matrix::{Dense, MatMut, MatRef, simd};

use crate::{Error, Input};

/// Rows that pass through all layers together. Their activations fit a core's own cache.
pub(crate) const BLOCK_ROWS: usize = 256;

/// Row-major `inputs × outputs` weights, followed by the biases.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layer {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) weights: Range<usize>,
    pub(crate) biases: Range<usize>,
}

impl Layer {
    pub(crate) fn weights_in<'a>(&self, parameters: &'a [f32]) -> MatRef<'a, f32> {
        MatRef::from_row_major_slice(&parameters[self.weights.clone()], self.inputs, self.outputs)
    }
}

pub(crate) fn lay_out(sizes: &[usize]) -> Result<Vec<Layer>, Error> {
    let count: f64 = sizes.windows(2).map(|pair| (pair[0] as f64 + 1.0) * pair[1] as f64).sum();
    if sizes.len() < 2 || sizes.contains(&0) || count > f64::from(u32::MAX) {
        return Err(Error::Sizes(sizes.to_vec()));
    }
    let mut end = 0;
    let mut next = |len| {
        end += len;
        end - len..end
    };
    let layers = sizes.windows(2).map(|pair| {
        let (inputs, outputs) = (pair[0], pair[1]);
        Layer { inputs, outputs, weights: next(inputs * outputs), biases: next(outputs) }
    });
    Ok(layers.collect())
}

pub(crate) fn view(cells: &[f32], width: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(cells, cells.len() / width, width)
}

pub(crate) fn view_mut(cells: &mut [f32], width: usize) -> MatMut<'_, f32> {
    let rows = cells.len() / width;
    MatMut::from_row_major_slice_mut(cells, rows, width)
}

/// All that a forward pass reads.
pub(crate) struct Forward<'a> {
    pub(crate) layers: &'a [Layer],
    pub(crate) parameters: &'a [f32],
    pub(crate) input: Input<'a>,
    /// From [`Input::multiply_shared`].
    pub(crate) shared: &'a Dense,
}

impl Forward<'_> {
    /// Fills one buffer per layer, for as many layers as there are buffers. The output layer's
    /// holds the logits.
    pub(crate) fn run(&self, rows: Range<usize>, activations: &mut [Vec<f32>]) {
        let mut below: &[f32] = &[];
        for (depth, (layer, out)) in self.layers.iter().zip(activations).enumerate() {
            out.resize(rows.len() * layer.outputs, 0.0);
            if depth == 0 {
                let weights = &self.parameters[layer.weights.clone()];
                self.input.multiply(rows.clone(), weights, self.shared, out);
            } else {
                let (lhs, rhs) = (view(below, layer.inputs), layer.weights_in(self.parameters));
                linalg::matmul_serial(view_mut(out, layer.outputs), Write::Replace, lhs, rhs);
            }
            for row in out.chunks_exact_mut(layer.outputs) {
                simd::axpy(row, 1.0, &self.parameters[layer.biases.clone()]);
            }
            if depth + 1 < self.layers.len() {
                simd::sigmoid(out);
            }
            below = out;
        }
    }
}

/// Turns logits into probabilities that add up to `total`, and returns `ln Σ exp(logit)`.
pub(crate) fn softmax(logits: &mut [f32], total: f32) -> f64 {
    // Smaller probabilities change no sum, but their products become subnormal, which is slow.
    const LEAST: f32 = -40.0;
    let top = simd::max(logits);
    simd::map(logits, |logit| (logit - top).clamp(LEAST, 0.0));
    simd::exp(logits);
    let sum = simd::sum(logits);
    let scale = total / sum;
    simd::map(logits, |value| value * scale);
    f64::from(top) + f64::from(sum).ln()
}
