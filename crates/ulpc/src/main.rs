//! The `ulpc` command.

mod compile;
mod contract_flags;
mod convert;
mod list;
mod npy;
mod output;
mod report;
mod table;

use std::process::ExitCode;

use clap::Parser;

/// A floating-point compiler with accuracy contracts.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done, 1 bad input or an unmet contract, 2 bad usage."
)]
enum Command {
    /// Compile C, LLVM IR or MLIR, giving each math operation the cheapest code that meets its contract
    Compile(Box<compile::Arguments>),
    /// Convert numbers or a .npy array to another floating-point format
    Convert(convert::Arguments),
    /// Show the built-in kernels, with their bounds and evidence
    List(list::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse_from(std::env::args_os().map(contract_flags::respelt)) {
        Command::Compile(arguments) => compile::run(*arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::List(arguments) => list::run(&arguments),
    };
    match outcome.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Ok(usage)) => usage.exit(),
        Err(Err(error)) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// An error in the command line, which exits with status 2 as clap's own do.
fn usage_error(message: impl std::fmt::Display) -> anyhow::Error {
    clap::Error::raw(clap::error::ErrorKind::InvalidValue, format!("{message}\n")).into()
}
