//! Times ulpc beside the fastest peer that meets the same contract. docs/speed.md has the method.

mod chart;
mod commands;
mod contestant;
mod conversions;
mod directed;
mod doors;
mod element;
mod inputs;
mod instructions;
mod kernels;
mod models;
mod ours;
mod peers;
mod timing;
mod variants;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use comfy_table::{Table, presets};
use ulpc_llvm::Target;
use ulpc_math::{Format, Operation};

use element::Element;
use inputs::{FUNCTIONS, Function};
use kernels::Field;
use peers::{INSTRUCTION_SETS, InstructionSet};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Arrays of 1,024, with and without a domain
    Main,
    /// 10% zeros, infinities and saturating arguments
    Edges,
    /// Arrays of 16 and of 2^24
    Sizes,
    /// Huge angles and subnormals
    Rare,
    /// One call after another, each waiting for the last
    Latency,
    /// Other directions, the 16-bit formats, the activations, and a sine beside a cosine
    Variants,
    /// Whole loops of C through `ulpc cc`, beside GCC with libmvec
    Models,
    /// The arrays of `ulpc lib` and the slices of ulpc-rs, beside `ulpc compile`
    Doors,
    /// The time and memory of each command
    Commands,
    /// Instruction counts beside libdevice and OCML
    Gpu,
    /// Addition and multiplication in each rounding direction
    Directed,
    /// f32 to FP8, FP6 and FP4
    Conversions,
}

#[derive(Parser)]
struct Arguments {
    /// The folder that holds libsvml.so, libintlc.so.5, libsleef.so and python/
    #[arg(long)]
    peers: PathBuf,
    /// The ulpc program, for the sections that run it
    #[arg(long)]
    ulpc: PathBuf,
    /// Draw speed against error into speed-f32.svg and speed-f64.svg here, for the last target
    #[arg(long, value_name = "FOLDER")]
    charts: Option<PathBuf>,
    /// Only these of f32 and f64, in the sections that have peers
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<Format>,
    /// Only these sections
    #[arg(long, value_delimiter = ',')]
    sections: Vec<Section>,
    /// Only these functions
    #[arg(long, value_delimiter = ',')]
    functions: Vec<Operation>,
    /// Only these of x86-64-v3 and x86-64-v4
    #[arg(long, value_delimiter = ',')]
    targets: Vec<String>,
}

fn wanted<T: PartialEq>(only: &[T], item: T) -> bool {
    only.is_empty() || only.contains(&item)
}

fn main() -> Result<()> {
    let mut arguments = Arguments::parse();
    arguments.ulpc = std::path::absolute(&arguments.ulpc)?;
    ensure!(Target::named("x86-64-v3")?.runs_here(), "the benchmark needs an x86-64 CPU with AVX2");
    let functions: Vec<_> =
        FUNCTIONS.iter().filter(|f| wanted(&arguments.functions, f.operation)).collect();
    // First, because a child's peak memory starts from its parent's.
    if wanted(&arguments.sections, Section::Commands) {
        commands::run(&arguments.ulpc)?;
    }
    let mut targets = Vec::new();
    for set in INSTRUCTION_SETS {
        if !wanted(&arguments.targets, set.target.into()) || !Target::named(set.target)?.runs_here()
        {
            continue;
        }
        targets.push(set.target);
        if wanted(&arguments.sections, Section::Directed) {
            directed::run(set.target)?;
        }
        if wanted(&arguments.sections, Section::Variants) {
            variants::run(set.target, &functions)?;
        }
        if wanted(&arguments.sections, Section::Models) {
            models::run(&arguments.ulpc, set.target)?;
        }
        race::<f32>(set, &functions, &arguments)?;
        race::<f64>(set, &functions, &arguments)?;
    }
    if wanted(&arguments.sections, Section::Conversions) && !targets.is_empty() {
        conversions::run(&targets, &arguments.peers.join("python/bin/python"))?;
    }
    if let Some(target) = targets.last().filter(|_| wanted(&arguments.sections, Section::Doors)) {
        doors::run(&arguments.ulpc, target)?;
    }
    if wanted(&arguments.sections, Section::Gpu) {
        instructions::run(&functions)?;
    }
    Ok(())
}

/// The sections that have peers.
fn race<T: Element>(
    set: &'static InstructionSet,
    functions: &[&'static Function],
    arguments: &Arguments,
) -> Result<()> {
    type Run<T> = fn(&Field<T>);
    let mut sections: Vec<(Section, Run<T>)> = vec![
        (Section::Main, Field::main),
        (Section::Edges, Field::edges),
        (Section::Sizes, Field::sizes),
        (Section::Rare, Field::rare),
        (Section::Latency, Field::latency),
    ];
    sections.retain(|(section, _)| wanted(&arguments.sections, *section));
    if !wanted(&arguments.types, T::FORMAT) || sections.is_empty() && arguments.charts.is_none() {
        return Ok(());
    }
    let field = Field::new(set, functions, &arguments.peers)?;
    if let Some(folder) = &arguments.charts {
        field.chart(&folder.join(format!("speed-{}.svg", T::FORMAT)))?;
    }
    sections.iter().for_each(|(_, run)| run(&field));
    Ok(())
}

/// Runs `command` in `folder`.
fn build(command: &mut Command, folder: &Path) -> Result<()> {
    let status = command.current_dir(folder).status();
    ensure!(
        status.with_context(|| format!("cannot run {command:?}"))?.success(),
        "{command:?} failed"
    );
    Ok(())
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let logarithms: Vec<f64> = values.map(f64::ln).collect();
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

fn print_table(title: &str, header: Vec<String>, rows: Vec<Vec<String>>) {
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(header).add_rows(rows);
    println!("{title}\n\n{table}\n");
}
