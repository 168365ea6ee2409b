//! Finding the features and the labels among a MATLAB file's variables.

use super::Context;
use super::mat_file::{Variable, variables};
use super::words::name_words;
use crate::dataset::Origin;
use crate::error::Fault;
use crate::grid::Grid;

use crate::{Dataset, Labels, limits};

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Features,
    Labels,
}

/// The parts of a data set that are read as one, in order. The first is the whole.
const PARTS: [&[&str]; 4] =
    [&[""], &["train", "tr", "trn", "app"], &["val", "valid"], &["test", "te", "ts", "tst", "gen"]];

/// What a name such as `train_data`, `Y` or `Xtest` says that its variable holds, and of which part.
fn meaning(name: &str) -> Option<(Holds, usize)> {
    const STEMS: [(Holds, &[&str]); 2] = [
        (Holds::Features, &["data", "features", "feature", "fea", "x"]),
        (Holds::Labels, &["targets", "target", "labels", "label", "gnd", "y"]),
    ];
    let name = name_words(name).concat();
    STEMS.iter().find_map(|&(holds, stems)| {
        let mut rests = stems
            .iter()
            .flat_map(|stem| [name.strip_prefix(stem), name.strip_suffix(stem)])
            .flatten();
        Some((holds, rests.find_map(|rest| PARTS.iter().position(|part| part.contains(&rest)))?))
    })
}

pub(super) fn read(bytes: &[u8], context: &Context<'_>) -> Result<Dataset, Fault> {
    let variables = variables(bytes)?;
    let find = |holds, part| {
        variables.iter().find(|variable| meaning(&variable.name) == Some((holds, part)))
    };
    let pair = |part| Some((find(Holds::Features, part)?, find(Holds::Labels, part)));
    let mut pairs: Vec<_> = match pair(0) {
        Some(whole) => vec![whole],
        None => (1..PARTS.len()).filter_map(pair).collect(),
    };
    if let ([], [only], Some(_)) = (&pairs[..], &variables[..], context.training) {
        pairs.push((only, None));
    }
    let labelled = pairs.iter().any(|(_, labels)| labels.is_some());
    if pairs.is_empty() || !(labelled || context.labels_are_optional()) {
        return Err(not_found(&variables));
    }

    let mut origin = Origin::default();
    let (mut features, mut targets) = (Vec::new(), Vec::new());
    for &(data, target) in &pairs {
        let (data, target) = oriented(data, target, context)?;
        targets.push((data.rows(), target));
        features.push(data);
    }
    let widths_differ = features.array_windows().any(|[a, b]| a.cols() != b.cols());
    let numbers = (!widths_differ).then(|| features.into_iter().reduce(Grid::above)).flatten();
    let numbers =
        numbers.ok_or_else(|| Fault::new("the training and test parts have different features"))?;
    limits::check("features", numbers.cols(), limits::FEATURE_INDEX)?;
    if numbers.stored().iter().any(|value| value.is_infinite()) {
        return Err(Fault::new("the features hold an infinite value"));
    }
    if pairs.len() > 1 {
        let names: Vec<_> = pairs.iter().map(|(data, _)| format!("`{}`", data.name)).collect();
        origin.notes.push(format!("the rows of {} are read as one data set", names.join(" and ")));
    }
    let labels = label_cells(&targets, &mut origin)?;
    origin.layout.labels = (1..=labels.cols()).map(|label| label.to_string()).collect();
    context.check_width(numbers.cols())?;
    Ok(Dataset::new(context.unnamed_table(numbers, 1), labels, origin))
}

/// Both matrices with a row for each example. They agree on how many examples there are.
fn oriented(
    data: &Variable,
    target: Option<&Variable>,
    context: &Context<'_>,
) -> Result<(Grid, Option<Grid>), Fault> {
    let shape = |variable: &Variable| (variable.columns.cols(), variable.columns.rows());
    let upright = |variable: &Variable, as_saved| {
        if as_saved { variable.columns.transposed() } else { variable.columns.clone() }
    };
    let (rows, cols) = shape(data);
    let Some(target) = target else {
        let width = context.training.map(|training| training.numbers.len());
        return Ok((upright(data, width != Some(rows) || rows == cols), None));
    };
    let (target_rows, target_cols) = shape(target);
    // A square `target` is labels × rows, as in the MATLAB multi-label toolboxes.
    let by_column = target.name.to_lowercase().contains("target");
    for (examples, as_saved) in [(rows, true), (cols, false)] {
        if examples == target_rows || examples == target_cols {
            let target_as_saved =
                examples == target_rows && !(by_column && examples == target_cols);
            limits::check_labels(examples, target_rows * target_cols / examples)?;
            return Ok((upright(data, as_saved), Some(upright(target, target_as_saved))));
        }
    }
    Err(Fault::new(format!(
        "`{}` is {rows} × {cols} and `{}` is {target_rows} × {target_cols}, so they share no number of rows",
        data.name, target.name
    )))
}

/// The labels of all parts. A part without any is unknown throughout.
fn label_cells(parts: &[(usize, Option<Grid>)], origin: &mut Origin) -> Result<Labels, Fault> {
    let targets = || parts.iter().filter_map(|(_, target)| target.as_ref());
    let count = targets().next().map_or(0, Grid::cols);
    if targets().any(|target| target.cols() != count) {
        return Err(Fault::new("the training and test parts have different labels"));
    }
    let mut values = targets().flat_map(Grid::stored);
    if let Some(other) =
        values.clone().find(|value| !value.is_nan() && ![-1.0, 0.0, 1.0].contains(value))
    {
        return Err(Fault::new(format!(
            "the labels hold {other}, but must be 0 and 1, or -1 and 1"
        )));
    }
    // Where -1 is no, 0 is left to mean unknown.
    let zero = (!values.any(|&value| value == -1.0)).then_some(false);
    let rows = parts.iter().map(|(rows, _)| rows).sum();
    limits::check_labels(rows, count)?;
    let (mut labels, mut first) = (mlc_matrix::Dense::filled(rows, count, None), 0);
    for (rows, target) in parts {
        for (row, target) in (0..*rows).zip(target.iter().cycle()) {
            let cells = labels.row_mut(first + row);
            cells.fill(zero);
            target.for_each_in_row(row, |label, value| {
                cells[label] =
                    if value == 0.0 { zero } else { (!value.is_nan()).then_some(value > 0.0) };
            });
        }
        first += rows;
    }
    if zero.is_none() && labels.as_slice().contains(&None) {
        origin.notes.push("the labels are -1 and 1, so a 0 is read as unknown".to_owned());
    }
    Ok(Labels::from_dense(&labels))
}

fn not_found(variables: &[Variable]) -> Fault {
    let describe = |Variable { name, columns }: &Variable| {
        format!("`{name}` ({} × {})", columns.cols(), columns.rows())
    };
    let found: Vec<_> = variables.iter().take(12).map(describe).collect();
    Fault::new(format!(
        "expected numeric matrices named `data` and `target` (or `X` and `Y`, or `train_data` and so on), but found {}",
        if found.is_empty() { "none".to_owned() } else { found.join(", ") }
    ))
}
