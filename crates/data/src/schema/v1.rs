//! What a version-1 model file says of its training file.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::column::{Column, ColumnKind, Decimal, NumberStyle, TagSyntax, Untagged, Unused};
use crate::names::Names;

/// The parts of a version-1 encoder that make a [`Schema`](super::Schema).
pub(crate) struct SchemaV1 {
    pub(crate) layout: LayoutV1,
    pub(crate) numbers: Names,
    pub(crate) categories: Vec<String>,
    pub(crate) texts: Vec<String>,
    pub(crate) unused: UnusedV1,
}

pub(crate) type UnusedV1 = BTreeMap<Unused, Vec<String>>;

#[derive(Deserialize)]
pub(crate) struct LayoutV1 {
    /// The names of the labels, which are also their columns' names unless there is a tags column.
    pub(super) labels: Vec<String>,
    tags: Option<String>,
    tags_by_space: bool,
    id: Option<String>,
    pub(super) untagged: Option<Untagged>,
    pub(super) headerless: Option<usize>,
    pub(super) decimal: Option<(char, Decimal)>,
    /// Each numeric column whose cells carried a unit, with that unit.
    units: Vec<(String, String)>,
}

impl SchemaV1 {
    pub(super) fn columns(&self) -> Vec<Column> {
        let LayoutV1 { labels, tags, id, units, .. } = &self.layout;
        let number = |name: &str| {
            let unit = units.iter().find(|(column, _)| column == name);
            let unit = unit.map(|(_, unit)| unit.clone()).unwrap_or_default();
            Column::new(name, ColumnKind::Number(NumberStyle { unit, ..NumberStyle::default() }))
        };
        let mut columns: Vec<Column> = match &self.numbers {
            &Names::Numbered { first, count } => {
                return vec![Column::new("x", ColumnKind::Matrix { first, width: count })];
            }
            Names::Listed(names) => names.iter().map(number).collect(),
        };
        let mut add = |names: &[String], kind: ColumnKind| {
            columns.extend(names.iter().map(|name| Column::new(name, kind.clone())));
        };
        add(&self.categories, ColumnKind::CATEGORY);
        add(&self.texts, ColumnKind::Text);
        for (&why, names) in &self.unused {
            add(names, ColumnKind::Unused(why));
        }
        add(tags.as_slice(), ColumnKind::Tags);
        add(if tags.is_none() { labels } else { &[] }, ColumnKind::Label);
        if let Some(column) = columns.iter_mut().find(|column| Some(&column.name) == id.as_ref()) {
            column.kind = ColumnKind::Id;
        }
        columns
    }

    pub(super) fn tag_syntax(&self) -> TagSyntax {
        let separators = self.layout.tags_by_space.then(|| " ".to_owned()).into_iter().collect();
        TagSyntax { separators, ..TagSyntax::default() }
    }
}
