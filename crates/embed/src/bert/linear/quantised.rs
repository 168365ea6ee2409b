//! Rows as 8-bit integers, each with a scale, small enough to be summed in 16 bits.
//!
//! A block of 128 columns has two halves: its even pairs of columns, and its odd pairs. A row's
//! scale keeps the length of every half within a limit. By Cauchy–Schwarz, the dot product of a half
//! of an input and of a weight row is then at most `204 · 160 < 2¹⁵`, whatever their values.

use mlc_matrix::simd;

pub(super) const BLOCK: usize = 128;
/// Inputs are stored plus this, as the processors multiply unsigned bytes by signed ones.
pub(super) const OFFSET: u8 = 128;

#[derive(Clone, Copy)]
struct Limits {
    value: f32,
    half_length: f32,
    offset: u8,
}

const INPUTS: Limits = Limits { value: 127.0, half_length: 204.0, offset: OFFSET };
/// Two products with an input byte must fit in 16 bits too: `2 · 255 · 64 < 2¹⁵`.
const WEIGHTS: Limits = Limits { value: 64.0, half_length: 160.0, offset: 0 };
/// The most that rounding 64 values adds to their length.
const ROUNDING: f32 = 4.0;

/// Rows that are padded with zeros to whole blocks.
#[derive(Default)]
pub(super) struct Quantised {
    blocks: Vec<[u8; BLOCK]>,
    blocks_per_row: usize,
    scales: Vec<f32>,
}

impl Quantised {
    /// The bytes are signed.
    pub(super) fn weights(values: &[f32], cols: usize) -> Self {
        let mut weights = Self::default();
        weights.set(values, cols, WEIGHTS);
        weights
    }

    pub(super) fn set_inputs(&mut self, values: &[f32], cols: usize) {
        self.set(values, cols, INPUTS);
    }

    /// With the padding.
    pub(super) fn cols(&self) -> usize {
        self.blocks_per_row * BLOCK
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.blocks.as_flattened()[..self.scales.len() * self.cols()]
    }

    /// What one unit of each row is worth.
    pub(super) fn scales(&self) -> &[f32] {
        &self.scales
    }

    fn set(&mut self, values: &[f32], cols: usize, limits: Limits) {
        self.blocks_per_row = cols.div_ceil(BLOCK);
        let len = values.len() / cols * self.blocks_per_row;
        self.blocks.resize(len.max(self.blocks.len()), [0; BLOCK]);
        self.scales.clear();
        let mut padded = vec![0.0; self.cols()];
        let rows = values.chunks_exact(cols).zip(self.blocks.chunks_exact_mut(self.blocks_per_row));
        for (mut row, bytes) in rows {
            if cols < padded.len() {
                padded[..cols].copy_from_slice(row);
                row = &padded;
            }
            self.scales.push(simd::vectorised(
                #[inline(always)]
                move || quantise(row.as_chunks().0, bytes, limits),
            ));
        }
    }
}

#[inline(always)]
fn quantise(row: &[[f32; BLOCK]], bytes: &mut [[u8; BLOCK]], limits: Limits) -> f32 {
    const LANES: usize = 16;
    // Floats that are not negative have the order of their bits, which compare in SIMD lanes.
    let largest = row.as_flattened().iter().map(|value| value.abs().to_bits()).fold(0, u32::max);
    let mut longest = 0.0_f32;
    for block in row {
        let mut squares = [0.0; LANES];
        for values in block.as_chunks::<LANES>().0 {
            for lane in 0..LANES {
                squares[lane] += values[lane] * values[lane];
            }
        }
        let [a, b, c, d]: [f32; 4] = std::array::from_fn(|lane| {
            (squares[lane] + squares[lane + 8]) + (squares[lane + 4] + squares[lane + 12])
        });
        longest = longest.max(a + b).max(c + d);
    }
    let scale = (f32::from_bits(largest) / limits.value)
        .max(longest.sqrt() / (limits.half_length - ROUNDING))
        .max(1e-15);
    // Adding 1.5 · 2²³ leaves the nearest integer in a float's lowest bits.
    let (factor, rounder) = (scale.recip(), 12_582_912.0 + f32::from(limits.offset));
    for (bytes, block) in bytes.iter_mut().zip(row) {
        *bytes = std::array::from_fn(|at| (block[at] * factor + rounder).to_bits() as u8);
    }
    scale
}
