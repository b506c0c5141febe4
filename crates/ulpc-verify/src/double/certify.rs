//! One function's f64 kernels, from their budgets to their certificates.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rayon::prelude::*;
use ulpc_llvm::{HostKernel, Target};
use ulpc_math::catalogue::{Catalogue, Certificate, HexRow};
use ulpc_math::contract::CORRECTLY_ROUNDED;
use ulpc_math::graph::{Builder, Form, Graph, Pass};
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{Build, Recipe};
use ulpc_math::request::Request;
use ulpc_math::{Format, Operation, power_of_two};

use super::budget::Budget;
use super::inputs::edge_cases;
use super::judge::{Batch, FirstPass, compile, cross_check, judge};
use super::stretch::{Stretch, random_cases};
use crate::case::Case;
use crate::certify::{check_promises, spelt};
use crate::inputs::Arguments;
use crate::judge::{Verdict, Witness};

/// The least bound of a kernel whose rare path is good to [`LOOSE_ACCURACY`].
const LEAST_BOUND: f64 = 0.51;
const LOOSE_ACCURACY: f64 = power_of_two(-60);
/// What an accurate pass must reach. It takes a value within 2^-130 of an exact result to be that.
const FULL_ACCURACY: f64 = power_of_two(-135);
/// The accurate pass runs alone on one batch in this many, and the costly checks with it.
const BATCHES_PER_CROSS_CHECK: u64 = 64;

#[derive(Clone, Copy)]
pub struct Effort {
    /// How many random inputs each kernel must be given.
    pub inputs: u64,
    /// One edge case and hard case in this many is tried.
    pub stride: usize,
}

impl Effort {
    pub const FULL: Self = Self { inputs: 100_000_000, stride: 1 };
}

pub struct Examination<'a> {
    pub recipe: &'a Recipe,
    pub effort: Effort,
    pub hard_cases: &'a [Arguments],
    pub progress: &'a ProgressBar,
}

/// All that is known of one kernel.
pub struct Finding {
    pub kernel: Kernel,
    pub common_path: Budget,
    /// `None` if the kernel has no rare path.
    pub accurate_pass: Option<Budget>,
    pub seen: Seen,
    /// The error that its rounding test allows for, if it has one.
    threshold: Option<f64>,
    hard_inputs: u64,
}

#[derive(Clone, Default)]
pub struct Seen {
    pub kernel: Verdict,
    first_pass: Witness,
    /// Of the accurate pass, run alone.
    alone: Verdict,
}

impl Seen {
    fn merge(self, later: Self) -> Self {
        let is_worse = later.first_pass.ulps > self.first_pass.ulps;
        Self {
            kernel: Verdict::merge(self.kernel, later.kernel),
            first_pass: if is_worse { later.first_pass } else { self.first_pass },
            alone: Verdict::merge(self.alone, later.alone),
        }
    }
}

/// The parts of a kernel, as its recipe builds them.
struct Parts {
    common_path: Pass,
    accurate: Option<(Pass, Graph)>,
}

impl Parts {
    fn of(recipe: &Recipe, kernel: &Kernel, catalogue: &Catalogue) -> Option<Self> {
        let rungs = recipe.rungs(Format::F64);
        let rung =
            rungs.iter().find(|rung| kernel.rung.ends_with(&format!("f64.{}", rung.name())))?;
        let Build::Double(plan) = rung.build else { return None };
        let form = if kernel.domain.is_some() { Form::Core } else { Form::Guarded };
        let constants = |request: &_| catalogue.answer(request);
        let graph = Builder::new(&constants, rung.arithmetic, form);
        let accurate = kernel.graph.has_rare_path().then(|| plan.accurate_pass(&graph)).flatten();
        let accurate = accurate.map(|(pass, result)| (pass, graph.finish(result)));
        Some(Self { common_path: plan.common_path(&graph)?, accurate })
    }
}

/// A kernel as machine code, with its two passes alone if it rounds correctly.
struct Subject<'a> {
    kernel: &'a Kernel,
    code: HostKernel,
    /// The directions share it, so only the kernels that round to nearest have one.
    first_pass: Option<FirstPass>,
    /// A core shares it with its guarded form, which has it.
    alone: Option<HostKernel>,
}

impl<'a> Subject<'a> {
    fn new(kernel: &'a Kernel, parts: &Parts) -> Result<Self> {
        let (target, is_correct) = (Target::native()?, kernel.goal == CORRECTLY_ROUNDED);
        let compile = |graph| compile(kernel.operation, graph, &target);
        let alone = parts.accurate.as_ref().filter(|_| is_correct && kernel.domain.is_none());
        let first_pass = (is_correct && kernel.rounding == Default::default())
            .then(|| FirstPass::compile(&parts.common_path, &target));
        let alone = alone.map(|(_, result)| compile(result)).transpose()?;
        Ok(Self {
            kernel,
            code: compile(&kernel.graph)?,
            first_pass: first_pass.transpose()?,
            alone,
        })
    }
}

impl Examination<'_> {
    fn try_on(&self, subjects: &[Subject], cases: &[Case], thoroughly: bool) -> Vec<Seen> {
        let (recipe, batch) = (self.recipe, Batch::new(self.recipe.operation, cases));
        let more =
            thoroughly.then(|| (batch.mirrored(), batch.only(|c| c.is_ordinary(recipe.operation))));
        let try_one = |&Subject { kernel, ref code, ref first_pass, ref alone }: &Subject| {
            let (mut seen, results) = (Seen::default(), batch.run(&code.vector));
            judge(&mut seen.kernel, kernel, recipe, &batch, &results);
            seen.first_pass =
                first_pass.as_ref().map(|pass| pass.worst(&batch)).unwrap_or_default();
            if let Some((mirrored, ordinary)) = &more {
                cross_check(&mut seen.kernel, (kernel, code), recipe, [&batch, mirrored], &results);
                if let Some(alone) = alone {
                    judge(&mut seen.alone, kernel, recipe, ordinary, &ordinary.run(&alone.vector));
                }
            }
            seen
        };
        subjects.iter().map(try_one).collect()
    }

    fn try_listed(&self, subjects: &[Subject], inputs: &[Arguments]) -> Vec<Seen> {
        let inputs = Vec::from_iter(inputs.iter().step_by(self.effort.stride));
        let try_chunk = |chunk: &[&Arguments]| {
            let cases = chunk.iter().map(|&&input| Case::of(self.recipe.operation, input));
            self.try_on(subjects, &Vec::from_iter(cases), true)
        };
        inputs.par_chunks(2048).map(try_chunk).reduce(Vec::new, merged)
    }

    fn try_random(&self, subjects: &[Subject], number: u64) -> Vec<Seen> {
        let cases = random_cases(self.recipe.operation, &mut SmallRng::seed_from_u64(number));
        self.try_on(subjects, &cases, number.is_multiple_of(BATCHES_PER_CROSS_CHECK))
    }

    fn try_around(&self, subjects: &[Subject], inputs: &[Arguments], width: i32) -> Vec<Seen> {
        let try_one = |&around: &Arguments| {
            let (mut random, mut cases) =
                (SmallRng::seed_from_u64(around[0].to_bits()), Vec::new());
            let count = (self.effort.inputs >> 12) as usize + 1;
            Stretch::through(self.recipe.operation, around, width, &mut random).sample(
                count,
                &mut random,
                &mut cases,
            );
            self.try_on(subjects, &cases, false)
        };
        inputs.par_iter().map(try_one).reduce(Vec::new, merged)
    }

    /// A finding for each of `kernels`, whose constants are in `catalogue`.
    pub fn examine(&self, kernels: Vec<Kernel>, catalogue: &Catalogue) -> Result<Vec<Finding>> {
        let operation = self.recipe.operation;
        self.progress.set_message(format!("f64 {operation}: {} kernels", kernels.len()));
        self.progress.set_length(self.effort.inputs);
        self.progress.reset();
        let parts = kernels.iter().map(|kernel| Parts::of(self.recipe, kernel, catalogue));
        let parts: Vec<Parts> = parts.map(|parts| parts.expect("the kernel was built")).collect();
        let subjects =
            kernels.par_iter().zip(&parts).map(|(kernel, parts)| Subject::new(kernel, parts));
        let subjects = subjects.collect::<Result<Vec<_>>>()?;

        let (mut seen, mut batches) = (vec![Seen::default(); kernels.len()], 0);
        while let Some(least) =
            seen.iter().map(|seen| seen.kernel.inputs).min().filter(|&n| n < self.effort.inputs)
        {
            self.progress.set_position(least);
            let round = batches..batches + ((self.effort.inputs - least) >> 14).clamp(2, 256);
            batches = round.end;
            let found = round.into_par_iter().map(|number| self.try_random(&subjects, number));
            seen = merged(seen, found.reduce(Vec::new, merged));
        }
        let ends = kernels.iter().filter_map(|kernel| kernel.domain).flat_map(|d| [d.low, d.high]);
        let edges = edge_cases(operation, &Vec::from_iter(ends), &mut SmallRng::seed_from_u64(1));
        seen = merged(seen, self.try_listed(&subjects, &edges));
        let mut known = HashMap::new();
        let mut budget = |pass: &Pass, compute: fn(&Pass) -> Budget| {
            *known.entry(pass.graph.hash("")).or_insert_with(|| compute(pass))
        };
        let mut budgets = Vec::from_iter(parts.iter().map(|Parts { common_path, accurate }| {
            let accurate =
                accurate.as_ref().map(|(pass, _)| budget(pass, Budget::of_accurate_pass));
            (budget(common_path, Budget::of_common_path), accurate)
        }));
        let suspects = |seen: &[Seen], more: &[Arguments]| {
            let worst =
                seen.iter().flat_map(|seen| [seen.kernel.worst.input, seen.first_pass.input]);
            let mut inputs = Vec::from_iter(worst.chain(more.iter().copied()));
            inputs.sort_by_key(|input| input.map(f64::to_bits));
            inputs.dedup();
            inputs
        };
        let peaks = Vec::from_iter(budgets.iter().map(|(budget, _)| budget.input));
        for width in [-9, -14, -20, -28] {
            let found = self.try_around(&subjects, &suspects(&seen, &peaks), width);
            seen = merged(seen, found);
        }
        for ((budget, _), parts) in budgets.iter_mut().zip(&parts) {
            *budget = budget.or_near(&parts.common_path, &suspects(&seen, &[]));
        }
        let hard = self.try_listed(&subjects, self.hard_cases);
        let hard_inputs = Vec::from_iter(hard.iter().map(|seen| seen.kernel.inputs));
        let findings = merged(seen, hard).into_iter().zip(budgets).enumerate();
        drop(subjects);
        let finding = |(kernel, (at, (seen, (common_path, accurate_pass)))): (_, (usize, _))| {
            let hard_inputs = hard_inputs.get(at).copied().unwrap_or(0);
            let threshold = catalogue.answer(&Request::Budget(parts[at].common_path.clone()));
            let threshold = threshold.map(|rows| rows[0][0]);
            Finding { kernel, common_path, accurate_pass, seen, threshold, hard_inputs }
        };
        Ok(kernels.into_iter().zip(findings).map(finding).collect())
    }

    /// Certifies each kernel that has no certificate. Returns why those that failed did.
    pub fn certify(&self, catalogue: &mut Catalogue) -> Result<Vec<String>> {
        let mut kernels = Kernel::ladder(self.recipe, Format::F64, catalogue);
        kernels.retain(|kernel| kernel.certificate.is_none());
        let mut failures = Vec::new();
        if kernels.is_empty() {
            return Ok(failures);
        }
        for finding in self.examine(kernels, catalogue)? {
            let name = finding.kernel.name.clone();
            match finding.check() {
                Ok(()) => drop(catalogue.certificates.insert(name, finding.certificate())),
                Err(cause) => failures.push(format!("{name}: {cause}")),
            }
        }
        Ok(failures)
    }
}

fn merged(earlier: Vec<Seen>, later: Vec<Seen>) -> Vec<Seen> {
    match earlier.is_empty() || later.is_empty() {
        true => [earlier, later].concat(),
        false => earlier.into_iter().zip(later).map(|(a, b)| a.merge(b)).collect(),
    }
}

impl Finding {
    fn rounds_correctly(&self) -> bool {
        self.kernel.goal == CORRECTLY_ROUNDED
    }

    /// In ULP: the budget, rounded up to three digits.
    pub fn bound(&self) -> f64 {
        if self.rounds_correctly() {
            return CORRECTLY_ROUNDED;
        }
        let budget = self.common_path.whole().max(LEAST_BOUND);
        let unit = 10f64.powi(budget.log10().floor() as i32 - 2);
        format!("{:.2e}", (budget / unit).ceil() * unit).parse().expect("a formatted number parses")
    }

    /// Whether the budgets are within the goal, and all that was seen is within the budgets.
    pub fn check(&self) -> Result<()> {
        let (Self { kernel, common_path, seen, .. }, at) =
            (self, |input| spelt(&self.kernel, input));
        check_promises(kernel, &seen.kernel)?;
        // `hypot` needs no more, as it finds the exact sign of what its two words leave.
        let is_full = self.rounds_correctly() && kernel.operation != Operation::Hypot;
        let needed = if is_full { FULL_ACCURACY } else { LOOSE_ACCURACY };
        if let Some(budget) = self.accurate_pass {
            ensure!(
                budget.whole() <= needed,
                "its accurate pass is too rough at {}",
                at(budget.input)
            );
        }
        if !self.rounds_correctly() {
            let (bound, worst) = (self.bound(), seen.kernel.worst);
            ensure!(bound <= kernel.goal, "its budget is {bound} ULP at {}", at(common_path.input));
            ensure!(worst.ulps <= bound, "passes its budget of {bound} ULP at {}", at(worst.input));
            return Ok(());
        }
        for (verdict, part) in [(&seen.kernel, ""), (&seen.alone, "its accurate pass ")] {
            if let [(input, _), ..] = verdict.misrounded[..] {
                anyhow::bail!(
                    "{part}misrounds {} or more inputs, such as {}",
                    verdict.misrounded.len(),
                    at(input)
                );
            }
        }
        let (Witness { ulps: error, input, .. }, threshold) =
            (seen.first_pass, self.threshold.unwrap_or(0.0));
        ensure!(
            common_path.whole() <= threshold,
            "its rounding test is narrower than its budget at {}",
            at(common_path.input)
        );
        // The oracle's own error limits what can be seen.
        let limit = threshold.max(power_of_two(-84));
        ensure!(error <= limit, "its first pass passes its threshold at {}", at(input));
        Ok(())
    }

    /// The budget of the common path and the most that was seen, and the same for the accurate pass.
    pub fn summary(&self) -> (String, Option<String>) {
        let spell = |value: f64| match value {
            _ if self.rounds_correctly() || value < 1e-9 => format!("2^{:.1}", value.log2()),
            _ if value > 100.0 => format!("{value:.2e}"),
            _ => format!("{value:.3}"),
        };
        let shares = |budget: &Budget| {
            let [whole, approximation, rounding] =
                [budget.whole(), budget.approximation, budget.rounding].map(spell);
            let at = spelt(&self.kernel, budget.input);
            format!("budget {whole} at {at}: approximation {approximation}, rounding {rounding}")
        };
        let seen =
            if self.rounds_correctly() { self.seen.first_pass } else { self.seen.kernel.worst };
        let common = format!(
            "{}; seen {}",
            shares(&self.common_path),
            spell(seen.ulps.max(self.common_path.seen))
        );
        let accurate = self.accurate_pass.map(|budget| {
            let alone = match self.seen.alone.inputs {
                0 => String::new(),
                inputs => format!("; right alone on {inputs} inputs"),
            };
            format!("budget {}; seen {}{alone}", spell(budget.whole()), spell(budget.seen))
        });
        (common, accurate)
    }

    fn certificate(&self) -> Certificate {
        let (kernel, worst, (common_path, accurate_pass)) =
            (&self.kernel, self.seen.kernel.worst, self.summary());
        let nearest = Case::of(kernel.operation, worst.input).nearest;
        Certificate {
            hash: kernel.hash.clone(),
            evidence: kernel.evidence(),
            inputs: self.seen.kernel.inputs - self.hard_inputs,
            hard_inputs: (self.hard_inputs > 0).then_some(self.hard_inputs),
            bound: self.bound(),
            absolute_bound: None,
            worst: HexRow(
                [&worst.input[..kernel.operation.arity()], &[worst.result, nearest]].concat(),
            ),
            common_path: Some(common_path),
            accurate_pass,
        }
    }
}
