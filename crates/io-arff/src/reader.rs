//! Reading a stream line by line.

use std::io::{BufRead, Read};

use foldhash::HashSet;

use crate::{Error, Header, MAX_LINE_BYTES, Problem, Row, RowParser};

/// Reads UTF-8 ARFF one row at a time, in memory that does not grow with the number of rows.
#[derive(Debug)]
pub struct Reader<R> {
    lines: Lines<R>,
    parser: RowParser,
}

impl<R: BufRead> Reader<R> {
    /// Reads the header.
    ///
    /// # Errors
    /// [`Error::Syntax`] with the line at fault, or [`Error::Io`].
    pub fn new(mut input: R) -> Result<Self, Error> {
        let (header, number) = Header::read(&mut input)?;
        let lines = Lines { input, buffer: Vec::new(), number };
        Ok(Self { lines, parser: RowParser::new(header) })
    }

    /// The relation name and attributes.
    pub fn header(&self) -> &Header {
        self.parser.header()
    }

    /// Reads the next row into `row`, or returns `false` at the end of the input.
    ///
    /// # Errors
    /// [`Error::Syntax`] with the line at fault, or [`Error::Io`].
    pub fn read_row(&mut self, row: &mut Row) -> Result<bool, Error> {
        while let Some((line, text)) = self.lines.next()? {
            if RowParser::is_row(text) {
                self.parser.parse(text, row).map_err(|problem| Error::Syntax { line, problem })?;
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Header {
    /// Reads up to and including the `@data` line, and returns that line's number too.
    ///
    /// Use this with a [`RowParser`] to parse the remaining lines in parallel.
    ///
    /// # Errors
    /// [`Error::Syntax`] with the line at fault, or [`Error::Io`].
    pub fn read(input: &mut impl BufRead) -> Result<(Self, usize), Error> {
        let mut lines = Lines { input, buffer: Vec::new(), number: 0 };
        let mut header = Self::default();
        let mut declared_on = Vec::new();
        while let Some((line, text)) = lines.next()? {
            let done = header.declare(text).map_err(|problem| Error::Syntax { line, problem })?;
            declared_on.resize(header.attributes.len(), line);
            if done {
                header.check_names(&declared_on)?;
                return Ok((header, line));
            }
        }
        Err(Error::Syntax { line: lines.number.max(1), problem: Problem::NoData })
    }

    fn check_names(&self, declared_on: &[usize]) -> Result<(), Error> {
        let mut seen = HashSet::default();
        seen.reserve(self.attributes.len());
        for (attribute, &line) in self.attributes.iter().zip(declared_on) {
            if !seen.insert(attribute.name.as_str()) {
                let problem = Problem::RepeatedAttribute(attribute.name.clone());
                return Err(Error::Syntax { line, problem });
            }
        }
        Ok(())
    }
}

#[derive(Debug)]
struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    number: usize,
}

impl<R: BufRead> Lines<R> {
    fn next(&mut self) -> Result<Option<(usize, &str)>, Error> {
        self.buffer.clear();
        let limit = MAX_LINE_BYTES as u64 + 1;
        if self.input.by_ref().take(limit).read_until(b'\n', &mut self.buffer)? == 0 {
            return Ok(None);
        }
        self.number += 1;
        let line = self.number;
        if self.buffer.len() > MAX_LINE_BYTES {
            return Err(Error::Syntax { line, problem: Problem::LineTooLong });
        }
        let text = str::from_utf8(&self.buffer)
            .map_err(|_| Error::Syntax { line, problem: Problem::NotUtf8 })?;
        Ok(Some((line, if line == 1 { text.trim_start_matches('\u{feff}') } else { text })))
    }
}
