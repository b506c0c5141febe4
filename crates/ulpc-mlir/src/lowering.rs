//! MLIR's own passes, from the rewritten module down to LLVM bitcode.

use ulpc_llvm::Target;
use ulpc_math::graph::Vendor;

use crate::device::is_device_code;
use crate::ffi::{Context, Op};

const VECTOR_REDUCTIONS: &str = "lower-vector-mask,lower-vector-multi-reduction";
const TO_BRANCHES: &str = "convert-linalg-to-loops,math-expand-ops{ops=clampf},convert-vector-to-scf{full-unroll},\
    expand-strided-metadata,lower-affine,convert-scf-to-cf";
/// This goes before a GPU's conversion, which would call the vendor's library for `math.absi`.
const EXACT_MATH: &str = "convert-math-to-llvm,arith-expand";
const THE_REST: &str = "convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts";
/// The report finds an operation's place in these.
const LINE_TABLES: &str = "ensure-debug-info-scope-on-llvm-func";

/// One module's bitcode for a CPU, and one for each `gpu.module` for a GPU.
pub fn to_bitcode<'c>(
    context: &'c Context,
    module: Op<'c>,
    target: &Target,
) -> Result<Vec<Vec<u8>>, String> {
    let has = |name: &str| module.walk().iter().any(|op| op.name() == name);
    for function in module.walk().into_iter().filter(|op| op.name() == "func.func" && op.has_body())
    {
        if function.attribute("sym_visibility").is_some_and(|visibility| visibility == "private") {
            function.set_attribute("llvm.linkage", "#llvm.linkage<internal>");
        }
    }
    // MLIR cannot lower a tf32 value, but folds away one that only joins two conversions.
    let gives_tf32 = |op: &Op| op.results().iter().any(|value| value.ty().contains("tf32"));
    if module.walk().iter().any(gives_tf32) {
        context.run_passes(module, "canonicalize")?;
    }
    let Some(vendor) = target.gpu() else {
        let powers = if has("math.ipowi") { "convert-math-to-funcs," } else { "" };
        context.run_passes(
            module,
            &format!(
                "{powers}func.func({VECTOR_REDUCTIONS}),{TO_BRANCHES},{EXACT_MATH},{THE_REST}"
            ),
        )?;
        return Ok(vec![export(context, module)?]);
    };

    if has("gpu.launch") {
        context.run_passes(module, "gpu-kernel-outlining")?;
    }
    let mut device_modules: Vec<_> =
        module.walk().into_iter().filter(|&op| is_device_code(op)).collect();
    if device_modules.is_empty() {
        device_modules.push(context.parse(b"gpu.module @device {}")?.children()[0]);
        module.children().into_iter().for_each(|op| device_modules[0].adopt(op));
    }
    let to_device = match vendor {
        Vendor::Nvidia => "convert-gpu-to-nvvm".to_owned(),
        Vendor::Amd => format!("convert-gpu-to-rocdl{{chipset={} runtime=HIP}}", target.name()),
    };
    let lower = |device: Op<'c>| {
        // These passes run only on a `func.func`, but reach everything within one.
        let holder =
            context.parse(b"func.func @holder() { builtin.module {} return }")?.children()[0];
        holder.children()[0].adopt(device);
        context.run_passes(holder, VECTOR_REDUCTIONS)?;
        context
            .run_passes(device, &format!("{TO_BRANCHES},{EXACT_MATH},{to_device},{THE_REST}"))?;
        // The conversion gives every `func.func` a wrapper for hosts to call.
        let is_wrapper = |op: &Op| {
            op.attribute("sym_name").is_some_and(|name| name.starts_with("_mlir_ciface_"))
        };
        let plain = context.parse(b"module {}")?;
        device
            .children()
            .into_iter()
            .filter(|op| !is_wrapper(op) || !op.has_body())
            .for_each(|op| plain.adopt(op));
        if let Some(layout) = device.attribute("llvm.data_layout") {
            plain.set_attribute("llvm.data_layout", &format!("{layout:?}"));
        }
        export(context, plain)
    };
    device_modules.into_iter().map(lower).collect()
}

pub fn export(context: &Context, module: Op) -> Result<Vec<u8>, String> {
    let is_lowered = |op: &Op| {
        ["llvm", "nvvm", "rocdl", "omp", "x86vector", "arm_neon"]
            .contains(&op.name().split('.').next().unwrap_or_default())
    };
    let left: Vec<_> = module.walk().into_iter().skip(1).filter(|op| !is_lowered(op)).collect();
    // A leftover cast is only the trace of another leftover.
    if let Some(op) =
        left.iter().find(|op| !op.name().starts_with("builtin.unrealized")).or(left.first())
    {
        let place = op.place().map_or_else(String::new, |place| format!("{place}: "));
        return Err(format!(
            "{place}`{}` cannot be lowered here; lower it with mlir-opt first, or use --lower-only",
            op.name()
        ));
    }
    context.run_passes(module, LINE_TABLES)?;
    context.export(module)
}
