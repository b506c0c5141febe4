//! Writing LLVM IR as text: graphs, calls of libraries, and the small functions around them.

mod array;
mod branches;
mod graph;
pub mod helpers;
pub mod lanes;
mod lockstep;
mod lookup;
mod node;
pub mod packing;
mod rare;
mod rows;
mod symbols;
pub mod wide;

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use ulpc_math::graph::Graph;
use ulpc_math::library::Symbol;

pub use symbols::ptx_instruction;

pub use array::array_loop;

use crate::Target;
use crate::denormals::{DENORMALS_F32, FLUSH};
use crate::ffi::{Shape, Type};

/// Something that computes one lane's result from that lane's arguments.
#[derive(Debug)]
pub enum Code {
    Graph(Graph),
    Symbols(Vec<Symbol>),
    /// A symbol that gives a sine and a cosine. The result is a structure of the two.
    SineAndCosine(Symbol),
}

/// The element types, as IR spells them, of a function's result and parameters.
#[derive(Clone, Debug)]
pub struct Ports {
    pub result: String,
    pub parameters: Vec<String>,
}

impl Ports {
    pub fn of(result: Type, parameters: &[Type]) -> Self {
        let element = |ty: &Type| ty.scalar().to_string();
        Self { result: element(&result), parameters: parameters.iter().map(element).collect() }
    }

    pub fn uniform(element: &str, count: usize) -> Self {
        Self { result: element.into(), parameters: vec![element.into(); count] }
    }
}

/// A function that takes `count` sets of arguments of `shape`, and returns as many results, in a
/// structure if there are several.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub name: &'a str,
    pub ports: &'a Ports,
    pub shape: Shape,
    /// Above 1 only for a graph.
    pub count: usize,
    /// Whether another kernel takes the same arguments, and may have steps in common with this.
    pub shares_steps: bool,
    pub target: &'a Target,
    pub attributes: &'a str,
}

impl Definition<'_> {
    /// What the text refers to, and others may too, is added to `declarations`.
    pub fn of(&self, code: &Code, declarations: &mut BTreeSet<String>) -> String {
        match code {
            Code::Graph(_) | Code::Symbols(_) if wide::is_wide(self) => {
                wide::define(code, self, declarations)
            }
            Code::Graph(graph) if self.target.gpu().is_some() && self.shape != Shape::Scalar => {
                self.lane_by_lane(graph, declarations)
            }
            Code::Graph(graph) => graph::define(graph, self, declarations),
            Code::Symbols(symbols) => symbols::define(symbols, self, declarations),
            Code::SineAndCosine(symbol) => symbols::define_sincos(symbol, self, declarations),
        }
    }

    fn lane_by_lane(&self, graph: &Graph, declarations: &mut BTreeSet<String>) -> String {
        let name = &format!("{}.lane", self.name);
        let lane = graph::define(
            graph,
            &Definition { name, shape: Shape::Scalar, attributes: "alwaysinline", ..*self },
            declarations,
        );
        let mut body = Body::new();
        let result = lanes::in_chunks(
            &mut body,
            self.ports,
            (self.shape, 1),
            &self.arguments(),
            |body, arguments| {
                body.call(&self.ports.result, name, &self.ports.parameters, &arguments)
            },
        );
        internal(&lane) + &self.finish(body, vec![result])
    }

    fn arguments(&self) -> Vec<String> {
        (0..self.ports.parameters.len()).map(|index| format!("%x{index}")).collect()
    }

    /// Returns `results` from `body`, and gives the whole text.
    fn finish(&self, mut body: Body, results: Vec<String>) -> String {
        let each = shaped(&self.ports.result, self.shape);
        let (ty, result) = match &results[..] {
            [only] => (each, only.clone()),
            several => body.tuple(&each, several),
        };
        body.statement(format_args!("ret {ty} {result}"));
        let one_set = self.ports.parameters.iter().map(|element| shaped(element, self.shape));
        let parameters: Vec<_> = std::iter::repeat_n(one_set, self.count).flatten().collect();
        let attributes = format!(
            "{} willreturn memory(none) {}",
            self.attributes,
            common_attributes(self.target)
        );
        body.define(ty, self.name, &parameters, &attributes)
    }
}

/// The same definitions, with internal linkage.
fn internal(definitions: &str) -> String {
    definitions
        .replace("\ndefine internal ", "\ndefine ")
        .replace("\ndefine ", "\ndefine internal ")
}

/// For f16, bf16, f32 or f64.
pub fn ir_type(format: ulpc_math::Format) -> &'static str {
    use ulpc_math::Format::*;
    match format {
        F16 => "half",
        Bf16 => "bfloat",
        F32 => "float",
        _ => "double",
    }
}

/// An LLVM type of `shape` with these elements.
pub fn shaped(element: impl Display, shape: Shape) -> String {
    match shape {
        Shape::Scalar => element.to_string(),
        Shape::Vector(lanes) => format!("<{lanes} x {element}>"),
        Shape::Scalable => unreachable!("scalable vectors are refused when they are found"),
    }
}

/// A constant of `shape` with `literal` in every lane.
pub fn splat(element: impl Display, literal: impl Display, shape: Shape) -> String {
    match shape {
        Shape::Scalar => literal.to_string(),
        _ => format!("splat ({element} {literal})"),
    }
}

/// LLVM writes a constant of any float type as the bits of the equal f64.
fn float_literal(value: f64) -> String {
    format!("0x{:016X}", value.to_bits())
}

/// `text` as an LLVM string literal.
pub fn quoted(text: &str) -> String {
    let escaped = text.bytes().fold(String::new(), |mut escaped, byte| {
        let _ = match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => write!(escaped, "{}", char::from(byte)),
            _ => write!(escaped, "\\{byte:02X}"),
        };
        escaped
    });
    format!("\"{escaped}\"")
}

/// Those of every function of a kernel. Caller and callee must agree on the CPU, which decides
/// how vectors are passed.
fn common_attributes(target: &Target) -> String {
    let denormals = if target.flushes {
        format!("{}={}", quoted(DENORMALS_F32), quoted(FLUSH))
    } else {
        String::new()
    };
    format!("nounwind {} {denormals}", target.function_attributes())
}

/// The text of one function's blocks.
#[derive(Default)]
pub struct Body {
    text: String,
    names_used: usize,
    block: String,
}

impl Body {
    pub fn new() -> Self {
        let mut body = Self::default();
        body.start_block("entry");
        body
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names_used += 1;
        format!("{prefix}{}", self.names_used)
    }

    pub fn start_block(&mut self, label: &str) {
        self.block = label.to_owned();
        let _ = writeln!(self.text, "{label}:");
    }

    /// Adds an instruction that has no result.
    pub fn statement(&mut self, instruction: impl Display) {
        let _ = writeln!(self.text, "  {instruction}");
    }

    /// Adds an instruction, and gives the name of its result.
    pub fn value(&mut self, instruction: impl Display) -> String {
        let name = self.fresh("%v");
        self.statement(format_args!("{name} = {instruction}"));
        name
    }

    pub fn call(
        &mut self,
        result: impl Display,
        name: &str,
        types: &[impl Display],
        arguments: &[String],
    ) -> String {
        let typed: Vec<_> =
            types.iter().zip(arguments).map(|(ty, argument)| format!("{ty} {argument}")).collect();
        self.value(format_args!("call {result} @{}({})", quoted(name), typed.join(", ")))
    }

    /// The type and the value of a structure of `fields`, which are all of type `each`.
    pub fn tuple(&mut self, each: impl Display, fields: &[String]) -> (String, String) {
        let ty = format!("{{ {} }}", vec![each.to_string(); fields.len()].join(", "));
        let filled = fields.iter().enumerate().fold("poison".into(), |so_far, (at, field)| {
            self.value(format_args!("insertvalue {ty} {so_far}, {each} {field}, {at}"))
        });
        (ty, filled)
    }

    /// Runs the one block that `fill` writes, with `%at` from 0 to below `end`, at least once.
    fn counted_loop(&mut self, step: usize, end: impl Display, fill: impl FnOnce(&mut Self)) {
        self.statement("br label %loop");
        self.start_block("loop");
        self.statement("%at = phi i64 [0, %entry], [%next, %loop]");
        fill(self);
        self.statement(format_args!("%next = add i64 %at, {step}"));
        let more = self.value(format_args!("icmp ult i64 %next, {end}"));
        self.statement(format_args!("br i1 {more}, label %loop, label %done"));
        self.start_block("done");
    }

    /// Whether any lane of `condition` is true.
    fn any_lane(&mut self, condition: &str, shape: Shape) -> String {
        match shape {
            Shape::Scalar => condition.to_owned(),
            _ => self.value(format_args!(
                "call i1 @llvm.vector.reduce.or({} {condition})",
                shaped("i1", shape)
            )),
        }
    }

    /// The whole definition. Its parameters are `%x0`, `%x1` and so on.
    pub fn define(
        self,
        result: impl Display,
        name: &str,
        parameters: &[impl Display],
        attributes: &str,
    ) -> String {
        let parameters: Vec<_> =
            parameters.iter().enumerate().map(|(index, ty)| format!("{ty} %x{index}")).collect();
        let (name, parameters) = (quoted(name), parameters.join(", "));
        format!("\ndefine {result} @{name}({parameters}) {attributes} {{\n{}}}\n", self.text)
    }
}
