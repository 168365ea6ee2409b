//! Reading parts of a safetensors file, so that its table of words need not be in memory.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::Error;

/// An open safetensors file whose header agrees with its length.
pub(crate) struct Weights {
    path: PathBuf,
    file: File,
    len: u64,
    header: Metadata,
}

/// A matrix in the file. A vector is a matrix of one column.
pub(crate) struct Tensor {
    start: u64,
    dtype: Dtype,
    pub(crate) rows: usize,
    cols: usize,
}

impl Weights {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let open = || -> Result<Self, Box<dyn std::error::Error>> {
            let mut file = File::open(path)?;
            let len = file.metadata()?.len();
            let mut size = [0; 8];
            file.read_exact(&mut size)?;
            let size = u64::from_le_bytes(size);
            if size > len {
                return Err("it is not a safetensors file".into());
            }
            let mut json = vec![0; size as usize];
            file.read_exact(&mut json)?;
            let header: Metadata = serde_json::from_slice(&json)?;
            if (8 + size).checked_add(header.data_len() as u64) != Some(len) {
                return Err("its length is not that in its header; it may be cut short".into());
            }
            Ok(Self { path: path.to_owned(), file, len, header })
        };
        open().map_err(|cause| Error::file(path, cause))
    }

    /// The length of the file in bytes.
    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file(&self.path, cause)
    }

    pub(crate) fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        read_exact_at(&self.file, bytes, offset).map_err(|cause| self.error(cause))
    }

    /// A model that was saved with a task's head has a prefix, and the oldest say `gamma` and `beta`.
    fn find(&self, name: &str) -> Option<&TensorInfo> {
        let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        (["", "bert.", "roberta.", "distilbert."].iter())
            .flat_map(|prefix| [format!("{prefix}{name}"), format!("{prefix}{old}")])
            .find_map(|name| self.header.info(&name))
    }

    /// The tensor of this name, which must have `cols` columns and at least `rows` rows.
    pub(crate) fn tensor(&self, name: &str, rows: usize, cols: usize) -> Result<Tensor, Error> {
        let info = self.find(name).ok_or_else(|| self.error(format!("it has no `{name}`")))?;
        let found = match info.shape[..] {
            [found] if cols == 1 && found >= rows => found,
            [found, found_cols] if found_cols == cols && found >= rows => found,
            ref shape => {
                return Err(self.error(format!("`{name}` is {shape:?}, not [{rows}, {cols}]")));
            }
        };
        let start = self.len - (self.header.data_len() - info.data_offsets.0) as u64;
        Ok(Tensor { start, dtype: info.dtype, rows: found, cols })
    }

    /// The values of a tensor that has exactly this shape.
    pub(crate) fn matrix(&self, name: &str, rows: usize, cols: usize) -> Result<Vec<f32>, Error> {
        let tensor = self.tensor(name, rows, cols)?;
        if tensor.rows != rows {
            return Err(self.error(format!("`{name}` has {} rows, not {rows}", tensor.rows)));
        }
        self.rows(&tensor, 0..rows)
    }

    pub(crate) fn rows(&self, tensor: &Tensor, rows: Range<usize>) -> Result<Vec<f32>, Error> {
        if rows.end > tensor.rows {
            return Err(self.error("the tokenizer has more tokens than it has vectors"));
        }
        let values = match tensor.dtype {
            Dtype::F32 => self.cells::<f32>(tensor, rows)?,
            Dtype::F16 => self.cells::<f16>(tensor, rows)?.to_f32_vec(),
            Dtype::BF16 => self.cells::<bf16>(tensor, rows)?.to_f32_vec(),
            other => return Err(self.error(format!("it holds {other}, not F32, F16 or BF16"))),
        };
        // Without a short circuit, this runs in SIMD lanes.
        if !values.iter().fold(true, |all, value| all & value.is_finite()) {
            return Err(self.error("it holds values that are not finite"));
        }
        Ok(values)
    }

    fn cells<T: bytemuck::Pod>(
        &self,
        tensor: &Tensor,
        rows: Range<usize>,
    ) -> Result<Vec<T>, Error> {
        const { assert!(cfg!(target_endian = "little"), "safetensors files are little-endian") };
        let mut cells = vec![T::zeroed(); rows.len() * tensor.cols];
        let offset = tensor.start + (rows.start * tensor.cols * size_of::<T>()) as u64;
        self.read_at(offset, bytemuck::cast_slice_mut(&mut cells))?;
        Ok(cells)
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

/// Threads share the file's position, so they take turns.
#[cfg(not(unix))]
fn read_exact_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}
