use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::Cli;
use crate::files::print;

const EXAMPLES: &str = "\
Examples:
  mlc completions bash > ~/.local/share/bash-completion/completions/mlc
  mlc completions fish > ~/.config/fish/completions/mlc.fish";

/// Print a completion script for a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<()> {
        // `generate` panics if a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "mlc", &mut script);
        print(script)
    }
}
