//! Preparing a folder for `ulpc-gpu-check`: PTX from the compiler, and results from this CPU.

mod kernels;
mod subjects;

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use ulpc_gpu_check::manifest::{self, Check, Manifest, RUN, digest_share};
use ulpc_llvm::{HostKernel, OutputForm, Target};
use ulpc_math::graph::Graph;
use ulpc_math::kernel::Kernel;
use ulpc_math::{Format, Operation};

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
        let mut sample = Vec::new();
        cases::fill(&subject.like, 0, SAMPLE, &mut sample);
        let samples = sample
            .iter()
            .zip(0..)
            .map(|(words, index)| write(format!("{name}.argument{index}"), words));

        let function = subject
            .builtin
            .parse::<Operation>()
            .ok()
            .filter(|operation| !operation.is_arithmetic());
        let kernel = function.and_then(|f| {
            Kernel::built_in(f, Format::F32).iter().find(|kernel| kernel.name == row.implementation)
        });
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
            format: subject.like.signature().1.to_string(),
            samples: samples.collect::<Result<_, _>>()?,
            accuracy: function.map(|function| function.to_string()).zip(row.bound),
            has_results: graph.is_some(),
            digests: graph
                .filter(|_| self.digests && function.is_some_and(|f| f.arity() == 1))
                .map_or(Ok(Vec::new()), |graph| digests(&graph))?,
        })
    }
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
