//! Evaluating polynomials.

use crate::graph::{Float, Operand, Value};

/// `c0 + x·(c1 + x·(c2 + …))`. It takes the fewest operations, and the vectors that are in
/// flight together hide its latency.
pub fn horner<'g, T: Float>(
    x: Value<'g, T>,
    coefficients: &[impl Operand<'g, T> + Copy],
) -> Value<'g, T> {
    let highest_first = coefficients.iter().rev().map(|c| c.into_value(x.graph));
    highest_first.reduce(|sum, c| sum.mul_add(x, c)).expect("a polynomial has a term")
}
