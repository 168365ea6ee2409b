//! The files in `tests/inputs`, each with the result that reading it must give.

use mlc_data::Dataset;
use serde_json::Value;

use crate::support::{assert_mentions, cells, inputs, options};

/// Each case with its file's path and its options.
pub(crate) fn cases() -> Vec<(Value, std::path::PathBuf, mlc_data::ReadOptions)> {
    let listed = std::fs::read(inputs().join("cases.json")).unwrap();
    let with_options = |case: Value| {
        let flags: Vec<String> = serde_json::from_value(case["args"].clone()).unwrap();
        let mut options = options(&flags.join(" "));
        if let Some(mlc_data::LabelColumns::Xml(path)) = &mut options.labels {
            *path = inputs().join(&*path);
        }
        let path = inputs().join(case["file"].as_str().unwrap());
        (case, path, options)
    };
    serde_json::from_slice::<Vec<Value>>(&listed).unwrap().into_iter().map(with_options).collect()
}

#[test]
fn every_export_gives_its_labels() {
    let folder = inputs().with_file_name("exports");
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("cases.json")).unwrap()).unwrap();
    for case in cases {
        let flags: Vec<String> = serde_json::from_value(case["args"].clone()).unwrap();
        let data =
            Dataset::read(folder.join(case["file"].as_str().unwrap()), &options(&flags.join(" ")));
        let summary = data.unwrap_or_else(|error| panic!("{}: {error}", case["case"])).summary();
        let mut found = serde_json::to_value(&summary).unwrap();
        found["counts"] = summary.labels.into_iter().zip(summary.label_counts).collect();
        for (key, expected) in case["expect"].as_object().unwrap() {
            assert_eq!(&found[key], expected, "{}: {key}", case["case"]);
        }
    }
}

#[test]
fn every_case_gives_its_expected_result() {
    for (case, path, options) in cases() {
        let (name, result) = (&case["case"], Dataset::read(path, &options));
        if let Some(parts) = case["error_mentions"].as_array() {
            assert_mentions(result, &parts.iter().filter_map(Value::as_str).collect::<Vec<_>>());
            continue;
        }
        let data = result.unwrap_or_else(|error| panic!("{name}: {error}"));
        let summary = serde_json::to_value(data.summary()).unwrap();
        for (key, expected) in case["expect"].as_object().unwrap() {
            if key == "x" {
                let expected: Vec<Vec<f32>> = serde_json::from_value(expected.clone()).unwrap();
                assert_eq!(cells(&data.numbers()), expected, "{name}");
            } else {
                assert_eq!(&summary[key], expected, "{name}: {key}");
            }
        }
    }
}
