//! A kernel as data: a small typed graph of exact operations on one lane.
//!
//! An [`Estimate`] is the one exception: only its vendor's bound defines it.
//!
//! Every node is total. No argument makes one trap, loop or read outside a table.

mod agreement;
mod builder;
mod estimate;
mod evaluate;
mod pass;
mod table;
mod value;

use std::fmt::{self, Write};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use strum::Display;

use crate::Operation;
pub use builder::{Arithmetic, Builder, ConstantSource, Form};
pub use estimate::{Estimate, Vendor};
pub use pass::Pass;
pub use table::Table;
pub use value::{Float, Integer, Operand, Scalar, Value};

/// A node's position in its graph. Operands come before their users.
pub type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
pub enum Type {
    Bool,
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Display)]
pub enum Op {
    /// By position.
    #[strum(to_string = "Argument({0})")]
    Argument(usize),
    /// The value's bits.
    #[strum(to_string = "Constant({0:x})")]
    Constant(u64),
    Neg,
    Abs,
    Bitcast,
    /// To a float, rounding to nearest. To an integer, from a float by saturating truncation, and
    /// from an integer by dropping or adding high zeros. An integer counts as signed beside a float.
    Convert,
    /// Integers wrap.
    Add,
    Sub,
    Mul,
    Div,
    Fma,
    Sqrt,
    #[strum(to_string = "Estimate({0})")]
    Estimate(Estimate),
    /// The C library's f64 function. Only the model of an estimate holds one.
    #[strum(to_string = "Library({0})")]
    Library(Operation),
    LeadingZeros,
    /// `(x, limit)`: `limit` if `x > limit`, else `x`. A NaN `x` passes through.
    AtMost,
    /// `(x, limit)`: `limit` if `x < limit`, else `x`. A NaN `x` passes through.
    AtLeast,
    And,
    Or,
    Xor,
    #[strum(to_string = "ShiftLeft({0})")]
    ShiftLeft(u32),
    #[strum(to_string = "ShiftRight({0})")]
    ShiftRight(u32),
    #[strum(to_string = "ShiftRightSigned({0})")]
    ShiftRightSigned(u32),
    /// By the second operand, modulo the width.
    ShiftLeftBy,
    ShiftRightBy,
    /// Floats compare false with NaN, and integers compare as signed.
    Less,
    LessUnsigned,
    Equal,
    /// `(condition, if_true, if_false)`.
    Select,
    /// The entry at the index modulo the table's length, which is a power of two.
    #[strum(to_string = "Lookup({0:x?})")]
    Lookup(Vec<u64>),
    /// One entry of the row at the 64-bit index modulo the number of rows.
    #[strum(to_string = "Column({0}, {1})")]
    Column(Arc<Table>, usize),
    /// Several results, of which the first counts as its own. Only a [`Pass`] holds one.
    Bundle,
    /// `(outside, edge, core)`. `edge` must equal `core` wherever `outside` is false, so that
    /// code may use `edge` for all lanes as soon as one is outside. The certificate checks this.
    Guard,
    /// `(condition, if_true, if_false)` like `Select`, where `if_true` is so seldom needed that
    /// it is computed out of line, from the arguments alone.
    Rare,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub operands: Vec<NodeId>,
    pub ty: Type,
}

/// Nodes in dependency order. All contribute to the last, which is the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    nodes: Vec<Node>,
}

impl Graph {
    /// Keeps the nodes that `result` depends on, in depth-first order, so that the hash does not
    /// depend on the order in which a recipe happened to build them.
    fn pruned(built: &[Node], result: NodeId) -> Self {
        fn copy(
            id: NodeId,
            built: &[Node],
            moved: &mut [Option<NodeId>],
            kept: &mut Vec<Node>,
        ) -> NodeId {
            if moved[id].is_none() {
                let operands =
                    built[id].operands.iter().map(|&id| copy(id, built, moved, kept)).collect();
                moved[id] = Some(kept.len());
                kept.push(Node { operands, ..built[id].clone() });
            }
            moved[id].unwrap_or_default()
        }
        let mut nodes = Vec::new();
        copy(result, built, &mut vec![None; built.len()], &mut nodes);
        Self { nodes }
    }

    /// A graph of both results, with what they have in common once. It is for counting their cost.
    pub(crate) fn beside(&self, other: &Self) -> Self {
        let graph = Builder::plain(Arithmetic::Fused);
        let results = [self, other].map(|side| graph.copy(side, |_, _| None));
        let both = Node { op: Op::Add, operands: results.into(), ty: self.result_type() };
        graph.finish(Value::<f32>::new(&graph, graph.node_id(both)))
    }

    /// `next` of this graph's result, or of its bits if `next` takes a code.
    pub fn then(&self, next: &Self) -> Self {
        let graph = Builder::plain(Arithmetic::Fused);
        let result = graph.copy(self, |_, _| None);
        let argument = next.nodes.iter().find(|node| node.op == Op::Argument(0));
        let taken = match argument.map(|node| node.ty).filter(|&ty| ty != self.result_type()) {
            Some(ty) => graph.node_id(Node { op: Op::Bitcast, operands: vec![result], ty }),
            None => result,
        };
        let last = graph.copy(next, |op, _| (*op == Op::Argument(0)).then_some(taken));
        graph.finish(Value::<f32>::new(&graph, last))
    }

    /// The graph whose result is the node `id`.
    pub fn up_to(&self, id: NodeId) -> Self {
        Self::pruned(&self.nodes, id)
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn result(&self) -> NodeId {
        self.nodes.len() - 1
    }

    pub fn result_type(&self) -> Type {
        self.nodes[self.result()].ty
    }

    /// The nodes that run when no branch is taken.
    pub fn common_path(&self) -> impl Iterator<Item = &Node> {
        self.common_ids().into_iter().map(|id| &self.nodes[id])
    }

    /// Their positions, in order.
    pub fn common_ids(&self) -> Vec<NodeId> {
        let mut needed = vec![false; self.nodes.len()];
        needed[self.result()] = true;
        for (id, node) in self.nodes.iter().enumerate().rev() {
            let branches = matches!(node.op, Op::Guard | Op::Rare);
            for (position, &operand) in node.operands.iter().enumerate() {
                needed[operand] |= needed[id] && !(branches && position == 1);
            }
        }
        (0..self.nodes.len()).filter(|&id| needed[id]).collect()
    }

    /// Whether vectors gain from sharing its tests.
    pub fn branches(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.op, Op::Guard | Op::Rare))
    }

    pub fn has_rare_path(&self) -> bool {
        self.nodes.iter().any(|node| node.op == Op::Rare)
    }

    /// Whether it has a guard, and its outermost needs only a few steps on the arguments.
    pub fn has_short_guard(&self) -> bool {
        const MOST_NODES: usize = 14;
        let guard = self.nodes.iter().rfind(|node| node.op == Op::Guard);
        guard.is_some_and(|guard| {
            Self::pruned(&self.nodes, guard.operands[0]).nodes.len() <= MOST_NODES
        })
    }

    /// The width of its widest argument.
    pub fn lane_bits(&self) -> u32 {
        let arguments = self.nodes.iter().filter(|node| matches!(node.op, Op::Argument(_)));
        arguments.map(|node| node.ty.bits()).max().unwrap_or(32)
    }

    pub fn arity(&self) -> usize {
        self.nodes.iter().filter(|node| matches!(node.op, Op::Argument(_))).count()
    }

    pub fn uses_fma(&self) -> bool {
        self.nodes.iter().any(|node| node.op == Op::Fma)
    }

    /// Identifies the graph together with `context`, in 32 hex digits.
    pub fn hash(&self, context: &str) -> String {
        digest(format!("{context}\n{self}").as_bytes())
    }
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..16].iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.nodes.iter().enumerate().try_for_each(|(id, Node { op, operands, ty })| {
            writeln!(f, "{id}: {ty} = {op} {operands:?}")
        })
    }
}
