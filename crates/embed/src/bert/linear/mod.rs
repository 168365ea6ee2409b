//! `y = x·Wᵀ + b`, where nearly all the time goes.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod quantised;

use mlc_matrix::simd;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::Matrix;

use self::quantised::{OFFSET, Quantised};

/// The arithmetic of an encoder's matrix products.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// 8-bit integers, with a scale for each token and each output. It is two or three times
    /// as fast, and its vectors have a cosine of about 0.995 with the exact ones.
    #[default]
    Int8,
    /// 32-bit floats, as the model was trained.
    F32,
}

/// Buffers that one product leaves to the next.
#[derive(Default)]
pub(super) struct Scratch {
    inputs: Quantised,
    sums: Vec<i32>,
}

pub(super) struct Linear {
    inputs: usize,
    bias: Vec<f32>,
    weights: Packed,
}

enum Packed {
    F32(PackedBMatrix<f32>),
    /// The two integer forms give the same sums.
    Int8 {
        weights: PackedBMatrix<i8>,
        scales: Vec<f32>,
        offsets: Vec<i32>,
    },
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Panels),
}

impl Linear {
    /// `weights` has a row for each output.
    pub(super) fn new(weights: &[f32], bias: Vec<f32>, precision: Precision) -> Self {
        let (inputs, outputs) = (weights.len() / bias.len(), bias.len());
        let weights = match precision {
            Precision::F32 => {
                let weights = Matrix::from_data([outputs, inputs], weights);
                Packed::F32(GemmExecutor::<f32>::new().prepack_b(weights.transposed()))
            }
            Precision::Int8 => Packed::fastest(&Quantised::weights(weights, inputs), &bias),
        };
        Self { inputs, bias, weights }
    }

    /// Writes a row for each row of `x` at the start of `buffer`, and returns them.
    pub(super) fn apply<'a>(
        &self,
        x: &[f32],
        buffer: &'a mut Vec<f32>,
        scratch: &mut Scratch,
    ) -> &'a mut [f32] {
        let (rows, outputs) = (x.len() / self.inputs, self.bias.len());
        let y = grown(buffer, rows * outputs);
        let Scratch { inputs, sums } = scratch;
        match &self.weights {
            Packed::F32(weights) => {
                let x = GemmInputA::Unpacked(Matrix::from_data([rows, self.inputs], x));
                let options =
                    GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..Default::default() };
                (GemmExecutor::<f32>::new().gemm(y, x, GemmInputB::Packed(weights), options))
                    .expect("the shapes agree");
            }
            Packed::Int8 { weights, scales, offsets } => {
                inputs.set_inputs(x, self.inputs);
                let sums = grown(sums, y.len());
                let x =
                    GemmInputA::Unpacked(Matrix::from_data([rows, inputs.cols()], inputs.bytes()));
                (GemmExecutor::<u8, i8, i32>::new())
                    .gemm(sums, x, GemmInputB::Packed(weights), GemmOptions::default())
                    .expect("the shapes agree");
                let rows = y.chunks_exact_mut(outputs).zip(sums.chunks_exact(outputs));
                for ((y, sums), &row_scale) in rows.zip(inputs.scales()) {
                    rescale(y, sums, offsets, row_scale, scales, &self.bias);
                }
            }
            #[cfg(target_arch = "x86_64")]
            Packed::Avx2(panels) => {
                inputs.set_inputs(x, self.inputs);
                panels.multiply(inputs, y);
            }
        }
        y
    }
}

impl Packed {
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn fastest(weights: &Quantised, bias: &[f32]) -> Self {
        // Saturation is the mark of a processor without an instruction for 8-bit dot products.
        #[cfg(target_arch = "x86_64")]
        if GemmExecutor::<u8, i8, i32>::new().may_saturate()
            && let Some(panels) = avx2::Panels::new(weights, bias)
        {
            return Self::Avx2(panels);
        }
        Self::portable(weights)
    }

    fn portable(weights: &Quantised) -> Self {
        let (scales, values) = (weights.scales().to_vec(), bytemuck::cast_slice(weights.bytes()));
        let offset =
            |row: &[i8]| row.iter().map(|&weight| i32::from(weight) * i32::from(OFFSET)).sum();
        let offsets = values.chunks_exact(weights.cols()).map(offset).collect();
        let values = Matrix::from_data([scales.len(), weights.cols()], values);
        let weights = GemmExecutor::<u8, i8, i32>::new().prepack_b(values.transposed());
        Self::Int8 { weights, scales, offsets }
    }
}

/// The first `len` cells, whatever they hold.
fn grown<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    buffer.resize(len.max(buffer.len()), T::default());
    &mut buffer[..len]
}

fn rescale(
    y: &mut [f32],
    sums: &[i32],
    offsets: &[i32],
    row_scale: f32,
    scales: &[f32],
    bias: &[f32],
) {
    simd::vectorised(
        #[inline(always)]
        move || {
            let columns = offsets.iter().zip(scales).zip(bias);
            for ((y, sum), ((offset, scale), bias)) in y.iter_mut().zip(sums).zip(columns) {
                *y = (sum - offset) as f32 * (row_scale * scale) + bias;
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn apply(linear: &Linear, x: &[f32]) -> Vec<f32> {
        linear.apply(x, &mut Vec::new(), &mut Scratch::default()).to_vec()
    }

    /// Checks every kernel against sums in `f64`, and the integer ones against each other.
    fn check(x: &[f32], weights: &[f32], bias: &[f32]) {
        let inputs = weights.len() / bias.len();
        let [floats, integers] = [Precision::F32, Precision::Int8]
            .map(|precision| apply(&Linear::new(weights, bias.to_vec(), precision), x));
        let portable = Packed::portable(&Quantised::weights(weights, inputs));
        assert_eq!(integers, apply(&Linear { inputs, bias: bias.to_vec(), weights: portable }, x));

        let dot = |a: &[f32], b: &[f32]| -> f64 {
            a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
        };
        for (at, (float, integer)) in floats.into_iter().zip(integers).enumerate() {
            let (row, col) = (at / bias.len(), at % bias.len());
            let (x, weights) = (&x[row * inputs..][..inputs], &weights[col * inputs..][..inputs]);
            let exact = dot(x, weights) + f64::from(bias[col]);
            let size = (dot(x, x) * dot(weights, weights)).sqrt();
            assert!((f64::from(float) - exact).abs() <= 1e-5 * size, "{float} for {exact}");
            assert!((f64::from(integer) - exact).abs() <= 0.04 * size, "{integer} for {exact}");
        }
    }

    #[test]
    fn products_of_any_shape_match_plain_sums() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let mut random = |len| (0..len).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f32>>();
        for (rows, inputs, outputs) in [(2, 8, 8), (7, 130, 17), (13, 312, 40), (24, 384, 64)] {
            check(&random(rows * inputs), &random(outputs * inputs), &random(outputs));
        }
    }

    #[test]
    fn rows_that_point_the_same_way_do_not_overflow() {
        for step in [1, 2, 5, 16, 32, 64] {
            let row =
                |size: f32| (0..256).map(move |at| if at / 2 % step == 0 { size } else { 0.0 });
            let rows: Vec<f32> = row(3.0).chain(row(-0.5)).chain(row(0.0)).collect();
            check(&rows, &rows, &[0.0; 3]);
        }
    }
}
