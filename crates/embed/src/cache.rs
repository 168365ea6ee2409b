//! Vectors on disk, by a hash of the text and the encoder.
//!
//! Each write is a new file that never changes, so processes share the folder without locks. A
//! file is named `ENCODER-RANDOM.vectors` and holds `n` keys, then `n` records, each followed by
//! the CRC-32 of its key and itself.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use half::f16;
use mlc_matrix::Dense;

pub(crate) type Key = [u8; 16];

const EXTENSION: &str = "vectors";
/// Every lookup opens all of an encoder's files.
const MAX_FILES: usize = 1000;

/// A folder of vectors that were computed before. It holds no text, and only its owner can read it.
///
/// A cache that cannot be read or written, or is damaged, costs time and nothing else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache {
    /// It is made when first written to.
    pub folder: PathBuf,
    /// Beyond this size, the files that were used longest ago are deleted.
    pub max_bytes: u64,
}

impl Cache {
    /// 2 GiB in `$MLC_CACHE_DIR/vectors`, or else in `mlc/vectors` of the user's cache folder.
    /// `None` if there is neither.
    pub fn standard() -> Option<Self> {
        let chosen = std::env::var_os("MLC_CACHE_DIR").filter(|folder| !folder.is_empty());
        let root = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("mlc")))?;
        Some(Self { folder: root.join("vectors"), max_bytes: 2 << 30 })
    }

    /// Fills the records of the keys that it has, and removes those keys from `wanted`.
    pub(crate) fn read(
        &self,
        encoder: &str,
        wanted: &mut HashMap<Key, usize>,
        records: &mut Dense<f16>,
    ) {
        let is_ours = |path: &Path| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(encoder))
        };
        for (path, _) in self.files().iter().filter(|(path, _)| is_ours(path)) {
            if !wanted.is_empty() {
                read_file(path, wanted, records).ok();
            }
        }
    }

    pub(crate) fn write(&self, encoder: &str, entries: &[(Key, &[f16])]) {
        self.write_file(encoder, entries).ok();
        self.trim();
    }

    fn write_file(&self, encoder: &str, entries: &[(Key, &[f16])]) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        // It has its final name from the start, so that `trim` also finds one that a killed process
        // left. Until it is whole, no record in it passes the check.
        let mut file = tempfile::Builder::new()
            .prefix(&format!("{encoder}-"))
            .suffix(&format!(".{EXTENSION}"))
            .rand_bytes(12)
            .tempfile_in(&self.folder)?;
        let mut writer = BufWriter::with_capacity(1 << 18, &mut file);
        entries.iter().try_for_each(|(key, _)| writer.write_all(key))?;
        for (key, record) in entries {
            writer.write_all(bytemuck::cast_slice(record))?;
            writer.write_all(&check(key, record))?;
        }
        writer.into_inner()?.disable_cleanup(true);
        Ok(())
    }

    fn files(&self) -> Vec<(PathBuf, fs::Metadata)> {
        (fs::read_dir(&self.folder).into_iter().flatten().flatten())
            .filter(|entry| entry.path().extension().is_some_and(|end| end == EXTENSION))
            .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
            .collect()
    }

    fn trim(&self) {
        let mut files = self.files();
        // Many calls with a text or two must not push out a whole sheet.
        files.sort_by_key(|(_, file)| Reverse((file.len(), file.modified().ok())));
        let mut surplus = files.split_off(MAX_FILES.min(files.len()));
        files.sort_by_key(|(_, file)| Reverse(file.modified().ok()));
        let mut bytes = 0;
        surplus.extend(files.into_iter().filter(|(_, file)| {
            bytes += file.len();
            bytes > self.max_bytes
        }));
        for (path, _) in surplus {
            fs::remove_file(path).ok();
        }
    }
}

fn check(key: &Key, record: &[f16]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key);
    hasher.update(bytemuck::cast_slice(record));
    hasher.finalize().to_le_bytes()
}

fn read_file(
    path: &Path,
    wanted: &mut HashMap<Key, usize>,
    records: &mut Dense<f16>,
) -> io::Result<()> {
    let file = File::options().read(true).write(true).open(path)?;
    let stride = records.cols() * size_of::<f16>() + 4;
    let mut keys =
        vec![Key::default(); file.metadata()?.len() as usize / (size_of::<Key>() + stride)];
    let mut reader = BufReader::with_capacity(1 << 16, &file);
    reader.read_exact(keys.as_flattened_mut())?;
    let (before, mut next) = (wanted.len(), 0);
    for (at, key) in keys.iter().enumerate() {
        let Some(&row) = wanted.get(key) else { continue };
        reader.seek_relative(((at - next) * stride) as i64)?;
        next = at + 1;
        let (record, mut stored) = (records.row_mut(row), [0; 4]);
        reader.read_exact(bytemuck::cast_slice_mut(record))?;
        reader.read_exact(&mut stored)?;
        if stored == check(key, record) {
            wanted.remove(key);
        }
    }
    if wanted.len() < before {
        file.set_modified(SystemTime::now())?;
    }
    Ok(())
}
