//! Labels that have a yes/no column each.

use std::ops::Range;

use mlc_formats::{Cell, Numbers, Table, Values, quoted};
use rayon::prelude::*;

use crate::error::Fault;
use crate::hint::{Hint, OptionName};
use crate::labels::Labels;
use crate::read::fields::Field;
use crate::spelling::{is_missing, label_value};

/// The labels in `fields`. Among `ticks`, a blank says no if its row has a yes.
pub(super) fn read(table: &Table, fields: &[&Field<'_>], ticks: bool) -> Result<Labels, Fault> {
    let in_block = InBlock::new(table, fields)?;
    let read_rows = |rows: Range<usize>| match &in_block {
        Some(block) => block.read(rows, fields),
        None => read_cells(table, rows, fields, ticks),
    };
    let step = (1_usize << 16).div_ceil(fields.len().max(1));
    let starts = (0..table.rows()).into_par_iter().step_by(step);
    let parts: Vec<_> =
        starts.map(|start| read_rows(start..table.rows().min(start + step))).collect();
    let mut labels = Labels::new(fields.len());
    for part in parts {
        labels.append(&part?);
    }
    Ok(labels)
}

fn read_cells(
    table: &Table,
    rows: Range<usize>,
    fields: &[&Field<'_>],
    ticks: bool,
) -> Result<Labels, Fault> {
    let delimited = |field: &&Field<'_>| match field.values() {
        Some(&Values::Delimited(col)) => Some(col),
        _ => None,
    };
    let cols: Vec<_> = fields.iter().map(delimited).collect();
    let (mut labels, mut cells) = (Labels::new(fields.len()), vec![None; fields.len()]);
    for row in rows {
        let raw = table.raw_row(row);
        for ((cell, field), &col) in cells.iter_mut().zip(fields).zip(&cols) {
            *cell = match raw.zip(col).map(|(raw, col)| raw.get(col)) {
                Some(([bit @ (b'0' | b'1'), ..], 1)) => Some(*bit == b'1'),
                _ => answer(field.cell(row)).ok_or_else(|| not_an_answer(field, row))?,
            };
        }
        if ticks && cells.contains(&Some(true)) {
            let unknown = cells.iter_mut().zip(fields).filter(|(cell, _)| cell.is_none());
            unknown
                .filter(|(_, field)| field.cell(row).is_null())
                .for_each(|(cell, _)| *cell = Some(false));
        }
        labels.push_cells(&cells);
    }
    Ok(labels)
}

/// Yes, no or unknown, or `None` for a cell that means none of them.
#[inline]
fn answer(cell: Cell<'_>) -> Option<Option<bool>> {
    match cell {
        Cell::Null => Some(None),
        Cell::Bool(yes) => Some(Some(yes)),
        Cell::Int(1) | Cell::Float(1.0) => Some(Some(true)),
        Cell::Int(0) | Cell::Float(0.0) => Some(Some(false)),
        other => {
            let text = other.into_text();
            if is_missing(&text) { Some(None) } else { label_value(&text).map(Some) }
        }
    }
}

fn not_an_answer(field: &Field<'_>, row: usize) -> Fault {
    let expected = "1 or 0, yes or no, true or false, or nothing or ? if unknown";
    Fault::cell(row, &field.name, &field.cell(row).into_text(), expected).with_hints([Hint::new(
        "if it lists labels",
        OptionName::Tags,
    )
    .with_value(&field.name)])
}

/// Labels that all lie in the table's block of numbers, where only the stored cells need a look.
struct InBlock<'t> {
    block: &'t Numbers,
    /// The label of each of the block's columns from `first` on.
    label_of: Vec<Option<u32>>,
    first: usize,
    /// The labels for which a 0 means yes, as their first declared value is a yes.
    reversed: Vec<u32>,
}

impl<'t> InBlock<'t> {
    fn new(table: &'t Table, fields: &[&Field<'_>]) -> Result<Option<Self>, Fault> {
        let (mut cols, mut reversed) = (Vec::new(), Vec::new());
        for (label, field) in (0..).zip(fields) {
            let Some(Values::Block { col, levels }) = field.values() else { return Ok(None) };
            let levels = levels.as_deref().unwrap_or_default();
            match levels.iter().map(|level| label_value(level)).collect::<Vec<_>>()[..] {
                [] | [Some(false)] | [Some(false), Some(true)] => {}
                [Some(true)] | [Some(true), Some(false)] => reversed.push(label),
                _ => return Err(not_yes_and_no(&field.name, levels)),
            }
            cols.push(*col);
        }
        let (Some(block), Some(&first)) = (table.block(), cols.iter().min()) else {
            return Ok(None);
        };
        let mut label_of = vec![None; cols.iter().max().map_or(0, |last| last + 1 - first)];
        (0..).zip(cols).for_each(|(label, col)| label_of[col - first] = Some(label));
        Ok(Some(Self { block, label_of, first, reversed }))
    }

    fn read(&self, rows: Range<usize>, fields: &[&Field<'_>]) -> Result<Labels, Fault> {
        let (mut labels, mut stored) = (Labels::new(fields.len()), Vec::new());
        let cols = self.first..self.first + self.label_of.len();
        for row in rows {
            let mut only_ones = self.reversed.is_empty();
            let mut look = |col: usize, value: f64| {
                if let Some(&Some(label)) = self.label_of.get(col.wrapping_sub(self.first))
                    && value != 0.0
                {
                    stored.push(label);
                    only_ones &= value == 1.0;
                }
            };
            match self.block.is_sparse() {
                true => self.block.for_each_in_row(row, look),
                false => cols.clone().for_each(|col| look(col, self.block.get(row, col))),
            }
            if only_ones {
                labels.push_tags(stored.drain(..));
                continue;
            }
            let cell = |label: u32| {
                let field = fields[label as usize];
                Ok((label, answer(field.cell(row)).ok_or_else(|| not_an_answer(field, row))?))
            };
            let cells = stored.drain(..).chain(self.reversed.iter().copied()).map(cell);
            labels.push_row(cells.collect::<Result<Vec<_>, Fault>>()?, false);
        }
        Ok(labels)
    }
}

fn not_yes_and_no(name: &str, levels: &[String]) -> Fault {
    let levels = quoted(&levels.join(","));
    Fault::new(format!("`{name}` cannot be a label: its values are {levels}, not a yes and a no"))
        .with_hints([
            Hint::new("to leave it out", OptionName::Ignore).with_value(name),
            Hint::new("to name other labels", OptionName::Labels),
        ])
}
