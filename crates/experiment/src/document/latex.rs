//! A LaTeX article with booktabs tables.

use super::{Block, Cell, Document, Item, Table};
use crate::escape::latex;

const PREAMBLE: &str = include_str!("preamble.tex");

impl Document {
    /// A whole article for pdfLaTeX, XeLaTeX or LuaLaTeX. None of them reads SVG, so it has no
    /// figures. Each `tabular` needs only booktabs, and can be copied into a paper.
    pub fn to_latex(&self) -> String {
        let item = |Item { lead, text }: &Item| {
            format!("\\item \\textbf{{{}}} {}\n", latex(lead), latex(text))
        };
        let blocks = self.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("\\section*{{{}}}\n\n", latex(text)),
            Block::Paragraph(text) => format!("{}\n\n", latex(text)),
            Block::Link { text, file } => format!("{}: {}\n\n", latex(text), latex(file)),
            Block::Command(command) => format!("\\texttt{{{}}}\n\n", latex(command)),
            Block::List(items) => {
                let items: String = items.iter().map(item).collect();
                format!("\\begin{{itemize}}\n{items}\\end{{itemize}}\n\n")
            }
            Block::Table(table) => format!(
                "\\begin{{minipage}}{{\\linewidth}}\n{}\n\\begin{{center}}\\fitted{{%\n{}}}\\end{{center}}\n\
                 \\end{{minipage}}\\bigskip\n\n",
                latex(&table.caption),
                tabular(table)
            ),
            Block::Figure(figure) => format!("% Figure: {}\n\n", figure.path()),
        });
        format!(
            "{PREAMBLE}\n\\begin{{document}}\n{{\\LARGE {}\\par}}\\bigskip\n\n{}\\end{{document}}\n",
            latex(&self.title),
            blocks.collect::<String>()
        )
    }
}

fn tabular(table: &Table) -> String {
    let cell = |cell: &Cell| {
        let (value, deviation) = cell.parts();
        let (value, deviation) = (latex(&value), latex(&deviation));
        if cell.bold { format!("\\textbf{{{value}}}{deviation}") } else { value + &deviation }
    };
    let row = |cells: Vec<String>| cells.join(" & ") + " \\\\\n";
    let alignment: String = (0..table.columns.len())
        .map(|column| if table.is_numeric(column) { 'r' } else { 'l' })
        .collect();
    let header = row(table.columns.iter().map(|heading| latex(heading)).collect());
    let groups: Vec<String> = table
        .groups()
        .map(|rows| rows.iter().map(|cells| row(cells.iter().map(cell).collect())).collect())
        .collect();
    format!(
        "\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{header}\\midrule\n{}\\bottomrule\n\\end{{tabular}}",
        groups.join("\\midrule\n")
    )
}
