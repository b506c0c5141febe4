//! The bins of a first argument, in which the worst error is kept for the plot.
//!
//! They are even on a scale that is logarithmic near 1, and squeezes the tiny and the huge together.

use ulpc_math::{Format, Interval};

use super::Claim;

/// The binades on each side of 1 that take half of the room.
const MIDDLE: f64 = 12.0;

#[derive(Clone, Copy)]
pub struct Axis {
    /// The place of the least positive value, before the scale is moved to put 0 there.
    origin: f64,
    first: f64,
    bins_per_unit: f64,
    pub ends: Interval,
}

/// From −1 to 1. A float's bits are nearly its logarithm.
fn squeezed(magnitude: f64) -> f64 {
    let binades = (magnitude.to_bits() as i64 - 1f64.to_bits() as i64) as f64 / (1u64 << 52) as f64;
    binades / (binades.abs() + MIDDLE)
}

impl Axis {
    pub const BINS: usize = 800;

    pub fn of(claim: &Claim) -> Self {
        let (format, largest): (Format, _) = (claim.format, claim.format.largest());
        let Interval { low, high } =
            claim.domain.as_ref().map_or(Interval::within(largest), |domain| domain[0]);
        let ends = Interval::new(low.clamp(-largest, largest), high.clamp(-largest, largest));
        let whole =
            Self { origin: squeezed(format.ulp(0.0)), first: 0.0, bins_per_unit: 1.0, ends };
        let [first, last] = [ends.low, ends.high].map(|end| whole.place(end));
        Self { first, bins_per_unit: Self::BINS as f64 / (last - first).max(f64::EPSILON), ..whole }
    }

    /// In bins from the left end.
    pub fn place(&self, x: f64) -> f64 {
        ((squeezed(x.abs()) - self.origin).max(0.0).copysign(x) - self.first) * self.bins_per_unit
    }

    pub fn bin(&self, x: f64) -> usize {
        (self.place(x) as usize).min(Self::BINS - 1)
    }
}
