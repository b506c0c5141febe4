//! A graph's guards and rare paths, whose tests the vectors in flight share.

use std::collections::BTreeSet;

use ulpc_math::graph::{Node, NodeId, Op, Type};

use super::graph::Emitter;
use super::node::element;
use super::rare::Rare;
use super::{Body, Definition, lanes, shaped};
use crate::ffi::Shape;
use crate::target::VectorUnit;

/// A kernel as short as this has registers to spare.
const TINY_CYCLES: f64 = 3.3;

impl Emitter<'_> {
    /// A short test goes first, so that the core's side keeps nothing alive for the edges. Else the
    /// core does: it is tiny, or the test needs much of it, or another kernel will reuse it.
    pub(super) fn guard(&mut self, node: &Node) -> Vec<String> {
        let [outside, edge, core] = [0, 1, 2].map(|operand| node.operands[operand]);
        let Definition { count, shares_steps, target, .. } = *self.definition;
        let is_tiny =
            target.capabilities().cost(self.graph).is_some_and(|cycles| cycles < TINY_CYCLES);
        let tests_first = count > 1 && !shares_steps && !is_tiny && self.graph.has_short_guard();
        if !tests_first {
            self.emit(core);
        }
        let is_argument = |id: &NodeId| matches!(self.nodes[*id].op, Op::Argument(_));
        let mut kept = Vec::from_iter((0..self.nodes.len()).filter(is_argument));
        if !tests_first {
            kept.extend(self.tested_by(outside).into_iter().chain([core]));
        }
        let outside = self.in_any_part(outside);
        let edge = |this: &mut Self| {
            this.start_from(&kept);
            this.emit(core);
            this.emit(edge)
        };
        self.branch(node.ty, &outside, Likelihood::Sometimes, edge, |this| this.emit(core))
    }

    /// Starts a side of a branch afresh from the nodes in `kept`. They are disguised, or LLVM would
    /// share what follows from them with the other side, and run out of registers for it.
    fn start_from(&mut self, kept: &[NodeId]) {
        let Definition { shape, count, target, .. } = *self.definition;
        if count == 1 {
            return;
        }
        let register = if target.has("neon") { 'w' } else { 'x' };
        for (id, (node, values)) in self.nodes.iter().zip(&mut self.values).enumerate() {
            if !kept.contains(&id) {
                *values = None;
            } else if shape.lanes() * node.ty.bits() as usize == target.vectors.lanes() * 32 {
                let ty = shaped(element(node.ty), shape);
                for value in values.iter_mut().flatten() {
                    *value = self.body.value(format_args!(
                        "call {ty} asm \"\", \"={register},0\"({ty} {value}) memory(none) nounwind willreturn"
                    ));
                }
            }
        }
    }

    /// The nearest nodes from which `id` follows by tests and integer steps alone.
    fn tested_by(&self, id: NodeId) -> Vec<NodeId> {
        let node = &self.nodes[id];
        match node.op {
            Op::Constant(_) => Vec::new(),
            Op::Argument(_) => vec![id],
            _ if node.ty.is_float() && !matches!(node.op, Op::Abs | Op::Neg | Op::Bitcast) => {
                vec![id]
            }
            _ => node.operands.iter().flat_map(|&operand| self.tested_by(operand)).collect(),
        }
    }

    pub(super) fn rare(&mut self, node: &Node) -> Vec<String> {
        let (condition, root) = (node.operands[0], node.operands[1]);
        self.rare_paths
            .entry(root)
            .or_insert_with(|| Rare::new(self.graph.up_to(root), self.definition));
        let needed = self.in_any_part(condition);
        let usual = self.emit(node.operands[2]);
        let mend = |this: &mut Self| {
            this.start_from(&this.tested_by(condition));
            let conditions = this.emit(condition);
            this.rare_paths[&root].call(&mut this.body, &conditions, &usual)
        };
        self.branch(node.ty, &needed, Likelihood::Seldom, mend, |_| usual.clone())
    }

    /// A mask with a true lane if `condition` holds in any lane of any part.
    fn in_any_part(&mut self, condition: NodeId) -> String {
        let (node, mask) = (&self.nodes[condition], self.ty(Type::Bool));
        // Two tests of the same operands are one instruction.
        let operands = |side: usize| BTreeSet::from_iter(&self.nodes[node.operands[side]].operands);
        let masks = match node.op {
            Op::Or if operands(0) == operands(1) => self.emit(condition),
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
        let (tested, limit) = (node.operands[varying], &self.nodes[node.operands[1 - varying]]);
        let words = match (limit.ty, &limit.op) {
            _ if self.definition.target.vectors == VectorUnit::Sse2 => return None,
            (Type::I32, _) => 1,
            // With such a low word, the high words alone decide.
            (Type::I64, &Op::Constant(bits))
                if bits as u32 == [0, u32::MAX][varying] && self.definition.count > 1 =>
            {
                2
            }
            _ => return None,
        };
        let (own, extreme) = (self.ty(limit.ty), ["min", "max"][varying]);
        let ty =
            if words == 1 { own.clone() } else { format!("<{} x i32>", 2 * self.shape.lanes()) };
        let cast = |body: &mut Body, value: String, [from, to]: [&str; 2]| match from == to {
            true => value,
            false => body.value(format_args!("bitcast {from} {value} to {to}")),
        };
        let parts = self.in_any_order(tested).unwrap_or_else(|| self.emit(tested));
        let parts = parts.into_iter().map(|part| cast(&mut self.body, part, [&own, &ty])).collect();
        let found = self
            .combine(parts, |a, b| format!("call {ty} @llvm.{sign}{extreme}({ty} {a}, {ty} {b})"));
        let mut sides = [(); 2].map(|()| self.emit(node.operands[1 - varying]));
        sides[varying] = vec![cast(&mut self.body, found, [&ty, &own])];
        Some(self.instruction(condition, 0, vec![&sides[0][0], &sides[1][0]]))
    }

    /// The values of a node that is made of constants and the low words of f64 lanes, with the
    /// lanes shuffled. AVX2 gathers those words in one step, and needs a slow one to sort them.
    fn in_any_order(&mut self, id: NodeId) -> Option<Vec<String>> {
        let (node, fits) = (&self.nodes[id], (self.definition.target.vectors, self.shape));
        let (&first, rest) =
            node.operands.split_first().filter(|_| fits == (VectorUnit::Avx2, Shape::Vector(8)))?;
        if (&node.op, self.nodes[first].ty) == (&Op::Convert, Type::I64) {
            return Some(
                self.emit(first)
                    .iter()
                    .map(|wide| lanes::low_words(&mut self.body, wide))
                    .collect(),
            );
        }
        let is_constant = |&operand: &NodeId| matches!(self.nodes[operand].op, Op::Constant(_));
        if !matches!(node.op, Op::Add | Op::ShiftLeft(_)) || !rest.iter().all(is_constant) {
            return None;
        }
        let constants = Vec::from_iter(rest.iter().map(|&operand| self.emit(operand).remove(0)));
        let parts = self.in_any_order(first)?;
        let step = |part| {
            self.instruction(
                id,
                0,
                [part].into_iter().chain(&constants).map(String::as_str).collect(),
            )
        };
        Some(parts.iter().map(step).collect())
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

    /// The values that `taken` emits if any lane of `mask` is true, else those of `otherwise`.
    fn branch(
        &mut self,
        ty: Type,
        mask: &str,
        likelihood: Likelihood,
        taken: impl Fn(&mut Self) -> Vec<String>,
        otherwise: impl Fn(&mut Self) -> Vec<String>,
    ) -> Vec<String> {
        let any = self.body.any_lane(mask, self.shape);
        let [arm, usual, join] = ["arm", "usual", "join"].map(|label| self.body.fresh(label));
        self.body.statement(format_args!(
            "br i1 {any}, label %{arm}, label %{usual}, !prof !{{!\"branch_weights\", i32 1, i32 {}}}",
            likelihood as u32
        ));
        let mut side = |label: &str, emit: &dyn Fn(&mut Self) -> Vec<String>| {
            let known_before = self.values.clone();
            self.body.start_block(label);
            let values = emit(self);
            self.body.statement(format_args!("br label %{join}"));
            self.values = known_before;
            Vec::from_iter(values.iter().map(|value| format!("[{value}, %{}]", self.body.block)))
        };
        let (usual, taken) = (side(&usual, &otherwise), side(&arm, &taken));
        self.body.start_block(&join);
        let ty = self.ty(ty);
        usual
            .iter()
            .zip(taken)
            .map(|(a, b)| self.body.value(format_args!("phi {ty} {a}, {b}")))
            .collect()
    }
}

/// The odds against a branch, which steer block layout and where registers are spilled.
#[derive(Clone, Copy)]
enum Likelihood {
    Sometimes = 8,
    Seldom = 2000,
}
