//! A new workbook of one sheet, with a bold header that stays in view and can filter.

use std::io::{Cursor, Write};

use zip::ZipWriter;

use super::cells::{Area, CellWriter, FILTER_NAME, MOST_COLUMNS, MOST_ROWS};
use super::package::part_options;
use crate::cell::Cell;
use crate::error::WriteError;
use crate::table::Table;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
/// The `cellXfs` are plain, the header, a date, and a date with a time.
const STYLES: &str = r#"<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/><numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="4"><xf numFmtId="0" fontId="0" xfId="0"/><xf numFmtId="0" fontId="1" xfId="0" applyFont="1"/><xf numFmtId="164" fontId="0" xfId="0" applyNumberFormat="1"/><xf numFmtId="165" fontId="0" xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"#;
const FROZEN_HEADER: &str = r#"<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>"#;
const CELLS: CellWriter<'static> = CellWriter { prefix: "", date_styles: Some(["2", "3"]) };

/// The workbook is held in memory, packed, until it is finished.
pub(in crate::write) struct Writer {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    /// The rows so far, with the header.
    rows: usize,
    /// The number of columns and whether they have a header, once the sheet is started.
    shape: Option<(usize, bool)>,
}

impl Default for Writer {
    fn default() -> Self {
        Self { zip: ZipWriter::new(Cursor::new(Vec::new())), rows: 0, shape: None }
    }
}

impl Writer {
    pub(in crate::write) fn push(&mut self, table: &Table) -> Result<(), WriteError> {
        if self.shape.is_none() {
            self.start(table)?;
        }
        if self.rows + table.rows > MOST_ROWS {
            return Err(format!("a sheet holds {MOST_ROWS} rows; write CSV or Parquet").into());
        }
        let cols = 0..table.columns.len();
        (0..table.rows).try_for_each(|row| {
            self.push_row(cols.clone().map(|col| table.written(row, col)), None)
        })
    }

    fn start(&mut self, table: &Table) -> Result<(), WriteError> {
        let (width, has_header) = *self.shape.insert((table.columns.len(), table.has_header()));
        if !(1..=MOST_COLUMNS).contains(&width) {
            return Err(
                format!("a sheet holds 1 to {MOST_COLUMNS} columns, and here are {width}").into()
            );
        }
        let column = |(col, name)| {
            CELLS.column(col, name, (0..table.rows).map(|row| table.written(row, col)))
        };
        let cols: String = table.names().enumerate().map(column).collect();
        let views = if has_header { FROZEN_HEADER } else { "" };
        self.zip.start_file("xl/worksheets/sheet1.xml", part_options())?;
        write!(
            self.zip,
            r#"{DECLARATION}<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main">{views}<cols>{cols}</cols><sheetData>"#
        )?;
        if has_header { self.push_row(table.names().map(Cell::from), Some("1")) } else { Ok(()) }
    }

    fn push_row<'a>(
        &mut self,
        cells: impl Iterator<Item = Cell<'a>>,
        style: Option<&str>,
    ) -> Result<(), WriteError> {
        self.rows += 1;
        let mut xml = format!(r#"<row r="{}">"#, self.rows);
        for (col, cell) in cells.enumerate().filter(|(_, cell)| !cell.is_null()) {
            CELLS.push(cell, (col, self.rows), style, &mut xml)?;
        }
        Ok(self.zip.write_all((xml + "</row>").as_bytes())?)
    }

    pub(in crate::write) fn finish(mut self, output: &mut dyn Write) -> Result<(), WriteError> {
        let (width, has_header) = self.shape.ok_or_else(|| "it has no columns".to_owned())?;
        let area =
            has_header.then_some(Area { left: 0, top: 1, right: width - 1, bottom: self.rows });
        let filter = area.map(|area| format!(r#"<autoFilter ref="{}"/>"#, area.relative()));
        write!(self.zip, "</sheetData>{}</worksheet>", filter.unwrap_or_default())?;
        for (path, xml) in other_parts(area) {
            self.zip.start_file(path, part_options())?;
            write!(self.zip, "{DECLARATION}{xml}")?;
        }
        Ok(output.write_all(self.zip.finish()?.get_ref())?)
    }
}

fn other_parts(filtered: Option<Area>) -> [(&'static str, String); 5] {
    let main = format!(r#"xmlns="{SCHEMAS}/spreadsheetml/2006/main""#);
    let kinds = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let relations = |targets: &[(&str, &str)]| {
        let relation = |(kind, target): &(&str, &str)| {
            format!(r#"<Relationship Id="{kind}" Type="{kinds}/{kind}" Target="{target}"/>"#)
        };
        let list: String = targets.iter().map(relation).collect();
        format!(
            r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{list}</Relationships>"#
        )
    };
    let types = [("workbook", "sheet.main"), ("worksheets/sheet1", "worksheet"), ("styles", "styles")].map(|(part, kind)| {
        format!(r#"<Override PartName="/xl/{part}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>"#)
    });
    let names = filtered.map(|area| {
        format!(r#"<definedNames><definedName name="{FILTER_NAME}" localSheetId="0" hidden="1">{}</definedName></definedNames>"#, area.on_sheet("Sheet1"))
    });
    let (types, names) = (types.concat(), names.unwrap_or_default());
    [
        (
            "[Content_Types].xml",
            format!(
                r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>{types}</Types>"#
            ),
        ),
        ("_rels/.rels", relations(&[("officeDocument", "xl/workbook.xml")])),
        (
            "xl/_rels/workbook.xml.rels",
            relations(&[("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")]),
        ),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook {main} xmlns:r="{kinds}"><bookViews><workbookView/></bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets>{names}</workbook>"#
            ),
        ),
        ("xl/styles.xml", format!("<styleSheet {main}>{STYLES}</styleSheet>")),
    ]
}
