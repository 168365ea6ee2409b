//! Character n-grams and mentions of label names, against brute force.

use std::collections::BTreeMap;

use mlc_data::{Dataset, Encoder, EncoderOptions};

use crate::support::*;

fn texts(rows: &[&str], tags: &str) -> Dataset {
    let lines: String = rows.iter().map(|text| format!("\"{text}\",{tags}\n")).collect();
    read(format!("text,tags\n{lines}"), "--tags tags --text text")
}

fn ngram_counts(text: &str) -> BTreeMap<String, f32> {
    let mut counts = BTreeMap::new();
    for word in text.to_lowercase().split_whitespace() {
        let spaced: Vec<char> = format!(" {word} ").chars().collect();
        for ngram in (2..=5).flat_map(|length| spaced.windows(length)) {
            *counts.entry(format!("text: [{}]", String::from_iter(ngram))).or_default() += 1.0;
        }
    }
    counts
}

#[test]
fn characters_are_tf_idf_of_ngrams_within_words() {
    let rows = ["Banana bandana :)", "a  Привет\tbanana!", "无法登录了吗 a"];
    let data = texts(&rows, "t");
    let options = EncoderOptions { characters: true, ..EncoderOptions::default() };
    let encoder = Encoder::fit_with(&data, &options).unwrap();
    let blocks = encoder.encode(&data).unwrap().blocks;
    assert_eq!(blocks[0], encoded(&data).blocks[0]);
    let names = &encoder.feature_names()[blocks[0].rows.cols()..];
    let counts = rows.map(ngram_counts);
    let weight = |ngram: &String, count: f32| {
        let texts = counts.iter().filter(|text| text.contains_key(ngram)).count() as f32;
        (1.0 + count.ln()) * (1.0 + (4.0 / (1.0 + texts)).ln())
    };
    for (row, expected) in counts.iter().enumerate() {
        let length =
            expected.iter().map(|(ngram, &n)| weight(ngram, n).powi(2)).sum::<f32>().sqrt();
        assert_eq!(blocks[1].rows.row_values(row).len(), expected.len());
        blocks[1].rows.for_each_in_row(row, |col, value| {
            assert!((value - weight(&names[col], expected[&names[col]]) / length).abs() < 1e-6);
        });
    }
}

/// The labels that `text` mentions, as `name share`.
fn mentioned(text: &str, tags: &str) -> Vec<String> {
    let data = texts(&[text], tags);
    let options = EncoderOptions { label_names: true, ..EncoderOptions::default() };
    let features = Encoder::fit_with(&data, &options).unwrap().encode(&data).unwrap();
    let show = |(label, share)| format!("{} {share}", data.label_names()[label as usize]);
    let mut found: Vec<_> = features.mentions.unwrap().entries(0).map(show).collect();
    found.sort();
    found
}

#[test]
fn a_mention_is_the_share_of_a_names_stems_in_the_text() {
    let tags = "potatoes;food-safety;lost_card;RequestInfo;JavaScript;eggs;C;C++;7;flag1;rice";
    assert_eq!(
        mentioned("Is a potato or an egg food? 7 requested info in javascript, C++, flag12", tags),
        ["C++ 1", "JavaScript 1", "RequestInfo 1", "eggs 1", "food-safety 0.5", "potatoes 1"]
    );
}

#[test]
fn a_word_that_many_names_share_mentions_none_by_itself() {
    let many: String = (0..100).map(|n| format!("history_w{n};world_w{n};")).collect();
    let tags = format!("{many}world_history");
    assert_eq!(mentioned("history of w7", &tags), ["history_w7 1", "world_w7 0.5"]);
    assert_eq!(mentioned("history of the world", &tags), ["world_history 1"]);
}
