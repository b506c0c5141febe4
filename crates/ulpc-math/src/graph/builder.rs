//! Building a graph: its nodes, its fitted constants, and its guard.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use super::{Float, Graph, Integer, Node, NodeId, Op, Scalar, Type, Value};
use crate::real::Real;
use crate::request::{Approximation, PartRounding, Request, Rows};

/// Whether [`Value::mul_add`] rounds once or twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Fused,
    Unfused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Right only on the core's interval, with no test of the argument.
    Core,
    /// Right for every input.
    Guarded,
}

/// Answers a recipe's requests, from the catalogue or by fitting. `None` if it has no answer.
pub type ConstantSource<'a> = &'a dyn Fn(&Request) -> Option<Rows>;

pub struct Builder<'a> {
    nodes: RefCell<Vec<Node>>,
    known: RefCell<HashMap<Node, NodeId>>,
    constants: ConstantSource<'a>,
    pub arithmetic: Arithmetic,
    pub form: Form,
    /// Whether the accurate pass must be fit for correct rounding, and not only for a bound.
    pub rounds_correctly: bool,
    /// The accurate pass's result, as an f32 and as an f64.
    accurate: Cell<Option<[NodeId; 2]>>,
}

impl<'a> Builder<'a> {
    pub fn new(constants: ConstantSource<'a>, arithmetic: Arithmetic, form: Form) -> Self {
        let (nodes, known, rounds_correctly, accurate) = Default::default();
        Self { nodes, known, constants, arithmetic, form, rounds_correctly, accurate }
    }

    pub fn rounding_correctly(self, rounds_correctly: bool) -> Self {
        Self { rounds_correctly, ..self }
    }

    /// For a graph that needs no fitted constant.
    pub fn plain(arithmetic: Arithmetic) -> Self {
        Self::new(&|_| None, arithmetic, Form::Guarded)
    }

    pub fn finish<T>(&self, result: Value<T>) -> Graph {
        Graph::pruned(&self.nodes.borrow(), result.id)
    }

    /// Adds a node, or finds the same one.
    pub(super) fn node<T: Scalar>(&'a self, op: Op, operands: &[NodeId]) -> Value<'a, T> {
        Value::new(self, self.node_id(Node { op, operands: operands.to_vec(), ty: T::TYPE }))
    }

    pub(super) fn node_id(&self, node: Node) -> NodeId {
        *self.known.borrow_mut().entry(node).or_insert_with_key(|node| {
            let mut nodes = self.nodes.borrow_mut();
            nodes.push(node.clone());
            nodes.len() - 1
        })
    }

    /// Adds the nodes of `graph`, and gives its result. `replace` sees each with its new operands,
    /// and may give another in its place.
    pub(super) fn copy(
        &self,
        graph: &Graph,
        mut replace: impl FnMut(&Op, &[NodeId]) -> Option<NodeId>,
    ) -> NodeId {
        let mut moved = Vec::new();
        for node in graph.nodes() {
            let operands: Vec<_> = node.operands.iter().map(|&id| moved[id]).collect();
            let replaced = replace(&node.op, &operands);
            moved.push(replaced.unwrap_or_else(|| self.node_id(Node { operands, ..node.clone() })));
        }
        moved[graph.result()]
    }

    /// The f32 of which a recipe's node is the f64. A routine's conversions all stay, as they
    /// quieten a NaN.
    pub(super) fn widened_from(&self, id: NodeId) -> Option<NodeId> {
        let nodes = self.nodes.borrow();
        let Node { op: Op::Convert, operands, ty: Type::F64 } = &nodes[id] else { return None };
        self.accurate.get().and(Some(operands[0])).filter(|&from| nodes[from].ty == Type::F32)
    }

    pub fn argument<T: Scalar>(&'a self, position: usize) -> Value<'a, T> {
        self.node(Op::Argument(position), &[])
    }

    /// The low bits of `value`, in two's complement.
    pub fn integer<T: Integer>(&'a self, value: impl Into<i128>) -> Value<'a, T> {
        self.node(Op::Constant(value.into() as u64 & (u64::MAX >> (64 - T::TYPE.bits()))), &[])
    }

    pub fn constant<T: Scalar>(&'a self, value: T) -> Value<'a, T> {
        self.node(Op::Constant(value.raw_bits()), &[])
    }

    /// `value`, rounded to `T`.
    pub fn float<T: Float>(&'a self, value: f64) -> Value<'a, T> {
        self.constant(T::nearest(value))
    }

    /// See [`Op::Lookup`]. The entries are rounded to `T`.
    pub fn lookup<T: Float>(
        &'a self,
        table: impl Iterator<Item = f64>,
        index: Value<u32>,
    ) -> Value<'a, T> {
        let entries: Vec<u64> = table.map(|entry| T::nearest(entry).raw_bits()).collect();
        assert!(entries.len().is_power_of_two());
        self.node(Op::Lookup(entries), &[index.id])
    }

    pub fn request(&self, request: Request) -> Option<Rows> {
        (self.constants)(&request)
    }

    /// The coefficients of P, from the constant term up.
    pub fn fit<T: Float>(&self, approximation: Approximation) -> Option<Vec<f64>> {
        Some(self.request(Request::Approximation(approximation, T::FORMAT))?.swap_remove(0))
    }

    /// Parts of the given precisions that sum to `value`.
    pub fn split(&self, value: Real, bits: &[u32], rounding: PartRounding) -> Option<Vec<f64>> {
        let request = Request::Split { value, precisions: bits.to_vec(), rounding };
        Some(self.request(request)?.swap_remove(0))
    }

    /// `guarded` in the form for every input, and `core` in the bare core.
    pub fn if_guarded<T>(&self, guarded: T, core: T) -> T {
        match self.form {
            Form::Guarded => guarded,
            Form::Core => core,
        }
    }

    /// See [`Op::Guard`]. The bare core is `core` alone.
    pub fn guard<T: Float>(
        &'a self,
        outside: Value<bool>,
        edge: Value<'a, T>,
        core: Value<'a, T>,
    ) -> Value<'a, T> {
        self.if_guarded(self.node(Op::Guard, &[outside.id, edge.id, core.id]), core)
    }

    pub fn set_accurate_pass(&self, narrow: Option<Value<f32>>, wide: Value<f64>) {
        self.accurate.set(Some([narrow.map_or(wide.id, |narrow| narrow.id), wide.id]));
    }

    /// The accurate pass's result where `condition` holds, else `usual`. See [`Op::Rare`].
    pub fn rare<T: Float>(&'a self, condition: Value<bool>, usual: Value<T>) -> Value<'a, T> {
        let results = self.accurate.get().expect("a kernel's accurate pass is built first");
        self.node(Op::Rare, &[condition.id, results[usize::from(T::TYPE == Type::F64)], usual.id])
    }

    /// An f32 argument as an f64. A subnormal's bits, read as an integer, are x·2^149, which holds
    /// under flush-to-zero too.
    pub fn wide_argument(&'a self, position: usize) -> Value<'a, f64> {
        let x = self.argument::<f32>(position);
        let magnitude = x.abs().bits();
        let subnormal = magnitude.less(f32::MIN_POSITIVE.to_bits());
        let scaled = subnormal.select(magnitude.to::<f32>().flip_sign(x.sign()), x).to::<f64>();
        subnormal.select(scaled * crate::power_of_two(-149), scaled)
    }
}
