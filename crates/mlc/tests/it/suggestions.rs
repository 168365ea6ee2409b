//! Suggestions against tags that were hidden on purpose.

use mlc::{FitOptions, splits, suggest};

use crate::support::dense_and_sparse;

#[test]
fn hidden_tags_come_first_and_present_ones_never() {
    for (data, _) in dense_and_sparse(400, 12) {
        let mut seen = data.labels().clone();
        splits::hide_labels(seen.as_mut_slice(), 12, 0.2, 0).unwrap();
        seen.row_mut(0).fill(None);
        let is_hidden =
            data.labels().zip_map(&seen, |truth, seen| truth == Some(true) && seen != truth);
        let hidden = is_hidden.as_slice().iter().filter(|&&hidden| hidden).count();
        let open = seen.as_slice().iter().filter(|&&cell| cell != Some(true)).count();

        let data = data.with_labels(seen).unwrap();
        let all = suggest(&data, usize::MAX, &FitOptions::default()).unwrap();
        assert_eq!(all.len(), open);
        assert!(all.is_sorted_by(|a, b| a.score >= b.score));
        assert!(all.iter().all(|found| data.labels()[(found.row, found.label)] != Some(true)));

        let best = suggest(&data, hidden, &FitOptions::default()).unwrap();
        assert_eq!(best, all[..hidden]);
        let hits = best.iter().filter(|found| is_hidden[(found.row, found.label)]).count();
        let chance = hidden * hidden / open;
        assert!(hits > 5 * chance, "{hits} of {hidden}, where chance gives {chance}");
    }
}
