//! The flags that decide what is chosen, which the commands and the plugin share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ulpc_math::contract::{Field, Level, Scope};
use ulpc_math::library::{Library, SHIPPED};
use ulpc_math::limits;
use ulpc_math::spelling::suggestion;

use crate::{Options, OutputForm};

#[derive(clap::Args)]
// A build may pass a flag twice, as in both CFLAGS and LDFLAGS.
#[command(args_override_self = true)]
pub struct ChoiceFlags {
    /// Prefer libdevice, ocml, libm, libmvec, sleef, svml or a .toml table where it meets the contract
    #[arg(long, value_name = "NAME|FILE")]
    pub math_lib: Option<PathBuf>,
    /// Look here first for libraries and for ptxas
    #[arg(short = 'L', long, value_name = "FOLDER|FILE")]
    library_path: Vec<PathBuf>,
    /// Trap on an argument outside its domain
    #[arg(long)]
    check_domains: bool,
    #[command(flatten)]
    pub contract: ContractFlags,
}

impl ChoiceFlags {
    pub fn options(&self, output: OutputForm) -> Result<Options, String> {
        Ok(Options {
            contract: self.contract.scope()?,
            library: self.math_lib.as_deref().map(library).transpose()?,
            search_path: self.library_path.clone(),
            check_domains: self.check_domains,
            ..Options::new(output)
        })
    }
}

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
    pub fn scope(&self) -> Result<Scope, String> {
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
                scope.set(field, value).map_err(|cause| format!("--{flag} {value}: {cause}"))?;
            }
        }
        Ok(scope)
    }
}

/// `-ffp-accuracy=LEVEL[:FUNCTION,…]` is a spelling of `--max-error`.
pub fn respelt(argument: OsString) -> OsString {
    let Some(value) = argument.to_str().and_then(|text| text.strip_prefix("-ffp-accuracy=")) else {
        return argument;
    };
    let (level, functions) = value.split_once(':').unwrap_or((value, ""));
    let level = if level.eq_ignore_ascii_case("default") { "high" } else { level };
    format!("--max-error={functions}{}{level}", if functions.is_empty() { "" } else { "=" }).into()
}

/// A table that ulpc ships, or else the user's own.
pub fn library(name: &Path) -> Result<Library, String> {
    if let Some(shipped) = name.to_str().and_then(Library::shipped) {
        return Ok(shipped);
    }
    if name.extension().is_none() && !name.exists() {
        let (word, known) = (name.to_string_lossy(), SHIPPED.map(|(known, _)| known));
        let (hint, known) = (suggestion(&word, known), known.join(", "));
        return Err(format!(
            "--math-lib: unknown library `{word}`{hint}\nuse one of {known}, or a .toml file"
        ));
    }
    let unreadable = |cause| format!("cannot read {}: {cause}", name.display());
    let text = limits::read_text(name).map_err(unreadable)?;
    let mut library =
        Library::parse(&text).map_err(|cause| format!("{}: {cause}", name.display()))?;
    if let Some(function) = library
        .entries
        .iter()
        .flat_map(|entry| &entry.functions)
        .find(|function| function.is_arithmetic())
    {
        return Err(format!(
            "{}: `{function}` is arithmetic, which no library serves",
            name.display()
        ));
    }
    // A file beside the table is the one that it means.
    let beside =
        library.file.as_ref().map(|file| name.with_file_name(file)).filter(|path| path.is_file());
    if let Some(path) = beside {
        library.file =
            Some(std::path::absolute(path).map_err(unreadable)?.to_string_lossy().into_owned());
    }
    Ok(library)
}
