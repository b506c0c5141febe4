//! Fits and certifies the kernels, and writes the catalogue.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use ulpc_llvm::{HostKernel, Target};
use ulpc_math::catalogue::Catalogue;
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{FORMATS, RECIPES, Recipe};
use ulpc_math::{Format, Operation};
use ulpc_verify::certify::{Examination, bound, check, refit, spelt};
use ulpc_verify::inputs::read_hard_cases;
use ulpc_verify::routines::{self, Effort};

/// Fits missing constants, and sweeps every kernel that has no certificate.
///
/// Each function is saved when it is done, so a run that was stopped goes on from there.
#[derive(Parser)]
struct Arguments {
    /// The functions to work on [default: all, and the routines]
    functions: Vec<Operation>,
    /// The formats to work on [default: all]
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<Format>,
    /// A folder of CORE-MATH's lists of hard inputs, such as pow-f32.wc.gz, to add to the samples
    #[arg(long, value_name = "FOLDER")]
    hard_cases: Option<PathBuf>,
    /// Work only on the routines for arithmetic and conversions
    #[arg(long, conflicts_with_all = ["functions", "trial"])]
    routines: bool,
    /// Certify nothing; print each kernel's time, and its error on one input in N
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "64")]
    trial: Option<u32>,
    /// The targets that a trial times the kernels for
    #[arg(long, value_delimiter = ',', requires = "trial")]
    time_on: Vec<String>,
    /// Certify nothing; write the page of each function's bounds to this file
    #[arg(long, value_name = "FILE", exclusive = true)]
    page: Option<PathBuf>,
    /// Sweep kernels that already have a certificate too
    #[arg(long)]
    again: bool,
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../ulpc-math/catalogue"))]
    catalogue: PathBuf,
}

impl Arguments {
    fn recipes(&self) -> Result<Vec<&'static Recipe>> {
        let find =
            |&function| Recipe::of(function).with_context(|| format!("{function} has no recipe"));
        match self.functions.is_empty() && !self.routines {
            true => Ok(RECIPES.to_vec()),
            false => self.functions.iter().map(find).collect(),
        }
    }

    fn formats(&self) -> impl Iterator<Item = Format> {
        FORMATS.into_iter().filter(|format| self.types.is_empty() || self.types.contains(format))
    }

    fn hard_cases(&self, recipe: &Recipe, format: Format) -> Result<Vec<[f64; 2]>> {
        let folder = self
            .hard_cases
            .as_ref()
            .filter(|_| (recipe.operation.arity(), format) == (2, Format::F32));
        folder.map_or(Ok(Vec::new()), |folder| read_hard_cases(folder, recipe.operation))
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(path) = &arguments.page {
        return save(path, &ulpc_verify::page::functions());
    }
    let style = ProgressStyle::with_template("{msg:40} {wide_bar} {percent:>3}% {eta} left")?;
    let progress = ProgressBar::no_length().with_style(style);

    let mut failures = Vec::new();
    for recipe in arguments.recipes()? {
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
        for format in arguments.formats() {
            let (started, hard_cases) = (Instant::now(), arguments.hard_cases(recipe, format)?);
            let mut examination = Examination::new(recipe, format, 1, &progress);
            examination.inputs.hard_cases = &hard_cases;
            let failed = examination.certify(&mut catalogue)?;
            save(&path, &catalogue.to_string())?;
            let (operation, seconds) = (recipe.operation, started.elapsed().as_secs());
            let outcome = if failed.is_empty() { "certified".into() } else { failed.join("\n") };
            progress.suspend(|| println!("{format} {operation}: {outcome} ({seconds} s)"));
            failures.extend(failed);
        }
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
    let mut judged = Vec::new();
    for format in arguments.formats() {
        let mut kernels = Kernel::ladder(recipe, format, catalogue);
        kernels.retain(|kernel| arguments.again || kernel.certificate.is_none());
        let hard_cases = arguments.hard_cases(recipe, format)?;
        let mut examination = Examination::new(recipe, format, stride, progress);
        examination.inputs.hard_cases = &hard_cases;
        let verdicts = examination.examine(&kernels)?;
        judged.extend(kernels.into_iter().zip(verdicts));
    }

    let mut table = Table::new();
    let times = arguments.time_on.iter().map(|name| format!("ns (cost) on {name}"));
    let header = ["kernel", "ULP", "worst input"].map(String::from).into_iter().chain(times);
    table.load_preset(presets::NOTHING).set_header(header.chain(["fault".into()]));
    for (kernel, verdict) in &judged {
        let mut row = vec![
            kernel.name.clone(),
            bound(verdict).to_string(),
            spelt(kernel, verdict.worst.input),
        ];
        row.extend(targets.iter().map(|target| time(kernel, target).unwrap_or_default()));
        row.extend(check(kernel, verdict).err().map(|cause| cause.to_string()));
        table.add_row(row);
    }
    Ok(table)
}

/// Nanoseconds per element on arguments that every core accepts, beside the cost model's figure.
fn time(kernel: &Kernel, target: &Target) -> Option<String> {
    const LENGTH: usize = 2048;
    const REPEATS: usize = 20;
    #[repr(align(64))]
    struct Aligned<T>([T; LENGTH]);
    let code = HostKernel::compile(&kernel.graph, kernel.operation.arity(), target).ok()?;
    let first = if kernel.operation == Operation::Acosh { 1.0 } else { 0.25 };
    let inputs = Aligned(std::array::from_fn(|index| first + 0.7 * index as f32 / LENGTH as f32));
    let exponents = Aligned([f32::from_bits(5); LENGTH]);
    let second = if kernel.operation == Operation::Powi { &exponents } else { &inputs };
    let columns = &[&inputs.0, &second.0][..kernel.operation.arity()];
    let mut outputs = Aligned([0f64; LENGTH]);
    let outputs = &mut outputs.0[..LENGTH * kernel.result_format().bits() as usize / 64];
    let round = |_| {
        let started = Instant::now();
        (0..REPEATS).for_each(|_| code.vector.run(columns, outputs));
        started.elapsed()
    };
    let nanoseconds = (0..100).map(round).min()?.as_nanos() as f64 / (LENGTH * REPEATS) as f64;
    Some(format!("{nanoseconds:.3} ({:.1})", target.capabilities().cost(&kernel.graph)?))
}
