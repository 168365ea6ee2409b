//! One model of a report, rendered as terminal text, Markdown, LaTeX, HTML, CSV and JSON.
//!
//! Every string in a [`Document`] is plain text. Each renderer escapes it, so a name from a
//! user's file never becomes markup or a formula.

mod html;
mod latex;
mod table;
mod text;
mod write;

use serde::{Deserialize, Serialize};

pub use table::{Cell, Table};

/// A titled sequence of headings, paragraphs, lists, tables and figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    title: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Block {
    Heading(String),
    Paragraph(String),
    Command(String),
    Link { text: String, file: String },
    List(Vec<Item>),
    Table(Table),
    Figure(Figure),
}

/// A list entry: a few words in bold, then the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Item {
    lead: String,
    text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Figure {
    name: String,
    caption: String,
    svg: crate::plot::Svg,
}

impl Figure {
    /// Where the figure's file lies, relative to the document.
    fn path(&self) -> String {
        format!("figures/{}.svg", self.name)
    }
}

impl Document {
    /// An empty document.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// Adds one line to be typed in a shell.
    pub fn command(&mut self, line: impl Into<String>) {
        self.blocks.push(Block::Command(line.into()));
    }

    /// Adds a link to a file beside the document, as a paragraph of its own.
    pub fn link(&mut self, text: impl Into<String>, file: impl Into<String>) {
        self.blocks.push(Block::Link { text: text.into(), file: file.into() });
    }

    /// Adds a list, each entry a few words in bold and then the rest. An empty list adds nothing.
    pub fn list(&mut self, entries: impl IntoIterator<Item = (String, String)>) {
        let items: Vec<Item> =
            entries.into_iter().map(|(lead, text)| Item { lead, text }).collect();
        if !items.is_empty() {
            self.blocks.push(Block::List(items));
        }
    }

    /// Adds a table.
    pub fn table(&mut self, mut table: Table) {
        table.name = self.unused_name(&table.name);
        self.blocks.push(Block::Table(table));
    }

    /// Adds a figure from [`crate::plot`]; `name` gives its file's name.
    pub fn figure(&mut self, name: &str, caption: impl Into<String>, svg: crate::plot::Svg) {
        let name = self.unused_name(name);
        self.blocks.push(Block::Figure(Figure { name, caption: caption.into(), svg }));
    }

    /// Adds everything in `other` but its title.
    pub fn append(&mut self, other: Self) {
        for block in other.blocks {
            match block {
                Block::Table(table) => self.table(table),
                Block::Figure(Figure { name, caption, svg }) => self.figure(&name, caption, svg),
                block => self.blocks.push(block),
            }
        }
    }

    /// `wanted` as a portable file name that no table or figure has yet.
    fn unused_name(&self, wanted: &str) -> String {
        const LONGEST: usize = 60;
        let words: Vec<&str> =
            wanted.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
        let mut stem =
            if words.is_empty() { "item".into() } else { words.join("-").to_lowercase() };
        stem.truncate(LONGEST);
        let taken = |name: &str| {
            self.blocks.iter().any(|block| match block {
                Block::Table(table) => table.name == name,
                Block::Figure(figure) => figure.name == name,
                _ => false,
            })
        };
        let (mut name, mut copy) = (stem.clone(), 1);
        while taken(&name) {
            copy += 1;
            name = format!("{stem}-{copy}");
        }
        name
    }
}
