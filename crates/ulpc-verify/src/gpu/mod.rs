//! Preparing a folder for `ulpc-gpu-check`: PTX from the compiler, and results from this CPU.

mod kernels;
mod subjects;

use std::path::Path;

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rayon::prelude::*;
use ulpc_gpu_check::manifest::{self, Check, Manifest, RUN, digest_share};
use ulpc_llvm::{HostKernel, OutputForm, Target};
use ulpc_math::graph::Graph;
use ulpc_math::kernel::Kernel;
use ulpc_math::{Format, Operation};

use crate::double::inputs::{DRAWS, codes};
use crate::routines::{Runner, cases};
use subjects::{Subject, exact_operations, functions};

const SAMPLE: usize = 1 << 12;

pub struct Preparation<'a> {
    pub folder: &'a Path,
    /// Only the checks whose names contain this.
    pub only: &'a str,
    /// Whether to run the exact kernels on every f32.
    pub digests: bool,
}

impl Preparation<'_> {
    pub fn run(&self) -> Result<usize> {
        std::fs::create_dir_all(self.folder).with_context(|| self.folder.display().to_string())?;
        let subjects = functions()
            .into_iter()
            .chain(exact_operations(self.only))
            .filter(|subject| subject.name.contains(self.only));
        let mut checks: Vec<Check> = Vec::new();
        for subject in subjects {
            checks.push(self.check(&subject).with_context(|| subject.name.clone())?);
        }
        let count = checks.len();
        std::fs::write(
            self.folder.join(manifest::FILE),
            serde_json::to_string_pretty(&Manifest { checks })?,
        )?;
        Ok(count)
    }

    fn check(&self, subject: &Subject) -> Result<Check> {
        let name = &subject.name;
        let write = |file: String, words: &[u64]| {
            std::fs::write(
                self.folder.join(&file),
                Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())),
            )
            .map(|()| file)
        };
        let (ptx, row) = kernels::lowered(subject, OutputForm::Ptx)?;
        std::fs::write(self.folder.join(format!("{name}.ptx")), ptx)?;
        let function = subject
            .builtin
            .parse::<Operation>()
            .ok()
            .filter(|operation| !operation.is_arithmetic());
        let (format, mut sample) = (subject.like.signature().1, Vec::new());
        match function.filter(|_| format == Format::F64) {
            Some(function) => sample = wide_sample(function),
            None => cases::fill(&subject.like, 0, SAMPLE, &mut sample),
        }
        let samples = sample
            .iter()
            .zip(0..)
            .map(|(words, index)| write(format!("{name}.argument{index}"), words));
        let kernel = function.and_then(|f| {
            Kernel::built_in(f, format).iter().find(|kernel| kernel.name == row.implementation)
        });
        // Only f32 has a reference that needs no MPFR.
        let judged = function.filter(|_| format == Format::F32);
        let graph = match function {
            Some(_) => kernel
                .map(|kernel| kernel.graph.clone())
                .filter(|graph| graph.estimates().next().is_none()),
            None => Some(subject.like.graph()),
        };
        if let Some(graph) = &graph {
            let mut results = Vec::new();
            Runner::new(graph, sample.len(), &Target::native()?)?.run(&sample, &mut results);
            write(format!("{name}.results"), &results)?;
        }
        Ok(Check {
            name: name.clone(),
            implementation: row.implementation,
            generation: subject.target.trim_matches(|c: char| !c.is_ascii_digit()).parse()?,
            only_that_generation: subject.target.ends_with('a'),
            format: format.to_string(),
            is_function: function.is_some(),
            samples: samples.collect::<Result<_, _>>()?,
            accuracy: judged.map(|function| function.to_string()).zip(row.bound),
            has_results: graph.is_some(),
            digests: graph
                .filter(|_| self.digests && judged.is_some_and(|f| f.arity() == 1))
                .map_or(Ok(Vec::new()), |graph| digests(&graph))?,
        })
    }
}

fn wide_sample(function: Operation) -> Vec<Vec<u64>> {
    let mut random = SmallRng::seed_from_u64(1);
    let draws = DRAWS.iter().cycle().take(SAMPLE);
    let inputs = Vec::from_iter(draws.map(|draw| codes(function, draw(function, &mut random))));
    (0..function.arity())
        .map(|position| inputs.iter().map(|input| input[position]).collect())
        .collect()
}

fn digests(graph: &Graph) -> Result<Vec<u64>> {
    const BLOCK: usize = 4096;
    let code = HostKernel::compile(graph, 1, &Target::native()?)?;
    let of_block = |first: usize| {
        let (inputs, mut results) = (
            std::array::from_fn::<_, BLOCK, _>(|at| f32::from_bits((first + at) as u32)),
            [0f32; BLOCK],
        );
        code.vector.run(&[inputs], &mut results);
        let shares = inputs
            .iter()
            .zip(results)
            .map(|(x, y)| digest_share(x.to_bits().into(), y.to_bits().into()));
        shares.fold(0, u64::wrapping_add)
    };
    let of_run = |run: usize| {
        (run * RUN..(run + 1) * RUN).step_by(BLOCK).map(of_block).fold(0, u64::wrapping_add)
    };
    Ok((0..(1 << 32) / RUN).into_par_iter().map(of_run).collect())
}
