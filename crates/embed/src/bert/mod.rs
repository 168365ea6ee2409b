//! The forward pass of BERT (Devlin et al., 2019) and the encoders that share its layers:
//!
//! ```text
//! x = norm(word + position + type)
//! for each layer:   x = norm(x + attention(x·Wqkv)·Wo)
//!                   x = norm(x + activation(x·W₁)·W₂)
//! ```
//!
//! Only attention looks beyond one token, and only within its window, so windows lie end to end
//! with no padding, and none affects another.

mod attention;
mod linear;

use mlc_matrix::simd;
use rayon::prelude::*;
use rten_simd::SimdUnaryOp;

use self::linear::Linear;
use crate::Error;
use crate::config::{Activation, Config};
use crate::weights::{Tensor, Weights};

pub use self::linear::Precision;

/// What is kept of one window.
#[derive(Clone, Default)]
pub(crate) struct Pooled {
    pub(crate) tokens: usize,
    /// The sum over the tokens of the input embeddings, and then of each layer.
    pub(crate) sums: Vec<f32>,
    /// The last layer's maximum.
    pub(crate) max: Vec<f32>,
    /// The last layer's first token.
    pub(crate) first: Vec<f32>,
}

/// Buffers that one batch leaves to the next. Each has a row for each token.
#[derive(Default)]
pub(crate) struct Scratch {
    state: Vec<f32>,
    /// The queries, keys and values, and later the inner layer.
    wide: Vec<f32>,
    context: Vec<f32>,
    change: Vec<f32>,
    linear: linear::Scratch,
}

pub(crate) struct Bert {
    config: Config,
    words: Tensor,
    /// With the first token type added, which all tokens have.
    positions: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub(crate) fn words(weights: &Weights, config: &Config) -> Result<Tensor, Error> {
        weights.tensor("embeddings.word_embeddings.weight", 1, config.width)
    }

    pub(crate) fn load(
        weights: &Weights,
        config: &Config,
        precision: Precision,
    ) -> Result<Self, Error> {
        let used = config.first_position..config.first_position + config.window;
        let table =
            weights.tensor("embeddings.position_embeddings.weight", used.end, config.width)?;
        let mut positions = weights.rows(&table, used)?;
        if !config.is_distilbert {
            let types =
                weights.tensor("embeddings.token_type_embeddings.weight", 1, config.width)?;
            let first = weights.rows(&types, 0..1)?;
            positions.chunks_exact_mut(config.width).for_each(|row| simd::axpy(row, 1.0, &first));
        }
        Ok(Self {
            config: config.clone(),
            words: Self::words(weights, config)?,
            positions,
            norm: LayerNorm::load(weights, "embeddings.LayerNorm", config)?,
            layers: (0..config.layers)
                .into_par_iter()
                .map(|index| Layer::load(weights, index, config, precision))
                .collect::<Result<_, _>>()?,
        })
    }

    pub(crate) fn forward(
        &self,
        weights: &Weights,
        windows: &[&[u32]],
        scratch: &mut Scratch,
    ) -> Result<Vec<Pooled>, Error> {
        let width = self.config.width;
        let lengths: Vec<usize> = windows.iter().map(|window| window.len()).collect();
        let Scratch { state, change, .. } = scratch;
        state.clear();
        change.clear();
        for window in windows {
            for &token in *window {
                state.extend(weights.rows(&self.words, token as usize..token as usize + 1)?);
            }
            change.extend_from_slice(&self.positions[..window.len() * width]);
        }
        self.norm.add_and_apply(state, change);

        let mut pooled = vec![Pooled::default(); windows.len()];
        let mut add_sums = |state: &[f32]| {
            for (pooled, rows) in pooled.iter_mut().zip(cut(state, &lengths, width)) {
                pooled.sums.extend(reduce_rows(rows, width, |sum, value| sum + value));
            }
        };
        add_sums(state);
        for layer in &self.layers {
            layer.forward(&self.config, &lengths, scratch);
            add_sums(&scratch.state);
        }
        for (pooled, rows) in pooled.iter_mut().zip(cut(&scratch.state, &lengths, width)) {
            pooled.tokens = rows.len() / width;
            pooled.max = reduce_rows(rows, width, f32::max);
            pooled.first = rows[..width].to_vec();
        }
        Ok(pooled)
    }
}

/// The rows of each window.
fn cut<'a>(
    mut rows: &'a [f32],
    lengths: &[usize],
    width: usize,
) -> impl Iterator<Item = &'a [f32]> {
    lengths.iter().map_while(move |length| rows.split_off(..length * width))
}

fn reduce_rows(rows: &[f32], width: usize, combine: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    let mut total = rows[..width].to_vec();
    rows[width..].chunks_exact(width).for_each(|row| simd::update(&mut total, row, &combine));
    total
}

struct Layer {
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    inner: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

const BERT_NAMES: [&str; 8] = [
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
];

const DISTILBERT_NAMES: [&str; 8] = [
    "attention.q_lin",
    "attention.k_lin",
    "attention.v_lin",
    "attention.out_lin",
    "sa_layer_norm",
    "ffn.lin1",
    "ffn.lin2",
    "output_layer_norm",
];

impl Layer {
    fn load(
        weights: &Weights,
        index: usize,
        config: &Config,
        precision: Precision,
    ) -> Result<Self, Error> {
        let &Config { width, inner_width, is_distilbert, .. } = config;
        let (stack, names) =
            if is_distilbert { ("transformer", DISTILBERT_NAMES) } else { ("encoder", BERT_NAMES) };
        let [query, key, value, attention_output, attention_norm, inner, output, output_norm] =
            names.map(|name| format!("{stack}.layer.{index}.{name}"));
        let linear = |names: &[String], inputs, outputs| {
            let (mut rows, mut bias) = (Vec::new(), Vec::new());
            for name in names {
                rows.append(&mut weights.matrix(&format!("{name}.weight"), outputs, inputs)?);
                bias.append(&mut weights.matrix(&format!("{name}.bias"), outputs, 1)?);
            }
            Ok::<_, Error>(Linear::new(&rows, bias, precision))
        };
        Ok(Self {
            query_key_value: linear(&[query, key, value], width, width)?,
            attention_output: linear(&[attention_output], width, width)?,
            attention_norm: LayerNorm::load(weights, &attention_norm, config)?,
            inner: linear(&[inner], width, inner_width)?,
            output: linear(&[output], inner_width, width)?,
            output_norm: LayerNorm::load(weights, &output_norm, config)?,
        })
    }

    fn forward(&self, config: &Config, lengths: &[usize], scratch: &mut Scratch) {
        let Scratch { state, wide, context, change, linear } = scratch;
        let projected = self.query_key_value.apply(state, wide, linear);
        context.resize(state.len(), 0.0);
        attention::attend(cut(projected, lengths, 3 * config.width), config, context);
        self.attention_norm
            .add_and_apply(state, self.attention_output.apply(context, change, linear));

        let inner = self.inner.apply(state, wide, linear);
        match config.activation {
            Activation::Gelu => rten_vecmath::Gelu {}.map_mut(inner),
            Activation::TanhGelu => rten_vecmath::ApproxGelu {}.map_mut(inner),
            Activation::Relu => simd::map(inner, |value| value.max(0.0)),
        }
        self.output_norm.add_and_apply(state, self.output.apply(inner, change, linear));
    }
}

/// `(x − mean) / √(variance + ε) · scale + shift`, along each row.
struct LayerNorm {
    scale: Vec<f32>,
    shift: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(weights: &Weights, name: &str, config: &Config) -> Result<Self, Error> {
        let part = |part| weights.matrix(&format!("{name}.{part}"), config.width, 1);
        Ok(Self { scale: part("weight")?, shift: part("bias")?, epsilon: config.epsilon })
    }

    /// `state = norm(state + change)`.
    fn add_and_apply(&self, state: &mut [f32], change: &[f32]) {
        let width = self.scale.len();
        for (row, change) in state.chunks_exact_mut(width).zip(change.chunks_exact(width)) {
            simd::axpy(row, 1.0, change);
            let mean = simd::sum(row) / width as f32;
            simd::map(row, move |value| value - mean);
            let factor = (simd::dot(row, row) / width as f32 + self.epsilon).sqrt().recip();
            simd::update(row, &self.scale, move |value, scale| value * factor * scale);
            simd::axpy(row, 1.0, &self.shift);
        }
    }
}
