//! The arguments beyond an f64 core.

use super::Double;
use crate::Interval;
use crate::graph::Value;

/// What a guard has to go on.
#[derive(Clone, Copy)]
pub struct Outcome<'g> {
    pub x: Double<'g>,
    /// See [`super::Unrounded::watched`].
    pub watched: Option<Double<'g>>,
    /// The result, if the core serves.
    pub core: Double<'g>,
    /// Whether it is rounded in another direction than to nearest.
    pub directed: bool,
}

pub struct Edges<'g> {
    pub outside: Value<'g, bool>,
    /// Where the accurate pass serves. That is only outside.
    pub unsettled: Option<Value<'g, bool>>,
    /// The result everywhere else.
    pub value: Double<'g>,
}

/// Whether `x` is NaN or beyond `interval`, which is symmetric or above 0. It looks only at the high
/// 32 bits, as several vectors can share such a test, so it may round the ends inward.
pub fn outside(x: Double, Interval { low, high }: Interval) -> Value<bool> {
    const LOW_WORD: u64 = u32::MAX as u64;
    let top = ((high.to_bits() + 1) & !LOW_WORD) - 1;
    if low == -high {
        return x.abs().bits().greater(x.graph.integer(top));
    }
    // The offset moves the interval to the bottom of the signed integers.
    let offset = (1u64 << 63).wrapping_sub((low.to_bits() + LOW_WORD) & !LOW_WORD);
    (x.bits() + x.graph.integer(offset)).greater(x.graph.integer(top.wrapping_add(offset)))
}

pub fn is_finite(x: Double) -> Value<bool> {
    x.abs().less(f64::INFINITY)
}

/// Whether `x` is finite and above 0.
pub fn is_positive(x: Double) -> Value<bool> {
    x.greater(0.0) & x.less(f64::INFINITY)
}

impl<'g> Outcome<'g> {
    /// Where `outside`, the accurate pass serves the `ordinary` arguments, and `beyond` the others.
    pub fn edges(
        self,
        outside: Value<'g, bool>,
        ordinary: Option<Value<'g, bool>>,
        beyond: Double<'g>,
    ) -> Option<Edges<'g>> {
        let unsettled = ordinary.map(|ordinary| outside & ordinary);
        Some(Edges { outside, unsettled, value: outside.select(beyond, self.core) })
    }

    /// For a function that is `beyond` at the infinities, and rounds to nearest as that beyond
    /// `unsettled`.
    pub fn tails(
        self,
        core: Interval,
        unsettled: Interval,
        beyond: Double<'g>,
    ) -> Option<Edges<'g>> {
        let ordinary = match self.directed {
            true => is_finite(self.x),
            false if unsettled.low == -unsettled.high => self.x.abs().less(unsettled.high),
            false => self.x.greater(unsettled.low) & self.x.less(unsettled.high),
        };
        self.edges(outside(self.x, core), Some(ordinary), beyond)
    }

    /// For a function that levels off at ±1, whose formulas clamp the argument. Only a direction
    /// tells the infinities from the finite arguments out there.
    pub fn levelling_off(self) -> Option<Edges<'g>> {
        let limit = self.x.clamp_magnitude(1.0);
        self.edges(outside(self.x, Interval::within(f64::MAX)), None, limit)
            .filter(|_| self.directed)
    }
}
