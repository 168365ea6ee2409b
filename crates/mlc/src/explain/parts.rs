//! A row as words and cells, and copies of it that lack some of them.

use std::ops::Range;

use foldhash::HashMap;
use mlc_data::{Edit, Input, InputTable};

use crate::profile::Profile;
use crate::words::words;

/// The most other values that a cell is tried with.
const SUBSTITUTES: usize = 2;

/// Something that can be a reason.
pub(super) enum Part {
    /// Every occurrence of one word, by text column and place.
    Word(Vec<(usize, Range<usize>)>),
    /// A cell, and what to put in its place. A gap would be a value too, and often a telling one.
    Cell(Input, Vec<Edit>),
}

impl Part {
    /// The parts of one row, less the cells that hold the only usual value.
    pub(super) fn all(inputs: &InputTable<'_>, profile: &Profile, row: usize) -> Vec<Self> {
        let mut parts = words_of(inputs, row);
        let mut push = |column, mut edits: Vec<Edit>| {
            edits.dedup();
            edits.truncate(SUBSTITUTES);
            parts.extend((!edits.is_empty()).then_some(Self::Cell(column, edits)));
        };
        inputs.for_each_number(row, |at, own| {
            let edits = match profile.usual_numbers(at) {
                Some(usual) => {
                    let others = usual.into_iter().filter(|&value| value != own);
                    others.map(|value| Edit::Number(at, value)).collect()
                }
                None if own == 0.0 || own.is_nan() => Vec::new(),
                None if own == 1.0 || inputs.dense_numbers().is_none() => {
                    vec![Edit::Number(at, 0.0)]
                }
                None => vec![Edit::Blank(Input::Number(at))],
            };
            push(Input::Number(at), edits);
        });
        for (at, own) in inputs.categories(row).enumerate() {
            let (column, usual) = (Input::Category(at), profile.usual_categories(at));
            let others = usual.iter().filter(|value| *value != own);
            let edits = others.map(|value| Edit::Words(column, value.clone()));
            push(column, edits.chain(usual.is_empty().then_some(Edit::Blank(column))).collect());
        }
        inputs.dates_and_vectors().for_each(|column| push(column, vec![Edit::Blank(column)]));
        parts
    }
}

fn words_of(inputs: &InputTable<'_>, row: usize) -> Vec<Part> {
    let (mut places, mut known) = (Vec::<Vec<_>>::new(), HashMap::default());
    for (column, text) in inputs.texts(row).enumerate() {
        for (word, range) in words(text) {
            let at = *known.entry(word).or_insert_with(|| {
                places.push(Vec::new());
                places.len() - 1
            });
            places[at].push((column, range));
        }
    }
    places.into_iter().map(Part::Word).collect()
}

/// The edits that take `parts` out of a row: one list for each substitute of its cells.
pub(super) fn without(inputs: &InputTable<'_>, row: usize, parts: &[&Part]) -> Vec<Vec<Edit>> {
    let (mut places, mut cells) = (Vec::new(), Vec::new());
    for part in parts {
        match part {
            Part::Word(own) => places.extend(own),
            Part::Cell(_, substitutes) => cells.push(substitutes),
        }
    }
    places.sort_unstable_by_key(|(column, range)| (*column, range.start));
    let texts = Vec::from_iter(inputs.texts(row));
    let cut = |places: &[&(usize, Range<usize>)]| {
        let column = places[0].0;
        let (text, mut kept, mut from) = (texts[column], String::new(), 0);
        for (_, range) in places {
            kept.push_str(&text[from..range.start]);
            from = range.end;
        }
        Edit::Words(Input::Text(column), kept + &text[from..])
    };
    let shortened = Vec::from_iter(places.chunk_by(|a, b| a.0 == b.0).map(cut));
    let copy = |turn: usize| {
        let replaced = cells.iter().map(|substitutes| &substitutes[turn % substitutes.len()]);
        shortened.iter().chain(replaced).cloned().collect()
    };
    (0..cells.iter().map(|substitutes| substitutes.len()).max().unwrap_or(1)).map(copy).collect()
}
