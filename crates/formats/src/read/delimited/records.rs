//! Splitting delimited text into records, without copying it.
//!
//! General CSV parsers let a stray quote swallow the rows after it without a word, and do not see a
//! quote after `, `. Here a quote opens a cell only if a quote also closes that cell.

use crate::read::text::Chunk;

/// The offset of a byte, and what is wrong there. Its line is only counted if it is reported.
pub(super) type SyntaxError = (usize, String);

/// Among tabs, a quote that stays open for this long is not waited for.
const STRAY_QUOTE_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Records<'a> {
    bytes: &'a [u8],
    separator: u8,
    /// Whether the text ends here. If not, a quote that is still open may yet be closed.
    is_last: bool,
    /// Where the next record starts.
    pub(super) at: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(chunk: &'a Chunk, separator: u8, at: usize) -> Self {
        Self { bytes: chunk.text.as_bytes(), separator, is_last: chunk.is_last, at }
    }

    /// Appends the next record's bounds, as [`Delimited`](crate::original::Delimited) holds them, or returns
    /// `false` if the text holds no further record whole.
    pub(super) fn read(&mut self, bounds: &mut Vec<u32>) -> Result<bool, SyntaxError> {
        let (bytes, mut at) = (self.bytes, self.at);
        if at >= bytes.len() {
            return Ok(false);
        }
        let before = bounds.len();
        bounds.push(at as u32);
        loop {
            let stop =
                memchr::memchr3(b'\n', b'\r', b'"', &bytes[at..]).map_or(bytes.len(), |i| at + i);
            self.push_separators(at, stop, bounds);
            at = stop + 1;
            if bytes.get(stop) != Some(&b'"') {
                bounds.push(at as u32);
                self.at = at + usize::from(bytes[stop..].starts_with(b"\r\n"));
                return Ok(true);
            }
            let cell_start = bounds[bounds.len() - 1] as usize;
            if bytes[cell_start..stop].iter().rev().all(|&byte| byte == b' ') {
                let Some(after) = self.after_quoted(stop)? else {
                    bounds.truncate(before);
                    return Ok(false);
                };
                at = after;
            }
        }
    }

    /// Looks at eight bytes at a time, since numeric cells are too short for `memchr` to pay.
    #[inline]
    fn push_separators(&self, start: usize, end: usize, bounds: &mut Vec<u32>) {
        const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
        let (words, rest) = self.bytes[start..end].as_chunks::<8>();
        let mut after = start as u32 + 1;
        for &word in words {
            let differences = u64::from_le_bytes(word) ^ u64::from_le_bytes([self.separator; 8]);
            // The high bit of each byte that is zero.
            let mut matches = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
            while matches != 0 {
                bounds.push(after + matches.trailing_zeros() / 8);
                matches &= matches - 1;
            }
            after += 8;
        }
        bounds.extend(
            rest.iter().zip(after..).filter(|&(&byte, _)| byte == self.separator).map(|(_, at)| at),
        );
    }

    /// Where to go on after the quote that starts a cell: past its closing quote or, if it turns
    /// out to be part of the text, just past itself. `None` if only later text can tell.
    fn after_quoted(&self, open: usize) -> Result<Option<usize>, SyntaxError> {
        let bytes = self.bytes;
        let mut at = open + 1;
        let close = loop {
            match memchr::memchr(b'"', &bytes[at..]).map(|found| at + found) {
                Some(quote) if bytes.get(quote + 1) == Some(&b'"') => at = quote + 2,
                found => break found,
            }
        };
        // Many programs write tab-separated text with no quoting at all.
        let raw_tabs = self.separator == b'\t';
        if close.is_none() && !self.is_last && !(raw_tabs && bytes.len() - open > STRAY_QUOTE_BYTES)
        {
            return Ok(None);
        }
        let ends_cell = close.is_some_and(|close| {
            let next = bytes[close + 1..].iter().find(|&&byte| byte != b' ');
            next.is_none_or(|&byte| byte == self.separator || matches!(byte, b'\n' | b'\r'))
        });
        let end = close.unwrap_or(bytes.len());
        let spans_lines = || close.is_none() || bytes[open..end].contains(&b'\n');
        if ends_cell && !(raw_tabs && spans_lines() && self.are_whole_rows(open, end)) {
            Ok(Some(end + 1))
        } else if raw_tabs || !spans_lines() {
            Ok(Some(open + 1))
        } else {
            let message = "a quote opens a cell here, but none closes it; \
                           a quote inside a quoted cell must be doubled";
            Err((open, message.to_owned()))
        }
    }

    /// Whether every line from that of `start` to that of `end` has equally many separators.
    fn are_whole_rows(&self, start: usize, end: usize) -> bool {
        let first = memchr::memrchr(b'\n', &self.bytes[..start]).map_or(0, |at| at + 1);
        let last =
            memchr::memchr(b'\n', &self.bytes[end..]).map_or(self.bytes.len(), |at| end + at);
        let lines = self.bytes[first..last].split(|&byte| byte == b'\n');
        let mut counts = lines.map(|line| memchr::memchr_iter(self.separator, line).count());
        counts.next().is_some_and(|first| first > 0 && counts.all(|count| count == first))
    }
}
