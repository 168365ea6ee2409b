//! Tables, and the layout that every renderer shares.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::stats::Summary;

/// Rows of cells under a caption and column headings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub(super) name: String,
    pub(super) caption: String,
    pub(super) columns: Vec<String>,
    pub(super) rows: Vec<Vec<Cell>>,
    grouped: bool,
}

impl Table {
    /// A table with no rows; `name` gives its CSV file's name.
    pub fn new(
        name: &str,
        caption: impl Into<String>,
        columns: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self {
            name: name.into(),
            caption: caption.into(),
            columns,
            rows: Vec::new(),
            grouped: false,
        }
    }

    /// Shows neighbouring rows with the same first cell as a group, with that cell written once.
    #[must_use]
    pub fn grouped(self) -> Self {
        Self { grouped: true, ..self }
    }

    /// Starts the caption with `Table number.`
    #[must_use]
    pub fn numbered(self, number: usize) -> Self {
        Self { caption: format!("Table {number}. {}", self.caption), ..self }
    }

    /// Adds a row, filled up with blanks if it is short. A longer one adds untitled columns.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut row: Vec<Cell> = cells.into_iter().collect();
        if row.len() > self.columns.len() {
            self.columns.resize(row.len(), String::new());
            self.rows.iter_mut().for_each(|earlier| earlier.resize(row.len(), Cell::text("")));
        }
        row.resize(self.columns.len(), Cell::text(""));
        self.rows.push(row);
    }

    /// Whether a column holds numbers, and so is aligned to the right.
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| !matches!(row[column].value, Value::Text(_)))
    }

    /// The rows as they are shown, group by group, with a repeated first cell left blank.
    pub(super) fn groups(&self) -> impl Iterator<Item = Vec<Vec<Cell>>> {
        self.rows.chunk_by(|a, b| !self.grouped || a.first() == b.first()).map(|group| {
            let mut rows = group.to_vec();
            if self.grouped {
                let repeats = rows.iter_mut().skip(1).filter_map(|row| row.first_mut());
                repeats.for_each(|cell| *cell = Cell::text(""));
            }
            rows
        })
    }
}

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    #[serde(flatten)]
    pub(super) value: Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) bold: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Value {
    Text(String),
    Number { value: f64, sd: Option<f64>, decimals: usize },
    Probability(f64),
    Failed(String),
}

impl Cell {
    fn plain(value: Value) -> Self {
        Self { value, bold: false }
    }

    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::plain(Value::Text(text.into()))
    }

    /// A whole number.
    pub fn count(count: usize) -> Self {
        Self::number(count as f64, 0)
    }

    /// A number, shown with `decimals` digits after the point and stored in full.
    pub fn number(value: f64, decimals: usize) -> Self {
        Self::plain(Value::Number { value, sd: None, decimals })
    }

    /// `mean ± sd`, or a dash where there is nothing to summarise.
    pub fn summary(summary: Option<Summary>, decimals: usize) -> Self {
        match summary {
            Some(Summary { mean, sd }) => Self::plain(Value::Number { value: mean, sd, decimals }),
            None => Self::text("–"),
        }
    }

    /// A p-value, shown as `< 0.001` below that.
    pub fn p_value(p: f64) -> Self {
        Self::plain(Value::Probability(p))
    }

    /// A few words that stand where a number could not be computed.
    pub fn failed(text: impl Into<String>) -> Self {
        Self::plain(Value::Failed(text.into()))
    }

    /// The same cell in bold.
    #[must_use]
    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    /// Sets in bold the best of the numbers in `cells`, and any that reads the same once rounded.
    /// A number without a rival is left as it is.
    pub fn mark_best(cells: &mut [Self], higher_is_better: bool) {
        let sign = if higher_is_better { 1.0 } else { -1.0 };
        let merit = |cell: &Self| match cell.value {
            Value::Number { value, decimals, .. } => {
                format!("{:.decimals$}", sign * value).parse::<f64>().ok()
            }
            _ => None,
        };
        let merits: Vec<f64> = cells.iter().filter_map(merit).collect();
        if merits.len() > 1 {
            let best = merits.into_iter().reduce(f64::max);
            cells.iter_mut().for_each(|cell| cell.bold |= merit(cell) == best);
        }
    }

    /// The cell's text in two parts: all but the deviation, and ` ± sd` or nothing.
    pub(super) fn parts(&self) -> (String, String) {
        match self.value {
            Value::Text(ref text) | Value::Failed(ref text) => (text.clone(), String::new()),
            Value::Number { value, sd, decimals } => (
                format!("{value:.decimals$}"),
                sd.map(|sd| format!(" ± {sd:.decimals$}")).unwrap_or_default(),
            ),
            Value::Probability(p) if p < 0.001 => ("< 0.001".into(), String::new()),
            Value::Probability(p) => (format!("{p:.3}"), String::new()),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, deviation) = self.parts();
        write!(f, "{value}{deviation}")
    }
}
