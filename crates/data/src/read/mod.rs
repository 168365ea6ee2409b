//! Reading a data set from any supported format.

mod arff;
mod assemble;
mod dates;
mod mat;
mod mat_file;
mod options;
mod roles;
mod source;
mod tags;
mod words;

use std::path::Path;
use std::sync::Arc;

use crate::error::{Fault, quoted};
use crate::names::Names;
use crate::spelling::{is_missing, label_value};
use crate::{Dataset, Error};

pub use self::options::{Decimal, Format, LabelColumns, ReadOptions, Untagged};
pub(crate) use self::options::{Layout, Training};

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

    /// The number of the first of `width` unnamed columns, which must be as many as in training.
    fn numbered_like_training(&self, width: usize) -> Result<u8, Fault> {
        match self.training.map(|training| training.numbers) {
            Some(&Names::Numbered { first, count }) if count == width => Ok(first),
            Some(names) if names.len() != width => Err(Fault::new(format!(
                "there are {width} features, but the model was trained with {}",
                names.len()
            ))),
            _ => Ok(1),
        }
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
        finish(arff::read(&text, context)?, Format::Arff, context)
    };
    parse().map_err(|fault| fault.in_file(context.path))
}

/// The steps that every format shares.
fn finish(mut data: Dataset, format: Format, context: &Context<'_>) -> Result<Dataset, Fault> {
    if data.rows() == 0 && context.training.is_none() {
        return Err(Fault::new("there are no rows of data"));
    }
    let untagged = context.options.untagged.or_else(|| context.training?.layout.untagged);
    if let Some(untagged) = untagged {
        let rows = data.labels.iter_rows_mut().filter(|row| !row.contains(&Some(true)));
        rows.for_each(|row| row.fill((untagged == Untagged::Negative).then_some(false)));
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
