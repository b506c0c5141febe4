//! `asin(x) = x·R(c)`, where `c = √(1 − x²)`. The ratio of an angle to its sine is smooth in its
//! cosine, so one polynomial serves, and the root gives the NaN beyond 1.

use std::f64::consts::FRAC_PI_2;

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::arcsine::{is_beyond_half, reflected};
use crate::parts::guard;
use crate::parts::polynomial::{horner, in_two_chains};
use crate::parts::stand_in::{Side, hugging_argument};
use crate::real::Real;
use crate::request::Approximation;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Asin,
    symmetry: Symmetry::Odd,
    range: Interval::within(FRAC_PI_2),
    accurate: |x| Some(hugging_argument(x, formula(x, Grade::Accurate)?, Side::AwayFromZero)),
    method: Method { core: EVERY_VALUE, good_bits: 35, wide: formula, guard: guard::none },
    ladder: |method| method.ladder_with(by_halves, formula),
    catalogue: include_str!("../../catalogue/asin.toml"),
};

pub(super) fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let c = match x.is_fused() || grade != Grade::Medium {
        true => (-x).mul_add(x, 1.0).sqrt(),
        false => ((x.like(1.0) - x) * (x + 1.0)).sqrt(),
    };
    let ratio = Real::X.apply(Operation::Acos) / (1.0 - Real::X * Real::X).apply(Operation::Sqrt);
    let (unit, terms) = (Interval::new(0.0, 1.0), grade.pick([5, 9, 0, 11, 14, 22, 11]));
    if grade.is_low() {
        // The constant term is the result at 1, which must not pass π/2.
        let ratio = Approximation::polynomial(ratio, unit, terms).starting_with([Real::Pi / 2.0]);
        return Some(x * horner(c, &x.graph.fit::<T>(ratio)?));
    }
    // In `1 − c`, every coefficient is positive, and the first term is `x` itself.
    let ratio = Approximation::polynomial(ratio.substitute(&(1.0 - Real::X)), unit, terms);
    let (u, p) = (x.like(1.0) - c, x.graph.fit::<T>(ratio.starting_with([1.0]))?);
    let rest = if grade == Grade::Medium { horner(u, &p[1..]) } else { in_two_chains(u, &p[1..]) };
    Some((x * u).mul_add(rest, x))
}

/// `c` and `m` for the arcsine of `|x|`.
pub(super) fn reflection<T: Float>(x: Value<T>) -> [Value<T>; 2] {
    let beyond = is_beyond_half(x);
    [beyond.select(x.like(FRAC_PI_2), 0.0), beyond.select(x.like(-2.0), 1.0)]
}

pub(super) fn by_halves<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    Some(reflected(x, reflection(x), grade)?.flip_sign(x.sign()))
}
