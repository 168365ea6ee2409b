//! One value of a table, with the type that its file gave it.

use std::borrow::Cow;
use std::sync::Arc;
use std::{fmt, iter};

use jiff::civil::{DateTime, Time};
use mlc_io_arff::Shortest;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One value. CSV has only [`Text`](Self::Text) and [`Null`](Self::Null).
///
/// It displays as a person would type it, with lists and objects as JSON.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell<'a> {
    /// A blank, an absent key, `null`, NaN or ARFF's `?`.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other number. It is never NaN.
    Float(f64),
    /// A date and time, in UTC if the file gave a zone.
    Date(DateTime),
    /// Text.
    Text(Cow<'a, str>),
    /// A list of 32-bit floats, such as an embedding.
    Vector(Cow<'a, [f32]>),
    /// Any other list.
    List(Arc<[Cell<'static>]>),
    /// Named values, in the file's order.
    Object(Arc<[(String, Cell<'static>)]>),
}

impl Cell<'_> {
    /// A [`Float`](Self::Float), or [`Null`](Self::Null) for NaN.
    #[inline]
    pub fn float(value: f64) -> Self {
        if value.is_nan() { Self::Null } else { Self::Float(value) }
    }

    /// Whether there is no value.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The text, if this is [`Text`](Self::Text).
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The number, if this is an [`Int`](Self::Int) or a [`Float`](Self::Float).
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    /// The same value, without copying it.
    #[inline]
    pub fn borrowed(&self) -> Cell<'_> {
        match self {
            Self::Text(text) => Cell::Text(Cow::Borrowed(text)),
            Self::Vector(values) => Cell::Vector(Cow::Borrowed(values)),
            other => other.clone(),
        }
    }

    /// The same value, borrowing nothing.
    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Null => Cell::Null,
            Self::Bool(value) => Cell::Bool(value),
            Self::Int(value) => Cell::Int(value),
            Self::Float(value) => Cell::Float(value),
            Self::Date(value) => Cell::Date(value),
            Self::Text(text) => Cell::Text(text.into_owned().into()),
            Self::Vector(values) => Cell::Vector(values.into_owned().into()),
            Self::List(items) => Cell::List(items),
            Self::Object(fields) => Cell::Object(fields),
        }
    }
}

impl<'a> Cell<'a> {
    /// The value as it displays. Text is not copied.
    #[inline]
    pub fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Null => "".into(),
            Self::Text(text) => text,
            other => other.to_string().into(),
        }
    }

    /// Without the space around its text. Text of space alone becomes [`Null`](Self::Null).
    #[inline]
    pub(crate) fn trimmed(self) -> Self {
        let text = match self {
            Self::Text(Cow::Borrowed(text)) => Cow::Borrowed(trim(text)),
            Self::Text(Cow::Owned(text)) => Cow::Owned(trim(&text).to_owned()),
            other => return other,
        };
        if text.is_empty() { Self::Null } else { Self::Text(text) }
    }
}

#[inline]
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(|c: char| {
            c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}')
        }),
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<u64> for Cell<'_> {
    /// A number too large for [`Int`](Self::Int) is an identifier, and keeps its digits as text.
    fn from(value: u64) -> Self {
        i64::try_from(value).map_or_else(|_| value.to_string().into(), Self::Int)
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => Shortest(*value).fmt(f),
            Self::Date(value) if value.time() == Time::midnight() => value.date().fmt(f),
            Self::Date(value) => value.fmt(f),
            Self::Text(text) => f.write_str(text),
            nested => f.write_str(&serde_json::to_string(nested).map_err(|_| fmt::Error)?),
        }
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Int(value) => serializer.serialize_i64(*value),
            Self::Float(value) => serializer.serialize_f64(*value),
            Self::Date(_) => serializer.collect_str(self),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Vector(values) => values.serialize(serializer),
            Self::List(items) => items[..].serialize(serializer),
            Self::Object(fields) => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Cell<'static> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CellVisitor)
    }
}

struct CellVisitor;

impl<'de> Visitor<'de> for CellVisitor {
    type Value = Cell<'static>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Cell::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Cell::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Cell::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Cell::float(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Cell::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        iter::from_fn(|| fields.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Cell::Object)
    }
}
