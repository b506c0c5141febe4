//! A graph as an LLVM function of one or several scalars or vectors.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use ulpc_math::graph::{Graph, Node, NodeId, Op, Table, Type, Vendor};

use super::node::{element, literal};
use super::rare::Rare;
use super::{Body, Definition, lanes, lockstep, lookup, node, quoted, rare, rows, shaped};
use crate::ffi::Shape;
use crate::target::VectorUnit;

/// The longest rare path that a GPU inlines at every call.
const MOST_INLINED_NODES: usize = 1200;

/// The instructions of several vectors alternate, so that each hides the others' latency.
///
/// The rare paths and the tables of rows go to `shared`, as other definitions may need the same.
pub fn define(graph: &Graph, definition: &Definition, shared: &mut BTreeSet<String>) -> String {
    let mut emitter = Emitter::new(graph, definition);
    let text = emitter.define(graph.result());
    let Definition { count, target, .. } = *definition;
    for rare in emitter.rare_paths.values() {
        let Rare { graph, name, ports, own_shape: shape, .. } = rare;
        if !shared.iter().any(|text| heads_with(text, name)) {
            // A call on a GPU costs registers and a stack, even where it is not made.
            let is_inlined = target.gpu().is_some() && graph.nodes().len() <= MOST_INLINED_NODES;
            let attributes = if is_inlined { "alwaysinline" } else { "noinline" };
            let own =
                Definition { name, ports, shape: *shape, count: 1, attributes, ..*definition };
            let text = super::internal(&define(graph, &own, shared));
            shared.insert(text);
        }
        shared.extend((count > 1).then(|| super::internal(&rare.mender(count, target))));
    }
    shared.extend(emitter.rows.iter().map(|table| rows::define(table, target)));
    text
}

/// Whether `text` defines the function `name`, perhaps after its tables.
fn heads_with(text: &str, name: &str) -> bool {
    let head = text.lines().find(|line| line.starts_with("define "));
    head.is_some_and(|head| head.contains(&quoted(name)))
}

pub(super) struct Emitter<'a> {
    pub graph: &'a Graph,
    pub nodes: &'a [Node],
    pub definition: &'a Definition<'a>,
    pub shape: Shape,
    pub body: Body,
    tables: String,
    /// For each node that the current block can use, its value in each part.
    pub values: Vec<Option<Vec<String>>>,
    /// By the node that each computes.
    pub rare_paths: BTreeMap<NodeId, Rare>,
    rows: HashSet<&'a Table>,
    meetings: Vec<NodeId>,
}

impl<'a> Emitter<'a> {
    fn new(graph: &'a Graph, definition: &'a Definition<'a>) -> Self {
        let (nodes, body, tables) = (graph.nodes(), Body::new(), String::new());
        let (shape, values) = (definition.shape, vec![None; nodes.len()]);
        let meetings = lockstep::meetings(graph, definition);
        let (rare_paths, rows) = Default::default();
        Self { graph, nodes, definition, shape, body, tables, values, rare_paths, rows, meetings }
    }

    fn define(&mut self, root: NodeId) -> String {
        let Definition { count, ports, target, .. } = *self.definition;
        if count > 1 && self.graph.has_rare_path() {
            rare::reserve_buffer(&mut self.body, ports, self.shape, count);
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

    pub fn ty(&self, ty: Type) -> String {
        shaped(element(ty), self.shape)
    }

    /// Emits a node, and what it needs, unless the current block has them.
    pub fn emit(&mut self, id: NodeId) -> Vec<String> {
        if let Some(values) = &self.values[id] {
            return values.clone();
        }
        let node = &self.nodes[id];
        let values = match node.op {
            Op::Guard => self.guard(node),
            Op::Rare => self.rare(node),
            Op::Bitcast if self.would_flush(node.operands[0]) => {
                self.magnitude_bits(node.operands[0])
            }
            _ => {
                let operands: Vec<_> = node.operands.iter().map(|&id| self.emit(id)).collect();
                let of_part = |part: usize| operands.iter().map(|o| o[part].as_str()).collect();
                (0..self.definition.count)
                    .map(|part| self.instruction(id, part, of_part(part)))
                    .collect()
            }
        };
        let values = match self.meetings.contains(&id) {
            true => lockstep::meet(&mut self.body, &shaped(element(node.ty), self.shape), &values),
            false => values,
        };
        self.values[id] = Some(values.clone());
        values
    }

    /// Whether the node is an f32's magnitude that NVIDIA's instruction would flush.
    fn would_flush(&self, id: NodeId) -> bool {
        let (Node { op, ty, .. }, target) = (&self.nodes[id], self.definition.target);
        (op, *ty) == (&Op::Abs, Type::F32) && target.flushes && target.gpu() == Some(Vendor::Nvidia)
    }

    /// A GPU has one lane and one part.
    fn magnitude_bits(&mut self, magnitude: NodeId) -> Vec<String> {
        let x = self.emit(self.nodes[magnitude].operands[0]).remove(0);
        let bits = self.body.value(format_args!("bitcast float {x} to i32"));
        vec![self.body.value(format_args!("and i32 {bits}, {}", i32::MAX))]
    }

    pub fn instruction(&mut self, id: NodeId, part: usize, operands: Vec<&str>) -> String {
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
                // A spare lane may be poison, and would spoil a shared test or a table's index.
                let argument = self.body.value(format_args!(
                    "freeze {} {argument}",
                    shaped(element(node.ty), self.shape)
                ));
                node::fence(&mut self.body, node.ty, self.shape, &argument, target)
            }
            Op::Lookup(entries) => self.lookup(id, entries, operands[0]),
            Op::Column(table, column) => {
                self.rows.insert(table);
                rows::entry(&mut self.body, (table, *column), operands[0], self.shape, target)
            }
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
        let space = rows::address_space(target);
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
}
