//! Labels that columns list by name or by position.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::error::{Fault, Problem};
use crate::labels::Labels;
use crate::limits;
use crate::read::fields::Field;
use crate::read::tag_cell::TagCell;
use crate::schema::TagSyntax;
use crate::spelling::{fold, label_value};
use crate::tag_lists::TagLists;

const ROWS_PER_JOB: usize = 1 << 16;

/// The labels that `fields` list between them, and their names.
///
/// Spellings of one name are one label, unless they are different ones among the `known` labels.
pub(in crate::read) fn read_tags(
    fields: &[&Field<'_>],
    syntax: &TagSyntax,
    known: &[String],
) -> Result<(Vec<String>, Labels), Fault> {
    if let Some(width) = syntax.positions {
        return by_position(fields[0], syntax, width);
    }
    let rows = fields[0].rows();
    let read = |start: usize| by_name(fields, start..rows.min(start + ROWS_PER_JOB), syntax);
    let parts: Vec<_> = (0..rows).into_par_iter().step_by(ROWS_PER_JOB).map(read).collect();
    let parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;
    let lists = parts.into_iter().reduce(TagLists::above).unwrap_or_default();

    let mut spellings = HashMap::<String, Vec<&str>>::default();
    known.iter().for_each(|name| spellings.entry(tag_key(name)).or_default().push(name));
    let distinct: HashSet<&str> =
        spellings.into_values().filter(|same| same.len() > 1).flatten().collect();
    // No folded name has a line break, so the two kinds of key cannot meet.
    let (names, labels) = lists
        .into_labels(|tag| if distinct.contains(tag) { format!("{tag}\n") } else { tag_key(tag) });
    limits::check("labels", names.len(), limits::LABELS)?;
    Ok((names, labels))
}

/// Alone in its cell, `[WIP]` reads as a list of `WIP`, and must meet the `[WIP]` of `[WIP];bug`.
fn tag_key(tag: &str) -> String {
    fold(tag.strip_circumfix('[', ']').unwrap_or(tag))
}

fn by_name(
    fields: &[&Field<'_>],
    rows: Range<usize>,
    syntax: &TagSyntax,
) -> Result<TagLists, Fault> {
    let mut lists = TagLists::default();
    for row in rows {
        let mut is_tagged = false;
        for field in fields {
            let (cell, mut broken) = (TagCell::of(field.cell(row)), None);
            is_tagged |= matches!(cell, TagCell::Typed(_));
            cell.for_each_item(syntax, &mut |tag| {
                if is_fragment(tag) {
                    broken.get_or_insert_with(|| tag.to_owned());
                } else if !tag.is_empty() {
                    lists.push(tag);
                    is_tagged = true;
                }
            });
            if let Some(tag) = broken {
                let (column, likeness) = (
                    field.name.to_string(),
                    "a list that is cut short, or an object without a name",
                );
                return Err(Fault::from(Problem::DoubtfulTag { column, tag, likeness }).in_row(row));
            }
        }
        lists.end_row(is_tagged);
    }
    Ok(lists)
}

/// Whether a tag still has a program's brackets and quotes at one of its ends.
fn is_fragment(tag: &str) -> bool {
    matches!(
        tag.as_bytes(),
        [b'[' | b'{', b'\'' | b'"' | b'{', ..] | [.., b'\'' | b'"' | b'}', b']' | b'}']
    )
}

fn by_position(
    field: &Field<'_>,
    syntax: &TagSyntax,
    width: usize,
) -> Result<(Vec<String>, Labels), Fault> {
    let (mut labels, mut cells) = (Labels::new(width), Vec::new());
    for (row, cell) in field.cells().map(TagCell::of).enumerate() {
        let mut is_sound = true;
        cells.clear();
        cell.for_each_item(syntax, &mut |item| {
            cells.push(label_value(item));
            is_sound &= item.is_empty() || cells.last() != Some(&None);
        });
        match cells.len() {
            0 => labels.push_row([], matches!(cell, TagCell::Blank)),
            length if length == width && is_sound => labels.push_cells(&cells),
            _ => {
                let expected = format!("a 0 or a 1 for each of {width} labels");
                return Err(Fault::cell(row, &field.name, &field.cell(row).into_text(), expected));
            }
        }
    }
    Ok(((0..width).map(|label| label.to_string()).collect(), labels))
}
