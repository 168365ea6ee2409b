//! From a path to text: opening, unpacking and decoding, within the limits.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;

use crate::error::Fault;
use crate::{Error, limits};

/// The content of a file or, for `-`, of standard input, unpacked if it is gzip or bzip2.
pub(super) fn load(path: &Path) -> Result<Vec<u8>, Error> {
    let failed = |source| Error::Io { action: "read", path: path.to_owned(), source };
    let (mut input, size): (Box<dyn Read>, u64) = if path == "-" {
        (Box::new(io::stdin().lock()), 0)
    } else {
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        (Box::new(file), size)
    };
    if size > limits::FILE_BYTES as u64 {
        return Err(too_large(limits::FILE_BYTES).in_file(path));
    }
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic).map_err(failed)?;
    let input = magic.as_slice().chain(input);
    let (input, limit): (Box<dyn Read>, usize) = match magic[..] {
        [0x1f, 0x8b, ..] => {
            (Box::new(flate2::read::MultiGzDecoder::new(input)), limits::UNPACKED_BYTES)
        }
        [b'B', b'Z', b'h', b'1'..=b'9'] => {
            (Box::new(bzip2::read::MultiBzDecoder::new(input)), limits::UNPACKED_BYTES)
        }
        _ => (Box::new(input), limits::FILE_BYTES),
    };
    read_within(input, size as usize, limit).map_err(failed)?.map_err(|fault| fault.in_file(path))
}

/// Reads block by block, so that an endless line or stream is refused as soon as it shows.
fn read_within(
    mut input: impl Read,
    size: usize,
    limit: usize,
) -> io::Result<Result<Vec<u8>, Fault>> {
    const BLOCK: u64 = 1 << 20;
    let mut bytes = Vec::with_capacity(size + 1);
    let mut line_start = 0;
    loop {
        let start = bytes.len();
        if input.by_ref().take(BLOCK).read_to_end(&mut bytes)? == 0 {
            return Ok(Ok(bytes));
        }
        if let Some(end) = memchr::memrchr2(b'\n', b'\r', &bytes[start..]) {
            line_start = start + end + 1;
        }
        if bytes.len() - line_start > limits::LINE_BYTES && !super::mat_file::is_mat(&bytes) {
            let limit = limits::LINE_BYTES >> 20;
            let message = format!("the line is longer than the limit of {limit} MiB");
            return Ok(Err(Fault::at(line_of(&bytes, line_start), message)));
        }
        if bytes.len() > limit {
            return Ok(Err(too_large(limit)));
        }
    }
}

pub(super) fn too_large(limit: usize) -> Fault {
    Fault::new(format!("the content is larger than the limit of {} GiB", limit.div_ceil(1 << 30)))
}

/// The physical line, from 1, of the byte at `offset`.
pub(super) fn line_of(bytes: &[u8], offset: usize) -> usize {
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..offset]);
    1 + ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}

/// The text of a file, or an error that says what kind of file it is instead.
pub(super) fn decode<'a>(
    bytes: &'a [u8],
    encoding: &'static Encoding,
) -> Result<Cow<'a, str>, Fault> {
    const NOT_TEXT: [(&[u8], &str); 7] = [
        (b"PK\x03\x04", "a spreadsheet workbook or zip archive; save or unpack it as CSV"),
        (b"\xd0\xcf\x11\xe0", "an Excel 97 workbook; save it as CSV"),
        (b"PAR1\x15", "a Parquet file; export it as CSV"),
        (b"\x89HDF", "an HDF5 file; export it as CSV"),
        (b"\x93NUMPY", "a NumPy array; export it as CSV"),
        (b"\xfd7zXZ", "packed with xz; unpack it, or use gzip or bzip2"),
        (b"\x28\xb5\x2f\xfd", "packed with zstd; unpack it, or use gzip or bzip2"),
    ];
    if let Some((_, kind)) = NOT_TEXT.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        return Err(Fault::new(format!("this is {kind}")));
    }
    let (text, used, malformed) = encoding.decode(bytes);
    if text.bytes().take(2).any(|byte| byte == 0) {
        return Err(Fault::at(
            1,
            "this is not UTF-8 text; if it is UTF-16, pass --encoding utf-16le",
        ));
    }
    if malformed {
        let line = line_of(text.as_bytes(), text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        let message = format!(
            "the text is not valid {}; name its encoding with --encoding, such as windows-1252",
            used.name()
        );
        return Err(Fault::at(line, message));
    }
    if text.len() > limits::FILE_BYTES {
        return Err(too_large(limits::FILE_BYTES));
    }
    // Old Macs end lines with a carriage return alone.
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n").into() })
}

/// Each line of `text` with its number, counting from `first`.
pub(super) fn numbered_lines(
    text: &str,
    first: usize,
) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let unfinished = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    (first..).zip(ends.chain(unfinished).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line.strip_suffix('\r').unwrap_or(line)
    }))
}

/// How many of the `rows` in `bytes` of text make one parallel job.
pub(super) fn rows_per_job(rows: usize, bytes: usize) -> usize {
    const JOB_BYTES: usize = 48 << 10;
    rows.div_ceil(bytes.div_ceil(JOB_BYTES).max(1)).max(1)
}

/// Splits the cells of a matrix with `rows` rows into one piece for each job, even with no columns.
pub(super) fn pieces<T>(mut cells: &mut [T], rows: usize, per_job: usize) -> Vec<&mut [T]> {
    let width = cells.len() / rows.max(1);
    let piece = |_| cells.split_off_mut(..cells.len().min(per_job * width)).unwrap_or_default();
    (0..rows.div_ceil(per_job)).map(piece).collect()
}
