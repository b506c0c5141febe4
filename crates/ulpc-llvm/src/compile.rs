//! The whole compilation, from an input's bytes to an output's.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use strum::{Display, EnumString, VariantNames};
use ulpc_math::contract::{Level, Scope};
use ulpc_math::graph::Vendor;
use ulpc_math::library::{Family, Library};
use ulpc_math::limits::{NESTING, line_nested_beyond};

use crate::ffi::{Module, Opcode, Value};
use crate::find::{Finder, Locator};
use crate::lower::lower;
use crate::target::FunctionTargets;
use crate::{Error, OutputForm, Row, Target, clang, output, pipeline};

/// An input's language, named by its file extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum InputForm {
    C,
    Ll,
    Bc,
    /// Text or bytecode, which `ulpc-mlir` reads.
    #[strum(to_string = "mlir", serialize = "mlirbc")]
    Mlir,
}

pub struct Input {
    /// What messages call it.
    pub name: String,
    pub form: InputForm,
    pub bytes: Vec<u8>,
    /// Where the bytes were read, so that a C file finds the headers beside it.
    pub path: Option<PathBuf>,
}

impl Input {
    /// The bytes, less a byte-order mark.
    pub fn content(&self) -> &[u8] {
        self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes)
    }

    /// For text whose comments start with `comment`.
    pub fn check_nesting(&self, comment: &str) -> Result<(), Error> {
        let too_deep = |line| {
            Error::at(
                format_args!("{}:{line}", self.name),
                format_args!("brackets may nest at most {NESTING} deep"),
            )
        };
        line_nested_beyond(NESTING, &self.bytes, comment.as_bytes())
            .map_or(Ok(()), |line| Err(too_deep(line)))
    }
}

#[derive(Clone)]
pub struct Options {
    pub output: OutputForm,
    /// `None` is the module's own target, or else this machine.
    pub target: Option<Target>,
    /// The outermost settings of the contract.
    pub contract: Scope,
    /// Preferred wherever it meets the contract.
    pub library: Option<Library>,
    /// Where to look first for libraries and for ptxas.
    pub search_path: Vec<PathBuf>,
    /// From 0 to 3.
    pub level: u8,
    /// Rewrite the operations, and leave linking and optimising to the user.
    pub lower_only: bool,
    /// Trap on an argument outside its domain.
    pub check_domains: bool,
    /// Keep debug information for C and MLIR input. That of LLVM IR always stays.
    pub debug_info: bool,
    /// For C input.
    pub clang_arguments: Vec<OsString>,
    /// Link a shared library with nothing else, not even the C library.
    pub is_freestanding: bool,
}

impl Options {
    pub fn new(output: OutputForm) -> Self {
        Self {
            output,
            target: None,
            contract: Scope::new(Level::CommandLine),
            library: None,
            search_path: Vec::new(),
            level: 3,
            lower_only: false,
            check_domains: false,
            debug_info: false,
            clang_arguments: Vec::new(),
            is_freestanding: false,
        }
    }

    pub(crate) fn check_library(&self, target: &Target) -> Result<(), String> {
        match self.library.as_ref().filter(|library| library.target != Family::from(target.gpu())) {
            Some(Library { name, target: family, .. }) => Err(format!(
                "{name} is a library for {family} targets, and {} is not one",
                target.cpu
            )),
            None => Ok(()),
        }
    }
}

pub struct Compiled {
    pub output: Vec<u8>,
    /// A row per operation, in the order of the input.
    pub report: Vec<Row>,
    pub warnings: Vec<String>,
}

/// What another front end made of an input.
pub struct Translated<'a> {
    pub name: &'a str,
    /// Modules to link together, with line tables for the report.
    pub bitcode: Vec<Vec<u8>>,
    /// By function name: its settings, innermost first. Those of an operation are on its callee.
    pub scopes: HashMap<String, Vec<Scope>>,
}

/// Compiles C or LLVM IR.
pub fn compile(input: &Input, options: &Options) -> Result<Compiled, Error> {
    let parse = |bytes: &[u8]| Module::parse(bytes, &input.name).map_err(Error);
    let no_scopes = HashMap::new();
    let job = Job {
        name: &input.name,
        text: "",
        scopes: &no_scopes,
        strips_debug_info: false,
        requested: options.target.as_ref(),
    };
    match input.form {
        InputForm::C => {
            let target = options.target.clone().map_or_else(Target::native, Ok)?;
            let bitcode = clang::to_bitcode(input, &target, options)
                .map_err(|cause| Error::at(&input.name, cause))?;
            // Clang has written a CPU, and the source's own, on each function.
            let requested = Some(&target).filter(|target| target.gpu().is_some());
            let module = parse(&bitcode)?;
            if options.contract.is_directed() {
                module.definitions().into_iter().for_each(Value::unconstrain);
            }
            Job { strips_debug_info: !options.debug_info, requested, ..job }.run(&module, options)
        }
        InputForm::Bc
            if !input.bytes.starts_with(b"BC") && !input.bytes.starts_with(b"\xDE\xC0") =>
        {
            Err(Error::at(
                &input.name,
                "this is not LLVM bitcode; if it is IR text, use `--from ll`",
            ))
        }
        InputForm::Bc => job.run(&parse(&input.bytes)?, options),
        InputForm::Ll => {
            input.check_nesting(";")?;
            Job { text: &String::from_utf8_lossy(input.content()), ..job }
                .run(&parse(input.content())?, options)
        }
        InputForm::Mlir => Err(Error::at(&input.name, "MLIR is compiled by `ulpc_mlir::compile`")),
    }
}

pub fn compile_translated(input: &Translated, options: &Options) -> Result<Compiled, Error> {
    let Translated { name, bitcode, scopes } = input;
    let module = Module::parse(bitcode.first().map_or(&[], Vec::as_slice), name).map_err(Error)?;
    bitcode
        .iter()
        .skip(1)
        .try_for_each(|more| module.link(more))
        .map_err(|cause| Error::at(name, cause))?;
    Job {
        name,
        text: "",
        scopes,
        strips_debug_info: !options.debug_info,
        requested: options.target.as_ref(),
    }
    .run(&module, options)
}

/// What differs between the inputs.
struct Job<'a> {
    name: &'a str,
    /// Empty unless the input is IR text.
    text: &'a str,
    scopes: &'a HashMap<String, Vec<Scope>>,
    strips_debug_info: bool,
    requested: Option<&'a Target>,
}

impl Job<'_> {
    fn run(&self, module: &Module, options: &Options) -> Result<Compiled, Error> {
        let in_file = |cause: String| Error::at(self.name, cause);
        let target = Target::assign(module, self.requested).map_err(in_file)?;
        options.output.check(&target).map_err(in_file)?;
        options.check_library(&target).map_err(in_file)?;
        let machine = target.machine(options.level).map_err(in_file)?;
        machine.adopt(module);
        if target.gpu() == Some(Vendor::Amd) {
            let instructions = module.definitions().into_iter().flat_map(Value::instructions);
            instructions
                .filter(|found| found.opcode() == Opcode::LLVMAlloca)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(Value::move_to_stack_space);
        }
        module.verify().map_err(|cause| {
            in_file(format!("this IR is not valid for {}: {cause}", target.cpu))
        })?;

        let mut finder = Finder::new(
            Locator::new(self.name, self.text),
            self.scopes,
            &options.contract,
            &target,
        );
        let findings = finder.find(module)?;
        if self.strips_debug_info {
            module.strip_debug_info();
        }
        let mut targets = FunctionTargets::new(target.clone());
        let lowered = lower(module, self.name, findings, &mut targets, options)?;
        pipeline::run(
            module,
            &machine,
            (lowered.placeholders, lowered.is_pinned),
            &mut targets,
            options,
        )
        .map_err(in_file)?;
        let output = output::write(module, &machine, &target, options).map_err(in_file)?;
        let warnings = [finder.warnings, lowered.warnings, module.take_warnings()].concat();
        Ok(Compiled { output, report: lowered.report, warnings })
    }
}
