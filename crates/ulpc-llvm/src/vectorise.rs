//! Preparing placeholder calls for LLVM's vectoriser.

use ulpc_math::Format;
use ulpc_math::graph::Graph;

use crate::emit::Code;
use crate::ffi::{Module, Shape, Value};
use crate::loops::loops_of;
use crate::placeholder::{Placeholders, list_variants, widened};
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
            let Some(named) = placeholders.called_by(call) else { continue };
            if call.operands()[0].ty().shape() != Shape::Scalar || fold(call, &named.code) {
                continue;
            }
            has_calls = true;
            let mut offered = Vec::new();
            for lanes in named.widths(&target) {
                let (result, parameters) = widened(call, lanes);
                let variant = placeholders.get(&named, result, &parameters);
                offered.push((lanes, variant.name()));
                if !variants.contains(&variant) {
                    variants.push(variant);
                }
            }
            list_variants(call, offered);
        }
        if has_calls {
            tune_loops(function, &target, placeholders);
        }
    }
    Ok(variants)
}

/// Replaces a graph's call whose arguments are f32 or f64 constants with its result.
fn fold(call: Value, code: &Code) -> bool {
    let bits = |operand: Value| match (operand.as_float_constant()?, operand.ty().format()?) {
        (value, Format::F32) => Some((value as f32).to_bits().into()),
        (value, Format::F64) => Some(value.to_bits()),
        _ => None,
    };
    let (Code::Graph(graph), Some(arguments)) =
        (code, call.operands().into_iter().map(bits).collect::<Option<Vec<_>>>())
    else {
        return false;
    };
    let result = match call.ty().format() {
        Some(Format::F32) => f32::from_bits(graph.run(&arguments) as u32).into(),
        Some(Format::F64) => f64::from_bits(graph.run(&arguments)),
        _ => return false,
    };
    call.replace_with(call.ty().constant(result));
    true
}

fn tune_loops(function: Value, target: &Target, placeholders: &Placeholders) {
    for inner in loops_of(function).iter().filter(|found| found.is_innermost) {
        let instructions = inner.blocks.iter().flat_map(|block| block.instructions());
        let called: Vec<_> = instructions.filter_map(|call| placeholders.called_by(call)).collect();
        if called.iter().all(|named| named.widths(target).next().is_none()) {
            continue;
        }
        // Such loops are bound by arithmetic, where 512-bit vectors repay their lower clock.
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
        let graphs = called.iter().filter_map(|named| {
            if let Code::Graph(graph) = &named.code { Some(graph) } else { None }
        });
        let graphs: Vec<_> = graphs.collect();
        // A hint for the width would also allow float reductions to be reordered. This one does not.
        if !user_decided && !graphs.is_empty() {
            branch.add_loop_hint("llvm.loop.interleave.count", vectors_in_flight(&graphs, target));
        }
    }
}

/// How many vectors one pass of a loop over `graphs` should take. A long kernel is a long chain
/// of dependent steps, so it takes more to fill the CPU. Several kernels overlap by themselves,
/// and so do the steps of the longest routines.
pub fn vectors_in_flight(graphs: &[&Graph], target: &Target) -> usize {
    let cycles: f64 = graphs.iter().filter_map(|graph| target.capabilities().cost(graph)).sum();
    match graphs {
        _ if cycles > 40.0 && !graphs.iter().any(|graph| graph.branches()) => 1,
        [kernel] if cycles > 7.0 && kernel.branches() => 8,
        [_] | [_, _] => 4,
        _ => 2,
    }
}
