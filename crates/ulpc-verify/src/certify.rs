//! Bringing one function's catalogue up to date with its recipe.

use std::cell::RefCell;
use std::ops::Range;
use std::vec::IntoIter;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use rayon::prelude::*;
use ulpc_llvm::Target;
use ulpc_math::catalogue::{Catalogue, Certificate, Evidence, HexRow};
use ulpc_math::contract::CORRECTLY_ROUNDED;
use ulpc_math::hex;
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::Recipe;
use ulpc_math::request::Request;
use ulpc_math::{Format, Operation};

use crate::inputs::{Arguments, BLOCK, Inputs};
use crate::judge::{MOST_EXCEPTIONS, Verdict};
use crate::sweep::{Subject, sweep, tasks};
use crate::{exact, fit};

/// Fits the constants that the recipe asks for in `formats` and `catalogue` lacks, and drops
/// whatever it no longer uses in them.
pub fn refit(recipe: &Recipe, formats: &[Format], catalogue: &Catalogue) -> Catalogue {
    let fitted = RefCell::new(Catalogue::default());
    let constants = |request: &Request| {
        let mut fitted = fitted.borrow_mut();
        if fitted.answer(request).is_none() {
            let kept = catalogue.constants_for(request).cloned();
            fitted.constants.push(kept.unwrap_or_else(|| fit::answer(request)));
        }
        fitted.answer(request)
    };
    let rungs = Vec::from_iter(formats.iter().flat_map(|&format| recipe.rungs(format)));
    let forms = rungs.iter().flat_map(|rung| rung.forms.iter().map(move |&form| (rung, form)));
    let build = |(rung, form)| Kernel::build(recipe, rung, form, &constants, catalogue);
    let built: Vec<Kernel> = forms.filter_map(build).collect();

    let mut updated = Catalogue { constants: fitted.into_inner().constants, ..catalogue.clone() };
    // Exceptions belong to the graph in which they were found.
    updated
        .exceptions
        .retain(|rung, _| built.iter().any(|k| k.name == *rung && k.certificate.is_some()));
    let kernels =
        Vec::from_iter(formats.iter().map(|&format| Kernel::ladder(recipe, format, &updated)));
    let certified = |kernel: Kernel| Some((kernel.name, kernel.certificate?));
    updated.certificates = kernels.into_iter().flatten().filter_map(certified).collect();
    updated
}

/// The sweeps of one function in one format, as machine code for this CPU.
pub struct Examination<'a> {
    pub recipe: &'a Recipe,
    pub inputs: Inputs<'a>,
    pub progress: &'a ProgressBar,
}

impl<'a> Examination<'a> {
    /// Of one input in `stride`, without hard cases.
    pub fn new(recipe: &'a Recipe, format: Format, stride: u32, progress: &'a ProgressBar) -> Self {
        let inputs = Inputs { operation: recipe.operation, format, stride, hard_cases: &[] };
        Self { recipe, inputs, progress }
    }

    /// A verdict for each kernel.
    pub fn examine(&self, kernels: &[Kernel]) -> Result<Vec<Verdict>> {
        Ok(self.by_task(kernels, &tasks(&self.inputs))?.into_iter().map(merged).collect())
    }

    /// For each kernel, a verdict for each task.
    fn by_task(&self, kernels: &[Kernel], tasks: &[Range<usize>]) -> Result<Vec<Vec<Verdict>>> {
        if kernels.is_empty() {
            return Ok(Vec::new());
        }
        let corners =
            kernels.iter().flat_map(|k| k.graph.corners().into_iter().map(move |c| (k, c)));
        let compile = |(kernel, graph)| Subject::new(kernel, graph, &Target::native()?);
        let subjects =
            Vec::from_iter(corners).into_par_iter().map(compile).collect::<Result<Vec<_>>>()?;
        let swept = sweep(self.recipe, &subjects, (&self.inputs, tasks), self.progress);
        let mut swept = Vec::from_iter(swept.into_iter().map(Vec::into_iter));
        let of_kernel = |kernel: &Kernel| {
            let of_task = |verdicts: &mut IntoIter<Verdict>| {
                let corners = verdicts.take(1 << kernel.graph.estimates().count());
                corners.reduce(|a, b| Verdict { inputs: a.inputs, ..Verdict::merge(a, b) })
            };
            swept.iter_mut().filter_map(of_task).collect()
        };
        Ok(kernels.iter().map(of_kernel).collect())
    }

    /// Certifies each kernel that has no certificate. Returns why those that failed did.
    pub fn certify(&self, catalogue: &mut Catalogue) -> Result<Vec<String>> {
        let (operation, format) = (self.recipe.operation, self.inputs.format);
        let (mut kernels, tasks) =
            (Kernel::ladder(self.recipe, format, catalogue), tasks(&self.inputs));
        kernels.retain(|kernel| kernel.certificate.is_none());
        self.progress.set_message(format!("{format} {operation}: {} kernels", kernels.len()));
        let swept = self.by_task(&kernels, &tasks)?;
        for (kernel, verdicts) in kernels.iter().zip(&swept) {
            // A sample could not find them all.
            let may_have_exceptions = kernel.goal == CORRECTLY_ROUNDED
                && operation.arity() == 1
                && kernel.domain.is_none();
            let misrounded = merged(verdicts.clone()).misrounded;
            if may_have_exceptions && (1..=MOST_EXCEPTIONS).contains(&misrounded.len()) {
                let rows = misrounded.iter().map(|&([x, _], _)| exception(operation, x));
                catalogue.exceptions.insert(kernel.rung.clone(), rows.collect());
            }
        }

        let mut failures = Vec::new();
        let amended = Kernel::ladder(self.recipe, format, catalogue);
        for (swept_kernel, mut verdicts) in kernels.iter().zip(swept) {
            let kernel = amended
                .iter()
                .find(|kernel| kernel.name == swept_kernel.name)
                .unwrap_or(swept_kernel);
            if kernel.hash != swept_kernel.hash {
                // An exception changes the graph for one input alone, so the other tasks stand.
                let mended = tasks.iter().zip(&verdicts).filter(|(_, v)| !v.misrounded.is_empty());
                let mended = Vec::from_iter(mended.map(|(task, _)| task.clone()));
                verdicts.retain(|verdict| verdict.misrounded.is_empty());
                verdicts.extend(self.by_task(std::slice::from_ref(kernel), &mended)?.concat());
            }
            let verdict = merged(verdicts);
            match check(kernel, &verdict) {
                Ok(()) => drop(
                    catalogue
                        .certificates
                        .insert(kernel.name.clone(), self.certificate(kernel, &verdict)),
                ),
                Err(cause) => failures.push(format!("{}: {cause}", kernel.name)),
            }
        }
        Ok(failures)
    }

    fn certificate(&self, kernel: &Kernel, verdict: &Verdict) -> Certificate {
        let (worst, evidence) = (verdict.worst, kernel.evidence());
        let exact = exact::of(kernel.operation, worst.input).to_f64();
        // Three digits, with a margin that makes them round up.
        let absolute_bound = format!("{:.2e}", verdict.worst_absolute * 1.006);
        let hard = self.inputs.hard_cases.len();
        Certificate {
            hash: kernel.hash.clone(),
            evidence,
            inputs: verdict.inputs - 2 * hard.next_multiple_of(BLOCK) as u64,
            hard_inputs: (hard > 0).then_some(2 * hard as u64),
            bound: if evidence == Evidence::Sampled { kernel.goal } else { bound(verdict) },
            absolute_bound: absolute_bound.parse().ok(),
            common_path: None,
            accurate_pass: None,
            worst: HexRow(
                [&worst.input[..kernel.operation.arity()], &[worst.result, exact]].concat(),
            ),
        }
    }
}

/// The row for an exceptional input, from MPFR itself and not from the oracle's short cuts.
fn exception(operation: Operation, x: f64) -> HexRow {
    HexRow(vec![x, exact::odd_f64(&exact::of(operation, [x, 0.0]))])
}

fn merged(verdicts: Vec<Verdict>) -> Verdict {
    verdicts.into_iter().fold(Verdict::default(), Verdict::merge)
}

/// In ULP: 0.5 if no result was misrounded, else the worst error with a margin for the oracle's
/// own, rounded up to three decimals.
pub fn bound(verdict: &Verdict) -> f64 {
    match verdict.misrounded.len() {
        0 => CORRECTLY_ROUNDED,
        _ => (verdict.worst.ulps.max(CORRECTLY_ROUNDED) * 1000.0 + 0.01).ceil() / 1000.0,
    }
}

/// The arguments that `kernel` takes, in hex.
pub fn spelt(kernel: &Kernel, input: Arguments) -> String {
    input.map(hex)[..kernel.operation.arity()].join(", ")
}

pub fn check_promises(kernel: &Kernel, verdict: &Verdict) -> Result<()> {
    let broken =
        verdict.broken.iter().map(|(promise, &x)| format!("{promise} at {}", spelt(kernel, x)));
    if !verdict.broken.is_empty() {
        bail!("breaks its promise of {}", broken.collect::<Vec<_>>().join(", "));
    }
    Ok(())
}

/// Whether the kernel kept its goal and the five promises on the inputs that were swept.
pub fn check(kernel: &Kernel, verdict: &Verdict) -> Result<()> {
    check_promises(kernel, verdict)?;
    match verdict.misrounded[..] {
        _ if bound(verdict) <= kernel.goal => Ok(()),
        [(first, _), ..] if kernel.goal == CORRECTLY_ROUNDED => bail!(
            "misrounds at least {} inputs, the first at {}",
            verdict.misrounded.len(),
            spelt(kernel, first)
        ),
        _ => bail!(
            "misses its goal of {} ULP: {} ULP at {}",
            kernel.goal,
            bound(verdict),
            spelt(kernel, verdict.worst.input)
        ),
    }
}
