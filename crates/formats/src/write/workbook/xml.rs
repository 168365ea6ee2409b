//! SpreadsheetML's cells and their addresses, and editing XML in place.

use std::fmt::Write;
use std::ops::Range;

use jiff::civil::{self, Time};
use roxmltree::{Document, Node};

use crate::cell::Cell;
use crate::error::{Refusal, quoted};

pub(super) const MOST_ROWS: usize = 1 << 20;
pub(super) const MOST_COLUMNS: usize = 1 << 14;
const MOST_CHARACTERS: usize = 32_767;
/// The name under which a workbook stores a sheet's filtered range.
pub(super) const FILTER_NAME: &str = "_xlnm._FilterDatabase";

/// `A` for 0, `AA` for 26.
pub(super) fn letters(col: usize) -> String {
    let rest = if col < 26 { String::new() } else { letters(col / 26 - 1) };
    format!("{rest}{}", char::from(b'A' + (col % 26) as u8))
}

/// The column, from 0, and the row, from 1, of an address such as `B7`.
pub(super) fn address(text: &str) -> Option<(usize, usize)> {
    let (letters, row) =
        text.split_at(text.find(|c: char| !c.is_ascii_uppercase()).filter(|&at| at <= 3)?);
    let col = letters.bytes().fold(0, |col, letter| 26 * col + usize::from(letter - b'A') + 1);
    Some((col.checked_sub(1)?, row.parse().ok()?))
}

/// A rectangle of cells, corners included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub(super) left: usize,
    pub(super) top: usize,
    pub(super) right: usize,
    pub(super) bottom: usize,
}

impl Area {
    /// The area in an element's `ref`.
    pub(super) fn of(node: Node<'_, '_>) -> Option<Self> {
        let text = node.attribute("ref")?;
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        let ((left, top), (right, bottom)) = (address(first)?, address(last)?);
        Some(Self { left, top, right, bottom })
    }

    pub(super) fn relative(self) -> String {
        format!("{}{}:{}{}", letters(self.left), self.top, letters(self.right), self.bottom)
    }

    pub(super) fn on_sheet(self, sheet: &str) -> String {
        let (left, right, sheet) =
            (letters(self.left), letters(self.right), escaped(&sheet.replace('\'', "''")));
        format!("'{sheet}'!${left}${}:${right}${}", self.top, self.bottom)
    }
}

/// Text for an element or an attribute. What XML cannot hold is spelled as Excel does, `_x0007_`.
pub(super) fn escaped(text: &str) -> String {
    let mut xml = String::with_capacity(text.len());
    let looks_spelled = |rest: &str| matches!(rest.as_bytes(), [b'_', b'x', a, b, c, d, b'_', ..] if [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit()));
    for (at, character) in text.char_indices() {
        _ = match character {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => {
                write!(xml, "&#{};", u32::from(character))
            }
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => write!(xml, "_x{:04X}_", u32::from(character)),
            '_' if looks_spelled(&text[at..]) => write!(xml, "_x005F_"),
            _ => xml.write_char(character),
        };
    }
    xml
}

/// How to write the cells of one sheet.
pub(super) struct CellWriter<'a> {
    /// The namespace prefix of the sheet's elements, with its colon.
    pub(super) prefix: &'a str,
    /// The styles that show a date, and a date with a time. Without them, dates are text.
    pub(super) date_styles: Option<[&'a str; 2]>,
}

impl CellWriter<'_> {
    /// Text is an inline string, which no spreadsheet takes for a formula or a number.
    pub(super) fn push<'s>(
        &'s self,
        cell: Cell<'_>,
        (col, row): (usize, usize),
        mut style: Option<&'s str>,
        xml: &mut String,
    ) -> Result<(), Refusal> {
        let p = self.prefix;
        let value = |value: &dyn std::fmt::Display| format!("<{p}v>{value}</{p}v>");
        let (kind, content) = match (cell, self.date_styles) {
            (Cell::Null, _) => ("n", String::new()),
            (Cell::Bool(yes), _) => ("b", value(&u8::from(yes))),
            // Excel keeps 15 digits.
            (Cell::Int(whole), _) if whole.unsigned_abs() < 10_u64.pow(15) => ("n", value(&whole)),
            (Cell::Float(number), _) if number.is_finite() => ("n", value(&Cell::Float(number))),
            (Cell::Date(date), Some(styles)) if date.year() > 1900 => {
                style = Some(styles[usize::from(date.time() != Time::midnight())]);
                let since = date.duration_since(civil::datetime(1899, 12, 30, 0, 0, 0, 0));
                ("n", value(&(since.as_secs_f64() / 86_400.0)))
            }
            (other, _) => {
                let text = other.into_text();
                if text.len() > MOST_CHARACTERS && text.encode_utf16().count() > MOST_CHARACTERS {
                    return Err(format!(
                        "a cell holds {MOST_CHARACTERS} characters, and {} has more",
                        quoted(&text)
                    )
                    .into());
                }
                (
                    "inlineStr",
                    format!(
                        r#"<{p}is><{p}t xml:space="preserve">{}</{p}t></{p}is>"#,
                        escaped(&text)
                    ),
                )
            }
        };
        let style = style.map(|style| format!(r#" s="{}""#, escaped(style))).unwrap_or_default();
        _ = write!(xml, r#"<{p}c r="{}{row}"{style} t="{kind}">{content}</{p}c>"#, letters(col));
        Ok(())
    }

    /// A column wide enough for its name with a filter button, and for most of its `cells`.
    pub(super) fn column<'c>(
        &self,
        col: usize,
        name: &str,
        cells: impl Iterator<Item = Cell<'c>>,
    ) -> String {
        let filled = cells.filter(|cell| !cell.is_null()).take(1000);
        let mut lengths: Vec<usize> = filled.map(|cell| cell.into_text().chars().count()).collect();
        lengths.sort_unstable();
        let most = lengths.get(lengths.len() * 19 / 20).copied().unwrap_or(0);
        let (p, number, width) =
            (self.prefix, col + 1, (most + 2).max(name.chars().count() + 5).clamp(9, 80));
        format!(r#"<{p}col min="{number}" max="{number}" width="{width}" customWidth="1"/>"#)
    }
}

pub(super) fn parse(text: &str) -> Result<Document<'_>, Refusal> {
    Document::parse(text)
        .map_err(|error| format!("the original workbook is damaged ({error})").into())
}

pub(super) fn children<'a, 'i>(
    node: Node<'a, 'i>,
    name: &str,
) -> impl DoubleEndedIterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

pub(super) fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    children(node, name).next()
}

/// The namespace prefix of an element, with its colon.
pub(super) fn prefix<'i>(node: Node<'_, 'i>) -> &'i str {
    let tag = &node.document().input_text()[node.range().start + 1..];
    let name = tag.split([' ', '\t', '\n', '\r', '>', '/']).next().unwrap_or_default();
    &name[..name.find(':').map_or(0, |at| at + 1)]
}

/// Changes to XML text. Everything else stays byte for byte.
#[derive(Default)]
pub(super) struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub(super) fn replace(&mut self, range: Range<usize>, xml: String) {
        self.0.push((range, xml));
    }

    pub(super) fn insert(&mut self, at: usize, xml: String) {
        self.replace(at..at, xml);
    }

    /// Changes an attribute, if the element has it.
    pub(super) fn set(&mut self, node: Node<'_, '_>, name: &str, value: impl ToString) {
        self.0.extend(
            node.attribute_node(name).map(|found| (found.range_value(), value.to_string())),
        );
    }

    pub(super) fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
        for (range, xml) in &self.0 {
            edited.extend([&text[copied.min(range.start)..range.start], xml]);
            copied = range.end;
        }
        edited + &text[copied..]
    }
}
