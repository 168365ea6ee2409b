//! Everything in a data set but its labels: a grid of numbers and some columns of words.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use mlc_io_arff::Shortest;
use serde::{Deserialize, Serialize};

use crate::grid::Grid;
use crate::names::Names;
use crate::strings::Strings;

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(crate) numbers: Grid,
    pub(crate) number_names: Arc<Names>,
    /// For each column of `numbers` that is a yes/no column, how it spells no and yes.
    /// Empty if there are none.
    pub(crate) answers: Arc<[Option<Answers>]>,
    pub(crate) words: Vec<WordColumn>,
}

/// The word for no, then the word for yes.
pub(crate) type Answers = Arc<[String]>;

/// A column that is not numeric. An empty cell is a missing value.
#[derive(Clone, Debug)]
pub(crate) struct WordColumn {
    pub(crate) name: String,
    /// How many numeric columns come before it in the file.
    pub(crate) after: usize,
    pub(crate) content: Words,
}

#[derive(Clone, Debug)]
pub(crate) enum Words {
    Category(Category),
    Text(Strings),
    /// Kept so that it can be written again, but not learned from.
    Unused(Unused, Strings),
}

/// Why a column is not a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unused {
    Identifier,
    RowNumber,
    Date,
    Empty,
    Ignored,
}

impl Unused {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Identifier => "identifier, not used",
            Self::RowNumber => "running number, not used",
            Self::Date => "date or time, not used",
            Self::Empty => "empty, not used",
            Self::Ignored => "ignored",
        }
    }
}

/// Each row's value as a position in a list of levels.
#[derive(Clone, Debug)]
pub(crate) struct Category {
    pub(crate) levels: Arc<Strings>,
    pub(crate) codes: Vec<u32>,
    /// Whether the file declares the levels, so that `a` and `A` differ on purpose.
    pub(crate) declared: bool,
}

impl Category {
    pub(crate) const MISSING: u32 = u32::MAX;

    /// Levels are numbered as they first appear.
    pub(crate) fn from_cells<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let (mut levels, mut known) = (Strings::default(), HashMap::default());
        let mut codes = Vec::with_capacity(cells.size_hint().0);
        for cell in cells {
            // So many values in so few rows promise as many again, and growing the map is slow.
            if codes.len() == 1000 && known.len() > 950 {
                known.reserve(codes.capacity());
            }
            codes.push(match cell {
                "" => Self::MISSING,
                _ => *known.entry(cell).or_insert_with(|| {
                    levels.push(cell);
                    levels.len() as u32 - 1
                }),
            });
        }
        Self { levels: Arc::new(levels), codes, declared: false }
    }

    pub(crate) fn cell(&self, row: usize) -> &str {
        match self.codes[row] {
            Self::MISSING => "",
            code => self.levels.get(code as usize),
        }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.codes.len()).map(|row| self.cell(row))
    }

    /// How many rows have each level.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        for &code in self.codes.iter().filter(|&&code| code != Self::MISSING) {
            counts[code as usize] += 1;
        }
        counts
    }
}

impl Words {
    pub(crate) fn cell(&self, row: usize) -> &str {
        match self {
            Self::Category(category) => category.cell(row),
            Self::Text(cells) | Self::Unused(_, cells) => cells.get(row),
        }
    }

    fn select_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Category(category) => Self::Category(Category {
                levels: category.levels.clone(),
                codes: rows.iter().map(|&row| category.codes[row]).collect(),
                declared: category.declared,
            }),
            Self::Text(cells) => Self::Text(cells.select(rows)),
            Self::Unused(why, cells) => Self::Unused(*why, cells.select(rows)),
        }
    }
}

/// A column of a [`Table`], by its position among the numbers or among the words.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Column {
    Number(usize),
    Word(usize),
}

impl Table {
    /// A table of numbers alone, whose columns are numbered from `first`.
    pub(crate) fn numbered(numbers: Grid, first: u8) -> Self {
        let number_names = Arc::new(Names::Numbered { first, count: numbers.cols() });
        Self { numbers, number_names, answers: Arc::new([]), words: Vec::new() }
    }

    pub(crate) fn rows(&self) -> usize {
        self.numbers.rows()
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        let select = |WordColumn { name, after, content }: &WordColumn| WordColumn {
            name: name.clone(),
            after: *after,
            content: content.select_rows(rows),
        };
        Self {
            numbers: self.numbers.select_rows(rows),
            number_names: self.number_names.clone(),
            answers: self.answers.clone(),
            words: self.words.iter().map(select).collect(),
        }
    }

    /// The columns in the order of the file.
    pub(crate) fn columns(&self) -> Vec<Column> {
        let (mut columns, mut next) = (Vec::new(), 0);
        for (index, word) in self.words.iter().enumerate() {
            columns.extend((next..word.after).map(Column::Number));
            columns.push(Column::Word(index));
            next = word.after;
        }
        columns.extend((next..self.numbers.cols()).map(Column::Number));
        columns
    }

    pub(crate) fn name(&self, column: Column) -> Cow<'_, str> {
        match column {
            Column::Number(col) => self.number_names.get(col),
            Column::Word(index) => self.words[index].name.as_str().into(),
        }
    }

    pub(crate) fn answers(&self, col: usize) -> Option<&Answers> {
        self.answers.get(col)?.as_ref()
    }

    /// A cell as text, empty if it is missing.
    pub(crate) fn cell(&self, row: usize, column: Column) -> Cow<'_, str> {
        match column {
            Column::Word(index) => self.words[index].content.cell(row).into(),
            Column::Number(col) => match (self.numbers.get(row, col), self.answers(col)) {
                (value, _) if value.is_nan() => "".into(),
                (value, Some(answers)) => answers[value as usize].as_str().into(),
                (value, None) => Shortest(value).to_string().into(),
            },
        }
    }

    /// A column as text, whatever it was read as.
    pub(crate) fn cells(&self, column: Column) -> Cow<'_, Strings> {
        if let Column::Word(index) = column
            && let Words::Text(cells) | Words::Unused(_, cells) = &self.words[index].content
        {
            return Cow::Borrowed(cells);
        }
        Cow::Owned((0..self.rows()).map(|row| self.cell(row, column)).collect())
    }

    /// The names of the columns that are not features, by reason.
    pub(crate) fn unused(&self) -> BTreeMap<Unused, Vec<String>> {
        let mut unused = BTreeMap::<_, Vec<_>>::new();
        for column in &self.words {
            if let Words::Unused(why, _) = column.content {
                unused.entry(why).or_default().push(column.name.clone());
            }
        }
        unused
    }
}
