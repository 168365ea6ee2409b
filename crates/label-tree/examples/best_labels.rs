//! Finds the best three of 10,000 labels for a row that has the words of two.

use mlc_label_tree::{Error, Training, TreeParams};
use mlc_matrix::Sparse;

const LABELS: u32 = 10_000;
const TOPICS: u32 = 100;

fn main() -> Result<(), Error> {
    // A row has the word of its label's topic, and the label's own word.
    let words = |label: u32| [(label % TOPICS, 0.6), (TOPICS + label, 0.8)];
    let mut features = Sparse::new((TOPICS + LABELS) as usize);
    let mut labels = Sparse::new(LABELS as usize);
    for label in (0..LABELS).cycle().take(4 * LABELS as usize) {
        features.push_row(words(label));
        labels.push_row([(label, 1.0)]);
    }
    let trees = TreeParams::default().fit(&Training::new(&features, &labels))?;

    let row = (&[42, TOPICS + 142, TOPICS + 9042][..], &[0.6, 0.6, 0.5][..]);
    for candidate in trees.searcher(8).best(row, 3) {
        println!("label {}: {:.2}", candidate.label, candidate.score);
    }
    Ok(())
}
