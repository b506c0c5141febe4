//! Fits and certifies the kernels, and writes the catalogue.

mod trial;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use trial::Trial;
use ulpc_llvm::Target;
use ulpc_math::catalogue::{Catalogue, SHARING_A_FILE};
use ulpc_math::recipes::{RECIPES, Recipe};
use ulpc_math::{Format, Operation};
use ulpc_verify::certify::{Examination, refit};
use ulpc_verify::double;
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

    /// Those of `formats` that were asked for.
    fn wanted(&self, formats: &[Format]) -> Vec<Format> {
        let is_wanted = |format: &Format| self.types.is_empty() || self.types.contains(format);
        formats.iter().copied().filter(is_wanted).collect()
    }

    fn hard_cases(&self, recipe: &Recipe, format: Format) -> Result<Vec<[f64; 2]>> {
        let is_sampled =
            format == Format::F64 || (recipe.operation.arity(), format) == (2, Format::F32);
        let Some(folder) = self.hard_cases.as_ref().filter(|_| is_sampled) else {
            return Ok(Vec::new());
        };
        let mut inputs = read_hard_cases(folder, recipe.operation, format)?;
        // The sweep of f32 pairs mirrors every input itself.
        if (recipe.operation.arity(), format) == (2, Format::F64) {
            inputs = inputs.into_iter().flat_map(|[x, y]| [[x, y], [-x, y]]).collect();
        }
        Ok(inputs)
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(path) = &arguments.page {
        let page = ulpc_verify::page::functions();
        return std::fs::write(path, page)
            .with_context(|| format!("cannot write {}", path.display()));
    }
    let style = ProgressStyle::with_template("{msg:40} {wide_bar} {percent:>3}% {eta} left")?;
    let progress = ProgressBar::no_length().with_style(style);

    let mut failures = Vec::new();
    let folders = [("", SHARING_A_FILE[0]), ("f64", SHARING_A_FILE[1])];
    let files =
        arguments.recipes()?.into_iter().flat_map(|recipe| folders.map(|folder| (recipe, folder)));
    for (recipe, (folder, formats)) in files {
        let wanted = arguments.wanted(formats);
        if wanted.iter().all(|&format| recipe.rungs(format).is_empty()) {
            continue;
        }
        let path = arguments.catalogue.join(folder).join(format!("{}.toml", recipe.operation));
        let text = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let mut catalogue = Catalogue::parse(&text).with_context(|| path.display().to_string())?;
        if arguments.again && arguments.trial.is_none() {
            let is_wanted =
                |name: &str| wanted.iter().any(|format| name.contains(&format!(".{format}.")));
            catalogue.certificates.retain(|name, _| !is_wanted(name));
        }
        catalogue = refit(recipe, formats, &catalogue);
        save(&path, &catalogue.to_string())?;
        if let Some(stride) = arguments.trial {
            let trial = Trial {
                recipe,
                catalogue: &catalogue,
                stride,
                arguments: &arguments,
                progress: &progress,
            };
            println!("{}", trial.run(&wanted)?);
            continue;
        }
        for format in wanted {
            let (started, hard_cases) = (Instant::now(), arguments.hard_cases(recipe, format)?);
            let (hard_cases, progress) = (&hard_cases[..], &progress);
            let failed = if format == Format::F64 {
                let effort = double::Effort::FULL;
                double::Examination { recipe, effort, hard_cases, progress }
                    .certify(&mut catalogue)?
            } else {
                let mut examination = Examination::new(recipe, format, 1, progress);
                examination.inputs.hard_cases = hard_cases;
                examination.certify(&mut catalogue)?
            };
            save(&path, &catalogue.to_string())?;
            let (operation, seconds) = (recipe.operation, started.elapsed().as_secs());
            let outcome = if failed.is_empty() { "certified".into() } else { failed.join("\n") };
            progress.suspend(|| println!("{format} {operation}: {outcome} ({seconds} s)"));
            failures.extend(failed);
        }
    }
    if arguments.functions.is_empty() && arguments.types.is_empty() && arguments.trial.is_none() {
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
