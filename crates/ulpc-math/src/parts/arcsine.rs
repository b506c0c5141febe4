//! The arcsine and the arccosine to 1 ULP in f32.
//!
//! Both are `c + m·asin(s)`, where `s` is `|x|` up to ½, and `√((1 − |x|) / 2)` beyond.

use super::polynomial::horner;
use super::words::{mul_add_pair, rough_quotient};
use crate::Operation;
use crate::graph::Value;
use crate::real::Real;
use crate::request::Approximation;

pub fn is_beyond_half(x: Value<f32>) -> Value<bool> {
    x.abs().greater(0.5)
}

/// `c` is 0, or π or its half as an f32.
pub fn reflected<'g>(
    x: Value<'g, f32>,
    c: Value<'g, f32>,
    m: Value<'g, f32>,
) -> Option<Value<'g, f32>> {
    let half_rest = x.abs().mul_add(-0.5, 0.5);
    // The two cross at ½. A root of a negative number passes through as NaN.
    let (s, square) = (half_rest.sqrt().at_most(x.abs()), half_rest.at_most(x * x));
    let lost = is_beyond_half(x).select((-s).mul_add(s, square) * rough_quotient(0.5, s), 0.0);
    let arcsine = Approximation::odd(Real::X.apply(Operation::Asin), 0.5, 6).starting_with([1.0]);
    let tail = (s * square).mul_add(horner(square, &x.graph.fit::<f32>(arcsine)?[1..]), lost);

    let [high, low] = mul_add_pair(m, s, c);
    let shortfall = std::f64::consts::PI / f64::from(std::f32::consts::PI) - 1.0;
    Some(high + m.mul_add(tail, c.mul_add(shortfall, low)))
}
