//! The encoder of a version-1 model file.

use serde::Deserialize;

use super::category::Levels;
use super::numeric::NumericEncoder;
use super::plan::Plan;
use super::scaling::Scaling;
use super::text::TextEncoder;
use super::words::Vocabulary;
use crate::names::Names;
use crate::schema::{LayoutV1, SchemaV1, UnusedV1};

#[derive(Deserialize)]
pub(super) struct PlanV1 {
    numbers: Names,
    two_valued: Vec<Levels>,
    scaling: Scaling,
    categories: Vec<Levels>,
    texts: Vec<Vocabulary>,
    unused: UnusedV1,
    layout: LayoutV1,
}

impl From<PlanV1> for Plan {
    fn from(old: PlanV1) -> Self {
        let PlanV1 { numbers, mut two_valued, scaling, categories, texts, unused, layout } = old;
        let numeric = NumericEncoder::new(numbers.len().saturating_add(two_valued.len()), scaling);
        two_valued.iter_mut().for_each(|levels| levels.two_valued = true);
        let categories = [two_valued, categories].concat();
        let schema = SchemaV1 {
            layout,
            numbers,
            categories: categories.iter().map(|levels| levels.column.clone()).collect(),
            texts: texts.iter().map(|vocabulary| vocabulary.column.clone()).collect(),
            unused,
        };
        Self {
            schema: schema.into(),
            numeric,
            categories,
            dates: Vec::new(),
            vectors: Vec::new(),
            text: TextEncoder { words: texts, characters: Vec::new(), label_names: None },
            embedding: None,
            columns: false,
            notes: Vec::new(),
        }
    }
}
