//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use bzip2::write::BzEncoder;
use flate2::write::GzEncoder;
use tempfile::TempPath;

use crate::error::Error;
use crate::format::{Packing, extensions};

/// A buffered file that is being written. Unless it is [finished](Self::finish), nothing changes.
///
/// The bytes go to a temporary file, which then replaces the named one. A symbolic link is followed,
/// and a replaced file keeps its permissions. A device, a pipe or a name for an open stream, such as
/// `/dev/stdout`, is written directly.
pub struct Output {
    sink: BufWriter<Sink>,
    path: PathBuf,
    /// The temporary file, and what it will replace.
    pending: Option<(File, TempPath, PathBuf)>,
}

type Stream = Box<dyn Write + Send>;

enum Sink {
    Plain(Stream),
    Gzip(GzEncoder<Stream>),
    Bzip2(BzEncoder<Stream>),
}

impl Output {
    /// Starts a file, which is packed if its name ends in `.gz` or `.bz2`.
    ///
    /// # Errors
    /// [`Error::Io`], also if there is a read-only file of that name.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::open(path, extensions(path).1).map_err(failed(path))
    }

    fn open(path: &Path, packing: Option<Packing>) -> io::Result<Self> {
        let mut pending = None;
        let stream: Stream = if path == "/dev/stdout" {
            Box::new(io::stdout())
        } else if is_stream(path) {
            Box::new(File::options().append(true).open(path)?)
        } else {
            Box::new(pending.insert(temporary_for(path)?).0.try_clone()?)
        };
        let sink = match packing {
            None => Sink::Plain(stream),
            Some(Packing::Gzip) => Sink::Gzip(GzEncoder::new(stream, Default::default())),
            Some(Packing::Bzip2) => Sink::Bzip2(BzEncoder::new(stream, Default::default())),
        };
        Ok(Self { sink: BufWriter::with_capacity(1 << 16, sink), path: path.to_owned(), pending })
    }

    /// Puts the file in its place.
    ///
    /// # Errors
    /// [`Error::Io`].
    pub fn finish(self) -> Result<(), Error> {
        let finish = || {
            let mut stream = match self.sink.into_inner()? {
                Sink::Plain(stream) => stream,
                Sink::Gzip(packer) => packer.finish()?,
                Sink::Bzip2(packer) => packer.finish()?,
            };
            stream.flush()?;
            if let Some((file, temporary, target)) = self.pending {
                file.sync_data()?;
                temporary.persist(target)?;
            }
            Ok(())
        };
        finish().map_err(failed(&self.path))
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(stream) => stream.write(bytes),
            Self::Gzip(packer) => packer.write(bytes),
            Self::Bzip2(packer) => packer.write(bytes),
        }
    }

    /// A packer is not flushed, as its bytes would then depend on the batches.
    fn flush(&mut self) -> io::Result<()> {
        if let Self::Plain(stream) = self { stream.flush() } else { Ok(()) }
    }
}

/// Fills an [`Output`] that is never packed, and finishes it.
///
/// # Errors
/// [`Error::Io`] with the error of `write` or of the file system.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let mut output = Output::open(path, None).map_err(failed(path))?;
    write(&mut output).map_err(failed(path))?;
    output.finish()
}

/// Finds out before long work whether its result could be written. It changes nothing.
///
/// # Errors
/// As [`Output::create`].
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    if is_stream(path) { Ok(()) } else { temporary_for(path).map(drop).map_err(failed(path)) }
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Io { action: "write", path: path.to_owned(), source }
}

/// Whether `path` is a device or a pipe, or leads to a stream that this process has open. Behind
/// such a stream may be a file that the shell appends to.
fn is_stream(path: &Path) -> bool {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let is_open = |link: PathBuf| link.starts_with("/dev/fd") || link.starts_with("/proc");
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
        || std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).any(is_open)
}

fn temporary_for(path: &Path) -> io::Result<(File, TempPath, PathBuf)> {
    let existing = fs::metadata(path).ok().map(|existing| existing.permissions());
    if let Some(permissions) = &existing {
        // Renaming asks only for the folder's permission.
        if permissions.readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        File::options().append(true).open(path)?;
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // Unlike tempfile's own files, one that is opened here gets the usual permissions.
    let temporary = (tempfile::Builder::new().prefix(".mlc-"))
        .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    let (file, temporary) = temporary.into_parts();
    existing.map(|permissions| file.set_permissions(permissions)).transpose()?;
    Ok((file, temporary, target))
}
