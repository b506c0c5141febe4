//! Stand-ins for results that hug a float, as `sin(x)` does `x` for a tiny `x`.
//!
//! f64 cannot tell on which side of the float such a result lies, and a direction needs to know.
//! Any value on the right side and within a quarter of an f32's ULP rounds as the result does.

use super::words::Number;
use crate::graph::Value;
use crate::power_of_two;

/// A relative step that f64 resolves, and that passes no f32.
pub const NUDGE: f64 = power_of_two(-40);

/// On which side of `x` an odd function lies near 0.
#[derive(Clone, Copy)]
pub enum Side {
    TowardZero = -1,
    AwayFromZero = 1,
}

/// `y`, which is `x + c·x³ + …`.
pub fn hugging_argument<'g>(x: Value<'g, f64>, y: Value<'g, f64>, side: Side) -> Value<'g, f64> {
    x.abs().less(NUDGE.sqrt()).select(x * (1.0 + f64::from(side as i32) * NUDGE), y)
}

/// `y`, which is `slope·x + c·x² + …`, where `c` has the sign of `bend`.
pub fn hugging_line<'g>(
    x: Value<'g, f64>,
    y: Value<'g, f64>,
    slope: f64,
    bend: f64,
) -> Value<'g, f64> {
    let factor = x.like(bend * NUDGE).flip_sign(x.sign()) + slope;
    x.abs().less(NUDGE).select(x * factor, y)
}

/// `x`, or `least` with its sign if that is farther from 0. Zeros stay. It is for a function that
/// hugs its value at 0.
pub fn lifted(x: Value<f64>, least: f64) -> Value<f64> {
    x.equals(0.0).select(x, x.abs().at_least(least).flip_sign(x.sign()))
}

/// `y`, or the limits at −∞ and +∞, or NaN. A clamped argument stands in for the finite ones
/// beyond it.
pub fn with_limits<'g>(x: Value<'g, f64>, y: Value<'g, f64>, limits: [f64; 2]) -> Value<'g, f64> {
    let y = x.equals(f64::NEG_INFINITY).select(x.like(limits[0]), y);
    x.is_nan().select(x, x.equals(f64::INFINITY).select(x.like(limits[1]), y))
}

/// A value that rounds as `near + rest` does, where `near` is the closest number of 25 or 26 bits.
/// Those are all the points at which an f32's rounding changes.
pub fn beside<'g>(near: Value<'g, f64>, rest: Value<'g, f64>) -> Value<'g, f64> {
    rest.equals(0.0).select(near, near + (near.abs() * NUDGE).flip_sign(rest.sign()))
}

/// `x` rounded to 26 bits, whose square is exact.
pub fn shortened(x: Value<f64>) -> Value<f64> {
    const LAST_PLACE: u32 = 1 << 27;
    ((x.bits() + LAST_PLACE / 2) & x.graph.integer(-i64::from(LAST_PLACE))).as_float()
}

/// A value that rounds as `y` does. Within `tolerance` of a point at which rounding changes, `y`
/// is taken to be that point.
pub fn settled(y: Number<f64>, tolerance: f64) -> Value<f64> {
    let near = shortened(y.rounded());
    let rest = Number { high: y.high - near, ..y }.rounded();
    beside(near, rest.abs().greater(tolerance).select(rest, 0.0))
}
