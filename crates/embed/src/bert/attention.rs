//! `softmax(Q·Kᵀ / √d)·V` for each head of each window.
//!
//! Each SIMD lane holds one query. The softmax then needs no sums across lanes, and a window of a
//! dozen tokens runs about as well as a long one.

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::Exp;

use crate::config::{Config, MIN_HEAD_WIDTH};

/// Sums in flight at once, which hides the latency of each.
const SUMS: usize = MIN_HEAD_WIDTH;

/// A row of a window is a token's queries, keys and values. `context` gets a row for each token.
pub(super) fn attend<'a>(
    windows: impl Iterator<Item = &'a [f32]>,
    config: &Config,
    mut context: &mut [f32],
) {
    let (width, head_width) = (config.width, config.width / config.heads);
    for window in windows {
        let context = context.split_off_mut(..window.len() / 3).expect("a row for each token");
        Attention { window, width, head_width, context }.dispatch();
    }
}

struct Attention<'a> {
    window: &'a [f32],
    width: usize,
    head_width: usize,
    context: &'a mut [f32],
}

impl SimdOp for Attention<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { window, width, head_width, context } = self;
        let ops = isa.f32();
        let (lanes, tokens) = (ops.len(), context.len() / width);
        let scale = (head_width as f32).sqrt().recip();
        // The queries, and then their results, with a row for each column of the window.
        let mut columns = vec![0.0; width * lanes];
        let mut scores = vec![ops.zero(); tokens.next_multiple_of(SUMS)];

        for (queries, context) in
            window.chunks(3 * width * lanes).zip(context.chunks_mut(width * lanes))
        {
            for (lane, token) in queries.chunks_exact(3 * width).enumerate() {
                for (column, &query) in columns.chunks_exact_mut(lanes).zip(token) {
                    column[lane] = query;
                }
            }
            for (head, columns) in columns.chunks_exact_mut(head_width * lanes).enumerate() {
                let keys = &window[width + head * head_width..];
                let values = &window[2 * width + head * head_width..];
                for (group, scores) in scores.as_chunks_mut::<SUMS>().0.iter_mut().enumerate() {
                    let key = |at: usize| (group * SUMS + at).min(tokens - 1) * 3 * width;
                    *scores = dots(
                        isa,
                        columns,
                        std::array::from_fn(|at| &keys[key(at)..][..head_width]),
                    );
                }
                let weights = &mut scores[..tokens];
                let share = softmax(isa, weights, scale);
                for first in (0..head_width).step_by(SUMS) {
                    // The last group may overlap the one before.
                    let first = first.min(head_width - SUMS);
                    let sums = weighted_sums(isa, weights, &values[first..], 3 * width);
                    for (sum, column) in
                        sums.into_iter().zip(columns[first * lanes..].chunks_exact_mut(lanes))
                    {
                        ops.store(ops.mul(sum, share), column);
                    }
                }
            }
            for (lane, token) in context.chunks_exact_mut(width).enumerate() {
                for (cell, column) in token.iter_mut().zip(columns.chunks_exact(lanes)) {
                    *cell = column[lane];
                }
            }
        }
    }
}

/// Every query's dot product with each key.
#[inline(always)]
fn dots<I: Isa>(isa: I, queries: &[f32], keys: [&[f32]; SUMS]) -> [I::F32; SUMS] {
    let ops = isa.f32();
    let mut sums = [ops.zero(); SUMS];
    for (col, queries) in (0..keys[0].len()).zip(queries.chunks_exact(ops.len())) {
        let queries = ops.load(queries);
        for at in 0..SUMS {
            sums[at] = ops.mul_add(queries, ops.splat(keys[at][col]), sums[at]);
        }
    }
    sums
}

/// Replaces each score `s` by `exp(scale · (s − max))`, and returns one over their sum.
#[inline(always)]
fn softmax<I: Isa>(isa: I, scores: &mut [I::F32], scale: f32) -> I::F32 {
    let ops = isa.f32();
    let (mut max, mut total) = (scores[0], ops.zero());
    for &score in &*scores {
        max = ops.max(max, score);
    }
    for score in scores {
        // The floor keeps out subnormal numbers, which are slow.
        let exponent = ops.max(ops.mul(ops.sub(*score, max), ops.splat(scale)), ops.splat(-60.0));
        *score = Exp::apply(isa, exponent);
        total = ops.add(total, *score);
    }
    ops.div(ops.one(), total)
}

/// `Σ weights[t] · values[t · stride + c]` for the first few columns `c`.
#[inline(always)]
fn weighted_sums<I: Isa>(
    isa: I,
    weights: &[I::F32],
    values: &[f32],
    stride: usize,
) -> [I::F32; SUMS] {
    let ops = isa.f32();
    let mut sums = [ops.zero(); SUMS];
    for (token, &weight) in weights.iter().enumerate() {
        let values = &values[token * stride..][..SUMS];
        for at in 0..SUMS {
            sums[at] = ops.mul_add(weight, ops.splat(values[at]), sums[at]);
        }
    }
    sums
}
