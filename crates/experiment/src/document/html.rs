//! One HTML page that needs no other file and runs no script.

use super::table::Value;
use super::{Block, Cell, Document, Item, Table};
use crate::escape::{relative_url, xml};

const STYLE: &str = include_str!("page.css");

impl Document {
    /// A self-contained page, with the figures inline and a link to each section.
    pub fn to_html(&self) -> String {
        let item = |Item { lead, text }: &Item| {
            format!("<li><strong>{}</strong> {}</li>\n", xml(lead), xml(text))
        };
        let (mut contents, mut body) = (String::new(), String::new());
        for (index, block) in self.blocks.iter().enumerate() {
            body += &match block {
                Block::Heading(text) => {
                    contents += &format!("<a href=\"#section-{index}\">{}</a>\n", xml(text));
                    format!("<h2 id=\"section-{index}\">{}</h2>\n", xml(text))
                }
                Block::Paragraph(text) => format!("<p>{}</p>\n", xml(text)),
                Block::Link { text, file } => {
                    format!("<p><a href=\"{}\">{}</a></p>\n", relative_url(file), xml(text))
                }
                Block::Command(command) => format!("<pre><code>{}</code></pre>\n", xml(command)),
                Block::List(items) => {
                    format!("<ul>\n{}</ul>\n", items.iter().map(item).collect::<String>())
                }
                Block::Table(table) => captioned(&table.caption, "table", &html_table(table)),
                Block::Figure(figure) => captioned(&figure.caption, "plot", figure.svg.as_str()),
            };
        }
        let title = xml(&self.title);
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
             <nav aria-label=\"Sections\">\n{contents}</nav>\n\
             <main>\n<h1>{title}</h1>\n{body}</main>\n</body>\n</html>\n"
        )
    }
}

fn captioned(caption: &str, class: &str, content: &str) -> String {
    format!(
        "<figure>\n<figcaption>{}</figcaption>\n<div class=\"{class}\">\n{content}</div>\n</figure>\n",
        xml(caption)
    )
}

fn html_table(table: &Table) -> String {
    let numeric: Vec<bool> =
        (0..table.columns.len()).map(|column| table.is_numeric(column)).collect();
    let class = |numeric: bool| if numeric { "" } else { " class=\"text\"" };
    let cell = |(cell, &numeric): (&Cell, &bool)| {
        let (value, deviation) = cell.parts();
        let mut content = match cell.value {
            Value::Failed(_) => format!("<mark>{}</mark>", xml(&value)),
            _ if cell.bold => format!("<b>{}</b>", xml(&value)),
            _ => xml(&value),
        };
        if !deviation.is_empty() {
            content += &format!("<small>{deviation}</small>");
        }
        format!("<td{}>{content}</td>", class(numeric))
    };
    let mut html = String::from("<table>\n<thead><tr>");
    for (heading, &numeric) in table.columns.iter().zip(&numeric) {
        html += &format!("<th scope=\"col\"{}>{}</th>", class(numeric), xml(heading));
    }
    html += "</tr></thead>\n";
    for group in table.groups() {
        html += "<tbody>\n";
        for row in group {
            html +=
                &format!("<tr>{}</tr>\n", row.iter().zip(&numeric).map(cell).collect::<String>());
        }
        html += "</tbody>\n";
    }
    html + "</table>\n"
}
