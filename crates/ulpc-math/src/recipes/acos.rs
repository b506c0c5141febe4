//! `acos(|x|) = √t·P(t)`, where `t = 1 − |x|`, and `acos(−x) = π − acos(x)`. The root gives the NaN
//! beyond 1.

use std::f64::consts::{FRAC_PI_2, PI};

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::arcsine::{is_beyond_half, reflected};
use crate::parts::guard;
use crate::parts::polynomial::in_two_chains;
use crate::real::Real;
use crate::request::Approximation;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Acos,
    symmetry: Symmetry::None,
    range: Interval::new(0.0, PI),
    accurate: |x| formula(x, Grade::Accurate),
    method: Method { core: EVERY_VALUE, good_bits: 35, wide: formula, guard: guard::none },
    ladder: |method| method.ladder_with(by_halves, formula),
    catalogue: include_str!("../../catalogue/acos.toml"),
};

pub(super) fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let ratio = (1.0 - Real::X).apply(Operation::Acos) / Real::X.apply(Operation::Sqrt);
    let terms = grade.pick([4, 8, 0, 9, 13, 19, 9]);
    let p = x.graph.fit::<T>(Approximation::polynomial(ratio, Interval::new(0.0, 1.0), terms))?;
    let t = x.like(1.0) - x.abs();
    Some(t.sqrt().flip_sign(x.sign()).mul_add(in_two_chains(t, &p), x.if_negative(PI)))
}

/// `c` and `m` for the arccosine.
pub(super) fn reflection<T: Float>(x: Value<T>) -> [Value<T>; 2] {
    let beyond = is_beyond_half(x);
    let m = beyond.select(x.like(2.0), -1.0).flip_sign(x.sign());
    [beyond.select(x.if_negative(PI), FRAC_PI_2), m]
}

pub(super) fn by_halves<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    reflected(x, reflection(x), grade)
}
