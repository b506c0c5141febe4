//! The arcsine and the arccosine, by halves.
//!
//! Both are `c + m·asin(s)`, where `s` is `|x|` up to ½, and `√((1 − |x|) / 2)` beyond.

use super::polynomial::in_two_chains;
use super::words::{mul_add_pair, rough_quotient};
use crate::Operation;
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::Grade;
use crate::request::{Approximation, PartRounding};

pub fn is_beyond_half<T: Float>(x: Value<T>) -> Value<bool> {
    x.abs().greater(0.5)
}

/// `s`, and its square, which is exact beyond ½.
pub fn sine<T: Float>(x: Value<T>) -> [Value<T>; 2] {
    let half_rest = x.abs().mul_add(-0.5, 0.5);
    // The two cross at ½. A root of a negative number passes through as NaN.
    [half_rest.sqrt().at_most(x.abs()), half_rest.at_most(x * x)]
}

/// `low`, and what `c` lacks of the multiple of π that it is rounded from.
pub fn with_rest_of_pi<'g, T: Float>(c: Value<'g, T>, low: Value<'g, T>) -> Option<Value<'g, T>> {
    let pi = c.graph.split(Real::Pi, &[T::FORMAT.precision(), 53], PartRounding::Nearest)?;
    Some(c.mul_add(pi[1] / pi[0], low))
}

/// `c` is 0, or π or its half, rounded. The high grades need FMA.
pub fn reflected<'g, T: Float>(
    x: Value<'g, T>,
    [c, m]: [Value<'g, T>; 2],
    grade: Grade,
) -> Option<Value<'g, T>> {
    let ([s, square], terms) = (sine(x), grade.pick([0, 0, 6, 0, 0, 0, 0, 13, 13]));
    let arcsine = Approximation::odd(Real::X.apply(Operation::Asin), 0.5, terms);
    let beyond_s = in_two_chains(square, &x.graph.fit::<T>(arcsine.starting_with([1.0]))?[1..]);
    if !grade.is_high() {
        return Some(m.mul_add((s * square).mul_add(beyond_s, s), c));
    }
    let lost = is_beyond_half(x).select((-s).mul_add(s, square) * rough_quotient(0.5, s), 0.0);
    let [high, low] = mul_add_pair(m, s, c);
    Some(high + m.mul_add((s * square).mul_add(beyond_s, lost), with_rest_of_pi(c, low)?))
}
