//! An encoder in words: its features' names, and what each column became.

use super::dates;
use super::embedding::Embedding;
use super::plan::Plan;
use super::words::Vocabulary;
use crate::error::{counted, quoted};
use crate::spelling::is_missing;
use crate::typed_table::TypedTable;
use crate::{ColumnGroup, Note};

pub(super) fn feature_names(plan: &Plan) -> Vec<String> {
    let numbers = plan.schema.number_names();
    let mut names: Vec<_> = plan.numeric.order().map(|c| plan.numeric_name(&numbers, c)).collect();
    for levels in plan.one_hot_levels() {
        names.extend(levels.values.iter().map(|value| format!("{}={value}", levels.column)));
    }
    names.extend(plan.dates.iter().flat_map(|column| dates::feature_names(column)));
    for centring in &plan.vectors {
        names.extend((0..centring.len()).map(|at| format!("{}[{at}]", centring.column)));
    }
    for vocabulary in &plan.text.words {
        names.extend(vocabulary.terms().map(|term| format!("{}: {term}", vocabulary.column)));
    }
    for (Vocabulary { column, .. }, ngrams) in plan.text.words.iter().zip(&plan.text.characters) {
        names.extend(ngrams.terms().iter().map(|term| format!("{column}: [{term}]")));
    }
    for (pooling, width) in plan.embedding.iter().flat_map(Embedding::blocks) {
        names.extend((0..width).map(|at| format!("embedding {pooling}[{at}]")));
    }
    names
}

pub(super) fn date_features(plan: &Plan) -> Vec<usize> {
    let (numeric, dates) = (&plan.numeric, plan.dates.len());
    let ages = numeric.order().enumerate();
    let ages = ages.filter(|(_, col)| (numeric.inputs - dates..numeric.inputs).contains(col));
    let levels: usize = plan.one_hot_levels().map(|levels| levels.values.len()).sum();
    let first = numeric.width() + levels;
    ages.map(|(feature, _)| feature).chain(first..first + dates::WIDTH * dates).collect()
}

pub(super) fn column_groups(plan: &Plan) -> Vec<ColumnGroup> {
    let (names, mut dense, mut sparse) = (plan.schema.number_names(), Vec::new(), Vec::new());
    for (feature, col) in plan.numeric.order().enumerate() {
        let is_dense = feature < plan.numeric.scaling.dense_width();
        let block = if is_dense { &mut dense } else { &mut sparse };
        block.extend((col < names.len()).then_some(col));
    }
    let numbers = [("standardised numbers", dense), ("sparse numbers", sparse)]
        .map(|(kind, cols)| ColumnGroup::new(kind, cols.into_iter().map(|col| names.get(col))));
    let categories = plan.categories.iter().map(|levels| match levels.two_valued {
        true => ("0/1".to_owned(), &*levels.column),
        false => (format!("one-hot, {}", counted(levels.values.len(), "value")), &*levels.column),
    });
    let dates = plan.dates.iter().map(|column| ("age, month and weekday".to_owned(), &**column));
    let vectors = plan.vectors.iter().map(|centring| {
        (format!("vector, {}", counted(centring.len(), "number")), &*centring.column)
    });
    let texts = plan.text.words.iter().enumerate().map(|(at, vocabulary)| {
        let mut kind = format!("TF-IDF, {}", counted(vocabulary.len(), "term"));
        if let Some(ngrams) = plan.text.characters.get(at) {
            kind += &format!(" and {}", counted(ngrams.len(), "character n-gram"));
        }
        (kind, &*vocabulary.column)
    });
    let embedded = plan.embedding.iter().flat_map(|embedding| {
        let kind = format!("embedded by {}", embedding.identity);
        plan.text.words.iter().map(move |vocabulary| (kind.clone(), &*vocabulary.column))
    });
    (numbers.into_iter().flatten())
        .chain(ColumnGroup::by_kind(
            categories.chain(dates).chain(vectors).chain(texts).chain(embedded),
        ))
        .chain(plan.schema.unused())
        .collect()
}

/// A note for each category in which `table` has values that `plan` does not know.
pub(super) fn unseen_values(plan: &Plan, table: &TypedTable) -> Vec<Note> {
    let columns = plan.categories.iter().zip(&table.categories);
    let notes = columns.filter_map(|(levels, column)| {
        let codes = levels.codes(&column.values).rows;
        let mut unseen = (0..table.rows())
            .filter(|&row| codes[row].is_none())
            .map(|row| column.values.cell(row))
            .filter(|cell| !is_missing(cell));
        let (example, rows) = (quoted(unseen.next()?), counted(1 + unseen.count(), "row"));
        Some(Note::new(format!(
            "in {rows}, `{}` has a value that training never saw, or saw once, such as {example}",
            levels.column
        )))
    });
    notes.collect()
}
