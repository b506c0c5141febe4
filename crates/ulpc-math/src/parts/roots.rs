//! Reciprocal roots, from a guess `y` that integer arithmetic makes of the exponent and fraction.
//!
//! With `e = 1 − x·yⁿ`, the root is `y·(1 − e)^(−1/n)`, and a short series in `e` gives any
//! precision. A CPU's own estimates would be closer, but their bits differ between makers.

use super::polynomial::in_two_chains;
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::request::Approximation;
use crate::{Interval, Operation};

/// `factor·(1 − e)^power + addend`.
pub fn corrected<'g, T: Float>(
    factor: Value<'g, T>,
    e: Value<'g, T>,
    power: Real,
    (reach, terms): (Interval, usize),
    addend: Option<Value<'g, T>>,
) -> Option<Value<'g, T>> {
    let value = ((1.0 - Real::X).apply(Operation::Log) * power).apply(Operation::Exp);
    // The guess is best where the result is just below a power of two, and an ULP is least.
    let series = Approximation::polynomial(value.clone(), reach, terms)
        .in_units_of(value * (1.0 + (3.25 * Real::X).pow(6.0)));
    let rest = in_two_chains(e, &e.graph.fit::<T>(series.starting_with([1.0]))?[1..]);
    Some(match addend {
        None => (factor * e).mul_add(rest, factor),
        Some(addend) => factor + (factor * e).mul_add(rest, addend),
    })
}
