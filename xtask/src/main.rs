//! Project tasks: reproducing the papers' tables, CI and release checks.

mod bench_peers;
mod ci;
mod datasets;
mod progress;
mod python;
mod regression;
mod release;
mod reproduce;
mod simulation;
mod tagged_sheet;
mod workspace;

use clap::Parser;

/// Project tasks: reproducing the papers' tables, CI and release checks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the papers' experiments, print their tables, and write the reports
    ReproduceTables(reproduce::Args),
    /// Write docs/results.md, its tables and its figures from a complete run of reproduce-tables
    WriteDocs(reproduce::DocsArgs),
    /// Tag the example tickets, and draw the README's picture of the result
    DrawSheet,
    /// Download the public data sets and check their SHA-256
    FetchDatasets(datasets::FetchArgs),
    /// Compare every method's scores on a small grid with the stored baseline
    CheckRegression(regression::Args),
    /// Time mlc beside its peers, which are installed into a throw-away Python environment
    BenchPeers(bench_peers::Args),
    /// Install, package and depend on the last commit, from outside the checkout
    CheckRelease(release::Args),
    /// Check formatting, lints, docs, tests and the regression baseline
    Ci(datasets::DataArgs),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::ReproduceTables(args) => reproduce::run(&args),
        Task::WriteDocs(args) => reproduce::write_docs(&args),
        Task::DrawSheet => tagged_sheet::draw(),
        Task::FetchDatasets(args) => datasets::fetch(&args),
        Task::CheckRegression(args) => regression::run(&args),
        Task::BenchPeers(args) => bench_peers::run(&args),
        Task::CheckRelease(args) => release::run(&args),
        Task::Ci(data) => ci::run(data),
    }
}
