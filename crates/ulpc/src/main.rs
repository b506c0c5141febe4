//! The `ulpc` command.

mod compile;
mod convert;
mod doctor;
mod driver;
mod eval;
mod installed;
mod library;
mod list;
mod names;
mod npy;
mod output;
mod report;
mod table;
mod verify;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// A floating-point compiler with accuracy contracts.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done, 1 bad input, an unmet contract or a broken bound, 2 bad usage."
)]
enum Command {
    /// Compile C, LLVM IR or MLIR, giving each math operation the cheapest code that meets its contract
    Compile(Box<compile::Arguments>),
    /// Stand in for clang, as CC under make or CMake
    Cc,
    /// Stand in for clang++
    #[command(name = "c++")]
    Cxx,
    /// Write a library of functions, with its header
    Lib(Box<library::Arguments>),
    /// Check a kernel, or any library's function, against MPFR
    Verify(Box<verify::Arguments>),
    /// Show what a contract gives for an input, beside the exact value
    Eval(Box<eval::Arguments>),
    /// Convert numbers or a .npy array to another floating-point format
    Convert(convert::Arguments),
    /// Show the built-in kernels, with their bounds and evidence
    List(list::Arguments),
    /// Show which optional parts were found, and what each enables
    Doctor,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages
    #[command(hide = true)]
    Man { folder: PathBuf },
}

/// With the flags that the drivers sort out by themselves.
fn described() -> clap::Command {
    let driver = |name| driver::Flags::command().name(name).no_binary_name(false);
    Command::command()
        .mut_subcommand("cc", |_| driver("cc"))
        .mut_subcommand("c++", |_| driver("c++").about("Stand in for clang++"))
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut described(), "ulpc", &mut script);
    Ok(output::write_standard_output(&script)?)
}

fn main() -> ExitCode {
    // The drivers' arguments are mostly clang's, so they sort them themselves.
    let of_driver = || std::env::args_os().skip(2).collect();
    let is_driver =
        std::env::args_os().nth(1).is_some_and(|command| command == "cc" || command == "c++");
    let arguments = std::env::args_os().take(if is_driver { 2 } else { usize::MAX });
    let outcome = match Command::parse_from(arguments.map(respelt)) {
        Command::Compile(arguments) => compile::run(*arguments),
        Command::Cc => driver::run("clang", of_driver()),
        Command::Cxx => driver::run("clang++", of_driver()),
        Command::Lib(arguments) => library::run(&arguments),
        Command::Verify(arguments) => verify::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::List(arguments) => list::run(&arguments),
        Command::Doctor => doctor::run(),
        Command::Completions { shell } => print_completions(shell),
        Command::Man { folder } => {
            clap_mangen::generate_to(described(), folder).map_err(Into::into)
        }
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

/// Clang's flags for flushing subnormals are spellings of `--denormals`.
fn respelt(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(
            "-fcuda-flush-denormals-to-zero"
            | "-fgpu-flush-denormals-to-zero"
            | "-cl-denorms-are-zero",
        ) => "--denormals=flush".into(),
        Some("-fno-cuda-flush-denormals-to-zero" | "-fno-gpu-flush-denormals-to-zero") => {
            "--denormals=ieee".into()
        }
        _ => ulpc_llvm::flags::respelt(argument),
    }
}
