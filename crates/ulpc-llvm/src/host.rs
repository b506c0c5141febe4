//! A graph as machine code in this process, for certification and for `ulpc convert`.

use std::collections::BTreeSet;
use std::sync::Arc;

use ulpc_math::graph::Graph;

use crate::emit::{Code, Definition, Ports, array_loop};
use crate::ffi::{ArrayFunction, Jit, Module, Shape};
use crate::vectorise::vectors_in_flight;
use crate::{Error, Target};

/// One graph in the two forms that a compiled loop holds, each applied to arrays.
pub struct HostKernel {
    /// Several vectors at a time, under shared guards.
    pub vector: ArrayFunction,
    pub scalar: ArrayFunction,
}

impl HostKernel {
    /// For a graph of `arity` 32-bit arguments and a float result.
    pub fn compile(graph: &Graph, arity: usize, target: &Target) -> Result<Self, Error> {
        let result = graph.result_type().bits() as usize / 8;
        Self::compile_on_codes(graph, &[vec![4; arity], vec![result]].concat(), target)
    }

    /// For any graph. `sizes` are those of its arguments and then its result, in bytes.
    pub fn compile_on_codes(
        graph: &Graph,
        sizes: &[usize],
        target: &Target,
    ) -> Result<Self, Error> {
        let mut parameters: Vec<_> = sizes.iter().map(|size| format!("i{}", 8 * size)).collect();
        let ports = Ports { result: parameters.pop().unwrap_or_default(), parameters };
        Self::load(graph, &ports, sizes.to_vec(), target).map_err(Error)
    }

    fn load(
        graph: &Graph,
        ports: &Ports,
        sizes: Vec<usize>,
        target: &Target,
    ) -> Result<Self, String> {
        if !target.runs_here() || target.capabilities().cost(graph).is_none() {
            return Err("this CPU lacks instructions that the code needs".into());
        }
        let is_all_wide = sizes[0] == 8 && sizes.last() == Some(&8);
        let lanes = target.vectors.lanes() >> usize::from(is_all_wide);
        let count = vectors_in_flight(&[graph], target).max(2);
        let vector = Definition {
            name: "vector.code",
            ports,
            shape: Shape::Vector(lanes),
            count,
            shares_steps: false,
            target,
            attributes: "alwaysinline",
        };
        let scalar = Definition { name: "scalar.code", shape: Shape::Scalar, count: 1, ..vector };
        let code = Code::Graph(graph.clone());
        let mut shared = BTreeSet::new();
        let loops = [("vector", vector), ("scalar", scalar)].map(|(name, definition)| {
            definition.of(&code, &mut shared)
                + &array_loop(name, (definition.name, ports, definition.shape, definition.count))
        });
        let text = String::from_iter(shared.into_iter().chain(loops));
        let (module, machine) = (Module::parse(text.as_bytes(), "host code")?, target.machine(3)?);
        machine.adopt(&module);
        machine.run_passes(&module, crate::pipeline::INLINE_KERNELS)?;
        let jit = Arc::new(Jit::load(&machine.object(&module)?)?);
        Ok(Self {
            vector: jit.array_function("vector", lanes * count, sizes.clone())?,
            scalar: jit.array_function("scalar", 1, sizes)?,
        })
    }

    /// Runs arrays of any one length: whole steps in vectors, and the rest one at a time.
    pub fn run_on_bytes(&self, inputs: &[&[u8]], outputs: &mut [u8], count: usize) {
        let whole = count - count % self.vector.step;
        let cut = |bytes: usize| bytes.checked_div(count).unwrap_or(0) * whole;
        let (heads, tails): (Vec<_>, Vec<_>) =
            inputs.iter().map(|input| input.split_at(cut(input.len()))).unzip();
        let (head, tail) = outputs.split_at_mut(cut(outputs.len()));
        self.vector.run_on_bytes(&heads, head);
        self.scalar.run_on_bytes(&tails, tail);
    }
}
