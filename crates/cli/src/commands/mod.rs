//! The commands, a file each, and the reading in batches that two of them share.

mod batches;
mod compare;
mod completions;
mod convert;
mod correlate;
mod evaluate;
mod info;
mod methods;
mod predict;
mod score;
mod split;
mod suggest;
mod tag;
mod train;

use anyhow::Result;
use clap::Subcommand;

use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Command {
    Tag(tag::Tag),
    Info(info::Info),
    Train(train::Train),
    Predict(predict::Predict),
    Evaluate(evaluate::Evaluate),
    Score(score::Score),
    Suggest(suggest::Suggest),
    Correlate(correlate::Correlate),
    Compare(compare::Compare),
    Split(split::Split),
    Convert(convert::Convert),
    Methods(methods::Methods),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self, console: Console) -> Result<()> {
        match self {
            Self::Tag(command) => command.run(console),
            Self::Info(command) => command.run(console),
            Self::Train(command) => command.run(console),
            Self::Predict(command) => command.run(console),
            Self::Evaluate(command) => command.run(console),
            Self::Score(command) => command.run(console),
            Self::Suggest(command) => command.run(console),
            Self::Correlate(command) => command.run(console),
            Self::Compare(command) => command.run(console),
            Self::Split(command) => command.run(console),
            Self::Convert(command) => command.run(console),
            Self::Methods(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
