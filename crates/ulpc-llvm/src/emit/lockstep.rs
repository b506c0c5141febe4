//! Keeping the vectors in flight abreast of each other.
//!
//! With 16 registers, LLVM's scheduler saves them by running one vector's chain after another's.
//! An f64 kernel's chains are longer than a CPU looks ahead, so its units then wait. An empty
//! statement that takes and gives all the vectors makes them meet.

use std::collections::BTreeSet;

use ulpc_math::graph::{Graph, NodeId, Op, Type};

use super::{Body, Definition};
use crate::target::VectorUnit;

const ABREAST: usize = 4;
/// Where each vector holds no more values than this, all fit in registers.
const MOST_HELD: usize = 3;
/// Elsewhere the scheduler needs room, and the vectors meet after this many products.
const STRIDE: usize = 8;

/// The nodes after which the vectors meet.
pub fn meetings(graph: &Graph, definition: &Definition) -> Vec<NodeId> {
    let Definition { shape, count, shares_steps, target, .. } = *definition;
    let has_few_registers = !matches!(target.vectors, VectorUnit::Avx512 | VectorUnit::Neon);
    let fills_one = 2 * shape.lanes() == target.vectors.lanes() && graph.lane_bits() == 64;
    // A meeting would hide from LLVM what two kernels have in common.
    if !(has_few_registers && fills_one && count >= ABREAST) || shares_steps {
        return Vec::new();
    }
    let (nodes, common) = (graph.nodes(), graph.common_ids());
    let held_after = |id: NodeId| {
        let later =
            common.iter().filter(|&&user| user > id).flat_map(|&user| &nodes[user].operands);
        let is_held = |&&operand: &&NodeId| {
            let is_computed = !matches!(nodes[operand].op, Op::Constant(_) | Op::Argument(_));
            operand <= id
                && is_computed
                && nodes[operand].ty != Type::Bool
                && common.contains(&operand)
        };
        BTreeSet::from_iter(later.filter(is_held)).len()
    };
    let is_slow = |&id: &NodeId| {
        nodes[id].ty == Type::F64 && matches!(nodes[id].op, Op::Fma | Op::Mul | Op::Div | Op::Sqrt)
    };
    let steps = common.iter().copied().filter(is_slow).zip(1..);
    steps
        .filter(|&(id, step)| step % STRIDE == 0 || held_after(id) <= MOST_HELD)
        .map(|(id, _)| id)
        .collect()
}

/// The same `values`, none of which can be used before the others of its group are ready.
pub fn meet(body: &mut Body, ty: &str, values: &[String]) -> Vec<String> {
    let of_group = |group: &[String]| {
        if group.len() < ABREAST {
            return group.to_vec();
        }
        let all = format!("{{ {} }}", [ty; ABREAST].join(", "));
        let arguments =
            Vec::from_iter(group.iter().map(|value| format!("{ty} {value}"))).join(", ");
        let met = body.value(format_args!(
            "call {all} asm \"\", \"=x,=x,=x,=x,0,1,2,3\"({arguments}) memory(none) nounwind willreturn"
        ));
        Vec::from_iter(
            (0..ABREAST).map(|at| body.value(format_args!("extractvalue {all} {met}, {at}"))),
        )
    };
    values.chunks(ABREAST).flat_map(of_group).collect()
}
