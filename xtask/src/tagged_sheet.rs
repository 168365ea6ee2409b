//! The README's picture: a few rows of the example tickets, as `mlc tag` returns them.

use std::fs;

use anyhow::{Context, Result};
use mlc::data::{Dataset, ReadOptions, formats};
use mlc::{FitOptions, Method, TagOptions, TaggedRow};
use mlc_experiment::plot::{SheetColumn, sheet};

use crate::workspace::root;

const TICKETS: &str = "datasets/examples/tickets.csv";
const PICTURE: &str = "docs/figures/tagged-sheet.svg";
/// The longest ticket that is shown.
const MOST_BYTES: usize = 90;

pub(crate) fn draw() -> Result<()> {
    let path = root().join(TICKETS);
    let data = Dataset::read(&path, &ReadOptions::with_tags("tags"))?;
    let tagging =
        mlc::tag(&data, &Method::default(), &FitOptions::default(), &TagOptions::default())?;
    let table = formats::read(&path, &formats::ReadOptions::default())?;
    let [id, body, tags] = ["id", "body", "tags"].map(|name| table.position(name));
    let (id, (body, tags)) = id.zip(body.zip(tags)).context("the tickets have other columns")?;
    let typed = |row, column| table.cell(row, column).to_string();

    // The first short ticket of each kind.
    let kinds: [fn(&TaggedRow) -> bool; 4] = [
        |row| row.added.len() == 1,
        |row| row.added.len() == 2,
        |row| !row.own.is_empty() && !row.maybe.is_empty(),
        |row| !row.own.is_empty() && row.why.is_empty(),
    ];
    let short = (0..data.rows()).filter(|&row| typed(row, body).len() <= MOST_BYTES);
    let first = |kind: fn(&TaggedRow) -> bool| short.clone().find(|&row| kind(&tagging.rows[row]));
    let mut rows = Vec::from_iter(kinds.into_iter().filter_map(first));
    rows.sort_unstable();

    let column = |name: &str, width, cell: &dyn Fn(usize) -> String| SheetColumn {
        cells: [name.to_owned()].into_iter().chain(rows.iter().map(|&row| cell(row))).collect(),
        width,
        tinted: name.starts_with("mlc_"),
    };
    let columns = [
        column("id", 7, &|row| typed(row, id)),
        column("body", 34, &|row| typed(row, body)),
        column("tags", 12, &|row| typed(row, tags)),
        column("mlc_added", 12, &|row| tagging.tag_lists(row)[1].join(";")),
        column("mlc_maybe", 12, &|row| tagging.tag_lists(row)[2].join(";")),
        column("mlc_why", 36, &|row| tagging.rows[row].why.clone()),
        column("mlc_review", 12, &|row| tagging.rows[row].review.to_string()),
    ];
    let picture = sheet(&columns, "Support tickets with the tags that mlc added, and its reasons");
    fs::write(root().join(PICTURE), picture.as_str())?;
    println!("wrote {PICTURE}\n{}", tagging.summary);
    Ok(())
}
