//! Short ways to read text as a file and look at the result.

use std::path::PathBuf;

use mlc_data::{Dataset, Encoder, Error, Features, Note, ReadOptions};
use mlc_matrix::Rows;

pub(crate) fn inputs() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/inputs")
}

/// Options from command-line flags, such as `--tags tags --no-header`.
pub(crate) fn options(flags: &str) -> ReadOptions {
    let (mut options, mut words) = (ReadOptions::default(), flags.split_whitespace());
    while let Some(flag) = words.next() {
        let mut value = || words.next().unwrap().to_owned();
        match flag {
            "--labels" => options.labels = Some(value().parse().unwrap()),
            "--tags" => options.tags = Some(value()),
            "--tag-separator" => options.tag_separator = Some(value()),
            "--group" => options.group = Some(value()),
            "--time" => options.time = Some(value()),
            "--id" => options.id = Some(value()),
            "--ignore" => options.ignore.push(value()),
            "--text" => options.text.extend(value().split(',').map(String::from)),
            "--category" => options.category.push(value()),
            "--numeric" => options.numeric.push(value()),
            "--untagged" => options.untagged = Some(value().parse().unwrap()),
            "--decimal" => options.decimal = Some(value().parse().unwrap()),
            "--encoding" => options.encoding = Some(value()),
            "--no-header" => options.no_header = true,
            other => panic!("unknown flag {other}"),
        }
    }
    options
}

/// Reads `content` with no file name to go by.
#[track_caller]
pub(crate) fn read(content: impl AsRef<[u8]>, flags: &str) -> Dataset {
    Dataset::parse(content.as_ref(), "-", &options(flags)).unwrap()
}

/// A note with its options as flags.
pub(crate) fn spelled(note: &Note) -> String {
    note.spelled(|option, value| {
        format!("--{} {}", option.as_str().replace('_', "-"), value.unwrap_or_default())
    })
}

/// Checks that `result` is an error whose message has all of `parts`.
#[track_caller]
pub(crate) fn assert_mentions<T: std::fmt::Debug>(
    result: Result<T, impl Into<Error>>,
    parts: &[&str],
) {
    let error: Error = result.unwrap_err().into();
    let message = spelled(&Note { text: error.to_string(), hints: error.hints().to_vec() });
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

#[track_caller]
pub(crate) fn assert_refused(content: impl AsRef<[u8]>, flags: &str, parts: &[&str]) {
    assert_mentions(Dataset::parse(content.as_ref(), "-", &options(flags)), parts);
}

/// Reads `content` as a model trained on `training` would, after a trip through its model file.
pub(crate) fn read_for(training: &Dataset, content: &str) -> Result<(Dataset, Features), Error> {
    let stored = serde_json::to_string(&Encoder::fit(training)?).unwrap();
    let encoder: Encoder = serde_json::from_str(&stored).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let data = encoder.read(&file, &ReadOptions::default())?;
    let features = encoder.encode(&data)?;
    Ok((data, features))
}

pub(crate) fn encoded(data: &Dataset) -> Features {
    Encoder::fit(data).unwrap().encode(data).unwrap()
}

pub(crate) fn cells(rows: &Rows) -> Vec<Vec<f32>> {
    rows.to_dense().iter_rows().map(<[f32]>::to_vec).collect()
}

/// Every numeric cell, row by row.
pub(crate) fn numbers(data: &Dataset) -> Vec<f32> {
    cells(&data.numbers()).concat()
}

/// The labels as rows of `1`, `0` and `?`, such as `10 ?? 01`.
pub(crate) fn pattern(labels: &mlc_data::Labels) -> String {
    let mark = |cell: &Option<bool>| cell.map_or('?', |yes| if yes { '1' } else { '0' });
    labels
        .to_dense()
        .iter_rows()
        .map(|row| row.iter().map(mark).collect())
        .collect::<Vec<String>>()
        .join(" ")
}

pub(crate) fn content(data: &Dataset) -> Vec<u8> {
    let mut bytes = Vec::new();
    data.hash_content(|more| bytes.extend(more));
    bytes
}

pub(crate) fn ids(data: &Dataset) -> Vec<String> {
    (0..data.rows()).map(|row| data.id(row).into_owned()).collect()
}

/// A small table with a column of each kind, as cells.
pub(crate) const TICKETS: [[&str; 7]; 6] = [
    ["id", "opened", "subject", "channel", "seats", "spend", "tags"],
    ["007", "2024-01-31", "The invoice is wrong, again", "email", "3", "1250.5", "billing;refund"],
    ["008", "2024-02-01", "I can't log in at the café", "chat", "12", "-8.25", "login"],
    ["009", "2024-02-01", "It says \"error 500\" when I pay", "email", "", "99", ""],
    ["010", "2024-02-03", "=1+1 shows in every cell", "phone", "1", "0.5", "billing"],
    ["011", "2024-02-04", "Please refund the last invoice", "chat", "3", "4000", "refund"],
];

/// [`TICKETS`] as a file, with each cell passed through `respell` along with its row and column.
pub(crate) fn tickets_with(
    separator: &str,
    respell: impl Fn(usize, usize, &str) -> String,
) -> String {
    let line = |(row, cells): (usize, &[&str; 7])| {
        let cells = cells.iter().enumerate().map(|(col, cell)| respell(row, col, cell));
        let quote =
            |cell: String| match cell.contains(separator.trim_matches(' ')) || cell.contains('"') {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell,
            };
        cells.map(quote).collect::<Vec<_>>().join(separator) + "\n"
    };
    TICKETS.iter().enumerate().map(line).collect()
}

pub(crate) fn tickets() -> String {
    tickets_with(",", |_, _, cell| cell.to_owned())
}
