//! Dealing whole groups of rows into parts.

use std::cmp::Reverse;

use crate::Error;
use crate::positives::Positives;
use crate::random::Stream;
use crate::random::shuffle;
use crate::stratify::stratify;

/// The rows of each group, in the order of the groups' numbers.
pub(crate) fn members(groups: &[u32]) -> Vec<Vec<usize>> {
    let mut rows = Vec::from_iter(0..groups.len());
    rows.sort_by_key(|&row| groups[row]);
    rows.chunk_by(|&a, &b| groups[a] == groups[b]).map(<[usize]>::to_vec).collect()
}

/// The part of each group. Part `p` gets about `sizes[p]` rows, and none is empty.
pub(crate) fn assign(
    members: &[Vec<usize>],
    positives: Option<&Positives>,
    sizes: &[usize],
    shares: &[f64],
    seed: u64,
) -> Result<Vec<usize>, Error> {
    if members.len() < sizes.len() {
        return Err(Error::TooFewGroups { groups: members.len(), parts: sizes.len() });
    }
    let smallest_part = sizes.iter().copied().min().unwrap_or(0);
    let is_large = |rows: &Vec<usize>| 4 * rows.len() > smallest_part;
    if let Some(positives) = positives.filter(|_| !members.iter().any(is_large)) {
        let strata_of = |rows: &Vec<usize>| {
            rows.iter().flat_map(|&row| positives.strata(row)).copied().collect()
        };
        let strata: Vec<Vec<usize>> = members.iter().map(strata_of).collect();
        let parts = stratify(&strata, |group| members[group].len(), sizes.to_vec(), shares, seed);
        if (0..sizes.len()).all(|part| parts.contains(&part)) {
            return Ok(parts);
        }
    }

    // Large groups go first, to where there is most room; the others even out what is left.
    let mut order = Vec::from_iter(0..members.len());
    shuffle(&mut order, seed, Stream::Split);
    order
        .sort_by_key(|&group| Reverse(Some(&members[group]).filter(|g| is_large(g)).map(Vec::len)));
    let (mut filled, mut parts) = (vec![0; sizes.len()], vec![0; members.len()]);
    for (done, &group) in order.iter().enumerate() {
        let only_empty = filled.iter().filter(|&&rows| rows == 0).count() == order.len() - done;
        let room = |part: usize| {
            let rows = sizes[part] as f64 - filled[part] as f64;
            if is_large(&members[group]) { rows } else { rows / sizes[part] as f64 }
        };
        let open = (0..sizes.len()).filter(|&part| !only_empty || filled[part] == 0);
        parts[group] = open.max_by(|&a, &b| room(a).total_cmp(&room(b))).unwrap_or(0);
        filled[parts[group]] += members[group].len();
    }
    Ok(parts)
}
