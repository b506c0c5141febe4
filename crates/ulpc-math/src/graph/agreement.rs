//! Checking that a guard's two sides agree, so that a lane's result does not depend on its
//! neighbours.

use super::{Arithmetic, Builder, Graph, Node, NodeId, Op, Value};

impl Graph {
    /// A graph of the same arguments that gives 1 where a guard lets the core serve although its
    /// edge form does not take the core's result, and 0 elsewhere. `None` if there is no guard.
    pub fn disagreement(&self) -> Option<Graph> {
        let graph = Builder::plain(Arithmetic::Fused);
        // A graph's nodes are distinct, so each keeps its position.
        graph.copy(self, |_, _| None);
        let at_guard = |node: &Node| {
            let [outside, edge, core] = [0, 1, 2].map(|operand| node.operands[operand]);
            Value::<bool>::new(&graph, outside) | self.gives(&graph, edge, core)
        };
        let agreements = self.nodes.iter().filter(|node| node.op == Op::Guard).map(at_guard);
        let agree = agreements.reduce(|a, b| a & b)?;
        Some(graph.finish(agree.select(graph.float::<f32>(0.0), 1.0)))
    }

    /// Whether `edge` has the value of `core`. Most edge forms only select, and then their
    /// conditions tell that without the core being computed.
    fn gives<'g>(&self, graph: &'g Builder<'g>, edge: NodeId, core: NodeId) -> Value<'g, bool> {
        let operands = &self.nodes[edge].operands;
        let condition = || Value::<bool>::new(graph, operands[0]);
        match self.nodes[edge].op {
            _ if edge == core => graph.constant(true),
            Op::Rare => !condition() & self.gives(graph, operands[2], core),
            Op::Select => {
                condition() & self.gives(graph, operands[1], core)
                    | !condition() & self.gives(graph, operands[2], core)
            }
            _ if !self.needs(edge, core) => graph.constant(false),
            _ => {
                let [a, b] = [edge, core].map(|id| Value::<f32>::new(graph, id));
                a.bits().equals(b.bits()) | a.is_nan() & b.is_nan()
            }
        }
    }

    fn needs(&self, user: NodeId, used: NodeId) -> bool {
        user == used
            || (user > used && self.nodes[user].operands.iter().any(|&id| self.needs(id, used)))
    }
}
