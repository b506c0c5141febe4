//! `sinh` and `cosh` as `(a ∓ b)·cosh(r) + (a ± b)·sinh(r)`, where `x = k·ln 2 + r`, `a = 2^k / 2`
//! and `b = 2^-k / 2`. There is no division, and nothing cancels near 0.

use super::exponential::{Base::E, REACH, with_exponent};
use super::guard::by_magnitude;
use super::polynomial::horner;
use super::reduction::subtract_multiple;
use super::words::{mul_add_pair, ordered_sum};
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::Grade;
use crate::request::Approximation;
use crate::{Interval, Operation};

/// Where `b` is normal.
pub const CORE: Interval = Interval::within(86.5);
/// Both functions overflow before this.
pub const FINITE: f64 = 89.5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hyperbolic {
    Sine,
    Cosine,
}

impl Hyperbolic {
    /// `cosh(r) − 1`, and `sinh(r) − r + addend`.
    fn tails<'g, T: Float>(
        self,
        r: Value<'g, T>,
        addend: Value<'g, T>,
        grade: Grade,
    ) -> Option<[Value<'g, T>; 2]> {
        let even = grade.pick([2, if self == Self::Sine { 4 } else { 3 }, 4, 4, 5, 7, 4, 6, 7]);
        let even = Approximation::even(Real::X.apply(Operation::Cosh), REACH, even);
        let odd = grade.pick([2, 3, 4, 4, 5, 6, 4, 6, 6]);
        let odd = Approximation::odd(Real::X.apply(Operation::Sinh), REACH, odd);
        let [even, odd] = [even, odd].map(|series| r.graph.fit::<T>(series.starting_with([1.0])));
        let square = r * r;
        let odd = (r * square).mul_add(horner(square, &odd?[1..]), addend);
        Some([square * horner(square, &even?[1..]), odd])
    }

    /// The factors of `cosh(r)` and `sinh(r)`.
    pub fn in_order<Factor>(self, difference: Factor, sum: Factor) -> [Factor; 2] {
        if self == Self::Sine { [difference, sum] } else { [sum, difference] }
    }

    pub fn formula<T: Float>(self, x: Value<T>, grade: Grade) -> Option<Value<T>> {
        let (k, ln2) = E.reduce(x, (1, T::FORMAT.layout().bias as u32 - 1), grade)?;
        let (r, [a, b]) = (subtract_multiple(x, k.value, &ln2), halves::<T>(k.low_bits));
        let [even, odd] = self.tails(r, r, grade)?;
        // The difference of equals is negated, to keep sinh(−0).
        let [of_even, of_odd] = self.in_order(-(b - a), a + b);
        Some(of_odd.mul_add(odd, of_even.mul_add(even, of_even)))
    }

    pub fn in_two_words<T: Float>(self, x: Value<T>, grade: Grade) -> Option<Value<T>> {
        let (k, ln2) = E.reduce(x.abs(), (1, T::FORMAT.layout().bias as u32 - 1), grade)?;
        let (r_high, r_low) = (subtract_multiple(x.abs(), k.value, &ln2[..1]), k.value * -ln2[1]);
        let [even, odd] = self.tails(r_high + r_low, r_low, grade)?;
        let [a, b] = halves::<T>(k.low_bits);
        let [of_even, of_odd] = self.in_order(ordered_sum(a, -b), ordered_sum(a, b));
        let [high, low] = mul_add_pair(of_odd[0], r_high, of_even[0]);
        let low = low + of_odd[1].mul_add(r_high, of_even[1]);
        let y = high + of_even[0].mul_add(even, of_odd[0].mul_add(odd, low));
        Some(if self == Self::Sine { y.flip_sign(x.sign()) } else { y })
    }

    pub fn guard<'g>(self, x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
        let signed = if self == Self::Sine { x } else { x.abs() };
        by_magnitude(x, [CORE.high, FINITE], signed * f64::INFINITY, core)
    }
}

/// `a` and `b`, from the exponent field of `a`.
pub fn halves<T: Float>(biased: Value<T::Bits>) -> [Value<T>; 2] {
    let (a, half) = (with_exponent::<T>(biased), T::nearest(0.5).raw_bits());
    [a, (a.graph.integer::<T::Bits>(2 * half) - a.bits()).as_float()]
}
