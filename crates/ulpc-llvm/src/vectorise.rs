//! Preparing placeholder calls for LLVM's vectoriser.

use std::collections::HashSet;

use ulpc_math::Format;
use ulpc_math::graph::{Graph, Op};

use crate::emit::Code;
use crate::ffi::{Element, Module, Opcode, Shape, Value};
use crate::loops::{Loop, loops_of};
use crate::placeholder::{Placeholders, list_variants, widened};
use crate::target::{FunctionTargets, Target, VectorUnit};

const FULL_WIDTH: usize = 8;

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
        let (mut has_calls, mut in_full_width) = (false, None);
        for call in function.instructions() {
            let Some(named) = placeholders.called_by(call) else { continue };
            if call.operands()[0].ty().shape() != Shape::Scalar || fold(call, &named.code) {
                continue;
            }
            has_calls = true;
            let mut offered = Vec::new();
            let in_full_width =
                in_full_width.get_or_insert_with(|| full_width_loops(function, &target));
            let is_graph = matches!(named.code, Code::Graph(_));
            let least = if is_graph && in_full_width.contains(&call) { FULL_WIDTH } else { 0 };
            for lanes in named.widths(&target).filter(|&lanes| lanes >= least) {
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

/// The instructions of the loops that LLVM will vectorise by at least [`FULL_WIDTH`]. It prices every
/// call alike, so if it were offered half that width, it would run a loop's remainder in it.
fn full_width_loops<'m>(function: Value<'m>, target: &Target) -> HashSet<Value<'m>> {
    if target.vectors.lanes() < FULL_WIDTH || function.attribute("prefer-vector-width").is_some() {
        return HashSet::new();
    }
    // The widest value that a loop loads, stores or sums sets its width.
    let is_wide = |instruction: &Value| {
        let ty = match instruction.opcode() {
            Opcode::LLVMStore => instruction.operands()[0].ty(),
            Opcode::LLVMLoad => instruction.ty(),
            _ => return instruction.ty().format() == Some(Format::F64),
        };
        !matches!(ty.element(), Element::Integer(..=32))
            && ty.format().is_none_or(|format| format.bits() > 32)
    };
    let sums = |instruction: &&Value| {
        instruction.opcode() == Opcode::LLVMPHI
            && instruction.ty().element() == Element::Integer(64)
    };
    let loops =
        loops_of(function).into_iter().filter(|inner| inner.is_innermost && !is_user_tuned(inner));
    let bodies = loops
        .map(|inner| Vec::from_iter(inner.blocks.iter().flat_map(|block| block.instructions())));
    bodies
        .filter(|body| !body.iter().any(is_wide) && body.iter().filter(sums).count() <= 1)
        .flatten()
        .collect()
}

fn is_user_tuned(inner: &Loop) -> bool {
    let hints = inner
        .latches
        .iter()
        .flat_map(|latch| latch.terminator().metadata("llvm.loop"))
        .flat_map(Value::node_operands);
    let names = ["llvm.loop.interleave", "llvm.loop.vectorize"];
    hints
        .filter_map(Value::as_metadata_string)
        .any(|hint| names.iter().any(|name| hint.starts_with(name)))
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
        let graphs = called.iter().filter_map(|named| {
            if let Code::Graph(graph) = &named.code { Some(graph) } else { None }
        });
        let graphs: Vec<_> = graphs.collect();
        // A hint for the width would also allow float reductions to be reordered. This one does not.
        if let [latch] = inner.latches[..]
            && !is_user_tuned(inner)
            && !graphs.is_empty()
        {
            latch
                .terminator()
                .add_loop_hint("llvm.loop.interleave.count", vectors_in_flight(&graphs, target));
        }
    }
}

/// How many vectors one pass of a loop over `graphs` should take. A long kernel is a long chain
/// of dependent steps, so it takes more to fill the CPU. Several kernels overlap by themselves,
/// and so do the steps of the longest routines.
pub fn vectors_in_flight(graphs: &[&Graph], target: &Target) -> usize {
    let cycles: f64 = graphs.iter().filter_map(|graph| target.capabilities().cost(graph)).sum();
    let slow_steps = |graph: &Graph| {
        graph.common_path().filter(|node| matches!(node.op, Op::Div | Op::Sqrt)).count()
    };
    let has_many_registers = matches!(target.vectors, VectorUnit::Avx512 | VectorUnit::Neon);
    match graphs {
        _ if cycles > 40.0 && !graphs.iter().any(|graph| graph.branches()) => 1,
        [kernel] if !kernel.branches() => 4,
        // Each vector keeps both its arguments alive.
        [kernel] if kernel.arity() == 2 => 4,
        [kernel] if slow_steps(kernel) > 1 && (kernel.lane_bits() == 32 || cycles < 18.0) => 8,
        [kernel] if has_many_registers && cycles > 7.0 => 8,
        [_] | [_, _] => 4,
        _ => 2,
    }
}
