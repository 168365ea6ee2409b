//! The results, laid out and numbered as in the paper.

use std::time::Duration;

use indicatif::HumanDuration;
use mlc::metrics::Metric;
use mlc_experiment::{Cell, Document, Results, Table};

use super::record::{Circumstances, Record};
use super::{claims, paper};
use crate::datasets;

const SUMMARY_PAGE: &str = "results.md";
const TABLES_PAGE: &str = "results-tables.md";
const SIMULATION_PAGE: &str = "results-simulation.md";

/// Everything in one document.
pub(super) fn of(record: &Record) -> Document {
    let mut report = summary(record);
    report.append(full_tables(&record.tables));
    record.circumstances.simulation.iter().for_each(|section| report.append(section.clone()));
    report
}

/// The same as pages of the manual, each with its file's name. The long tables stand apart.
pub(super) fn pages(record: &Record) -> Vec<(&'static str, Document)> {
    let page = |title: &str, content: Document| {
        let mut page = Document::new(title);
        page.link("How these were made, and what they show", SUMMARY_PAGE);
        page.append(content);
        page
    };
    let mut summary = summary(record);
    summary.heading("Full tables");
    summary.link("Tables 2 to 8, average ranks and tests of significance", TABLES_PAGE);
    let mut pages = vec![(TABLES_PAGE, page("Results in full", full_tables(&record.tables)))];
    if let Some(simulation) = &record.circumstances.simulation {
        summary
            .link("The simulation of Ikuta et al., beside the published figures", SIMULATION_PAGE);
        pages.push((SIMULATION_PAGE, page("Results of the simulation", simulation.clone())));
    }
    pages.push((SUMMARY_PAGE, summary));
    pages
}

fn summary(Record { tables, figures, circumstances }: &Record) -> Document {
    let mut report = Document::new("Results");
    introduce(&mut report, circumstances);
    report.append(tables.failures());
    report.append(overview(tables));
    report.append(claims::section(tables, figures.as_ref()));
    if let Some(figures) = figures {
        report.append(similarity_figures(figures));
    }
    report
}

fn full_tables(results: &Results) -> Document {
    let mut tables = score_tables(results);
    tables.append(results.ranking());
    tables
}

fn introduce(
    report: &mut Document,
    Circumstances { selection, hardware, seconds, skipped, .. }: &Circumstances,
) {
    report.paragraph(
        "The experiments of Zhou et al. (2024), run with this project's implementations, and with \
         our kCeFL beside them. The copy of the paper that we worked from has lost the numbers in \
         its tables, so only the claims in its text can be checked. LCFM is a reconstruction from \
         its abstract, and may differ from its authors' method. The paper's methods \
         keep their own decision rules. kCeFL's is tuned on the training rows, which counts for \
         much when labels are missing, so a BR that is tuned alike stands beside it.",
    );
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = time.map_or(String::new(), |time| format!(" in {}", HumanDuration(time)));
    report.paragraph(format!("Generated on {hardware}{time}, by:"));
    report.command(format!("cargo xtask reproduce-tables{selection}"));
    report.list(skipped.iter().map(|(name, reason)| (format!("Skipped {name}:"), reason.clone())));
}

fn overview(results: &Results) -> Document {
    let mut section = Document::new("Overview");
    section.heading("Overview");
    let columns =
        ["Data set", "Domain", "Attributes", "Rows", "Features", "Labels", "Cardinality", "Credit"];
    let mut table =
        Table::new("datasets", "The data sets. Cardinality is labels per row.", columns)
            .numbered(1);
    for dataset in &results.datasets {
        let [domain, attributes, credit] = match datasets::entry(&dataset.name) {
            Ok(entry) => [&entry.domain, &entry.attributes, &entry.credit].map(Cell::text),
            Err(_) => ["generated", "numeric", "this project"].map(Cell::text),
        };
        let shape = [dataset.rows, dataset.features, dataset.labels].map(Cell::count);
        let rest = [Cell::number(dataset.labels_per_row, 3), credit];
        table.push(
            [Cell::text(&dataset.name), domain, attributes].into_iter().chain(shape).chain(rest),
        );
    }
    section.table(table);
    let caption = "Micro-F1 against the share of labels hidden, mean ± sd over the splits.";
    section.figure("micro-f1", caption, results.chart(&names(results), &[Metric::MicroF1]).draw());
    section
}

fn score_tables(results: &Results) -> Document {
    let mut section = Document::new("Scores");
    section.heading("Scores on each data set");
    section.paragraph(results.describe());
    section.paragraph(
        "The paper speaks of 10-fold cross-validation but describes random splits, so those are \
         used. Its six metrics are the rows from Hamming loss to Micro-F1 of sums. Its F1 is F1 of \
         means here, and its micro F1, divided by the number of labels, is Micro-F1 of sums.",
    );
    for name in names(results) {
        let table = results.score_table(name);
        section.table(match paper::DATASETS.iter().position(|known| *known == name) {
            Some(index) => table.numbered(index + 2),
            None => table,
        });
    }
    section
}

fn similarity_figures(results: &Results) -> Document {
    let mut section = Document::new("Similarity");
    section.heading("Covariance against cosine similarity");
    section.paragraph(format!(
        "uCeFL takes label correlations from the features, and CeFL-CS from the incomplete labels. \
         Both run on {}, and the figures show mean ± sd.",
        results.protocol
    ));
    section.append(results.failures());
    let names = names(results);
    let mut draw = |file: &str, number: &str, datasets: &[&str]| {
        let caption = format!("{number}The two similarities on {}.", datasets.join(" and "));
        section.figure(file, caption, results.chart(datasets, &paper::METRICS).draw());
    };
    for (number, pair) in (2..).zip(paper::DATASETS.chunks(2)) {
        let present: Vec<&str> = pair.iter().copied().filter(|name| names.contains(name)).collect();
        if !present.is_empty() {
            draw(&format!("figure {number}"), &format!("Figure {number}. "), &present);
        }
    }
    for &other in names.iter().filter(|name| !paper::DATASETS.contains(name)) {
        draw(&format!("similarity {other}"), "", &[other]);
    }
    section
}

fn names(results: &Results) -> Vec<&str> {
    results.datasets.iter().map(|dataset| dataset.name.as_str()).collect()
}
