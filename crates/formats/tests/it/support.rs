use std::path::{Path, PathBuf};

use mlc_formats::{Column, ReadOptions, Table, Values};

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)
}

pub(crate) fn expecting(names: &[&str]) -> ReadOptions {
    let expected_names = names.iter().map(|&name| name.to_owned()).collect();
    ReadOptions { expected_names, ..ReadOptions::default() }
}

pub(crate) fn parse(name: &str, text: &str) -> Table {
    mlc_formats::parse(text.as_bytes(), name, &ReadOptions::default()).unwrap()
}

pub(crate) fn refusal(name: &str, content: impl AsRef<[u8]>, options: &ReadOptions) -> String {
    mlc_formats::parse(content.as_ref(), name, options).unwrap_err().to_string()
}

/// Each row with `|` between its cells.
pub(crate) fn rows(table: &Table) -> Vec<String> {
    let cells = |row| (0..table.columns().len()).map(move |col| table.cell(row, col).to_string());
    (0..table.rows()).map(|row| cells(row).collect::<Vec<_>>().join("|")).collect()
}

/// The names, and then the [`rows`].
pub(crate) fn shown(table: &Table) -> Vec<String> {
    [vec![table.names().collect::<Vec<_>>().join("|")], rows(table)].concat()
}

pub(crate) fn texts(name: &str, cells: &[&str]) -> Column {
    Column::new(name, Values::Text(cells.iter().collect()))
}

/// The bytes of `table` with the `added` columns in a file of this name, and the notes.
pub(crate) fn written(table: &Table, added: &[Column], name: &str) -> (Vec<u8>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let notes = table.write_with(added, folder.path().join(name)).unwrap();
    (std::fs::read(folder.path().join(name)).unwrap(), notes)
}
