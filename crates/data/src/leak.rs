//! Finding a column that alone gives the labels away.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::copies::words;
use crate::{Dataset, Labels};

const FEWEST_ROWS: usize = 30;
const MOST_ROWS: usize = 1000;

/// Wider tables are measurements or words, not fields that someone filled in.
const MOST_NUMBERS: usize = 200;

/// A value predicts a label if this share of the other rows with that value have it.
const SURE_SHARE: f32 = 0.9;

/// The micro-F1 from which a column gives the labels away, and its least gain on using no column.
const LEAKING_F1: f64 = 0.9;
const LEAST_GAIN: f64 = 0.2;

impl Dataset {
    /// The column, if any, whose values alone predict the labels of `rows` with a micro-F1 of 0.9.
    ///
    /// Such a column was often filled in after the tags, and new rows will not have it. A row is
    /// predicted from the others that share its category, a word of its text, or a narrow range of
    /// its number. The only column of a data set is never named.
    pub fn leaking_column(&self, rows: &[usize]) -> Option<String> {
        let table = &self.table;
        let numbers = table.numbers.cols();
        let columns = numbers + table.categories.len() + table.texts.len() + table.vectors.len();
        if rows.len() < FEWEST_ROWS || columns < 2 {
            return None;
        }
        let rows = Vec::from_iter(rows.iter().copied().step_by(rows.len().div_ceil(MOST_ROWS)));
        let mut columns: Vec<(String, Vec<Vec<u64>>)> = Vec::new();
        for category in &table.categories {
            let code = |&row: &usize| vec![category.values.codes[row].into()];
            columns.push((category.name.clone(), rows.iter().map(code).collect()));
        }
        for text in &table.texts {
            let words = |&row: &usize| words(text.values.get(row)).take(100).collect();
            columns.push((text.name.clone(), rows.iter().map(words).collect()));
        }
        if numbers <= MOST_NUMBERS {
            for (col, name) in self.schema().number_names().iter().enumerate() {
                let values = Vec::from_iter(rows.iter().map(|&row| table.numbers.get(row, col)));
                columns.push((name.into_owned(), ranges(&values)));
            }
        }
        let labels = self.labels().select_rows(&rows);
        let least = LEAKING_F1.max(left_out_f1(vec![vec![0]; rows.len()], &labels) + LEAST_GAIN);
        let scored =
            columns.into_par_iter().map(|(name, values)| (left_out_f1(values, &labels), name));
        let leaking: Vec<_> = scored.filter(|&(f1, _)| f1 >= least).collect();
        leaking.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
    }
}

/// For each value, the number of a range that holds about ten of them.
fn ranges(values: &[f64]) -> Vec<Vec<u64>> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank = |value: &f64| sorted.partition_point(|other| other.total_cmp(value).is_lt());
    values.iter().map(|value| vec![rank(value) as u64 / 10]).collect()
}

/// The micro-F1 of giving each row the labels that the other rows with one of its values nearly all have.
fn left_out_f1(mut values: Vec<Vec<u64>>, labels: &Labels) -> f64 {
    let mut seen = HashMap::<u64, (f32, HashMap<u32, f32>)>::default();
    for (row, values) in values.iter_mut().enumerate() {
        values.sort_unstable();
        values.dedup();
        for &value in &*values {
            let (rows, with_label) = seen.entry(value).or_default();
            *rows += 1.0;
            labels
                .positives(row)
                .iter()
                .for_each(|&label| *with_label.entry(label).or_default() += 1.0);
        }
    }
    for (rows, with_label) in seen.values_mut() {
        with_label.retain(|_, count| *rows > 2.0 && *count >= SURE_SHARE * (*rows - 1.0));
    }
    let (mut hits, mut sizes) = (0, labels.positive_cells());
    for (row, values) in values.iter().enumerate() {
        let mut chosen = Vec::new();
        for (rows, with_label) in values.iter().map(|value| &seen[value]) {
            let own = |label| f32::from(labels.positives(row).contains(label));
            let sure = with_label
                .iter()
                .filter(|&(label, count)| count - own(label) >= SURE_SHARE * (rows - 1.0));
            chosen.extend(sure.map(|(&label, _)| label));
        }
        chosen.sort_unstable();
        chosen.dedup();
        for is_true in chosen.into_iter().filter_map(|label| labels.get(row, label as usize)) {
            hits += usize::from(is_true);
            sizes += 1;
        }
    }
    2.0 * hits as f64 / sizes.max(1) as f64
}
