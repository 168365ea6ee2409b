//! Rows whose measurements differ by a small jitter.
//!
//! Random projection trees gather each row with about a hundred of its neighbours. Its copies are
//! those before a gap in their distances that is too wide for chance. That needs no unit of length.

use mlc_matrix::{Dense, simd};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::tokens::{bits, mix};
use crate::typed_table::TypedTable;

const TREES: u64 = 2;
const MOST_LEAF_ROWS: usize = 128;
const FEWEST_ROWS: usize = 16;

/// Columns looked at, of the numbers and of each vector, and rows sampled to describe one.
const MOST_COLUMNS: usize = 32;
const SAMPLED_ROWS: usize = 256;

/// With fewer measurements, close rows are only neighbours.
const FEWEST_COLUMNS: usize = 3;

/// The least ratio of the distances after and before a gap.
const LEAST_GAP: f32 = 3.0;

/// If twice as many neighbours lie `r` times as far, a gap of `r^k` has the chance `2^-k`.
const GAP_BITS: i32 = 8;

/// A smaller share of rows with a gap is put down to chance. It could hardly move an estimate.
const LEAST_SHARE: f32 = 0.02;

/// Pairs of places in `rows`. They agree in `words_digest(row)` and in their columns of few values.
pub(super) fn pairs(
    table: &TypedTable,
    rows: &[usize],
    words_digest: impl Fn(usize) -> u64,
) -> Vec<(usize, usize)> {
    if rows.len() < FEWEST_ROWS {
        return Vec::new();
    }
    let (mut measured, mut discrete) = (Vec::new(), Vec::new());
    for column in columns(table) {
        match centre_and_spread(&column, rows) {
            Some(scale) => measured.push((column, scale)),
            None => discrete.push(column),
        }
    }
    if measured.len() < FEWEST_COLUMNS {
        return Vec::new();
    }
    let points = Dense::from_fn(rows.len(), measured.len(), |place, col| {
        let (column, (centre, spread)) = &measured[col];
        let value = (column(rows[place]) - centre) / spread;
        if value.is_nan() { 0.0 } else { value.clamp(-1e6, 1e6) as f32 }
    });
    let search = |seed| search(&points, &mut Vec::from_iter(0..rows.len()), seed);
    let mut pairs: Vec<_> = (0..TREES).into_par_iter().flat_map_iter(search).collect();

    let rest = |place: usize| {
        let cells = discrete.iter().map(|column| bits(column(rows[place])));
        cells.fold(words_digest(rows[place]), mix)
    };
    pairs.sort_unstable();
    pairs.dedup();
    pairs.retain(|&(a, b)| rest(a) == rest(b));
    let with_gap = pairs.chunk_by(|a, b| a.0 == b.0).count();
    if with_gap as f32 >= LEAST_SHARE * rows.len() as f32 { pairs } else { Vec::new() }
}

type Column<'a> = Box<dyn Fn(usize) -> f64 + 'a>;

fn columns(table: &TypedTable) -> Vec<Column<'_>> {
    let spaced = |cols: usize| (0..cols).step_by(cols.div_ceil(MOST_COLUMNS).max(1));
    let mut columns = Vec::<Column<'_>>::new();
    for col in spaced(table.numbers.cols()) {
        columns.push(Box::new(move |row| table.numbers.get(row, col)));
    }
    for vector in &table.vectors {
        for col in spaced(vector.values.cols()) {
            columns.push(Box::new(move |row| vector.values[(row, col)].into()));
        }
    }
    columns
}

/// The median and the range of the middle 80%, or `None` for a column of few values.
fn centre_and_spread(column: &Column<'_>, rows: &[usize]) -> Option<(f64, f64)> {
    let sample = rows.iter().step_by(rows.len().div_ceil(SAMPLED_ROWS));
    let mut values = Vec::from_iter(sample.map(|&row| column(row)).filter(|value| !value.is_nan()));
    values.sort_unstable_by(f64::total_cmp);
    let runs = values.chunk_by(|a, b| a == b).map(<[f64]>::len);
    let is_varied = runs.clone().count() >= FEWEST_ROWS && 2 * runs.max()? < values.len();
    let at = |tenths: usize| values[tenths * values.len() / 10];
    is_varied.then(|| (at(5), at(9) - at(1)))
}

/// Halves `places` along a random direction until they fit in a leaf.
fn search(points: &Dense, places: &mut [usize], seed: u64) -> Vec<(usize, usize)> {
    if places.len() <= MOST_LEAF_ROWS {
        return search_leaf(points, places);
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let direction = Vec::from_iter((0..points.cols()).map(|_| random.random::<f32>() - 0.5));
    let along = |&place: &usize| (simd::dot(points.row(place), &direction), place);
    let (mut projected, half) = (Vec::from_iter(places.iter().map(along)), places.len() / 2);
    projected.sort_by(|a, b| a.0.total_cmp(&b.0));
    places.iter_mut().zip(projected).for_each(|(place, (_, moved))| *place = moved);

    let ((left, right), seeds): (_, [u64; 2]) = (places.split_at_mut(half), random.random());
    let (left, right) =
        rayon::join(|| search(points, left, seeds[0]), || search(points, right, seeds[1]));
    [left, right].concat()
}

fn search_leaf(points: &Dense, places: &[usize]) -> Vec<(usize, usize)> {
    let (leaf, count) = (points.select_rows(places).transposed(), places.len());
    let (mut squares, mut ranked, mut pairs) = (vec![0.0_f32; count], Vec::new(), Vec::new());
    for (own, &place) in places.iter().enumerate() {
        squares.fill(0.0);
        for column in leaf.iter_rows() {
            let value = column[own];
            squares.iter_mut().zip(column).for_each(|(sum, x)| *sum += (x - value) * (x - value));
        }
        // The bits of a square sort as it does. Rank 0 is the row itself.
        ranked.clear();
        ranked.extend(squares.iter().map(|square| square.to_bits()));
        let (nearer, &mut far, _) = ranked.select_nth_unstable(3 * count / 4);
        let (nearest, &mut middle, _) = nearer.select_nth_unstable(3 * count / 8);
        let spread = f32::from_bits(far) / f32::from_bits(middle);
        let least_ratio = spread.powi(GAP_BITS).max(LEAST_GAP * LEAST_GAP);

        nearest.sort_unstable();
        let steps = nearest[1..].windows(2).map(|step| [step[0], step[1]].map(f32::from_bits));
        let mut gaps =
            steps.filter(|&[before, after]| before > 0.0 && after > least_ratio * before);
        if let Some([reach, _]) = gaps.next_back() {
            let near = (0..count).filter(|&other| other != own && squares[other] <= reach);
            pairs.extend(near.map(|other| (place, places[other])));
        }
    }
    pairs
}
