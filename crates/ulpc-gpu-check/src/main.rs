//! The `ulpc-gpu-check` command. It exits with 1 if a check fails or cannot run.

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match ulpc_gpu_check::run(&ulpc_gpu_check::Arguments::parse()) {
        Ok((report, passed)) => {
            println!("{report}");
            if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
