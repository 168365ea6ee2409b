//! ARFF rows, parsed in parallel straight into their columns.

use mlc_io_arff::{Attribute, Header, Kind, Row, RowParser, Value};
use mlc_matrix::Dense;
use rayon::prelude::*;

use super::roles::Role;
use super::source::{pieces, rows_per_job};
use crate::error::{Fault, quoted};
use crate::grid::SparseGrid;
use crate::spelling::{first_is_yes, label_value};
use crate::strings::Strings;
use crate::table::Category;
use crate::{Labels, limits};

/// Where an attribute's values go.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// A column of the grid. A nominal goes there as 1 if it is at position `yes`, else as 0.
    Number {
        col: u32,
        yes: u8,
    },
    Label {
        label: u32,
        yes: u8,
    },
    Codes(u32),
    Text(u32),
    Skip,
}

/// A position that no value of a short nominal list has.
const NEITHER: u8 = 2;

pub(super) struct Plan {
    parser: RowParser,
    pub(super) slots: Vec<Slot>,
    numbers: usize,
    codes: usize,
    /// What a sparse row means by leaving out each label and each text.
    omitted_labels: Vec<Option<bool>>,
    omitted_texts: Vec<String>,
    /// The columns of the grid in which an omitted value is 1, as with `{yes,no}`.
    omitted_ones: Vec<u32>,
}

/// What one job read, apart from the cells that it wrote in place.
pub(super) struct Part {
    pub(super) sparse: SparseGrid,
    pub(super) codes: Vec<Vec<u32>>,
    pub(super) texts: Vec<Strings>,
    pub(super) weighted_rows: usize,
}

/// The position of the positive value of a label attribute.
fn positive_position(Attribute { name, kind }: &Attribute) -> Result<u8, Fault> {
    let Kind::Nominal(values) = kind else { return Ok(NEITHER) };
    match values.iter().map(|value| label_value(value)).collect::<Vec<_>>()[..] {
        [Some(true)] | [Some(true), Some(false)] => Ok(0),
        [Some(false), Some(true)] => Ok(1),
        [Some(false)] => Ok(NEITHER),
        _ => Err(Fault::new(format!(
            "`{name}` cannot be a label: its values are {}, not a yes and a no; \
             leave it out with --ignore, or name the labels with --labels",
            quoted(&values.join(","))
        ))),
    }
}

impl Plan {
    pub(super) fn new(mut header: Header, roles: &[Role]) -> Result<Self, Fault> {
        let (mut numbers, mut codes) = (0, 0);
        let (mut omitted_labels, mut omitted_texts, mut omitted_ones) =
            (Vec::new(), Vec::new(), Vec::new());
        let mut slots = Vec::with_capacity(roles.len());
        for (attribute, &role) in header.attributes.iter_mut().zip(roles) {
            let as_number = matches!(role, Role::Auto | Role::Number);
            let yes = match &attribute.kind {
                Kind::Numeric if as_number => Some(NEITHER),
                Kind::Nominal(values) if as_number && values.len() == 2 => {
                    first_is_yes(&values[0], &values[1]).map(|first| u8::from(!first))
                }
                _ => None,
            };
            slots.push(match (role, &attribute.kind, yes) {
                (Role::Skip, ..) => Slot::Skip,
                (Role::Label, ..) => {
                    let yes = positive_position(attribute)?;
                    omitted_labels.push(Some(yes == 0));
                    Slot::Label { label: omitted_labels.len() as u32 - 1, yes }
                }
                (.., Some(yes)) => {
                    omitted_ones.extend((yes == 0).then_some(numbers));
                    numbers += 1;
                    Slot::Number { col: numbers - 1, yes }
                }
                (Role::Auto | Role::Number | Role::Category, Kind::Nominal(values), _)
                    if !values.is_empty() =>
                {
                    codes += 1;
                    Slot::Codes(codes - 1)
                }
                (_, kind, _) => {
                    omitted_texts.push(match kind {
                        Kind::Numeric => "0".to_owned(),
                        Kind::Nominal(values) => values.first().cloned().unwrap_or_default(),
                        _ => String::new(),
                    });
                    if *kind == Kind::Numeric {
                        // As text, an id of 19 digits keeps them all.
                        attribute.kind = Kind::String;
                    }
                    Slot::Text(omitted_texts.len() as u32 - 1)
                }
            });
        }
        let (parser, numbers, codes) = (RowParser::new(header), numbers as usize, codes as usize);
        Ok(Self { parser, slots, numbers, codes, omitted_labels, omitted_texts, omitted_ones })
    }

    pub(super) fn attributes(&self) -> &[Attribute] {
        &self.parser.header().attributes
    }

    /// Parses all rows in parallel. Their numbers are sparse in the [`Part`] unless every row is dense.
    pub(super) fn parse_all(
        &self,
        lines: &[(usize, &str)],
    ) -> Result<(Part, Option<Dense<f64>>, Labels), Fault> {
        let (rows, bytes) = (lines.len(), lines.iter().map(|(_, line)| line.len()).sum());
        limits::check_labels(rows, self.omitted_labels.len())?;
        limits::check_dense(rows, self.codes + self.omitted_texts.len() + self.omitted_ones.len())?;
        // Text too short for its cells has a broken row, which must be found before they are allocated.
        let dense = rows * self.slots.len() <= bytes
            && !lines.iter().any(|(_, line)| line.trim_ascii_start().starts_with('{'));
        let mut numbers = Dense::zeros(rows, if dense { self.numbers } else { 0 });
        let mut labels = Dense::filled(rows, self.omitted_labels.len(), None);
        let per_job = rows_per_job(rows, bytes);
        let jobs = (lines.par_chunks(per_job))
            .zip(pieces(numbers.as_mut_slice(), rows, per_job))
            .zip(pieces(labels.as_mut_slice(), rows, per_job));
        let parts: Vec<_> =
            jobs.map(|((lines, numbers), labels)| self.parse(lines, numbers, labels)).collect();
        let whole = self.join(parts.into_iter().collect::<Result<_, _>>()?);
        Ok((whole, dense.then_some(numbers), Labels::from_dense(&labels)))
    }

    fn empty_part(&self) -> Part {
        Part {
            sparse: SparseGrid::new(self.numbers),
            codes: vec![Vec::new(); self.codes],
            texts: vec![Strings::default(); self.omitted_texts.len()],
            weighted_rows: 0,
        }
    }

    /// Parses `lines` into `dense` or, if that is empty, into the part's sparse rows.
    fn parse(
        &self,
        lines: &[(usize, &str)],
        dense: &mut [f64],
        labels: &mut [Option<bool>],
    ) -> Result<Part, Fault> {
        let (mut part, mut row) = (self.empty_part(), Row::default());
        let (width, label_count) = (dense.len() / lines.len(), self.omitted_labels.len());
        part.codes.iter_mut().for_each(|codes| codes.resize(lines.len(), 0));
        for (at, &(line, text)) in lines.iter().enumerate() {
            self.parser
                .parse(text, &mut row)
                .map_err(|problem| Fault::at(line, problem.to_string()))?;
            let (dense, labels) =
                (&mut dense[at * width..][..width], &mut labels[at * label_count..][..label_count]);
            labels.copy_from_slice(&self.omitted_labels);
            let mut ones = self.omitted_ones.iter().copied().peekable();
            for (index, value) in row.values() {
                match (self.slots[index], value) {
                    (Slot::Number { col, yes }, _) => {
                        let number = match value {
                            Value::Number(number) => number,
                            Value::Nominal(position) => f64::from(position == usize::from(yes)),
                            _ => f64::NAN,
                        };
                        if width > 0 {
                            dense[col as usize] = number;
                            continue;
                        }
                        if yes == 0 {
                            let omitted = ones.by_ref().take_while(|&one| one < col);
                            omitted.for_each(|one| part.sparse.push(one as usize, 1.0));
                        }
                        part.sparse.push(col as usize, number);
                    }
                    (Slot::Label { label, yes }, Value::Nominal(position)) => {
                        labels[label as usize] = Some(position == usize::from(yes));
                    }
                    (Slot::Label { label, .. }, _) => {
                        labels[label as usize] = self.undeclared_label(index, value, line)?;
                    }
                    (Slot::Codes(codes), Value::Nominal(position)) => {
                        part.codes[codes as usize][at] = position as u32;
                    }
                    (Slot::Codes(codes), _) => part.codes[codes as usize][at] = Category::MISSING,
                    (Slot::Text(text), _) => {
                        part.texts[text as usize].push(self.as_text(index, value));
                    }
                    (Slot::Skip, _) => {}
                }
            }
            if width == 0 {
                ones.for_each(|one| part.sparse.push(one as usize, 1.0));
                part.sparse.end_row();
            }
            for (texts, omitted) in part.texts.iter_mut().zip(&self.omitted_texts) {
                texts.extend((texts.len() == at).then_some(omitted));
            }
            part.weighted_rows += usize::from(row.weight().is_some());
        }
        Ok(part)
    }

    fn as_text<'a>(&'a self, index: usize, value: Value<'a>) -> &'a str {
        match (value, &self.attributes()[index].kind) {
            (Value::Text(text), _) => text,
            (Value::Nominal(position), Kind::Nominal(values)) => &values[position],
            _ => "",
        }
    }

    /// A label cell that is not one of a nominal's declared values.
    fn undeclared_label(
        &self,
        index: usize,
        value: Value<'_>,
        line: usize,
    ) -> Result<Option<bool>, Fault> {
        let cell = match value {
            Value::Number(1.0) => return Ok(Some(true)),
            Value::Number(0.0 | -1.0) => return Ok(Some(false)),
            Value::Number(other) => &other.to_string(),
            Value::Text(text) => text,
            _ => return Ok(None),
        };
        super::label_cell(&self.attributes()[index].name, cell)
            .map_err(|message| Fault::at(line, message))
    }

    fn join(&self, parts: Vec<Part>) -> Part {
        let (mut whole, mut grids) = (self.empty_part(), Vec::new());
        for part in parts {
            grids.push(part.sparse);
            whole.codes.iter_mut().zip(part.codes).for_each(|(all, codes)| all.extend(codes));
            whole.texts.iter_mut().zip(part.texts).for_each(|(all, texts)| all.append(&texts));
            whole.weighted_rows += part.weighted_rows;
        }
        whole.sparse = SparseGrid::stacked(self.numbers, grids);
        whole
    }
}
