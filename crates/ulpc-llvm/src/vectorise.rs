//! Preparing placeholder calls for LLVM's vectoriser.

use ulpc_math::kernel::Kernel;

use crate::ffi::{Module, Opcode, Shape, Value};
use crate::loops::loops_of;
use crate::placeholder::{Placeholders, list_variants};
use crate::target::{FunctionTargets, Target, VectorUnit};

/// Folds calls on constants, lists vector variants on the others, and asks for their loops to be
/// interleaved. Returns the variants, which must be kept until the vectoriser has run.
pub fn prepare<'m>(
    module: &'m Module,
    placeholders: &mut Placeholders<'m>,
    targets: &mut FunctionTargets,
) -> Result<Vec<Value<'m>>, String> {
    let mut variants = Vec::new();
    for function in module.definitions() {
        let target = targets.of(function)?;
        let mut has_calls = false;
        for call in function.instructions() {
            let Some(kernel) = placeholders.called_by(call) else { continue };
            if call.ty().shape() != Shape::Scalar || fold(call, kernel) {
                continue;
            }
            has_calls = true;
            let offered: Vec<_> = widths(&target)
                .map(|lanes| (lanes, placeholders.get(kernel, call.ty().vector(lanes))))
                .collect();
            list_variants(call, offered.iter().map(|(lanes, variant)| (*lanes, variant.name())));
            for (_, variant) in offered {
                if !variants.contains(&variant) {
                    variants.push(variant);
                }
            }
        }
        if has_calls {
            tune_loops(function, &target, placeholders);
        }
    }
    Ok(variants)
}

/// Narrower vectors serve loops that also hold f64, and the remainders of long ones.
fn widths(target: &Target) -> impl Iterator<Item = usize> {
    [2, 4, 8, 16].into_iter().filter(|&lanes| lanes <= target.vectors.lanes())
}

fn fold(call: Value, kernel: &Kernel) -> bool {
    let constant =
        call.operands()[0].as_float_constant().filter(|_| call.opcode() == Opcode::LLVMCall);
    if let Some(argument) = constant {
        call.replace_with(call.ty().constant(kernel.graph.evaluate(argument as f32).into()));
    }
    constant.is_some()
}

fn tune_loops(function: Value, target: &Target, placeholders: &Placeholders) {
    for inner in loops_of(function).iter().filter(|found| found.is_innermost) {
        let instructions = inner.blocks.iter().flat_map(|block| block.instructions());
        let kernels: Vec<_> =
            instructions.filter_map(|call| placeholders.called_by(call)).collect();
        if kernels.is_empty() {
            continue;
        }
        // Kernels are bound by arithmetic, where 512-bit vectors repay their lower clock.
        if target.vectors == VectorUnit::Avx512
            && function.attribute("prefer-vector-width").is_none()
        {
            function.set_attribute("prefer-vector-width", "512");
        }
        let branch = inner.latch.terminator();
        let hints = branch.metadata("llvm.loop").into_iter().flat_map(Value::node_operands);
        let user_decided = hints.filter_map(Value::as_metadata_string).any(|hint| {
            hint.starts_with("llvm.loop.interleave") || hint.starts_with("llvm.loop.vectorize")
        });
        // A hint for the width would also allow float reductions to be reordered. This one does not.
        if !user_decided {
            branch.add_loop_hint("llvm.loop.interleave.count", vectors_in_flight(&kernels, target));
        }
    }
}

/// How many vectors one pass of a loop over `kernels` should take. A long kernel is a long chain
/// of dependent steps, so it takes more to fill the CPU. Several kernels overlap by themselves.
pub fn vectors_in_flight(kernels: &[&Kernel], target: &Target) -> usize {
    let cycles: f64 =
        kernels.iter().filter_map(|kernel| target.capabilities().cost(&kernel.graph)).sum();
    match kernels.len() {
        1 if cycles > 7.0 => 8,
        1 | 2 => 4,
        _ => 2,
    }
}
