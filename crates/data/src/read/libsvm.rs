//! Multi-label LIBSVM, with or without the Extreme Classification repository's header.

use foldhash::HashMap;
use mlc_io_arff::leading_number;
use rayon::prelude::*;

use super::Context;
use super::source::{numbered_lines, rows_per_job};
use crate::dataset::Origin;
use crate::error::{Fault, counted, quoted};
use crate::grid::{Grid, SparseGrid};
use crate::names::Names;

use crate::{Dataset, Format, Labels, limits};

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

/// What is known of the indices before the rows are read.
#[derive(Clone, Copy)]
enum Shape {
    Open,
    Declared(Header),
    Trained { first: usize, count: usize },
}

/// The rows of one job, with indices as the file has them.
struct Part {
    grid: SparseGrid,
    labels: Vec<i64>,
    label_ends: Vec<usize>,
    has_index_zero: bool,
    /// One more than the highest index, even if its value is 0.
    end: usize,
    /// How many values lie past the features of training.
    unknown: usize,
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

pub(super) fn read(text: &str, context: &Context<'_>) -> Result<Dataset, Fault> {
    let mut lines: Vec<_> = numbered_lines(text, 1)
        .filter(|(_, line)| !line.trim_ascii_start().starts_with('#'))
        .collect();
    let first = lines.iter().position(|(_, line)| !line.trim_ascii().is_empty());
    let header = first.and_then(|at| Some((at, Header::parse(without_comment(lines[at].1))?)));
    if let Some((at, _)) = header {
        lines.drain(..=at);
    }
    let header = header.map(|(_, header)| header);
    // A row with no labels and no features is a lone space, or a blank line that the header counts.
    if header.is_none_or(|header| header.rows != lines.len()) {
        lines.retain(|&(_, line)| line == " " || !line.trim_ascii().is_empty());
    }
    let shape = shape(header, lines.len(), context)?;
    let jobs = lines.par_chunks(rows_per_job(lines.len(), text.len()));
    let parts: Vec<_> = jobs.map(|lines| Part::parse(lines, shape)).collect();
    let parts: Vec<Part> = parts.into_iter().collect::<Result<_, _>>()?;

    let format = Some(if header.is_some() { Format::Xc } else { Format::Libsvm });
    let mut origin = Origin { format, labels_are_listed: true, ..Origin::default() };
    let labels = label_cells(&parts, lines.len(), header, &mut origin)?;
    let (first, count) = match shape {
        Shape::Declared(header) => (0, header.features),
        Shape::Trained { first, count } => (first, count),
        Shape::Open => {
            let first = usize::from(!parts.iter().any(|part| part.has_index_zero));
            (first, parts.iter().map(|part| part.end).max().unwrap_or(0).saturating_sub(first))
        }
    };
    if let unknown @ 1.. = parts.iter().map(|part| part.unknown).sum() {
        origin.notes.push(format!(
            "left out {} of features that training never saw",
            counted(unknown, "value")
        ));
    }
    let mut grid = SparseGrid::stacked(count, parts.into_iter().map(|part| part.grid).collect());
    grid.indices.iter_mut().for_each(|index| *index -= first as u32);
    Ok(Dataset::new(context.unnamed_table(Grid::Sparse(grid), first as u8), labels, origin))
}

fn shape(header: Option<Header>, rows: usize, context: &Context<'_>) -> Result<Shape, Fault> {
    if let Some(header) = header {
        limits::check("features", header.features, limits::FEATURE_INDEX)?;
        limits::check_labels(header.rows, header.labels)?;
        context.check_width(header.features)?;
        if header.rows != rows {
            return Err(Fault::new(format!(
                "the header promises {} rows, but there are {rows}",
                header.rows
            )));
        }
        return Ok(Shape::Declared(header));
    }
    match context.training.map(|training| training.numbers) {
        None => Ok(Shape::Open),
        Some(&Names::Numbered { first, count }) => {
            Ok(Shape::Trained { first: first.into(), count })
        }
        Some(Names::Listed(_)) => Err(Fault::new(
            "the model matches columns by name, and a LIBSVM file has no names; give it the format it was trained on",
        )),
    }
}

fn label_cells(
    parts: &[Part],
    rows: usize,
    header: Option<Header>,
    origin: &mut Origin,
) -> Result<Labels, Fault> {
    let mut column_of: HashMap<i64, usize> = match header {
        Some(header) => (0..header.labels as i64).map(|label| (label, 0)).collect(),
        None => HashMap::default(),
    };
    parts.iter().flat_map(|part| &part.labels).for_each(|&label| _ = column_of.insert(label, 0));
    limits::check_labels(rows, column_of.len())?;
    let mut numbers: Vec<i64> = column_of.keys().copied().collect();
    numbers.sort_unstable();
    column_of.extend(numbers.iter().copied().zip(0..));
    origin.layout.labels = numbers.iter().map(i64::to_string).collect();

    let mut labels = Labels::new(numbers.len());
    for part in parts {
        let mut start = 0;
        for &end in &part.label_ends {
            labels.push_tags(part.labels[start..end].iter().map(|label| column_of[label] as u32));
            start = end;
        }
    }
    Ok(labels)
}

impl Part {
    fn parse(lines: &[(usize, &str)], shape: Shape) -> Result<Self, Fault> {
        let (grid, labels, label_ends) = (SparseGrid::new(0), Vec::new(), Vec::new());
        let mut part = Self { grid, labels, label_ends, has_index_zero: false, end: 0, unknown: 0 };
        let mut entries = Vec::new();
        for &(line, text) in lines {
            let text = without_comment(text);
            let first_colon = memchr::memchr(b':', text.as_bytes());
            let split = first_colon
                .map_or(text.len(), |at| text[..at].rfind([' ', '\t']).map_or(0, |at| at + 1));
            (part.push_labels(&text[..split], shape))
                .and_then(|()| parse_features(&text[split..], &mut entries))
                .and_then(|()| part.push_features(&entries, shape))
                .map_err(|message| Fault::at(line, message))?;
        }
        Ok(part)
    }

    fn push_labels(&mut self, text: &str, shape: Shape) -> Result<(), String> {
        for word in text.split(',').map(str::trim_ascii).filter(|word| !word.is_empty()) {
            let label: i64 = (word.strip_suffix(".0").unwrap_or(word).parse()).map_err(|_| {
                format!(
                    "labels must be whole numbers with commas between them, but here is {}",
                    quoted(word)
                )
            })?;
            if let Shape::Declared(Header { labels, .. }) = shape
                && !(0..labels as i64).contains(&label)
            {
                return Err(format!(
                    "label {label} is not among the header's {labels}, which count from 0"
                ));
            }
            self.labels.push(label);
        }
        self.label_ends.push(self.labels.len());
        Ok(())
    }

    fn push_features(&mut self, mut entries: &[(usize, f64)], shape: Shape) -> Result<(), String> {
        if let (Some(&(lowest, _)), Some(&(highest, _))) = (entries.first(), entries.last()) {
            match shape {
                Shape::Declared(Header { features, .. }) if highest >= features => {
                    return Err(format!(
                        "feature {highest} is not among the header's {features}, which count from 0"
                    ));
                }
                Shape::Trained { first, .. } if lowest < first => {
                    return Err(
                        "here is a feature 0, but those of the training file counted from 1"
                            .to_owned(),
                    );
                }
                Shape::Trained { first, count } => {
                    let known = entries.partition_point(|&(index, _)| index < first + count);
                    self.unknown +=
                        entries[known..].iter().filter(|&&(_, value)| value != 0.0).count();
                    entries = &entries[..known];
                }
                _ => {}
            }
            self.has_index_zero |= lowest == 0;
            self.end = self.end.max(highest + 1);
        }
        entries.iter().for_each(|&(index, value)| self.grid.push(index, value));
        self.grid.end_row();
        Ok(())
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
