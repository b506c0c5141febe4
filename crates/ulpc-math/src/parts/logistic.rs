//! The logistic function `1 / (1 + e^−u)`, and functions that gate `x` by such a share.

use super::exponential::Base;
use super::guard::{Tails, between};
use super::stand_in::{NUDGE, beside, hugging_line, shortened, with_limits};
use super::words::Number;
use crate::graph::{Float, Value, Vendor};
use crate::recipes::{Formula, Grade, LOW, Method, Rung};
use crate::{Operation, power_of_two};

/// `factor / (1 + e^−u)`, for `u` from −87 to 80 in f32.
///
/// With `e^−u = m / p`, where `p` is a power of two, that is `p·factor / (m + p)`. As `p` is applied
/// last, no low word underflows.
pub fn over_one_plus_exp<'g, T: Float>(
    factor: Value<'g, T>,
    u: Number<'g, T>,
    grade: Grade,
) -> Option<Value<'g, T>> {
    let words = grade.words();
    let (m, k) = Base::E.unscaled((u, -1.0), words, grade, grade.pick([4, 7, 8, 7, 9, 12]))?;
    let twice_one = factor.graph.integer::<T::Bits>(2 * T::nearest(1.0).raw_bits());
    let p = (twice_one - (k << (T::FORMAT.precision() - 1))).as_float();
    let y = (words.of(factor) / (m + words.of(p))).scaled(p);
    Some(if grade == Grade::High && !factor.is(1.0) { y.with_sign_of(factor) } else { y })
}

/// The same from a GPU's estimates, for 16-bit results. `parts` gives the factor and `u` in base 2.
pub fn by_estimates(
    method: Method,
    parts: for<'g> fn(Value<'g, f32>) -> [Value<'g, f32>; 2],
) -> Vec<Rung> {
    let rung = |vendor| {
        let rung = Rung::new(&format!("low.{vendor}"), LOW, method.core, move |x| {
            let [factor, u] = parts(x);
            // The estimate is kept above ½ at 0, so that half of a normal is not flushed.
            let shrunk = 1.0 - power_of_two(-20);
            let sum = (-u).estimate(Operation::Exp2, vendor).mul_add(shrunk, shrunk);
            let share = sum.estimate(Operation::Div, vendor);
            Some((method.guard)(x, if factor.is(1.0) { share } else { factor * share }))
        });
        rung.for_sixteen_bits()
    };
    Vendor::ALL.map(rung).into()
}

/// `y`, which is `factor / (1 + e^−x)`. Near 0 that hugs `factor·(½ + x/4)`, which is often a float.
pub fn hugging_tangent<'g>(
    x: Value<'g, f64>,
    factor: Value<'g, f64>,
    y: Value<'g, f64>,
) -> Value<'g, f64> {
    let (half, slope) = (factor * 0.5, factor * x * 0.25);
    let near = shortened(half + slope);
    let rest = (half - near + slope) - slope * (x * x) * (1.0 / 12.0);
    x.abs().less(power_of_two(-12)).select(beside(near, rest), y)
}

/// The accurate pass of `x` times a share that rises from 0 through ½ to 1. Left of `flat` the
/// result is far below every f32, and right of it the share is within 2^-26 of 1.
pub fn gated<'g>(
    x: Value<'g, f64>,
    flat: [f64; 2],
    formula: Formula<f64>,
) -> Option<Value<'g, f64>> {
    let y = hugging_line(x, formula(x.at_least(flat[0]), Grade::Accurate)?, 0.5, 1.0);
    Some(with_limits(x, x.greater(flat[1]).select(x * (1.0 - NUDGE), y), [-0.0, f64::INFINITY]))
}

pub fn guard_gated<'g>(x: Value<'g, f32>, tails: Tails, core: Value<'g, f32>) -> Value<'g, f32> {
    // A subnormal `x/2` is often a tie, and the rounding test does not see it.
    let core = match x.graph.rounds_correctly {
        true => x.graph.rare(between(x.abs(), 0.0, power_of_two(-124)), core),
        false => core,
    };
    tails.guard(x, [x.like(-0.0), x], core)
}
