//! LIBSVM and MATLAB files, whose features have no names and which mark their own labels.

use foldhash::HashMap;
use mlc_formats::{Declared, Numbers, Table, counted};

use crate::builder::DatasetBuilder;
use crate::dataset::Dataset;
use crate::error::Fault;
use crate::hint::Note;
use crate::labels::Labels;
use crate::limits;
use crate::number_columns::column_range;
use crate::options::ReadOptions;
use crate::schema::Schema;

pub(super) fn read(
    table: &Table,
    block: &Numbers,
    options: &ReadOptions,
    trained: Option<&Schema>,
) -> Result<DatasetBuilder<'static>, Fault> {
    refuse_names(options)?;
    let mut notes = Vec::new();
    let (numbers, first) = match (table.declared(), trained.map(Schema::matrix)) {
        (Declared::Lists { count: None, .. }, Some(None)) => {
            return Err(Fault::new(
                "the model matches columns by name, and a LIBSVM file has no names; give it the format it was trained on",
            ));
        }
        (Declared::Lists { count: None, .. }, Some(Some((first, width)))) => {
            (window(block, first, width, &mut notes), first)
        }
        (&Declared::Lists { count: None, has_index_zero: false, .. }, None) => {
            (window(block, 1, block.cols().saturating_sub(1), &mut notes), 1)
        }
        (Declared::Lists { .. }, _) => (block.clone(), 0),
        _ => (block.clone(), 1),
    };
    if let Some(trained) = trained {
        check_width(numbers.cols(), trained)?;
    }
    let builder = Dataset::builder().any_matrix(numbers, first);
    let mut builder = match table.declared() {
        _ if options.skip_labels && trained.is_some() => builder,
        Declared::Lists { lists, count, .. } => listed(builder, lists, *count)?,
        Declared::Matrix(targets) => builder.numbered_labels(from_targets(targets, &mut notes)?),
        _ if trained.is_some() || options.allow_unlabelled => builder,
        Declared::Broken(why) => return Err(Fault::new(why)),
        _ => {
            let unused: String = table.notes().iter().map(|note| format!("; {note}")).collect();
            return Err(Fault::new(format!(
                "there are no labels named like `Y` or `target`{unused}"
            )));
        }
    };
    builder.schema.untagged = options.untagged.or_else(|| trained?.untagged);
    builder.origin.notes = notes;
    Ok(builder)
}

/// Columns without names are matched by position, so there must be as many as in training.
pub(super) fn check_width(width: usize, trained: &Schema) -> Result<(), Fault> {
    match trained.numeric_width() {
        wanted if wanted == width => Ok(()),
        wanted => Err(Fault::new(format!(
            "there are {width} features, but the model was trained with {wanted} numeric ones"
        ))),
    }
}

fn refuse_names(options: &ReadOptions) -> Result<(), Fault> {
    let ReadOptions { labels, tags, id, group, time, ignore, text, category, numeric, .. } =
        options;
    let names_any = labels.is_some()
        || [tags, id, group, time].iter().any(|name| name.is_some())
        || [ignore, text, category, numeric].iter().any(|names| !names.is_empty());
    if names_any {
        return Err(Fault::new(
            "LIBSVM and MATLAB files have no column names and mark their own labels, so options that name columns do not apply",
        ));
    }
    Ok(())
}

/// The `width` columns from `first` on, with a note on the values outside them.
fn window(block: &Numbers, first: u8, width: usize, notes: &mut Vec<Note>) -> Numbers {
    let kept = column_range(block, usize::from(first)..usize::from(first) + width);
    let unseen = block.count_stored(|_| true) - kept.count_stored(|_| true);
    if unseen > 0 {
        let values = counted(unseen, "value");
        notes.push(Note::new(format!("left out {values} of features that training never saw")));
    }
    kept
}

/// The labels are the numbers that occur, or all `count` that a header allows.
fn listed<'a>(
    builder: DatasetBuilder<'a>,
    lists: &[Vec<i64>],
    count: Option<usize>,
) -> Result<DatasetBuilder<'a>, Fault> {
    limits::check("labels", count.unwrap_or(0), limits::LABELS)?;
    let all = (0..count.unwrap_or(0) as i64).chain(lists.iter().flatten().copied());
    let mut label_of: HashMap<i64, u32> = all.map(|number| (number, 0)).collect();
    limits::check("labels", label_of.len(), limits::LABELS)?;
    let mut numbers: Vec<i64> = label_of.keys().copied().collect();
    numbers.sort_unstable();
    label_of.extend(numbers.iter().copied().zip(0..));
    let mut labels = Labels::new(numbers.len());
    lists.iter().for_each(|list| labels.push_tags(list.iter().map(|number| label_of[number])));
    let mut builder = builder.labels(numbers.iter().map(i64::to_string), labels);
    builder.origin.labels_are_listed = true;
    Ok(builder)
}

fn from_targets(targets: &Numbers, notes: &mut Vec<Note>) -> Result<Labels, Fault> {
    limits::check("labels", targets.cols(), limits::LABELS)?;
    // Where -1 is no, 0 is left to mean unknown.
    let zero_is_unknown = targets.count_stored(|value| value == -1.0) > 0;
    let (mut labels, mut values) = (Labels::new(targets.cols()), Vec::new());
    for row in 0..targets.rows() {
        targets.for_each_in_row(row, |label, value| {
            values.extend((value != 0.0).then_some((label, value)));
        });
        if let Some((_, other)) =
            values.iter().find(|(_, value)| !value.is_nan() && value.abs() != 1.0)
        {
            return Err(Fault::new(format!(
                "the labels hold {other}, but must be 0 and 1, or -1 and 1"
            )));
        }
        let cell =
            |(label, value): (usize, f64)| (label as u32, (!value.is_nan()).then_some(value > 0.0));
        labels.push_row(values.drain(..).map(cell), zero_is_unknown);
    }
    if zero_is_unknown && labels.unknown_cells() > 0 {
        notes.push(Note::new("the labels are -1 and 1, so a 0 is read as unknown"));
    }
    Ok(labels)
}
