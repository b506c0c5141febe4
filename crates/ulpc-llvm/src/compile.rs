//! The whole compilation, from an input's bytes to an output's.

use std::ffi::OsString;
use std::path::PathBuf;

use strum::{Display, EnumString, VariantNames};
use ulpc_math::contract::{Level, Scope};

use crate::ffi::{Module, TargetMachine};
use crate::find::{Finder, Locator};
use crate::lower::lower;
use crate::materialise::{Afterwards, materialise};
use crate::placeholder::Placeholders;
use crate::target::FunctionTargets;
use crate::{Error, Row, Target, clang, vectorise};

/// No pass that rewrites arithmetic runs on a kernel: it is emitted as it should be selected.
pub(crate) const INLINE_KERNELS: &str = "always-inline,function(early-cse),globaldce";

/// An input's language, named by its file extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum InputForm {
    C,
    Ll,
    Bc,
}

/// An output's form, named by its file extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum OutputForm {
    Ll,
    Bc,
    S,
    O,
    So,
}

pub struct Input {
    /// What messages call it.
    pub name: String,
    pub form: InputForm,
    pub bytes: Vec<u8>,
    /// Where the bytes were read, so that a C file finds the headers beside it.
    pub path: Option<PathBuf>,
}

pub struct Options {
    pub output: OutputForm,
    /// `None` is the module's own target, or else this machine.
    pub target: Option<Target>,
    /// The outermost settings of the contract.
    pub contract: Scope,
    /// From 0 to 3.
    pub level: u8,
    /// Rewrite the operations, and leave optimising to the user.
    pub lower_only: bool,
    /// Trap on an argument outside its domain.
    pub check_domains: bool,
    /// For C input.
    pub clang_arguments: Vec<OsString>,
}

impl Options {
    pub fn new(output: OutputForm) -> Self {
        Self {
            output,
            target: None,
            contract: Scope::new(Level::CommandLine),
            level: 3,
            lower_only: false,
            check_domains: false,
            clang_arguments: Vec::new(),
        }
    }
}

pub struct Compiled {
    pub output: Vec<u8>,
    /// A row per operation, in the order of the input.
    pub report: Vec<Row>,
    pub warnings: Vec<String>,
}

pub fn compile(input: &Input, options: &Options) -> Result<Compiled, Error> {
    let in_file = |cause: String| Error::at(&input.name, cause);
    let (module, text) = read(input, options)?;
    // Clang has already written the requested target, and the source's own, on each function.
    let requested = options.target.as_ref().filter(|_| input.form != InputForm::C);
    let target = Target::assign(&module, requested).map_err(in_file)?;
    let machine = target.machine(options.level).map_err(in_file)?;
    machine.adopt(&module);

    let locator = Locator::new(&input.name, &text);
    let mut finder = Finder { locator, command_line: &options.contract, warnings: Vec::new() };
    let findings = finder.find(&module)?;
    if input.form == InputForm::C && !clang::wants_debug_info(&options.clang_arguments) {
        module.strip_debug_info();
    }
    let mut targets = FunctionTargets::new(target.clone());
    let lowered = lower(&module, &input.name, findings, &mut targets, options.check_domains)?;
    optimise(&module, &machine, lowered.placeholders, &mut targets, options).map_err(in_file)?;

    let output = match options.output {
        OutputForm::Ll => Ok(module.to_text().into_bytes()),
        OutputForm::Bc => Ok(module.to_bitcode()),
        OutputForm::S => machine.assembly(&module),
        OutputForm::O => machine.object(&module),
        OutputForm::So => {
            machine.object(&module).and_then(|code| clang::link_shared(&code, &target))
        }
    };
    let warnings = [finder.warnings, lowered.warnings, module.take_warnings()].concat();
    Ok(Compiled { output: output.map_err(in_file)?, report: lowered.report, warnings })
}

/// The module, and its text if the input is IR text.
fn read(input: &Input, options: &Options) -> Result<(Module, String), Error> {
    let parse = |bytes: &[u8]| Module::parse(bytes, &input.name).map_err(Error);
    match input.form {
        InputForm::C => {
            let target = options.target.clone().map_or_else(Target::native, Ok)?;
            let bitcode =
                clang::to_bitcode(input, &target, options.level, &options.clang_arguments);
            Ok((parse(&bitcode.map_err(|cause| Error::at(&input.name, cause))?)?, String::new()))
        }
        InputForm::Bc
            if !input.bytes.starts_with(b"BC") && !input.bytes.starts_with(b"\xDE\xC0") =>
        {
            Err(Error::at(
                &input.name,
                "this is not LLVM bitcode; if it is IR text, use `--from ll`",
            ))
        }
        InputForm::Bc => Ok((parse(&input.bytes)?, String::new())),
        InputForm::Ll => {
            let bytes = input.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&input.bytes);
            Ok((parse(bytes)?, String::from_utf8_lossy(bytes).into_owned()))
        }
    }
}

fn optimise<'m>(
    module: &'m Module,
    machine: &TargetMachine,
    mut placeholders: Placeholders<'m>,
    targets: &mut FunctionTargets,
    options: &Options,
) -> Result<(), String> {
    let pipeline = format!("default<O{}>", options.level);
    if options.lower_only {
        materialise(module, placeholders, targets, Afterwards::UserPipeline)?;
        // Machine code gets no other chance to inline the helpers, which have no target of their own.
        if !matches!(options.output, OutputForm::Ll | OutputForm::Bc) {
            machine.run_passes(module, "always-inline")?;
        }
    } else if placeholders.is_empty() {
        machine.run_passes(module, &pipeline)?;
    } else {
        let mut variants = Vec::new();
        if options.level > 0 {
            // The first half of the pipeline inlines the user's functions and tidies the loops.
            machine.run_passes(module, &format!("thinlto-pre-link<O{}>", options.level))?;
            variants = vectorise::prepare(module, &mut placeholders, targets)?;
        }
        module.keeping(&variants, || machine.run_passes(module, &pipeline))?;
        materialise(module, placeholders, targets, Afterwards::Inline)?;
        machine.run_passes(module, INLINE_KERNELS)?;
    }
    module
        .verify()
        .map_err(|cause| format!("ulpc made invalid IR, which is a bug in ulpc: {cause}"))
}
