//! Running f64 graphs as machine code on a batch of cases, and judging what they give.

use anyhow::Result;
use multiversion::multiversion;
use ulpc_llvm::{ArrayFunction, HostKernel, Target};
use ulpc_math::contract::{CORRECTLY_ROUNDED, Rounding};
use ulpc_math::graph::{Graph, Pass};
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{Recipe, Symmetry};
use ulpc_math::{Format, Operation};

use super::inputs::codes;
use crate::case::Case;
use crate::inputs::arrays;
use crate::judge::{Promise, Verdict, Witness, range_in, same};

/// A multiple of every step of the code.
const STEP: usize = 64;

/// Cases, and their arguments as the arrays that code takes.
pub struct Batch {
    operation: Operation,
    pub cases: Vec<Case>,
    arrays: Vec<Vec<u8>>,
}

impl Batch {
    /// Neighbouring lanes get cases from far apart in the list.
    pub fn new(operation: Operation, cases: &[Case]) -> Self {
        let rows = cases.len().div_ceil(STEP);
        let order = (0..rows * STEP).map(|at| at % STEP * rows + at / STEP);
        let mixed = Vec::from_iter(order.filter_map(|at| cases.get(at).copied()));
        Self::in_order(operation, mixed)
    }

    fn in_order(operation: Operation, cases: Vec<Case>) -> Self {
        let padded = cases.iter().cycle().take(cases.len().next_multiple_of(STEP));
        Self {
            operation,
            arrays: arrays(operation, Format::F64, padded.map(|case| case.input)),
            cases,
        }
    }

    /// The cases that `keep` accepts.
    pub fn only(&self, keep: impl Fn(&Case) -> bool) -> Self {
        Self::in_order(self.operation, self.cases.iter().copied().filter(keep).collect())
    }

    /// For running only, as its answers are not those of its inputs.
    pub fn mirrored(&self) -> Self {
        let mirror = |case: &Case| Case { input: [-case.input[0], case.input[1]], ..*case };
        Self::in_order(self.operation, self.cases.iter().map(mirror).collect())
    }

    pub fn run(&self, code: &ArrayFunction) -> Vec<f64> {
        let mut results = vec![0.0; self.cases.len().next_multiple_of(STEP)];
        let arrays = Vec::from_iter(self.arrays.iter().map(Vec::as_slice));
        code.run_on_bytes(&arrays, bytemuck::cast_slice_mut(&mut results));
        results
    }
}

/// Of the arguments and the result, in bytes.
fn sizes(operation: Operation) -> &'static [usize] {
    if operation == Operation::Powi { &[8, 4, 8] } else { &[8; 3][..=operation.arity()] }
}

pub fn compile(operation: Operation, graph: &Graph, target: &Target) -> Result<HostKernel> {
    Ok(HostKernel::compile_on_codes(graph, sizes(operation), target)?)
}

fn serves(kernel: &Kernel, case: &Case) -> bool {
    kernel.domain.is_none_or(|domain| domain.contains(case.input[0]))
}

/// The error and the promises, but for symmetry and one answer.
pub fn judge(
    verdict: &mut Verdict,
    kernel: &Kernel,
    recipe: &Recipe,
    batch: &Batch,
    results: &[f64],
) {
    let range = range_in(recipe, Format::F64);
    let is_correct = kernel.goal == CORRECTLY_ROUNDED;
    for (case, &result) in batch.cases.iter().zip(results) {
        if !serves(kernel, case) {
            continue;
        }
        verdict.inputs += 1;
        let ulps = case.error(result);
        if ulps > verdict.worst.ulps {
            verdict.worst = Witness { ulps, input: case.input, result };
        }
        let [x, y] = case.input;
        let is_plain = !is_correct
            & (ulps < f64::INFINITY)
            & (result * case.nearest.signum() > 0.0)
            & range.contains(result)
            & (case.offset != 0.0)
            & x.is_normal()
            & (y.is_normal() | (batch.arrays.len() == 1));
        if !is_plain && !same(result, case.rounded(Format::F64, kernel.rounding)) {
            verdict.misrounds(case.input, case.rounded(Format::F64, kernel.rounding));
            if let Some(promise) = case.broken_by(kernel.operation, result, range) {
                verdict.breaks(promise, case.input);
            }
        }
    }
}

/// Compares `results` with those of the scalar form and of the graph's evaluator, and with those for
/// the other sign.
pub fn cross_check(
    verdict: &mut Verdict,
    (kernel, code): (&Kernel, &HostKernel),
    recipe: &Recipe,
    [batch, mirrored]: [&Batch; 2],
    results: &[f64],
) {
    let mut compare = |promise, others: &mut dyn Iterator<Item = f64>| {
        for ((case, &result), other) in batch.cases.iter().zip(results).zip(others) {
            let is_served = serves(kernel, case)
                && kernel.domain.is_none_or(|d| promise != Promise::Symmetry || d.low < 0.0);
            if is_served && !same(result, other) {
                verdict.breaks(promise, case.input);
            }
        }
    };
    compare(Promise::OneAnswer, &mut batch.run(&code.scalar).into_iter());
    let folded =
        |case: &Case| f64::from_bits(kernel.graph.run(&codes(kernel.operation, case.input)));
    compare(Promise::OneAnswer, &mut batch.cases.iter().take(16).map(folded));
    if recipe.symmetry != Symmetry::None && kernel.rounding == Rounding::Nearest {
        let sign = if recipe.symmetry == Symmetry::Odd { -1.0 } else { 1.0 };
        compare(Promise::Symmetry, &mut mirrored.run(&code.vector).into_iter().map(|y| sign * y));
    }
}

/// A first pass's weight and two words, before any rounding.
pub struct FirstPass([HostKernel; 3]);

impl FirstPass {
    pub fn compile(pass: &Pass, target: &Target) -> Result<Self> {
        let part = |id| compile(pass.operation, &pass.graph.up_to(id), target);
        Ok(Self([part(pass.weight())?, part(pass.words()[0])?, part(pass.words()[1])?]))
    }

    /// The greatest error relative to the value and the weight, as `ulps`.
    pub fn worst(&self, batch: &Batch) -> Witness {
        let [weights, highs, lows] = self.0.each_ref().map(|code| batch.run(&code.vector));
        let errors = relative_errors(&batch.cases, [&weights, &highs, &lows]);
        let (ulps, case) =
            errors.into_iter().zip(&batch.cases).fold((0.0, None), |worst, (error, case)| {
                if error > worst.0 { (error, Some(case)) } else { worst }
            });
        case.map_or_else(Witness::default, |case| Witness { ulps, input: case.input, result: 0.0 })
    }
}

/// NaN where there is none.
#[multiversion(targets("x86_64+avx2"))]
fn relative_errors(cases: &[Case], [weights, highs, lows]: [&[f64]; 3]) -> Vec<f64> {
    let error = |(((case, weight), high), low): (((&Case, &f64), &f64), &f64)| {
        // The words lack the result's sign and exponent.
        let (sum, gap) = (high + low, case.nearest.to_bits().wrapping_sub((high + low).to_bits()));
        let scaled = f64::from_bits(
            case.nearest.to_bits().wrapping_sub(gap.wrapping_add(1 << 51) & u64::MAX << 52),
        );
        let error = ((high - scaled) + low) / scaled - case.offset * (case.ulp / case.nearest);
        if case.nearest.is_normal() && sum.is_normal() { error.abs() / weight } else { f64::NAN }
    };
    cases.iter().zip(weights).zip(highs).zip(lows).map(error).collect()
}
