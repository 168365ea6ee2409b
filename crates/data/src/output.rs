//! Writing files and cells safely.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::Error;

/// Writes a file that appears whole or not at all.
///
/// `write` fills a buffered temporary file beside `path`, which then replaces it. A symbolic link is
/// followed, a replaced file keeps its permissions, and a device or a pipe is written directly.
///
/// # Errors
/// [`Error::Io`] with the error of `write` or of the file system.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    replace(path, write).map_err(|source| Error::Io { action: "write", path: path.into(), source })
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut output = BufWriter::with_capacity(1 << 16, file);
        write(&mut output)?;
        output.flush()
    };
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&File::options().write(true).open(path)?);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Unlike tempfile's own files, one that is opened here gets the usual permissions.
    let temporary = (tempfile::Builder::new().prefix(".mlc-"))
        .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    fill(temporary.as_file())?;
    temporary.as_file().sync_data()?;
    temporary.persist(&target)?;
    Ok(())
}

/// `text` with an apostrophe before it if a spreadsheet would run it as a formula.
///
/// Plain numbers such as `-5` are left alone. This crate's CSV reader removes the apostrophe again.
pub fn spreadsheet_safe(text: &str) -> Cow<'_, str> {
    if needs_apostrophe(text) { format!("'{text}").into() } else { text.into() }
}

/// Appends `text` to a line of CSV or TSV, made [`spreadsheet_safe`] and in quotes if it needs them.
pub fn push_csv_cell(text: &str, line: &mut Vec<u8>) {
    let text = spreadsheet_safe(text);
    // Any separator that a reader might choose is quoted, not only this file's.
    if text.contains([',', '\t', ';', '|', '"', '\n', '\r']) {
        line.push(b'"');
        line.extend(text.replace('"', "\"\"").as_bytes());
        line.push(b'"');
    } else {
        line.extend(text.as_bytes());
    }
}

/// Text that already starts with apostrophes gets one more, so that reading can tell the two apart.
pub(crate) fn needs_apostrophe(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    let is_number = || fast_float2::parse::<f64, _>(bare).is_ok_and(f64::is_finite);
    bare.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number()
}
