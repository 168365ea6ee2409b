//! Notes for users, and hints at the option that would change an outcome.
//!
//! A library cannot know whether its user types `--tags` or `tags=`, so it says which option it
//! means and the front end spells it.

use std::fmt;

use serde::{Serialize, Serializer};

/// An option that a [`Hint`] points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is the option of that name")]
pub enum OptionName {
    Labels,
    Tags,
    TagSeparator,
    Id,
    Group,
    Time,
    Ignore,
    Text,
    Category,
    Numeric,
    Untagged,
    NoHeader,
    Decimal,
    Encoding,
    Format,
    Sheet,
    Method,
    Optimize,
    Threshold,
    Precision,
    Embed,
    Embedder,
    /// A method's setting, such as `missing`.
    Setting(&'static str),
}

impl OptionName {
    /// The name in snake case, as Rust's fields and Python's arguments have it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Labels => "labels",
            Self::Tags => "tags",
            Self::TagSeparator => "tag_separator",
            Self::Id => "id",
            Self::Group => "group",
            Self::Time => "time",
            Self::Ignore => "ignore",
            Self::Text => "text",
            Self::Category => "category",
            Self::Numeric => "numeric",
            Self::Untagged => "untagged",
            Self::NoHeader => "no_header",
            Self::Decimal => "decimal",
            Self::Encoding => "encoding",
            Self::Format => "format",
            Self::Sheet => "sheet",
            Self::Method => "method",
            Self::Optimize => "optimize",
            Self::Threshold => "threshold",
            Self::Precision => "precision",
            Self::Embed => "embed",
            Self::Embedder => "embedder",
            Self::Setting(name) => name,
        }
    }
}

/// A way out: "to read it as a category, use `category`".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// What the option would achieve or when it applies: "to read it as a category".
    pub purpose: String,
    /// The option to use.
    pub option: OptionName,
    /// The value to give it, if one is known.
    pub value: Option<String>,
}

impl Hint {
    /// A hint that leaves the option's value to the user.
    pub fn new(purpose: impl Into<String>, option: OptionName) -> Self {
        Self { purpose: purpose.into(), option, value: None }
    }

    /// The option that gets past a problem in parsing a file, if one does.
    pub fn for_syntax(problem: &mlc_formats::Problem) -> Option<Self> {
        use mlc_formats::Problem::{Encoding, HeaderLooksLikeData, Utf16, WhichSheet};
        Some(match problem {
            HeaderLooksLikeData => Self::new("if it is data", OptionName::NoHeader),
            Encoding { .. } => {
                Self::new("if Windows saved it in a Western language", OptionName::Encoding)
                    .with_value("windows-1252")
            }
            Utf16 => Self::new("if it is", OptionName::Encoding).with_value("utf-16le"),
            WhichSheet { .. } => Self::new("to choose one", OptionName::Sheet),
            _ => return None,
        })
    }

    /// The same hint, with the value to give.
    #[must_use]
    pub fn with_value(self, value: impl ToString) -> Self {
        Self { value: Some(value.to_string()), ..self }
    }

    /// The hint as a clause, in which `spell` writes the option and its value.
    pub fn spelled(&self, spell: impl Fn(OptionName, Option<&str>) -> String) -> String {
        format!("{}, use {}", self.purpose, spell(self.option, self.value.as_deref()))
    }
}

/// Spells the option as Rust's field is called.
impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(|option, value| match value {
            Some(value) => format!("`{}` = {value:?}", option.as_str()),
            None => format!("`{}`", option.as_str()),
        }))
    }
}

/// Something that was skipped or decided, which a user should hear of.
///
/// It displays and serialises as one sentence with its hints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// What happened. It names no option.
    pub text: String,
    /// The options that would change it.
    pub hints: Vec<Hint>,
}

impl Note {
    /// A note without hints.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), hints: Vec::new() }
    }

    /// The same note with one more hint.
    #[must_use]
    pub fn with_hint(mut self, hint: Hint) -> Self {
        self.hints.push(hint);
        self
    }

    /// The note and its hints as one sentence, in which `spell` writes each option and its value.
    pub fn spelled(&self, spell: impl Fn(OptionName, Option<&str>) -> String) -> String {
        let hints = self.hints.iter().map(|hint| format!("; {}", hint.spelled(&spell)));
        std::iter::once(self.text.clone()).chain(hints).collect()
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.hints.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
