//! Shows how random and stratified folds divide a rare label.

use mlc_splits::{Error, Split, random_folds, stratified_folds};

fn main() -> Result<(), Error> {
    let (rows, folds, seed) = (200, 5, 1);
    let is_rare = |row: usize| row.is_multiple_of(20);
    let cells: Vec<_> = (0..rows).flat_map(|row| [Some(row < 90), Some(is_rare(row))]).collect();

    let rare_per_fold = |splits: Vec<Split>| -> Vec<usize> {
        splits.iter().map(|split| split.test.iter().filter(|&&row| is_rare(row)).count()).collect()
    };
    println!("random:     {:?}", rare_per_fold(random_folds(rows, folds, seed)?));
    println!("stratified: {:?}", rare_per_fold(stratified_folds(&cells, 2, folds, seed)?));
    Ok(())
}
