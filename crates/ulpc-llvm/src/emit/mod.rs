//! Writing LLVM IR as text: kernels, and the small functions that stand in for other operations.

pub mod helpers;
mod kernel;
mod lookup;
mod rare;

use std::fmt::{Display, Write};

pub use kernel::kernel;

use crate::Target;
use crate::ffi::Shape;

/// An LLVM type of `shape` with these elements.
pub fn shaped(element: impl Display, shape: Shape) -> String {
    match shape {
        Shape::Scalar => element.to_string(),
        Shape::Vector(lanes) => format!("<{lanes} x {element}>"),
        Shape::Scalable => unreachable!("scalable vectors are refused when they are found"),
    }
}

/// A constant of `shape` with `literal` in every lane.
fn splat(element: impl Display, literal: impl Display, shape: Shape) -> String {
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
    let [cpu, features] = [&target.cpu, &target.features].map(|text| quoted(text));
    format!("nounwind \"target-cpu\"={cpu} \"target-features\"={features}")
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
