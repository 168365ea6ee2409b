#![doc = include_str!("../README.md")]

mod baseline;
mod document;
mod error;
mod escape;
mod experiment;
mod external;
mod files;
mod job;
pub mod plot;
mod protocol;
mod report;
mod results;
mod run;
mod schedule;
pub mod stats;

pub use baseline::{Baseline, Check, Movement};
pub use document::{Cell, Document, Table};
pub use error::Error;
pub use experiment::{Experiment, NamedDataset};
pub use external::{Classifier, JobError, PredictionFiles, Round};
pub use job::Job;
pub use protocol::{Protocol, Rules, Splits};
pub use results::{Case, DatasetInfo, Measurement, MethodColumn, Outcome, Results};
pub use run::{Progress, RunOptions, Shard, run_all};
pub use schedule::Schedule;
