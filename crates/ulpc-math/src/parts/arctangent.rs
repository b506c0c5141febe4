//! The angle of a point, as a multiple of π/4 and the arctangent of a small ratio.

use std::f64::consts::FRAC_PI_4;

use super::polynomial::in_two_chains;
use super::words::{ordered_sum, rough_quotient};
use crate::Operation;
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::Grade;
use crate::request::{Approximation, PartRounding};

/// `P`, where `atan(r) ≈ r·P(r²)` for `|r| ≤ reach`.
pub fn coefficients<T: Float>(r: Value<T>, reach: f64, terms: usize) -> Option<Vec<f64>> {
    let arctangent = Approximation::odd(Real::X.apply(Operation::Atan), reach, terms);
    r.graph.fit::<T>(arctangent.starting_with([1.0]))
}

/// The angle of `(x, y)`, which are magnitudes, or of its mirror image where `mirrored` has the
/// sign bit. It is NaN at the origin, and where both are infinite.
///
/// Turning the point back by 0, π/4 or π/2 only adds and swaps its coordinates.
pub fn by_eighth_turns<'g, T: Float>(
    [y, x]: [Value<'g, T>; 2],
    mirrored: Option<Value<'g, T::Bits>>,
    grade: Grade,
) -> Option<Value<'g, T>> {
    // From ½ to 2, the difference is exact.
    let is_exact = grade.is_high() || grade.is_double();
    let (slope, reach) = if is_exact { (0.5, 0.5) } else { (2f64.sqrt() - 1.0, 0.4143) };
    let steep = y.greater(if x.is(1.0) { x.like(slope) } else { x * slope });
    let shallow = if x.is(1.0) { y.less(1.0 / slope) } else { x.greater(y * slope) };
    let above = shallow.select(y, 0.0) - steep.select(x, 0.0);
    let parts = [shallow.select(x, 0.0), steep.select(y, 0.0)];
    let below = parts[0] + parts[1];
    let turns = steep.select(x.like(2.0), 0.0) - (steep & shallow).select(x.like(1.0), 0.0);
    let (above, turns) = match mirrored {
        None => (above, turns),
        Some(sign) => {
            (above.flip_sign(sign), turns.flip_sign(sign) + sign.less(0).select(x.like(4.0), 0.0))
        }
    };

    let (r, p) =
        (above / below, coefficients(x, reach, grade.pick([0, 0, 7, 6, 8, 12, 0, 13, 13]))?);
    let square = r * r;
    if !grade.is_high() {
        return Some(r.mul_add(in_two_chains(square, &p), turns * FRAC_PI_4));
    }
    let remainder = (-r).mul_add(parts[1], (-r).mul_add(parts[0], above));
    let lost = remainder * rough_quotient(0.92, below);
    let bits = T::FORMAT.precision();
    let eighth = x.graph.split(Real::Pi / 4.0, &[bits - 2, bits], PartRounding::Nearest)?;
    let [high, low] = ordered_sum(turns * eighth[0], r);
    let small = turns.mul_add(eighth[1], low + lost);
    Some(high + (r * square).mul_add(in_two_chains(square, &p[1..]), small))
}
