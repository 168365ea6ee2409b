//! From a [`Sheet`] of text cells to a data set.
//!
//! Labels and plain numbers, which are nearly all cells of a large file, are read row by row in
//! parallel. Any other column is then looked at as a whole.

use mlc_matrix::Dense;
use rayon::prelude::*;

use super::assemble::{Content, Parsed, assemble};
use super::column::{Column, Numbers, interpret};
use super::numbers::{could_be_grouped, plain};
use super::roles::{self, Role};
use super::sheet::{Sheet, Syntax, raw_cell};
use super::source::{pieces, rows_per_job};
use super::{Context, Decimal, label_cell, tags};
use crate::dataset::Origin;
use crate::error::{Fault, quoted};
use crate::grid::{Grid, Source};
use crate::spelling::is_missing;
use crate::{Dataset, Labels, limits};

pub(super) fn read(
    sheet: &Sheet<'_>,
    context: &Context<'_>,
    mut origin: Origin,
) -> Result<Dataset, Fault> {
    let names: Vec<&str> = sheet.names.iter().map(String::as_str).collect();
    let roles = roles::assign(&names, context, || Ok(None))?;
    let with_role = |wanted: &[Role]| roles::positions(&roles, wanted);
    origin.label_positions = with_role(&[Role::Label, Role::Tags]);

    let mut likely = with_role(&[Role::Auto, Role::Number]);
    likely.retain(|&col| starts_plainly(sheet, col));
    let (grid, findings) = read_plain_numbers(sheet, &likely);
    let mut in_grid = vec![None; names.len()];
    for (slot, (&col, found)) in likely.iter().zip(&findings).enumerate() {
        in_grid[col] = found.is_settled().then_some(slot);
    }
    let kept =
        with_role(&[Role::Auto, Role::Number, Role::Category, Role::Text, Role::Id, Role::Ignore]);
    let unsettled: Vec<usize> =
        kept.iter().copied().filter(|&col| in_grid[col].is_none()).collect();
    let tags = with_role(&[Role::Tags]);
    let mut cells = sheet.columns(&[&unsettled[..], &tags].concat());
    let tags = tags.first().and_then(|&col| Some((names[col], cells.pop()?)));
    let interpret = |(cells, &col): (_, &usize)| interpret(names[col], roles[col], cells, context);
    let (labels, others) = rayon::join(
        || match tags {
            Some((name, cells)) => tags::read_tags(name, &cells, context, &mut origin),
            None => read_labels(sheet, &with_role(&[Role::Label]), &mut origin),
        },
        || cells.into_par_iter().zip(&unsettled).with_max_len(1).map(interpret).collect::<Vec<_>>(),
    );
    let others = others.into_iter().collect::<Result<Vec<_>, _>>();
    let (labels, others) = (labels?, others.map_err(|(row, message)| sheet.fault(row, message))?);

    let shown = shown_mark(&findings, &others);
    origin.layout.decimal = context.options.decimal.or(shown).map(|mark| (sheet.separator(), mark));
    let mut columns = Vec::with_capacity(kept.len());
    let mut others = others.into_iter();
    for col in kept {
        let content = match if in_grid[col].is_some() { None } else { others.next() } {
            None => Content::Numbers(Source::Column(in_grid[col].unwrap_or_default()), None),
            Some(Column::Words(words)) => Content::Words(words),
            Some(Column::Answers(values, answers)) => {
                Content::Numbers(Source::Values(values), answers)
            }
            Some(Column::Numbers(numbers)) => {
                let mark = decimal_mark(sheet, col, &numbers, shown, context, &mut origin)?;
                if !numbers.unit.is_empty() {
                    origin.layout.units.push((names[col].to_owned(), numbers.unit.to_owned()));
                }
                Content::Numbers(Source::Values(numbers.values(mark)), None)
            }
        };
        columns.push(Parsed { name: names[col], role: roles[col], content });
    }
    Ok(Dataset::new(assemble(Grid::Dense(grid), columns, &mut origin), labels, origin))
}

fn read_labels(sheet: &Sheet<'_>, cols: &[usize], origin: &mut Origin) -> Result<Labels, Fault> {
    limits::check_labels(sheet.rows(), cols.len())?;
    let mut labels = Dense::filled(sheet.rows(), cols.len(), None);
    let read_row = |(row, cells): (usize, &mut [Option<bool>])| {
        let bounds = sheet.row_bounds(row);
        for (cell, &col) in cells.iter_mut().zip(cols) {
            *cell = match raw_cell(&sheet.text, bounds, col).as_bytes() {
                [bit @ (b'0' | b'1')] => Some(*bit == b'1'),
                _ => match label_cell(&sheet.names[col], &sheet.cell(row, col)) {
                    Ok(value) => value,
                    Err(message) => return Some((row, message)),
                },
            };
        }
        None
    };
    if let Some((row, message)) = labels.par_rows_mut().enumerate().find_map_first(read_row) {
        return Err(sheet.fault(row, message));
    }
    origin.layout.labels = cols.iter().map(|&col| sheet.names[col].clone()).collect();
    if matches!(sheet.syntax, Syntax::Delimited(_)) && !labels.as_slice().contains(&Some(false)) {
        read_as_ticks(sheet, cols, &mut labels, origin);
    }
    Ok(Labels::from_dense(&labels))
}

/// Where no cell says no, people ticked what applies, and a blank beside a tick is a no.
fn read_as_ticks(
    sheet: &Sheet<'_>,
    cols: &[usize],
    labels: &mut Dense<Option<bool>>,
    origin: &mut Origin,
) {
    let rows = labels.iter_rows_mut().enumerate();
    for (row, cells) in rows.filter(|(_, cells)| cells.contains(&Some(true))) {
        let blanks =
            cells.iter_mut().zip(cols).filter(|&(_, &col)| sheet.cell(row, col).is_empty());
        blanks.for_each(|(cell, _)| *cell = Some(false));
    }
    if labels.as_slice().contains(&Some(false)) {
        origin
            .notes
            .push("no label cell says no, so a blank beside a tick was read as no".to_owned());
    }
}

fn starts_plainly(sheet: &Sheet<'_>, col: usize) -> bool {
    let mut cells = (0..sheet.rows().min(100)).map(|row| sheet.cell(row, col));
    cells
        .find(|cell| !is_missing(cell))
        .is_none_or(|cell| plain(cell.as_bytes(), cell.len()).is_some())
}

/// What reading a column as plain numbers came across.
#[derive(Clone, Copy, Default)]
struct Findings {
    /// A cell that is neither a plain number nor missing.
    other: bool,
    /// A point that can only be a decimal mark.
    decimal_point: bool,
    /// A point that might separate thousands.
    doubtful_point: bool,
}

impl Findings {
    fn is_settled(self) -> bool {
        !self.other && (self.decimal_point || !self.doubtful_point)
    }

    #[inline(always)]
    fn number(&mut self, text: &[u8], length: usize) -> Option<f64> {
        let (number, cell) = (plain(text, length)?, &text[..length]);
        if !self.decimal_point
            && cell.len() > 1
            && cell.iter().any(|byte| !byte.is_ascii_digit())
            && cell.contains(&b'.')
        {
            *(if could_be_grouped(cell) {
                &mut self.doubtful_point
            } else {
                &mut self.decimal_point
            }) = true;
        }
        Some(number)
    }

    /// A cell that was not a bare number: it may be one in quotes or spaces, or missing.
    #[cold]
    fn wrapped(&mut self, cell: &str) -> f64 {
        self.number(cell.as_bytes(), cell.len()).unwrap_or_else(|| {
            self.other = self.other || !is_missing(cell);
            f64::NAN
        })
    }
}

fn read_plain_numbers(sheet: &Sheet<'_>, cols: &[usize]) -> (Dense<f64>, Vec<Findings>) {
    let mut grid = Dense::zeros(sheet.rows(), cols.len());
    let per_job = rows_per_job(sheet.rows(), sheet.text.len());
    let nothing = || vec![Findings::default(); cols.len()];
    let read_piece = |(job, piece): (usize, &mut [f64])| {
        let mut findings = nothing();
        for (row, numbers) in (job * per_job..).zip(piece.chunks_mut(cols.len().max(1))) {
            let bounds = sheet.row_bounds(row);
            for ((number, &col), found) in numbers.iter_mut().zip(cols).zip(&mut findings) {
                let (start, next) = (bounds[col] as usize, bounds[col + 1] as usize);
                let text = sheet.text.as_bytes().get(start..).unwrap_or_default();
                *number = found
                    .number(text, next - start - 1)
                    .unwrap_or_else(|| found.wrapped(&sheet.cell(row, col)));
            }
        }
        findings
    };
    let merge = |mut all: Vec<Findings>, more: Vec<Findings>| {
        for (all, more) in all.iter_mut().zip(more) {
            all.other |= more.other;
            all.decimal_point |= more.decimal_point;
            all.doubtful_point |= more.doubtful_point;
        }
        all
    };
    let jobs = pieces(grid.as_mut_slice(), sheet.rows(), per_job).into_par_iter().enumerate();
    let findings = jobs.map(read_piece).reduce(nothing, merge);
    (grid, findings)
}

/// The decimal mark that the file's columns show, unless they show none or both.
fn shown_mark(findings: &[Findings], others: &[Column]) -> Option<Decimal> {
    let plain =
        findings.iter().filter(|found| found.decimal_point && !found.other).map(|_| Decimal::Point);
    let mut marks = plain.chain(others.iter().filter_map(|column| match column {
        Column::Numbers(numbers) => numbers.mark,
        _ => None,
    }));
    marks.next().filter(|&first| marks.all(|mark| mark == first))
}

/// The mark for one column: its own, or else the user's, the file's, the training file's, or the
/// one that goes with the separator. Where even that leaves doubt, it is the user's to say.
fn decimal_mark(
    sheet: &Sheet<'_>,
    col: usize,
    numbers: &Numbers,
    shown: Option<Decimal>,
    context: &Context<'_>,
    origin: &mut Origin,
) -> Result<Decimal, Fault> {
    let Some(row) = numbers.ambiguous_row() else {
        return Ok(numbers.mark.unwrap_or(Decimal::Point));
    };
    let (separator, cell, name) = (sheet.separator(), sheet.cell(row, col), &sheet.names[col]);
    let trained = context.training.and_then(|training| training.layout.decimal);
    let trained = trained.filter(|&(then, _)| then == separator).map(|(_, mark)| mark);
    let written = if cell.contains([',', '，']) { Decimal::Comma } else { Decimal::Point };
    let usual = separator == ',' || separator != ';' && written == Decimal::Point;
    if let Some(mark) =
        context.options.decimal.or(shown).or(trained).or(usual.then_some(Decimal::Point))
    {
        origin.layout.decimal.get_or_insert((separator, mark));
        return Ok(mark);
    }
    let (cell, reading) = (quoted(&cell), |mark| numbers.values(mark)[row]);
    if context.training.is_none() && numbers.is_ambiguous_throughout() {
        origin.layout.decimal.get_or_insert((separator, written));
        origin.notes.push(format!(
            "in `{name}`, {cell} was read as {}; --decimal changes that",
            reading(written)
        ));
        return Ok(written);
    }
    let (point, comma) = (reading(Decimal::Point), reading(Decimal::Comma));
    Err(sheet.fault(row, format!(
        "in column `{name}`, {cell} is ambiguous: pass --decimal point to read it as {point}, or --decimal comma for {comma}"
    )))
}
