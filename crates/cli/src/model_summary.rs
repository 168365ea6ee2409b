//! What `train` and `info` say about a model.

use mlc::metrics::Metric;
use mlc::{Estimate, Missing, Model, Target};
use serde_json::{Map, Value, json};

use crate::console::{counted, listed};

/// What training found or assumed, a sentence each.
pub(crate) fn notes(model: &Model) -> Vec<String> {
    let mut notes = model.notes().to_vec();
    if let Some(copies @ 1..) = model.training().map(|training| training.copies) {
        notes.push(format!("Rows that are a copy or near-copy of another: {copies}."));
    }
    notes.extend(model.missing().map(|missing| describe_missing(missing, model.gives_one_tag())));
    if model.stores_rows() {
        notes.push(
            "The model file holds the training rows, so share it only as you would them.".into(),
        );
    }
    if let Some(column) = model.training().and_then(|training| training.leaking_column.as_ref()) {
        notes.push(format!(
            "`{column}` alone nearly gives the labels away; if new rows will lack it, --ignore it."
        ));
    }
    notes
}

fn describe_missing(missing: Missing, one_tag: bool) -> String {
    let percent = (100.0 * missing.share()).round();
    let assumed = match missing {
        _ if one_tag => {
            "Nearly every row has one tag, so each gets one and 0% are assumed missing".into()
        }
        Missing::Guessed(_) => format!("{percent}% of the true tags are assumed to be missing"),
        Missing::Given(_) => {
            return format!("Scores allow for {percent}% of the true tags being missing.");
        }
    };
    format!("{assumed}; to change that, use --set missing=SHARE.")
}

/// The held-out metrics, that of `target` first, and how far to trust them.
pub(crate) fn estimate(model: &Model, target: Target) -> Option<String> {
    let mut metrics = vec![Metric::MicroF1, Metric::MacroF1, Metric::ExampleF1];
    metrics.retain(|&metric| metric != target.metric());
    metrics.insert(0, target.metric());
    let describe = |metric: Metric| {
        let interval = match model.estimate() {
            Some(Estimate { interval: [low, high], .. }) if metric == Metric::MicroF1 => {
                format!(" (95% interval {low:.3} to {high:.3})")
            }
            _ => String::new(),
        };
        Some(format!("{} {:.3}{interval}", metric.title(), model.held_out(metric)?))
    };
    let values = metrics.into_iter().map(describe).collect::<Option<Vec<_>>>()?.join(", ");
    let context = model.estimate().map(|Estimate { baseline, rows, .. }| {
        let is_later = model.training().is_some_and(|training| training.in_time_order);
        let rows = counted(rows, if is_later { "later row" } else { "row" });
        format!(", on {rows}. Always choosing the commonest tags scores {baseline:.3}")
    });
    Some(format!("Held-out estimate: {values}{}.", context.unwrap_or_default()))
}

pub(crate) fn to_text(model: &Model) -> String {
    let (method, names) = (model.method(), model.label_names());
    let rows =
        model.training().map(|training| format!(", trained on {}", counted(training.rows, "row")));
    let settings = method.settings().into_iter().map(|it| format!("{}={}", it.key, it.value));
    let mut lines = vec![
        format!(
            "A {method} model of {}{}",
            counted(names.len(), "label"),
            rows.unwrap_or_default()
        ),
        format!("Settings: {}", Vec::from_iter(settings).join(" ")),
        format!("Labels: {}", listed(names.iter())),
        "Columns:".to_owned(),
    ];
    lines.extend(model.encoder().describe().iter().map(|group| format!("  {group}")));
    lines.extend(notes(model));
    lines.extend(estimate(model, Target::default()));
    // Names come from a file that anyone may have written.
    lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect()
}

pub(crate) fn to_json(model: &Model) -> Value {
    let settings = model.method().settings().into_iter().map(|it| (it.key, it.value.into()));
    let metric = |metric: Metric| Some((metric.key().to_owned(), model.held_out(metric)?.into()));
    let metrics = Metric::ALL.into_iter().filter(|metric| !metric.is_paper_specific());
    let training = model.training();
    json!({
        "method": model.method().name(),
        "settings": Map::from_iter(settings),
        "labels": model.label_names(),
        "label_counts": training.map(|training| &training.label_counts),
        "columns": model.encoder().describe(),
        "rows": training.map(|training| training.rows),
        "copies": training.map(|training| training.copies),
        "missing": model.missing(),
        "stores_rows": model.stores_rows(),
        "estimate": model.estimate(),
        "held_out": Map::from_iter(metrics.filter_map(metric)),
        "notes": notes(model),
    })
}
