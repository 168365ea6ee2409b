//! Suggestions against tags that were hidden on purpose.

use mlc::{FitOptions, splits, suggest};

use crate::support::{dense_and_sparse, public_data};

#[test]
fn hidden_tags_come_first_and_present_ones_never() {
    for (data, _) in dense_and_sparse(400, 12) {
        let mut seen = data.labels().to_dense();
        splits::hide_labels(seen.as_mut_slice(), 12, 0.2, 0).unwrap();
        seen.row_mut(0).fill(None);
        let is_hidden = data
            .labels()
            .to_dense()
            .zip_map(&seen, |truth, seen| truth == Some(true) && seen != truth);
        let hidden = is_hidden.as_slice().iter().filter(|&&hidden| hidden).count();
        let open = seen.as_slice().iter().filter(|&&cell| cell != Some(true)).count();

        let data = data.with_labels(mlc::data::Labels::from_dense(&seen)).unwrap();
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

#[test]
#[ignore = "needs the public data sets in MLC_DATA_DIR"]
fn forgotten_tags_are_found_when_every_row_kept_only_one_on_public_data() {
    let medical = public_data("medical.arff", &Default::default());
    let mut seen = medical.labels().to_dense();
    mlc::splits::hide_labels(seen.as_mut_slice(), medical.labels().cols(), 0.4, 0).unwrap();
    let hidden = medical.labels().to_dense().zip_map(&seen, |all, seen| all != seen);
    let count = hidden.as_slice().iter().filter(|&&hidden| hidden).count();
    let found = mlc::suggest(
        &medical.with_labels(mlc::data::Labels::from_dense(&seen)).unwrap(),
        count,
        &Default::default(),
    );
    let right = found.unwrap().iter().filter(|tag| hidden[(tag.row, tag.label)]).count();
    assert!(right as f64 > 0.44 * count as f64, "{right} of {count}");
}
