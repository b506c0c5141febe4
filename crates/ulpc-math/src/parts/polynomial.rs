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

/// The even and the odd terms as two chains in `x²`, if there are many. That takes one more
/// product and half as long, which tells after a division or a root.
pub fn in_two_chains<'g, T: Float>(x: Value<'g, T>, coefficients: &[f64]) -> Value<'g, T> {
    if coefficients.len() < 8 {
        return horner(x, coefficients);
    }
    let [even, odd] =
        [0, 1].map(|first| Vec::from_iter(coefficients[first..].iter().copied().step_by(2)));
    horner(x * x, &odd).mul_add(x, horner(x * x, &even))
}

/// One chain for as many terms as f32 needs, and two for more.
pub fn at_any_length<'g, T: Float>(x: Value<'g, T>, coefficients: &[f64]) -> Value<'g, T> {
    if coefficients.len() < 10 { horner(x, coefficients) } else { in_two_chains(x, coefficients) }
}

/// The numerator and the denominator of the same ratio, scaled so that the denominator's highest
/// coefficient is 1. Its first step is then a plain addition.
pub fn with_monic_denominator(rows: &[Vec<f64>]) -> [Vec<f64>; 2] {
    [0, 1].map(|row| rows[row].iter().map(|c| c / rows[1][rows[1].len() - 1]).collect())
}
