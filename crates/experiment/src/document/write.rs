//! A document as files in a folder.

use std::path::Path;

use super::table::Value;
use super::{Block, Cell, Document, Table};
use crate::Error;
use crate::files::{self, Stored};

impl Stored for Document {
    const FORMAT: &'static str = "mlc-report";
    const VERSION: u32 = 1;
}

impl Document {
    /// Writes `report.md`, `report.tex`, `report.html` and `report.json` into `folder`, with each
    /// figure under `figures/` and each table under `tables/` as CSV at full precision.
    ///
    /// # Errors
    /// If a folder or file cannot be written.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        let folder = folder.as_ref();
        self.write_markdown(folder.join("report.md"))?;
        files::write_text(&folder.join("report.tex"), &self.to_latex())?;
        files::write_text(&folder.join("report.html"), &self.to_html())?;
        files::write_json(&folder.join("report.json"), self)?;
        self.blocks.iter().try_for_each(|block| match block {
            Block::Table(table) => files::write_csv(
                &folder.join(format!("tables/{}.csv", table.name)),
                &records(table),
            ),
            _ => Ok(()),
        })
    }

    /// Writes only the Markdown file, and its figures under `figures/` beside it.
    ///
    /// # Errors
    /// If a folder or file cannot be written.
    pub fn write_markdown(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        files::write_text(path, &self.to_markdown())?;
        self.blocks.iter().try_for_each(|block| match block {
            Block::Figure(figure) => {
                files::write_text(&path.with_file_name(figure.path()), figure.svg.as_str())
            }
            _ => Ok(()),
        })
    }
}

/// The header and the rows, with deviations in columns of their own.
fn records(table: &Table) -> Vec<Vec<String>> {
    let value = |cell: &Cell| match cell.value {
        Value::Number { value, .. } | Value::Probability(value) => value.to_string(),
        _ => cell.to_string(),
    };
    let deviation = |cell: &Cell| match cell.value {
        Value::Number { sd: Some(sd), .. } => sd.to_string(),
        _ => String::new(),
    };
    let mut records = vec![Vec::new(); table.rows.len() + 1];
    let mut add_column = |heading: String, fields: Vec<String>| {
        let column = std::iter::once(heading).chain(fields);
        records.iter_mut().zip(column).for_each(|(record, field)| record.push(field));
    };
    for (column, heading) in table.columns.iter().enumerate() {
        let cells = || table.rows.iter().map(|row| &row[column]);
        add_column(heading.clone(), cells().map(value).collect());
        let deviations: Vec<String> = cells().map(deviation).collect();
        if deviations.iter().any(|sd| !sd.is_empty()) {
            add_column(format!("{heading} sd"), deviations);
        }
    }
    records
}
