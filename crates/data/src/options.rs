//! What a user can say about a file.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use mlc_formats::Format;

use crate::error::Error;
use crate::schema::{ColumnKind, Decimal, Schema, Untagged};
use crate::values::Reading;

/// How to read a file. The default works out everything that the file itself says.
///
/// Column names may differ from the file's in letter case, spaces, `_` and `-`. The name of a JSON
/// object stands for all the values in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// The label columns. ARFF falls back on a Mulan XML file beside it, then on MEKA's `-C`.
    pub labels: Option<LabelColumns>,
    /// The column that lists each row's tags, in place of `labels`. Several, as `a,b`, are merged.
    pub tags: Option<String>,
    /// What separates the tags in a cell. By default the cells show it.
    pub tag_separator: Option<String>,
    /// The column that identifies rows. By default, the first that looks like an identifier.
    pub id: Option<String>,
    /// The column whose value rows share if they must be held out together. It is not a feature.
    pub group: Option<String>,
    /// The column of dates or numbers that puts the rows in order of time. It is not a feature.
    pub time: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to read as free text.
    pub text: Vec<String>,
    /// Columns to read as categories.
    pub category: Vec<String>,
    /// Columns to read as numbers, even if they look like codes, dates or running numbers.
    pub numeric: Vec<String>,
    /// What a row with no positive label means. By default a blank list of tags is unknown, and
    /// explicit zeros or a LIBSVM row with no labels are negative.
    pub untagged: Option<Untagged>,
    /// Whether the first row of a CSV or TSV file is data. Its columns are then `1`, `2`, ….
    pub no_header: bool,
    /// The decimal mark, for a file whose numbers could be read either way.
    pub decimal: Option<Decimal>,
    /// The text encoding, such as `windows-1252`. By default UTF-8; a byte-order mark overrides it.
    pub encoding: Option<String>,
    /// The format. By default it follows from the file's name and content.
    pub format: Option<Format>,
    /// The sheet of a workbook. By default, the one that has the columns which the options name.
    pub sheet: Option<String>,
    /// Whether a file with no labels is accepted. It then has no label columns.
    pub allow_unlabelled: bool,
    /// Whether [`Schema::read`] leaves any labels unread, as for prediction. No rows are then merged.
    pub skip_labels: bool,
}

impl ReadOptions {
    /// Options that take the labels from the list of tags in `column`.
    pub fn with_tags(column: impl Into<String>) -> Self {
        Self { tags: Some(column.into()), ..Self::default() }
    }

    /// Options that take the labels from these columns.
    pub fn with_labels(labels: LabelColumns) -> Self {
        Self { labels: Some(labels), ..Self::default() }
    }

    /// Checks the options against each other.
    ///
    /// # Errors
    /// [`Error::Invalid`] if both `labels` and `tags` are set, the tag separator is empty, or the
    /// encoding is unknown.
    pub fn validate(&self) -> Result<(), Error> {
        if self.labels.is_some() && self.tags.is_some() {
            return Err(Error::Invalid("name either label columns or tags, not both".to_owned()));
        }
        if self.tag_separator.as_deref() == Some("") {
            return Err(Error::Invalid("the tag separator is empty".to_owned()));
        }
        Ok(self.for_file(None).validate()?)
    }

    /// The options with which to parse a file into a [`Table`](mlc_formats::Table), for
    /// [`Dataset::from_table`](crate::Dataset::from_table) or, given `trained`, for [`Schema::apply`].
    pub fn for_file(&self, trained: Option<&Schema>) -> mlc_formats::ReadOptions {
        let mut names: Vec<&str> = self.tags.iter().flat_map(|tags| split_names(tags)).collect();
        names.extend([&self.id, &self.group, &self.time].into_iter().flatten().map(String::as_str));
        if let Some(LabelColumns::Named(labels)) = &self.labels {
            names.extend(labels.iter().map(String::as_str));
        }
        let features = trained.into_iter().flat_map(Schema::features);
        let named = features.filter(|column| !matches!(column.kind, ColumnKind::Matrix { .. }));
        let feature_count = named.clone().count();
        names.extend(named.take(8).map(|column| column.name.as_str()));
        // Data could hold a number too.
        names.retain(|name| Reading::of(name).is_none());
        mlc_formats::ReadOptions {
            format: self.format,
            encoding: self.encoding.clone(),
            no_header: self.no_header || trained.is_some_and(|schema| schema.headerless.is_some()),
            sheet: self.sheet.clone(),
            single_column: feature_count == 1 && names.len() == 1,
            expected_names: names.into_iter().map(str::to_owned).collect(),
            expected_width: trained.map(Schema::numeric_width),
            keep_blank_rows: trained.is_some(),
        }
    }
}

/// The names in `a, b`.
pub(crate) fn split_names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}

/// Which columns are labels. It parses from `a,b`, `first:N`, `last:N` or `FILE.xml`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LabelColumns {
    /// The columns with these names. They stay in the file's order.
    Named(Vec<String>),
    /// This many columns at the start.
    First(usize),
    /// This many columns at the end.
    Last(usize),
    /// The columns that a Mulan XML file names.
    Xml(PathBuf),
}

impl FromStr for LabelColumns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = || {
            Error::Invalid(format!(
                "`{text}` is not of the form a,b or first:N or last:N or FILE.xml"
            ))
        };
        let count = |count: &str| count.trim().parse().ok().filter(|&n| n > 0).ok_or_else(invalid);
        if let Some(first) = text.strip_prefix("first:") {
            return count(first).map(Self::First);
        }
        if let Some(last) = text.strip_prefix("last:") {
            return count(last).map(Self::Last);
        }
        if Path::new(text).extension().is_some_and(|end| end.eq_ignore_ascii_case("xml")) {
            return Ok(Self::Xml(text.into()));
        }
        let names: Vec<_> = split_names(text).map(str::to_owned).collect();
        if names.is_empty() { Err(invalid()) } else { Ok(Self::Named(names)) }
    }
}

fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let found = choices.iter().find(|(name, _)| text.eq_ignore_ascii_case(name));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        Error::Invalid(format!("`{text}` is not one of {}", names.join(", ")))
    })
}

impl FromStr for Untagged {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choose(text, &[("unknown", Self::Unknown), ("negative", Self::Negative)])
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choose(text, &[("point", Self::Point), ("comma", Self::Comma)])
    }
}
