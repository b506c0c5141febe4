//! Prepares a folder for `ulpc-gpu-check`.

use std::path::PathBuf;

use clap::Parser;
use ulpc_verify::gpu::Preparation;

/// Writes PTX, sample arguments and this CPU's results for each GPU check.
#[derive(Parser)]
struct Arguments {
    folder: PathBuf,
    /// Leave out the digests of every f32 input, which take a minute
    #[arg(long)]
    quick: bool,
    /// Only the checks whose names contain this
    #[arg(long, default_value = "")]
    only: String,
}

fn main() -> anyhow::Result<()> {
    let Arguments { folder, quick, only } = Arguments::parse();
    let count = Preparation { folder: &folder, only: &only, digests: !quick }.run()?;
    println!("{count} checks are in {}", folder.display());
    Ok(())
}
