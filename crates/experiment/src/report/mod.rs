//! Results as tables and charts.

mod ranking;

use mlc::metrics::Metric;

use crate::plot::{LineChart, Panel};
use crate::protocol::percent;
use crate::stats::Summary;
use crate::{
    Case, Cell, DatasetInfo, Document, Measurement, Outcome, Results, Rules, Splits, Table,
};

impl Results {
    /// The whole comparison: the data sets, any failures, the ranks and tests, and each data set's
    /// scores. The other methods here give its parts, for a document of your own.
    pub fn report(&self) -> Document {
        let mut report = Document::new("Comparison of multi-label methods");
        report.paragraph(self.describe());
        report.table(self.dataset_table());
        report.append(self.failures());
        for dataset in &self.datasets {
            let name = dataset.name.as_str();
            report.heading(name);
            report.table(self.score_table(name));
            if self.protocol.missing_rates.len() > 1 {
                let caption = format!(
                    "{name}: scores against the share of training labels hidden, mean ± sd."
                );
                report.figure(
                    &format!("scores {name}"),
                    caption,
                    self.chart(&[name], &self.metrics).draw(),
                );
            }
        }
        report.append(self.ranking());
        report
    }

    /// A few sentences on the protocol, and on how to read the tables.
    pub fn describe(&self) -> String {
        let mut text = format!("Every method is trained and tested on the same {}.", self.protocol);
        text += &self.describe_rules();
        if self.protocol.missing_rates != [0.0] {
            text += " The same positive training labels are hidden from each, and test labels never \
                     are. Every row and every label keeps a positive, so the share hidden can fall \
                     short of the missing rate asked for.";
        }
        text += " Scores are the mean ± standard deviation over the splits, with the best of a row \
                 marked; ↑ means that higher is better, ↓ lower.";
        let threads = self.outcomes().filter_map(Outcome::measurement).map(|done| done.threads);
        match threads.max() {
            Some(1) => text += " Each job is timed on one thread, while others run beside it.",
            Some(most) => {
                text += &format!(" Each job is timed on up to {most} threads of its own.");
            }
            None => {}
        }
        text
    }

    fn describe_rules(&self) -> String {
        let mut text = String::from(match self.protocol.shared_target() {
            Some(_) => {
                " Each one's decision rule is tuned on held-out training rows, with the same \
                 allowance for missing labels."
            }
            None => {
                " Each keeps its paper's decision rule unless it is marked as tuned. Tuning counts \
                 for much when labels are missing, so compare a tuned method with tuned ones."
            }
        });
        let any = |has: fn(&DatasetInfo) -> bool| self.datasets.iter().any(has);
        text += match (self.protocol.splits, self.protocol.rules) {
            (Splits::Given { .. }, _) => "",
            (Splits::Random { .. }, _) if any(|dataset| dataset.timed) => {
                " Rows that have times are split once instead, and tested on the latest."
            }
            _ if any(|dataset| dataset.timed) => " Rows that have times are tested on later ones.",
            _ if any(|dataset| dataset.grouped) => " A group of rows stays on one side of a split.",
            (_, Rules::Tuned) => " Copies of a row stay on one side of a split.",
            (_, Rules::Paper) => " Copies of a row may fall on both sides of a split.",
        };
        text
    }

    /// The shape of each data set.
    pub fn dataset_table(&self) -> Table {
        let columns = ["Data set", "Rows", "Features", "Labels", "Labels per row", "Label sets"];
        let mut table = Table::new("datasets", "The data sets.", columns);
        for dataset in &self.datasets {
            table.push([
                Cell::text(&dataset.name),
                Cell::count(dataset.rows),
                Cell::count(dataset.features),
                Cell::count(dataset.labels),
                Cell::number(dataset.labels_per_row, 3),
                Cell::count(dataset.label_sets),
            ]);
        }
        table
    }

    /// One data set's scores and times, with a column for each method.
    pub fn score_table(&self, dataset: &str) -> Table {
        let titles = self.methods.iter().map(|method| method.title.as_str());
        let columns = ["Missing", "Metric"].into_iter().chain(titles);
        let mut table =
            Table::new(&format!("results {dataset}"), format!("Results on {dataset}."), columns)
                .grouped();
        for &rate in &self.protocol.missing_rates {
            let cases: Vec<&Case> = self
                .methods
                .iter()
                .filter_map(|method| self.case(dataset, rate, &method.name))
                .collect();
            let mut push = |title: String,
                            higher_is_better,
                            of: &dyn Fn(&Measurement) -> Option<f64>| {
                let mut cells: Vec<Cell> = cases.iter().map(|case| cell(case, of)).collect();
                Cell::mark_best(&mut cells, higher_is_better);
                let heads = [self.rate_heading(dataset, rate), arrowed(&title, higher_is_better)];
                table.push(heads.map(Cell::text).into_iter().chain(cells));
            };
            for &metric in &self.metrics {
                push(metric.title().into(), metric.higher_is_better(), &|done| done.score(metric));
            }
            push("Training, s".into(), false, &|done| done.train_seconds);
            push("Testing, s".into(), false, &|done| done.test_seconds);
        }
        table
    }

    /// Scores against the share of labels hidden, in a panel for each of `datasets` and `metrics`.
    pub fn chart(&self, datasets: &[&str], metrics: &[Metric]) -> LineChart {
        let rates = &self.protocol.missing_rates;
        let panel = |dataset: &str, metric: Metric| {
            let line = |method: &str| -> Vec<Option<Summary>> {
                rates.iter().map(|&rate| self.case(dataset, rate, method)?.score(metric)).collect()
            };
            let title = arrowed(metric.title(), metric.higher_is_better());
            Panel {
                x: rates.iter().map(|&rate| self.hidden(dataset, rate).unwrap_or(rate)).collect(),
                title: if datasets.len() > 1 { format!("{dataset}: {title}") } else { title },
                values: self.methods.iter().map(|method| line(&method.name)).collect(),
            }
        };
        LineChart {
            x_label: "Share of labels hidden".into(),
            series: self.methods.iter().map(|method| method.title.clone()).collect(),
            panels: (datasets.iter())
                .flat_map(|dataset| metrics.iter().map(|&metric| panel(dataset, metric)))
                .collect(),
            columns: if metrics.len().is_multiple_of(3) { 3 } else { 4 },
        }
    }

    /// The mean share of labels that could be hidden. All methods have the same masks.
    fn hidden(&self, dataset: &str, rate: f64) -> Option<f64> {
        let mut cases = self.methods.iter().filter_map(|m| self.case(dataset, rate, &m.name));
        cases.find_map(|case| Some(case.summary(|done| Some(done.achieved_rate))?.mean))
    }

    fn rate_heading(&self, dataset: &str, rate: f64) -> String {
        match self.hidden(dataset, rate) {
            Some(hidden) if rate > 0.0 => {
                format!("{} ({:.0}% hidden)", percent(rate), 100.0 * hidden)
            }
            _ => percent(rate),
        }
    }

    /// A section that gives the reason for each failure, or nothing if there is none.
    pub fn failures(&self) -> Document {
        let mut failures: Vec<((&str, &str, &str), usize)> = Vec::new();
        for case in &self.cases {
            for reason in case.failures() {
                let failure = (self.title_of(&case.method), case.dataset.as_str(), reason);
                match failures.iter_mut().find(|(seen, _)| *seen == failure) {
                    Some((_, jobs)) => *jobs += 1,
                    None => failures.push((failure, 1)),
                }
            }
        }
        let mut section = Document::new("Failed jobs");
        if !failures.is_empty() {
            section.heading("Failed jobs");
            section.list(failures.into_iter().map(|((method, dataset, reason), jobs)| {
                let plural = if jobs == 1 { "" } else { "s" };
                (format!("{method} on {dataset}, {jobs} job{plural}:"), reason.to_owned())
            }));
        }
        section
    }
}

fn cell(case: &Case, of: &dyn Fn(&Measurement) -> Option<f64>) -> Cell {
    match (case.failures().count(), case.splits.len()) {
        (0, _) if case.splits.contains(&Outcome::Pending) => Cell::failed("not run"),
        (0, _) => Cell::summary(case.summary(of), 3),
        (failed, all) if failed == all => Cell::failed("failed"),
        (failed, all) => Cell::failed(format!("{failed} of {all} failed")),
    }
}

fn arrowed(title: &str, higher_is_better: bool) -> String {
    format!("{title} {}", if higher_is_better { '↑' } else { '↓' })
}
