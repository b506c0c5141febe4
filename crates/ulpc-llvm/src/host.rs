//! A kernel as machine code in this process, for certification.

use std::sync::Arc;

use ulpc_math::kernel::Kernel;

use crate::emit::{self, Body, shaped};
use crate::ffi::{ArrayFunction, Jit, Module, Shape};
use crate::vectorise::vectors_in_flight;
use crate::{Error, Target};

/// One kernel in the two forms that a compiled loop holds, each applied to arrays.
pub struct HostKernel {
    /// Several vectors at a time, under shared guards.
    pub vector: ArrayFunction,
    pub scalar: ArrayFunction,
}

impl HostKernel {
    pub fn compile(kernel: &Kernel, target: &Target) -> Result<Self, Error> {
        if !target.runs_here() || target.capabilities().cost(&kernel.graph).is_none() {
            return Err(Error::at(&kernel.name, "this CPU lacks instructions that it needs"));
        }
        Self::load(kernel, target).map_err(|cause| Error::at(&kernel.name, cause))
    }

    fn load(kernel: &Kernel, target: &Target) -> Result<Self, String> {
        let (lanes, count) = (target.vectors.lanes(), vectors_in_flight(&[kernel], target).max(2));
        let text = array_loop(kernel, "vector", Shape::Vector(lanes), count, target)
            + &array_loop(kernel, "scalar", Shape::Scalar, 1, target);
        let (module, machine) = (Module::parse(text.as_bytes(), &kernel.name)?, target.machine(3)?);
        machine.adopt(&module);
        machine.run_passes(&module, crate::compile::INLINE_KERNELS)?;
        let jit = Arc::new(Jit::load(&machine.object(&module)?)?);
        Ok(Self {
            vector: jit.array_function("vector", lanes * count)?,
            scalar: jit.array_function("scalar", 1)?,
        })
    }
}

/// Defines `name(in, out, length)`, which takes `count` values of `shape` at a time.
fn array_loop(kernel: &Kernel, name: &str, shape: Shape, count: usize, target: &Target) -> String {
    let (ty, callee) = (shaped("float", shape), format!("{name}.kernel"));
    let lanes = if let Shape::Vector(lanes) = shape { lanes } else { 1 };
    let mut body = Body::new();
    body.statement("br label %loop");
    body.start_block("loop");
    body.statement("%at = phi i64 [0, %entry], [%next, %loop]");
    let address = |body: &mut Body, array: &str, part: usize| {
        let index = body.value(format_args!("add i64 %at, {}", part * lanes));
        body.value(format_args!("getelementptr float, ptr {array}, i64 {index}"))
    };
    let load = |part| {
        let source = address(&mut body, "%x0", part);
        format!("{ty} {}", body.value(format_args!("load {ty}, ptr {source}, align 4")))
    };
    let arguments = (0..count).map(load).collect::<Vec<_>>().join(", ");
    let results_type =
        if count > 1 { format!("{{ {} }}", vec![&*ty; count].join(", ")) } else { ty.clone() };
    let results = body.value(format_args!("call {results_type} @{callee}({arguments})"));
    for part in 0..count {
        let result = match count {
            1 => results.clone(),
            _ => body.value(format_args!("extractvalue {results_type} {results}, {part}")),
        };
        let destination = address(&mut body, "%x1", part);
        body.statement(format_args!("store {ty} {result}, ptr {destination}, align 4"));
    }
    body.statement(format_args!("%next = add i64 %at, {}", count * lanes));
    let more = body.value("icmp ult i64 %next, %x2");
    body.statement(format_args!("br i1 {more}, label %loop, label %done"));
    body.start_block("done");
    body.statement("ret void");
    emit::kernel(&kernel.graph, &callee, (shape, count), target, "alwaysinline")
        + &body.define("void", name, &["ptr", "ptr", "i64"], "nounwind")
}
