mod parts;
mod stale;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mlc::data::{Dataset, Labels};
use mlc::{Folds, splits};

use self::parts::SourceFile;
use crate::console::{Console, counted};
use crate::exit::spelled;
use crate::files::create_folder;
use crate::interrupt;
use crate::options::{ReadArgs, Sampling, at_least, checked, rate, read_table};

const EXAMPLES: &str = "\
Writes DIR/train.EXT and DIR/test.EXT, or train-1.EXT, test-1.EXT and so on for folds, in the
format of DATA and with its cells as they were typed. Copies of a row stay on one side, and so do
the rows of a --group. With --time, test rows are later than training rows.

Examples:
  mlc split tickets.csv --tags tags --out parts
  mlc split emotions.arff --out folds --folds 5 --missing 0.4
  mlc split train.arff --out hidden --test 0 --missing 0.4";

/// Divide a file into training and test rows
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Split {
    /// The data file, or - for standard input
    data: PathBuf,

    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,

    /// The share of rows to test on; 0 writes only the training file, with every row
    #[arg(long, value_name = "SHARE", value_parser = test_share, default_value_t = 0.25)]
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

fn test_share(text: &str) -> Result<f64, String> {
    checked(text, |share| (0.0..1.0).contains(share), "a share from 0 to below 1, such as 0.25")
}

impl Split {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let options = self.read.options()?;
        let (table, data) = read_table(&self.data, &options, None, console)?;
        let source = SourceFile { table, data, tag_separator: options.tag_separator };
        let splits = self.divide(&source.data, console)?;

        // Each part, and for training rows the number of their split.
        let mut parts = Vec::new();
        for (index, split) in splits.iter().enumerate() {
            let number = self.folds.map_or_else(String::new, |_| format!("-{}", index + 1));
            let path = |part| self.out.join(format!("{part}{number}.{}", source.extension()));
            parts.push((path("train"), &split.train, Some(index)));
            parts.extend((!split.test.is_empty()).then(|| (path("test"), &split.test, None)));
        }
        let paths: Vec<PathBuf> = parts.iter().map(|(path, ..)| path.clone()).collect();
        let inputs = self.read.inputs([&self.data]);
        create_folder(&self.out)?;
        paths.iter().try_for_each(|path| inputs.output(Some(path)).map(drop))?;

        let mut notes = Vec::new();
        for (path, rows, index) in parts {
            let hide =
                |(rate, index)| self.hide(&source.data.labels().select_rows(rows), rate, index);
            let (labels, remark) = self.missing.zip(index).map(hide).transpose()?.unzip();
            for note in interrupt::deferred(|| source.write(rows, labels, &path))? {
                notes.extend((!notes.contains(&note)).then_some(note));
            }
            let (rows, remark) = (counted(rows.len(), "row"), remark.unwrap_or_default());
            console.say(format_args!("{}: {rows}{remark}", path.display()));
        }
        console.notes(notes.iter().map(spelled));
        console.notes(stale::clear(&self.out, &paths, &inputs)?);
        Ok(())
    }

    fn divide(&self, data: &Dataset, console: Console) -> Result<Vec<splits::Split>> {
        if self.test == 0.0 {
            return Ok(vec![splits::Split { train: (0..data.rows()).collect(), test: Vec::new() }]);
        }
        let folds = Folds::of(data, self.seed);
        if let (copies @ 1.., false) = (folds.copy_count(), folds.in_time_order()) {
            console
                .notes([format!("copies of a row stay on its side: {}", counted(copies, "row"))]);
        }
        let strata = (self.sampling == Sampling::Stratified).then(|| data.labels());
        if let Some(count) = self.folds {
            return Ok(folds.k_fold(count, strata)?);
        }
        let split = folds.holdout(self.test, strata)?;
        if let left_out @ 1.. = data.rows() - split.train.len() - split.test.len() {
            let rows = counted(left_out, "late row");
            console.notes([format!("left out {rows} of groups that training has seen")]);
        }
        Ok(vec![split])
    }

    /// The training labels of split number `index` less the hidden ones, and a remark on those.
    fn hide(&self, labels: &Labels, rate: f64, index: usize) -> Result<(Labels, String)> {
        let (labels, achieved) =
            mlc::hide_labels(labels, rate, self.seed.wrapping_add(index as u64))?;
        let why = if achieved < rate - 0.005 { " (every row and label keeps one)" } else { "" };
        Ok((labels, format!(", {:.1}% of the positive labels hidden{why}", 100.0 * achieved)))
    }
}
