//! A kernel's graph as an LLVM function of one or several scalars or vectors.

use ulpc_math::graph::{Graph, Node, NodeId, Op, Type};

use super::{Body, common_attributes, float_literal, lookup, quoted, rare, shaped, splat};
use crate::Target;
use crate::ffi::Shape;
use crate::target::VectorUnit;

/// Defines `name`, which takes `count` values of `shape` and returns as many, in a structure if
/// there are several. They share one test per guard, and their instructions alternate so that
/// each hides the others' latency. `attributes` go on `name` alone.
pub fn kernel(
    graph: &Graph,
    name: &str,
    (shape, count): (Shape, usize),
    target: &Target,
    attributes: &str,
) -> String {
    let mut emitter = Emitter::new(graph, name, shape, count, target);
    let mut text = emitter.define(graph.result(), name, attributes);
    for &root in &emitter.rare_roots {
        let name = rare_name(name, root);
        let mut definitions =
            Emitter::new(graph, &name, shape, 1, target).define(root, &name, "noinline");
        if count > 1 {
            definitions += &rare::mender(&name, shape, count, target);
        }
        text += &definitions.replace("\ndefine ", "\ndefine internal ");
    }
    text
}

fn rare_name(kernel: &str, root: NodeId) -> String {
    format!("{kernel}.rare{root}")
}

pub(super) fn element(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "i1",
        Type::I32 => "i32",
        Type::I64 => "i64",
        Type::F32 => "float",
        Type::F64 => "double",
    }
}

fn literal(ty: Type, bits: u64) -> String {
    match ty {
        Type::F32 => float_literal(f32::from_bits(bits as u32).into()),
        Type::F64 => float_literal(f64::from_bits(bits)),
        Type::I32 => (bits as i32).to_string(),
        Type::Bool | Type::I64 => (bits as i64).to_string(),
    }
}

struct Emitter<'a> {
    nodes: &'a [Node],
    name: &'a str,
    shape: Shape,
    count: usize,
    target: &'a Target,
    body: Body,
    tables: String,
    /// For each node that the current block can use, its `count` values.
    values: Vec<Option<Vec<String>>>,
    rare_roots: Vec<NodeId>,
}

impl<'a> Emitter<'a> {
    fn new(
        graph: &'a Graph,
        name: &'a str,
        shape: Shape,
        count: usize,
        target: &'a Target,
    ) -> Self {
        let (nodes, body, tables) = (graph.nodes(), Body::new(), String::new());
        let (values, rare_roots) = (vec![None; nodes.len()], Vec::new());
        Self { nodes, name, shape, count, target, body, tables, values, rare_roots }
    }

    fn define(&mut self, root: NodeId, name: &str, attributes: &str) -> String {
        let float = self.ty(Type::F32);
        if self.count > 1 && self.nodes.iter().any(|node| node.op == Op::Rare) {
            rare::reserve_buffer(&mut self.body, self.shape, self.count);
        }
        let results: Vec<_> = self.emit(root).iter().map(|y| self.fence(Type::F32, y)).collect();
        let parameters = vec![float.clone(); self.count];
        let (result_type, result) = match &results[..] {
            [only] => (float, only.clone()),
            several => {
                let tuple = format!("{{ {} }}", parameters.join(", "));
                let filled = several.iter().enumerate().fold("poison".into(), |so_far, (at, y)| {
                    self.body.value(format_args!("insertvalue {tuple} {so_far}, {float} {y}, {at}"))
                });
                (tuple, filled)
            }
        };
        self.body.statement(format_args!("ret {result_type} {result}"));
        let attributes =
            format!("{attributes} willreturn memory(none) {}", common_attributes(self.target));
        let body = std::mem::take(&mut self.body);
        std::mem::take(&mut self.tables) + &body.define(result_type, name, &parameters, &attributes)
    }

    fn ty(&self, ty: Type) -> String {
        shaped(element(ty), self.shape)
    }

    /// Stops later passes from fusing or reassociating across `value`, whatever their flags.
    fn fence(&mut self, ty: Type, value: &str) -> String {
        let ty = self.ty(ty);
        self.body.value(format_args!("call {ty} @llvm.arithmetic.fence({ty} {value})"))
    }

    /// Emits a node, and what it needs, unless the current block has them.
    fn emit(&mut self, id: NodeId) -> Vec<String> {
        if let Some(values) = &self.values[id] {
            return values.clone();
        }
        let node = &self.nodes[id];
        let values = match node.op {
            Op::Guard => self.guard(node),
            Op::Rare => self.rare(node),
            _ => {
                let operands: Vec<_> = node.operands.iter().map(|&id| self.emit(id)).collect();
                let of_part = |part: usize| operands.iter().map(|o| o[part].as_str()).collect();
                (0..self.count).map(|part| self.instruction(id, part, of_part(part))).collect()
            }
        };
        self.values[id] = Some(values.clone());
        values
    }

    fn instruction(&mut self, id: NodeId, part: usize, operands: Vec<&str>) -> String {
        let node = &self.nodes[id];
        let from = node.operands.first().map_or(node.ty, |&first| self.nodes[first].ty);
        let (ty, result, mask) = (self.ty(from), self.ty(node.ty), self.ty(Type::Bool));
        let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or_default());
        let binary = |float: &str, integer: &str| {
            format!("{} {ty} {a}, {b}", if from.is_float() { float } else { integer })
        };
        let constant = |bits: u64| splat(element(node.ty), literal(node.ty, bits), self.shape);
        let instruction = match &node.op {
            Op::Argument(_) => return self.fence(node.ty, &format!("%x{part}")),
            Op::Constant(bits) => return constant(*bits),
            Op::Mul => {
                let product = self.body.value(format_args!("fmul {ty} {a}, {b}"));
                return self.fence(node.ty, &product);
            }
            Op::Lookup(entries) => return self.lookup(id, part, entries, a),
            Op::Neg => format!("fneg {ty} {a}"),
            Op::Abs => format!("call {ty} @llvm.fabs({ty} {a})"),
            Op::Bitcast => format!("bitcast {ty} {a} to {result}"),
            Op::Convert => {
                let conversion = match (from, node.ty) {
                    (Type::F32, _) => "fpext",
                    (Type::F64, _) => "fptrunc",
                    (_, Type::F32 | Type::F64) => "sitofp",
                    _ => "trunc",
                };
                format!("{conversion} {ty} {a} to {result}")
            }
            Op::Add => binary("fadd", "add"),
            Op::Sub => binary("fsub", "sub"),
            Op::Div => format!("fdiv {ty} {a}, {b}"),
            Op::Fma => format!("call {ty} @llvm.fma({ty} {a}, {ty} {b}, {ty} {c})"),
            Op::AtMost | Op::AtLeast => {
                let order = if node.op == Op::AtMost { "olt" } else { "ogt" };
                let beyond = self.body.value(format_args!("fcmp {order} {ty} {b}, {a}"));
                format!("select {mask} {beyond}, {ty} {b}, {ty} {a}")
            }
            Op::And => format!("and {ty} {a}, {b}"),
            Op::Or => format!("or {ty} {a}, {b}"),
            Op::Xor => format!("xor {ty} {a}, {b}"),
            Op::ShiftLeft(count) => format!("shl {ty} {a}, {}", constant((*count).into())),
            Op::ShiftRight(count) => format!("lshr {ty} {a}, {}", constant((*count).into())),
            Op::Less => binary("fcmp olt", "icmp slt"),
            Op::LessUnsigned => format!("icmp ult {ty} {a}, {b}"),
            Op::Equal => binary("fcmp oeq", "icmp eq"),
            Op::Select => format!("select {mask} {a}, {result} {b}, {result} {c}"),
            Op::Guard | Op::Rare => unreachable!("`emit` gives these their own blocks"),
        };
        self.body.value(instruction)
    }

    fn lookup(&mut self, id: NodeId, part: usize, entries: &[u64], index: &str) -> String {
        let ty = self.nodes[id].ty;
        if let Shape::Vector(lanes) = self.shape
            && entries.len() <= self.target.vectors.register_table()
        {
            return lookup::in_registers(
                &mut self.body,
                self.target.vectors,
                lanes,
                ty,
                entries,
                index,
            );
        }
        // A node may be emitted again in another block, but its table is needed once.
        let table = format!("@{}", quoted(&format!("{}.table{id}", self.name)));
        if part == 0 && !self.tables.contains(&table) {
            let entries: Vec<_> = entries
                .iter()
                .map(|&bits| format!("{} {}", element(ty), literal(ty, bits)))
                .collect();
            self.tables += &format!(
                "{table} = private unnamed_addr constant [{} x {}] [{}]\n",
                entries.len(),
                element(ty),
                entries.join(", ")
            );
        }
        lookup::in_memory(&mut self.body, self.shape, ty, &table, entries.len(), index)
    }

    fn guard(&mut self, node: &Node) -> Vec<String> {
        let core = self.emit(node.operands[2]);
        let outside = self.in_any_part(node.operands[0]);
        self.branch(&outside, Likelihood::Sometimes, core, |this| this.emit(node.operands[1]))
    }

    fn rare(&mut self, node: &Node) -> Vec<String> {
        let (condition, root) = (node.operands[0], node.operands[1]);
        if !self.rare_roots.contains(&root) {
            self.rare_roots.push(root);
        }
        let callee = rare_name(self.name, root);
        let usual = self.emit(node.operands[2]);
        let needed = self.in_any_part(condition);
        self.branch(&needed, Likelihood::Seldom, usual.clone(), |this| {
            let conditions = this.emit(condition);
            rare::call(&mut this.body, this.shape, &callee, &conditions, &usual)
        })
    }

    /// A mask with a true lane if `condition` holds in any lane of any part.
    fn in_any_part(&mut self, condition: NodeId) -> String {
        let (node, mask) = (&self.nodes[condition], self.ty(Type::Bool));
        let masks = match node.op {
            Op::Or => node.operands.iter().map(|&side| self.in_any_part(side)).collect(),
            _ => match self.compare_extreme(condition) {
                Some(mask) => vec![mask],
                None => self.emit(condition),
            },
        };
        self.combine(masks, |a, b| format!("or {mask} {a}, {b}"))
    }

    /// Tests the parts against a constant by comparing only their extreme, which takes one
    /// instruction a part instead of two or three.
    fn compare_extreme(&mut self, condition: NodeId) -> Option<String> {
        let node = &self.nodes[condition];
        let sign = match node.op {
            Op::Less => 's',
            Op::LessUnsigned => 'u',
            _ => return None,
        };
        let is_constant =
            |side: usize| matches!(self.nodes[node.operands[side]].op, Op::Constant(_));
        let varying = [0, 1].into_iter().find(|&side| is_constant(1 - side))?;
        if self.nodes[node.operands[0]].ty != Type::I32 || self.target.vectors == VectorUnit::Sse2 {
            return None;
        }
        let (ty, extreme) = (self.ty(Type::I32), ["min", "max"][varying]);
        let mut sides = [0, 1].map(|side| self.emit(node.operands[side]));
        let parts = std::mem::take(&mut sides[varying]);
        sides[varying] =
            vec![self.combine(parts, |a, b| {
                format!("call {ty} @llvm.{sign}{extreme}({ty} {a}, {ty} {b})")
            })];
        Some(self.instruction(condition, 0, vec![&sides[0][0], &sides[1][0]]))
    }

    /// Folds `values` pairwise, as a balanced tree.
    fn combine(&mut self, mut values: Vec<String>, pair: impl Fn(&str, &str) -> String) -> String {
        while values.len() > 1 {
            let combined = self.body.value(pair(&values[0], &values[1]));
            values.drain(..2);
            values.push(combined);
        }
        values.remove(0)
    }

    /// The f32 values that `taken` emits if any lane of `mask` is true, else `otherwise`.
    fn branch(
        &mut self,
        mask: &str,
        likelihood: Likelihood,
        otherwise: Vec<String>,
        taken: impl FnOnce(&mut Self) -> Vec<String>,
    ) -> Vec<String> {
        let any = self.body.any_lane(mask, self.shape);
        let (arm, join) = (self.body.fresh("arm"), self.body.fresh("join"));
        let (before, known_before) = (self.body.block.clone(), self.values.clone());
        self.body.statement(format_args!(
            "br i1 {any}, label %{arm}, label %{join}, !prof !{{!\"branch_weights\", i32 1, i32 {}}}",
            likelihood as u32
        ));
        self.body.start_block(&arm);
        let results = taken(self);
        let arm_end = self.body.block.clone();
        self.body.statement(format_args!("br label %{join}"));
        self.body.start_block(&join);
        self.values = known_before;
        let ty = self.ty(Type::F32);
        let phi = |(taken, usual)| format!("phi {ty} [{taken}, %{arm_end}], [{usual}, %{before}]");
        results.iter().zip(&otherwise).map(|pair| self.body.value(phi(pair))).collect()
    }
}

/// The odds against a branch, which steer block layout and where registers are spilled.
#[derive(Clone, Copy)]
enum Likelihood {
    Sometimes = 8,
    Seldom = 2000,
}
