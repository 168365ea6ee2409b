//! Labels as cells that read back to them.

use mlc_formats::{Cell, Column, Format, Values};

use crate::dataset::Dataset;
use crate::read::{NO_TAGS, join_tags};
use crate::schema::ColumnKind;

impl Dataset {
    /// The labels as they are now, in the columns that they were read from, with a cell for each
    /// row of this data set. Of several tags columns, the first gets all the tags.
    ///
    /// In a row that has a known label, a tags column reads the unknown ones as no.
    pub fn label_columns(&self, format: Format) -> Vec<Column> {
        let tags =
            self.schema().names_of(&ColumnKind::Tags).enumerate().map(|(at, name)| match at {
                0 => Column::new(name, tag_cells(self, format)),
                _ => Column::new(name, Values::Cells(vec![Cell::Null; self.rows()])),
            });
        let labels = self.schema().names_of(&ColumnKind::Label).enumerate();
        tags.chain(labels.map(|(label, name)| Column::new(name, label_cells(self, label, format))))
            .collect()
    }
}

pub(super) fn label_cells(data: &Dataset, label: usize, format: Format) -> Values {
    let cells = (0..data.rows()).map(|row| data.labels.get(row, label));
    match format {
        Format::Jsonl | Format::Parquet => {
            Values::Cells(cells.map(|cell| cell.map_or(Cell::Null, Cell::Bool)).collect())
        }
        Format::Workbook => Values::Cells(
            cells.map(|cell| cell.map_or("?".into(), |yes| Cell::Int(yes.into()))).collect(),
        ),
        _ => Values::Text(
            cells.map(|cell| cell.map_or("?", |yes| if yes { "1" } else { "0" })).collect(),
        ),
    }
}

pub(super) fn tag_cells(data: &Dataset, format: Format) -> Values {
    let (labels, names) = (data.labels(), data.label_names());
    let has_lists = matches!(format, Format::Jsonl | Format::Parquet | Format::FastText);
    let cell = |row: usize| {
        let tags: Vec<&str> =
            labels.positives(row).iter().map(|&tag| &*names[tag as usize]).collect();
        match tags[..] {
            _ if !labels.is_labelled(row) => Cell::Null,
            _ if data.schema.tags.positions.is_some() => {
                let bit = |cell: Option<bool>| cell.map_or(Cell::Null, |yes| Cell::Int(yes.into()));
                Cell::List(labels.row(row).into_iter().map(bit).collect())
            }
            _ if has_lists => {
                Cell::List(tags.into_iter().map(|tag| tag.to_owned().into()).collect())
            }
            [] => NO_TAGS.into(),
            _ => join_tags(&tags).into(),
        }
    };
    Values::Cells((0..data.rows()).map(cell).collect())
}
