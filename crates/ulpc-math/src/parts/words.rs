//! Numbers in one float, or in the unevaluated sum of two, which has twice the precision.
//!
//! A formula that is written in [`Number`] serves in f32, in f64, in pairs of f32 for GPUs whose
//! f64 is slow, and in pairs of f64 for an accurate pass. The steps are Dekker's and Knuth's.

use std::ops;

use super::polynomial::horner;
use crate::graph::{Arithmetic, Float, Value};
use crate::real::Real;
use crate::request::PartRounding;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Words {
    One,
    Two,
}

#[derive(Clone, Copy)]
pub struct Number<'g, T> {
    pub high: Value<'g, T>,
    /// `None` where it is zero.
    pub low: Option<Value<'g, T>>,
    pub words: Words,
}

/// `a + b` rounded, and what that lost. `a` must be 0, or have an exponent no less than `b`'s.
pub fn ordered_sum<'g, T: Float>(a: Value<'g, T>, b: Value<'g, T>) -> [Value<'g, T>; 2] {
    let high = a + b;
    [high, (a - high) + b]
}

/// `a + b` rounded, and what that lost.
pub fn exact_sum<'g, T: Float>(a: Value<'g, T>, b: Value<'g, T>) -> [Value<'g, T>; 2] {
    let high = a + b;
    let of_b = high - a;
    [high, (a - (high - of_b)) + (b - of_b)]
}

/// `a·b` rounded, and what that lost.
pub fn exact_product<'g, T: Float>(a: Value<'g, T>, b: Value<'g, T>) -> [Value<'g, T>; 2] {
    let high = a * b;
    if a.graph.arithmetic == Arithmetic::Fused {
        return [high, a.mul_add(b, -high)];
    }
    // Halves of the significands have exact products.
    let [(a1, a2), (b1, b2)] = [a, b].map(|x| {
        let spread = x * (f64::from(1 << T::FORMAT.precision().div_ceil(2)) + 1.0);
        let upper = spread - (spread - x);
        (upper, x - upper)
    });
    [high, (a1 * b1 - high) + a1 * b2 + a2 * b1 + a2 * b2]
}

/// `a·b + c` rounded, and almost exactly what the rounding lost. The result's difference from `c`
/// must be exact, as it is within a factor of two.
pub fn mul_add_pair<'g, T: Float>(
    a: Value<'g, T>,
    b: Value<'g, T>,
    c: Value<'g, T>,
) -> [Value<'g, T>; 2] {
    if !a.is_fused() {
        let [product, lost] = exact_product(a, b);
        let [high, low] = ordered_sum(c, product);
        return [high, low + lost];
    }
    let high = a.mul_add(b, c);
    [high, a.mul_add(b, c - high)]
}

/// `c − a·b` with at most one rounding, where the two nearly cancel.
pub fn remainder<'g, T: Float>(c: Value<'g, T>, a: Value<'g, T>, b: Value<'g, T>) -> Value<'g, T> {
    if a.is_fused() {
        return (-a).mul_add(b, c);
    }
    let [high, low] = exact_product(a, b);
    c - high - low
}

/// From `scale / x` to an eighth more, by negating the exponent and the fraction as one integer.
/// That is close enough to scale a correction in the last place. `scale` is near 1 or a power of 2,
/// and a few percent under it centres the error.
pub fn rough_quotient<T: Float>(scale: f64, x: Value<T>) -> Value<T> {
    let sum = T::nearest(scale).raw_bits() + T::nearest(1.0).raw_bits();
    (x.graph.integer::<T::Bits>(sum) - x.bits()).as_float()
}

impl Words {
    pub fn of<T: Float>(self, high: Value<T>) -> Number<T> {
        Number { high, low: None, words: self }
    }
}

impl<'g, T: Float> Number<'g, T> {
    pub fn pair([high, low]: [Value<'g, T>; 2]) -> Self {
        Self { high, low: Some(low), words: Words::Two }
    }

    pub fn single(high: Value<'g, T>) -> Self {
        Words::One.of(high)
    }

    /// The two words, of which the second may be 0.
    pub fn both(self) -> [Value<'g, T>; 2] {
        [self.high, self.low.unwrap_or(self.high.like(0.0))]
    }

    pub fn plus_low(self, more: Option<Value<'g, T>>) -> Self {
        Self { low: self.low.into_iter().chain(more).reduce(|a, b| a + b), ..self }
    }

    /// A constant of the same kind, from parts that sum to it.
    fn of_parts(self, [high, low]: [f64; 2]) -> Self {
        let low = (self.words == Words::Two && low != 0.0).then(|| self.high.like(low));
        Self { high: self.high.like(high), low, ..self }
    }

    /// A constant of the same kind.
    pub fn like(self, value: f64) -> Self {
        let high = if T::TYPE.bits() == 32 { f64::from(value as f32) } else { value };
        self.of_parts([high, value - high])
    }

    /// A constant of the same kind, to its full precision.
    pub fn real(self, value: Real) -> Option<Self> {
        let bits = [T::FORMAT.precision(); 2];
        let parts = self.high.graph.split(value, &bits, PartRounding::Nearest)?;
        Some(self.of_parts([parts[0], parts[1]]))
    }

    pub fn rounded(self) -> Value<'g, T> {
        self.low.map_or(self.high, |low| self.high + low)
    }

    /// Rounded, and then multiplied by a power of two.
    pub fn scaled(self, power: Value<'g, T>) -> Value<'g, T> {
        if power.is(1.0) { self.rounded() } else { self.rounded() * power }
    }

    /// The same value with a low word below the high one's last place. Products and quotients
    /// need that of a sum that cancelled.
    pub fn normalised(self) -> Self {
        self.low.map_or(self, |low| Self::pair(ordered_sum(self.high, low)))
    }

    /// Applies an exact, linear step to each word.
    pub fn map(self, step: impl Fn(Value<'g, T>) -> Value<'g, T>) -> Self {
        Self { high: step(self.high), low: self.low.map(step), ..self }
    }

    pub fn select(condition: Value<'g, bool>, if_true: Self, if_false: Self) -> Self {
        let [a, b] = [if_true, if_false].map(|x| x.both()[1]);
        let low = if_true.low.or(if_false.low).map(|_| condition.select(a, b));
        Self { high: condition.select(if_true.high, if_false.high), low, ..if_true }
    }

    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        match self.words {
            Words::One => Words::One.of(self.high.mul_add(factor.high, addend.high)),
            Words::Two => self * factor + addend,
        }
    }

    /// A polynomial whose first terms, `leading`, are summed in full. The `rest` matter less, and
    /// are summed in one word.
    pub fn series(self, leading: &[Self], rest: &[f64]) -> Self {
        let rest = self.words.of(horner(self.rounded(), rest));
        leading.iter().rev().fold(rest, |sum, &coefficient| sum.mul_add(self, coefficient))
    }

    /// A polynomial of which the first `in_full` terms are summed in full.
    pub fn polynomial(self, coefficients: &[f64], in_full: usize) -> Self {
        let (leading, rest) = coefficients.split_at(in_full.min(coefficients.len() - 1));
        self.series(&Vec::from_iter(leading.iter().map(|&c| self.like(c))), rest)
    }
}

impl<T: Float> ops::Add for Number<'_, T> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        match self.words {
            Words::One => Words::One.of(self.high + other.high),
            Words::Two => {
                Self::pair(exact_sum(self.high, other.high)).plus_low(self.plus_low(other.low).low)
            }
        }
    }
}

impl<T: Float> ops::Neg for Number<'_, T> {
    type Output = Self;
    fn neg(self) -> Self {
        self.map(|word| -word)
    }
}

impl<T: Float> ops::Mul for Number<'_, T> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        if self.words == Words::One {
            return Words::One.of(self.high * other.high);
        }
        let [high, low] = exact_product(self.high, other.high);
        let low = self.low.map_or(low, |word| word.mul_add(other.high, low));
        Self::pair([high, other.low.map_or(low, |word| word.mul_add(self.high, low))])
    }
}

impl<T: Float> ops::Div for Number<'_, T> {
    type Output = Self;
    /// In two words, a first quotient is corrected by its remainder.
    fn div(self, divisor: Self) -> Self {
        if self.words == Words::One {
            return Words::One.of(self.high / divisor.high);
        }
        let inverse = self.high.like(1.0) / divisor.rounded();
        let quotient = self.rounded() * inverse;
        let remainder = remainder(self.high, quotient, divisor.high);
        let remainder = divisor.low.map_or(remainder, |low| (-quotient).mul_add(low, remainder));
        Self::pair([quotient, self.low.map_or(remainder, |low| remainder + low) * inverse])
    }
}
