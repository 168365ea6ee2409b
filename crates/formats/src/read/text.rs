//! From bytes to text, whole or some lines at a time, within the limits.

use std::io::{ErrorKind, Read};
use std::sync::Arc;

use encoding_rs::{Decoder, DecoderResult, Encoding};

use super::source::Source;
use crate::error::{Problem, ReadError};
use crate::limits;
use crate::original::line_ends;

/// How much is read and decoded at once. It stays in the cache between the two.
const BLOCK_BYTES: usize = 128 << 10;
/// The text of one batch, unless a row needs more.
const BATCH_BYTES: usize = 4 << 20;

/// Whole lines of a file.
pub(super) struct Chunk {
    pub(super) text: Arc<String>,
    pub(super) first_line: usize,
    /// Whether the file ends with them. If not, their last row may be unfinished.
    pub(super) is_last: bool,
    /// Whether the file has a byte-order mark or is not UTF-8.
    pub(super) needs_mark: bool,
}

pub(super) struct TextReader<'a> {
    source: Source<'a>,
    decoder: Decoder,
    block: Vec<u8>,
    /// What is decoded, but not yet consumed.
    pending: String,
    /// The line on which `pending` starts.
    line: usize,
    /// The length of the last line, which is still open.
    open_line: usize,
    has_mark: Option<bool>,
    /// Whether lines end in a carriage return alone, as on old Macs.
    returns_only: Option<bool>,
    ended: bool,
}

impl<'a> TextReader<'a> {
    pub(super) fn new(source: Source<'a>, encoding: &'static Encoding) -> Self {
        Self {
            source,
            decoder: encoding.new_decoder(),
            block: vec![0; BLOCK_BYTES],
            pending: String::new(),
            line: 1,
            open_line: 0,
            has_mark: None,
            returns_only: None,
            ended: false,
        }
    }

    /// All the text. An endless line or stream is refused as soon as it shows.
    pub(super) fn whole(mut self) -> Result<Chunk, ReadError> {
        let size = self.source.size.unwrap_or(0);
        limits::check_bytes(size, self.source.limit)?;
        self.pending.reserve(size);
        let mut lines = 0;
        while !self.ended {
            let start = self.pending.len();
            self.read_block()?;
            limits::check_bytes(self.pending.len(), self.source.limit)?;
            lines += memchr::memchr_iter(b'\n', &self.pending.as_bytes()[start..]).count();
            // A header and a few comments are no rows.
            if lines > limits::ROWS + limits::ROWS / 1000 {
                return Err(ReadError::new(format!(
                    "there are more rows than the limit of {}",
                    limits::ROWS
                )));
            }
        }
        let text = std::mem::take(&mut self.pending);
        Ok(self.chunk(text, true))
    }

    /// The next lines, up to `most` of them, or from a pipe those that have arrived.
    ///
    /// They reach past the `known` bytes that proved too few. They stay until they are consumed.
    pub(super) fn lines(&mut self, most: usize, known: usize) -> Result<Chunk, ReadError> {
        if known > limits::LINE_BYTES {
            return Err(too_long(self.line));
        }
        let (mut end, mut searched, mut count) = (known, known, 0);
        loop {
            let fresh = memchr::memchr_iter(b'\n', &self.pending.as_bytes()[searched..]);
            // Too few bytes at least double, or else a long row would be parsed over and over.
            for line_end in fresh.map(|at| searched + at + 1) {
                (end, count) = (line_end, count + 1);
                if (count >= most || end >= BATCH_BYTES) && end >= 2 * known {
                    let is_last = self.ended && end == self.pending.len();
                    return Ok(self.chunk(self.pending[..end].to_owned(), is_last));
                }
            }
            if self.ended {
                return Ok(self.chunk(self.pending.clone(), true));
            }
            if self.source.is_pipe && count > 0 {
                return Ok(self.chunk(self.pending[..end].to_owned(), false));
            }
            // Line ends change once, when they turn out to be carriage returns.
            searched = if self.returns_only.is_some() { self.pending.len() } else { end };
            self.read_block()?;
        }
    }

    pub(super) fn consume(&mut self, bytes: usize) {
        self.line += line_ends(&self.pending.as_bytes()[..bytes]);
        self.pending.drain(..bytes);
    }

    fn chunk(&self, text: String, is_last: bool) -> Chunk {
        let needs_mark =
            self.has_mark == Some(true) || self.decoder.encoding() != encoding_rs::UTF_8;
        Chunk { text: Arc::new(text), first_line: self.line, is_last, needs_mark }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.line + line_ends(&self.pending.as_bytes()[..offset])
    }

    fn read_block(&mut self) -> Result<(), ReadError> {
        let count = match self.source.input.read(&mut self.block) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            count => count?,
        };
        self.ended = count == 0;
        let (bytes, start) = (&self.block[..count], self.pending.len());
        let is_first = self.has_mark.is_none();
        self.has_mark.get_or_insert_with(|| Encoding::for_bom(bytes).is_some());
        // The decoder touches all spare room, so it gets its own string and not the file's.
        let room = self.decoder.max_utf8_buffer_length_without_replacement(count);
        let mut text = String::with_capacity(room.unwrap_or(0));
        let (result, _) =
            self.decoder.decode_to_string_without_replacement(bytes, &mut text, self.ended);
        self.pending.push_str(&text);
        if is_first && text.bytes().take(2).any(|byte| byte == 0) {
            return Err(ReadError::Content(Some(1), Problem::Utf16));
        }
        if result != DecoderResult::InputEmpty {
            let problem = Problem::Encoding { tried: self.decoder.encoding().name() };
            return Err(ReadError::Content(Some(self.line_at(self.pending.len())), problem));
        }
        let first_end = memchr::memchr2(b'\n', b'\r', text.as_bytes());
        if self.open_line + first_end.unwrap_or(text.len()) > limits::LINE_BYTES {
            return Err(too_long(self.line_at(start)));
        }
        self.open_line = memchr::memrchr2(b'\n', b'\r', text.as_bytes())
            .map_or(self.open_line + text.len(), |end| text.len() - end - 1);
        self.normalise_line_ends(start, first_end.is_some());
        Ok(())
    }

    /// Turns carriage returns into line feeds, if a block's worth of text has no line feed.
    fn normalise_line_ends(&mut self, mut start: usize, has_line_end: bool) {
        if self.returns_only.is_none() && (has_line_end || self.ended) {
            if self.pending[start..].contains('\n') {
                self.returns_only = Some(false);
            } else if self.ended
                || self.pending.len() >= BLOCK_BYTES && !self.pending.ends_with('\r')
            {
                (self.returns_only, start) = (Some(true), 0);
            }
        }
        if self.returns_only == Some(true) {
            let normalised = self.pending.split_off(start).replace('\r', "\n");
            self.pending.push_str(&normalised);
        }
    }
}

fn too_long(line: usize) -> ReadError {
    ReadError::at(
        line,
        format!("the line is longer than the limit of {} MiB", limits::LINE_BYTES >> 20),
    )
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
