//! Putting a data set together from columns. Every reader ends here.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashSet;
use mlc_formats::{Cell, Numbers, Strings, quoted};
use mlc_matrix::{Dense, Rows};

use crate::dataset::{Dataset, Origin, Rest, check_labels};
use crate::error::Error;
use crate::labels::Labels;
use crate::number_columns::{NumberColumn, join};
use crate::schema::{Column, ColumnKind, DateOrder, Schema};
use crate::tag_lists::TagLists;
use crate::typed_table::{Category, Named, TypedTable};

/// Makes a [`Dataset`] of columns that are in memory. It infers nothing.
///
/// NaN and the empty string are missing values. Rows that are only to be predicted need no labels.
///
/// ```
/// let data = mlc_data::Dataset::builder()
///     .texts("subject", ["Wrong invoice", "Cannot log in", "Refund, please"])
///     .categories("channel", ["email", "chat", ""])
///     .numbers("spend", [1250.5, 8.25, f64::NAN])
///     .groups("customer", ["acme", "acme", "initech"])
///     .tags([Some(vec!["billing", "refund"]), Some(vec![]), None])
///     .build()?;
/// assert_eq!(data.label_names(), ["billing", "refund"]);
/// assert_eq!(data.labels().row(1), [Some(false); 2]); // It has no tags.
/// assert_eq!(data.labels().row(2), [None; 2]); // Nobody has tagged it yet.
/// # Ok::<(), mlc_data::Error>(())
/// ```
#[derive(Debug, Default)]
#[must_use]
pub struct DatasetBuilder<'a> {
    /// All but its columns.
    pub(crate) schema: Schema,
    pub(crate) columns: Vec<(Column, Values<'a>)>,
    /// What [`NumberColumn::InMatrix`] and [`Values::Matrix`] refer to.
    pub(crate) matrix: Option<Cow<'a, Numbers>>,
    pub(crate) labels: Option<Labels>,
    pub(crate) origin: Origin,
}

/// The values of one column of the schema.
#[derive(Debug)]
pub(crate) enum Values<'a> {
    Numbers(NumberColumn<'a>),
    /// Every column of the builder's matrix.
    Matrix,
    Category(Category),
    /// Free text, or a column that is not learned from.
    Text(Strings),
    Dates(Vec<f64>),
    Vectors(Dense),
    /// The times, and their cells as text.
    Times(Vec<f64>, Strings),
    /// A label or tags column, whose content is in the builder's labels.
    Labels,
}

impl Dataset {
    /// Starts a data set of columns that are in memory.
    pub fn builder<'a>() -> DatasetBuilder<'a> {
        DatasetBuilder::default()
    }

    /// A data set of numeric columns, named `x1`, `x2`, …, with labels named `1`, `2`, ….
    ///
    /// # Errors
    /// As [`DatasetBuilder::build`].
    pub fn from_rows(rows: Rows, labels: Labels) -> Result<Self, Error> {
        Self::builder().matrix(rows).numbered_labels(labels).build()
    }
}

impl<'a> DatasetBuilder<'a> {
    /// Adds a column of numbers.
    pub fn numbers(self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let values = NumberColumn::Double(values.into_iter().collect());
        self.with(name, ColumnKind::number(), Values::Numbers(values))
    }

    /// Adds dense or sparse numeric columns, named `x1`, `x2`, …. They are not copied or widened.
    pub fn matrix(self, rows: Rows) -> Self {
        self.any_matrix(Numbers::Single(rows), 1)
    }

    /// Like [`Self::matrix`], for values that need double precision until they are scaled.
    pub fn matrix_f64(self, rows: Dense<f64>) -> Self {
        self.any_matrix(Numbers::Dense(rows), 1)
    }

    pub(crate) fn any_matrix(mut self, numbers: Numbers, first: u8) -> Self {
        let kind = ColumnKind::Matrix { first, width: numbers.cols() };
        self.matrix = Some(Cow::Owned(numbers));
        self.with("x", kind, Values::Matrix)
    }

    /// Adds a column of categories.
    pub fn categories(self, name: &str, values: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let category = Category::from_cells(Strings::from_iter(values).iter());
        self.with(name, ColumnKind::CATEGORY, Values::Category(category))
    }

    /// Adds a column of free text.
    pub fn texts(self, name: &str, values: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.with(name, ColumnKind::Text, Values::Text(values.into_iter().collect()))
    }

    /// Adds a column of dates, in seconds since 1970.
    pub fn dates(self, name: &str, seconds: impl IntoIterator<Item = f64>) -> Self {
        let kind = ColumnKind::Date(DateOrder::Unambiguous);
        self.with(name, kind, Values::Dates(seconds.into_iter().collect()))
    }

    /// Adds a column of vectors, such as embeddings, with one in each row of `vectors`.
    pub fn vectors(self, name: &str, vectors: Dense) -> Self {
        self.with(name, ColumnKind::Vector { width: vectors.cols() }, Values::Vectors(vectors))
    }

    /// Names the rows.
    pub fn ids(self, name: &str, ids: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.with(name, ColumnKind::Id, Values::Text(ids.into_iter().collect()))
    }

    /// Says which rows must be held out together: those with the same value.
    pub fn groups(self, name: &str, groups: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.with(name, ColumnKind::Group, Values::Text(groups.into_iter().collect()))
    }

    /// Puts the rows in order of time, in any unit. None may be missing.
    pub fn times(self, name: &str, times: impl IntoIterator<Item = f64>) -> Self {
        let times = Vec::from_iter(times);
        let cells = times.iter().map(|&time| Cell::float(time).into_text()).collect();
        self.with(name, ColumnKind::Time(None), Values::Times(times, cells))
    }

    /// Sets the labels from each row's tags, or `None` for a row that nobody has tagged yet.
    ///
    /// The labels are sorted by name. Unlike in a file, tags that differ in any way are not merged.
    pub fn tags(
        mut self,
        rows: impl IntoIterator<Item = Option<impl IntoIterator<Item: AsRef<str>>>>,
    ) -> Self {
        let mut lists = TagLists::default();
        for tags in rows {
            let is_tagged = tags.is_some();
            tags.into_iter().flatten().for_each(|tag| lists.push(tag.as_ref()));
            lists.end_row(is_tagged);
        }
        let (names, labels) = lists.into_labels(str::to_owned);
        self.origin.labels_are_listed = true;
        self.labels(names, labels)
    }

    /// Sets the labels from a matrix of yes, no and unknown, with a name for each of its columns.
    pub fn labels(mut self, names: impl IntoIterator<Item: Into<String>>, labels: Labels) -> Self {
        self.schema.labels = names.into_iter().map(Into::into).collect();
        self.labels = Some(labels);
        self
    }

    pub(crate) fn numbered_labels(self, labels: Labels) -> Self {
        self.labels((1..=labels.cols()).map(|label| label.to_string()), labels)
    }

    fn with(mut self, name: &str, kind: ColumnKind, values: Values<'a>) -> Self {
        self.columns.push((Column::new(name, kind), values));
        self
    }

    /// The data set.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the columns differ in length, names repeat, a value is infinite, or a
    /// time is missing.
    pub fn build(self) -> Result<Dataset, Error> {
        let matrix_rows = self.matrix.as_ref().map(|matrix| matrix.rows());
        let lengths = self.columns.iter().map(|(_, values)| values.len().or(matrix_rows));
        let rows = lengths.clone().flatten().chain(self.labels.iter().map(Labels::rows)).next();
        let (rows, mut seen) = (rows.unwrap_or(0), HashSet::default());
        for ((column, values), length) in self.columns.iter().zip(lengths) {
            let problem = match (length, values.first_bad_row()) {
                _ if !seen.insert(&column.name) => "is given twice".to_owned(),
                (Some(own), _) if own != rows => {
                    format!("has {own} rows, but the first has {rows}")
                }
                (_, Some(row)) => format!("is not finite in row {}", row + 1),
                _ => continue,
            };
            return Err(Error::Invalid(format!("column {} {problem}", quoted(&column.name))));
        }
        if let Some(labels) = &self.labels {
            check_labels(&self.schema.labels, labels, rows)?;
        }
        if let Some(row) = self.matrix.as_deref().and_then(first_infinite_row) {
            return Err(Error::Invalid(format!("row {} holds an infinite value", row + 1)));
        }
        Ok(self.assemble(rows))
    }

    /// The data set, from columns that are known to be sound.
    pub(crate) fn assemble(self, rows: usize) -> Dataset {
        let Self { mut schema, columns, matrix, labels, mut origin } = self;
        let (mut numbers, mut rest) = (Vec::new(), Rest::default());
        let (mut categories, mut texts) = (Vec::new(), Vec::new());
        let (mut dates, mut vectors) = (Vec::new(), Vec::new());
        let only_matrix = columns.iter().all(|(_, values)| !matches!(values, Values::Numbers(_)))
            && columns.iter().any(|(_, values)| matches!(values, Values::Matrix));
        for (column, values) in columns {
            let name = || column.name.clone();
            match values {
                Values::Numbers(values) => numbers.push(values),
                Values::Matrix if !only_matrix => {
                    numbers.extend((0..column.kind.numeric_width()).map(NumberColumn::InMatrix));
                }
                Values::Category(values) => categories.push(Named { name: name(), values }),
                Values::Dates(values) => dates.push(Named { name: name(), values }),
                Values::Vectors(values) => vectors.push(Named { name: name(), values }),
                Values::Text(values) if column.kind.is_feature() => {
                    texts.push(Named { name: name(), values });
                }
                Values::Text(cells) => {
                    match column.kind {
                        ColumnKind::Id => origin.id = Some((name(), rest.kept.len())),
                        ColumnKind::Group => rest.groups = Some(group_numbers(&cells)),
                        _ => {}
                    }
                    rest.kept.push(cells);
                }
                Values::Times(times, cells) => {
                    rest.times = Some(times);
                    rest.kept.push(cells);
                }
                Values::Matrix | Values::Labels => {}
            }
            schema.columns.push(column);
        }
        let numbers = match matrix {
            Some(matrix) if only_matrix => matrix.into_owned(),
            matrix => join(rows, matrix, numbers),
        };
        Dataset {
            schema: Arc::new(schema),
            table: Arc::new(TypedTable { numbers, categories, texts, dates, vectors }),
            labels: labels.unwrap_or_else(|| Labels::filled(rows, 0, None)),
            rest: Arc::new(rest),
            origin: Arc::new(origin),
        }
    }
}

impl Values<'_> {
    fn len(&self) -> Option<usize> {
        match self {
            Self::Numbers(NumberColumn::Double(values)) => Some(values.len()),
            Self::Category(category) => Some(category.codes.len()),
            Self::Text(cells) | Self::Times(_, cells) => Some(cells.len()),
            Self::Dates(dates) => Some(dates.len()),
            Self::Vectors(vectors) => Some(vectors.rows()),
            _ => None,
        }
    }

    fn first_bad_row(&self) -> Option<usize> {
        match self {
            Self::Numbers(NumberColumn::Double(values)) => {
                values.iter().position(|value| value.is_infinite())
            }
            Self::Dates(dates) => dates.iter().position(|date| date.is_infinite()),
            Self::Times(times, _) => times.iter().position(|time| !time.is_finite()),
            Self::Vectors(vectors) => {
                vectors.iter_rows().position(|row| row.iter().any(|value| value.is_infinite()))
            }
            _ => None,
        }
    }
}

fn first_infinite_row(numbers: &Numbers) -> Option<usize> {
    (0..numbers.rows()).find(|&row| {
        let mut infinite = false;
        numbers.for_each_in_row(row, |_, value| infinite |= value.is_infinite());
        infinite
    })
}

/// Spellings of one name are one group, and each blank is a group of its own.
fn group_numbers(cells: &Strings) -> Vec<u32> {
    let Category { levels, codes, .. } = Category::from_cells(cells.iter());
    let folded: Strings = levels.iter().map(crate::spelling::fold).collect();
    let merged = Category::from_cells(folded.iter());
    let mut spare = merged.levels.len() as u32..;
    let group = |&code: &u32| match merged.codes.get(code as usize) {
        Some(&group) if group != Category::MISSING => Some(group),
        _ => spare.next(),
    };
    codes.iter().filter_map(group).collect()
}
