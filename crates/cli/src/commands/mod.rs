//! The commands, a file each.

mod completions;
mod correlate;
mod evaluate;
mod info;
mod methods;
mod predict;
mod suggest;
mod train;

use anyhow::Result;
use clap::Subcommand;

use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Command {
    Info(info::Info),
    Train(train::Train),
    Predict(predict::Predict),
    Evaluate(evaluate::Evaluate),
    Suggest(suggest::Suggest),
    Correlate(correlate::Correlate),
    Methods(methods::Methods),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        match self {
            Self::Info(command) => command.run(console),
            Self::Train(command) => command.run(console),
            Self::Predict(command) => command.run(console),
            Self::Evaluate(command) => command.run(console),
            Self::Suggest(command) => command.run(console),
            Self::Correlate(command) => command.run(console),
            Self::Methods(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
