//! `ulpc compile`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use strum::VariantNames;
use ulpc_llvm::flags::ChoiceFlags;
use ulpc_llvm::{Input, InputForm, Options, OutputForm, Target};
use ulpc_math::limits::{self, SOURCE_BYTES};
use ulpc_math::spelling::parse_name;

use crate::output::{check_outputs, is_standard_stream, write_files};
use crate::{installed, report, table, usage_error};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .c, .ll, .bc or .mlir file, or - for standard input
    input: PathBuf,
    /// A .ll, .bc, .s, .o, .so, .ptx, .cubin, .hsaco or .mlir file, or - for standard output
    #[arg(short, long)]
    output: PathBuf,
    /// The input's language, where its extension does not say
    #[arg(long, value_name = "FORM")]
    from: Option<String>,
    /// The output's form, where its extension does not say
    #[arg(long, value_name = "FORM")]
    emit: Option<String>,
    /// native, x86-64, x86-64-v2 to -v4, aarch64, a CPU name, sm_* or gfx* [default: the module's, else native]
    #[arg(long)]
    target: Option<String>,
    /// The optimisation level, 0 to 3
    #[arg(short = 'O', default_value_t = 3, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,
    /// Rewrite the operations and stop, for a pipeline of your own
    #[arg(long)]
    lower_only: bool,
    /// Print what was chosen for each operation
    #[arg(long)]
    report: bool,
    /// Write the same as JSON
    #[arg(long, value_name = "FILE")]
    report_json: Option<PathBuf>,
    /// Keep debug information for C and MLIR input
    #[arg(short = 'g')]
    debug: bool,
    /// Search this folder for C headers
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<OsString>,
    /// Define a C macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<OsString>,
    /// Further arguments for clang
    #[arg(last = true, value_name = "CLANG-ARGUMENTS")]
    clang: Vec<OsString>,
    #[command(flatten)]
    choice: ChoiceFlags,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let input_form = form(&arguments.input, arguments.from.as_deref(), "--from")?;
    let output = form::<OutputForm>(&arguments.output, arguments.emit.as_deref(), "--emit")?;
    arguments.choice.contract.scope().map_err(usage_error)?;
    let chosen = arguments.choice.options(output).map_err(anyhow::Error::msg)?;
    let target = arguments.target.as_deref().map(Target::named).transpose().context("--target")?;
    let options = Options {
        debug_info: arguments.debug,
        level: arguments.level,
        lower_only: arguments.lower_only,
        clang_arguments: arguments.clang_arguments(input_form, target.as_ref())?,
        target,
        ..chosen
    };
    check_outputs(
        [&arguments.input].into_iter().chain(&arguments.choice.math_lib).map(PathBuf::as_path),
        arguments.outputs(),
    )?;
    let input = read(&arguments.input, input_form)?;
    ulpc_llvm::exit_cleanly_on_crash(&input.name);
    let compiled = match input.form {
        InputForm::Mlir => ulpc_mlir::compile(&input, &options)?,
        _ => ulpc_llvm::compile(&input, &options)?,
    };
    compiled.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));

    let json = arguments
        .report_json
        .as_ref()
        .map(|_| serde_json::to_string_pretty(&compiled.report))
        .transpose()?;
    let json = json.unwrap_or_default() + "\n";
    write_files(arguments.outputs().zip([&compiled.output[..], json.as_bytes()]))?;

    if arguments.report {
        let text = report::table(&compiled.report);
        match arguments.outputs().any(|path| is_standard_stream(path)) {
            true => eprint!("{text}"),
            false => table::print(&text)?,
        }
    }
    Ok(())
}

impl Arguments {
    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.output].into_iter().chain(&self.report_json)
    }

    fn clang_arguments(&self, form: InputForm, target: Option<&Target>) -> Result<Vec<OsString>> {
        let mut arguments = Vec::new();
        for (flag, values) in [("-I", &self.include), ("-D", &self.define)] {
            arguments.extend(values.iter().flat_map(|value| [flag.into(), value.clone()]));
        }
        arguments.extend(self.clang.iter().cloned());
        if form != InputForm::C && !arguments.is_empty() {
            return Err(usage_error("-I, -D and arguments after -- are for C input only"));
        }
        if target.and_then(Target::gpu).is_some() {
            arguments.extend(installed::gpu_header_flags());
        }
        Ok([installed::header_flags(), arguments].concat())
    }
}

/// The form that `flag` states, or else the one that the file's extension does.
fn form<T: FromStr + VariantNames>(path: &Path, stated: Option<&str>, flag: &str) -> Result<T> {
    if let Some(name) = stated {
        return parse_name(name, "form").map_err(|cause| usage_error(format!("{flag}: {cause}")));
    }
    path.extension().and_then(|extension| extension.to_str()?.parse().ok()).ok_or_else(|| {
        usage_error(format!(
            "cannot tell the form of `{}` from its name; end it in .{}, or use {flag}",
            path.display(),
            T::VARIANTS.join(", .")
        ))
    })
}

fn read(path: &Path, form: InputForm) -> Result<Input> {
    if is_standard_stream(path) {
        let bytes = limits::read_stream(std::io::stdin(), SOURCE_BYTES)
            .context("cannot read standard input")?;
        return Ok(Input { name: "<stdin>".into(), form, bytes, path: None });
    }
    let bytes = limits::read(path, SOURCE_BYTES)
        .with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Input { name: path.display().to_string(), form, bytes, path: Some(path.into()) })
}
