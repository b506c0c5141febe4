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

    /// For one vector of arguments. The model core sustains three vector operations a cycle, of which
    /// two may multiply, beside a unit that divides and takes roots.
    fn cpu_cycles(self, graph: &Graph) -> f64 {
        const GATHER_OPERATIONS: f64 = 12.0;
        let (mut operations, mut multiplies, mut divider) = (0.0, 0.0, 0.0);
        // An f32 kernel spends two registers on a step in f64.
        let lane_bits = graph.lane_bits();
        for node in graph.common_path() {
            let registers = f64::from(widest_bits(graph, node).div_ceil(lane_bits));
            operations += registers
                * match &node.op {
                    Op::Argument(_) | Op::Constant(_) | Op::Bitcast | Op::Neg => 0.0,
                    Op::Lookup(table) if table.len() > self.register_table => GATHER_OPERATIONS,
                    // AVX2 on AMD's CPUs, and NEON, take more than twice as long over one.
                    Op::Lookup(table) if table.len() > 4 && self.register_table == 8 => 2.25,
                    // A permute of two registers overwrites an operand, which costs a copy.
                    Op::Lookup(table) if table.len() > 16 => 1.5,
                    // The first also pays for moving the index out of its vector.
                    Op::Column(_, 0) => 6.0,
                    Op::Column(..) => 2.0,
                    _ => 1.0,
                };
            if matches!(node.op, Op::Mul | Op::Fma) {
                multiplies += registers;
            }
            divider += match (&node.op, node.ty) {
                (Op::Div, Type::F32) => 3.5,
                (Op::Sqrt, Type::F32) => 5.0,
                (Op::Div, _) => 4.5 * registers,
                (Op::Sqrt, _) => 9.0 * registers,
                _ => 0.0,
            };
        }
        let (all_ports, multipliers) = (operations / 3.0, f64::max(multiplies / 2.0, divider));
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
            // A load takes no f64 unit.
            Op::Column(..) => return 4.0,
            Op::Div | Op::Sqrt => 10.0,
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
