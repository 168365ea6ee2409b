//! The zip archive of an `.xlsx` file, and how its parts refer to each other.

use std::io::{self, Cursor, Read, Write};

use foldhash::HashMap;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::xml::{children, parse};
use crate::error::WriteError;
use crate::limits;

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The path of the workbook part.
    pub(super) workbook: String,
    changed: HashMap<String, String>,
}

pub(super) struct Relation {
    pub(super) id: String,
    /// The last word of its type, such as `table`.
    pub(super) kind: String,
    pub(super) path: String,
}

impl From<ZipError> for WriteError {
    fn from(error: ZipError) -> Self {
        io::Error::from(error).into()
    }
}

/// With a fixed time, so that the same table gives the same bytes.
pub(super) fn part_options() -> SimpleFileOptions {
    SimpleFileOptions::default()
        .last_modified_time(zip::DateTime::default())
        .compression_level(Some(3))
}

impl<'a> Package<'a> {
    /// `None` for the other kinds of workbook.
    pub(super) fn open(file: &'a [u8]) -> Option<Self> {
        let archive = ZipArchive::new(Cursor::new(file)).ok()?;
        let mut package = Self { archive, workbook: String::new(), changed: HashMap::default() };
        let relations = package.relations("").ok()?;
        package.workbook =
            relations.into_iter().find(|relation| relation.kind == "officeDocument")?.path;
        package.workbook.ends_with(".xml").then_some(package)
    }

    pub(super) fn read(&mut self, path: &str) -> Result<String, WriteError> {
        let mut text = String::new();
        self.archive
            .by_name(path)?
            .take(limits::UNPACKED_BYTES as u64)
            .read_to_string(&mut text)?;
        Ok(text)
    }

    pub(super) fn replace(&mut self, path: String, text: String) {
        self.changed.insert(path, text);
    }

    /// The parts that the one at `path` refers to.
    pub(super) fn relations(&mut self, path: &str) -> Result<Vec<Relation>, WriteError> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let list = format!("{folder}_rels/{name}.rels");
        if self.archive.index_for_name(&list).is_none() {
            return Ok(Vec::new());
        }
        let text = self.read(&list)?;
        let document = parse(&text)?;
        let relations = children(document.root_element(), "Relationship").filter_map(|node| {
            let (id, kind) = (
                node.attribute("Id")?.to_owned(),
                node.attribute("Type")?.rsplit('/').next()?.to_owned(),
            );
            Some(Relation { id, kind, path: resolve(folder, node.attribute("Target")?) })
        });
        Ok(relations.collect())
    }

    pub(super) fn has_macros(&mut self) -> Result<bool, WriteError> {
        Ok(self.read("[Content_Types].xml")?.contains("macroEnabled.main"))
    }

    pub(super) fn is_signed(&self) -> bool {
        self.archive.file_names_raw().any(|name| name.starts_with(b"_xmlsignatures/"))
    }

    /// The parts that did not change are copied without being unpacked.
    pub(super) fn write(mut self, output: &mut dyn Write) -> Result<(), WriteError> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for at in 0..self.archive.len() {
            let part = self.archive.by_index_raw(at)?;
            match self.changed.get_key_value(&*part.name()?) {
                Some((path, text)) => {
                    zip.start_file(path, part_options())?;
                    zip.write_all(text.as_bytes())?;
                }
                None => zip.raw_copy_file(part)?,
            }
        }
        Ok(output.write_all(zip.finish()?.get_ref())?)
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let mut steps = Vec::new();
    for step in
        if target.starts_with('/') { "" } else { folder }.split('/').chain(target.split('/'))
    {
        match step {
            "" | "." => {}
            ".." => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
