//! The numeric matrices in a MATLAB file of version 5 to 7 (MathWorks, "MAT-File Format").

use std::io::Read;

use mlc_matrix::{Dense, Sparse};
use rayon::prelude::*;

use crate::error::ReadError;
use crate::limits;
use crate::numbers::Numbers;

const HEADER_BYTES: usize = 128;
const DOUBLE: u32 = 9;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;
const SPARSE_CLASS: u32 = 5;
const LAST_NUMERIC_CLASS: u32 = 15;
const COMPLEX_FLAG: u32 = 0x800;

/// A two-dimensional real variable.
pub(super) struct Variable {
    pub(super) name: String,
    /// MATLAB stores by column, so this is the transpose: one row for each of its columns.
    columns: Numbers,
}

impl Variable {
    /// Its rows and columns, as MATLAB shows it or else `turned`.
    pub(super) fn shape(&self, turned: bool) -> (usize, usize) {
        let (rows, cols) = (self.columns.cols(), self.columns.rows());
        if turned { (cols, rows) } else { (rows, cols) }
    }

    /// Its numbers, in that [`shape`](Self::shape).
    pub(super) fn numbers(&self, turned: bool) -> Numbers {
        match &self.columns {
            Numbers::Dense(dense) if !turned => Numbers::Dense(dense.transposed()),
            Numbers::Sparse(sparse) if !turned => Numbers::Sparse(sparse.transposed()),
            as_stored => as_stored.clone(),
        }
    }
}

fn damaged() -> ReadError {
    ReadError::new("the .mat file is cut short or damaged")
}

/// Every dense, sparse or logical matrix. Text, cells and structures are passed over.
pub(super) fn variables(bytes: &[u8]) -> Result<Vec<Variable>, ReadError> {
    if bytes.starts_with(b"MATLAB 7.3") {
        return Err(ReadError::new(
            "this is a version 7.3 (HDF5) .mat file; in MATLAB, write it again with save(..., '-v7')",
        ));
    }
    let big_endian = match bytes.get(HEADER_BYTES - 2..HEADER_BYTES) {
        Some(b"IM") => false,
        Some(b"MI") => true,
        _ => return Err(ReadError::new("this is not a .mat file of version 5, 6 or 7")),
    };
    let mut file = Elements { bytes: &bytes[HEADER_BYTES..], big_endian };
    let mut elements = Vec::new();
    while !file.bytes.is_empty() {
        elements.push(file.next()?);
    }
    // Each variable may unpack to its share of the limit, going by its packed size.
    let variable = |&(kind, content): &(u32, &[u8])| {
        let share =
            (limits::UNPACKED_BYTES as u64 * content.len() as u64).div_ceil(bytes.len() as u64);
        let unpacked;
        let (kind, content) = if kind == COMPRESSED {
            unpacked = unpack(content, share)?;
            Elements { bytes: &unpacked, big_endian }.next()?
        } else {
            (kind, content)
        };
        if kind == MATRIX { Elements { bytes: content, big_endian }.matrix() } else { Ok(None) }
    };
    let variables: Vec<_> = elements.par_iter().map(variable).collect();
    variables.into_iter().filter_map(Result::transpose).collect()
}

fn unpack(packed: &[u8], limit: u64) -> Result<Vec<u8>, ReadError> {
    let mut unpacked = Vec::new();
    let mut input = flate2::bufread::ZlibDecoder::new(packed).take(limit + 1);
    if input.read_to_end(&mut unpacked).map_err(|_| damaged())? as u64 > limit {
        return Err(limits::too_large(limits::UNPACKED_BYTES));
    }
    Ok(unpacked)
}

/// A run of tagged elements.
struct Elements<'a> {
    bytes: &'a [u8],
    big_endian: bool,
}

impl<'a> Elements<'a> {
    fn word(&mut self) -> Result<u32, ReadError> {
        let (&word, rest) = self.bytes.split_first_chunk().ok_or_else(damaged)?;
        self.bytes = rest;
        Ok(if self.big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
    }

    /// The next element's type and content.
    fn next(&mut self) -> Result<(u32, &'a [u8]), ReadError> {
        let tag = self.word()?;
        // Up to four bytes of content share eight with their tag.
        let (kind, length, padded) = match tag >> 16 {
            0 => {
                let length = self.word()? as usize;
                (tag, length, if tag == COMPRESSED { length } else { length.next_multiple_of(8) })
            }
            length => (tag & 0xffff, length as usize, 4),
        };
        let content = self.bytes.get(..length).ok_or_else(damaged)?;
        self.bytes = self.bytes.get(padded..).unwrap_or_default();
        Ok((kind, content))
    }

    fn numbers(&mut self) -> Result<Vec<f64>, ReadError> {
        let (kind, bytes) = self.next()?;
        self.convert(kind, bytes)
    }

    fn convert(&self, kind: u32, bytes: &[u8]) -> Result<Vec<f64>, ReadError> {
        macro_rules! all {
            ($type:ty) => {{
                let parse =
                    if self.big_endian { <$type>::from_be_bytes } else { <$type>::from_le_bytes };
                bytes.as_chunks().0.iter().map(|&number| parse(number) as f64).collect()
            }};
        }
        Ok(match kind {
            1 => all!(i8),
            2 => all!(u8),
            3 => all!(i16),
            4 => all!(u16),
            5 => all!(i32),
            6 => all!(u32),
            7 => all!(f32),
            DOUBLE => all!(f64),
            12 => all!(i64),
            13 => all!(u64),
            _ => return Err(damaged()),
        })
    }

    /// The variable that these elements make up, if it is a real matrix with any cells.
    fn matrix(mut self) -> Result<Option<Variable>, ReadError> {
        if self.bytes.is_empty() {
            return Ok(None);
        }
        let flags = *self.numbers()?.first().ok_or_else(damaged)? as u32;
        let class = flags & 0xff;
        if !(SPARSE_CLASS..=LAST_NUMERIC_CLASS).contains(&class) || flags & COMPLEX_FLAG != 0 {
            return Ok(None);
        }
        let [rows @ (1.0..), cols @ (1.0..)] = self.numbers()?[..] else { return Ok(None) };
        let (rows, cols) = (rows as usize, cols as usize);
        limits::check("rows or columns", rows.max(cols), limits::ROWS)?;
        let name = String::from_utf8_lossy(self.next()?.1).into_owned();
        let columns = if class == SPARSE_CLASS {
            Numbers::Sparse(self.sparse(rows, cols)?)
        } else {
            limits::check_dense(rows, cols)?;
            Numbers::Dense(Dense::from_vec(cols, rows, self.numbers()?).map_err(|_| damaged())?)
        };
        Ok(Some(Variable { name, columns }))
    }

    fn sparse(&mut self, rows: usize, cols: usize) -> Result<Sparse<f64>, ReadError> {
        let (indices, offsets) = (self.numbers()?, self.numbers()?);
        let stored = *offsets.last().ok_or_else(damaged)? as usize;
        let (kind, bytes) = self.next()?;
        // MATLAB tags the one-byte values of a logical matrix as doubles.
        let values =
            self.convert(if kind == DOUBLE && bytes.len() == stored { 2 } else { kind }, bytes)?;
        if offsets.len() != cols + 1 {
            return Err(damaged());
        }
        let mut columns = Sparse::new(rows);
        for &[start, end] in offsets.array_windows() {
            let span = start as usize..end as usize;
            let (indices, values) =
                indices.get(span.clone()).zip(values.get(span)).ok_or_else(damaged)?;
            let mut cells: Vec<_> = indices.iter().map(|&row| row as usize).zip(values).collect();
            cells.sort_by_key(|&(row, _)| row);
            if cells.array_windows().any(|[a, b]| a.0 == b.0)
                || cells.last().is_some_and(|last| last.0 >= rows)
            {
                return Err(damaged());
            }
            columns.push_row(cells.into_iter().map(|(row, &value)| (row as u32, value)));
        }
        Ok(columns)
    }
}
