//! Fits and certifies the kernels, and writes the catalogue.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use ulpc_llvm::{HostKernel, Target};
use ulpc_math::Operation;
use ulpc_math::catalogue::{Catalogue, hex};
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{RECIPES, Recipe};
use ulpc_verify::certify::{bound, certify, check, examine, refit};
use ulpc_verify::routines::{self, Effort};
use ulpc_verify::sweep::Extent;

/// Fits missing constants, and sweeps every kernel that has no certificate.
///
/// Each function is saved when it is done, so a run that was stopped goes on from there.
#[derive(Parser)]
struct Arguments {
    /// The functions to work on [default: all, and the routines]
    functions: Vec<Operation>,
    /// Work only on the routines for arithmetic and conversions
    #[arg(long, conflicts_with_all = ["functions", "trial"])]
    routines: bool,
    /// Certify nothing; print each kernel's time, and its error on one input in N
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "64")]
    trial: Option<u32>,
    /// The targets that a trial times the kernels for
    #[arg(long, value_delimiter = ',', default_value = "native", requires = "trial")]
    time_on: Vec<String>,
    /// Sweep kernels that already have a certificate too
    #[arg(long)]
    again: bool,
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../ulpc-math/catalogue"))]
    catalogue: PathBuf,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let has_recipe =
        |wanted: &&Operation| RECIPES.iter().any(|recipe| recipe.operation == **wanted);
    if let Some(missing) = arguments.functions.iter().find(|wanted| !has_recipe(wanted)) {
        bail!("{missing} has no recipe");
    }
    let style = ProgressStyle::with_template("{msg:40} {wide_bar} {percent:>3}% {eta} left")?;
    let progress = ProgressBar::no_length().with_style(style);

    let mut failures = Vec::new();
    for recipe in RECIPES.iter().filter(|_| !arguments.routines) {
        if !arguments.functions.is_empty() && !arguments.functions.contains(&recipe.operation) {
            continue;
        }
        let path = arguments.catalogue.join(format!("{}.toml", recipe.operation));
        let text = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let mut catalogue = Catalogue::parse(&text).with_context(|| path.display().to_string())?;
        if arguments.again && arguments.trial.is_none() {
            catalogue.certificates.clear();
        }
        catalogue = refit(recipe, &catalogue);
        save(&path, &catalogue.to_string())?;
        if let Some(stride) = arguments.trial {
            println!("{}", trial(recipe, &catalogue, stride, &arguments, &progress)?);
            continue;
        }
        let started = Instant::now();
        failures.extend(certify(recipe, &mut catalogue, &progress)?);
        save(&path, &catalogue.to_string())?;
        let (count, seconds) = (catalogue.certificates.len(), started.elapsed().as_secs());
        progress.suspend(|| {
            println!("{}: {count} kernels are certified ({seconds} s)", recipe.operation)
        });
    }
    if arguments.functions.is_empty() && arguments.trial.is_none() {
        certify_routines(&arguments, &progress)?;
    }
    progress.finish_and_clear();
    ensure!(failures.is_empty(), "these kernels have no certificate:\n{}", failures.join("\n"));
    Ok(())
}

fn certify_routines(arguments: &Arguments, progress: &ProgressBar) -> Result<()> {
    let path = arguments.catalogue.join("routines.txt");
    let earlier = if arguments.again { String::new() } else { std::fs::read_to_string(&path)? };
    let groups = routines::groups();
    let mut lines: Vec<_> =
        groups.iter().map(|group| group.recorded_in(&earlier).map(str::to_owned)).collect();
    for (index, group) in groups.iter().enumerate() {
        if lines[index].is_none() {
            progress.set_message(group.name.clone());
            lines[index] = Some(group.certify(&Target::native()?, Effort::Full, progress)?);
        }
        save(
            &path,
            &String::from_iter(
                [routines::HEADER].into_iter().chain(lines.iter().flatten().map(String::as_str)),
            ),
        )?;
    }
    progress.suspend(|| println!("{} groups of routines are certified", groups.len()));
    Ok(())
}

/// Replaces the file in one step, and leaves it alone if nothing changed, which saves a rebuild.
fn save(path: &Path, text: &str) -> Result<()> {
    if std::fs::read_to_string(path)? != text {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(text.as_bytes())?;
        file.as_file().set_permissions(path.metadata()?.permissions())?;
        file.persist(path)?;
    }
    Ok(())
}

fn trial(
    recipe: &Recipe,
    catalogue: &Catalogue,
    stride: u32,
    arguments: &Arguments,
    progress: &ProgressBar,
) -> Result<Table> {
    ensure!(stride.is_power_of_two() && stride <= 1 << 19, "N must be a power of two up to 2^19");
    let targets =
        arguments.time_on.iter().map(|name| Target::named(name)).collect::<Result<Vec<_>, _>>()?;
    let mut kernels = Kernel::ladder(recipe, catalogue);
    kernels.retain(|kernel| arguments.again || kernel.certificate.is_none());
    let extent = if stride == 1 { Extent::ErrorsOnly } else { Extent::OneIn(stride) };
    let verdicts = examine(recipe, &kernels, &Target::native()?, extent, progress)?;

    let mut table = Table::new();
    let times = arguments.time_on.iter().map(|name| format!("ns (cost) on {name}"));
    let header = ["kernel", "ULP", "worst input"].map(String::from).into_iter().chain(times);
    table.load_preset(presets::NOTHING).set_header(header.chain(["fault".into()]));
    for (kernel, verdict) in kernels.iter().zip(&verdicts) {
        let mut row =
            vec![kernel.name.clone(), bound(verdict).to_string(), hex(verdict.worst.input.into())];
        row.extend(targets.iter().map(|target| time(kernel, target).unwrap_or_default()));
        row.extend(check(kernel, verdict).err().map(|cause| cause.to_string()));
        table.add_row(row);
    }
    Ok(table)
}

/// Nanoseconds per element on arguments that every core accepts, beside the cost model's figure.
fn time(kernel: &Kernel, target: &Target) -> Option<String> {
    const LENGTH: usize = 2048;
    const REPEATS: usize = 50;
    #[repr(align(64))]
    struct Aligned([f32; LENGTH]);
    let code = HostKernel::compile(&kernel.graph, target).ok()?;
    let inputs = Aligned(std::array::from_fn(|index| 0.5 + 2.0 * index as f32 / LENGTH as f32));
    let mut outputs = Aligned([0.0; LENGTH]);
    let round = |_| {
        let started = Instant::now();
        (0..REPEATS).for_each(|_| code.vector.run(&inputs.0, &mut outputs.0));
        started.elapsed()
    };
    let nanoseconds = (0..200).map(round).min()?.as_nanos() as f64 / (LENGTH * REPEATS) as f64;
    Some(format!("{nanoseconds:.3} ({:.1})", target.capabilities().cost(&kernel.graph)?))
}
