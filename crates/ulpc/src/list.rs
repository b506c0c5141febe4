//! `ulpc list`.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use ulpc_llvm::Target;
use ulpc_math::hex;
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{FORMATS, RECIPES};
use ulpc_math::spelling::parse_name;
use ulpc_math::{Format, Operation};

use crate::table;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this function's kernels
    function: Option<String>,
    /// Only kernels for this type: f16, bf16, f32 or f64
    #[arg(long = "type", value_name = "TYPE", value_parser = |name: &str| parse_name::<Format>(name, "type"))]
    format: Option<Format>,
    /// Only kernels that this target can run, with their estimated cycles per vector on it
    #[arg(long)]
    target: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let with_recipes: Vec<Operation> = RECIPES.iter().map(|recipe| recipe.operation).collect();
    let operations = match &arguments.function {
        Some(name) => vec![parse_name(name, "operation").map_err(anyhow::Error::msg)?],
        None => with_recipes.clone(),
    };
    let target = arguments.target.as_deref().map(Target::named).transpose().context("--target")?;

    let row = |kernel: &Kernel| {
        let certificate = kernel.certificate.as_ref()?;
        let needs_or_cost = match &target {
            Some(target) => format!("{:.1}", target.capabilities().cost(&kernel.graph)?),
            None => match kernel.graph.estimates().next() {
                Some(estimate) => format!("an {} GPU", estimate.vendor.to_string().to_uppercase()),
                None => if kernel.graph.uses_fma() { "FMA" } else { "" }.to_owned(),
            },
        };
        Some([
            kernel.operation.to_string(),
            kernel.format.to_string(),
            kernel.name.clone(),
            kernel.domain.map_or_else(|| "every input".into(), |domain| domain.to_string()),
            format!("{} ULP", certificate.bound),
            certificate.evidence.to_string(),
            Vec::from_iter(
                certificate.worst.0.iter().take(kernel.operation.arity()).copied().map(hex),
            )
            .join(", "),
            needs_or_cost,
        ])
    };
    let formats = arguments.format.as_ref().map_or(&FORMATS[..], std::slice::from_ref);
    let kernels = operations.into_par_iter().flat_map_iter(|operation| {
        formats.iter().flat_map(move |&format| Kernel::built_in(operation, format))
    });
    let rows: Vec<_> = kernels.filter_map(row).collect();
    ensure!(
        !rows.is_empty(),
        "there is no such kernel; there are f16, bf16 and f32 kernels for {}, and f64 ones for all but the activations",
        with_recipes.iter().map(Operation::to_string).collect::<Vec<_>>().join(", ")
    );
    let last = if target.is_some() { "cost" } else { "needs" };
    let header = ["function", "type", "kernel", "domain", "bound", "evidence", "worst input", last];
    table::print(&table::render(header, rows))
}
