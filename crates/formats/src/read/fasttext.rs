//! fastText's format: a line of text for each row, with its labels as `__label__` words.

use super::options::ReadOptions;
use super::text::{Chunk, numbered_lines};
use crate::cell::Cell;
use crate::column::{Column, Values};
use crate::format::{FASTTEXT_PREFIX, Format};
use crate::strings::Strings;
use crate::table::{Declared, Table};

/// Whether the first line starts or ends with a label. A table's column may hold such words too,
/// but then its header has none.
pub(super) fn recognises(text: &str) -> bool {
    let mut words = text.trim_start().lines().next().unwrap_or_default().split_whitespace();
    [words.next(), words.next_back()].iter().flatten().any(|word| word.starts_with(FASTTEXT_PREFIX))
}

/// The columns `text` and `labels`. The list of a line without labels is null.
pub(super) fn parse(chunk: &Chunk, options: &ReadOptions) -> Table {
    let (mut texts, mut labels, mut lines) = (Strings::default(), Vec::new(), Vec::new());
    let (mut words, mut found) = (String::new(), Vec::new());
    for (line, text) in numbered_lines(&chunk.text, chunk.first_line) {
        if text.trim().is_empty() && !options.keep_blank_rows {
            continue;
        }
        words.clear();
        for piece in text.split_inclusive(char::is_whitespace) {
            match piece.strip_prefix(FASTTEXT_PREFIX) {
                Some(label) => found.push(Cell::from(label.trim_end().to_owned())),
                None => words.push_str(piece),
            }
        }
        texts.push(words.trim());
        labels.push(if found.is_empty() {
            Cell::Null
        } else {
            Cell::List(found.drain(..).collect())
        });
        lines.push(line);
    }
    Table {
        rows: lines.len(),
        columns: vec![
            Column::new("text", Values::Text(texts)),
            Column::new("labels", Values::Cells(labels)),
        ],
        declared: Declared::Tags(1),
        lines,
        format: Some(Format::FastText),
        ..Table::default()
    }
}
