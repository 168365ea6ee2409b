//! A data set's values as bytes, to tell equal rows and equal data sets.

use mlc_formats::Numbers;

use crate::dataset::{Dataset, Stored};
use crate::schema::Column;

impl Dataset {
    /// Passes everything that a method could learn from to `update`, for a checksum.
    ///
    /// The bytes do not depend on the file's format or on whether it was sparse. Baselines store
    /// their checksum, so they must not change either.
    pub fn hash_content(&self, mut update: impl FnMut(&[u8])) {
        let (features, mut bytes) = (self.other_features(), Vec::new());
        self.label_names().iter().for_each(|name| push_text(name, &mut bytes));
        self.schema.number_names().iter().for_each(|name| push_text(&name, &mut bytes));
        for (column, stored) in &features {
            push_text(&column.name, &mut bytes);
            bytes.push(matches!(stored, Stored::Text(_)).into());
        }
        for row in 0..self.rows() {
            bytes.extend(self.labels.row(row).iter().map(|cell| cell.map_or(2, u8::from)));
            push_features(&features, &self.table.numbers, row, &mut bytes);
            bytes.extend(self.groups().iter().flat_map(|groups| groups[row].to_le_bytes()));
            bytes.extend(self.times().iter().flat_map(|times| times[row].to_le_bytes()));
            update(&bytes);
            bytes.clear();
        }
    }

    /// The features that are not in the matrix of numbers.
    pub(crate) fn other_features(&self) -> Vec<(&Column, Stored<'_>)> {
        let is_other =
            |column: &Column| column.kind.is_feature() && column.kind.numeric_width() == 0;
        self.columns().filter(|(column, _)| is_other(column)).collect()
    }
}

pub(crate) fn push_text(text: &str, bytes: &mut Vec<u8>) {
    bytes.extend((text.len() as u64).to_le_bytes());
    bytes.extend(text.as_bytes());
}

pub(crate) fn push_features(
    others: &[(&Column, Stored<'_>)],
    numbers: &Numbers,
    row: usize,
    bytes: &mut Vec<u8>,
) {
    let canonical = |value: f64| if value.is_nan() { f64::NAN } else { value }.to_le_bytes();
    for (_, stored) in others {
        match stored {
            Stored::Category(category) => push_text(category.cell(row), bytes),
            Stored::Text(texts) => push_text(texts.get(row), bytes),
            Stored::Dates(dates) => bytes.extend(canonical(dates[row])),
            Stored::Vectors(vectors) => {
                bytes.extend(vectors.row(row).iter().flat_map(|&x| canonical(x.into())));
            }
            Stored::Numbers(_) | Stored::Labels => {}
        }
    }
    numbers.for_each_in_row(row, |col, value| {
        if value != 0.0 {
            bytes.extend((col as u32).to_le_bytes());
            bytes.extend(canonical(value));
        }
    });
    bytes.extend(u32::MAX.to_le_bytes());
}
