//! Adding columns to a sheet by editing its XML, so that all else in the workbook is kept.

use roxmltree::Node;

use super::cells::{Area, CellWriter, FILTER_NAME, MOST_COLUMNS, escaped};
use super::package::Package;
use super::xml::{Edits, child, children, parse, prefix};
use crate::address::{address, letters};
use crate::column::Column;
use crate::error::{WriteError, quoted};
use crate::original::Placement;
use crate::table::Table;

fn lacks(part: &str) -> WriteError {
    format!("the original workbook lacks its {part}").into()
}

/// Returns whether the new columns are outside the table or filter that sorts the rows.
pub(super) fn add_columns(
    package: &mut Package<'_>,
    table: &Table,
    placement: &Placement,
    added: &[Column],
) -> Result<bool, WriteError> {
    let book_path = package.workbook.clone();
    let book_text = package.read(&book_path)?;
    let book = parse(&book_text)?;
    let sheets = child(book.root_element(), "sheets").ok_or_else(|| lacks("sheets"))?;
    let (index, entry) = (children(sheets, "sheet").enumerate())
        .find(|(_, sheet)| sheet.attribute("name") == Some(&placement.sheet))
        .ok_or_else(|| lacks("sheet"))?;
    let id = entry.attributes().find(|attribute| attribute.name() == "id").map(|id| id.value());
    let relation =
        package.relations(&book_path)?.into_iter().find(|relation| Some(&*relation.id) == id);
    let path = relation.ok_or_else(|| lacks("sheet"))?.path;
    let text = package.read(&path)?;
    let document = parse(&text)?;
    let sheet = document.root_element();
    let data = child(sheet, "sheetData").ok_or_else(|| lacks("cells"))?;

    let top = placement.header.or(table.lines.first().copied()).unwrap_or(1);
    let first_new = first_free_column(data, top);
    let new: Vec<&Column> =
        added.iter().filter(|column| table.position(&column.name).is_none()).collect();
    if first_new + new.len() > MOST_COLUMNS {
        return Err("the sheet has no room for further columns".to_owned().into());
    }
    let replaced = added
        .iter()
        .filter_map(|column| Some((placement.cols[table.position(&column.name)?], column)));
    let mut targets: Vec<(usize, &Column)> =
        replaced.chain((first_new..).zip(new.iter().copied())).collect();
    targets.sort_by_key(|&(col, _)| col);

    let (mut edits, cells) =
        (Edits::default(), CellWriter { prefix: prefix(data), date_styles: None });
    for (line, node) in rows(data) {
        if placement.header == Some(line) {
            fill_row(
                node,
                (line, None),
                &targets[targets.len() - new.len()..],
                &cells,
                &mut edits,
            )?;
        } else if let Ok(row) = table.lines.binary_search(&line) {
            fill_row(node, (line, Some(row)), &targets, &cells, &mut edits)?;
        }
    }
    let mut is_apart = false;
    if !new.is_empty() {
        let (left, bottom) = (placement.cols[0], table.lines.last().copied().unwrap_or(top));
        let area = Area { left, top, right: first_new + new.len() - 1, bottom };
        set_widths(data, first_new, &new, table.rows, &cells, &mut edits);
        if let Some((node, used)) =
            child(sheet, "dimension").and_then(|node| Some((node, Area::of(node)?)))
        {
            edits.set(node, "ref", Area { right: used.right.max(area.right), ..used }.relative());
        }
        if placement.header.is_some() {
            if let Some(joined) = extend_table(package, &path, area, &new)? {
                is_apart = !joined;
            } else if let Some(area) = set_filter(data, area, &mut edits) {
                let named = name_filter(sheets, index, &area.on_sheet(&placement.sheet));
                package.replace(book_path, named.apply(&book_text));
            } else {
                is_apart = true;
            }
        }
    }
    package.replace(path, edits.apply(&text));
    Ok(is_apart)
}

/// Each row with its number. One that does not state it follows the row before.
fn rows<'a, 'i>(data: Node<'a, 'i>) -> impl Iterator<Item = (usize, Node<'a, 'i>)> {
    children(data, "row").scan(0, |line, node| {
        let first_cell = || Some(address(child(node, "c")?.attribute("r")?)?.1);
        *line = node
            .attribute("r")
            .and_then(|line| line.parse().ok())
            .or_else(first_cell)
            .unwrap_or(*line + 1);
        Some((*line, node))
    })
}

/// Each cell of a row with its column, likewise.
fn cells_of<'a, 'i>(row: Node<'a, 'i>) -> impl Iterator<Item = (usize, Node<'a, 'i>)> {
    children(row, "c").scan(0, |next, node| {
        let col = node.attribute("r").and_then(address).map_or(*next, |(col, _)| col);
        *next = col + 1;
        Some((col, node))
    })
}

/// The column right of every value, formula and merged cell from row `top` down.
fn first_free_column(data: Node<'_, '_>, top: usize) -> usize {
    let cells = rows(data).filter(|&(line, _)| line >= top).flat_map(|(_, row)| cells_of(row));
    let filled = cells.filter(|(_, cell)| cell.has_children()).map(|(col, _)| col);
    let merges =
        data.next_siblings().flat_map(|list| children(list, "mergeCell")).filter_map(Area::of);
    filled
        .chain(merges.filter(|area| area.bottom >= top).map(|area| area.right))
        .max()
        .map_or(0, |last| last + 1)
}

/// Writes the cells of the table's `row` or, for `None`, the names in the style of the header.
fn fill_row(
    node: Node<'_, '_>,
    (line, row): (usize, Option<usize>),
    targets: &[(usize, &Column)],
    writer: &CellWriter<'_>,
    edits: &mut Edits,
) -> Result<(), WriteError> {
    let old: Vec<_> = cells_of(node).collect();
    let Some((_, last)) = old.last() else { return Ok(()) };
    let header_style =
        old.iter().rfind(|(_, cell)| cell.has_children()).and_then(|(_, cell)| cell.attribute("s"));
    // `spans` is a hint at the columns in use.
    node.attribute_node("spans")
        .into_iter()
        .for_each(|spans| edits.replace(spans.range(), String::new()));
    for &(col, column) in targets {
        let next = old.get(old.partition_point(|&(at, _)| at < col));
        let same = next.filter(|&&(at, _)| at == col).map(|&(_, cell)| cell);
        if same.is_some_and(|cell| child(cell, "f").is_some()) {
            let (name, letters) = (quoted(&column.name), letters(col));
            return Err(
                format!("replacing {name} would destroy the formula in {letters}{line}").into()
            );
        }
        let mut xml = String::new();
        match row {
            Some(row) => writer.push(
                column.values.get(row),
                (col, line),
                same.and_then(|cell| cell.attribute("s")),
                &mut xml,
            )?,
            None => {
                writer.push(column.name.as_str().into(), (col, line), header_style, &mut xml)?;
            }
        }
        match same {
            Some(cell) => edits.replace(cell.range(), xml),
            None => {
                edits.insert(next.map_or(last.range().end, |(_, cell)| cell.range().start), xml);
            }
        }
    }
    Ok(())
}

/// Gives the new columns their widths. Ranges of columns may not overlap, so old ones are cut.
fn set_widths(
    data: Node<'_, '_>,
    first: usize,
    new: &[&Column],
    rows: usize,
    writer: &CellWriter<'_>,
    edits: &mut Edits,
) {
    let width = |(col, column): (usize, &&Column)| {
        writer.column(col, &column.name, (0..rows).map(|row| column.values.get(row)))
    };
    let (mut before, mut after) = (String::new(), String::new());
    let lists: Vec<_> = data.prev_siblings().filter(|node| node.has_tag_name("cols")).collect();
    for node in lists.iter().rev().flat_map(|&list| children(list, "col")) {
        let bound =
            |name| node.attribute(name).and_then(|bound| bound.parse::<usize>().ok()).unwrap_or(0);
        let cut = |min: usize, max: usize| {
            let kept =
                node.attributes().filter(|attribute| !["min", "max"].contains(&attribute.name()));
            let kept: Vec<_> =
                kept.map(|attribute| &node.document().input_text()[attribute.range()]).collect();
            (min <= max).then(|| {
                format!(r#"<{}col min="{min}" max="{max}" {}/>"#, writer.prefix, kept.join(" "))
            })
        };
        before.extend(cut(bound("min"), bound("max").min(first)));
        after.extend(cut(bound("min").max(first + new.len() + 1), bound("max")));
    }
    lists.iter().for_each(|list| edits.replace(list.range(), String::new()));
    let (p, own) = (writer.prefix, (first..).zip(new).map(width).collect::<String>());
    edits.insert(data.range().start, format!("<{p}cols>{before}{own}{after}</{p}cols>"));
}

/// Adds the `new` columns at the right of `area` to the formatted table that holds the rows, which
/// has its own filter. Returns whether they touch it and so could join, or `None` if there is none.
fn extend_table(
    package: &mut Package<'_>,
    sheet: &str,
    area: Area,
    new: &[&Column],
) -> Result<Option<bool>, WriteError> {
    let mut joined = None;
    for relation in
        package.relations(sheet)?.into_iter().filter(|relation| relation.kind == "table")
    {
        let text = package.read(&relation.path)?;
        let document = parse(&text)?;
        let table = document.root_element();
        let Some(own) =
            Area::of(table).filter(|own| own.bottom >= area.top && own.top <= area.bottom)
        else {
            continue;
        };
        joined.get_or_insert(false);
        let touches = own.top == area.top && own.right + new.len() == area.right;
        let Some(list) = child(table, "tableColumns").filter(|_| touches) else { continue };
        let mut edits = Edits::default();
        for node in [Some(table), child(table, "autoFilter")].into_iter().flatten() {
            edits.set(
                node,
                "ref",
                Area { right: area.right, ..Area::of(node).unwrap_or(own) }.relative(),
            );
        }
        let columns: Vec<_> = children(list, "tableColumn").collect();
        let ids = columns.iter().filter_map(|column| column.attribute("id")?.parse::<usize>().ok());
        let entry = |(id, column): (usize, &&Column)| {
            format!(r#"<{}tableColumn id="{id}" name="{}"/>"#, prefix(list), escaped(&column.name))
        };
        let entries = (ids.max().unwrap_or(0) + 1..).zip(new).map(entry).collect();
        edits.insert(columns.last().ok_or_else(|| lacks("table's columns"))?.range().end, entries);
        edits.set(list, "count", columns.len() + new.len());
        package.replace(relation.path, edits.apply(&text));
        joined = Some(true);
    }
    Ok(joined)
}

/// Widens the sheet's filter, or adds one. Returns its area, unless it belongs to other rows.
fn set_filter(data: Node<'_, '_>, area: Area, edits: &mut Edits) -> Option<Area> {
    if let Some(filter) = data.next_siblings().find(|node| node.has_tag_name("autoFilter")) {
        let own = Area::of(filter).filter(|own| own.top == area.top)?;
        let area = Area { right: own.right.max(area.right), ..own };
        edits.set(filter, "ref", area.relative());
        return Some(area);
    }
    let before = last_of(data, &["sheetCalcPr", "sheetProtection", "protectedRanges", "scenarios"]);
    edits.insert(
        before.range().end,
        format!(r#"<{}autoFilter ref="{}"/>"#, prefix(data), area.relative()),
    );
    Some(area)
}

/// Records the filtered range in the workbook, where LibreOffice looks for it.
fn name_filter(sheets: Node<'_, '_>, index: usize, range: &str) -> Edits {
    let (p, index, mut edits) = (prefix(sheets), index.to_string(), Edits::default());
    let own = format!(
        r#"<{p}definedName name="{FILTER_NAME}" localSheetId="{index}" hidden="1">{range}</{p}definedName>"#
    );
    let list = sheets.next_siblings().find(|node| node.has_tag_name("definedNames"));
    let is_old = |node: &Node<'_, '_>| {
        node.attribute("name") == Some(FILTER_NAME)
            && node.attribute("localSheetId") == Some(&index)
    };
    let others =
        list.iter().flat_map(|&list| children(list, "definedName")).filter(|node| !is_old(node));
    let others: String = others.map(|node| &node.document().input_text()[node.range()]).collect();
    let end = last_of(sheets, &["functionGroups", "externalReferences"]).range().end;
    edits.replace(
        list.map_or(end..end, |list| list.range()),
        format!("<{p}definedNames>{own}{others}</{p}definedNames>"),
    );
    edits
}

/// The last of `node` and its later siblings with these `names`. The schema fixes their order.
fn last_of<'a, 'i>(node: Node<'a, 'i>, names: &[&str]) -> Node<'a, 'i> {
    node.next_siblings()
        .filter(|sibling| names.contains(&sibling.tag_name().name()))
        .last()
        .unwrap_or(node)
}
