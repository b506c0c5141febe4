//! Bringing one function's catalogue up to date with its recipe.

use std::cell::RefCell;

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use ulpc_llvm::{HostKernel, Target};
use ulpc_math::catalogue::{Catalogue, Certificate, Evidence, HexRow, hex};
use ulpc_math::contract::CORRECTLY_ROUNDED;
use ulpc_math::kernel::Kernel;
use ulpc_math::recipes::{Recipe, Rung};
use ulpc_math::request::Request;

use crate::judge::{MOST_EXCEPTIONS, Verdict};
use crate::sweep::{Extent, Subject, sweep};
use crate::{exact, fit};

/// Fits the constants that the recipe asks for and `catalogue` lacks, and drops whatever the
/// recipe no longer uses.
pub fn refit(recipe: &Recipe, catalogue: &Catalogue) -> Catalogue {
    let fitted = RefCell::new(Catalogue::default());
    let constants = |request: &Request| {
        let mut fitted = fitted.borrow_mut();
        if fitted.answer(request).is_none() {
            let kept = catalogue.constants_for(request).cloned();
            fitted.constants.push(kept.unwrap_or_else(|| fit::answer(request)));
        }
        fitted.answer(request)
    };
    let build = |rung: &Rung| Kernel::build(recipe, rung, rung.forms[0], &constants, catalogue);
    let guarded: Vec<Kernel> = (recipe.rungs)().iter().filter_map(build).collect();

    let mut updated = Catalogue { constants: fitted.into_inner().constants, ..catalogue.clone() };
    // Exceptions belong to the graph in which they were found.
    updated
        .exceptions
        .retain(|rung, _| guarded.iter().any(|k| k.name == *rung && k.certificate.is_some()));
    let kernels = Kernel::ladder(recipe, &updated).into_iter();
    updated.certificates =
        kernels.filter_map(|kernel| Some((kernel.name, kernel.certificate?))).collect();
    updated
}

/// Sweeps `kernels`, as machine code for `target`.
pub fn examine(
    recipe: &Recipe,
    kernels: &[Kernel],
    target: &Target,
    extent: Extent,
    progress: &ProgressBar,
) -> Result<Vec<Verdict>> {
    if kernels.is_empty() {
        return Ok(Vec::new());
    }
    let mut subjects = Vec::new();
    for (kernel, graph) in
        kernels.iter().flat_map(|k| k.graph.corners().into_iter().map(move |graph| (k, graph)))
    {
        subjects.push(Subject {
            kernel,
            code: HostKernel::compile(&graph, target).context(kernel.name.clone())?,
            graph,
        });
    }
    let mut verdicts = sweep(recipe, &subjects, extent, progress).into_iter();
    let of_kernel = |kernel: &Kernel| {
        let corners = verdicts.by_ref().take(1 << kernel.graph.estimates().count());
        corners.reduce(|a, b| Verdict { inputs: a.inputs, ..Verdict::merge(a, b) })
    };
    Ok(kernels.iter().filter_map(of_kernel).collect())
}

/// Certifies each kernel that has no certificate. Returns why those that failed did.
pub fn certify(
    recipe: &Recipe,
    catalogue: &mut Catalogue,
    progress: &ProgressBar,
) -> Result<Vec<String>> {
    let target = Target::native()?;
    let uncertified = |catalogue: &Catalogue| {
        let mut kernels = Kernel::ladder(recipe, catalogue);
        kernels.retain(|kernel| kernel.certificate.is_none());
        kernels
    };

    let mut correct = uncertified(catalogue);
    correct.retain(|kernel| kernel.goal == CORRECTLY_ROUNDED && kernel.domain.is_none());
    progress.set_message(format!("{}: finding exceptional inputs", recipe.operation));
    let verdicts = examine(recipe, &correct, &target, Extent::ErrorsOnly, progress)?;
    for (kernel, verdict) in correct.iter().zip(verdicts) {
        if (1..=MOST_EXCEPTIONS as u64).contains(&verdict.misrounded) {
            let rows = verdict.exceptions.iter().map(|&(x, y)| HexRow(vec![x.into(), y.into()]));
            catalogue.exceptions.insert(kernel.rung.clone(), rows.collect());
        }
    }

    let kernels = uncertified(catalogue);
    progress.set_message(format!("{}: certifying {} kernels", recipe.operation, kernels.len()));
    let verdicts = examine(recipe, &kernels, &target, Extent::Exhaustive, progress)?;
    let mut failures = Vec::new();
    for (kernel, verdict) in kernels.iter().zip(&verdicts) {
        match check(kernel, verdict) {
            Ok(()) => drop(
                catalogue.certificates.insert(kernel.name.clone(), certificate(kernel, verdict)),
            ),
            Err(cause) => failures.push(format!("{}: {cause}", kernel.name)),
        }
    }
    Ok(failures)
}

/// In ULP: 0.5 if no result was misrounded, else the worst error with a margin for the oracle's
/// own, rounded up to three decimals.
pub fn bound(verdict: &Verdict) -> f64 {
    match verdict.misrounded {
        0 => CORRECTLY_ROUNDED,
        _ => (verdict.worst.ulps.max(CORRECTLY_ROUNDED) * 1000.0 + 0.001).ceil() / 1000.0,
    }
}

/// Whether the kernel kept its goal and the five promises on the inputs that were swept.
pub fn check(kernel: &Kernel, verdict: &Verdict) -> Result<()> {
    let broken =
        verdict.broken.iter().map(|(promise, &x)| format!("{promise} at {}", hex(x.into())));
    if !verdict.broken.is_empty() {
        bail!("breaks its promise of {}", broken.collect::<Vec<_>>().join(", "));
    }
    if bound(verdict) > kernel.goal {
        bail!(
            "misses its goal of {} ULP: {} ULP at {}, and {} results misrounded",
            kernel.goal,
            bound(verdict),
            hex(verdict.worst.input.into()),
            verdict.misrounded
        );
    }
    Ok(())
}

fn certificate(kernel: &Kernel, verdict: &Verdict) -> Certificate {
    let worst = verdict.worst;
    let exact = exact::of_f32(kernel.operation, worst.input).to_f64();
    // Three digits, with a margin that makes them round up.
    let absolute_bound = format!("{:.2e}", verdict.worst_absolute * 1.006);
    Certificate {
        hash: kernel.hash.clone(),
        evidence: kernel
            .graph
            .estimates()
            .next()
            .map_or(Evidence::Exhaustive, |_| Evidence::Vendor),
        inputs: verdict.inputs,
        bound: bound(verdict),
        absolute_bound: absolute_bound.parse().expect("a formatted number parses"),
        worst: HexRow(vec![worst.input.into(), worst.result.into(), exact]),
    }
}
