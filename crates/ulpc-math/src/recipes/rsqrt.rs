//! `1 / √x`, by the method of [`crate::parts::roots`], which is quicker than a root and a division.

use super::{EVERY_VALUE, Grade, Method, Recipe, Rung, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::guard::{POSITIVE, between, nan, outside};
use crate::parts::roots::corrected;
use crate::real::Real;
use crate::{Interval, Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Rsqrt,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| Some(x.like(1.0) / x.sqrt()),
    method: Method { core: POSITIVE, good_bits: 36, wide: formula, guard },
    ladder: |method| {
        [method.ladder(formula), vec![Rung::new("correct.f32", 0.5, POSITIVE, in_f32)]].concat()
    },
    catalogue: include_str!("../../catalogue/rsqrt.toml"),
};

/// `1 − x·y²`. With `in_full`, the rounding of the first product is made up for.
fn shortfall<'g, T: Float>(x: Value<'g, T>, y: Value<'g, T>, in_full: bool) -> Value<'g, T> {
    let e = (-(x * y)).mul_add(y, 1.0);
    if in_full { (-x.mul_add(y, -(x * y))).mul_add(y, e) } else { e }
}

fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    // The guess is right at each power of 4, and up to 9% high between.
    let guess = x.graph.integer::<u32>(1f32.to_bits() / 2 * 3) - (x.to::<f32>().bits() >> 1);
    let y = guess.as_float::<f32>().to::<T>();
    let plan = (Interval::new(-0.1852, 0.0), grade.pick([3, 5, 6, 6, 8, 0]));
    corrected(y, shortfall(x, y, grade == Grade::High), Real::from(-0.5), plan, None)
}

/// Correct rounding in f32 lanes: a second correction of a result that has 13 bits. Its own error
/// is below 2^-35, and it is applied once with that much less and once with that much more.
fn in_f32(x: Value<f32>) -> Option<Value<f32>> {
    const ERROR: f64 = power_of_two(-35);
    let y = formula(x, Grade::Low)?;
    let e = shortfall(x, y, true);
    let [lower, upper] =
        [-ERROR, ERROR].map(|error| y.mul_add(e.mul_add(e.mul_add(0.375, 0.5), error), y));
    Some(guard(x, x.graph.rare(lower.less(upper), lower)))
}

fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    // This swaps each zero with the infinity of its sign, and makes a subnormal NaN.
    let swapped = (x.bits() ^ f32::INFINITY.to_bits()).as_float();
    // Both tests start from the smallest subnormal, so they share their first step.
    let [subnormal, finite] =
        [f32::MIN_POSITIVE.next_down(), f32::MAX].map(|top| between(x, 0.0, top.into()));
    let edge = (x.less(0.0) | x.is_nan()).select(nan(x), finite.select(core, swapped));
    x.graph.guard(outside(x, POSITIVE), x.graph.rare(subnormal, edge), core)
}
