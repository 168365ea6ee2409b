//! Files too large to predict at once.

use std::path::Path;

use mlc_data::{Dataset, ReadOptions, formats};

use crate::model::Model;

/// About this many scores make a batch, which keeps its arrays small and its threads busy.
const BATCH_SCORES: usize = 1 << 21;

impl Model {
    /// Reads a file as the training file was read, in batches for [`Model::predict_candidates`] or
    /// [`Model::evaluator`]. Memory does not grow with the file.
    ///
    /// The path `-` is standard input. From a pipe, each batch holds the rows that have arrived.
    /// A file with a row for each tag is read whole if its labels are wanted, as its rows are merged.
    ///
    /// # Errors
    /// Those of [`Schema::read`](mlc_data::Schema::read), here or from the iterator.
    pub fn read_batches<'a>(
        &'a self,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<impl Iterator<Item = Result<Dataset, mlc_data::Error>> + use<'a>, mlc_data::Error>
    {
        let scored = self.scorer.candidates().unwrap_or(self.label_names().len());
        let rows = (BATCH_SCORES / scored.max(1)).clamp(1 << 10, 1 << 13);
        let (schema, options) = (self.encoder().schema(), options.clone());
        options.validate()?;
        let for_file = options.for_file(Some(schema));
        let tables: Box<dyn Iterator<Item = _> + Send> =
            if schema.merges_rows() && !options.skip_labels {
                Box::new(std::iter::once(formats::read(path, &for_file)))
            } else {
                Box::new(formats::batches(path, &for_file, rows)?)
            };
        Ok(tables.map(move |table| {
            let table = table?;
            Ok(without_spacers(schema.apply(&table, &options)?, &table))
        }))
    }
}

/// Where rows have ids, a blank one only spaces the sheet. Elsewhere it keeps its position.
fn without_spacers(data: Dataset, table: &formats::Table) -> Dataset {
    if data.id_column().is_none() {
        return data;
    }
    let has_cells =
        |source: usize| (0..table.columns().len()).any(|col| !table.cell(source, col).is_null());
    let is_data = |&row: &usize| !data.id(row).is_empty() || has_cells(data.source_rows(row)[0]);
    let rows: Vec<usize> = (0..data.rows()).filter(is_data).collect();
    if rows.len() < data.rows() { data.select_rows(&rows) } else { data }
}
