use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mlc::data::ReadOptions;
use mlc_formats::Format;

use crate::console::{Console, counted};
use crate::exit::{spelled, usage};
use crate::files::{Output, print};
use crate::interrupt;
use crate::options::{ReadArgs, read_table};

const EXAMPLES: &str = "\
A format that cannot hold every value, as LIBSVM cannot hold text or unknown labels, is refused.

Examples:
  mlc convert tickets.csv tickets.jsonl --tags tags
  mlc convert tickets.xlsx tickets.parquet --tags tags
  mlc convert emotions.arff emotions.svm.gz
  mlc convert emotions.arff - --format csv";

/// Write a data file in another format
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Convert {
    /// The data file, or - for standard input
    data: PathBuf,

    /// A name that ends in .arff, .csv, .tsv, .jsonl, .xlsx, .parquet, .svm or .xc, and then perhaps .gz or .bz2
    out: PathBuf,

    /// The format to print, if OUT is - for standard output
    #[arg(long, required_if_eq("out", "-"))]
    format: Option<Format>,

    #[command(flatten)]
    read: ReadArgs,
}

impl Convert {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let output = self.read.inputs([&self.data]).output(Some(&self.out))?;
        let is_file = matches!(output, Output::File(_));
        let named = is_file.then(|| Format::of_output(&self.out)).transpose().map_err(usage)?;
        if named.zip(self.format).is_some_and(|(named, asked)| named != asked) {
            return Err(usage("a file's format follows from its extension, not from --format"));
        }
        let options = ReadOptions { allow_unlabelled: true, ..self.read.options()? };
        let data = read_table(&self.data, &options, None, console)?.1;

        if let Some(format) = self.format.filter(|_| !is_file) {
            let mut bytes = Vec::new();
            console.notes(data.write_to(&mut bytes, format)?.iter().map(spelled));
            return print(bytes);
        }
        console.notes(interrupt::deferred(|| data.write(&self.out))?.iter().map(spelled));
        let (rows, labels) = (counted(data.rows(), "row"), counted(data.labels().cols(), "label"));
        console.say(format_args!("Wrote {rows} with {labels} to {}.", self.out.display()));
        Ok(())
    }
}
