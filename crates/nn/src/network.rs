//! A network's parameters, and prediction.

use mlc_matrix::{Dense, chunk_len};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::error::expect_size;
use crate::layers::{BLOCK_ROWS, Forward, Layer, lay_out, softmax};
use crate::{Error, Input};

/// Layer sizes and the weights between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub(crate) layers: Vec<Layer>,
    parameters: Vec<f32>,
}

impl Network {
    /// A network with Glorot-uniform weights and zero biases. `sizes` runs from input to output.
    ///
    /// # Errors
    /// [`Error::Sizes`] for fewer than two sizes, or a size of 0.
    pub fn new(sizes: &[usize], seed: u64) -> Result<Self, Error> {
        let layers = lay_out(sizes)?;
        let (mut rng, mut parameters) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
        for layer in &layers {
            let limit = (6.0 / (layer.inputs + layer.outputs) as f32).sqrt();
            parameters.resize_with(layer.weights.end, || limit * (2.0 * rng.random::<f32>() - 1.0));
            parameters.resize(layer.biases.end, 0.0);
        }
        Ok(Self { layers, parameters })
    }

    /// A network with the given [`parameters`](Self::parameters).
    ///
    /// # Errors
    /// If `sizes` is invalid, or needs another number of parameters.
    pub fn from_parameters(sizes: &[usize], parameters: Vec<f32>) -> Result<Self, Error> {
        let layers = lay_out(sizes)?;
        let count = layers[layers.len() - 1].biases.end;
        expect_size("the number of parameters", parameters.len(), count)?;
        Ok(Self { layers, parameters })
    }

    /// For each layer in turn, its row-major `inputs × outputs` weights and then its biases.
    pub fn parameters(&self) -> &[f32] {
        &self.parameters
    }

    /// The parameters, for an optimiser to change.
    pub fn parameters_mut(&mut self) -> &mut [f32] {
        &mut self.parameters
    }

    /// The softmax output, `rows × labels`.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if the input has another width than the network's.
    pub fn probabilities(&self, input: Input<'_>) -> Result<Dense, Error> {
        let mut output = self.activations(input, self.layers.len())?;
        for logits in output.iter_rows_mut() {
            softmax(logits, 1.0);
        }
        Ok(output)
    }

    /// The activations of the last hidden layer, `rows × units`, if there is one.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if the input has another width than the network's.
    pub fn last_hidden(&self, input: Input<'_>) -> Result<Option<Dense>, Error> {
        let depth = self.layers.len() - 1;
        (depth > 0).then(|| self.activations(input, depth)).transpose()
    }

    fn activations(&self, input: Input<'_>, depth: usize) -> Result<Dense, Error> {
        let Self { layers, parameters } = self;
        expect_size("the input width", input.cols(), layers[0].inputs)?;
        let mut shared = input.shared_buffer(layers[0].outputs);
        input.multiply_shared(&parameters[layers[0].weights.clone()], &mut shared);
        let forward = Forward { layers, parameters, input, shared: &shared };

        let (width, block) = (layers[depth - 1].outputs, chunk_len(input.rows(), BLOCK_ROWS));
        let mut output = Dense::zeros(input.rows(), width);
        output.as_mut_slice().par_chunks_mut(block * width).enumerate().for_each_init(
            || vec![Vec::new(); depth],
            |activations, (index, out)| {
                forward.run(index * block..index * block + out.len() / width, activations);
                out.copy_from_slice(&activations[depth - 1]);
            },
        );
        Ok(output)
    }
}
