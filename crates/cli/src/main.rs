//! The `mlc` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    mlc_cli::main(std::env::args_os()).into()
}
