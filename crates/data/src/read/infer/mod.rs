//! Every guess about a table, made once and written down as a [`Schema`].
//!
//! Guesses rest on cells. A column's name counts only to pick the id among those that could be one.
//! A trained schema settles each column's kind, and leaves to the new file only how it spells them.

mod dates;
mod decimal;
mod guess;
mod id;
mod numbers;
mod spelled;
mod tag_sample;
mod tag_syntax;
mod words;

use mlc_formats::{Cell, Format, Values};
use rayon::prelude::*;

use self::guess::Guess;
use super::roles::Role;
use crate::error::Fault;
use crate::hint::Note;
use crate::schema::{Column, ColumnKind, Schema, Unused};
use crate::spelling::{first_is_yes, is_missing, label_value};

pub(super) use self::guess::Evidence;
pub(super) use self::tag_syntax::tag_syntax;

/// A schema, and the field of each of its columns. An optional column may have none.
pub(super) struct Inferred {
    pub(super) schema: Schema,
    pub(super) fields: Vec<Option<usize>>,
}

pub(super) fn infer(evidence: &Evidence<'_, '_>, notes: &mut Vec<Note>) -> Result<Inferred, Fault> {
    let Evidence { table, fields, roles, options, trained, .. } = *evidence;
    let (mut columns, mut places) = (Vec::new(), roles.trained_fields.clone());
    for column in trained.into_iter().flat_map(Schema::features) {
        match column.kind {
            ColumnKind::Matrix { .. } => {
                columns.extend(column.names().map(|name| Column::new(name, ColumnKind::number())));
            }
            _ => columns.push(column.clone()),
        }
    }
    let own = (0..fields.len()).filter(|&at| {
        trained.is_none() || !matches!(roles.roles[at], Role::Open | Role::Ignored | Role::Output)
    });
    places.extend(own.map(Some));

    let guess = |(index, &place): (usize, &Option<usize>)| match (columns.get(index), place) {
        (Some(column), Some(at)) => evidence.respelled(at, &column.kind),
        (Some(column), None) => Ok(column.kind.clone().into()),
        (None, at) => evidence.guess(at.unwrap_or_default()),
    };
    let guesses: Vec<_> = places.par_iter().enumerate().map(guess).collect();
    let mut marks = Vec::with_capacity(guesses.len());
    for (index, (guess, place)) in guesses.into_iter().zip(&places).enumerate() {
        let Guess { kind, marks: own_marks, note } = guess?;
        match (columns.get_mut(index), place) {
            (Some(column), _) => column.kind = kind,
            (None, &at) => columns.push(evidence.column(at.unwrap_or_default(), kind)),
        }
        marks.push(own_marks);
        notes.extend(note);
    }
    let decimal = decimal::settle(evidence, &mut columns, &marks, notes)?;
    if trained.is_none() && !roles.roles.contains(&Role::Id) {
        id::pick(evidence, &mut columns);
    }
    let schema = Schema {
        columns,
        labels: roles.label_names(),
        tags: tag_syntax(&roles.with(Role::Tags), options, trained, notes)?,
        ticks: trained.and_then(|trained| trained.ticks).or_else(|| evidence.are_ticks()),
        untagged: options.untagged.or_else(|| trained?.untagged),
        merges_rows: false,
        headerless: (!table.has_header()).then_some(fields.len()),
        decimal,
    };
    Ok(Inferred { schema, fields: places })
}

impl Evidence<'_, '_> {
    fn column(&self, at: usize, kind: ColumnKind) -> Column {
        let field = &self.fields[at];
        // A new row may have no date yet, and a writer of JSON may leave out a key instead of `null`.
        let is_json = self.table.format() == Some(Format::Jsonl);
        let optional = kind.is_feature()
            && (matches!(kind, ColumnKind::Date(_))
                || field.repeated_name().is_some()
                || field.is_scattered()
                || is_json && field.present().any(|(_, cell)| cell.is_null()));
        Column { optional, ..Column::new(&*field.name, kind) }
    }

    /// The kind of a field that no trained schema knows.
    fn guess(&self, at: usize) -> Result<Guess, Fault> {
        let field = &self.fields[at];
        Ok(Guess::from(match self.roles.roles[at] {
            Role::Open => return self.by_cells(at),
            Role::Number => return self.as_numbers(at),
            Role::Time => return dates::as_time(field, self.plain.values(at)),
            Role::Category => words::category(field),
            Role::Text => ColumnKind::Text,
            Role::Id => ColumnKind::Id,
            Role::Group => ColumnKind::Group,
            Role::Label => ColumnKind::Label,
            Role::Tags => ColumnKind::Tags,
            Role::Ignored => ColumnKind::Unused(Unused::Ignored),
            Role::Output => ColumnKind::Unused(Unused::Output),
        }))
    }

    fn by_cells(&self, at: usize) -> Result<Guess, Fault> {
        let field = &self.fields[at];
        if let Some(values) = self.plain.values(at) {
            return Ok(numbers::by_values(values, field, self.declares_types()).into());
        }
        if let Some(Values::Block { levels: Some(levels), .. }) = field.values() {
            return Ok(match &levels[..] {
                [a, b] if first_is_yes(a, b).is_some() => ColumnKind::YesNo { blank_is_no: false },
                _ => words::declared_category(field, levels.len()),
            }
            .into());
        }
        let sample = field.sample(words::SAMPLE);
        if !self.declares_types() {
            if let Some(kind) = numbers::answers(field, self.plain.yes_no[at].is_some())
                .or_else(|| numbers::vectors(field))
            {
                return Ok(kind.into());
            }
            if let Some(guess) = spelled::by_cells(field, &sample)? {
                return Ok(guess);
            }
        }
        Ok(dates::by_cells(field, &sample)
            .unwrap_or_else(|| words::by_cells(field, &sample).into()))
    }

    fn as_numbers(&self, at: usize) -> Result<Guess, Fault> {
        let field = &self.fields[at];
        if self.plain.columns[at].is_some() {
            return Ok(ColumnKind::number().into());
        }
        numbers::answers(field, self.plain.yes_no[at].is_some())
            .map_or_else(|| spelled::as_numbers(field, None), |kind| Ok(kind.into()))
    }

    /// A trained column's kind, with the spelling that this table shows.
    fn respelled(&self, at: usize, kind: &ColumnKind) -> Result<Guess, Fault> {
        let field = &self.fields[at];
        match kind {
            ColumnKind::Number(style)
                if self.plain.columns[at].is_none() && field.declared_codes().is_none() =>
            {
                spelled::as_numbers(field, Some(style))
            }
            &ColumnKind::Date(order) => Ok(dates::in_order(field, order)),
            kind => Ok(kind.clone().into()),
        }
    }

    /// Whether the file says which columns are numbers, and marks a missing value as such.
    fn declares_types(&self) -> bool {
        self.table.format() == Some(Format::Arff)
    }

    /// Whether people ticked what applies: then hardly a cell says no, and a blank does instead.
    fn are_ticks(&self) -> Option<bool> {
        let labels = self.roles.with(Role::Label);
        let has_blank = |row: usize| match self.table.raw_row(row) {
            Some(raw) => labels.iter().any(|field| match field.values() {
                Some(&Values::Delimited(col)) if matches!(raw.get(col), ([b'0' | b'1', ..], _)) => {
                    false
                }
                _ => field.cell(row).is_null(),
            }),
            None => labels.iter().any(|field| field.cell(row).is_null()),
        };
        if self.declares_types() || !(0..self.table.rows()).into_par_iter().any(has_blank) {
            return None;
        }
        let (mut yes, mut no, mut blank) = (0_usize, 0, 0);
        for row in 0..self.table.rows() {
            let mut counts = [0; 3];
            for cell in labels.iter().map(|field| field.cell(row)).map(Cell::into_text) {
                match label_value(&cell) {
                    _ if cell.is_empty() => counts[2] += 1,
                    Some(value) if !is_missing(&cell) => counts[usize::from(value)] += 1,
                    _ => {}
                }
            }
            // A row of noes alone is how a sheet of ticks says "none of them".
            if counts[1] > 0 || counts[0] > 0 && counts[2] > 0 {
                (no, yes, blank) = (no + counts[0], yes + counts[1], blank + counts[2]);
            }
        }
        let fewest = yes.min(blank);
        (blank > 0).then_some(10 * no <= fewest || no == 1 && fewest >= 5)
    }
}
