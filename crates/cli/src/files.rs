//! Where results go, and keeping them off the inputs.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mlc_formats::{check_writable, write_atomically};
use serde::Serialize;

use crate::exit::usage;
use crate::interrupt::{self, Interruptible};

/// Stands for standard input or output where a path is expected.
pub(crate) const STANDARD_STREAM: &str = "-";

/// The files that a command reads, with links resolved.
pub(crate) struct Inputs(Vec<PathBuf>);

impl Inputs {
    /// Files that do not exist are left for their readers to report.
    pub(crate) fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let resolve = |path: &Path| {
            // Standard input may be redirected from a file.
            fs::canonicalize(if path == STANDARD_STREAM { Path::new("/dev/stdin") } else { path })
        };
        let paths = paths.into_iter().filter_map(|path| resolve(path.as_ref()).ok());
        Self(paths.filter(|path| path.is_file()).collect())
    }

    /// Refuses an output that is one of the inputs under any name, or a folder that holds one.
    pub(crate) fn protect_from(&self, output: &Path) -> Result<()> {
        if fs::canonicalize(output)
            .is_ok_and(|output| self.0.iter().any(|input| input.starts_with(&output)))
        {
            let output = output.display();
            return Err(usage(format_args!("writing {output} would replace an input")));
        }
        Ok(())
    }

    /// Checks `path` now, so that a mistake in it does not show only after the work is done.
    pub(crate) fn output<'a>(&self, path: Option<&'a Path>) -> Result<Output<'a>> {
        let Some(path) = path.filter(|&path| path != STANDARD_STREAM) else {
            return Ok(Output::Stdout);
        };
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        self.protect_from(path)?;
        if let Some(folder) = path.parent().filter(|&folder| !folder.is_empty() && !folder.is_dir())
        {
            bail!("cannot write {}: there is no folder {}", path.display(), folder.display());
        }
        check_writable(path)?;
        Ok(Output::File(path))
    }
}

/// A place for results that is none of the [`Inputs`].
#[derive(Clone, Copy)]
pub(crate) enum Output<'a> {
    Stdout,
    File(&'a Path),
}

impl Output<'_> {
    /// A file appears whole or not at all.
    pub(crate) fn write(self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        match self {
            Self::File(path) => Ok(interrupt::deferred(|| {
                write_atomically(path, |file| fill(&mut Interruptible(file)))
            })?),
            Self::Stdout => {
                let mut stdout = buffered_stdout();
                let written = fill(&mut stdout).and_then(|()| stdout.flush());
                written.context("cannot write to standard output")
            }
        }
    }

    pub(crate) fn write_all(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write(|out| out.write_all(bytes.as_ref()))
    }
}

pub(crate) fn buffered_stdout() -> impl Write {
    io::BufWriter::with_capacity(1 << 16, io::stdout().lock())
}

pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    Output::Stdout.write_all(text)
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)? + "\n")
}

pub(crate) fn is_packed(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("gz") || end.eq_ignore_ascii_case("bz2"))
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}
