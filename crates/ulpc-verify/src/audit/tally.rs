//! What has been seen of one function.

use std::collections::BTreeMap;

use rug::Float;
use rug::float::Round;
use serde::{Deserialize, Serialize};
use ulpc_math::catalogue::HexRow;
use ulpc_math::sampling::working_ranges;

use super::{Axis, Claim, Subject};
use crate::case::{Case, value};
use crate::inputs::Arguments;
use crate::judge::{Promise, same};

/// An error. In JSON, an infinite one is `null`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(from = "Option<f64>")]
pub struct Ulps(pub f64);

impl From<Option<f64>> for Ulps {
    fn from(finite: Option<f64>) -> Self {
        Self(finite.unwrap_or(f64::INFINITY))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witness {
    pub ulps: Ulps,
    pub input: HexRow,
    pub result: HexRow,
    /// The correctly rounded result. For symmetry or one answer, the result that the promise implies.
    pub right: HexRow,
}

impl Witness {
    pub fn of(claim: &Claim, case: &Case, result: f64, ulps: f64) -> Self {
        let [input, result, right] =
            [&case.input[..claim.function.arity()], &[result], &[case.nearest]]
                .map(|row| HexRow(row.into()));
        Self { ulps: Ulps(ulps), input, result, right }
    }

    pub fn arguments(&self) -> Arguments {
        [0, 1].map(|at| self.input.0.get(at).copied().unwrap_or(0.0))
    }

    /// The function's value, by MPFR.
    pub fn exact(&self, claim: &Claim) -> Float {
        value(claim.function, self.arguments(), 192)
    }

    /// The same, with its error by MPFR. An infinite result counts as the first power of two that
    /// overflows, where the exact value is within a factor of 2 of that.
    pub fn confirmed(self, claim: &Claim) -> Self {
        let (exact, format, result) = (self.exact(claim), claim.format, self.result.0[0]);
        let beyond = Float::with_val(64, format.largest()) + format.ulp(format.largest());
        let is_at_the_top = (0.5..=2.0).contains(&(exact.clone().abs() / &beyond).to_f64());
        let is_beyond = exact.clone().abs() >= beyond;
        let result = match result.is_infinite() && is_at_the_top {
            true => beyond * result.signum(),
            false => Float::with_val(64, result),
        };
        let ulp = format.ulp(exact.to_f64_round(Round::Zero));
        let ulps = ((exact - result) / ulp).abs().to_f64_round(Round::Up);
        let is_infinite = ulps.is_nan() || self.right.0[0].is_infinite() && !is_at_the_top;
        let is_right = same(self.result.0[0], self.right.0[0]) && (is_infinite || is_beyond);
        let ulps = if is_infinite { f64::INFINITY } else { ulps };
        Self { ulps: Ulps(if is_right { 0.0 } else { ulps }), ..self }
    }

    /// The plainest input is the one of least magnitude.
    fn rank(input: Arguments) -> [u64; 2] {
        input.map(|x| x.to_bits().rotate_left(1))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tally {
    pub inputs: u64,
    pub misrounded: u64,
    /// Among the errors that no absolute bound excuses.
    pub worst: Option<Witness>,
    /// Each with its plainest input.
    pub broken_promises: BTreeMap<Promise, Witness>,
    /// A result is wild if it breaks the bound and is wrongly finite, or wrongly not. These are the
    /// first arguments of the nearest ones below and above an everyday argument.
    pub nearest_wild: [Option<HexRow>; 2],
    pub worst_tame: Ulps,
    /// The worst error in each bin of an [`Axis`].
    pub profile: Vec<Ulps>,
}

impl Default for Tally {
    fn default() -> Self {
        let (worst, broken_promises, nearest_wild, worst_tame) = Default::default();
        let profile = vec![Ulps(0.0); Axis::BINS];
        Self { inputs: 0, misrounded: 0, worst, broken_promises, nearest_wild, worst_tame, profile }
    }
}

impl Tally {
    pub fn merge(mut self, other: Self) -> Self {
        self.inputs += other.inputs;
        self.misrounded += other.misrounded;
        other.worst.into_iter().for_each(|witness| self.consider(witness));
        for (promise, witness) in other.broken_promises {
            self.breaks(promise, witness.arguments(), || witness);
        }
        for (is_above, row) in [false, true].into_iter().zip(other.nearest_wild) {
            row.iter().flat_map(|row| &row.0).for_each(|&x| self.is_wild_at(x, is_above));
        }
        self.worst_tame.0 = self.worst_tame.0.max(other.worst_tame.0);
        self.profile
            .iter_mut()
            .zip(other.profile)
            .for_each(|(own, other)| own.0 = own.0.max(other.0));
        self
    }

    pub fn worst_ulps(&self) -> f64 {
        self.worst.as_ref().map_or(0.0, |worst| worst.ulps.0)
    }

    fn is_worst(&self, ulps: f64, input: Arguments) -> bool {
        self.worst.as_ref().is_none_or(|worst| {
            ulps > worst.ulps.0
                || ulps == worst.ulps.0 && Witness::rank(input) < Witness::rank(worst.arguments())
        })
    }

    fn consider(&mut self, witness: Witness) {
        if self.is_worst(witness.ulps.0, witness.arguments()) {
            self.worst = Some(witness);
        }
    }

    pub(super) fn breaks(
        &mut self,
        promise: Promise,
        input: Arguments,
        witness: impl FnOnce() -> Witness,
    ) {
        if self
            .broken_promises
            .get(&promise)
            .is_none_or(|known| Witness::rank(input) < Witness::rank(known.arguments()))
        {
            self.broken_promises.insert(promise, witness());
        }
    }

    fn is_wild_at(&mut self, x: f64, is_above: bool) {
        let nearest = &mut self.nearest_wild[usize::from(is_above)];
        if nearest
            .as_ref()
            .and_then(|row| row.0.first())
            .is_none_or(|&known| if is_above { x < known } else { x > known })
        {
            *nearest = Some(HexRow(vec![x]));
        }
    }

    /// Takes in a result's error, and the promises that it alone can break. It does not count it.
    pub(super) fn note(&mut self, subject: &Subject, case: &Case, result: f64) {
        let (claim, x, mut ulps) = (&subject.claim, case.input[0], case.error(result));
        let (is_wrong, is_unmeasured) = (!same(result, case.nearest), ulps.is_nan());
        if is_unmeasured {
            // MPFR is slow, and only a result next to an overflow needs it.
            let is_at_the_top = [result, case.nearest]
                .iter()
                .any(|y| (claim.format.largest() / 2.0..f64::INFINITY).contains(&y.abs()));
            ulps = match is_wrong {
                false => 0.0,
                true if is_at_the_top && self.worst_ulps().is_finite() => {
                    Witness::of(claim, case, result, ulps).confirmed(claim).ulps.0
                }
                true => f64::INFINITY,
            };
        }
        if let Some(promise) =
            is_wrong.then(|| case.broken_by(claim.function, result, subject.range)).flatten()
        {
            self.breaks(promise, case.input, || Witness::of(claim, case, result, ulps));
        }
        if claim.absolute_bound.is_some_and(|bound| ulps * case.ulp <= bound) {
            ulps = 0.0;
        }
        if !(ulps.is_infinite() || is_unmeasured && claim.is_exceeded_by(ulps)) {
            self.worst_tame.0 = self.worst_tame.0.max(ulps);
        } else {
            // A wild NaN counts as +∞, so that the tame domain leaves it out.
            let [x, everyday] = [if x.is_nan() { f64::INFINITY } else { x }, everyday(claim)];
            self.is_wild_at(x, x >= everyday);
        }
        let peak = &mut self.profile[subject.axis.bin(x)].0;
        *peak = peak.max(ulps);
        if self.is_worst(ulps, case.input) {
            self.worst = Some(Witness::of(claim, case, result, ulps));
        }
    }
}

/// A first argument in the domain, at which any library would work.
fn everyday(claim: &Claim) -> f64 {
    let usual = 0.75 * working_ranges(claim.function)[0].high.min(2.0);
    claim.domain.as_ref().map_or(usual, |domain| usual.clamp(domain[0].low, domain[0].high))
}
