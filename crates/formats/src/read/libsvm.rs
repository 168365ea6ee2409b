//! Multi-label LIBSVM, with or without the Extreme Classification repository's header.

use std::sync::Arc;

use mlc_io_arff::leading_number;
use mlc_matrix::Sparse;
use rayon::prelude::*;

use super::text::{Chunk, numbered_lines, rows_per_job};
use crate::error::{ReadError, quoted};
use crate::format::Format;
use crate::limits;
use crate::numbers::Numbers;
use crate::table::{Declared, Table};

/// A first line of `rows features labels`.
#[derive(Clone, Copy)]
struct Header {
    rows: usize,
    features: usize,
    labels: usize,
}

impl Header {
    fn parse(line: &str) -> Option<Self> {
        let numbers: Vec<usize> =
            line.split_ascii_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let [rows, features, labels] = numbers[..] else { return None };
        Some(Self { rows, features, labels })
    }
}

fn without_comment(line: &str) -> &str {
    memchr::memchr(b'#', line.as_bytes()).map_or(line, |at| &line[..at]).trim_ascii()
}

/// Whether the first lines of `text` have the looks of this format.
pub(super) fn recognises(text: &str) -> bool {
    let lines: Vec<&str> =
        text.lines().map(without_comment).filter(|line| !line.is_empty()).take(10).collect();
    let rows =
        &lines[usize::from(lines.first().is_some_and(|line| Header::parse(line).is_some()))..];
    let is_row = |line: &&str| line.bytes().all(|byte| b"0123456789 \t,:.+-eEqid".contains(&byte));
    // `12:30,5` is a time in a CSV file.
    let is_feature = |word: &str| word.contains(':') && !word.contains(',');
    rows.iter().take(2).all(is_row)
        && rows.iter().any(|line| line.split_ascii_whitespace().next_back().is_some_and(is_feature))
}

pub(super) struct Parser {
    header: Option<Header>,
    /// The lines up to this one hold no rows.
    header_line: usize,
    rows: usize,
}

impl Parser {
    pub(super) fn start(chunk: &Chunk) -> Result<Option<Self>, ReadError> {
        let mut lines = numbered_lines(&chunk.text, chunk.first_line);
        let first = lines.find(|(_, text)| !without_comment(text).is_empty());
        let header =
            first.and_then(|(line, text)| Some((Header::parse(without_comment(text))?, line)));
        if let Some((header, _)) = header {
            limits::check("features", header.features, limits::FEATURE_INDEX)?;
        }
        let (header, header_line) = header.unzip();
        let parser = Self { header, header_line: header_line.unwrap_or(0), rows: 0 };
        Ok((first.is_some() || chunk.is_last).then_some(parser))
    }

    pub(super) fn parse(&mut self, chunk: &Chunk) -> Result<Table, ReadError> {
        let header = self.header;
        let lines = self.row_lines(chunk)?;
        let jobs = lines.par_chunks(rows_per_job(lines.len(), chunk.text.len()));
        let parts: Vec<_> = jobs.map(|lines| Part::parse(lines, header)).collect();
        let parts: Vec<Part> = parts.into_iter().collect::<Result<_, _>>()?;
        let highest = || parts.iter().map(|part| part.end).max().unwrap_or(0);
        let width = header.map_or_else(highest, |header| header.features);
        let has_index_zero = parts.iter().any(|part| part.has_index_zero);
        let (features, lists): (Vec<_>, Vec<_>) =
            parts.into_iter().map(|part| (part.features, part.lists)).unzip();
        let (lists, count) =
            (lists.into_iter().flatten().collect(), header.map(|header| header.labels));
        Ok(Table {
            rows: lines.len(),
            block: Some(Arc::new(Numbers::Sparse(Sparse::stacked(width, features)))),
            declared: Declared::Lists { lists, count, has_index_zero },
            lines: lines.iter().map(|&(line, _)| line).collect(),
            format: Some(if header.is_some() { Format::Xc } else { Format::Libsvm }),
            ..Table::default()
        })
    }

    /// A row with no labels and no features is a lone space, or a blank line that the header counts.
    fn row_lines<'a>(&mut self, chunk: &'a Chunk) -> Result<Vec<(usize, &'a str)>, ReadError> {
        let mut lines: Vec<_> = numbered_lines(&chunk.text, chunk.first_line)
            .filter(|&(line, text)| {
                line > self.header_line && !text.trim_ascii_start().starts_with('#')
            })
            .collect();
        if self.header.is_none_or(|header| self.rows + lines.len() > header.rows) {
            lines.retain(|&(_, text)| text == " " || !text.trim_ascii().is_empty());
        }
        self.rows += lines.len();
        match self.header {
            Some(Header { rows, .. }) if chunk.is_last && rows != self.rows => Err(ReadError::new(
                format!("the header promises {rows} rows, but there are {}", self.rows),
            )),
            _ => Ok(lines),
        }
    }
}

/// The rows of one job.
struct Part {
    features: Sparse<f64>,
    lists: Vec<Vec<i64>>,
    has_index_zero: bool,
    /// One more than the highest index, even if its value is 0.
    end: usize,
}

impl Part {
    fn parse(lines: &[(usize, &str)], header: Option<Header>) -> Result<Self, ReadError> {
        let features = Sparse::new(limits::FEATURE_INDEX + 1);
        let mut part = Self { features, lists: Vec::new(), has_index_zero: false, end: 0 };
        let mut entries = Vec::new();
        for &(line, text) in lines {
            part.push(without_comment(text), header, &mut entries)
                .map_err(|message| ReadError::at(line, message))?;
        }
        Ok(part)
    }

    fn push(
        &mut self,
        text: &str,
        header: Option<Header>,
        entries: &mut Vec<(usize, f64)>,
    ) -> Result<(), String> {
        let first_colon = memchr::memchr(b':', text.as_bytes());
        let split = first_colon
            .map_or(text.len(), |at| text[..at].rfind([' ', '\t']).map_or(0, |at| at + 1));
        let words = text[..split].split(',').map(str::trim_ascii).filter(|word| !word.is_empty());
        self.lists.push(words.map(|word| parse_label(word, header)).collect::<Result<_, _>>()?);
        parse_features(&text[split..], entries)?;
        if let (Some(&(lowest, _)), Some(&(highest, _))) = (entries.first(), entries.last()) {
            if let Some(Header { features, .. }) =
                header.filter(|header| highest >= header.features)
            {
                return Err(format!(
                    "feature {highest} is not among the header's {features}, which count from 0"
                ));
            }
            self.has_index_zero |= lowest == 0;
            self.end = self.end.max(highest + 1);
        }
        self.features.push_row(entries.iter().map(|&(index, value)| (index as u32, value)));
        Ok(())
    }
}

fn parse_label(word: &str, header: Option<Header>) -> Result<i64, String> {
    let label: i64 = word.strip_suffix(".0").unwrap_or(word).parse().map_err(|_| {
        format!(
            "labels must be whole numbers with commas between them, but here is {}",
            quoted(word)
        )
    })?;
    match header {
        Some(Header { labels, .. }) if !(0..labels as i64).contains(&label) => {
            Err(format!("label {label} is not among the header's {labels}, which count from 0"))
        }
        _ => Ok(label),
    }
}

/// Parses `index:value` pairs into `entries`, ascending.
fn parse_features(text: &str, entries: &mut Vec<(usize, f64)>) -> Result<(), String> {
    entries.clear();
    // A ranking file's query id is not a feature.
    let text = text
        .strip_prefix("qid:")
        .map_or(text, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    let mut rest = text.as_bytes().trim_ascii_start();
    while !rest.is_empty() {
        let (entry, after) = parse_feature(rest).ok_or_else(|| bad_feature(rest))?;
        entries.push(entry);
        rest = after.trim_ascii_start();
    }
    if !entries.is_sorted_by(|a, b| a.0 < b.0) {
        entries.sort_by_key(|&(index, _)| index);
        if let Some([(index, _), _]) = entries.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(format!("feature {index} is given twice"));
        }
    }
    Ok(())
}

#[inline]
fn parse_feature(bytes: &[u8]) -> Option<((usize, f64), &[u8])> {
    let (mut index, mut rest) = (0, bytes);
    while let [digit @ b'0'..=b'9', after @ ..] = rest
        && index <= limits::FEATURE_INDEX
    {
        (index, rest) = (10 * index + usize::from(digit - b'0'), after);
    }
    let valid_index = rest.len() < bytes.len() && index <= limits::FEATURE_INDEX;
    let (value, after) = match rest.strip_prefix(b":").filter(|_| valid_index)? {
        [digit @ b'0'..=b'9', b' ', after @ ..] => {
            return Some(((index, f64::from(digit - b'0')), after));
        }
        number => leading_number(number).map(|(value, length)| (value, &number[length..]))?,
    };
    (!value.is_infinite() && after.first().is_none_or(u8::is_ascii_whitespace))
        .then_some(((index, value), after))
}

fn bad_feature(rest: &[u8]) -> String {
    let word =
        String::from_utf8_lossy(rest.split(u8::is_ascii_whitespace).next().unwrap_or_default());
    match word.split_once(':').map(|(index, _)| (index, index.parse::<f64>())) {
        Some((index, Ok(number))) if number > limits::FEATURE_INDEX as f64 => {
            format!("feature index {index} is above the limit of {}", limits::FEATURE_INDEX)
        }
        _ => format!("expected a feature as index:value, but found {}", quoted(&word)),
    }
}
