//! Calling a kernel's rare path.
//!
//! A call clobbers every vector register, and values that live across one get spilled on the
//! common path too. So several vectors go through a buffer, to one call that mends them in place.

use ulpc_math::graph::Graph;

use super::lanes::in_chunks;
use super::node::element;
use super::{Body, Definition, Ports, common_attributes, quoted, shaped};
use crate::Target;
use crate::ffi::Shape;

/// A rare path's function, which takes one set of the kernel's arguments.
pub struct Rare {
    pub graph: Graph,
    /// The same in every kernel that can share the function.
    pub name: String,
    pub ports: Ports,
    pub own_shape: Shape,
    /// That of the caller.
    shape: Shape,
}

/// The buffer holds, for each vector, its arguments, its mask and its result. Any of them fits a
/// slot of this type.
const SLOT: &str = "double";

/// Must be called in the entry block of a function that takes several vectors.
pub fn reserve_buffer(body: &mut Body, ports: &Ports, shape: Shape, count: usize) {
    let slots = (ports.parameters.len() + 2) * count;
    body.statement(format_args!("%buffer = alloca {}, i32 {slots}, align 16", shaped(SLOT, shape)));
}

impl Rare {
    pub fn new(graph: Graph, Definition { ports, shape, target, .. }: &Definition) -> Self {
        let result = element(graph.result_type()).into();
        let ports = Ports { result, parameters: ports.parameters.clone() };
        // Those for f64 are long, so one width serves every caller.
        let own_shape = match graph.lane_bits() {
            64 => Shape::of_lanes(target.vectors.lanes().div_ceil(2)),
            _ => *shape,
        };
        let hash = graph.hash(&format!("{ports:?} {}", common_attributes(target)));
        let name = format!("ulpc.rare.{}.v{}", &hash[..16], own_shape.lanes());
        Self { graph, name, ports, own_shape, shape: *shape }
    }

    /// What one vector has in the buffer.
    fn types(&self) -> Vec<String> {
        let elements = self.ports.parameters.iter().map(String::as_str);
        elements.chain(["i32", &self.ports.result]).map(|ty| shaped(ty, self.shape)).collect()
    }

    /// The pointer operand for one slot of the buffer.
    fn slot(&self, body: &mut Body, buffer: &str, index: impl std::fmt::Display) -> String {
        let ty = shaped(SLOT, self.shape);
        format!(
            "ptr {}, align 4",
            body.value(format_args!("getelementptr {ty}, ptr {buffer}, i64 {index}"))
        )
    }

    /// `usual`, with the lanes in `masks` replaced by what the rare path gives for the arguments.
    pub fn call(&self, body: &mut Body, masks: &[String], usual: &[String]) -> Vec<String> {
        let (types, arity) = (self.types(), self.ports.parameters.len());
        let arguments = |part: usize| (0..arity).map(move |at| format!("%x{}", part * arity + at));
        if let ([mask], [usual]) = (masks, usual) {
            return vec![self.mend(body, &Vec::from_iter(arguments(0)), mask, usual)];
        }
        for (part, (mask, usual)) in masks.iter().zip(usual).enumerate() {
            let bools = shaped("i1", self.shape);
            let mask = body.value(format_args!("sext {bools} {mask} to {}", types[arity]));
            for (offset, value) in arguments(part).chain([mask, usual.clone()]).enumerate() {
                let slot = self.slot(body, "%buffer", types.len() * part + offset);
                body.statement(format_args!("store {} {value}, {slot}", types[offset]));
            }
        }
        body.statement(format_args!(
            "call void @{}(ptr %buffer)",
            quoted(&self.mender_name(usual.len()))
        ));
        let reload = |part: usize| {
            let slot = self.slot(body, "%buffer", types.len() * part + arity + 1);
            body.value(format_args!("load {}, {slot}", types[arity + 1]))
        };
        (0..usual.len()).map(reload).collect()
    }

    fn mend(&self, body: &mut Body, arguments: &[String], mask: &str, usual: &str) -> String {
        let (ty, bools) = (shaped(&self.ports.result, self.shape), shaped("i1", self.shape));
        let own = |element: &String| shaped(element, self.own_shape);
        let (own_result, own_types) =
            (own(&self.ports.result), Vec::from_iter(self.ports.parameters.iter().map(own)));
        let widths = (self.shape, self.own_shape.lanes());
        let result = in_chunks(body, &self.ports, widths, arguments, |body, arguments| {
            body.call(&own_result, &self.name, &own_types, &arguments)
        });
        body.value(format_args!("select {bools} {mask}, {ty} {result}, {ty} {usual}"))
    }

    fn mender_name(&self, count: usize) -> String {
        format!("{}.each{count}x{}", self.name, self.shape.lanes())
    }

    /// Defines the function that runs the rare path on each of the buffer's vectors that needs it.
    pub fn mender(&self, count: usize, target: &Target) -> String {
        let (mut body, types, arity) = (Body::new(), self.types(), self.ports.parameters.len());
        body.statement("br label %test");
        body.start_block("test");
        body.statement("%first = phi i64 [0, %entry], [%following, %next]");
        let slots = Vec::from_iter((0..types.len()).map(|offset| {
            let index = body.value(format_args!("add i64 %first, {offset}"));
            self.slot(&mut body, "%x0", index)
        }));
        let load = |body: &mut Body, at: usize| {
            body.value(format_args!("load {}, {}", types[at], slots[at]))
        };
        let mask = load(&mut body, arity);
        let mask = body.value(format_args!("icmp slt {} {mask}, zeroinitializer", types[arity]));
        let any = body.any_lane(&mask, self.shape);
        body.statement(format_args!("br i1 {any}, label %mend, label %next"));

        body.start_block("mend");
        let arguments = Vec::from_iter((0..arity).map(|at| load(&mut body, at)));
        let usual = load(&mut body, arity + 1);
        let mended = self.mend(&mut body, &arguments, &mask, &usual);
        body.statement(format_args!("store {} {mended}, {}", types[arity + 1], slots[arity + 1]));
        body.statement("br label %next");

        body.start_block("next");
        body.statement(format_args!("%following = add i64 %first, {}", types.len()));
        let more = body.value(format_args!("icmp ult i64 %following, {}", types.len() * count));
        body.statement(format_args!("br i1 {more}, label %test, label %done"));
        body.start_block("done");
        body.statement("ret void");
        let attributes =
            format!("noinline willreturn memory(argmem: readwrite) {}", common_attributes(target));
        body.define("void", &self.mender_name(count), &["ptr"], &attributes)
    }
}
