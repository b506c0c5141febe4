//! Building a graph: its nodes, its fitted constants, and its guard.

use std::cell::RefCell;
use std::collections::HashMap;

use super::{Float, Graph, Integer, Node, NodeId, Op, Scalar, Value};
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
    form: Form,
    exceptions: &'a [(f32, f32)],
}

impl<'a> Builder<'a> {
    /// `exceptions` are inputs that the accurate pass misrounds, each with its right result.
    pub fn new(
        constants: ConstantSource<'a>,
        arithmetic: Arithmetic,
        form: Form,
        exceptions: &'a [(f32, f32)],
    ) -> Self {
        let (nodes, known) = Default::default();
        Self { nodes, known, constants, arithmetic, form, exceptions }
    }

    /// For a graph that needs no fitted constant.
    pub fn plain(arithmetic: Arithmetic) -> Self {
        Self::new(&|_| None, arithmetic, Form::Guarded, &[])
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
    pub fn guard(
        &'a self,
        outside: Value<bool>,
        edge: Value<'a, f32>,
        core: Value<'a, f32>,
    ) -> Value<'a, f32> {
        self.if_guarded(self.node(Op::Guard, &[outside.id, edge.id, core.id]), core)
    }

    /// See [`Op::Rare`]. The kernel's exceptional inputs are answered here, where they cost the
    /// common path nothing.
    pub fn rare(
        &'a self,
        condition: Value<bool>,
        accurate: Value<'a, f32>,
        otherwise: Value<f32>,
    ) -> Value<'a, f32> {
        let corrected = self.exceptions.iter().fold(accurate, |result, &(input, right)| {
            self.argument::<f32>(0)
                .bits()
                .equals(input.to_bits())
                .select(self.constant(right), result)
        });
        self.node(Op::Rare, &[condition.id, corrected.id, otherwise.id])
    }
}
