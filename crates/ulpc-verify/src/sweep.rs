//! Running kernels' machine code over the f32 inputs, on all cores. One pass of the oracle
//! serves all the kernels of a function.

use std::ops::Range;

use indicatif::ProgressBar;
use rayon::prelude::*;
use ulpc_llvm::{ArrayFunction, HostKernel};
use ulpc_math::Interval;
use ulpc_math::graph::{Graph, Op};
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{Recipe, Symmetry};

use crate::environment::flushing;
use crate::judge::{Promise, Verdict, same};
use crate::oracle::Reference;

/// Magnitudes in a block. Each is tried with both signs.
const BLOCK: usize = 4096;
const BLOCKS_PER_TASK: usize = 256;
/// One of these trips every guard.
const EDGE_VALUES: [f32; 2] = [f32::INFINITY, f32::NAN];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Every input, through every form of the code.
    Exhaustive,
    /// Every input, through the vector form alone. This finds the errors and the exceptions.
    ErrorsOnly,
    /// One input in this many, which is a power of two, and the special ones.
    OneIn(u32),
}

pub struct Subject<'a> {
    pub kernel: &'a Kernel,
    /// The kernel's own, or one corner of its estimates.
    pub graph: Graph,
    pub code: HostKernel,
}

/// A verdict for each subject.
pub fn sweep(
    recipe: &Recipe,
    subjects: &[Subject],
    extent: Extent,
    progress: &ProgressBar,
) -> Vec<Verdict> {
    let stride = if let Extent::OneIn(stride) = extent { stride } else { 1 };
    let blocks: Vec<u32> = (0..(1 << 31) / stride / BLOCK as u32).collect();
    progress.reset();
    progress.set_length(blocks.len() as u64);
    let fresh = || vec![Verdict::default(); subjects.len()];
    let run_task = |blocks: &[u32]| {
        let (mut verdicts, mut runner) = (fresh(), Runner::new(recipe, extent));
        for &block in blocks {
            let positive = Reference::new(recipe.operation, magnitudes(block, stride));
            let negative = positive.mirrored(recipe.operation, recipe.symmetry);
            for (subject, verdict) in subjects.iter().zip(&mut verdicts) {
                runner.run(subject, [&positive, &negative], verdict);
            }
        }
        progress.inc(blocks.len() as u64);
        verdicts
    };
    let merge = |a: Vec<_>, b| a.into_iter().zip(b).map(|(a, b)| Verdict::merge(a, b)).collect();
    blocks.par_chunks(BLOCKS_PER_TASK).map(run_task).reduce(fresh, merge)
}

/// One magnitude from each run of `stride` bit patterns, in rising order.
fn magnitudes(block: u32, stride: u32) -> Vec<f32> {
    let pick = |run: u32| {
        let first = run * stride;
        // The start of a binade is where zero, one and infinity are.
        let scattered =
            if first.trailing_zeros() >= 23 { 0 } else { run.wrapping_mul(0x9E37_79B9) >> 8 };
        f32::from_bits(first + (scattered & (stride - 1)))
    };
    (block * BLOCK as u32..).take(BLOCK).map(pick).collect()
}

/// The inputs of a block that lie in `domain`. They are adjacent, as a block is in order.
fn span_within(inputs: &[f32], domain: Option<Interval>) -> Range<usize> {
    let Some(domain) = domain else { return 0..inputs.len() };
    let (near, far) = match inputs[0].is_sign_negative() {
        true => (-domain.high, -domain.low),
        false => (domain.low, domain.high),
    };
    let start = inputs.partition_point(|x| f64::from(x.abs()) < near);
    start..inputs.partition_point(|x| f64::from(x.abs()) <= far).max(start)
}

/// The buffers of one task.
struct Runner<'a> {
    recipe: &'a Recipe,
    extent: Extent,
    /// The vector form's results for the positive and the negative inputs.
    results: [Vec<f32>; 2],
    others: Vec<f32>,
    crowd: [Vec<f32>; 2],
}

impl<'a> Runner<'a> {
    fn new(recipe: &'a Recipe, extent: Extent) -> Self {
        let block = || vec![0.0; BLOCK];
        Self {
            recipe,
            extent,
            results: [block(), block()],
            others: block(),
            crowd: Default::default(),
        }
    }

    fn run(&mut self, subject: &Subject, references: [&Reference; 2], verdict: &mut Verdict) {
        let spans =
            references.map(|reference| span_within(&reference.inputs, subject.kernel.domain));
        for side in (0..2).filter(|&side| !spans[side].is_empty()) {
            let (reference, span) = (references[side], spans[side].clone());
            subject.code.vector.run(&reference.inputs, &mut self.results[side]);
            verdict.judge(reference, &self.results[side], span.clone(), self.recipe.range);
            if self.extent != Extent::ErrorsOnly {
                self.check_flushing(subject, reference, side, span.clone(), verdict);
            }
            // A GPU has no lanes to disagree, and nothing with an estimate is folded.
            if self.extent != Extent::ErrorsOnly
                && subject.kernel.graph.estimates().next().is_none()
            {
                self.check_one_answer(subject, &reference.inputs, side, span, verdict);
            }
        }
        let sign = match self.recipe.symmetry {
            Symmetry::None => return,
            Symmetry::Odd => 1 << 31,
            Symmetry::Even => 0,
        };
        let both = spans[0].start.max(spans[1].start)..spans[0].end.min(spans[1].end);
        if let Some(&index) = differences(&self.results[0], &self.results[1], sign, both).first() {
            verdict.breaks(Promise::Symmetry, references[0].inputs[index]);
        }
    }

    /// Under flush-to-zero, a subnormal argument may act as zero and a subnormal result may be
    /// zero. Any other change of result is judged as a result of its own.
    fn check_flushing(
        &mut self,
        subject: &Subject,
        reference: &Reference,
        side: usize,
        span: Range<usize>,
        verdict: &mut Verdict,
    ) {
        flushing(&mut || subject.code.vector.run(&reference.inputs, &mut self.others));
        for index in differences(&self.results[side], &self.others, 0, span) {
            let (input, usual, flushed) =
                (reference.inputs[index], self.results[side][index], self.others[index]);
            let at_zero = || {
                let mut result = [0.0];
                subject.code.scalar.run(&[0f32.copysign(input)], &mut result);
                result[0]
            };
            let allowed = (usual.is_subnormal() && same(flushed, 0f32.copysign(usual)))
                || (input.is_subnormal() && same(flushed, at_zero()));
            if !allowed {
                verdict.judge_one(reference, index, flushed, self.recipe.range);
            }
        }
    }

    /// The vector form must agree with the scalar one, and with itself when a neighbouring lane
    /// sends it down the edge path. The graph's evaluator is compared on one input a block.
    fn check_one_answer(
        &mut self,
        subject: &Subject,
        inputs: &[f32],
        side: usize,
        span: Range<usize>,
        verdict: &mut Verdict,
    ) {
        let Subject { graph, code, .. } = subject;
        code.scalar.run(inputs, &mut self.others);
        let mut disagreeing = differences(&self.results[side], &self.others, 0, span.clone());
        if graph.nodes().iter().any(|node| node.op == Op::Guard) {
            self.run_beside_edges(&code.vector, inputs);
            disagreeing.extend(differences(&self.results[side], &self.others, 0, span.clone()));
        }
        let folded = span.start + (inputs[0].to_bits() as usize / BLOCK) % span.len();
        if !same(graph.evaluate(inputs[folded]), self.results[side][folded]) {
            disagreeing.push(folded);
        }
        if let Some(&index) = disagreeing.first() {
            verdict.breaks(Promise::OneAnswer, inputs[index]);
        }
    }

    /// Fills `others` from a run in which each step of `function` also holds the edge values.
    fn run_beside_edges(&mut self, function: &ArrayFunction, inputs: &[f32]) {
        let own = function.step - EDGE_VALUES.len();
        let [crowded, results] = &mut self.crowd;
        crowded.clear();
        for chunk in inputs.chunks(own) {
            crowded.extend(EDGE_VALUES);
            crowded.extend(chunk);
        }
        crowded.resize(crowded.len().next_multiple_of(function.step), 1.0);
        results.resize(crowded.len(), 0.0);
        function.run(crowded, results);
        for (kept, step) in self.others.chunks_mut(own).zip(results.chunks(function.step)) {
            kept.copy_from_slice(&step[EDGE_VALUES.len()..][..kept.len()]);
        }
    }
}

/// The positions in `span` at which `a`, with `sign` flipped in, is not the same as `b`.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn differences(a: &[f32], b: &[f32], sign: u32, span: Range<usize>) -> Vec<usize> {
    let differ = |a: &f32, b: &f32| !same(f32::from_bits(a.to_bits() ^ sign), *b);
    let pairs = a.iter().zip(b).skip(span.start).take(span.len());
    match pairs.fold(0, |any, (a, b)| any | u32::from(differ(a, b))) {
        0 => Vec::new(),
        _ => span.filter(|&index| differ(&a[index], &b[index])).collect(),
    }
}
