//! Markdown, and plain text for a terminal.

use unicode_width::UnicodeWidthStr;

use super::{Block, Cell, Document, Item, Table};
use crate::escape::{line, markdown, relative_url};

impl Document {
    /// GitHub's Markdown. Figures are links to `figures/NAME.svg`.
    pub fn to_markdown(&self) -> String {
        let item = |Item { lead, text }: &Item| {
            format!("- **{}** {}", markdown(lead.trim()), markdown(text))
        };
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("## {}", markdown(text)),
            Block::Paragraph(text) => markdown(text),
            Block::Link { text, file } => format!("[{}]({})", markdown(text), relative_url(file)),
            Block::Command(command) => format!("```sh\n{}\n```", line(command)),
            Block::List(items) => items.iter().map(item).collect::<Vec<_>>().join("\n"),
            Block::Table(table) => format!("{}\n\n{}", markdown(&table.caption), pipe_table(table)),
            Block::Figure(figure) => {
                format!("![{}]({})\n\n{}", figure.name, figure.path(), markdown(&figure.caption))
            }
        });
        paragraphs(format!("# {}", markdown(&self.title)), blocks)
    }

    /// Text in aligned columns, with a star for bold and without the figures.
    pub fn to_text(&self) -> String {
        let item = |Item { lead, text }: &Item| line(&format!("- {lead} {text}"));
        let blocks = self.blocks.iter().filter_map(|block| match block {
            Block::Heading(text) => Some(underlined(text, "-")),
            Block::Paragraph(text) => Some(line(text)),
            Block::Link { text, file } => Some(line(&format!("{text}: {file}"))),
            Block::Command(command) => Some(format!("    {}", line(command))),
            Block::List(items) => Some(items.iter().map(item).collect::<Vec<_>>().join("\n")),
            Block::Table(table) => {
                Some(format!("{}\n\n{}", line(&table.caption), plain_table(table)))
            }
            Block::Figure(_) => None,
        });
        paragraphs(underlined(&self.title, "="), blocks)
    }
}

fn paragraphs(title: String, blocks: impl Iterator<Item = String>) -> String {
    blocks.fold(title, |text, block| text + "\n\n" + &block) + "\n"
}

fn underlined(heading: &str, stroke: &str) -> String {
    let heading = line(heading);
    format!("{heading}\n{}", stroke.repeat(heading.width()))
}

fn pipe_table(table: &Table) -> String {
    let cell = |cell: &Cell| {
        let (value, deviation) = cell.parts();
        let stars = if cell.bold { "**" } else { "" };
        format!("{stars}{}{stars}{deviation}", markdown(value.trim()))
    };
    let rule = |column| if table.is_numeric(column) { "--:" } else { "---" }.to_owned();
    let mut rows: Vec<Vec<String>> = vec![
        table.columns.iter().map(|heading| markdown(heading)).collect(),
        (0..table.columns.len()).map(rule).collect(),
    ];
    rows.extend(table.groups().flatten().map(|row| row.iter().map(cell).collect()));
    rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
}

fn plain_table(table: &Table) -> String {
    let cell = |cell: &Cell| line(&format!("{}{cell}", if cell.bold { "*" } else { "" }));
    let mut rows: Vec<Vec<String>> = vec![table.columns.iter().map(|text| line(text)).collect()];
    rows.extend(table.groups().flatten().map(|row| row.iter().map(cell).collect()));
    let mut lines = vec![String::new(); rows.len()];
    for column in 0..table.columns.len() {
        let width = rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
        let numeric = table.is_numeric(column);
        for (line, row) in lines.iter_mut().zip(&rows) {
            let (text, gap) = (&row[column], " ".repeat(width - row[column].width()));
            *line += &if numeric { format!("  {gap}{text}") } else { format!("  {text}{gap}") };
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}
