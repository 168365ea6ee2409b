//! A few rows of text, drawn as a spreadsheet shows them.

use super::Svg;
use super::canvas::{BLUE, Canvas, Font, GRID, INK};

const LINE: f64 = 15.0;
const PADDING: f64 = 7.0;
/// The mean width of a character in running text.
const CHARACTER: f64 = 6.0;
const PLAIN: &str = "#f3f5f8";
const TINT: &str = "#eaf4fb";

/// A column of a [`sheet`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SheetColumn {
    /// Its name, and then its cells.
    pub cells: Vec<String>,
    /// The characters at which a cell is wrapped.
    pub width: usize,
    /// Whether it stands out.
    pub tinted: bool,
}

/// Draws `columns` side by side; `description` is what a screen reader says.
pub fn sheet(columns: &[SheetColumn], description: &str) -> Svg {
    let rows = columns.iter().map(|column| column.cells.len()).min().unwrap_or(0);
    let (mut canvas, mut right, mut top) = (Canvas::default(), 0.0, 0.0);
    for row in 0..rows {
        let cells = Vec::from_iter(columns.iter().map(|c| wrapped(&c.cells[row], c.width)));
        let height = cells.iter().map(Vec::len).fold(1, usize::max) as f64 * LINE + 2.0 * PADDING;
        right = 0.0;
        for (column, lines) in columns.iter().zip(cells) {
            let width = column.width as f64 * CHARACTER + 2.0 * PADDING;
            let (ground, font) = match (row, column.tinted) {
                (0, true) => (BLUE, Font::START.coloured("#fff").bold()),
                (0, false) => (PLAIN, Font::START.coloured(INK).bold()),
                (_, tinted) => (if tinted { TINT } else { "#fff" }, Font::START),
            };
            canvas.rectangle((right, top), (width, height), ground, &column.cells[0]);
            for (line, text) in lines.iter().enumerate() {
                canvas.text(
                    (right + PADDING, top + PADDING + (line as f64 + 0.5) * LINE),
                    text,
                    font,
                );
            }
            right += width;
        }
        canvas.line(&[(0.0, top), (right, top)], GRID, 2.0);
        top += height;
    }
    canvas.finish((right, top), description)
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_inclusive([' ', ';']) {
        match lines.last_mut() {
            Some(line) if line.chars().chain(word.trim_end().chars()).count() <= width => {
                *line += word;
            }
            _ => lines.push(word.trim_start().to_owned()),
        }
    }
    lines
}
