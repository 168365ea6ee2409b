//! SpreadsheetML's cells, and areas of them.

use std::fmt::Write;

use jiff::civil::{self, Time};
use roxmltree::Node;

use crate::address::{address, letters};
use crate::cell::Cell;
use crate::error::{WriteError, quoted};

pub(super) const MOST_ROWS: usize = 1 << 20;
pub(super) const MOST_COLUMNS: usize = 1 << 14;
const MOST_CHARACTERS: usize = 32_767;
/// The name under which a workbook stores a sheet's filtered range.
pub(super) const FILTER_NAME: &str = "_xlnm._FilterDatabase";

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
    ) -> Result<(), WriteError> {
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
