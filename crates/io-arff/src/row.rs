//! Data lines, dense or sparse.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::scanner::{Scanner, ends_word};
use crate::{Header, Kind, Problem};

/// One value of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// `?`
    Missing,
    /// A finite number.
    Number(f64),
    /// A position in the attribute's list of values.
    Nominal(usize),
    /// The value of a string or date attribute.
    Text(&'a str),
}

/// A [`Value`] that borrows nothing, so that a [`Row`] can be reused.
#[derive(Clone, Copy, Debug)]
enum Cell {
    Missing,
    Number(f64),
    Nominal(usize),
    Text(usize),
}

/// A parsed data line. Reuse one for a whole file, and reading allocates nothing per row.
#[derive(Clone, Debug, Default)]
pub struct Row {
    cells: Vec<(usize, Cell)>,
    text: String,
    text_spans: Vec<Range<usize>>,
    weight: Option<f64>,
    sparse: bool,
}

impl Row {
    /// Each value on the line with its attribute's index, ascending.
    ///
    /// An attribute that a sparse row leaves out is 0 if it is numeric, and has its *first declared
    /// value* if it is nominal.
    #[inline]
    pub fn values(&self) -> impl ExactSizeIterator<Item = (usize, Value<'_>)> {
        self.cells.iter().map(|&(index, cell)| {
            let value = match cell {
                Cell::Missing => Value::Missing,
                Cell::Number(number) => Value::Number(number),
                Cell::Nominal(position) => Value::Nominal(position),
                Cell::Text(span) => Value::Text(&self.text[self.text_spans[span].clone()]),
            };
            (index, value)
        })
    }

    /// Whether the line was in braces.
    pub fn is_sparse(&self) -> bool {
        self.sparse
    }

    /// The instance weight, if the line ends in one.
    pub fn weight(&self) -> Option<f64> {
        self.weight
    }

    fn push_text(&mut self, text: &str) -> Cell {
        self.text_spans.push(self.text.len()..self.text.len() + text.len());
        self.text.push_str(text);
        Cell::Text(self.text_spans.len() - 1)
    }
}

/// How one attribute's values are recognised.
#[derive(Clone, Debug)]
enum Decoder {
    Number,
    /// `{0,1}`, which is most of a bag of words.
    Bit,
    /// A few plain words, quicker to try in turn than to hash.
    Few(Arc<[String]>),
    Many(Box<HashMap<String, usize>>),
    Text,
}

impl Decoder {
    fn new(kind: &Kind) -> Self {
        let plain = |value: &String| {
            !value.is_empty()
                && !value.starts_with(['?', '\'', '"'])
                && !value.bytes().any(ends_word)
        };
        match kind {
            Kind::Numeric => Self::Number,
            Kind::String | Kind::Date(_) => Self::Text,
            Kind::Nominal(values) if values[..] == ["0", "1"] => Self::Bit,
            Kind::Nominal(values) if values.len() <= 8 && values.iter().all(plain) => {
                Self::Few(values.clone())
            }
            Kind::Nominal(values) => {
                Self::Many(Box::new(values.iter().cloned().zip(0..).collect()))
            }
        }
    }

    fn position(&self, value: &str) -> Option<usize> {
        match self {
            Self::Bit => ["0", "1"].iter().position(|&bit| bit == value),
            Self::Few(values) => values.iter().position(|declared| declared == value),
            Self::Many(positions) => positions.get(value).copied(),
            Self::Number | Self::Text => None,
        }
    }
}

/// Parses data lines against a header. It holds no position, so threads can share one.
#[derive(Clone, Debug)]
pub struct RowParser {
    header: Header,
    decoders: Vec<Decoder>,
}

impl RowParser {
    /// A parser for the rows under `header`.
    pub fn new(header: Header) -> Self {
        let decoders = header.attributes.iter().map(|column| Decoder::new(&column.kind)).collect();
        Self { header, decoders }
    }

    /// The header that rows are checked against.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Whether `line` holds a row, and is not blank or a comment.
    pub fn is_row(line: &str) -> bool {
        Scanner::new(line).peek().is_some()
    }

    /// Parses `line` into `row`.
    ///
    /// # Errors
    /// The [`Problem`] with the line, if it is not a row under this header.
    pub fn parse(&self, line: &str, row: &mut Row) -> Result<(), Problem> {
        let scanner = &mut Scanner::new(line);
        row.cells.clear();
        row.text.clear();
        row.text_spans.clear();
        row.sparse = scanner.eat(b'{');
        if row.sparse {
            self.parse_sparse(scanner, row)?;
        } else {
            self.parse_dense(scanner, row)?;
        }
        row.weight = parse_weight(scanner)?;
        match scanner.peek() {
            None => Ok(()),
            Some(_) if row.sparse => Err(scanner.unexpected("the end of the row")),
            Some(_) => Err(Problem::TooManyValues { expected: self.decoders.len() }),
        }
    }

    fn parse_dense(&self, scanner: &mut Scanner<'_>, row: &mut Row) -> Result<(), Problem> {
        let expected = self.decoders.len();
        for index in 0..expected {
            let cell = match scanner.peek() {
                None | Some(b'{') => return Err(Problem::TooFewValues { found: index, expected }),
                Some(b',') => Cell::Missing,
                Some(_) => self.parse_cell(index, scanner, row)?,
            };
            row.cells.push((index, cell));
            scanner.eat(b',');
        }
        Ok(())
    }

    fn parse_sparse(&self, scanner: &mut Scanner<'_>, row: &mut Row) -> Result<(), Problem> {
        let attributes = self.decoders.len();
        while !scanner.eat(b'}') {
            let index = scanner.index().ok_or_else(|| scanner.unexpected("an index or `}`"))?;
            if index >= attributes {
                return Err(Problem::IndexTooLarge { index, attributes });
            }
            if matches!(scanner.peek(), None | Some(b',' | b'}')) {
                return Err(scanner.unexpected("a value after the index"));
            }
            let cell = self.parse_cell(index, scanner, row)?;
            row.cells.push((index, cell));
            scanner.eat(b',');
        }
        scanner.eat(b',');
        if !row.cells.is_sorted_by(|a, b| a.0 < b.0) {
            row.cells.sort_by_key(|&(index, _)| index);
            if let Some(pair) = row.cells.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                return Err(Problem::RepeatedIndex(pair[0].0));
            }
        }
        Ok(())
    }

    /// Bare numbers and plain words, which are nearly all values, are read in place.
    #[inline(always)]
    fn parse_cell(
        &self,
        index: usize,
        scanner: &mut Scanner<'_>,
        row: &mut Row,
    ) -> Result<Cell, Problem> {
        let bare = match &self.decoders[index] {
            Decoder::Number => scanner.number().map(Cell::Number),
            Decoder::Bit => scanner.bit().map(Cell::Nominal),
            Decoder::Few(values) => {
                values.iter().position(|value| scanner.eat_word(value)).map(Cell::Nominal)
            }
            Decoder::Many(_) | Decoder::Text => None,
        };
        bare.map_or_else(|| self.parse_token(index, scanner, row), Ok)
    }

    #[inline(never)]
    fn parse_token(
        &self,
        index: usize,
        scanner: &mut Scanner<'_>,
        row: &mut Row,
    ) -> Result<Cell, Problem> {
        if scanner.eat_word("?") {
            return Ok(Cell::Missing);
        }
        let attribute = || self.header.attributes[index].name.clone();
        let decoder = &self.decoders[index];
        // Where commas separate the values, a bare value may hold spaces.
        let mut ahead = scanner.clone();
        let phrase = ahead.phrase()?;
        let separated = scanner.follows(b',') || ahead.eat(b',') || ahead.peek() == Some(b'}');
        let whole = match decoder {
            Decoder::Text => separated,
            _ => decoder.position(&phrase).is_some(),
        };
        let token = if whole { scanner.phrase()? } else { scanner.token()? };
        match decoder {
            Decoder::Text => Ok(row.push_text(&token)),
            Decoder::Number => match fast_float2::parse::<f64, _>(token.trim()) {
                Ok(number) if number.is_nan() => Ok(Cell::Missing),
                Ok(number) if number.is_finite() => Ok(Cell::Number(number)),
                _ => Err(Problem::NotANumber { attribute: attribute(), found: token.into() }),
            },
            _ => decoder
                .position(&token)
                // Data frames write the 1 of `{0,1}` as `1.0`.
                .or_else(|| decoder.position(token.strip_suffix(".0")?))
                .map(Cell::Nominal)
                .ok_or_else(|| Problem::UndeclaredValue {
                    attribute: attribute(),
                    found: phrase.into(),
                }),
        }
    }
}

fn parse_weight(scanner: &mut Scanner<'_>) -> Result<Option<f64>, Problem> {
    if !scanner.eat(b'{') {
        return Ok(None);
    }
    let start = scanner.clone();
    match scanner.peek().and_then(|_| scanner.number()) {
        Some(weight) if scanner.eat(b'}') => Ok(Some(weight)),
        _ => Err(start.unexpected("a weight in braces")),
    }
}
