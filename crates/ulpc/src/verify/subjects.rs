//! What `ulpc verify` and `ulpc eval` run: a kernel, one symbol, or the symbols of a table.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ulpc_llvm::flags::ContractFlags;
use ulpc_llvm::{Options, OutputForm, Target, find_file};
use ulpc_math::contract::{Contract, resolve};
use ulpc_math::library::{Entry, Family, Library, Signature};
use ulpc_math::recipes::{FORMATS, Recipe};
use ulpc_math::spelling::parse_name;
use ulpc_math::{Format, Interval, Operation};
use ulpc_verify::audit::{Claim, Subject};

use crate::usage_error;

#[derive(clap::Args)]
pub struct SubjectFlags {
    /// A shared library's path or soname, in place of ulpc's kernel
    #[arg(long, value_name = "FILE")]
    pub library: Option<OsString>,
    /// The function in that library
    #[arg(long, value_name = "NAME", requires = "library")]
    pub symbol: Option<String>,
    /// The length of its vectors [default: what a _ZGV name says, else 1]
    #[arg(long, value_name = "N", requires = "symbol", value_parser = lanes)]
    lanes: Option<usize>,
    /// The CPU whose kernel it is. This machine must be able to run it
    #[arg(long, conflicts_with = "library")]
    pub target: Option<String>,
    #[command(flatten)]
    pub contract: ContractFlags,
}

pub fn function(name: &str) -> Result<Operation, String> {
    match parse_name(name, "function")? {
        Operation::Sincos => Err("take `sin` and `cos` one at a time".into()),
        operation if Recipe::of(operation).is_none() => {
            Err(format!("`{operation}` is arithmetic; `ulpc list` shows the functions"))
        }
        operation => Ok(operation),
    }
}

pub fn format(name: &str) -> Result<Format, String> {
    let format = parse_name(name, "type")?;
    FORMATS
        .contains(&format)
        .then_some(format)
        .ok_or_else(|| format!("there are no {format} functions; use f16, bf16, f32 or f64"))
}

fn lanes(text: &str) -> Result<usize, &'static str> {
    text.parse()
        .ok()
        .filter(|lanes: &usize| lanes.is_power_of_two())
        .ok_or("it must be a power of two")
}

/// As in `_ZGVdN8v_sinf`.
fn lanes_in_name(symbol: &str) -> Option<usize> {
    lanes(symbol.strip_prefix("_ZGV")?.get(1..)?.strip_prefix('N')?.split('v').next()?).ok()
}

impl SubjectFlags {
    pub fn contract(&self, function: Operation, format: Format) -> Result<Contract> {
        Ok(resolve(&[&self.contract.scope().map_err(usage_error)?], function, format))
    }

    pub fn subject(&self, function: Operation, format: Format) -> Result<Subject> {
        let Some(file) = &self.library else {
            let target =
                self.target.as_deref().map(Target::named).transpose().context("--target")?;
            let contract = self.contract.scope().map_err(usage_error)?;
            return Subject::kernel(
                function,
                format,
                &Options { target, contract, ..Options::new(OutputForm::O) },
            );
        };
        let symbol =
            self.symbol.clone().ok_or_else(|| usage_error("--library needs --symbol NAME"))?;
        let lanes = self.lanes.or_else(|| lanes_in_name(&symbol)).unwrap_or(1);
        // Nothing says what the symbol needs, so a table gets all that it was run with.
        let features = Vec::from_iter(
            Target::native()?.instruction_sets().filter(|_| lanes > 1).map(String::from),
        );
        let claim = Claim::of(function, format, symbol, &self.contract(function, format)?);
        let (library, name) = Self::open(file.into())?;
        Subject::symbol(&library, Claim { library: Some(name), lanes, features, ..claim })
    }

    /// The loader would not look for a bare name in the current folder.
    fn open(file: PathBuf) -> Result<(ulpc_llvm::SharedLibrary, String)> {
        let path = if file.is_file() { std::path::absolute(&file)? } else { file.clone() };
        Ok((Subject::open(path.as_os_str())?, file.display().to_string()))
    }

    /// Those of the `wanted` functions and types that this CPU can call. It warns of the others.
    pub fn subjects_of(
        &self,
        table: &Library,
        wanted: impl Fn(Operation, Format) -> bool,
        places: &[PathBuf],
    ) -> Result<Vec<Subject>> {
        ensure!(
            table.target == Family::Cpu,
            "{} is a library for a GPU, and only a CPU's can be run",
            table.name
        );
        let file = match (&self.library, table.file.as_deref()) {
            (Some(file), _) => file.into(),
            (_, Some(name)) if !places.is_empty() => {
                find_file(name, places).map_err(anyhow::Error::msg)?
            }
            (_, Some(name)) => find_file(name, &[]).unwrap_or_else(|_| name.into()),
            (_, None) => "libm.so.6".into(),
        };
        let ((library, name), host, mut subjects, mut uncallable) =
            (Self::open(file)?, Target::native()?, Vec::new(), 0);
        let functions = table
            .entries
            .iter()
            .flat_map(|entry| entry.functions.iter().map(move |&function| (entry, function)));
        for (entry, function) in functions.filter(|&(entry, function)| {
            Recipe::of(function).is_some() && wanted(function, entry.format)
        }) {
            let contract = self.contract(function, entry.format)?;
            if contract.asked_at.is_some() {
                return Err(usage_error(
                    "a table states its own bounds and rounding; of the contract's flags, only --domain applies",
                ));
            }
            let domain = common_domain(entry, &contract);
            if domain.iter().flatten().any(|interval| interval.low > interval.high) {
                continue;
            }
            for symbol in entry.symbols.iter().filter(|symbol| symbol.signature == Signature::Plain)
            {
                let symbol = table.named_for(function, symbol);
                if !symbol.features.iter().all(|feature| host.has(feature)) {
                    uncallable += 1;
                    continue;
                }
                let &Entry { format, bound, absolute_bound, rounding, denormals, .. } = entry;
                let claim = Claim {
                    function,
                    format,
                    implementation: symbol.name,
                    library: Some(name.clone()),
                    lanes: symbol.lanes,
                    features: symbol.features,
                    bound,
                    absolute_bound,
                    rounding,
                    denormals,
                    domain: domain.clone(),
                };
                subjects.push(Subject::symbol(&library, claim)?);
            }
        }
        ensure!(!subjects.is_empty(), "{} has no such function that this CPU can call", table.name);
        if uncallable > 0 {
            eprintln!(
                "warning: this CPU lacks the features for {uncallable} of the symbols, which are not checked"
            );
        }
        Ok(subjects)
    }
}

fn common_domain(entry: &Entry, contract: &Contract) -> Option<Vec<Interval>> {
    let stated = entry.domain.as_ref().map(|domain| {
        Vec::from_iter(domain.iter().map(|interval| interval.rounded_outward(entry.format)))
    });
    let both = |a: Vec<Interval>, b: Vec<Interval>| {
        a.into_iter().zip(b).map(|(a, b)| a.intersection(b)).collect()
    };
    stated.into_iter().chain(contract.domain.clone()).reduce(both)
}
