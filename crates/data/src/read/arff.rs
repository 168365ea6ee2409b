//! ARFF files: which attributes are labels, and what the others are.

use std::sync::Arc;

use mlc_io_arff::{Header, Kind, RowParser, find_mulan_xml};

use super::arff_rows::{Plan, Slot};
use super::assemble::{Content, Parsed, assemble};
use super::roles::{self, Role};
use super::source::numbered_lines;
use super::{Context, tags, words};
use crate::Dataset;
use crate::dataset::Origin;
use crate::error::{Fault, counted};
use crate::grid::{Grid, Source};
use crate::table::{Answers, Category, Unused, Words};

pub(super) fn read(text: &str, context: &Context<'_>) -> Result<Dataset, Fault> {
    let mut rest = text.as_bytes();
    let (header, data_line) = Header::read(&mut rest)?;
    let body = &text[text.len() - rest.len()..];
    let lines: Vec<_> =
        numbered_lines(body, data_line + 1).filter(|(_, line)| RowParser::is_row(line)).collect();
    let names: Vec<&str> =
        header.attributes.iter().map(|attribute| attribute.name.as_str()).collect();
    let mut roles = roles::assign(&names, context, || own_labels(&header, &names, context))?;
    if !roles.contains(&Role::Id) && lines.first().is_some_and(|(_, line)| has_long_integer(line)) {
        let id =
            (0..names.len()).find(|&at| roles[at] == Role::Auto && words::is_id_name(names[at]));
        id.into_iter().for_each(|at| roles[at] = Role::Id);
    }
    let plan = Plan::new(header, &roles)?;
    let (whole, dense, mut labels) = plan.parse_all(&lines)?;

    let mut origin = Origin {
        label_positions: roles::positions(&roles, &[Role::Label, Role::Tags]),
        ..Origin::default()
    };
    if whole.weighted_rows > 0 {
        origin
            .notes
            .push(format!("the weights of {} are not used", counted(whole.weighted_rows, "row")));
    }
    let (mut codes, mut texts) = (whole.codes.into_iter(), whole.texts.into_iter());
    let mut columns = Vec::with_capacity(roles.len());
    for ((attribute, &role), &slot) in plan.attributes().iter().zip(&roles).zip(&plan.slots) {
        let name = attribute.name.as_str();
        let content = match (slot, &attribute.kind) {
            (Slot::Number { col, yes }, kind) => {
                Content::Numbers(Source::Column(col as usize), answers(kind, yes))
            }
            (Slot::Codes(_), Kind::Nominal(levels)) => {
                let (levels, codes) =
                    (Arc::new(levels.iter().collect()), codes.next().unwrap_or_default());
                let category = Category { levels, codes, declared: true };
                Content::Words(match role {
                    Role::Auto => words::reconsider(name, category),
                    _ => Words::Category(category),
                })
            }
            (Slot::Text(_), kind) => {
                let cells = texts.next().unwrap_or_default();
                if role == Role::Tags {
                    labels = tags::read_tags(name, &cells, context, &mut origin)?;
                    continue;
                }
                Content::Words(match (role, kind) {
                    (Role::Auto, Kind::Date(_)) => Words::Unused(Unused::Date, cells),
                    _ => words::classify(name, role, cells),
                })
            }
            _ => {
                origin.layout.labels.extend((role == Role::Label).then(|| name.to_owned()));
                continue;
            }
        };
        columns.push(Parsed { name, role, content });
    }
    let grid = dense.map_or(Grid::Sparse(whole.sparse), Grid::Dense);
    Ok(Dataset::new(assemble(grid, columns, &mut origin), labels, origin))
}

/// The labels that a Mulan XML file beside the data names, or else MEKA's `-C`.
fn own_labels(
    header: &Header,
    names: &[&str],
    context: &Context<'_>,
) -> Result<Option<Vec<usize>>, Fault> {
    if let Some(xml) = find_mulan_xml(context.path)
        && let Some(labels) = roles::mulan_labels(&xml, names)?
    {
        return Ok(Some(labels));
    }
    Ok(header.meka_labels()?.map(Iterator::collect))
}

/// Whether a row holds a whole number that a float would round. If so, its id is kept as text.
fn has_long_integer(line: &str) -> bool {
    let is_long = |value: &str| value.len() > 15 && value.bytes().all(|byte| byte.is_ascii_digit());
    line.split([',', ' ', '\t', '}']).any(is_long)
}

fn answers(kind: &Kind, yes: u8) -> Option<Answers> {
    match kind {
        Kind::Nominal(values) if yes == 1 => Some(values.clone()),
        Kind::Nominal(values) => Some(values.iter().rev().cloned().collect()),
        _ => None,
    }
}
