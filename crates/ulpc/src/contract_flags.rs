//! The contract's spelling on the command line.

use std::ffi::OsString;

use anyhow::Result;
use ulpc_math::contract::{Field, Level, Scope};

use crate::usage_error;

#[derive(clap::Args)]
#[command(
    next_help_heading = "Contract (a flag may repeat, and may name functions, as in sin,cos=4)"
)]
pub struct ContractFlags {
    /// The largest error in ULP, or a preset: correct, high, medium, low, opencl, sycl, cuda [default: 1]
    #[arg(long, value_name = "ULP", allow_negative_numbers = true)]
    max_error: Vec<String>,
    /// An absolute error that a result may meet instead
    #[arg(long, value_name = "BOUND", allow_negative_numbers = true)]
    max_abs_error: Vec<String>,
    /// nearest, up, down or zero [default: nearest]
    #[arg(long, value_name = "DIRECTION")]
    rounding: Vec<String>,
    /// The only arguments that a function will get, as in sin=-100:100
    #[arg(long, value_name = "FUNCTION=LOW:HIGH", allow_hyphen_values = true)]
    domain: Vec<String>,
    /// ieee, or flush to let an f32 subnormal be zero [default: ieee]
    #[arg(long, value_name = "MODE")]
    denormals: Vec<String>,
    /// ignore, or strict to leave calls with the C library [default: ignore]
    #[arg(long, value_name = "MODE")]
    exceptions: Vec<String>,
    /// Give the same bits on every target and at every optimisation level
    #[arg(long)]
    reproducible: bool,
}

impl ContractFlags {
    pub fn scope(&self) -> Result<Scope> {
        let reproducible = Vec::from_iter(self.reproducible.then(|| "true".to_owned()));
        let flags = [
            ("max-error", Field::MaxError, &self.max_error),
            ("max-abs-error", Field::MaxAbsError, &self.max_abs_error),
            ("rounding", Field::Rounding, &self.rounding),
            ("domain", Field::Domain, &self.domain),
            ("denormals", Field::Denormals, &self.denormals),
            ("exceptions", Field::Exceptions, &self.exceptions),
            ("reproducible", Field::Reproducible, &reproducible),
        ];
        let mut scope = Scope::new(Level::CommandLine);
        for (flag, field, values) in flags {
            for value in values {
                scope
                    .set(field, value)
                    .map_err(|cause| usage_error(format!("--{flag} {value}: {cause}")))?;
            }
        }
        Ok(scope)
    }
}

/// Clang's flags for flushing subnormals are spellings of `--denormals`.
pub fn respelt(argument: OsString) -> OsString {
    match argument.to_str() {
        Some(
            "-fcuda-flush-denormals-to-zero"
            | "-fgpu-flush-denormals-to-zero"
            | "-cl-denorms-are-zero",
        ) => "--denormals=flush".into(),
        Some("-fno-cuda-flush-denormals-to-zero" | "-fno-gpu-flush-denormals-to-zero") => {
            "--denormals=ieee".into()
        }
        _ => argument,
    }
}
