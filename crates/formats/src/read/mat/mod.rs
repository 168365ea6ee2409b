//! Finding the features and the targets among a MATLAB file's variables.

mod variables;

use std::sync::Arc;

use mlc_matrix::Dense;

use self::variables::{Variable, variables};
use super::header::loosely;
use super::options::ReadOptions;
use crate::error::{ReadError, listed};
use crate::limits;
use crate::numbers::Numbers;
use crate::table::{Declared, Table};

/// The stems of the variables' names. Of two that are both there, the earlier is taken.
const FEATURES: [&str; 5] = ["x", "data", "features", "feature", "fea"];
const TARGETS: [&str; 6] = ["y", "targets", "target", "labels", "label", "gnd"];
/// What is added to a stem for the whole, and for the training, validation and test part.
const PARTS: [&[&str]; 4] = [
    &[""],
    &["train", "tr", "trn", "app"],
    &["val", "valid", "v"],
    &["test", "te", "ts", "tst", "t", "gen"],
];

/// Some of the rows.
#[derive(Clone, Copy)]
struct Part<'a> {
    features: &'a Variable,
    targets: Option<&'a Variable>,
}

/// Whether the features and the targets were saved with a column for each example.
type Turned = (bool, bool);

pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Table, ReadError> {
    let variables = variables(bytes)?;
    let parts = find_parts(&variables, options)?;
    let turned = orient(&parts, options)?;
    let stack = |blocks: Vec<Numbers>| blocks.into_iter().reduce(Numbers::above);
    let features = stack(
        parts.iter().zip(&turned).map(|(part, turned)| part.features.numbers(turned.0)).collect(),
    );
    let features = features.ok_or_else(|| not_found(&variables))?;
    limits::check("features", features.cols(), limits::FEATURE_INDEX)?;
    if features.count_stored(f64::is_infinite) > 0 {
        return Err(ReadError::new("the features hold an infinite value"));
    }
    let mut declared = Declared::Nothing;
    let both = || parts.iter().zip(&turned);
    if let Some((_, count)) = both().find_map(|(part, turned)| Some(part.targets?.shape(turned.1)))
    {
        let targets = |(part, turned): (&Part<'_>, &Turned)| match part.targets {
            Some(targets) => Ok(targets.numbers(turned.1)),
            None => {
                let rows = part.features.shape(turned.0).0;
                limits::check_dense(rows, count)
                    .map(|()| Numbers::Dense(Dense::filled(rows, count, f64::NAN)))
            }
        };
        declared = stack(both().map(targets).collect::<Result<_, _>>()?)
            .map_or(declared, Declared::Matrix);
    }
    let (rows, notes) = (features.rows(), notes(&variables, &parts));
    Ok(Table { rows, block: Some(Arc::new(features)), declared, notes, ..Table::default() })
}

/// The variable with a name such as `train_data`, `Y` or `Xtest`.
fn find<'a>(variables: &'a [Variable], stems: &[&str], part: &[&str]) -> Option<&'a Variable> {
    let is_named = |variable: &Variable, stem: &str| {
        let name = loosely(&variable.name);
        [name.strip_prefix(stem), name.strip_suffix(stem)]
            .iter()
            .flatten()
            .any(|rest| part.contains(rest))
    };
    stems.iter().find_map(|stem| variables.iter().find(|variable| is_named(variable, stem)))
}

fn find_parts<'a>(
    variables: &'a [Variable],
    options: &ReadOptions,
) -> Result<Vec<Part<'a>>, ReadError> {
    let part = |part| {
        Some(Part {
            features: find(variables, &FEATURES, part)?,
            targets: find(variables, &TARGETS, part),
        })
    };
    let parts: Vec<_> = match PARTS.map(part) {
        [Some(whole), Some(_), ..] => vec![whole],
        // Beside `Xt` alone, `X` is the training part.
        parts => parts.into_iter().flatten().collect(),
    };
    match (&parts[..], variables) {
        ([], [only]) if options.expected_width.is_some() => {
            Ok(vec![Part { features: only, targets: None }])
        }
        ([], _) => Err(not_found(variables)),
        _ => Ok(parts),
    }
}

/// The ways in which a part's matrices agree on the number of examples, the likeliest first.
fn ways(Part { features, targets }: Part<'_>, options: &ReadOptions) -> Vec<Turned> {
    // The MATLAB multi-label toolboxes save a `target` as labels × examples.
    let usual = targets.is_some_and(|targets| loosely(&targets.name).contains("target"));
    let mut ways = vec![(false, usual), (false, !usual), (true, true), (true, false)];
    ways.retain(|way| {
        targets.is_none_or(|targets| targets.shape(way.1).0 == features.shape(way.0).0)
    });
    // Two matrices of one shape fit either way, and examples outnumber labels.
    let is_alike = targets.is_some_and(|targets| targets.shape(false) == features.shape(false));
    ways.sort_by_key(|way| {
        let (rows, cols) = features.shape(way.0);
        (options.expected_width.is_some_and(|width| width != cols), is_alike && rows < cols)
    });
    ways
}

/// One way for all parts if there is one, as they were saved by one program.
fn orient(parts: &[Part<'_>], options: &ReadOptions) -> Result<Vec<Turned>, ReadError> {
    let all: Vec<Vec<Turned>> = parts.iter().map(|&part| ways(part, options)).collect();
    if let Some((Part { features, targets: Some(targets) }, _)) =
        parts.iter().zip(&all).find(|(_, ways)| ways.is_empty())
    {
        let (features, targets) = (described(features), described(targets));
        return Err(ReadError::new(format!("{features} and {targets} share no number of rows")));
    }
    let widths = |part: &Part<'_>, way: Turned| {
        (part.features.shape(way.0).1, part.targets.map(|targets| targets.shape(way.1).1))
    };
    let follow = |&first: &Turned| {
        let (features, mut targets) = widths(&parts[0], first);
        let pick = |(part, ways): (&Part<'_>, &Vec<Turned>)| {
            let fits = |&way: &Turned| {
                let own = widths(part, way);
                own.0 == features && own.1.zip(targets).is_none_or(|(own, all)| own == all)
            };
            let way = ways.iter().copied().filter(fits).min_by_key(|&way| way != first)?;
            targets = targets.or(widths(part, way).1);
            Some(way)
        };
        parts.iter().zip(&all).map(pick).collect::<Option<Vec<_>>>()
    };
    let changes = |ways: &Vec<Turned>| ways.iter().filter(|&&way| way != ways[0]).count();
    (all[0].iter().filter_map(follow).min_by_key(changes)).ok_or_else(|| {
        ReadError::new("the training and test parts have different features or labels")
    })
}

fn notes(variables: &[Variable], parts: &[Part<'_>]) -> Vec<String> {
    let mut notes = Vec::new();
    if parts.len() > 1 {
        let names: Vec<_> = parts.iter().map(|part| format!("`{}`", part.features.name)).collect();
        notes.push(format!("the rows of {} are read as one data set", names.join(" and ")));
    }
    let used = || parts.iter().flat_map(|part| [Some(part.features), part.targets]).flatten();
    let names = variables.iter().map(|variable| &variable.name);
    let unused: Vec<_> = names.filter(|&name| used().all(|used| used.name != *name)).collect();
    if !unused.is_empty() {
        notes.push(format!("left out the file's other matrices: {}", listed(&unused)));
    }
    notes
}

fn described(variable: &Variable) -> String {
    let (rows, cols) = variable.shape(false);
    format!("`{}` ({rows} × {cols})", variable.name)
}

fn not_found(variables: &[Variable]) -> ReadError {
    let found: Vec<_> = variables.iter().take(12).map(described).collect();
    ReadError::new(format!(
        "expected numeric matrices named `data` and `target` (or `X` and `Y`, or `train_data` and so on), but found {}",
        if found.is_empty() { "none".to_owned() } else { found.join(", ") }
    ))
}
