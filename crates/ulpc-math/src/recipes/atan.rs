//! `atan(x)`. The closer grades are in [`crate::parts::arctangent`].

use std::f64::consts::FRAC_PI_2;

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::arctangent::{by_eighth_turns, coefficients};
use crate::parts::guard;
use crate::parts::polynomial::at_any_length;
use crate::parts::stand_in::{Side, hugging_argument};
use crate::{Interval, Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Atan,
    symmetry: Symmetry::Odd,
    range: Interval::within(FRAC_PI_2),
    accurate: |x| Some(hugging_argument(x, closely(x, Grade::Accurate)?, Side::TowardZero)),
    method: Method { core: EVERY_VALUE, good_bits: 37, wide: closely, guard: guard::none },
    ladder: |method| method.ladder_with(closely, by_reciprocal),
    catalogue: include_str!("../../catalogue/atan.toml"),
};

pub(super) fn closely<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    // The remainder of a division by infinity would be NaN.
    let magnitude = if grade.is_high() { x.abs().at_most(power_of_two(60)) } else { x.abs() };
    Some(by_eighth_turns([magnitude, x.like(1.0)], None, grade)?.flip_sign(x.sign()))
}

/// Beyond 1, `atan(|x|) = π/2 − atan(1 / |x|)`.
pub(super) fn by_reciprocal<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let r = (x.like(1.0) / x.abs()).at_most(x.abs());
    let base = x.abs().greater(1.0).select(x.like(-FRAC_PI_2), 0.0);
    let p = coefficients(r, 1.0, grade.pick([4, 8, 0, 0, 0, 0, 10]))?;
    Some(r.mul_add(at_any_length(r * r, &p), base).abs().flip_sign(x.sign()))
}
