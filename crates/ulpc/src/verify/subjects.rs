//! What `ulpc verify` and `ulpc eval` run: a kernel, or one symbol.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ulpc_llvm::flags::ContractFlags;
use ulpc_llvm::{Options, OutputForm, Target};
use ulpc_math::contract::{Contract, resolve};
use ulpc_math::{Format, Operation};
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
    pub fn open(file: PathBuf) -> Result<(ulpc_llvm::SharedLibrary, String)> {
        let path = if file.is_file() { std::path::absolute(&file)? } else { file.clone() };
        Ok((Subject::open(path.as_os_str())?, file.display().to_string()))
    }
}
