//! The named arrays of a model file. Reading one checks its type, shape and values.

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use mlc_data::Array;
use mlc_matrix::{Dense, Rows, Sparse};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::Error;

const _: () = assert!(cfg!(target_endian = "little"), "safetensors stores little-endian values");

/// Rounds to 11 significant bits and at most ±65,504, which [`Writer::dense`] stores in half the room.
pub(crate) fn round_to_half(values: &mut [f32]) {
    to_half(values).convert_to_f32_slice(values);
}

fn to_half(values: &[f32]) -> Vec<f16> {
    let mut halves = vec![f16::ZERO; values.len()];
    halves.convert_from_f32_slice(values);
    for half in halves.iter_mut().filter(|half| half.is_infinite()) {
        *half = f16::MAX.copysign(*half);
    }
    halves
}

/// Collects a model's arrays.
#[derive(Default)]
pub(crate) struct Writer {
    arrays: Vec<(String, Dtype, Vec<usize>, Vec<u8>)>,
}

impl Writer {
    fn add<T: bytemuck::NoUninit>(
        &mut self,
        name: &str,
        dtype: Dtype,
        shape: &[usize],
        cells: &[T],
    ) {
        self.arrays.push((name.into(), dtype, shape.into(), bytemuck::cast_slice(cells).into()));
    }

    pub(crate) fn vector(&mut self, name: &str, values: &[f32]) {
        self.add(name, Dtype::F32, &[values.len()], values);
    }

    /// Takes half the room if [`round_to_half`] has been applied.
    pub(crate) fn dense(&mut self, name: &str, matrix: &Dense) {
        let (shape, values) = ([matrix.rows(), matrix.cols()], matrix.as_slice());
        if values.iter().all(|&value| f16::from_f32(value).to_f32() == value) {
            self.add(name, Dtype::F16, &shape, to_half(values).reinterpret_cast());
        } else {
            self.add(name, Dtype::F32, &shape, values);
        }
    }

    /// One of the feature encoder's lists.
    pub(crate) fn array(&mut self, name: &str, array: &Array) {
        match array {
            Array::Bytes(values) => self.add(name, Dtype::U8, &[values.len()], values),
            Array::U32(values) => self.add(name, Dtype::U32, &[values.len()], values),
            Array::F32(values) => self.vector(name, values),
            Array::F64(values) => self.add(name, Dtype::F64, &[values.len()], values),
        }
    }

    pub(crate) fn indices(&mut self, name: &str, indices: &[usize]) {
        let wide: Vec<u64> = indices.iter().map(|&index| index as u64).collect();
        self.add(name, Dtype::U64, &[wide.len()], &wide);
    }

    pub(crate) fn words(&mut self, name: &str, words: &[u32]) {
        self.add(name, Dtype::U32, &[words.len()], words);
    }

    pub(crate) fn rows(&mut self, name: &str, rows: &Rows) {
        match rows {
            Rows::Dense(matrix) => self.dense(name, matrix),
            Rows::Sparse(matrix) => {
                let (offsets, columns, values) = matrix.parts();
                self.indices(&format!("{name}.offsets"), offsets);
                self.words(&format!("{name}.columns"), columns);
                self.vector(&format!("{name}.values"), values);
            }
        }
    }

    pub(crate) fn tensors(&self) -> impl Iterator<Item = (&str, TensorView<'_>)> {
        self.arrays.iter().map(|(name, dtype, shape, bytes)| {
            let view = TensorView::new(*dtype, shape.clone(), bytes);
            (name.as_str(), view.expect("each array was added with its own shape"))
        })
    }
}

/// The arrays of a model file. A size given as `None` may be anything that the file can hold.
pub(crate) struct Reader<'a> {
    tensors: SafeTensors<'a>,
    file_len: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        let tensors = SafeTensors::deserialize(bytes).map_err(Error::damaged)?;
        Ok(Self { tensors, file_len: bytes.len() })
    }

    /// Whether any array's name starts with `part` and a dot.
    pub(crate) fn has_part(&self, part: &str) -> bool {
        let is_in_part = |name: &&str| name.split_once('.').is_some_and(|(first, _)| first == part);
        self.tensors.names().iter().any(is_in_part)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.dtype(name).is_some()
    }

    fn dtype(&self, name: &str) -> Option<Dtype> {
        self.tensors.tensor(name).ok().map(|tensor| tensor.dtype())
    }

    /// One of the feature encoder's lists, which the encoder checks.
    pub(crate) fn array(&self, name: &str) -> Option<Array> {
        let dtype = self.dtype(name)?;
        Some(match dtype {
            Dtype::U8 => Array::Bytes(self.get(name, dtype, [None]).ok()?.1),
            Dtype::U32 => Array::U32(self.get(name, dtype, [None]).ok()?.1),
            Dtype::F32 => Array::F32(self.get(name, dtype, [None]).ok()?.1),
            Dtype::F64 => Array::F64(self.get(name, dtype, [None]).ok()?.1),
            _ => return None,
        })
    }

    fn get<T: bytemuck::Pod, const RANK: usize>(
        &self,
        name: &str,
        dtype: Dtype,
        wanted: [Option<usize>; RANK],
    ) -> Result<([usize; RANK], Vec<T>), Error> {
        let tensor = self.tensors.tensor(name).map_err(Error::damaged)?;
        // An empty array takes no room, whatever its other sizes claim.
        let fits = |(&size, wanted): (&usize, Option<usize>)| {
            wanted.map_or(size <= self.file_len, |wanted| size == wanted)
        };
        match <[usize; RANK]>::try_from(tensor.shape()) {
            Ok(shape) if tensor.dtype() == dtype && shape.iter().zip(wanted).all(fits) => {
                Ok((shape, bytemuck::pod_collect_to_vec(tensor.data())))
            }
            _ => Err(misfit(name, "has the wrong type or shape")),
        }
    }

    fn floats<const RANK: usize>(
        &self,
        name: &str,
        wanted: [Option<usize>; RANK],
    ) -> Result<([usize; RANK], Vec<f32>), Error> {
        let (shape, values) = if self.dtype(name) == Some(Dtype::F16) {
            let (shape, bits) = self.get::<u16, RANK>(name, Dtype::F16, wanted)?;
            (shape, bits.reinterpret_cast::<f16>().to_f32_vec())
        } else {
            self.get::<f32, RANK>(name, Dtype::F32, wanted)?
        };
        let finite = values.iter().fold(true, |finite, value| finite & value.is_finite());
        if finite { Ok((shape, values)) } else { Err(misfit(name, "is not finite")) }
    }

    pub(crate) fn vector(
        &self,
        name: &str,
        len: impl Into<Option<usize>>,
    ) -> Result<Vec<f32>, Error> {
        Ok(self.floats(name, [len.into()])?.1)
    }

    pub(crate) fn dense(
        &self,
        name: &str,
        rows: impl Into<Option<usize>>,
        cols: impl Into<Option<usize>>,
    ) -> Result<Dense, Error> {
        let ([rows, cols], cells) = self.floats(name, [rows.into(), cols.into()])?;
        Dense::from_vec(rows, cols, cells).map_err(Error::damaged)
    }

    /// Whole numbers that the caller checks.
    pub(crate) fn words(&self, name: &str) -> Result<Vec<u32>, Error> {
        Ok(self.get(name, Dtype::U32, [None])?.1)
    }

    /// Indices that are all below `bound`.
    pub(crate) fn indices(
        &self,
        name: &str,
        len: impl Into<Option<usize>>,
        bound: usize,
    ) -> Result<Vec<usize>, Error> {
        let (_, wide) = self.get::<u64, 1>(name, Dtype::U64, [len.into()])?;
        if wide.iter().any(|&index| index >= bound as u64) {
            return Err(misfit(name, "points out of range"));
        }
        Ok(wide.into_iter().map(|index| index as usize).collect())
    }

    /// Dense or sparse rows, as they were written.
    pub(crate) fn rows(
        &self,
        name: &str,
        rows: impl Into<Option<usize>>,
        cols: usize,
    ) -> Result<Rows, Error> {
        if self.has(name) {
            return Ok(self.dense(name, rows, cols)?.into());
        }
        let values = self.vector(&format!("{name}.values"), None)?;
        let columns = self.words(&format!("{name}.columns"))?;
        let offset_count = rows.into().map(|rows| rows + 1);
        let offsets = self.indices(&format!("{name}.offsets"), offset_count, values.len() + 1)?;
        Ok(Sparse::from_parts(cols, offsets, columns, values).map_err(Error::damaged)?.into())
    }

    /// [`Self::rows`] of any number but zero.
    pub(crate) fn training_rows(&self, name: &str, cols: usize) -> Result<Rows, Error> {
        let rows = self.rows(name, None, cols)?;
        if rows.rows() > 0 { Ok(rows) } else { Err(misfit(name, "is empty")) }
    }
}

fn misfit(name: &str, fault: &str) -> Error {
    Error::damaged(format_args!("the array `{name}` {fault}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_precision_is_read_back_as_it_was_rounded() {
        let mut matrix = Dense::from_vec(2, 2, vec![0.1, -3.0, 1e9, -1e-9]).unwrap();
        round_to_half(matrix.as_mut_slice());
        let mut writer = Writer::default();
        writer.dense("weights", &matrix);
        let bytes = safetensors::serialize(writer.tensors(), None).unwrap();
        assert_eq!(matrix.as_slice(), [1638.0 / 16384.0, -3.0, 65504.0, 0.0]);
        assert_eq!(Reader::new(&bytes).unwrap().dense("weights", 2, 2).unwrap(), matrix);
    }
}
