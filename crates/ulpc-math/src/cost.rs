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
    /// run the graph. The model core sustains three vector operations a cycle, of which two may
    /// multiply.
    pub fn cost(self, graph: &Graph) -> Option<f64> {
        const DIVISION_OPERATIONS: f64 = 4.0;
        const GATHER_OPERATIONS: f64 = 12.0;
        if graph.uses_fma() && !self.fma {
            return None;
        }
        let (mut operations, mut multiplies) = (0.0, 0.0);
        for node in graph.common_path() {
            let operand_types = node.operands.iter().map(|&operand| graph.nodes()[operand].ty);
            let widest = operand_types.chain([node.ty]).map(Type::bits).max().unwrap_or(32);
            let registers = f64::from(widest.div_ceil(32));
            operations += registers
                * match &node.op {
                    Op::Argument(_) | Op::Constant(_) | Op::Bitcast | Op::Neg => 0.0,
                    Op::Lookup(table) if table.len() > self.register_table => GATHER_OPERATIONS,
                    // A permute of two registers overwrites an operand, which costs a copy.
                    Op::Lookup(table) if table.len() > 16 => 1.5,
                    Op::Div => DIVISION_OPERATIONS,
                    _ => 1.0,
                };
            if matches!(node.op, Op::Mul | Op::Fma) {
                multiplies += registers;
            }
        }
        let (all_ports, multipliers) = (operations / 3.0, multiplies / 2.0);
        // Work beside the bottleneck is never quite free.
        Some(f64::max(all_ports, multipliers) * 0.8 + f64::min(all_ports, multipliers) * 0.2)
    }
}
