use mlc_formats::{ReadOptions, limits};

use crate::support::{fixture, parse, refusal};

#[test]
fn a_line_just_past_the_limit_is_refused() {
    let text = format!("a,b\n{}\n1,2\n", "x".repeat(limits::LINE_BYTES + 1));
    for name in ["a.csv", "a.jsonl"] {
        assert!(
            refusal(name, &text, &ReadOptions::default()).contains("line 2: the line is longer")
        );
    }
}

#[test]
fn a_key_for_each_row_costs_only_its_cell() {
    let text: String = (0..25_000).map(|n| format!("{{\"k{n}\": 1}}\n")).collect();
    let table = parse("a.jsonl", &text);
    assert_eq!((0..25_000).map(|col| table.present(col).len()).sum::<usize>(), 25_000);
}

#[test]
fn a_binary_file_that_is_cut_short_is_refused() {
    for name in ["tickets.xlsx", "types.parquet", "sparse-int8.mat"] {
        let whole = std::fs::read(fixture(name)).unwrap();
        for length in [20, 150, whole.len() - 9] {
            assert!(refusal(name, &whole[..length], &ReadOptions::default()).starts_with(name));
        }
    }
}
