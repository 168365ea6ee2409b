//! Average ranks, and tests of whether the methods differ (Demšar, 2006).

use mlc::metrics::Metric;

use crate::plot::critical_difference;
use crate::protocol::percent;
use crate::stats::{Friedman, friedman, holm, is_tie, wilcoxon};
use crate::{Cell, Document, MethodColumn, Results, Table};

const ALPHA: f64 = 0.05;
/// With fewer data sets than this the tests have almost no power, so each split is ranked.
const ENOUGH_DATASETS: usize = 5;

impl Results {
    /// A section with the average ranks, the Friedman test, a critical-difference diagram, and
    /// Wilcoxon tests with Holm's correction. It is empty unless two methods finished every job.
    pub fn ranking(&self) -> Document {
        let finished = |method: &&MethodColumn| {
            let cases = self.cases.iter().filter(|case| case.method == method.name);
            cases.flat_map(|case| &case.splits).all(|outcome| outcome.measurement().is_some())
        };
        let (methods, unfinished) = self.methods.iter().partition(finished);
        let ranking = Ranking { results: self, methods };
        let mut section = Document::new("Ranks and significance");
        let rates = &self.protocol.missing_rates;
        let headline = self.metrics.iter().find_map(|&metric| {
            let losses = ranking.losses(metric, rates)?;
            Some((metric.title(), friedman(&losses)?, losses))
        });
        let Some((metric, test, losses)) = headline else { return section };

        section.heading("Ranks and significance");
        section.paragraph(ranking.describe(&unfinished));
        section.table(ranking.rank_table());
        let titles = ranking.methods.iter().map(|method| method.title.clone());
        let ranks: Vec<(String, f64)> = titles.zip(test.average_ranks.iter().copied()).collect();
        section.figure(
            "critical difference",
            format!(
                "Average ranks by {metric}, the best on the left. A bar joins methods that \
                 Nemenyi's test cannot tell apart at the {ALPHA} level."
            ),
            critical_difference(&ranks, test.critical_difference(ALPHA)),
        );
        section.table(ranking.pair_table(metric, &losses, &test));
        section
    }
}

/// The methods that can be ranked.
struct Ranking<'a> {
    results: &'a Results,
    methods: Vec<&'a MethodColumn>,
}

impl Ranking<'_> {
    fn ranks_splits(&self) -> bool {
        self.results.datasets.len() < ENOUGH_DATASETS
    }

    /// Each method's loss on each block, averaged over `rates`. The rates of one data set share
    /// its splits, so ranking them apart would count the same evidence several times.
    fn losses(&self, metric: Metric, rates: &[f64]) -> Option<Vec<Vec<f64>>> {
        let sign = if metric.higher_is_better() { -1.0 } else { 1.0 };
        let of_method = |method: &MethodColumn| {
            let mut blocks = Vec::new();
            for dataset in &self.results.datasets {
                let splits =
                    self.results.case(&dataset.name, *rates.first()?, &method.name)?.splits.len();
                let mut losses = vec![0.0; splits];
                for &rate in rates {
                    let case = self.results.case(&dataset.name, rate, &method.name)?;
                    for (loss, outcome) in losses.iter_mut().zip(&case.splits) {
                        *loss += sign * outcome.measurement()?.score(metric)? / rates.len() as f64;
                    }
                }
                if self.ranks_splits() {
                    blocks.extend(losses);
                } else {
                    blocks.push(losses.iter().sum::<f64>() / splits as f64);
                }
            }
            Some(blocks)
        };
        self.methods.iter().map(|method| of_method(method)).collect()
    }

    fn describe(&self, unfinished: &[&MethodColumn]) -> String {
        let over_rates = self.results.protocol.missing_rates.len() > 1;
        let mut text = if self.ranks_splits() {
            format!(
                "With fewer than {ENOUGH_DATASETS} data sets, methods are ranked on each split{}. \
                 Splits share rows, so the p-values are optimistic, and they say nothing of other data.",
                if over_rates { ", by their mean over the missing rates" } else { "" }
            )
        } else {
            format!(
                "Methods are ranked on each data set, by their mean over the splits{}.",
                if over_rates { " and missing rates" } else { "" }
            )
        };
        if !unfinished.is_empty() {
            let titles: Vec<&str> = unfinished.iter().map(|method| method.title.as_str()).collect();
            text += &format!(" Left out, as not all their jobs are done: {}.", titles.join(", "));
        }
        text
    }

    fn rank_table(&self) -> Table {
        let Results { metrics, protocol, .. } = self.results;
        let titles = self.methods.iter().map(|method| method.title.as_str());
        let columns = ["Metric"].into_iter().chain(titles).chain(["χ²", "p"]);
        let caption =
            "Average ranks, where 1 is the best, and the Friedman test that all are alike.";
        let mut table = Table::new("ranks", caption, columns);
        let mut push = |title: String, metric, rates: &[f64]| {
            if let Some(test) = self.losses(metric, rates).and_then(|losses| friedman(&losses)) {
                let mut ranks: Vec<Cell> =
                    test.average_ranks.iter().map(|&r| Cell::number(r, 2)).collect();
                Cell::mark_best(&mut ranks, false);
                let verdict = [Cell::number(test.statistic, 1), Cell::p_value(test.p_value)];
                table.push([Cell::text(title)].into_iter().chain(ranks).chain(verdict));
            }
        };
        for &metric in metrics {
            push(metric.title().into(), metric, &protocol.missing_rates);
        }
        if let ([metric, ..], [_, _, ..]) = (&metrics[..], &protocol.missing_rates[..]) {
            for &rate in &protocol.missing_rates {
                push(format!("{} at {} missing", metric.title(), percent(rate)), *metric, &[rate]);
            }
        }
        table
    }

    /// Every pair of methods, the better ranked first.
    fn pair_table(&self, metric: &str, losses: &[Vec<f64>], test: &Friedman) -> Table {
        let mut order: Vec<usize> = (0..self.methods.len()).collect();
        order.sort_by(|&a, &b| test.average_ranks[a].total_cmp(&test.average_ranks[b]));
        let mut pairs = Vec::new();
        for (place, &first) in order.iter().enumerate() {
            for &second in &order[place + 1..] {
                let lead = |(&b, &a): (&f64, &f64)| if is_tie(a, b) { 0.0 } else { b - a };
                let leads: Vec<f64> = losses[second].iter().zip(&losses[first]).map(lead).collect();
                pairs.push((first, second, leads));
            }
        }
        let p_values: Vec<f64> =
            pairs.iter().map(|(_, _, leads)| wilcoxon(leads).p_value).collect();

        let mut caption = format!(
            "Wilcoxon signed-rank tests on {metric}, with Holm's correction for the number of \
             pairs; those below {ALPHA} are marked."
        );
        let blocks = losses[0].len();
        let least = pairs.len() as f64 * wilcoxon(&vec![1.0; blocks]).p_value;
        if least >= ALPHA {
            let what = if self.ranks_splits() { "splits" } else { "data sets" };
            caption += &format!(
                " There are too few {what} for that: no corrected p can be below {:.2}.",
                least.min(1.0)
            );
        }
        let columns = ["Method", "Against", "Mean lead", "Wins", "Losses", "p", "Holm's p"];
        let mut table = Table::new("pairs", caption, columns).grouped();
        for (((first, second, leads), &p), corrected) in
            pairs.iter().zip(&p_values).zip(holm(&p_values))
        {
            table.push([
                Cell::text(&self.methods[*first].title),
                Cell::text(&self.methods[*second].title),
                Cell::number(leads.iter().sum::<f64>() / blocks as f64, 3),
                Cell::count(leads.iter().filter(|lead| **lead > 0.0).count()),
                Cell::count(leads.iter().filter(|lead| **lead < 0.0).count()),
                Cell::p_value(p),
                if corrected < ALPHA {
                    Cell::p_value(corrected).bold()
                } else {
                    Cell::p_value(corrected)
                },
            ]);
        }
        table
    }
}
