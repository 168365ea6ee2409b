#![doc = include_str!("../README.md")]

mod baseline;
mod document;
mod error;
mod escape;
mod experiment;
mod files;
pub mod plot;
mod report;
mod results;
mod run;
pub mod stats;

pub use baseline::{Baseline, Check, Movement};
pub use document::{Cell, Document, Table};
pub use error::Error;
pub use experiment::{Experiment, NamedDataset, Protocol, Splits};
pub use results::{Case, DatasetInfo, Measurement, MethodColumn, Outcome, Results};
pub use run::{Progress, RunOptions, Shard, run_all};
