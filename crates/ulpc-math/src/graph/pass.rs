//! A part of an f64 kernel, laid open so that its error can be budgeted and measured.

use super::{Builder, Graph, NodeId, Op, Value};
use crate::Operation;

/// Words whose exact sum is the function's value, but for a sign and a power of two.
#[derive(Clone, Debug)]
pub struct Pass {
    pub operation: Operation,
    /// Its result is an [`Op::Bundle`] of the weight and the words.
    pub graph: Graph,
}

impl Pass {
    /// The error at an input is counted in multiples of `weight` there, which is infinite where the
    /// kernel does not use the words.
    pub(crate) fn new(operation: Operation, weight: Value<f64>, words: &[Value<f64>]) -> Self {
        let graph: &Builder = weight.graph;
        let parts = Vec::from_iter([weight.id].into_iter().chain(words.iter().map(|word| word.id)));
        Self { operation, graph: graph.finish(graph.node::<f64>(Op::Bundle, &parts)) }
    }

    fn parts(&self) -> &[NodeId] {
        &self.graph.nodes[self.graph.result()].operands
    }

    pub fn weight(&self) -> NodeId {
        self.parts()[0]
    }

    /// The largest first.
    pub fn words(&self) -> &[NodeId] {
        &self.parts()[1..]
    }
}
