use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use mlc::data::Dataset;
use mlc::splits;

use crate::console::{Console, counted};
use crate::exit::spelled;
use crate::files::create_folder;
use crate::options::{ReadArgs, Sampling, at_least, fraction, rate};

const EXAMPLES: &str = "\
Writes DIR/train.EXT and DIR/test.EXT, or train-1.EXT, test-1.EXT and so on for folds, in the
format of DATA.

Examples:
  mlc split tickets.csv --tags tags --out parts
  mlc split emotions.arff --out folds --folds 5 --missing 0.4";

/// Divide a file into training and test rows
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Split {
    /// The data file, or - for standard input
    data: PathBuf,

    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,

    /// The share of rows to test on
    #[arg(long, value_name = "SHARE", value_parser = fraction, default_value_t = 0.25)]
    test: f64,

    /// Write this many cross-validation folds instead
    #[arg(long, value_name = "N", value_parser = at_least::<2>, conflicts_with = "test")]
    folds: Option<usize>,

    /// Hide this share of the training rows' positive labels
    #[arg(long, value_name = "RATE", value_parser = rate)]
    missing: Option<f64>,

    /// How rows are drawn; stratified keeps each label's frequency in every part
    #[arg(long, default_value = "stratified")]
    sampling: Sampling,

    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,

    #[command(flatten)]
    read: ReadArgs,
}

impl Split {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let data = self.read.read(&self.data, console)?;
        let splits = self.divide(&data)?;

        let (format, inputs) = (data.output_format(), self.read.inputs([&self.data]));
        let paths_of = |index: usize| {
            let number = self.folds.map_or_else(String::new, |_| format!("-{}", index + 1));
            ["train", "test"].map(|part| self.out.join(format!("{part}{number}.{format}")))
        };
        (0..splits.len()).flat_map(paths_of).try_for_each(|path| inputs.protect_from(&path))?;
        create_folder(&self.out)?;

        let mut notes = Vec::new();
        let mut write = |part: &Dataset, path: &Path, remark: &str| {
            notes.extend(part.write(path)?.iter().map(spelled));
            console.say(format_args!(
                "{}: {}{remark}",
                path.display(),
                counted(part.rows(), "row")
            ));
            anyhow::Ok(())
        };
        for (index, split) in splits.iter().enumerate() {
            let [train_path, test_path] = paths_of(index);
            let (train, remark) = self.hide(data.select_rows(&split.train), index)?;
            write(&train, &train_path, &remark)?;
            write(&data.select_rows(&split.test), &test_path, "")?;
        }
        notes.sort();
        notes.dedup();
        console.notes(notes);
        Ok(())
    }

    fn divide(&self, data: &Dataset) -> Result<Vec<splits::Split>, splits::Error> {
        let dense = data.labels().to_dense();
        let (cells, labels, seed) = (dense.as_slice(), data.labels().cols(), self.seed);
        match (self.folds, self.sampling) {
            (Some(folds), Sampling::Stratified) => {
                splits::stratified_folds(cells, labels, folds, seed)
            }
            (Some(folds), Sampling::Random) => splits::random_folds(data.rows(), folds, seed),
            (None, Sampling::Stratified) => {
                Ok(vec![splits::stratified_split(cells, labels, self.test, seed)?])
            }
            (None, Sampling::Random) => {
                Ok(vec![splits::random_split(data.rows(), self.test, seed)?])
            }
        }
    }

    /// The training rows of split number `index` less the hidden labels, and a remark on those.
    fn hide(&self, train: Dataset, index: usize) -> Result<(Dataset, String)> {
        let Some(rate) = self.missing else { return Ok((train, String::new())) };
        let (mut labels, count) = (train.labels().to_dense(), train.labels().cols());
        let seed = self.seed.wrapping_add(index as u64);
        let achieved = splits::hide_labels(labels.as_mut_slice(), count, rate, seed)?;
        let why = if achieved < rate - 0.005 { " (every row and label keeps one)" } else { "" };
        let remark = format!(", {:.1}% of the positive labels hidden{why}", 100.0 * achieved);
        Ok((train.with_labels(mlc::data::Labels::from_dense(&labels))?, remark))
    }
}
