//! `ulpc cc` and `ulpc c++`, which become clang with the plugin.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use clap::{CommandFactory, Parser};
use ulpc_llvm::flags::{ChoiceFlags, respelt};
use ulpc_llvm::{OutputForm, llvm_tool};
use ulpc_math::limits::read_text;

use crate::{installed, usage_error};

/// How deep response files may name others.
const MOST_NESTED: usize = 32;

/// Stand in for clang, as CC under make or CMake
#[derive(Parser)]
#[command(
    override_usage = "ulpc cc [OPTIONS] CLANG-ARGUMENTS…",
    after_help = "-ffp-accuracy=LEVEL[:FUNCTION,…] is a spelling of --max-error. These flags may stand anywhere, \
                  and all others go to clang, as -L does.",
    no_binary_name = true
)]
pub struct Flags {
    /// Show each choice as a remark, as -Rpass=ulpc does
    #[arg(long)]
    report: bool,
    #[command(flatten)]
    choice: ChoiceFlags,
}

/// The arguments, sorted by whose they are.
#[derive(Default)]
struct Sorted {
    own: Vec<OsString>,
    clang: Vec<OsString>,
}

impl Sorted {
    fn of(arguments: Vec<OsString>, depth: usize) -> Self {
        let (mut sorted, mut command) = (Self::default(), Flags::command());
        command.build();
        let mut arguments = arguments.into_iter().map(respelt);
        while let Some(argument) = arguments.next() {
            let text = argument.to_str().unwrap_or_default().to_owned();
            let name = text.strip_prefix("--").and_then(|flag| flag.split('=').next());
            if let Some(flag) = name
                .and_then(|name| command.get_arguments().find(|flag| flag.get_long() == Some(name)))
            {
                let value = (flag.get_action().takes_values() && !text.contains('='))
                    .then(|| arguments.next());
                sorted.own.extend([argument].into_iter().chain(value.flatten()));
            } else if let Some(inner) = Self::of_response_file(&text, depth) {
                sorted.own.extend(inner.own);
                sorted.clang.extend(inner.clang);
            } else {
                // What follows such a flag is for the program that it names.
                let passed_on =
                    (text.starts_with("-X") || text == "-mllvm").then(|| arguments.next());
                sorted.clang.extend([argument].into_iter().chain(passed_on.flatten()));
            }
        }
        sorted
    }

    /// `None` unless the argument names a file that has flags of ulpc's. Clang reads the others.
    fn of_response_file(argument: &str, depth: usize) -> Option<Self> {
        let text =
            read_text(argument.strip_prefix('@').filter(|_| depth < MOST_NESTED)?.as_ref()).ok()?;
        let words = shlex::split(&text.replace("\r\n", "\n"))?;
        Some(Self::of(words.into_iter().map(Into::into).collect(), depth + 1))
            .filter(|inner| !inner.own.is_empty())
    }
}

/// Returns only with an error, as clang takes the process over.
pub fn run(program: &str, arguments: Vec<OsString>) -> Result<()> {
    let Sorted { mut own, clang: mut arguments } = Sorted::of(arguments, 0);
    let flags = Flags::try_parse_from(&own)?;
    let is_directed = flags.choice.contract.scope().map_err(usage_error)?.is_directed();
    flags.choice.options(OutputForm::O).map_err(anyhow::Error::msg)?;
    own.retain(|flag| flag != "--report");

    let joined =
        |flag: &str, value: OsString| [flag.into(), value].into_iter().collect::<OsString>();
    let mut for_compiler = vec![joined("-fpass-plugin=", installed::plugin()?.into())];
    for_compiler.extend(own.into_iter().flat_map(|flag| ["-mllvm".into(), joined("-ulpc=", flag)]));
    // Otherwise clang would fold `1.0f / 3` to nearest. Given this way, -ffast-math does not undo it.
    for_compiler.extend(is_directed.then(|| "-frounding-math".into()));
    let mut clang = Command::new(llvm_tool(program));
    // A step that only preprocesses, assembles or links has no use for them.
    clang.arg("--start-no-unused-arguments").args(installed::header_flags());
    clang.args(for_compiler.into_iter().flat_map(|flag| ["-Xclang".into(), flag]));
    if flags.report {
        // Clang keeps only the last pattern.
        clang.arg("-Rpass=^ulpc$");
        arguments
            .iter_mut()
            .filter(|flag| flag.as_encoded_bytes().starts_with(b"-Rpass="))
            .for_each(|pattern| pattern.push("|^ulpc$"));
    }
    let failure = clang.arg("--end-no-unused-arguments").args(arguments).exec();
    Err(anyhow!(failure)).with_context(|| {
        format!("cannot run {}; is the package clang-22 installed?", clang.get_program().display())
    })
}
