use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use mlc::matrix::Dense;
use mlc::{Similarity, label_similarity};
use mlc_experiment::plot::heat_map;
use mlc_experiment::{Cell, Document, Table};
use serde::Serialize;

use crate::console::Console;
use crate::exit::usage;
use crate::files::{Output, print, print_json};
use crate::options::{ReadArgs, at_least};
use crate::report::DECIMALS;

const EXAMPLES: &str = "\
log-euclidean and correlation-matrix compare the features of each label's rows, so missing tags
change them little. cosine says how often two labels occur together.

Examples:
  mlc correlate tickets.csv --tags tags
  mlc correlate emotions.arff --similarity cosine --plot labels.svg";

/// List the most similar pairs of labels, and draw a heat map
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Correlate {
    /// The data file, or - for standard input
    data: PathBuf,

    /// log-euclidean, correlation-matrix or cosine
    #[arg(long, value_name = "NAME", default_value_t)]
    similarity: Similarity,

    /// How many pairs to list
    #[arg(long, value_name = "N", value_parser = at_least::<1>, default_value_t = 20)]
    top: usize,

    /// Draw a heat map in this file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
struct Pair<'a> {
    labels: [&'a str; 2],
    similarity: f64,
    /// The number of rows that have both.
    rows_together: usize,
}

impl Correlate {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        let plot = self.plot_file()?;
        let data = self.read.read(&self.data, console)?;
        let names = data.label_names();
        ensure!(names.len() > 1, "there is only one label, so there are no pairs to compare");
        let spinner = console.spinner("Comparing labels");
        let similarity = label_similarity(&data, self.similarity)?;
        drop(spinner);

        let title = format!("Label similarity ({})", self.similarity);
        if let Some(plot) = plot {
            plot.write_all(heat_map(&title, names, |a, b| similarity[(a, b)]).as_str())?;
        }
        let pairs = closest_pairs(&similarity, self.top).into_iter().map(|(a, b)| {
            let has_both =
                |&row: &usize| [a, b].map(|at| data.labels().get(row, at)) == [Some(true); 2];
            let rows_together = (0..data.rows()).filter(has_both).count();
            Pair { labels: [&names[a], &names[b]], similarity: similarity[(a, b)], rows_together }
        });
        if self.json {
            return print_json(&pairs.collect::<Vec<_>>());
        }
        let columns = ["Label", "Label", "Similarity", "Rows together"];
        let mut table = Table::new("pairs", "The most similar pairs:", columns);
        for Pair { labels: [a, b], similarity, rows_together } in pairs {
            let numbers = [Cell::number(similarity, DECIMALS), Cell::count(rows_together)];
            table.push([Cell::text(a), Cell::text(b)].into_iter().chain(numbers));
        }
        let mut document = Document::new(title);
        document.table(table);
        print(document.to_text())
    }

    fn plot_file(&self) -> Result<Option<Output<'_>>> {
        let Some(path) = &self.plot else { return Ok(None) };
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(usage("the heat map is an SVG image, so --plot must end in .svg"));
        }
        self.read.inputs([&self.data]).output(Some(path)).map(Some)
    }
}

/// The `count` most similar pairs, best first.
fn closest_pairs(similarity: &Dense<f64>, count: usize) -> Vec<(usize, usize)> {
    let labels = similarity.rows();
    let best_first = |&p: &(usize, usize), &q: &(usize, usize)| {
        similarity[q].total_cmp(&similarity[p]).then(p.cmp(&q))
    };
    let mut pairs = Vec::new();
    for a in 0..labels {
        pairs.extend((a + 1..labels).map(|b| (a, b)));
        if pairs.len() / 2 > count {
            pairs.select_nth_unstable_by(count, best_first);
            pairs.truncate(count);
        }
    }
    pairs.sort_unstable_by(best_first);
    pairs.truncate(count);
    pairs
}
