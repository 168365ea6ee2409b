//! The declarations above `@data`.

use std::sync::Arc;

use crate::Problem;
use crate::scanner::Scanner;

/// A file's relation name and attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The relation name, with any MEKA options.
    pub relation: String,
    /// The columns, in order.
    pub attributes: Vec<Attribute>,
}

/// One column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// The name, without quotes or escapes.
    pub name: String,
    /// What its values are.
    pub kind: Kind,
}

/// The type of an attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `numeric`, `real` or `integer`.
    Numeric,
    /// One of the listed values. Thousands of attributes often share one list.
    Nominal(Arc<[String]>),
    /// Any text.
    String,
    /// A date, with its Java pattern if one is declared. Values are passed on as text.
    Date(Option<String>),
}

impl Kind {
    /// A nominal type with these values.
    pub fn nominal(values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Nominal(values.into_iter().map(Into::into).collect())
    }
}

impl Header {
    /// Adds what `line` declares, and says whether it is the `@data` line.
    pub(crate) fn declare(&mut self, line: &str) -> Result<bool, Problem> {
        let mut scanner = Scanner::new(line);
        if scanner.peek_past(b',').is_none() {
            return Ok(false);
        }
        let start = scanner.clone();
        let keyword = scanner.token()?;
        if keyword.eq_ignore_ascii_case("@attribute") {
            let attribute = self.parse_attribute(&mut scanner)?;
            self.attributes.push(attribute);
        } else if keyword.eq_ignore_ascii_case("@relation") {
            self.relation = scanner.phrase()?.into_owned();
        } else if !keyword.eq_ignore_ascii_case("@data") {
            return Err(start.unexpected("@relation, @attribute or @data"));
        } else if self.attributes.is_empty() {
            return Err(start.unexpected("an @attribute"));
        } else if scanner.peek_past(b',').is_some() {
            return Err(scanner.unexpected("the first row on a line of its own"));
        } else {
            return Ok(true);
        }
        Ok(false)
    }

    fn parse_attribute(&self, scanner: &mut Scanner<'_>) -> Result<Attribute, Problem> {
        let name = scanner.token()?.into_owned();
        if scanner.eat(b'{') {
            return Ok(Attribute { name, kind: self.parse_nominal(scanner)? });
        }
        let start = scanner.clone();
        let word = scanner.token()?;
        // A range such as `[0,8]` may follow the type; it is advisory.
        let word = word.split(['[', '(']).next().unwrap_or_default();
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        let kind = if is("numeric") || is("real") || is("integer") {
            Kind::Numeric
        } else if is("string") {
            Kind::String
        } else if is("date") {
            Kind::Date(Some(scanner.phrase()?.into_owned()).filter(|pattern| !pattern.is_empty()))
        } else if is("relational") {
            return Err(Problem::Relational(name));
        } else {
            return Err(start.unexpected("numeric, string, date or a list in braces"));
        };
        Ok(Attribute { name, kind })
    }

    fn parse_nominal(&self, scanner: &mut Scanner<'_>) -> Result<Kind, Problem> {
        let commas = scanner.list_has_commas();
        let mut values = Vec::new();
        while !scanner.eat(b'}') {
            match scanner.peek() {
                None | Some(b'{') => return Err(scanner.unexpected("a value or `}`")),
                Some(b',') => _ = scanner.eat(b','),
                Some(_) if commas => values.push(scanner.phrase()?),
                Some(_) => values.push(scanner.token()?),
            }
        }
        Ok(match self.attributes.last().map(|previous| &previous.kind) {
            Some(same @ Kind::Nominal(previous)) if values[..] == previous[..] => same.clone(),
            _ => Kind::nominal(values),
        })
    }
}
