//! Mutated and truncated input gives a result or an error, never a panic.

use std::sync::LazyLock;

use mlc_data::{Dataset, Encoder, Format, ReadOptions};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::support::*;

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// A good or nearly good file of every format: its name, content and options.
static SAMPLES: LazyLock<Vec<(String, Vec<u8>, ReadOptions)>> = LazyLock::new(|| {
    let case = |(_, path, options): (_, std::path::PathBuf, _)| {
        (path.display().to_string(), std::fs::read(path).unwrap(), options)
    };
    let mut samples: Vec<_> = crate::cases::cases().into_iter().map(case).collect();
    for format in [Format::Csv, Format::Tsv, Format::Jsonl, Format::Arff] {
        let mut bytes = Vec::new();
        read(tickets(), "--tags tags").write_to(&mut bytes, format).unwrap();
        let flags = if format == Format::Arff { "" } else { "--tags tags" };
        samples.extend(std::iter::repeat_n(("-".to_owned(), bytes, options(flags)), 4));
    }
    samples.push(("-".to_owned(), tickets().into(), options("--no-header --tags 7")));
    samples.extend(std::iter::repeat_n(
        ("-".to_owned(), crate::formats::sparse_mat(), options("")),
        4,
    ));
    samples
});

#[derive(Clone, Debug)]
enum Damage {
    Replace(u8),
    Insert(&'static str),
    Delete(usize),
    Truncate,
}

fn damages() -> impl Strategy<Value = Vec<(Index, Damage)>> {
    const PIECES: [&str; 26] = [
        ",",
        ";",
        "\t",
        "\n",
        "\r",
        " ",
        "\"",
        "'",
        "\\",
        "{",
        "}",
        "[",
        "]",
        ":",
        "?",
        "%",
        "#",
        "-",
        ".",
        "0",
        "é",
        "甘",
        "NaN",
        "1e999",
        "99999999999999999999",
        "sep=",
    ];
    let damage = prop_oneof![
        2 => any::<u8>().prop_map(Damage::Replace),
        1 => (b'0'..=b'9').prop_map(Damage::Replace),
        5 => prop::sample::select(&PIECES[..]).prop_map(Damage::Insert),
        2 => (1_usize..12).prop_map(Damage::Delete),
        1 => Just(Damage::Truncate),
    ];
    prop::collection::vec((any::<Index>(), damage), 1..4)
}

fn damaged(bytes: &[u8], damages: &[(Index, Damage)]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (place, damage) in damages {
        let at = place.index(bytes.len() + 1);
        let (removed, added) = match damage {
            Damage::Replace(byte) => (1, std::slice::from_ref(byte)),
            Damage::Insert(piece) => (0, piece.as_bytes()),
            Damage::Delete(count) => (*count, &[][..]),
            Damage::Truncate => (bytes.len(), &[][..]),
        };
        bytes.splice(at..bytes.len().min(at + removed), added.iter().copied());
    }
    bytes
}

/// Checks that whatever an encoder accepts comes out finite and in the promised shape.
fn assert_encodes_soundly(encoder: &Encoder, data: &Dataset) {
    if let Ok(features) = encoder.encode(data) {
        assert_eq!(
            (features.rows(), features.cols()),
            (data.rows(), encoder.feature_names().len())
        );
        assert!(features.joined().values().iter().all(|value| value.is_finite()));
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn damaged_files_never_panic(sample: Index, damages in damages()) {
        let (name, bytes, options) = sample.get(&SAMPLES);
        let bytes = damaged(bytes, &damages);
        if let Ok(data) = Dataset::parse(&bytes, name, options) {
            prop_assert_eq!(data.summary().labels.len(), data.labels().cols());
            prop_assert!(data.write_to(&mut std::io::sink(), data.output_format()).is_ok());
            Encoder::fit(&data).iter().for_each(|encoder| assert_encodes_soundly(encoder, &data));
        }
    }

    #[test]
    fn damaged_encoders_and_new_files_never_panic(sample: Index, damages in damages(), damage_file: bool) {
        let (name, bytes, options) = sample.get(&SAMPLES);
        let Ok(encoder) = Dataset::parse(bytes, name, options).and_then(|data| Encoder::fit(&data)) else {
            return Ok(());
        };
        let (stored, file) = (serde_json::to_vec(&encoder).unwrap(), tempfile::NamedTempFile::new().unwrap());
        let (stored, bytes) = if damage_file { (stored, damaged(bytes, &damages)) } else { (damaged(&stored, &damages), bytes.clone()) };
        std::fs::write(&file, bytes).unwrap();
        if let Ok(encoder) = serde_json::from_slice::<Encoder>(&stored)
            && let Ok(data) = encoder.read(&file, &ReadOptions::default())
        {
            assert_encodes_soundly(&encoder, &data);
        }
    }
}
