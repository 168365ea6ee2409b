//! Reading a data set from any supported format.

mod arff;
mod arff_rows;
mod assemble;
mod column;
mod dates;
mod delimited;
mod jsonl;
mod libsvm;
mod mat;
mod mat_file;
mod numbers;
mod options;
mod preamble;
mod predictions;
mod records;
mod roles;
mod sheet;
mod source;
mod tabular;
mod tags;
mod words;

use std::path::Path;
use std::sync::Arc;

use crate::dataset::Origin;
use crate::error::{Fault, quoted};
use crate::grid::Grid;
use crate::spelling::{is_missing, label_value};
use crate::table::Table;
use crate::{Dataset, Error};

pub use self::options::{Decimal, Format, LabelColumns, ReadOptions, Untagged};
pub(crate) use self::options::{Layout, Training};
pub use self::predictions::Predictions;
pub(crate) use self::tags::NO_TAGS;
pub use self::tags::join_tags;

/// Everything that is known about a file besides its content.
struct Context<'a> {
    path: &'a Path,
    options: &'a ReadOptions,
    /// Set when the file is read for a fitted encoder.
    training: Option<&'a Training<'a>>,
}

impl Context<'_> {
    fn labels_are_optional(&self) -> bool {
        self.training.is_some() || self.options.allow_unlabelled
    }

    /// Columns without names are matched by position, so there must be as many as in training.
    fn check_width(&self, width: usize) -> Result<(), Fault> {
        match self.training.map(|training| training.numbers.len()) {
            Some(trained) if trained != width => Err(Fault::new(format!(
                "there are {width} features, but the model was trained with {trained} numeric ones"
            ))),
            _ => Ok(()),
        }
    }

    /// A table whose columns are named as in training, or else numbered from `first`.
    fn unnamed_table(&self, numbers: Grid, first: u8) -> Table {
        let mut table = Table::numbered(numbers, first);
        if let Some(training) = self.training {
            table.number_names = Arc::new(training.numbers.clone());
        }
        table
    }

    /// Refuses options that name columns, for a format whose columns have no names.
    fn refuse_column_options(&self, format: &str) -> Result<(), Fault> {
        let ReadOptions { labels, tags, id, ignore, text, category, numeric, .. } = self.options;
        let lists = [ignore, text, category, numeric];
        if labels.is_some()
            || tags.is_some()
            || id.is_some()
            || lists.iter().any(|list| !list.is_empty())
        {
            return Err(Fault::new(format!(
                "a {format} file has no column names and marks its own labels, so --labels, --tags, \
                 --id, --ignore and the like do not apply"
            )));
        }
        Ok(())
    }
}

impl Dataset {
    /// Reads an ARFF, CSV, TSV, JSON Lines, LIBSVM or MATLAB file, which may be packed with gzip or
    /// bzip2. The path `-` is standard input.
    ///
    /// To read a file for a trained model, use [`Encoder::read`](crate::Encoder::read).
    ///
    /// # Errors
    /// [`Error::Content`] with the line and the cause, [`Error::Io`], or [`Error::Invalid`] for
    /// options that contradict each other.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        read(path.as_ref(), options, None)
    }

    /// Like [`Self::read`], for content that is already in memory and not packed.
    ///
    /// `name` stands for the path: in messages, for its extension, and to find a Mulan XML file.
    ///
    /// # Errors
    /// As [`Self::read`].
    pub fn parse(
        content: &[u8],
        name: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        options.validate()?;
        parse(content, &Context { path: name.as_ref(), options, training: None })
    }
}

pub(crate) fn read(
    path: &Path,
    options: &ReadOptions,
    training: Option<&Training<'_>>,
) -> Result<Dataset, Error> {
    options.validate()?;
    parse(&source::load(path)?, &Context { path, options, training })
}

fn parse(bytes: &[u8], context: &Context<'_>) -> Result<Dataset, Error> {
    let encoding = context.options.text_encoding()?;
    let parse = || {
        let named = context.options.format.or_else(|| Format::of_path(context.path));
        if named == Some(Format::Mat) || mat_file::is_mat(bytes) {
            context.refuse_column_options(".mat")?;
            return finish(mat::read(bytes, context)?, Format::Mat, context);
        }
        let text = source::decode(bytes, encoding)?;
        if text.trim_start().is_empty() {
            return Err(Fault::new("the file is empty"));
        }
        let format = context.options.format.unwrap_or_else(|| recognise(&text, named));
        finish(parse_text(&text, format, context)?, format, context)
    };
    parse().map_err(|fault| fault.in_file(context.path))
}

/// The format of a text file. An ARFF header is unmistakable, whatever the file is `named`.
fn recognise(text: &str, named: Option<Format>) -> Format {
    let mut lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty());
    let first = lines.find(|line| !line.starts_with('%')).unwrap_or_default();
    let is_json = |rest: &str| rest.trim_start().starts_with(['"', '{', '}']);
    match named {
        _ if first.get(..9).is_some_and(|word| word.eq_ignore_ascii_case("@relation")) => {
            Format::Arff
        }
        Some(named) => named,
        None if text.trim_start().strip_prefix(['{', '[']).is_some_and(is_json) => Format::Jsonl,
        None if libsvm::recognises(text) => Format::Libsvm,
        None => Format::Csv,
    }
}

fn parse_text(text: &str, format: Format, context: &Context<'_>) -> Result<Dataset, Fault> {
    let mut origin = Origin::default();
    let sheet = match format {
        Format::Arff => return arff::read(text, context),
        Format::Libsvm | Format::Xc => {
            context.refuse_column_options("LIBSVM")?;
            return libsvm::read(text, context);
        }
        Format::Jsonl => jsonl::read(text, context)?,
        _ => delimited::read(text, context, &mut origin)?,
    };
    tabular::read(&sheet, context, origin)
}

/// The steps that every format shares.
fn finish(mut data: Dataset, format: Format, context: &Context<'_>) -> Result<Dataset, Fault> {
    if data.rows() == 0 && context.training.is_none() {
        return Err(Fault::new("there are no rows of data"));
    }
    let untagged = context.options.untagged.or_else(|| context.training?.layout.untagged);
    if let Some(untagged) = untagged {
        let mut labels = crate::Labels::new(data.labels.cols());
        for row in 0..data.rows() {
            match data.labels.listed(row) {
                _ if data.labels.positives(row).is_empty() => {
                    labels.push_row([], untagged != Untagged::Negative);
                }
                (cells, rest_is_unknown) => labels.push_row(cells, rest_is_unknown),
            }
        }
        data.labels = labels;
    }
    let origin = Arc::make_mut(&mut data.origin);
    origin.format.get_or_insert(format);
    origin.layout.untagged = untagged;
    Ok(data)
}

/// What a cell of the label column `name` means, or a message for one that means nothing.
fn label_cell(name: &str, cell: &str) -> Result<Option<bool>, String> {
    match label_value(cell) {
        None if !is_missing(cell) => Err(format!(
            "label `{name}` is {}, but must be 1 or 0, yes or no, true or false, or empty or ? \
             if unknown (for a column that lists labels, use --tags)",
            quoted(cell)
        )),
        value => Ok(value),
    }
}
