//! Integer products for processors that have AVX2 but no instruction for 8-bit dot products.
//!
//! The usual kernel widens each pair of products to 32 bits, which takes a second multiplication.
//! This one widens once in a block: each half of the block has a 16-bit lane, which may wrap on the
//! way, but whose final sum fits because of how the rows were [quantised](super::quantised).

use std::arch::x86_64::{__m256, __m256i};
use std::array::from_fn;

use bytemuck::{cast, cast_slice};
use mlc_matrix::simd::vectorised;
use pulp::x86::V3;

use super::quantised::{BLOCK, OFFSET, Quantised};

/// A tile of `ROWS × COLS` sums takes 12 of the 16 registers.
const ROWS: usize = 6;
const COLS: usize = 16;
/// A step multiplies four columns of the inputs.
const STEPS: usize = BLOCK / 4;

/// One block of the weights of `COLS` outputs.
struct Block {
    /// Takes the inputs' offset out of each 16-bit sum.
    start: [__m256i; 2],
    steps: [[__m256i; 2]; STEPS],
}

struct Panel {
    blocks: Vec<Block>,
    scales: [__m256; 2],
    bias: [__m256; 2],
}

/// Weights in the order in which the kernel reads them.
pub(super) struct Panels {
    simd: V3,
    panels: Vec<Panel>,
    outputs: usize,
}

impl Panels {
    /// `None` without AVX2.
    pub(super) fn new(weights: &Quantised, bias: &[f32]) -> Option<Self> {
        let simd = V3::try_new()?;
        let padded = |values: &[f32]| -> [__m256; 2] {
            cast::<[f32; COLS], _>(from_fn(|col| values.get(col).copied().unwrap_or(0.0)))
        };
        let rows = weights.bytes().chunks(COLS * weights.cols());
        let panels = (rows.zip(weights.scales().chunks(COLS)).zip(bias.chunks(COLS)))
            .map(|((rows, scales), bias)| Panel {
                blocks: (0..weights.cols() / BLOCK)
                    .map(|at| Block::new(rows, weights.cols(), at))
                    .collect(),
                scales: padded(scales),
                bias: padded(bias),
            })
            .collect();
        Some(Self { simd, panels, outputs: bias.len() })
    }

    pub(super) fn multiply(&self, x: &Quantised, y: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || {
                for (at, panel) in self.panels.iter().enumerate() {
                    panel.multiply(self.simd, x, y, self.outputs, at * COLS);
                }
            },
        );
    }
}

impl Block {
    fn new(rows: &[u8], cols: usize, at: usize) -> Self {
        let (mut steps, mut start) = ([[[0_i8; 4]; COLS]; STEPS], [[0_i16; 2]; COLS]);
        for (col, row) in rows.chunks_exact(cols).enumerate() {
            let mut sums = [0_i16; 4];
            for (step, &four) in steps.iter_mut().zip(cast_slice::<_, [i8; 4]>(&row[at * BLOCK..]))
            {
                step[col] = four;
                sums = from_fn(|lane| sums[lane] + i16::from(four[lane]));
            }
            start[col] = [sums[0] + sums[1], sums[2] + sums[3]]
                .map(|sum| sum.wrapping_mul(-i16::from(OFFSET)));
        }
        Self { start: cast(start), steps: cast(steps) }
    }

    /// Adds the products with one block of each of `ROWS` inputs.
    #[inline(always)]
    fn add_to(&self, simd: V3, sums: &mut [[__m256i; 2]; ROWS], rows: [&[[u8; 4]; STEPS]; ROWS]) {
        let V3 { avx, avx2, .. } = simd;
        let mut short = [self.start; ROWS];
        for (step, weights) in self.steps.iter().enumerate() {
            for row in 0..ROWS {
                let inputs = avx._mm256_set1_epi32(i32::from_ne_bytes(rows[row][step]));
                for side in 0..2 {
                    let pairs = avx2._mm256_maddubs_epi16(inputs, weights[side]);
                    short[row][side] = avx2._mm256_add_epi16(short[row][side], pairs);
                }
            }
        }
        for (sum, &short) in sums.as_flattened_mut().iter_mut().zip(short.as_flattened()) {
            let wide = avx2._mm256_madd_epi16(short, avx._mm256_set1_epi16(1));
            *sum = avx2._mm256_add_epi32(*sum, wide);
        }
    }
}

impl Panel {
    /// Fills the columns from `first` of `y`, whose rows have `outputs` cells.
    #[inline(always)]
    fn multiply(&self, simd: V3, x: &Quantised, y: &mut [f32], outputs: usize, first: usize) {
        let avx = simd.avx;
        let (blocks, _) = x.bytes().as_chunks::<4>().0.as_chunks::<STEPS>();
        let tiles = y.chunks_mut(ROWS * outputs).zip(x.scales().chunks(ROWS));
        for ((y, scales), blocks) in tiles.zip(blocks.chunks(ROWS * self.blocks.len())) {
            // A short tile repeats its last row.
            let starts: [usize; ROWS] =
                from_fn(|row| row.min(scales.len() - 1) * self.blocks.len());
            let mut sums = [[avx._mm256_setzero_si256(); 2]; ROWS];
            for (at, block) in self.blocks.iter().enumerate() {
                block.add_to(simd, &mut sums, from_fn(|row| &blocks[starts[row] + at]));
            }
            for (row, &scale) in scales.iter().enumerate() {
                let mut values = self.bias;
                for side in 0..2 {
                    let scale = avx._mm256_mul_ps(avx._mm256_set1_ps(scale), self.scales[side]);
                    let product = avx._mm256_mul_ps(avx._mm256_cvtepi32_ps(sums[row][side]), scale);
                    values[side] = avx._mm256_add_ps(product, values[side]);
                }
                let values: [f32; COLS] = cast(values);
                let y = &mut y[row * outputs..][first..outputs];
                match y.first_chunk_mut() {
                    Some(y) => *y = values,
                    None => y.copy_from_slice(&values[..outputs - first]),
                }
            }
        }
    }
}
