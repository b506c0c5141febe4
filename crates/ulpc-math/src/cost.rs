//! What a target can do, and what a graph costs on it.

use crate::graph::{Graph, Op, Type};

/// The traits of a target that decide which kernel is cheapest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Capabilities {
    pub fma: bool,
    /// The most 32-bit entries that one instruction looks up in registers, or 0.
    pub register_table: usize,
}

impl Capabilities {
    /// What every target has. Reproducible contracts are chosen for it.
    pub const PORTABLE: Self = Self { fma: false, register_table: 0 };

    /// Estimated cycles for one vector of f32 on the common path, or `None` if the target cannot
    /// run the graph. The model core issues four vector operations a cycle, two of which may
    /// multiply.
    pub fn cost(self, graph: &Graph) -> Option<f64> {
        const DIVISION_CYCLES: f64 = 3.0;
        const GATHER_OPERATIONS: f64 = 12.0;
        if graph.uses_fma() && !self.fma {
            return None;
        }
        let (mut operations, mut multiplies, mut divisions) = (0.0, 0.0, 0.0);
        for id in graph.common_path(graph.result()) {
            let node = &graph.nodes()[id];
            let operand_types = node.operands.iter().map(|&operand| graph.nodes()[operand].ty);
            let widest = operand_types.chain([node.ty]).map(Type::bits).max().unwrap_or(32);
            let registers = f64::from(widest.div_ceil(32));
            operations += registers
                * match &node.op {
                    Op::Argument | Op::Constant(_) | Op::Bitcast | Op::Neg => 0.0,
                    Op::Lookup(table) if table.len() > self.register_table => GATHER_OPERATIONS,
                    _ => 1.0,
                };
            match node.op {
                Op::Mul | Op::Fma => multiplies += registers,
                Op::Div => divisions += registers,
                _ => {}
            }
        }
        let bottleneck = (operations / 4.0).max(multiplies / 2.0).max(divisions * DIVISION_CYCLES);
        // Work beside the bottleneck is never quite free.
        Some(0.75 * bottleneck + 0.25 * operations / 3.0)
    }
}
