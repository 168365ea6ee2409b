//! Splits that train on the past and test on what follows.

use crate::{Error, Split, groups};

/// `count` splits that between them test what follows about the first `untested` rows.
///
/// A group is tested as a whole, when it begins. Equal times are never parted.
pub(crate) fn splits(
    times: &[f64],
    groups: Option<&[u32]>,
    untested: usize,
    count: usize,
) -> Result<Vec<Split>, Error> {
    let too_few = || Error::TooFewTimes { parts: count + 1 };
    // Adding zero makes -0 equal to 0 in the total order.
    let times = Vec::from_iter(times.iter().map(|time| time.max(f64::NEG_INFINITY) + 0.0));
    let mut begins = times.clone();
    for rows in groups.map(groups::members).unwrap_or_default() {
        let first = rows.iter().map(|&row| times[row]).fold(f64::INFINITY, f64::min);
        rows.iter().for_each(|&row| begins[row] = first);
    }

    let first_tested = *cuts(times.clone(), &[untested]).first().ok_or_else(too_few)?;
    let tested = Vec::from_iter(begins.iter().copied().filter(|&time| time >= first_tested));
    let earliest = tested.iter().copied().reduce(f64::min).ok_or_else(too_few)?;
    let ranks = Vec::from_iter((1..count).map(|fold| fold * tested.len() / count));
    let starts = [vec![earliest], cuts(tested, &ranks)].concat();
    if starts.len() < count {
        return Err(too_few());
    }
    let split = |fold: usize| {
        let is_tested = |begin: f64| {
            begin >= starts[fold] && starts.get(fold + 1).is_none_or(|&end| begin < end)
        };
        Split {
            train: (0..times.len()).filter(|&row| times[row] < starts[fold]).collect(),
            test: (0..times.len()).filter(|&row| is_tested(begins[row])).collect(),
        }
    };
    Ok((0..count).map(split).collect())
}

/// Rising times that each have about the given number of `times` before them, and at least one.
/// There are fewer than `ranks` if the times have too few values.
fn cuts(mut times: Vec<f64>, ranks: &[usize]) -> Vec<f64> {
    times.sort_unstable_by(f64::total_cmp);
    let steps = Vec::from_iter((1..times.len()).filter(|&rank| times[rank - 1] < times[rank]));
    let (mut cuts, mut next) = (Vec::new(), 0);
    for (done, &rank) in ranks.iter().enumerate() {
        let spare = next..(steps.len() + 1 + done).saturating_sub(ranks.len());
        let Some(step) = spare.min_by_key(|&step| steps[step].abs_diff(rank)) else { break };
        cuts.push(times[steps[step]]);
        next = step + 1;
    }
    cuts
}
