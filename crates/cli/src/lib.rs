//! The `mlc` command: arguments in, progress and results out.
//!
//! It is a library only so that the Python package can hold the command too.

mod commands;
mod console;
mod embedding;
mod exit;
mod files;
mod interrupt;
mod model_summary;
mod options;
mod records;
mod report;
mod training;

use std::ffi::OsString;

use anyhow::{Context, Result};
use clap::Parser;

use crate::commands::Command;
use crate::console::Console;

const EXAMPLES: &str = "\
Examples:
  mlc info tickets.csv --tags tags                  See how a file is read
  mlc train tickets.csv --tags tags -o model.mlc    Learn from the tagged rows
  mlc predict model.mlc new.csv                     Tag new rows
  mlc suggest tickets.csv --tags tags               Find forgotten tags

`mlc COMMAND --help` has the options and examples of each command.";

/// Multi-label classification with incomplete labels.
#[derive(Parser)]
#[command(name = "mlc", bin_name = "mlc", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Threads to use; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Show no progress and no notes, only results and errors
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

/// Runs the command once in this process, and gives its exit code. The first argument is its name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    exit::code_for(run(Cli::parse_from(arguments)))
}

fn run(cli: Cli) -> Result<()> {
    // With this thread in the pool, parallel work starts without waking another one first.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from));
    pool.use_current_thread().build_global().context("cannot start the threads")?;
    cli.command.run(Console::new(cli.quiet))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<&str> =
                help.lines().filter(|line| line.starts_with("  mlc ")).collect();
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let words = example.split_whitespace().take_while(|&word| word != ">");
                Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
            }
        }
    }
}
