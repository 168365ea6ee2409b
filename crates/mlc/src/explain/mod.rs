//! The words and columns behind a score, for any method.
//!
//! A part's effect is how far the score falls when the row is scored again without it: a word is
//! cut out, and a cell gets other usual values. A row of many parts is narrowed down in groups.

mod parts;

use std::fmt;
use std::ops::Range;

use mlc_data::{Dataset, Features, Input, InputTable};
use rayon::prelude::*;

use self::parts::{Part, without};
use crate::prediction::Scored;
use crate::prediction::{log_odds, score_of};
use crate::{Error, Model};

const MOST_REASONS: usize = 3;
/// The least effect that is named, as a share of the largest.
const LEAST_SHARE: f32 = 0.25;
/// A row with more parts than this has them tried in groups first.
const MOST_SINGLES: usize = 32;
const GROUPS: usize = 16;
const GROUPS_KEPT: usize = 4;
/// Rows are explained in batches of about this many bytes, each row being copied dozens of times.
const BATCH_BYTES: usize = 1 << 17;

/// Why one row scores as it does for one label.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// An index into [`Model::label_names`].
    pub label: usize,
    /// Up to three, strongest first. None if nothing in the row raises the score.
    pub reasons: Vec<Reason>,
}

/// A word or a cell that raises a score. It displays as `"refund"` or `plan = free`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// The column, or the first that has the word.
    pub column: String,
    /// The word or the cell; `None` for a date or a vector.
    pub value: Option<String>,
    /// Whether it is a word of a text.
    pub is_word: bool,
    /// How far the score falls without it; in log odds, if the scores lie between 0 and 1.
    pub effect: f32,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value.as_deref() {
            Some(word) if self.is_word => write!(f, "\"{word}\""),
            Some("") => write!(f, "no {}", self.column),
            Some(value) => write!(f, "{} = {value}", self.column),
            None => f.write_str(&self.column),
        }
    }
}

/// One row's explanations as a line: `billing: "charged", "twice"; bug: plan = free`.
pub fn describe_reasons(explanations: &[Explanation], label_names: &[String]) -> String {
    let describe = |Explanation { label, reasons }: &Explanation| {
        let reasons = Vec::from_iter(reasons.iter().map(Reason::to_string));
        (!reasons.is_empty()).then(|| format!("{}: {}", label_names[*label], reasons.join(", ")))
    };
    Vec::from_iter(explanations.iter().filter_map(describe)).join("; ")
}

impl Model {
    /// For each row of `data`, explains the scores of that row's entry in `labels`.
    ///
    /// A row with no labels costs nothing, and any other up to a few dozen predictions. What
    /// reaches a score only through a sentence embedding is not traced.
    ///
    /// # Errors
    /// Those of [`Model::predict`].
    ///
    /// # Panics
    /// Unless `labels` has one list for each row, of the model's labels.
    pub fn explain(
        &self,
        data: &Dataset,
        labels: &[Vec<usize>],
    ) -> Result<Vec<Vec<Explanation>>, Error> {
        assert_eq!(labels.len(), data.rows(), "each row needs a list of labels");
        let (inputs, features) = (self.encoder().inputs(data)?, self.encoder().encode(data)?);
        Explainer { model: self, inputs: &inputs, features: &features, cancel: None }
            .explain(labels)
    }
}

/// A model and some rows, both as they are read and as they are encoded.
pub(crate) struct Explainer<'a> {
    pub(crate) model: &'a Model,
    pub(crate) inputs: &'a InputTable<'a>,
    pub(crate) features: &'a Features,
    pub(crate) cancel: Option<&'a (dyn Fn() -> bool + Sync)>,
}

/// A row whose reasons are still sought.
struct Open<'a> {
    row: usize,
    labels: &'a [usize],
    parts: Vec<Part>,
}

impl Open<'_> {
    fn group_size(&self) -> usize {
        if self.parts.len() <= MOST_SINGLES { 1 } else { self.parts.len().div_ceil(GROUPS) }
    }

    /// Keeps the groups that matter most, by turns for each label.
    fn narrow(&mut self, effects: &[Vec<f32>]) {
        let orders = Vec::from_iter(effects.iter().map(|effects| strongest_first(effects)));
        let mut kept = Vec::new();
        for group in (0..GROUPS).flat_map(|place| orders.iter().filter_map(move |o| o.get(place))) {
            if !kept.contains(group) && kept.len() < GROUPS_KEPT.max(orders.len()).min(GROUPS / 2) {
                kept.push(*group);
            }
        }
        let size = self.group_size();
        let mut groups = (0..).map(|part| part / size);
        self.parts.retain(|_| groups.next().is_some_and(|group| kept.contains(&group)));
    }
}

impl Explainer<'_> {
    pub(crate) fn explain(&self, labels: &[Vec<usize>]) -> Result<Vec<Vec<Explanation>>, Error> {
        let mut found = vec![Vec::new(); labels.len()];
        let mut waiting = (0..labels.len()).filter(|&row| !labels[row].is_empty()).peekable();
        while waiting.peek().is_some() {
            if self.cancel.is_some_and(|cancel| cancel()) {
                return Err(Error::Cancelled);
            }
            let (mut rows, mut bytes) = (Vec::new(), 0);
            while let Some(row) = waiting.next_if(|_| bytes < BATCH_BYTES) {
                bytes += self.bytes(row);
                rows.push(row);
            }
            let profile = &self.model.description.profile;
            let open = |row| Open {
                row,
                labels: &labels[row],
                parts: Part::all(self.inputs, profile, row),
            };
            self.settle(rows.into_par_iter().map(open).collect(), &mut found)?;
        }
        Ok(found)
    }

    fn bytes(&self, row: usize) -> usize {
        let mut bytes = 100 + self.inputs.texts(row).map(str::len).sum::<usize>();
        self.inputs.for_each_number(row, |_, _| bytes += 8);
        bytes
    }

    fn settle(&self, mut open: Vec<Open<'_>>, found: &mut [Vec<Explanation>]) -> Result<(), Error> {
        while !open.is_empty() {
            let effects = self.effects(&open)?;
            for (mut row, effects) in std::mem::take(&mut open).into_iter().zip(effects) {
                if row.group_size() > 1 {
                    row.narrow(&effects);
                    open.push(row);
                    continue;
                }
                let explain = |(&label, effects): (&usize, &Vec<f32>)| Explanation {
                    label,
                    reasons: self.reasons(&row, effects),
                };
                found[row.row] = row.labels.iter().zip(&effects).map(explain).collect();
            }
        }
        Ok(())
    }

    /// For each row, label and group of parts, how far the score falls without the group.
    fn effects(&self, open: &[Open<'_>]) -> Result<Vec<Vec<Vec<f32>>>, Error> {
        // The first group is empty. Its copy is the row itself, scored in the same batch.
        let copies_of = |open: &Open<'_>| {
            let groups = [&[][..]].into_iter().chain(open.parts.chunks(open.group_size()));
            Vec::from_iter(
                groups.map(|group| without(self.inputs, open.row, &Vec::from_iter(group))),
            )
        };
        let (mut copies, mut places) = (Vec::new(), Vec::new());
        for (open, groups) in open.iter().zip(open.par_iter().map(copies_of).collect::<Vec<_>>()) {
            places.push(Vec::from_iter(groups.into_iter().map(|group| {
                let start = copies.len();
                copies.extend(group.into_iter().map(|edits| (open.row, edits)));
                start..copies.len()
            })));
        }
        let Scored { scores, candidates, .. } =
            self.model.scorer.score(&self.inputs.encode_copies(&copies, self.features)?)?;
        let of_label = |groups: &[Range<usize>], label| {
            // A label that is no longer a candidate scores at most what the last one does.
            let least = |copy| scores.row(copy).iter().copied().fold(f32::INFINITY, f32::min);
            let score = |copy| {
                score_of(&scores, candidates.as_ref(), copy, label).unwrap_or_else(|| least(copy))
            };
            falls(&Vec::from_iter(
                groups.iter().map(|copies| Vec::from_iter(copies.clone().map(score))),
            ))
        };
        let of_row = |(open, groups): (&Open<'_>, Vec<_>)| {
            open.labels.iter().map(|&label| of_label(&groups, label)).collect()
        };
        Ok(open.iter().zip(places).map(of_row).collect())
    }

    fn reasons(&self, open: &Open<'_>, effects: &[f32]) -> Vec<Reason> {
        let least = LEAST_SHARE * effects.iter().copied().fold(0.0, f32::max);
        let reason = |part: usize| {
            let (column, place) = match &open.parts[part] {
                Part::Word(places) => (Input::Text(places[0].0), Some(places[0].1.clone())),
                Part::Cell(column, _) => (*column, None),
            };
            let cell = self.inputs.cell(open.row, column);
            Reason {
                column: self.inputs.name(column).into_owned(),
                is_word: place.is_some(),
                value: cell.map(|cell| cell[place.unwrap_or(0..cell.len())].to_owned()),
                effect: effects[part],
            }
        };
        let named = strongest_first(effects).into_iter().take_while(|&part| effects[part] > least);
        named.take(MOST_REASONS).map(reason).collect()
    }
}

/// How far the mean of each group of scores after the first lies below that of the first.
fn falls(groups: &[Vec<f32>]) -> Vec<f32> {
    // Near 1, probabilities hide all but the largest effect, and show a fall but no rise.
    let are_shares = groups.iter().flatten().all(|score| (0.0..=1.0).contains(score));
    let scaled = |&score: &f32| if are_shares { log_odds(score) } else { score };
    let mean = |scores: &Vec<f32>| scores.iter().map(scaled).sum::<f32>() / scores.len() as f32;
    groups[1..].iter().map(|scores| mean(&groups[0]) - mean(scores)).collect()
}

fn strongest_first(effects: &[f32]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..effects.len());
    order.sort_by(|&a, &b| effects[b].total_cmp(&effects[a]));
    order
}
