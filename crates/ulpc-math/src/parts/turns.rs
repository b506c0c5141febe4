//! `sin(πx)` and `cos(πx)`, whose reduction is exact.
//!
//! `|x| = k/2 + r` with `|r| ≤ ¼`, and `k` picks `±sin(πr)` or `±cos(πr)`. So every multiple of ½
//! gives an exact result.

use super::polynomial::horner;
use super::reduction::nearest_whole;
use super::sinusoid::{Phase, guard};
use super::stand_in::lifted;
use super::words::mul_add_pair;
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::{Formula, Grade, Method};
use crate::request::{Approximation, PartRounding};
use crate::{Interval, Operation, power_of_two};

const LIMIT: f64 = power_of_two(20);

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
        let (graph, k) = (x.graph, nearest_whole(x.abs(), 2.0, 0));
        let r = k.value.mul_add(-0.5, x.abs());
        let terms =
            grade.pick([[3, 3], [4, 4], [5, 5], [4, 5], [5, 6], [7, 8], [4, 5], [7, 8], [7, 8]]);
        let odd = Approximation::odd(Real::X.apply(Operation::Sinpi), 0.25, terms[0]);
        let even = Approximation::even(Real::X.apply(Operation::Cospi), 0.25, terms[1]);
        let even = graph.fit::<T>(even.starting_with([1.0]))?;

        let square = r * r;
        let [sine, cosine] = if grade.is_high() {
            // The largest terms are carried in two words. The fit is of what the first leaves.
            let pi = graph.split(Real::Pi, &[T::FORMAT.precision()], PartRounding::Nearest)?[0];
            let rest = Approximation { value: odd.value.clone() - pi * Real::X, ..odd };
            let [high, low] = mul_add_pair(square, x.like(even[1]), x.like(1.0));
            [
                r.mul_add(pi, r * horner(square, &graph.fit::<T>(rest)?)),
                high + (square * square).mul_add(horner(square, &even[2..]), low),
            ]
        } else {
            [
                r * horner(square, &graph.fit::<T>(odd.starting_with([Real::Pi]))?),
                horner(square, &even),
            ]
        };
        // Adding +0 makes each zero positive, as C has them for a positive `x`.
        let y = self.in_quadrant_of(k, [sine, cosine], None) + 0.0;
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
