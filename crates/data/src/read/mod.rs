//! From a table of cells to a data set: infer a schema, then apply it.

mod align;
mod apply;
mod fields;
mod infer;
mod long_form;
mod margins;
mod misspellings;
mod named;
mod plain;
mod predictions;
mod roles;
mod tag_cell;
mod unnamed;

use std::path::Path;
use std::sync::Arc;

use mlc_formats::{Table, counted};

use crate::dataset::Dataset;
use crate::error::{Error, Fault};
use crate::hint::Note;
use crate::options::ReadOptions;
use crate::schema::Schema;

pub use self::predictions::Predictions;
pub(crate) use self::tag_cell::NO_TAGS;
pub use self::tag_cell::join_tags;

impl Dataset {
    /// Reads a file of any [`Format`](crate::Format), which may be packed with gzip or bzip2. The
    /// path `-` is standard input.
    ///
    /// To read a file for a trained model, use [`Encoder::read`](crate::Encoder::read).
    ///
    /// # Errors
    /// [`Error::Content`] with the line and the cause, [`Error::Io`], or [`Error::Invalid`] for
    /// options that contradict each other.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        options.validate()?;
        Self::from_table(&mlc_formats::read(path, &options.for_file(None))?, options)
    }

    /// Like [`Self::read`], for content that is already in memory and not packed.
    ///
    /// `name` stands for the path: in messages, for its extension, and to find a Mulan XML file.
    ///
    /// # Errors
    /// As [`Self::read`].
    pub fn parse(
        content: &[u8],
        name: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        options.validate()?;
        Self::from_table(&mlc_formats::parse(content, name, &options.for_file(None))?, options)
    }

    /// Infers the [`Schema`] of a table, such as a data frame or a file that has been parsed with
    /// [`ReadOptions::for_file`], and applies it. [`Self::source_rows`] leads back to the table.
    ///
    /// # Errors
    /// As [`Self::read`].
    pub fn from_table(table: &Table, options: &ReadOptions) -> Result<Self, Error> {
        if table.rows() == 0 {
            return Err(Fault::new("there are no rows of data").in_table(table));
        }
        let mut data = read(table, options, None)?;
        if data.origin.labels_are_listed {
            data.add_notes(misspellings::note(&data));
        }
        Ok(data)
    }
}

impl Schema {
    /// Reads a file with this schema's columns, in any order. It need not have labels.
    ///
    /// Anything set in `options` comes first. The path `-` is standard input.
    ///
    /// # Errors
    /// As [`Dataset::read`], and also if a feature that is not optional is absent.
    pub fn read(&self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset, Error> {
        options.validate()?;
        self.apply(&mlc_formats::read(path, &options.for_file(Some(self)))?, options)
    }

    /// Like [`Self::read`], for a table or one batch of a file.
    ///
    /// # Errors
    /// As [`Self::read`].
    pub fn apply(&self, table: &Table, options: &ReadOptions) -> Result<Dataset, Error> {
        read(table, options, Some(self))
    }
}

fn read(table: &Table, options: &ReadOptions, trained: Option<&Schema>) -> Result<Dataset, Error> {
    options.validate()?;
    let mut notes: Vec<Note> = table.notes().iter().map(Note::new).collect();
    let rows = margins::data_rows(table, &mut notes);
    let mut sources =
        (rows.len() < table.rows()).then(|| rows.clone().map(|row| vec![row]).collect::<Vec<_>>());
    let mut data = read_rows(table, sources.as_deref(), options, trained)?;

    if trained.is_none_or(Schema::merges_rows)
        && let Some(sets) = long_form::equal_rows(&data)
    {
        let labels = long_form::merged_labels(&data.labels, &sets);
        let in_table: Vec<Vec<usize>> =
            sets.iter().map(|set| set.iter().map(|row| rows.start + row).collect()).collect();
        // Rows that are merely alike repeat their tags too, or have no id.
        let tags_differ = 20 * labels.positive_cells() >= 19 * data.labels.positive_cells();
        // An id shows as such only once its repeats are gone.
        if labels.positive_cells() > labels.labelled_rows().len()
            && (tags_differ || options.id.is_some() || trained.is_some())
            && let Ok(mut merged) = read_rows(table, Some(&in_table), options, trained)
            && long_form::loses_nothing(&data, &merged)
        {
            let (before, after) = (data.rows(), counted(merged.rows(), "row"));
            notes.push(Note::new(format!(
                "the table has a row for each tag, so its {before} rows were merged into {after}"
            )));
            let schema = Arc::make_mut(&mut merged.schema);
            (schema.labels, schema.merges_rows) = (data.schema.labels.clone(), true);
            (data, sources) = (Dataset { labels, ..merged }, Some(in_table));
        }
    }
    if let Some(untagged) = data.schema.untagged {
        data = data.with_untagged(untagged);
    }
    let origin = Arc::make_mut(&mut data.origin);
    origin.notes.splice(..0, notes);
    (origin.format, origin.first_row, origin.sources) =
        (table.format(), table.first_row(), sources);
    Ok(data)
}

/// The data set of the first row of each of `sets`, or else of every row.
fn read_rows(
    table: &Table,
    sets: Option<&[Vec<usize>]>,
    options: &ReadOptions,
    trained: Option<&Schema>,
) -> Result<Dataset, Error> {
    let selected =
        sets.map(|sets| table.select_rows(&sets.iter().map(|set| set[0]).collect::<Vec<_>>()));
    let table = selected.as_ref().unwrap_or(table);
    let builder = match table.block() {
        Some(block) if table.columns().is_empty() => unnamed::read(table, block, options, trained),
        _ => named::read(table, options, trained),
    };
    Ok(builder.map_err(|fault| fault.in_table(table))?.assemble(table.rows()))
}
