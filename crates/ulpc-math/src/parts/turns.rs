//! `sin(πx)` and `cos(πx)`, whose reduction is exact.
//!
//! Each is `±sin(πr)` with `|r| ≤ ½`, and that is `r·P(¼ − r²)`. `P` starts with 2, so every multiple of ½
//! gives an exact result, and all its terms are positive, so none cancels.

use super::polynomial::horner;
use super::reduction::nearest_whole;
use super::sinusoid::{Phase, guard};
use super::stand_in::lifted;
use super::words::mul_add_pair;
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::{Formula, Grade, Method};
use crate::request::Approximation;
use crate::{Interval, Operation, power_of_two};

const LIMIT: f64 = power_of_two(20);
/// It keeps the smaller product from underflowing where the result does not.
const LIFT: f64 = 256.0;

pub const fn method(wide: Formula<f64>) -> Method {
    Method {
        core: Interval::within(LIMIT),
        good_bits: 34,
        wide,
        guard: |x, core| guard(x, LIMIT, core),
    }
}

impl Phase {
    pub fn of_half_turns<T: Float>(self, x: Value<T>, grade: Grade) -> Option<Value<T>> {
        let angle = if self == Self::Sine { x.abs() } else { x };
        let k = nearest_whole(angle, 1.0, 0);
        let (rest, parity) = (angle - k.value, k.low_bits << (T::TYPE.bits() - 1));
        let r = if self == Self::Sine { rest } else { x.like(0.5) - rest.abs() };
        let (u, p) = ((-r).mul_add(r, 0.25), coefficients(x, grade)?);

        // Adding +0 makes each zero positive, as C has them for a positive `x`.
        let y = if grade.is_high() {
            let [high, low] = mul_add_pair(r * (-4.0 * LIFT), r, x.like(3.0 * LIFT));
            let higher = Vec::from_iter(p[2..].iter().map(|c| c * LIFT));
            let tail = (u * u).mul_add(horner(u, &higher), low);
            let small = match self {
                Self::Sine => r * tail,
                // This `r` is rounded, but only from ¼ up, where the slope is near 11·u.
                Self::Cosine => {
                    r.mul_add(tail, (x.like(0.5) - r - rest.abs()) * (u * (11.0 * LIFT)))
                }
            };
            r.mul_add(high, small).flip_sign(parity).mul_add(1.0 / LIFT, 0.0)
        } else {
            r.flip_sign(parity).mul_add(horner(u, &p), 0.0)
        };
        Some(if self == Self::Sine { y.flip_sign(x.sign()) } else { y })
    }

    /// Every f32 from 2^24 on is even.
    #[expect(clippy::eq_op, reason = "the difference makes NaN of an infinity")]
    pub fn accurately_of_half_turns(self, x: Value<f64>) -> Option<Value<f64>> {
        let near = if self == Self::Cosine { lifted(x, power_of_two(-20)) } else { x };
        let y = self.of_half_turns(near.clamp_magnitude(power_of_two(24)), Grade::Accurate)?;
        Some(x.abs().less(f64::INFINITY).select(y, x - x))
    }
}

/// Of `P`. For 1 ULP it starts with `2 + 4u`, which is `3 − 4r²` and is carried in two words.
fn coefficients<T: Float>(x: Value<T>, grade: Grade) -> Option<Vec<f64>> {
    let r = (0.25 - Real::X).apply(Operation::Sqrt);
    let ratio = r.apply(Operation::Sinpi) / r;
    // The ratio is 0/0 at ¼.
    let (interval, terms) =
        (Interval::new(0.0, 0.25f64.next_down()), grade.pick([3, 5, 5, 5, 7, 9, 5, 8, 9]));
    let given = [2.0, 4.0].into_iter().take(if grade.is_high() { 2 } else { 1 });
    let series = Approximation::polynomial(ratio, interval, terms).starting_with(given);
    x.graph.fit::<T>(match grade {
        // The rounding test does not see a subnormal result's grid, so the error must vanish there.
        Grade::FirstPass => series.tolerating(1.000001 - (4.0 * Real::X).pow(32.0)),
        _ => series,
    })
}
