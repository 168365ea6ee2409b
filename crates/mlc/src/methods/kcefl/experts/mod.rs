//! The kinds of expert. A new kind is one file here, and one line in the list.

mod embedding;
mod expert;
mod format_1;
mod kernel;

mod second_stage;
mod svm;
mod trees;
mod views;

pub(super) use self::expert::{Expert, Kind, Trained};

/// In the order of training: each kind sees the held-out scores of those before it.
pub(super) const KINDS: [Kind; 6] = [
    format_1::FORMAT_1,
    svm::SVM,
    views::VIEWS,
    embedding::EMBEDDING,
    trees::TREES,
    second_stage::SECOND_STAGE,
];
