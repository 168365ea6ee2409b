//! Iterative stratification (Sechidis, Tsoumakas and Vlahavas, 2011).
//!
//! The label with the fewest rows left goes next, as it has the fewest chances to be evened out
//! later. Each of its rows goes to the part that lacks that label most. Unlike in the paper, a full
//! part takes no more rows, and a tie goes to the part that lacks the row's other labels most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::random::Stream;
use crate::random::shuffle;

/// The part of each unit, a row or a group. Part `p` gets `sizes[p]` rows, as far as the units'
/// sizes allow, and about `shares[p]` of each stratum. A unit lists a stratum once for each row.
pub(crate) fn stratify(
    strata: &[impl AsRef<[usize]>],
    rows_of: impl Fn(usize) -> usize,
    sizes: Vec<usize>,
    shares: &[f64],
    seed: u64,
) -> Vec<usize> {
    let mut order: Vec<usize> = (0..strata.len()).collect();
    shuffle(&mut order, seed, Stream::Split);

    let strata_of = |unit: usize| strata[unit].as_ref();
    let last = strata.iter().flat_map(AsRef::as_ref).max();
    let mut members = vec![Vec::new(); last.map_or(0, |last| last + 1)];
    for unit in order {
        strata_of(unit).iter().for_each(|&stratum| members[stratum].push(unit));
    }

    let counts: Vec<usize> = members.iter().map(Vec::len).collect();
    let mut parts = Parts::new(sizes, shares, &counts);
    let mut queue = RarestFirst::new(counts);
    let mut part_of_unit = vec![None; strata.len()];
    while let Some(stratum) = queue.pop() {
        for &unit in &members[stratum] {
            part_of_unit[unit].get_or_insert_with(|| {
                queue.take_row(strata_of(unit));
                parts.place(stratum, strata_of(unit), rows_of(unit))
            });
        }
    }
    part_of_unit.into_iter().flatten().collect()
}

/// What each part still lacks.
struct Parts {
    room: Vec<usize>,
    /// Rows still wanted, by stratum and then by part.
    lacking: Vec<f64>,
}

impl Parts {
    fn new(sizes: Vec<usize>, shares: &[f64], counts: &[usize]) -> Self {
        let wanted = |&count: &usize| shares.iter().map(move |share| share * count as f64);
        Self { room: sizes, lacking: counts.iter().flat_map(wanted).collect() }
    }

    /// Chooses the part for a unit of `stratum`, one of the unit's `strata`.
    fn place(&mut self, stratum: usize, strata: &[usize], rows: usize) -> usize {
        let parts = self.room.len();
        let lack = |stratum: usize, part: usize| self.lacking[stratum * parts + part];
        let overall = |part| strata.iter().map(|&other| lack(other, part)).sum::<f64>();
        let open = (0..parts).filter(|&part| self.room[part] > 0);
        let neediest = open.max_by(|&a, &b| {
            (lack(stratum, a).total_cmp(&lack(stratum, b)))
                .then_with(|| overall(a).total_cmp(&overall(b)))
                .then_with(|| self.room[a].cmp(&self.room[b]))
        });
        let part = neediest.expect("the parts have room for every row");
        self.room[part] = self.room[part].saturating_sub(rows);
        strata.iter().for_each(|stratum| self.lacking[stratum * parts + part] -= 1.0);
        part
    }
}

/// Strata by the number of their rows that have no part yet.
struct RarestFirst {
    left: Vec<usize>,
    /// Also holds outdated counts, which `pop` skips.
    heap: BinaryHeap<Reverse<(usize, usize)>>,
    /// The strata whose count is not in the heap, each once.
    changed: Vec<usize>,
    is_changed: Vec<bool>,
}

impl RarestFirst {
    fn new(counts: Vec<usize>) -> Self {
        let (changed, is_changed) = ((0..counts.len()).collect(), vec![true; counts.len()]);
        Self { left: counts, heap: BinaryHeap::new(), changed, is_changed }
    }

    fn take_row(&mut self, strata: &[usize]) {
        for &stratum in strata {
            self.left[stratum] -= 1;
            if !std::mem::replace(&mut self.is_changed[stratum], true) {
                self.changed.push(stratum);
            }
        }
    }

    fn pop(&mut self) -> Option<usize> {
        for stratum in self.changed.drain(..) {
            self.is_changed[stratum] = false;
            if self.left[stratum] > 0 {
                self.heap.push(Reverse((self.left[stratum], stratum)));
            }
        }
        // Outdated counts pile up when labels overlap a lot; sweeping beats popping them singly.
        let is_current =
            |&Reverse((count, stratum)): &Reverse<(usize, usize)>| count == self.left[stratum];
        if self.heap.len() > 4 * self.left.len() {
            self.heap.retain(is_current);
        }
        std::iter::from_fn(|| self.heap.pop()).find(is_current).map(|Reverse((_, stratum))| stratum)
    }
}
