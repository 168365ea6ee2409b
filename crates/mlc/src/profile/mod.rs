//! What the training rows are like, in a few figures for each column. It holds no row.

mod lexicon;

use std::collections::BTreeMap;

use mlc_data::InputTable;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::lexicon::Lexicon;
use crate::sample::evenly;

/// The rows that the usual values of a column are taken from.
const SAMPLE: usize = 2000;
/// More number columns than this are one measurement, such as an image, and are not described.
const MOST_NUMBERS: usize = 512;
/// The commonest values that are kept of each category.
const COMMON_VALUES: usize = 3;
/// How far a number may pass its training range, as a share of that range.
const RANGE_SLACK: f64 = 0.25;
/// The share of rows like the training rows whose words are nevertheless taken to be unfamiliar.
const FALSE_ALARMS: f32 = 0.03;
/// Among many unfamiliar rows, the share of those flagged that may be false alarms.
const FALSE_DISCOVERIES: f32 = 0.2;
const MANY_ROWS: usize = 50;

/// The default is that of a model that has none, and finds every row familiar.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Profile {
    /// For each dense number column: its least value, its first and last deciles, and its greatest.
    numbers: Vec<[f64; 4]>,
    /// For each category, its commonest values.
    categories: Vec<Vec<String>>,
    lexicon: Option<Lexicon>,
}

impl Profile {
    /// Describes `rows`, no two of which should be copies of each other.
    pub(crate) fn of(inputs: &InputTable<'_>, rows: &[usize]) -> Self {
        let sample = evenly(rows, SAMPLE);
        Self {
            numbers: describe_numbers(inputs, rows, &sample),
            categories: common_values(inputs, &sample),
            lexicon: Lexicon::of(inputs, rows),
        }
    }

    /// A low and a high value that a number column usually takes.
    pub(crate) fn usual_numbers(&self, column: usize) -> Option<[f64; 2]> {
        self.numbers.get(column).map(|&[_, low, high, _]| [low, high])
    }

    /// The commonest values of a category.
    pub(crate) fn usual_categories(&self, column: usize) -> &[String] {
        self.categories.get(column).map_or(&[], Vec::as_slice)
    }

    /// Which rows are unlike the training rows. It is stricter if many are, as the doubtful ones
    /// then probably are too. This is Benjamini and Hochberg's procedure.
    pub(crate) fn unfamiliar(&self, inputs: &InputTable<'_>, rows: &[usize]) -> Vec<bool> {
        let p_values = self.p_values(inputs, rows);
        let mut sorted = p_values.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        // A handful of rows says nothing of a sheet.
        let many = rows.len().max(MANY_ROWS) as f32;
        let allowed = |rank: usize| FALSE_DISCOVERIES * (rank + 1) as f32 / many;
        let last = (0..rows.len()).rfind(|&rank| sorted[rank] <= allowed(rank));
        let level = last.map_or(0.0, |rank| sorted[rank]).max(FALSE_ALARMS);
        p_values.into_iter().map(|p| p <= level).collect()
    }

    /// For each row, the share of training rows that are at least as unusual.
    fn p_values(&self, inputs: &InputTable<'_>, rows: &[usize]) -> Vec<f32> {
        let p_value = |&row: &usize| match &self.lexicon {
            _ if self.is_out_of_range(inputs, row) => 0.0,
            Some(lexicon) => lexicon.p_value(inputs, row),
            None => 1.0,
        };
        rows.par_iter().map(p_value).collect()
    }

    /// Whether over a tenth of the number columns are well outside their training range.
    fn is_out_of_range(&self, inputs: &InputTable<'_>, row: usize) -> bool {
        let mut outside = 0;
        inputs.for_each_number(row, |column, value| {
            if let Some(&[least, .., most]) = self.numbers.get(column) {
                let slack = RANGE_SLACK * (most - least);
                outside +=
                    usize::from(slack > 0.0 && (value < least - slack || value > most + slack));
            }
        });
        10 * outside > self.numbers.len()
    }
}

fn describe_numbers(inputs: &InputTable<'_>, rows: &[usize], sample: &[usize]) -> Vec<[f64; 4]> {
    let Some(columns) = inputs.dense_numbers().filter(|&columns| columns <= MOST_NUMBERS) else {
        return Vec::new();
    };
    let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); columns];
    for &row in rows {
        inputs.for_each_number(row, |column, value| {
            let (least, most) = &mut ranges[column];
            (*least, *most) = (least.min(value), most.max(value));
        });
    }
    let mut sampled = vec![Vec::with_capacity(sample.len()); columns];
    for &row in sample {
        inputs.for_each_number(row, |column, value| {
            sampled[column].extend(Some(value).filter(|value| !value.is_nan()));
        });
    }
    let describe = |(mut values, (least, most)): (Vec<f64>, (f64, f64))| {
        let Some(last) = values.len().checked_sub(1) else { return [0.0; 4] };
        let [low, high] = [last / 10, last - last / 10]
            .map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1);
        [least, low, high, most]
    };
    sampled.into_par_iter().zip(ranges).map(describe).collect()
}

fn common_values(inputs: &InputTable<'_>, sample: &[usize]) -> Vec<Vec<String>> {
    let mut counts = Vec::new();
    for &row in sample {
        let cells = inputs.categories(row);
        counts.resize_with(cells.len(), BTreeMap::<&str, usize>::new);
        cells.zip(&mut counts).for_each(|(cell, counts)| *counts.entry(cell).or_default() += 1);
    }
    let commonest = |counts: BTreeMap<&str, usize>| {
        let mut values = Vec::from_iter(counts.into_iter().filter(|&(_, count)| count > 1));
        values.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        values.into_iter().take(COMMON_VALUES).map(|(value, _)| value.to_owned()).collect()
    };
    counts.into_iter().map(commonest).collect()
}
