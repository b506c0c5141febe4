//! A kernel as data: a small typed graph of exact operations on one lane.
//!
//! Every node is total. No argument makes one trap, loop or read outside a table.

mod builder;
mod evaluate;
mod value;

use std::fmt::{self, Write};

use sha2::{Digest, Sha256};
use strum::Display;

pub use builder::{Arithmetic, Builder, ConstantSource, Form};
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
    Argument,
    /// The value's bits.
    #[strum(to_string = "Constant({0:x})")]
    Constant(u64),
    Neg,
    Abs,
    Bitcast,
    /// Between float types, from a signed integer to a float, or to a narrower integer.
    Convert,
    /// Integers wrap.
    Add,
    Sub,
    Mul,
    Div,
    Fma,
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
    /// Floats compare false with NaN, and integers compare as signed.
    Less,
    LessUnsigned,
    Equal,
    /// `(condition, if_true, if_false)`.
    Select,
    /// The entry at the index modulo the table's length, which is a power of two.
    #[strum(to_string = "Lookup({0:x?})")]
    Lookup(Vec<u64>),
    /// `(outside, edge, core)`. `edge` must equal `core` wherever `outside` is false, so that
    /// code may use `edge` for all lanes as soon as one is outside. The certificate checks this.
    Guard,
    /// `(condition, if_true, if_false)` like `Select`, where `if_true` is so seldom needed that
    /// it is computed out of line, from the argument alone.
    Rare,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub operands: Vec<NodeId>,
    pub ty: Type,
}

impl Node {
    /// The operands that are computed whether or not a branch is taken.
    pub fn eager_operands(&self) -> Vec<NodeId> {
        match self.op {
            Op::Guard | Op::Rare => vec![self.operands[0], self.operands[2]],
            _ => self.operands.clone(),
        }
    }
}

/// Nodes in dependency order. All contribute to the last, which is the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    nodes: Vec<Node>,
}

impl Graph {
    /// Keeps the nodes that `result` depends on.
    fn pruned(mut nodes: Vec<Node>, result: NodeId) -> Self {
        let kept = dependencies(&nodes, result, |node| node.operands.clone());
        for node in &mut nodes {
            for operand in &mut node.operands {
                *operand = kept.partition_point(|id| id < operand);
            }
        }
        Self { nodes: kept.iter().map(|&id| nodes[id].clone()).collect() }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn result(&self) -> NodeId {
        self.nodes.len() - 1
    }

    /// `root` and what it needs when no further branch is taken, in dependency order.
    pub fn common_path(&self, root: NodeId) -> Vec<NodeId> {
        dependencies(&self.nodes, root, Node::eager_operands)
    }

    pub fn uses_fma(&self) -> bool {
        self.nodes.iter().any(|node| node.op == Op::Fma)
    }

    /// Identifies the graph together with `context`, in 32 hex digits.
    pub fn hash(&self, context: &str) -> String {
        let digest = Sha256::digest(format!("{context}\n{self}"));
        digest[..16].iter().fold(String::new(), |mut hex, byte| {
            let _ = write!(hex, "{byte:02x}");
            hex
        })
    }
}

fn dependencies(nodes: &[Node], root: NodeId, of: impl Fn(&Node) -> Vec<NodeId>) -> Vec<NodeId> {
    let mut needed = vec![false; root + 1];
    needed[root] = true;
    for id in (0..=root).rev() {
        if needed[id] {
            of(&nodes[id]).into_iter().for_each(|operand| needed[operand] = true);
        }
    }
    (0..=root).filter(|&id| needed[id]).collect()
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.nodes.iter().enumerate().try_for_each(|(id, Node { op, operands, ty })| {
            writeln!(f, "{id}: {ty} = {op} {operands:?}")
        })
    }
}
