//! Runs PTX through the CUDA driver, and compares it with what a CPU gave for the same graphs.
//! It holds no LLVM, and loads the driver only when it runs.

mod checks;
mod driver;
pub mod manifest;

use std::path::PathBuf;

use anyhow::{Context, Result};
use comfy_table::{Table, presets};

use checks::Inputs;
use manifest::Manifest;

/// Checks and times ulpc's kernels on this machine's first NVIDIA GPU.
#[derive(clap::Parser)]
pub struct Arguments {
    /// The folder that `make gpu-check` prepared
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// Run only the folder's sample, not every f32 input
    #[arg(long)]
    quick: bool,
    /// Run only the f32 values in this file, which are hex or decimal and apart by white space
    #[arg(long, value_name = "FILE", conflicts_with = "quick")]
    inputs: Option<PathBuf>,
    /// Only the checks whose names contain this
    #[arg(long, default_value = "")]
    only: String,
    /// The driver's library
    #[arg(long, default_value = "libcuda.so.1")]
    driver: PathBuf,
}

/// The report, and whether every check passed.
pub fn run(arguments: &Arguments) -> Result<(String, bool)> {
    let gpu = driver::Gpu::open(&arguments.driver)
        .context("no NVIDIA GPU can be used here, so nothing was run")?;
    let manifest = Manifest::read(&arguments.folder)?;
    let inputs = match &arguments.inputs {
        Some(path) => Inputs::Given(checks::read_values(path)?),
        None if arguments.quick => Inputs::Sample,
        None => Inputs::Every,
    };
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN);
    table.set_header([
        "check",
        "implementation",
        "inputs",
        "stated ULP",
        "measured ULP",
        "against the CPU",
        "ps per call",
        "verdict",
    ]);
    let mut passed = true;
    let wanted = manifest.checks.iter().filter(|check| check.name.contains(&arguments.only));
    for check in wanted.filter(|check| {
        check.generation <= gpu.generation
            && (!check.only_that_generation || check.generation == gpu.generation)
    }) {
        let outcome = checks::run(&gpu, &arguments.folder, check, &inputs)
            .with_context(|| check.name.clone())?;
        passed &= outcome.passed;
        table.add_row(
            [check.name.clone(), check.implementation.clone()].into_iter().chain(outcome.cells),
        );
    }
    anyhow::ensure!(!table.is_empty(), "no check matches `{}` on {}", arguments.only, gpu.name);
    Ok((format!("{}, sm_{}\n\n{table}", gpu.name, gpu.generation), passed))
}
