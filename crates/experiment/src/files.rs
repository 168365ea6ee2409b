//! Files that appear whole or not at all, and JSON that says what it is.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use mlc::data::{spreadsheet_safe, write_atomically};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Error;

/// Something kept as JSON, under the keys `format` and `version`.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    const FORMAT: &'static str;
    const VERSION: u32;
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: String,
    version: u32,
    #[serde(flatten)]
    content: T,
}

pub(crate) fn write_json<T: Stored>(path: &Path, content: &T) -> Result<(), Error> {
    let envelope = Envelope { format: T::FORMAT.into(), version: T::VERSION, content };
    write(path, |output| {
        serde_json::to_writer_pretty(&mut *output, &envelope)?;
        writeln!(output)
    })
}

pub(crate) fn read_json<T: Stored>(path: &Path) -> Result<T, Error> {
    let text = fs::read_to_string(path).map_err(io_error("read", path))?;
    let text = text.trim_start_matches('\u{feff}');
    let refuse = |reason: String| Error::Format { path: path.into(), kind: T::FORMAT, reason };
    let Envelope::<()> { format, version, .. } =
        serde_json::from_str(text).map_err(|error| refuse(error.to_string()))?;
    if format != T::FORMAT {
        return Err(refuse(format!("it holds {format}")));
    }
    if version != T::VERSION {
        return Err(refuse(format!("it has version {version}, but this mlc reads {}", T::VERSION)));
    }
    serde_json::from_str(text).map_err(|error| refuse(error.to_string()))
}

pub(crate) fn write_text(path: &Path, text: &str) -> Result<(), Error> {
    write(path, |output| output.write_all(text.as_bytes()))
}

/// No field is left in a form that a spreadsheet would run as a formula.
pub(crate) fn write_csv(path: &Path, rows: &[Vec<String>]) -> Result<(), Error> {
    write(path, |output| {
        let mut writer = csv::Writer::from_writer(output);
        for row in rows {
            writer.write_record(row.iter().map(|field| spreadsheet_safe(field).into_owned()))?;
        }
        writer.flush()
    })
}

pub(crate) fn create_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(io_error("create the folder", path))
}

pub(crate) fn io_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { action, path: path.into(), source }
}

pub(crate) fn hex(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    path.parent().map_or(Ok(()), create_folder)?;
    Ok(write_atomically(path, fill)?)
}
