//! `ulpc lib`: kernels as a library, with its header and its table.

mod code;
mod describe;
mod export;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ulpc_llvm::flags::ContractFlags;
use ulpc_llvm::{Input, InputForm, Options, OutputForm, Target, llvm_tool};
use ulpc_math::contract::{Exceptions, resolve};
use ulpc_math::recipes::RECIPES;
use ulpc_math::{Format, Operation};

use crate::output::{check_outputs, write_files};
use crate::{names, report, table, usage_error};
use export::Export;

/// The targets that a library can choose between as it runs, by their level.
const LEVELS: [&str; 4] = ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"];

#[derive(clap::Args)]
pub struct Arguments {
    /// The functions, or `all`
    #[arg(required = true, value_delimiter = ',')]
    functions: Vec<String>,
    /// f16, bf16, f32 or f64, or several
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', default_value = "f32,f64")]
    #[arg(value_parser = names::format)]
    formats: Vec<Format>,
    /// A .a, .so, .o or .bc file. Its header and its table get the same name with .h and .toml
    #[arg(short, long)]
    output: PathBuf,
    /// One target, or several of x86-64 and x86-64-v2 to -v4 to choose between at run time
    #[arg(long = "target", value_name = "TARGET", value_delimiter = ',', default_value = "native")]
    targets: Vec<String>,
    /// What the names start with
    #[arg(long, default_value = "ulpc_")]
    prefix: String,
    /// Use the C library's names, such as sinf, to stand in for libm and libmvec
    #[arg(long)]
    libm_names: bool,
    /// Print what was chosen for each function
    #[arg(long)]
    report: bool,
    #[command(flatten)]
    contract: ContractFlags,
}

impl Arguments {
    fn exports(&self) -> Result<Vec<Export>> {
        let is_identifier = self.prefix.starts_with(|c: char| !c.is_ascii_digit())
            && self.prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_identifier {
            return Err(usage_error(format!(
                "--prefix: `{}` cannot start a name in C",
                self.prefix
            )));
        }
        let mut exports = Vec::new();
        for name in &self.functions {
            let is_all = name.eq_ignore_ascii_case("all");
            let operations = match is_all {
                true => RECIPES
                    .iter()
                    .map(|recipe| recipe.operation)
                    .chain([Operation::Sincos])
                    .collect(),
                false => vec![names::function(name).map_err(usage_error)?],
            };
            for (operation, &format) in
                operations.into_iter().flat_map(|f| self.formats.iter().map(move |t| (f, t)))
            {
                let export = Export::new(operation, format, &self.prefix, self.libm_names);
                let is_left_out = is_all && operation.is_activation() && format == Format::F64;
                exports.extend((!is_left_out && !exports.contains(&export)).then_some(export));
            }
        }
        Ok(exports)
    }

    /// The least first.
    fn targets(&self) -> Result<Vec<Target>> {
        let targets = self.targets.iter().map(|name| Target::named(name));
        let mut targets = targets.collect::<Result<Vec<_>, _>>().context("--target")?;
        targets.sort_by_key(level);
        targets.dedup();
        if targets.len() > 1 && level(&targets[0]).is_none() {
            return Err(usage_error(format!(
                "--target: a library chooses only between {}",
                LEVELS.join(", ")
            )));
        }
        Ok(targets)
    }
}

fn level(target: &Target) -> Option<usize> {
    LEVELS.iter().position(|&name| name == target.name())
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (path, exports, targets) = (&arguments.output, arguments.exports()?, arguments.targets()?);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let output = match (&*extension, targets[0].gpu()) {
        ("bc", _) => OutputForm::Bc,
        ("a" | "o", None) => OutputForm::O,
        ("so", None) => OutputForm::So,
        (_, None) => {
            return Err(usage_error(format!(
                "`{}` must end in .a, .so, .o or .bc",
                path.display()
            )));
        }
        _ => return Err(usage_error("a library for a GPU must be a .bc file")),
    };
    let contract = arguments.contract.scope().map_err(usage_error)?;
    let is_strict = |export: &Export| {
        resolve(&[&contract], export.operation, export.format).exceptions == Exceptions::Strict
    };
    if exports.iter().any(is_strict) {
        return Err(usage_error(
            "--exceptions strict needs the C library, which this library must not call",
        ));
    }
    // Its array form calls the two apart, as only so do they vectorise.
    for &Export { format, .. } in
        exports.iter().filter(|export| export.operation == Operation::Sincos)
    {
        let [both, sine, cosine] = [Operation::Sincos, Operation::Sin, Operation::Cos]
            .map(|function| resolve(&[&contract], function, format).to_string());
        if both != sine || both != cosine {
            return Err(usage_error(
                "sincos needs the contract of sin and cos; name all three, as in sin,cos,sincos=4",
            ));
        }
    }
    let paths = [path.clone(), path.with_extension("h"), path.with_extension("toml")];
    check_outputs([].into_iter(), paths.iter())?;
    for beside in &paths[1..] {
        let is_ours = std::fs::read(beside).map_or(true, |text| describe::is_generated(&text));
        ensure!(
            is_ours,
            "{} is there and `ulpc lib` did not write it; choose another name for the library",
            beside.display()
        );
    }

    let (name, bytes) = (path.display().to_string(), code::module(&exports, &targets).into_bytes());
    ulpc_llvm::exit_cleanly_on_crash(&name);
    let options = Options { contract, is_freestanding: true, ..Options::new(output) };
    let compiled = ulpc_llvm::compile(
        &Input { name: name.clone(), form: InputForm::Ll, bytes, path: None },
        &options,
    )
    .map_err(ulpc_llvm::Error::without_place)?;
    let library = if extension == "a" { archive(&compiled.output)? } else { compiled.output };
    let described = describe::Library {
        path,
        exports: &exports,
        targets: &targets,
        contract: &options.contract,
        rows: &compiled.report,
    };
    let contents = [library, described.header().into_bytes(), described.table().into_bytes()];
    write_files(paths.iter().zip(contents.iter().map(Vec::as_slice)))?;
    if arguments.report {
        table::print(&report::table(&described.report()))?;
    }
    Ok(())
}

fn archive(object: &[u8]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let [member, archive] = ["ulpc.o", "ulpc.a"].map(Path::new);
    std::fs::write(folder.path().join(member), object)?;
    let mut command = Command::new(llvm_tool("llvm-ar"));
    let status = command.current_dir(&folder).arg("rcsD").args([archive, member]).status();
    ensure!(
        status.context("cannot run llvm-ar; is the package llvm-22 installed?")?.success(),
        "llvm-ar failed"
    );
    Ok(std::fs::read(folder.path().join(archive))?)
}
