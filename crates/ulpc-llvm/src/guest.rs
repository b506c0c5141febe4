//! The engine as a guest in another program's pipeline, which calls it at three points.
//!
//! Errors and warnings go to the host's diagnostics, and each choice is an optimisation remark.

use std::collections::HashMap;

use clap::Parser;
use ulpc_math::graph::Vendor;

use crate::ffi::{Host, Module, Severity, Value};
use crate::find::{Finder, Locator, has_operations};
use crate::flags::{ChoiceFlags, respelt};
use crate::lower::lower;
use crate::materialise::{Afterwards, materialise};
use crate::placeholder::Placeholders;
use crate::target::FunctionTargets;
use crate::{Error, Options, OutputForm, Target, pipeline, vectorise, vendor};

pub struct Guest {
    module: &'static Module,
    placeholders: Placeholders<'static>,
    targets: FunctionTargets,
    options: Options,
    is_pinned: bool,
    /// What keeps the vector variants alive.
    keeper: Option<String>,
}

#[derive(Parser)]
#[command(name = "-ulpc", no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    choice: ChoiceFlags,
}

fn options(flags: &[String], level: u8) -> Result<Options, String> {
    let flags = Flags::try_parse_from(flags.iter().map(|flag| respelt(flag.into())));
    let first_line = |error: clap::Error| {
        error.to_string().lines().next().unwrap_or_default().replace("error: ", "-ulpc: ")
    };
    Ok(Options { level, ..flags.map_err(first_line)?.choice.options(OutputForm::O)? })
}

/// `None` once the host has been told of an error.
fn reported<T>(module: &Module, outcome: Result<T, Error>) -> Option<T> {
    outcome.map_err(|error| module.diagnose(Severity::Error, &error.0)).ok()
}

impl Guest {
    /// Rewrites the operations. `None` if nothing is left to do, as when the pass `is_alone`.
    pub fn start(host: Host, flags: &[String], level: u8, is_alone: bool) -> Option<Self> {
        let module = host.module();
        let options = reported(module, options(flags, level).map_err(Error))?;
        reported(module, Self::rewrite(module, Options { lower_only: is_alone, ..options }))?
    }

    fn rewrite(module: &'static Module, options: Options) -> Result<Option<Self>, Error> {
        let name = module.source_name();
        let in_file = |cause: String| Error::at(&name, cause);
        let target = match Target::assign(module, None) {
            // A program for any other target builds, until it has an operation to rewrite.
            Err(_) if options.contract.is_empty() && !has_operations(module) => return Ok(None),
            target => target.map_err(in_file)?,
        };
        options.check_library(&target).map_err(in_file)?;
        if options.contract.is_directed() {
            module.definitions().into_iter().for_each(Value::unconstrain);
        }
        let no_scopes = HashMap::new();
        let mut finder =
            Finder::new(Locator::new(&name, ""), &no_scopes, &options.contract, &target);
        let findings = finder.find(module)?;
        let mut targets = FunctionTargets::new(target.clone());
        let lowered = lower(module, &name, findings, &mut targets, &options)?;
        for warning in finder.warnings.iter().chain(&lowered.warnings) {
            module.diagnose(Severity::Warning, warning);
        }

        let mut placeholders = lowered.placeholders;
        if target.gpu().is_some() || options.lower_only {
            // A GPU has no vectoriser to wait for, and its passes must see that nothing is called.
            let afterwards =
                if options.lower_only { Afterwards::UserPipeline } else { Afterwards::Inline };
            materialise(module, placeholders, &mut targets, afterwards).map_err(in_file)?;
            placeholders = Placeholders::new(module);
        }
        if target.gpu() == Some(Vendor::Nvidia) && options.contract.denormals().is_some() {
            vendor::set_reflect_flags(module);
        }
        if options.lower_only {
            let options = Options { output: OutputForm::Ll, ..options };
            return pipeline::finish(module, &mut targets, &options, false)
                .map(|()| None)
                .map_err(in_file);
        }
        // Without the flag, linking a vendor's library is the host's business.
        if target.gpu().is_some() && options.library.is_some() {
            vendor::link(module, &target, &options).map_err(in_file)?;
        }
        Ok(Some(Self {
            module,
            placeholders,
            targets,
            options,
            is_pinned: lowered.is_pinned,
            keeper: None,
        }))
    }

    fn attempt<T>(module: &Module, outcome: Result<T, String>) -> Option<T> {
        reported(module, outcome.map_err(|cause| Error::at(module.source_name(), cause)))
    }

    pub fn before_vectoriser(mut self) -> Option<Self> {
        if self.options.level > 0 && !self.placeholders.is_empty() {
            let variants =
                vectorise::prepare(self.module, &mut self.placeholders, &mut self.targets);
            self.keeper = Some(self.module.keep(&Self::attempt(self.module, variants)?));
        }
        Some(self)
    }

    /// ThinLTO leaves vectorising to the linker, which would meet kernels that it cannot widen. So
    /// a pipeline that `lacks_vectoriser` gets one here.
    pub fn finish(self, lacks_vectoriser: bool) {
        Self::attempt(self.module, self.emit_kernels(lacks_vectoriser));
    }

    fn emit_kernels(self, lacks_vectoriser: bool) -> Result<(), String> {
        let Self { module, placeholders, mut targets, options, is_pinned, keeper } = self;
        if !placeholders.is_empty() {
            if lacks_vectoriser && options.level > 1 {
                targets
                    .module
                    .machine(options.level)?
                    .run_passes(module, &format!("default<O{}>", options.level))?;
            }
            keeper.into_iter().for_each(|keeper| module.release(&keeper));
            pipeline::emit_kernels(module, placeholders, &mut targets, &options)?;
        }
        pipeline::finish(module, &mut targets, &options, is_pinned)
    }
}
