//! Choosing for a math function: a library's entry, an approximate instruction or a kernel.

use std::cmp::Ordering;

use super::exact::check_modifiers;
use super::{Choice, Implementation, Need, Selector};
use crate::catalogue::Evidence;
use crate::contract::{Contract, Rounding};
use crate::kernel::Kernel;
use crate::recipes::Recipe;
use crate::{Capabilities, Format, Operation};

impl<'k> Selector<'_, 'k> {
    pub(super) fn function(&self, need: Need) -> Result<Choice<'k>, String> {
        let Need { operation, format, contract } = need;
        check_modifiers(operation, &contract.modifiers)?;
        let declined = match self.library.map(|library| (library, self.in_library(library, need))) {
            Some((_, Ok(choice))) => return Ok(choice),
            Some((library, Err(cause))) => {
                Some(format!("{} does not serve: {cause}", library.name))
            }
            None => None,
        };
        if let Some(choice) = self.instruction(need).or_else(|| self.kernel(need)) {
            return Ok(Choice { reason: declined, ..choice });
        }

        let cause = match self.kernels_for(operation, format).is_empty() {
            true => format!(
                "there is no {format} {operation} kernel (`ulpc list` shows those there are)"
            ),
            false => {
                "no kernel that would serve has a certificate for its graph; run `make certify`"
                    .into()
            }
        };
        Err(declined.map_or(cause.clone(), |declined| format!("{declined}; and {cause}")))
    }

    fn kernels_for(&self, operation: Operation, format: Format) -> &'k [Kernel] {
        self.kernels.unwrap_or_else(|| Kernel::built_in(operation, format))
    }

    /// The cheapest kernel that meets the contract.
    fn kernel(&self, need: Need) -> Option<Choice<'k>> {
        let (_, kernel) = self.candidates(need).min_by(|a, b| cheaper(*a, *b))?;
        Choice::of_kernel(kernel, need.contract)
    }

    /// The kernels that meet the contract and that the target can run, each with its cost.
    fn candidates(&self, need: Need) -> impl Iterator<Item = (f64, &'k Kernel)> {
        let target = self.judged_for(need.contract);
        (self.kernels_for(need.operation, need.format).iter())
            .filter(move |kernel| kernel.format == need.format && meets(kernel, need.contract))
            .filter_map(move |kernel| Some((target.cost(&kernel.graph)?, kernel)))
    }

    fn judged_for(&self, contract: &Contract) -> Capabilities {
        if contract.reproducible { Capabilities::PORTABLE } else { self.target }
    }

    /// The kernels for a sine and a cosine of one value that together cost least, as they compute
    /// once what they have in common. `None` if either is served by anything but a kernel.
    pub fn sine_and_cosine(
        &self,
        format: Format,
        contracts: [&Contract; 2],
    ) -> Option<[Choice<'k>; 2]> {
        let [sines, cosines] = [(Operation::Sin, contracts[0]), (Operation::Cos, contracts[1])]
            .map(|(operation, contract)| {
                let alone = self.select(operation, format, contract).ok()?;
                // A reproducible result must not depend on what else the program computes.
                let is_free = matches!(alone.implementation, Implementation::Kernel(_))
                    && alone.reason.is_none()
                    && !contract.reproducible;
                is_free
                    .then(|| Vec::from_iter(self.candidates(Need { operation, format, contract })))
            });
        let (sines, cosines) = (sines?, cosines?);
        let pairs = sines.iter().flat_map(|sine| cosines.iter().map(|cosine| [sine.1, cosine.1]));
        let costed =
            pairs.filter_map(|[a, b]| Some((self.target.cost(&a.graph.beside(&b.graph))?, [a, b])));
        let (_, [sine, cosine]) = costed.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some([Choice::of_kernel(sine, contracts[0])?, Choice::of_kernel(cosine, contracts[1])?])
    }
}

/// Of equal costs, the lower bound wins.
fn cheaper(a: (f64, &Kernel), b: (f64, &Kernel)) -> Ordering {
    let bound = |kernel: &Kernel| kernel.certificate.as_ref().map_or(f64::INFINITY, |c| c.bound);
    a.0.total_cmp(&b.0).then(bound(a.1).total_cmp(&bound(b.1)))
}

impl<'k> Choice<'k> {
    fn of_kernel(kernel: &'k Kernel, contract: &Contract) -> Option<Self> {
        let certificate = kernel.certificate.as_ref()?;
        Some(Self {
            implementation: Implementation::Kernel(kernel),
            format: kernel.argument_format(),
            bound: Some(certificate.bound),
            absolute_bound: contract.max_abs_error.and(absolute_bound(kernel)),
            evidence: Some(certificate.evidence),
            reason: None,
        })
    }
}

/// What a sample shows of the absolute error is no bound, but a function's range may give one.
fn absolute_bound(kernel: &Kernel) -> Option<f64> {
    let (certificate, range) = (kernel.certificate.as_ref()?, Recipe::of(kernel.operation)?.range);
    let largest = range.high.max(-range.low);
    match certificate.evidence {
        Evidence::Sampled => {
            largest.is_finite().then(|| certificate.bound * kernel.format.ulp(largest))
        }
        _ => certificate.absolute_bound,
    }
}

fn meets(kernel: &Kernel, contract: &Contract) -> bool {
    let Some(certificate) = &kernel.certificate else { return false };
    // Flushing concerns f32 alone, but would reach a bf16 that is held in one.
    let flushes = contract.flushes_f32;
    let would_flush = flushes && kernel.format != Format::F32 && kernel.may_flush();
    // A directed kernel sends every exact result down the rare path, which its cost leaves out.
    let rounds = match contract.rounding {
        direction if kernel.format == Format::F64 => direction == kernel.rounding,
        Rounding::Nearest => !kernel.directed || flushes && kernel.format == Format::Bf16,
        _ => kernel.directed,
    };
    let covered = match (kernel.domain, &contract.domain) {
        (None, _) => true,
        (Some(valid), Some(wanted)) => wanted.iter().all(|&interval| valid.covers(interval)),
        (Some(_), None) => false,
    };
    let within_absolute = absolute_bound(kernel)
        .zip(contract.max_abs_error)
        .is_some_and(|(own, allowed)| own <= allowed);
    covered
        && rounds
        && !would_flush
        && (certificate.bound <= contract.max_error || within_absolute)
}
