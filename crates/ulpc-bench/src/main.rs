//! Times ulpc beside the fastest peer that meets the same contract. docs/speed.md has the method.

mod chart;
mod compiler;
mod contestant;
mod conversions;
mod directed;
mod inputs;
mod instructions;
mod kernels;
mod ours;
mod peers;
mod timing;
mod variants;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use comfy_table::{Table, presets};
use ulpc_llvm::Target;
use ulpc_math::Operation;

use inputs::FUNCTIONS;
use kernels::Field;
use peers::INSTRUCTION_SETS;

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
    /// The time and memory of `ulpc compile`
    Compiler,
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
    /// The ulpc program, for the compiler section
    #[arg(long)]
    ulpc: PathBuf,
    /// Draw speed against error into this SVG file, for the last of the targets
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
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
    let arguments = Arguments::parse();
    ensure!(Target::named("x86-64-v3")?.runs_here(), "the benchmark needs an x86-64 CPU with AVX2");
    let functions: Vec<_> =
        FUNCTIONS.iter().filter(|f| wanted(&arguments.functions, f.operation)).collect();
    // First, because a child's peak memory starts from its parent's.
    if wanted(&arguments.sections, Section::Compiler) {
        compiler::run(&arguments.ulpc)?;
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
        let field = Field::new(set, &functions, &arguments.peers)?;
        arguments.chart.as_deref().map(|path| field.chart(path)).transpose()?;
        let sections: [(Section, &dyn Fn()); 5] = [
            (Section::Main, &|| field.main()),
            (Section::Edges, &|| field.edges()),
            (Section::Sizes, &|| field.sizes()),
            (Section::Rare, &|| field.rare()),
            (Section::Latency, &|| field.latency()),
        ];
        sections
            .iter()
            .filter(|(section, _)| wanted(&arguments.sections, *section))
            .for_each(|(_, run)| run());
    }
    if wanted(&arguments.sections, Section::Conversions) && !targets.is_empty() {
        conversions::run(&targets, &arguments.peers.join("python/bin/python"))?;
    }
    if wanted(&arguments.sections, Section::Gpu) {
        instructions::run(&functions)?;
    }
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
