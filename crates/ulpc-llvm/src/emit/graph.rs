//! A graph as an LLVM function of one or several scalars or vectors.

use ulpc_math::graph::{Graph, Node, NodeId, Op, Type};

use super::node::{element, literal};
use super::{Body, Definition, lanes, lookup, node, quoted, rare, shaped};
use crate::ffi::Shape;
use crate::target::VectorUnit;

/// Several vectors share one test per guard, and their instructions alternate so that each hides
/// the others' latency.
pub fn define(graph: &Graph, definition: &Definition) -> String {
    let mut emitter = Emitter::new(graph, definition);
    let mut text = emitter.define(graph.result());
    let Definition { shape, count, target, .. } = *definition;
    for &root in &emitter.rare_roots {
        let name = &rare_name(definition.name, root);
        // A call on a GPU costs registers and a stack, even where it is not made.
        let attributes = if target.gpu().is_some() { "alwaysinline" } else { "noinline" };
        let mut definitions =
            Emitter::new(graph, &Definition { name, count: 1, attributes, ..*definition })
                .define(root);
        if count > 1 {
            definitions += &rare::mender(name, shape, count, target);
        }
        text += &super::internal(&definitions);
    }
    text
}

fn rare_name(kernel: &str, root: NodeId) -> String {
    format!("{kernel}.rare{root}")
}

struct Emitter<'a> {
    nodes: &'a [Node],
    definition: &'a Definition<'a>,
    shape: Shape,
    body: Body,
    tables: String,
    /// For each node that the current block can use, its value in each part.
    values: Vec<Option<Vec<String>>>,
    rare_roots: Vec<NodeId>,
}

impl<'a> Emitter<'a> {
    fn new(graph: &'a Graph, definition: &'a Definition<'a>) -> Self {
        let (nodes, body, tables) = (graph.nodes(), Body::new(), String::new());
        let (values, rare_roots) = (vec![None; nodes.len()], Vec::new());
        Self { nodes, definition, shape: definition.shape, body, tables, values, rare_roots }
    }

    fn define(&mut self, root: NodeId) -> String {
        let Definition { count, ports, target, .. } = *self.definition;
        if count > 1 && self.nodes.iter().any(|node| node.op == Op::Rare) {
            rare::reserve_buffer(&mut self.body, self.shape, count);
        }
        let ty = self.nodes[root].ty;
        let results = self.emit(root);
        let gives_avx2_bytes = (ty, ports.result.as_str(), self.shape, target.vectors)
            == (Type::I32, "i8", Shape::Vector(8), VectorUnit::Avx2);
        let leave = |body: &mut Body, result: &String| {
            let sealed = node::fence(body, ty, self.shape, result, target);
            node::reinterpret(body, self.shape, &sealed, element(ty), &ports.result)
        };
        let results = match results[..].try_into() {
            Ok(four) if gives_avx2_bytes => lanes::pack_bytes(&mut self.body, four),
            _ => results.iter().map(|result| leave(&mut self.body, result)).collect(),
        };
        std::mem::take(&mut self.tables)
            + &self.definition.finish(std::mem::take(&mut self.body), results)
    }

    fn ty(&self, ty: Type) -> String {
        shaped(element(ty), self.shape)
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
                (0..self.definition.count)
                    .map(|part| self.instruction(id, part, of_part(part)))
                    .collect()
            }
        };
        self.values[id] = Some(values.clone());
        values
    }

    fn instruction(&mut self, id: NodeId, part: usize, operands: Vec<&str>) -> String {
        let (node, Definition { ports, target, .. }) = (&self.nodes[id], self.definition);
        match &node.op {
            Op::Argument(position) => {
                let parameter = format!("%x{}", part * ports.parameters.len() + position);
                let port = &ports.parameters[*position];
                let argument = node::reinterpret(
                    &mut self.body,
                    self.shape,
                    &parameter,
                    port,
                    element(node.ty),
                );
                node::fence(&mut self.body, node.ty, self.shape, &argument, target)
            }
            Op::Lookup(entries) => self.lookup(id, entries, operands[0]),
            _ => node::emit(&mut self.body, self.nodes, id, &operands, self.shape, target),
        }
    }

    fn lookup(&mut self, id: NodeId, entries: &[u64], index: &str) -> String {
        let (ty, target) = (self.nodes[id].ty, self.definition.target);
        if self.shape != Shape::Scalar && entries.len() <= target.vectors.register_table() {
            return lookup::in_registers(
                &mut self.body,
                target.vectors,
                self.shape.lanes(),
                ty,
                entries,
                index,
            );
        }
        // A GPU's constant memory serves one address at a time, and its global memory many.
        let space = usize::from(target.gpu().is_some());
        // A node may be emitted again in another part or block, but its table is needed once.
        let table = format!("@{}", quoted(&format!("{}.table{id}", self.definition.name)));
        if !self.tables.contains(&table) {
            let entries: Vec<_> = entries
                .iter()
                .map(|&bits| format!("{} {}", element(ty), literal(ty, bits)))
                .collect();
            self.tables += &format!(
                "{table} = private unnamed_addr addrspace({space}) constant [{} x {}] [{}]\n",
                entries.len(),
                element(ty),
                entries.join(", ")
            );
        }
        lookup::in_memory(&mut self.body, self.shape, ty, (&table, space), entries.len(), index)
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
        let callee = rare_name(self.definition.name, root);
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
        if self.nodes[node.operands[0]].ty != Type::I32
            || self.definition.target.vectors == VectorUnit::Sse2
        {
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
