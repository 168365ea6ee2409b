//! A data set as a table for LIBSVM, which holds only known labels and numbers, and no names.

use std::sync::Arc;

use mlc_formats::{Declared, Format, Source, Table, counted};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::hint::{Hint, Note, OptionName};
use crate::schema::{ColumnKind, Unused};

pub(super) fn table(data: &Dataset, format: Format, notes: &mut Vec<Note>) -> Result<Table, Error> {
    check(data, format)?;
    let (numbers, has_header) = (&data.table.numbers, format == Format::Xc);
    let label_numbers = label_numbers(data.label_names(), has_header, notes);
    let is_lost =
        |kind: &ColumnKind| kind.is_kept_as_text() && *kind != ColumnKind::Unused(Unused::Ignored);
    for column in data.schema.columns.iter().filter(|column| is_lost(&column.kind)) {
        notes.push(Note::new(format!(
            "LIBSVM has no place for `{}`, which is not a feature",
            column.name
        )));
    }
    let has_index_zero = has_header || matches!(data.schema.matrix(), Some((0, _)));
    let block = if has_index_zero {
        numbers.clone()
    } else {
        let empty = std::iter::once(Source::Values(vec![0.0; data.rows()]));
        numbers
            .rearranged(&empty.chain((0..numbers.cols()).map(Source::Column)).collect::<Vec<_>>())
    };
    let list = |row| {
        data.labels.positives(row).iter().map(|&label| label_numbers[label as usize]).collect()
    };
    let (lists, count) =
        ((0..data.rows()).map(list).collect(), has_header.then_some(data.labels.cols()));
    let declared = Declared::Lists { lists, count, has_index_zero };
    Ok(Table::with_block(data.rows(), Vec::new(), Arc::new(block), declared)?)
}

fn check(data: &Dataset, format: Format) -> Result<(), Error> {
    if let Some((column, _)) = data.other_features().first() {
        let text = format!("LIBSVM holds only numbers, and `{}` is not numeric", column.name);
        let hint = Hint::new("to leave it out", OptionName::Ignore).with_value(&column.name);
        return Err(Error::Unusable(Note::new(text).with_hint(hint)));
    }
    let problem = match (data.labels.unknown_cells(), data.table.numbers.count_stored(f64::is_nan))
    {
        (0, 0) if data.table.numbers.cols() == 0 => "there are no features".to_owned(),
        (0, 0) => return Ok(()),
        (0, missing) => format!("LIBSVM would turn {} into 0", counted(missing, "missing value")),
        (unknown, _) => format!("LIBSVM has no mark for {}", counted(unknown, "unknown label")),
    };
    Err(Error::Unwritable { format, reason: format!("{problem}; ARFF and CSV can hold it") })
}

/// The labels' names if they are numbers that would read back alike, or else their positions.
fn label_numbers(names: &[String], has_header: bool, notes: &mut Vec<Note>) -> Vec<i64> {
    let positions: Vec<i64> = (0..names.len() as i64).collect();
    let number =
        |name: &String| name.parse::<i64>().ok().filter(|number| number.to_string() == *name);
    if let Some(numbers) = names.iter().map(number).collect::<Option<Vec<i64>>>()
        && (!has_header || numbers == positions)
    {
        return numbers;
    }
    let start: Vec<_> =
        names.iter().zip(0..5).map(|(name, number)| format!("{number} is `{name}`")).collect();
    let more = if names.len() > start.len() { ", and so on" } else { "" };
    notes.push(Note::new(format!("LIBSVM numbers the labels: {}{more}", start.join(", "))));
    positions
}
