//! A file's bytes: opening it, unpacking it, and telling what it holds.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use crate::error::ReadError;
use crate::format::Format;
use crate::limits;

type Input<'a> = Box<dyn Read + Send + 'a>;

pub(super) struct Source<'a> {
    pub(super) input: Input<'a>,
    /// The first few bytes, which `input` still gives.
    magic: Vec<u8>,
    /// How many bytes are to come, if that is known.
    pub(super) size: Option<usize>,
    /// How many bytes may be read whole.
    pub(super) limit: usize,
    /// Whether a read may wait for another program.
    pub(super) is_pipe: bool,
}

impl<'a> Source<'a> {
    /// A file or, for `-`, standard input.
    pub(super) fn open(path: &Path) -> Result<Self, ReadError> {
        if path == "-" {
            return Self::new(Box::new(io::stdin()), None);
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Self::new(Box::new(file), metadata.is_file().then_some(metadata.len() as usize))
    }

    /// Unpacks `input` if it is gzip or bzip2.
    pub(super) fn new(input: Input<'a>, size: Option<usize>) -> Result<Self, ReadError> {
        let is_pipe = size.is_none();
        let (magic, input) = peek(input)?;
        let unpacked: Input<'a> = match magic[..] {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(input)),
            [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2::read::MultiBzDecoder::new(input)),
            _ => return Ok(Self { input, magic, size, limit: limits::FILE_BYTES, is_pipe }),
        };
        let (magic, input) = peek(unpacked)?;
        Ok(Self { input, magic, size: None, limit: limits::UNPACKED_BYTES, is_pipe })
    }

    /// The format, if the content is not text.
    pub(super) fn binary_format(&self) -> Result<Option<Format>, ReadError> {
        const KINDS: [(&[u8], Result<Format, &str>); 10] = [
            (b"MATLAB 5.0", Ok(Format::Mat)),
            (b"MATLAB 7.3", Ok(Format::Mat)),
            (b"PK\x03\x04", Ok(Format::Workbook)),
            (b"\xd0\xcf\x11\xe0", Ok(Format::Workbook)),
            (b"PAR1\x15", Ok(Format::Parquet)),
            (b"ARROW1\0", Err("an Arrow or Feather file; export it as Parquet")),
            (b"\x89HDF", Err("an HDF5 file; export it as CSV")),
            (b"\x93NUM", Err("a NumPy array; export it as CSV")),
            (b"\xfd7zX", Err("packed with xz; unpack it, or use gzip or bzip2")),
            (b"\x28\xb5\x2f\xfd", Err("packed with zstd; unpack it, or use gzip or bzip2")),
        ];
        let kind = KINDS.iter().find(|(magic, _)| self.magic.starts_with(magic));
        kind.map(|(_, kind)| kind.map_err(|kind| ReadError::new(format!("this is {kind}"))))
            .transpose()
    }

    pub(super) fn into_bytes(self) -> Result<Vec<u8>, ReadError> {
        limits::check_bytes(self.size.unwrap_or(0), self.limit)?;
        let mut bytes = Vec::with_capacity(self.size.unwrap_or(0) + 1);
        self.input.take(self.limit as u64 + 1).read_to_end(&mut bytes)?;
        limits::check_bytes(bytes.len(), self.limit)?;
        Ok(bytes)
    }
}

/// The first bytes, and all of `input` again. It waits for no more of a pipe than it must.
fn peek(mut input: Input<'_>) -> io::Result<(Vec<u8>, Input<'_>)> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic)?;
    if let b"MATL" | b"PAR1" | b"ARRO" = &magic[..] {
        input.by_ref().take(6).read_to_end(&mut magic)?;
    }
    Ok((magic.clone(), Box::new(Cursor::new(magic).chain(input))))
}
