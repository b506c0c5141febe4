//! A loop that applies one function to arrays, as machine code in this process.

use std::sync::Arc;

use ulpc_math::{Format, Operation};

use crate::emit::{Body, Ports, array_loop, ir_type, shaped, splat};
use crate::ffi::{Address, ArrayFunction, Jit, Shape};
use crate::{Error, Input, InputForm, Options, OutputForm, Row, Target, compile};

/// Its arrays hold f64 for an f64 function and else f32, and i32 for the exponents of `powi`.
#[derive(Clone, Copy)]
pub struct Caller {
    pub operation: Operation,
    pub format: Format,
}

impl Caller {
    /// The scalar loop that a user would write, through the whole compiler, and what it chose.
    pub fn of_kernel(self, options: &Options) -> Result<(ArrayFunction, Row), Error> {
        let name = format!("@llvm.fpbuiltin.{}.{}", self.operation, self.format);
        let (function, mut rows) = self.load(&name, 1, options)?;
        rows.retain(|row| row.operation == self.operation.to_string());
        Ok((function, rows.remove(0)))
    }

    /// Calls a function of vectors, or of scalars if `lanes` is 1.
    pub fn of_address(self, address: Address, lanes: usize) -> Result<ArrayFunction, Error> {
        let callee = format!("inttoptr (i64 {} to ptr)", address.0);
        Ok(self.load(&callee, lanes, &Options::new(OutputForm::O))?.0)
    }

    fn load(
        self,
        callee: &str,
        lanes: usize,
        options: &Options,
    ) -> Result<(ArrayFunction, Vec<Row>), Error> {
        let target = options.target.clone().map_or_else(Target::native, Ok)?;
        if !target.runs_here() {
            return Err(Error(format!("this machine cannot run code for {}", target.name())));
        }
        let (stored, size) = if self.format == Format::F64 { ("double", 8) } else { ("float", 4) };
        let mut ports = Ports::uniform(stored, self.operation.arity());
        let mut sizes = vec![size; self.operation.arity() + 1];
        if self.operation == Operation::Powi {
            (ports.parameters[1], sizes[1]) = ("i32".into(), 4);
        }
        let shape = if lanes > 1 { Shape::Vector(lanes) } else { Shape::Scalar };
        let text =
            self.one_call(callee, &ports, shape) + &array_loop("loop", ("one", &ports, shape, 1));
        let input =
            Input { name: "the loop".into(), form: InputForm::Ll, bytes: text.into(), path: None };
        let options = Options { output: OutputForm::O, target: Some(target), ..options.clone() };
        let compiled = compile(&input, &options).map_err(Error::without_place)?;
        let function = Jit::load(&compiled.output)
            .and_then(|jit| Arc::new(jit).array_function("loop", lanes, sizes));
        Ok((function.map_err(Error)?, compiled.report))
    }

    fn one_call(self, callee: &str, ports: &Ports, shape: Shape) -> String {
        let own = ir_type(self.format);
        let [own, stored, wide, narrow] =
            [own, &ports.result, "i32", "i16"].map(|element| shaped(element, shape));
        let (mut body, sixteen) = (Body::new(), splat("i32", 16, shape));
        // A bf16 goes by its bits, as a contract might flush its subnormals in a conversion.
        let (inward, outward) = match self.format {
            Format::F16 => (
                vec![format!("fptrunc {stored} $ to {own}")],
                vec![format!("fpext {own} $ to {stored}")],
            ),
            Format::Bf16 => (
                vec![
                    format!("bitcast {stored} $ to {wide}"),
                    format!("lshr {wide} $, {sixteen}"),
                    format!("trunc {wide} $ to {narrow}"),
                    format!("bitcast {narrow} $ to {own}"),
                ],
                vec![
                    format!("bitcast {own} $ to {narrow}"),
                    format!("zext {narrow} $ to {wide}"),
                    format!("shl {wide} $, {sixteen}"),
                    format!("bitcast {wide} $ to {stored}"),
                ],
            ),
            _ => Default::default(),
        };
        let through = |body: &mut Body, steps: &[String], value: String| {
            steps.iter().fold(value, |value, step| body.value(step.replace('$', &value)))
        };
        let types = Vec::from_iter(ports.parameters.iter().map(|element| shaped(element, shape)));
        let argument = |(at, ty): (usize, &String)| match *ty == stored {
            true => (own.clone(), through(&mut body, &inward, format!("%x{at}"))),
            false => (ty.clone(), format!("%x{at}")),
        };
        let (passed, values): (Vec<_>, Vec<_>) = types.iter().enumerate().map(argument).unzip();
        let arguments =
            Vec::from_iter(passed.iter().zip(values).map(|(ty, value)| format!("{ty} {value}")));
        let result = body.value(format_args!("call {own} {callee}({})", arguments.join(", ")));
        let result = through(&mut body, &outward, result);
        body.statement(format_args!("ret {stored} {result}"));
        let declaration = callee
            .starts_with('@')
            .then(|| format!("declare {own} {callee}({})\n", passed.join(", ")));
        declaration.unwrap_or_default()
            + &body.define(format!("internal {stored}"), "one", &types, "alwaysinline")
    }
}
