//! Which mark is the decimal one, where a column's own cells do not show it.

use mlc_formats::quoted;

use super::guess::{Evidence, Marks};
use crate::error::{Fault, Problem};
use crate::hint::{Hint, Note, OptionName};
use crate::schema::{Column, ColumnKind, Decimal};

/// Gives each column of numbers its mark: its own, or else the user's, the file's, the training
/// file's, or the one that goes with the separator. Where even that leaves doubt, it is the user's
/// to say. Returns the file's separator and mark, if it has one.
pub(super) fn settle(
    evidence: &Evidence<'_, '_>,
    columns: &mut [Column],
    marks: &[Marks],
    notes: &mut Vec<Note>,
) -> Result<Option<(char, Decimal)>, Fault> {
    let separator = evidence.table.separator().unwrap_or(',');
    let plain = evidence.plain.shows_point.then_some(Decimal::Point);
    let mut all = plain.into_iter().chain(marks.iter().filter_map(|marks| marks.shown));
    let shown = all.next().filter(|&first| all.all(|mark| mark == first));
    let of_file = evidence.options.decimal.or(shown);
    let trained = evidence.trained.and_then(|trained| trained.decimal);
    let trained = trained.filter(|&(then, _)| then == separator).map(|(_, mark)| mark);

    let mut chosen = of_file;
    for (column, marks) in columns.iter_mut().zip(marks) {
        let ColumnKind::Number(style) = &mut column.kind else { continue };
        let (None, Some((row, cell, reading))) = (marks.shown, &marks.ambiguous) else {
            style.decimal = marks.shown.unwrap_or_default();
            continue;
        };
        let written = if cell.contains([',', '，']) { Decimal::Comma } else { Decimal::Point };
        let usual = separator == ',' || separator != ';' && written == Decimal::Point;
        let hint = |mark, name| {
            let purpose = format!("for {}", reading.value(mark));
            Hint::new(purpose, OptionName::Decimal).with_value(name)
        };
        let [point, comma] = [hint(Decimal::Point, "point"), hint(Decimal::Comma, "comma")];
        style.decimal = match of_file.or(trained).or(usual.then_some(Decimal::Point)) {
            Some(mark) => mark,
            // The wrong mark would only scale such a column.
            None if evidence.trained.is_none() && marks.all_ambiguous => {
                let (name, cell, value) = (&column.name, quoted(cell), reading.value(written));
                let note = Note::new(format!("in `{name}`, {cell} was read as {value}"));
                notes.push(note.with_hint(if written == Decimal::Point { comma } else { point }));
                written
            }
            None => {
                let readings =
                    [Decimal::Point, Decimal::Comma].map(|mark| reading.value(mark).to_string());
                let (column, cell) = (column.name.clone(), cell.clone());
                let problem = Problem::Ambiguous { column, cell, readings: readings.into() };
                return Err(Fault::from(problem).in_row(*row).with_hints([point, comma]));
            }
        };
        chosen.get_or_insert(style.decimal);
    }
    Ok(chosen.map(|mark| (separator, mark)))
}
