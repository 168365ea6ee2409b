//! Writing ARFF that reads back to the same values.

use std::fmt::{self, Display, Write as _};
use std::io::Write;

use crate::scanner::ends_word;
use crate::{Error, Header, Kind, Problem, Shortest, Value};

/// Writes a header, then dense or sparse rows. Give it a buffered output.
#[derive(Debug)]
pub struct Writer<'a, W> {
    output: W,
    header: &'a Header,
    /// A row is put together here, so that one which does not fit leaves nothing behind.
    line: String,
}

impl<'a, W: Write> Writer<'a, W> {
    /// Writes `header`.
    ///
    /// # Errors
    /// [`Error::Io`].
    pub fn new(mut output: W, header: &'a Header) -> Result<Self, Error> {
        writeln!(output, "@relation {}\n", Quoted(&header.relation))?;
        for attribute in &header.attributes {
            write!(output, "@attribute {} ", Quoted(&attribute.name))?;
            match &attribute.kind {
                Kind::Numeric => writeln!(output, "numeric")?,
                Kind::String => writeln!(output, "string")?,
                Kind::Date(None) => writeln!(output, "date")?,
                Kind::Date(Some(pattern)) => writeln!(output, "date {}", Quoted(pattern))?,
                Kind::Nominal(values) => {
                    let values: Vec<_> = values.iter().map(|v| Quoted(v).to_string()).collect();
                    writeln!(output, "{{{}}}", values.join(","))?;
                }
            }
        }
        writeln!(output, "\n@data")?;
        Ok(Self { output, header, line: String::new() })
    }

    /// Writes a row with one value per attribute.
    ///
    /// # Errors
    /// [`Error::Unwritable`] if the values do not fit the header, or [`Error::Io`].
    pub fn write_dense<'v>(
        &mut self,
        values: impl IntoIterator<Item = Value<'v>>,
    ) -> Result<(), Error> {
        self.line.clear();
        let mut found = 0;
        for value in values {
            self.line.push_str(if found > 0 { "," } else { "" });
            self.push(found, value)?;
            found += 1;
        }
        let expected = self.header.attributes.len();
        if found < expected {
            return Err(Error::Unwritable(Problem::TooFewValues { found, expected }));
        }
        Ok(writeln!(self.output, "{}", self.line)?)
    }

    /// Writes a sparse row from values with their attributes' indices, ascending.
    ///
    /// # Errors
    /// [`Error::Unwritable`] if the values do not fit the header, or [`Error::Io`].
    pub fn write_sparse<'v>(
        &mut self,
        values: impl IntoIterator<Item = (usize, Value<'v>)>,
    ) -> Result<(), Error> {
        self.line.clear();
        let mut previous = None;
        for (index, value) in values {
            if previous >= Some(index) {
                return Err(Error::Unwritable(Problem::RepeatedIndex(index)));
            }
            let separator = if previous.replace(index).is_some() { "," } else { "" };
            _ = write!(self.line, "{separator}{index} ");
            self.push(index, value)?;
        }
        Ok(writeln!(self.output, "{{{}}}", self.line)?)
    }

    /// Flushes the output and hands it back.
    ///
    /// # Errors
    /// [`Error::Io`].
    pub fn finish(mut self) -> Result<W, Error> {
        self.output.flush()?;
        Ok(self.output)
    }

    fn push(&mut self, index: usize, value: Value<'_>) -> Result<(), Error> {
        let attributes = self.header.attributes.len();
        let attribute = (self.header.attributes.get(index))
            .ok_or(Error::Unwritable(Problem::IndexTooLarge { index, attributes }))?;
        // Writing to a `String` cannot fail.
        _ = match (value, &attribute.kind) {
            (Value::Missing, _) => write!(self.line, "?"),
            (Value::Number(number), Kind::Numeric) if number.is_finite() => {
                write!(self.line, "{}", Shortest(number))
            }
            (Value::Nominal(position), Kind::Nominal(values)) if position < values.len() => {
                write!(self.line, "{}", Quoted(&values[position]))
            }
            (Value::Text(text), Kind::String | Kind::Date(_)) => {
                write!(self.line, "{}", Quoted(text))
            }
            (_, kind) => {
                let (attribute, found) = (attribute.name.clone(), format!("{value:?}"));
                return Err(Error::Unwritable(match kind {
                    Kind::Numeric => Problem::NotANumber { attribute, found },
                    _ => Problem::UndeclaredValue { attribute, found },
                }));
            }
        };
        Ok(())
    }
}

/// Displays text as one token, in quotes if it needs them.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let special = |byte| ends_word(byte) || matches!(byte, b'\'' | b'"' | b'\\');
        if !matches!(self.0, "" | "?") && !self.0.bytes().any(special) {
            return f.write_str(self.0);
        }
        f.write_char('\'')?;
        for character in self.0.chars() {
            match character {
                '\n' | '\r' | '\t' | '\'' | '\\' => write!(f, "{}", character.escape_default())?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('\'')
    }
}
