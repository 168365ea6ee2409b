//! What an earlier split left in the folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::console::{counted, listed};
use crate::files::Inputs;

const EXTENSIONS: [&str; 9] =
    ["arff", "csv", "jsonl", "parquet", "svm", "tsv", "txt", "xc", "xlsx"];

/// Removes the folds that are not among the `written` files, and returns notes for the user.
///
/// Only whole runs of pairs from `train-1` and `test-1` on count as folds. An unnumbered part is just
/// named, as people call their own files `train.csv` too.
pub(super) fn clear(folder: &Path, written: &[PathBuf], inputs: &Inputs) -> Result<Vec<String>> {
    let is_stale = |path: &PathBuf| !written.contains(path) && inputs.protect_from(path).is_ok();
    let pair =
        |suffix: String| ["train", "test"].map(|part| folder.join(format!("{part}{suffix}")));
    let folds_of = |extension| {
        let pairs = (1..).map(move |number| pair(format!("-{number}.{extension}")));
        pairs.take_while(|pair| pair.iter().all(|path| path.is_file())).flatten()
    };
    let folds: Vec<PathBuf> = EXTENSIONS.into_iter().flat_map(folds_of).filter(is_stale).collect();
    for path in &folds {
        fs::remove_file(path)
            .with_context(|| format!("cannot remove the old fold {}", path.display()))?;
    }
    let parts = EXTENSIONS.into_iter().flat_map(|extension| pair(format!(".{extension}")));
    let parts: Vec<PathBuf> = parts.filter(|path| path.is_file() && is_stale(path)).collect();
    let removed = format!("removed {} of earlier folds", counted(folds.len(), "file"));
    let others =
        format!("not from this split: {}", listed(parts.iter().map(|path| path.display())));
    Ok([(!folds.is_empty()).then_some(removed), (!parts.is_empty()).then_some(others)]
        .into_iter()
        .flatten()
        .collect())
}
