//! What a target can do, and what a graph costs on it.

use crate::graph::{Graph, Node, Op, Type, Vendor};

/// The traits of a target that decide which kernel is cheapest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Capabilities {
    pub fma: bool,
    /// The most 32-bit entries that one instruction looks up in registers, or 0.
    pub register_table: usize,
    pub gpu: Option<Vendor>,
}

impl Capabilities {
    /// What every target has. Reproducible contracts are chosen for it.
    pub const PORTABLE: Self = Self { fma: false, register_table: 0, gpu: None };

    /// Estimated cycles on the common path, or `None` if the target cannot run the graph.
    pub fn cost(self, graph: &Graph) -> Option<f64> {
        let runs = (self.fma || !graph.uses_fma())
            && graph.estimates().all(|e| Some(e.vendor) == self.gpu);
        runs.then(|| if self.gpu.is_some() { gpu_cycles(graph) } else { self.cpu_cycles(graph) })
    }

    /// For one vector of f32. The model core sustains three vector operations a cycle, of which
    /// two may multiply.
    fn cpu_cycles(self, graph: &Graph) -> f64 {
        const DIVISION_OPERATIONS: f64 = 4.0;
        const GATHER_OPERATIONS: f64 = 12.0;
        let (mut operations, mut multiplies) = (0.0, 0.0);
        for node in graph.common_path() {
            let registers = f64::from(widest_bits(graph, node).div_ceil(32));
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
        f64::max(all_ports, multipliers) * 0.8 + f64::min(all_ports, multipliers) * 0.2
    }
}

/// For one warp, in issue slots. Most GPUs run f64 at a small fraction of f32's rate.
fn gpu_cycles(graph: &Graph) -> f64 {
    const F64_SLOWDOWN: f64 = 16.0;
    let slots = |node: &Node| {
        let slots = match node.op {
            // Negation and magnitude are modifiers of an operand.
            Op::Argument(_) | Op::Constant(_) | Op::Bitcast | Op::Neg | Op::Abs => 0.0,
            Op::Estimate(_) => 2.0,
            Op::Guard | Op::Rare => 3.0,
            Op::Lookup(_) => 4.0,
            Op::Div => 10.0,
            _ => 1.0,
        };
        if widest_bits(graph, node) == 64 { slots * F64_SLOWDOWN } else { slots }
    };
    graph.common_path().map(slots).sum()
}

fn widest_bits(graph: &Graph, node: &Node) -> u32 {
    let operand_types = node.operands.iter().map(|&operand| graph.nodes()[operand].ty);
    operand_types.map(Type::bits).fold(node.ty.bits(), u32::max)
}
