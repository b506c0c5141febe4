//! Running kernels' machine code over their inputs, on all cores. One pass of the oracle serves
//! all the kernels of a function in a format.

use std::ops::Range;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use rayon::prelude::*;
use ulpc_llvm::{ArrayFunction, HostKernel, Target};
use ulpc_math::graph::Graph;
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{Recipe, Symmetry};
use ulpc_math::{Format, Interval};

use crate::environment::{avoids_subnormals, flushing};
use crate::inputs::{BLOCK, Block, Inputs};
use crate::judge::{Promise, Verdict, differences, range_in, same};
use crate::oracle::Reference;

const BLOCKS_PER_TASK: usize = 512;
const RUNS_BETWEEN_TRIES: u32 = 24;
/// The scalar form and the graph's evaluator run the same nodes as the vector form, and are
/// compared with it on one block in this many.
const BLOCKS_PER_SCALAR_RUN: usize = 251;

pub struct Subject<'a> {
    kernel: &'a Kernel,
    /// The kernel's own, or one corner of its estimates.
    graph: Graph,
    code: HostKernel,
    /// See [`Graph::disagreement`].
    disagreement: Option<HostKernel>,
}

impl<'a> Subject<'a> {
    pub fn new(kernel: &'a Kernel, graph: Graph, target: &Target) -> Result<Self> {
        let compile = |graph: &Graph| {
            HostKernel::compile(graph, kernel.operation.arity(), target)
                .context(kernel.name.clone())
        };
        // A GPU has no lanes to disagree.
        let disagreement = graph.disagreement().filter(|_| graph == kernel.graph);
        let (code, disagreement) =
            (compile(&graph)?, disagreement.as_ref().map(compile).transpose()?);
        Ok(Self { kernel, graph, code, disagreement })
    }
}

/// Runs of blocks, each of which gets a verdict of its own.
pub fn tasks(inputs: &Inputs) -> Vec<Range<usize>> {
    let (blocks, each) = (inputs.blocks(), BLOCKS_PER_TASK.min(inputs.blocks().div_ceil(16)));
    (0..blocks).step_by(each).map(|first| first..blocks.min(first + each)).collect()
}

/// For each task, a verdict for each subject.
pub fn sweep(
    recipe: &Recipe,
    subjects: &[Subject],
    (inputs, tasks): (&Inputs, &[Range<usize>]),
    progress: &ProgressBar,
) -> Vec<Vec<Verdict>> {
    progress.reset();
    progress.set_length(tasks.len() as u64);
    let run_task = |task: &Range<usize>| {
        let mut runner = Runner::new(recipe, inputs.format);
        let mut records = vec![Record::default(); subjects.len()];
        for number in task.clone() {
            let positive = Reference::new(recipe.operation, inputs.format, inputs.block(number));
            let negative = positive.mirrored(recipe.symmetry);
            runner.runs_scalar =
                number % BLOCKS_PER_SCALAR_RUN == 0 || inputs.blocks() < BLOCKS_PER_SCALAR_RUN;
            for (subject, record) in subjects.iter().zip(&mut records) {
                runner.run(subject, [&positive, &negative], record);
            }
        }
        progress.inc(1);
        records.into_iter().map(|record| record.verdict).collect()
    };
    tasks.par_iter().with_max_len(1).map(run_task).collect()
}

/// What a task keeps of one subject.
#[derive(Clone, Default)]
struct Record {
    verdict: Verdict,
    /// One run serves for both modes if it meets no subnormal. After one that did, this many more
    /// are not worth trying.
    untried: u32,
}

/// What a graph gave for a block.
struct Results {
    /// Room for f64, of which f32 results take the first half.
    raw: Vec<f64>,
    is_wide: bool,
    /// The results in f64 and rounded to nearest, where a conversion follows the graph.
    converted: Option<(Vec<f64>, Vec<f32>)>,
}

impl Results {
    fn new() -> Self {
        Self { raw: vec![0.0; BLOCK], is_wide: false, converted: None }
    }

    fn fill(&mut self, kernel: &Kernel, function: &ArrayFunction, inputs: &Block) {
        (self.is_wide, self.converted) = (kernel.result_format() == Format::F64, None);
        let length = self.bytes().len();
        function
            .run(&inputs.columns, &mut bytemuck::cast_slice_mut::<_, u8>(&mut self.raw)[..length]);
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.raw[..if self.is_wide { BLOCK } else { BLOCK / 2 }])
    }

    fn convert(&mut self, reference: &Reference) {
        if self.is_wide || reference.grid.format != Format::F32 {
            let wide = if self.is_wide {
                self.raw.clone()
            } else {
                self.rounded().iter().map(|&y| y.into()).collect()
            };
            let rounded = reference.grid.nearest(&wide);
            self.converted = Some((wide, rounded));
        }
    }

    fn rounded(&self) -> &[f32] {
        self.converted.as_ref().map_or_else(|| bytemuck::cast_slice(self.bytes()), |both| &both.1)
    }
}

/// The buffers of one task.
struct Runner<'a> {
    recipe: &'a Recipe,
    range: Interval,
    runs_scalar: bool,
    /// The vector form's results for the positive and the negative inputs.
    results: [Results; 2],
    others: [Results; 2],
    flags: Vec<f32>,
}

impl<'a> Runner<'a> {
    fn new(recipe: &'a Recipe, format: Format) -> Self {
        let [results, others] = [(); 2].map(|()| [Results::new(), Results::new()]);
        let (range, flags) = (range_in(recipe, format), vec![0.0; BLOCK]);
        Self { recipe, range, runs_scalar: false, results, others, flags }
    }

    fn run(&mut self, subject: &Subject, references: [&Reference; 2], record: &mut Record) {
        let (kernel, Record { verdict, untried }) = (subject.kernel, record);
        let spans = references.map(|reference| reference.inputs.span_within(kernel.domain));
        for side in (0..2).filter(|&side| !spans[side].is_empty()) {
            let (reference, span, results) =
                (references[side], spans[side].clone(), &mut self.results[side]);
            let mut run = || results.fill(kernel, &subject.code.vector, &reference.inputs);
            let serves_both_modes = *untried == 0 && avoids_subnormals(&mut run);
            if !serves_both_modes {
                *untried = untried.checked_sub(1).unwrap_or(RUNS_BETWEEN_TRIES);
                run();
            }
            results.convert(reference);
            verdict.judge(reference, results.rounded(), span.clone(), self.range);
            if let Some((wide, _)) = results.converted.as_ref().filter(|_| kernel.directed) {
                verdict.judge_directed(reference, wide);
            }
            if !serves_both_modes {
                self.check_flushing(subject, reference, side, span.clone(), verdict);
            }
            self.check_one_answer(subject, reference, side, span, verdict);
        }
        let sign = match self.recipe.symmetry {
            Symmetry::None => return,
            Symmetry::Odd => 1 << 31,
            Symmetry::Even => 0,
        };
        let (start, end) = (spans[0].start.max(spans[1].start), spans[0].end.min(spans[1].end));
        let [positive, negative] = self.results.each_ref().map(Results::rounded);
        if let Some(&index) = differences(positive, negative, sign, start..end.max(start)).first() {
            verdict.breaks(Promise::Symmetry, references[0].inputs.arguments(index));
        }
    }

    /// Where flush-to-zero may reach a kernel, a subnormal argument may act as zero and a subnormal
    /// result may be zero. Any other change of result is judged as a result of its own.
    fn check_flushing(
        &mut self,
        Subject { kernel, code, .. }: &Subject,
        reference: &Reference,
        side: usize,
        span: Range<usize>,
        verdict: &mut Verdict,
    ) {
        let (usual, [flushed, at_zero]) = (&self.results[side], &mut self.others);
        flushing(&mut || flushed.fill(kernel, &code.vector, &reference.inputs));
        if flushed.bytes() == usual.bytes() {
            return;
        }
        flushed.convert(reference);
        if let Some((wide, _)) = flushed.converted.as_ref().filter(|_| kernel.directed) {
            return verdict.judge_directed(reference, wide);
        }
        let zeroed = reference.inputs.flushed();
        flushing(&mut || at_zero.fill(kernel, &code.vector, &zeroed));
        at_zero.convert(reference);
        let [usual, flushed, at_zero] = [usual, flushed, at_zero].map(Results::rounded);
        for index in differences(usual, flushed, 0, span) {
            let right = reference.exact[index];
            let is_tiny =
                usual[index].is_subnormal() || right.abs() < Format::F32.smallest_normal();
            let had_subnormal = zeroed.arguments(index) != reference.inputs.arguments(index);
            let allowed = (is_tiny && same(flushed[index], 0f32.copysign(usual[index])))
                || (had_subnormal && same(flushed[index], at_zero[index]));
            if !(allowed && kernel.may_flush()) {
                verdict.judge_one(reference, index, flushed[index], self.range);
            }
        }
    }

    /// A lane's result must not change when a neighbour sends it down the edge path, when it is
    /// computed alone, or when it is folded.
    fn check_one_answer(
        &mut self,
        Subject { kernel, graph, code, disagreement }: &Subject,
        reference: &Reference,
        side: usize,
        span: Range<usize>,
        verdict: &mut Verdict,
    ) {
        let (inputs, mut disagreeing) = (&reference.inputs, Vec::new());
        if let Some(disagreement) = disagreement {
            disagreement.vector.run(&inputs.columns, &mut self.flags);
            if self.flags.iter().fold(0, |any, flag| any | flag.to_bits()) != 0 {
                disagreeing.extend(self.flags.iter().position(|&flag| flag != 0.0));
            }
        }
        // Nothing with an estimate is folded, or runs on a CPU.
        if self.runs_scalar && *graph == kernel.graph {
            let (vector, scalar) = (self.results[side].rounded(), &mut self.others[0]);
            scalar.fill(kernel, &code.scalar, inputs);
            scalar.convert(reference);
            disagreeing.extend(differences(vector, scalar.rounded(), 0, span.clone()));

            let folded =
                span.start + (inputs.columns[0][0].to_bits() as usize / BLOCK) % span.len();
            let arguments = Vec::from_iter(inputs.columns.iter().map(|column| column[folded]));
            if !same(reference.grid.nearest(&[graph.evaluate(&arguments)])[0], vector[folded]) {
                disagreeing.push(folded);
            }
        }
        if let Some(&index) = disagreeing.first() {
            verdict.breaks(Promise::OneAnswer, inputs.arguments(index));
        }
    }
}
