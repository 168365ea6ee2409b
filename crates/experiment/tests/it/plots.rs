use mlc_experiment::plot::{LineChart, Panel, Svg, critical_difference, heat_map};
use mlc_experiment::stats::Summary;

const AWKWARD: &str = "<a> & \"b\"";

/// Each text with its position. Parsing also shows that the file is well-formed.
fn texts(svg: &Svg) -> Vec<(String, f64, f64)> {
    assert!(!svg.as_str().contains("NaN") && !svg.as_str().contains("inf"));
    let tree = roxmltree::Document::parse(svg.as_str()).unwrap();
    let texts = tree.descendants().filter(|node| node.has_tag_name("text")).map(|node| {
        let at = |axis| node.attribute(axis).unwrap().parse().unwrap();
        (node.text().unwrap_or_default().to_owned(), at("x"), at("y"))
    });
    texts.collect()
}

fn position(svg: &Svg, text: &str) -> (f64, f64) {
    let found = texts(svg).into_iter().find(|found| found.0 == text);
    found.map(|(_, x, y)| (x, y)).unwrap_or_else(|| panic!("no `{text}` in {}", svg.as_str()))
}

fn chart(means: [Option<f64>; 3]) -> Svg {
    let values = vec![means.map(|mean| Some(Summary { mean: mean?, sd: None })).to_vec()];
    let panels = vec![Panel { title: "F1".into(), x: vec![0.0, 0.2, 0.6], values }];
    let (x_label, series) = ("rate".into(), vec![AWKWARD.into()]);
    LineChart { x_label, series, panels, columns: 3 }.draw()
}

#[test]
fn a_point_lies_at_the_height_of_its_tick() {
    let svg = chart([Some(0.75), None, Some(0.55)]);
    let (high, low) = (position(&svg, "0.75").1, position(&svg, "0.55").1);
    assert!(high < low && position(&svg, AWKWARD).1 < high);
    let marker = svg.as_str().lines().find(|line| line.contains(": 0.550</title>")).unwrap();
    assert!(marker.contains(&format!(",{low:.1} ")), "{marker}");
}

#[test]
fn flat_and_empty_charts_still_have_axes() {
    assert!(position(&chart([Some(0.3); 3]), "0.3").1 > 0.0);
    assert!(position(&chart([None; 3]), "1.0").1 > 0.0);
    assert!(!texts(&critical_difference(&[], 1.0)).is_empty());
    assert!(!texts(&heat_map("none", &[], |_, _| 0.0)).is_empty());
}

#[test]
fn the_best_rank_is_on_the_left() {
    let svg = critical_difference(&[("worst".into(), 1.9), (AWKWARD.into(), 1.1)], 0.5);
    assert!(position(&svg, &format!("{AWKWARD}, 1.10")).0 < position(&svg, "worst, 1.90").0);
}

#[test]
fn a_large_heat_map_keeps_related_labels_side_by_side() {
    let mut names: Vec<String> = (0..200).map(|label| format!("label {label}")).collect();
    names[199] = AWKWARD.into();
    let svg = heat_map("Similarity", &names, |a, b| if a.abs_diff(b) == 199 { 0.9 } else { 0.1 });
    assert_eq!(position(&svg, AWKWARD).1 - position(&svg, "label 0").1, 15.0);
    assert_eq!(texts(&svg)[0].0, "Similarity (the 60 most related of 200 labels)");
}
