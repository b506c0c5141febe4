//! The order of passes, from lowered IR to IR that is ready for a back end.

use ulpc_math::graph::Vendor;

use crate::ffi::{Module, TargetMachine};
use crate::materialise::{Afterwards, materialise};
use crate::placeholder::Placeholders;
use crate::target::{Architecture, FunctionTargets};
use crate::{Options, half, reproducible, vectorise, vendor};

/// No pass that rewrites arithmetic runs on a kernel: it is emitted as it should be selected.
pub(crate) const INLINE_KERNELS: &str = "always-inline,function(early-cse),globaldce";

pub fn run<'m>(
    module: &'m Module,
    machine: &TargetMachine,
    (mut placeholders, is_pinned): (Placeholders<'m>, bool),
    targets: &mut FunctionTargets,
    options: &Options,
) -> Result<(), String> {
    let (target, pipeline) = (targets.module.clone(), format!("default<O{}>", options.level));
    let is_machine_code = options.output.is_machine_code();
    if target.gpu() == Some(Vendor::Nvidia) {
        vendor::set_reflect_flags(module);
    }
    if options.lower_only {
        materialise(module, placeholders, targets, Afterwards::UserPipeline)?;
        // Machine code gets no other chance to inline the helpers, which have no target of their own.
        if is_machine_code {
            machine.run_passes(module, "always-inline")?;
        }
    } else if placeholders.is_empty() || target.gpu().is_some() {
        // A GPU has no vectoriser to wait for, and its passes must see that nothing is called.
        materialise(module, placeholders, targets, Afterwards::Inline)?;
        vendor::link(module, &target, options)?;
        machine.run_passes(module, &format!("{pipeline},globaldce"))?;
    } else {
        let mut variants = Vec::new();
        if options.level > 0 {
            // The first half of the pipeline inlines the user's functions and tidies the loops.
            machine.run_passes(module, &format!("thinlto-pre-link<O{}>", options.level))?;
            variants = vectorise::prepare(module, &mut placeholders, targets)?;
        }
        let keeper = module.keep(&variants);
        machine.run_passes(module, &pipeline)?;
        module.release(&keeper);
        emit_kernels(module, placeholders, targets, options)?;
    }
    // ulpc's own back end fuses only what is flagged.
    finish(module, targets, options, is_pinned && !is_machine_code)?;
    module
        .verify()
        .map_err(|cause| format!("ulpc made invalid IR, which is a bug in ulpc: {cause}"))
}

/// What follows the vectoriser.
pub fn emit_kernels<'m>(
    module: &'m Module,
    placeholders: Placeholders<'m>,
    targets: &mut FunctionTargets,
    options: &Options,
) -> Result<(), String> {
    materialise(module, placeholders, targets, Afterwards::Inline)?;
    vendor::link(module, &targets.module, options)?;
    targets.module.machine(options.level)?.run_passes(module, INLINE_KERNELS)
}

/// Guards against what a back end would do.
pub fn finish(
    module: &Module,
    targets: &mut FunctionTargets,
    options: &Options,
    may_fuse: bool,
) -> Result<(), String> {
    let (target, is_machine_code) = (targets.module.clone(), options.output.is_machine_code());
    let (seals, is_nvidia) =
        (may_fuse && !options.lower_only, target.gpu() == Some(Vendor::Nvidia));
    if seals {
        reproducible::seal_products(module, targets)?;
    }
    if is_nvidia {
        half::keep_subnormals(module, &target)?;
    }
    if seals || is_nvidia && (is_machine_code || !options.lower_only) {
        target.machine(options.level)?.run_passes(module, "always-inline")?;
    }
    if target.architecture == Architecture::X86 && is_machine_code {
        half::add_runtime(module, &target)?;
    }
    Ok(())
}
