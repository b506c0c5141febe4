//! `log_b(x) = k·log_b(2) + log_b(1 + r)`, where `x = 2^k·(1 + r)` and `r` is small.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::{LOG2_E, LOG10_E};

use super::exponential::Base;
use super::guard::{POSITIVE, between, nan, outside};
use super::polynomial::horner;
use super::words::{Number, Words, mul_add_pair, ordered_sum, rough_quotient};
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::{Grade, Rung};
use crate::request::{Approximation, PartRounding, Request};
use crate::{Interval, Operation, power_of_two};

/// The weight of the exponent field's lowest bit.
pub const EXPONENT_UNIT: u32 = 1 << 23;

/// An argument, taken apart.
#[derive(Clone, Copy)]
pub struct Reduced<'g, T> {
    /// `−k·2^23`. As the sign is in its factor, a `k` of 0 adds −0, which changes no sum.
    pub count: Value<'g, T>,
    pub r: Value<'g, T>,
    /// What a second word of the argument adds to the logarithm.
    lost: Option<Value<'g, T>>,
    /// The least that `1 + r` can be. The most is twice that.
    lowest: f32,
}

/// `−k·2^23`, for the `k` that leaves a normal `x / 2^k` from `lowest` to twice that.
fn negated_exponent(x: Value<f32>, lowest: f32) -> Value<u32> {
    (x.graph.integer::<u32>(lowest.to_bits() + EXPONENT_UNIT - 1) - x.bits()) & !(EXPONENT_UNIT - 1)
}

/// `−k·2^23` and `x / 2^k`. Both are exact.
pub fn split(x: Value<f32>, lowest: f32) -> [Value<f32>; 2] {
    let exponent = negated_exponent(x, lowest);
    [exponent.to(), (x.bits() + exponent).as_float()]
}

/// `−k·2^23`, `x / 2^k` and `2^−k`, for the `k` that leaves a normal `x / 2^k` from `lowest` to
/// twice that. The last needs `x < 2^1022`.
pub fn split_double(x: Value<f64>, lowest: f32) -> [Value<f64>; 3] {
    const UNIT: u64 = 1 << 52;
    let integer = |value: u64| x.graph.integer::<u64>(value);
    let top = f64::from(lowest).to_bits() + UNIT - 1;
    // The exponent field of this is `1024 − k`. AVX2 cannot convert a 64-bit integer, so the field
    // becomes the last places of a float.
    let negated = integer(top + 1024 * UNIT) - x.bits();
    let shifter = UNIT as f64 * f64::from(EXPONENT_UNIT);
    let shifted = ((negated >> 52) | integer(shifter.to_bits())).as_float::<f64>();
    [
        shifted - (shifter + 1024.0 * f64::from(EXPONENT_UNIT)),
        (integer(top) - (negated & integer(UNIT - 1))).as_float(),
        ((negated & integer(!(UNIT - 1))) - integer(UNIT)).as_float(),
    ]
}

impl<'g> Reduced<'g, f64> {
    pub fn of_double(x: Value<'g, f64>) -> Self {
        let [count, m, _] = split_double(x, FRAC_1_SQRT_2);
        Self { count, r: m - 1.0, lost: None, lowest: FRAC_1_SQRT_2 }
    }
}

impl<'g, T: Float> Reduced<'g, T> {
    pub fn new(x: Value<'g, f32>, lowest: f32) -> Self {
        let [count, m] = split(x, lowest);
        Self { count: count.to(), r: (m - 1.0).to(), lost: None, lowest }
    }

    /// The same, for an argument that was first multiplied by `2^exponent` where `scaled` holds.
    fn unscaled(self, scaled: Value<'g, bool>, exponent: f64) -> Self {
        let count = scaled.select(self.count + exponent * f64::from(EXPONENT_UNIT), self.count);
        Self { count, ..self }
    }

    /// For `1 + w`, with `r = w/2^k + (1/2^k − 1)`, and `1 + w` rounded. From ¾ on, `r` is exact.
    fn of_one_plus(w: Value<'g, T>, grade: Grade) -> Self {
        let lowest = if grade.is_high() { 0.75 } else { FRAC_1_SQRT_2 };
        let (count, scale) = if grade.is_double() {
            // A sum that was rounded up to 3/2 would leave an `r` that is not exact. This one is
            // within 2^-22 of `1 + w` down to 2^-30.
            let factor = if grade.is_high() { 1.0 - f64::EPSILON } else { 1.0 };
            let [count, _, scale] = split_double(w.to::<f64>().mul_add(factor, 1.0), lowest);
            (count.to(), scale.to::<T>())
        } else {
            let exponent = negated_exponent(w.to::<f32>() + 1.0, lowest);
            (exponent.to(), (exponent + 1f32.to_bits()).as_float::<f32>().to::<T>())
        };
        Self { count, r: w.mul_add(scale, -(w.like(1.0) - scale)), lost: None, lowest }
    }

    /// `log_b(1 + r) ≈ r·P(r)`.
    pub fn approximation(self, base: Base, terms: usize) -> Approximation {
        let [low, high] = [self.lowest, 2.0 * self.lowest].map(|end| 1e4 * f64::from(end - 1.0));
        series(base, Interval::new((low - 0.5).floor() / 1e4, (high + 0.5).ceil() / 1e4), terms)
    }

    pub fn logarithm(self, base: Base, grade: Grade) -> Option<Number<'g, T>> {
        let (Self { count, r, .. }, per_count) = (self, per_count(base));
        let slope = [1.0, LOG2_E, LOG10_E][base as usize];
        Some(Words::One.of(match grade {
            Grade::High if base == Base::E && self.lost.is_none() => {
                return self.natural_in_two_words();
            }
            Grade::DoubleHigh if base == Base::E && self.lowest == FRAC_1_SQRT_2 => {
                return self.natural_in_two_words();
            }
            Grade::High | Grade::DoubleHigh => return self.in_two_words(base, false),
            Grade::Low => {
                let p = r.graph.fit::<T>(self.approximation(base, 5))?;
                count.mul_add(per_count, r * horner(r, &p))
            }
            Grade::Wide | Grade::FirstPass | Grade::DoubleLow => {
                let (s, p) = self.quotient(base, if grade == Grade::FirstPass { 5 } else { 4 })?;
                s.mul_add(horner(s * s, &p), count * per_count)
            }
            _ => {
                let natural = self.natural(grade.pick([
                    0,
                    4,
                    0,
                    0,
                    0,
                    8,
                    0,
                    8 - usize::from(self.r.is_fused()),
                ]))?;
                match base {
                    Base::E => count.mul_add(per_count, natural),
                    _ => natural.mul_add(slope, count * per_count),
                }
            }
        }))
    }

    /// The largest `|s|`.
    fn reach(self) -> f64 {
        let [low, high] =
            [self.lowest, 2.0 * self.lowest].map(|m| f64::from((m - 1.0) / (m + 1.0)));
        (1e4 * high.max(-low) + 0.5).ceil() / 1e4
    }

    /// `s = r / (r + 2)`, and P, where `log_b(1 + r) = 2·atanh(s) / ln b ≈ s·P(s²)`. That series is
    /// odd and `s` is small, so few terms serve, and the division runs beside the multiplications.
    pub fn quotient(self, base: Base, terms: usize) -> Option<(Value<'g, T>, Vec<f64>)> {
        let series = Approximation::odd(
            2.0 * Real::X.apply(Operation::Atanh) / base.ln(),
            self.reach(),
            terms,
        );
        Some((
            self.r / (self.r + 2.0),
            self.r.graph.fit::<T>(series.starting_with([2.0 / base.ln()]))?,
        ))
    }

    /// `log(1 + r)`. As `2s = r − r·s`, the roundings of `s` reach only a small term.
    pub fn natural(self, terms: usize) -> Option<Value<'g, T>> {
        let (s, p) = self.quotient(Base::E, terms)?;
        Some(s.mul_add((s * s).mul_add(horner(s * s, &p[1..]), -self.r), self.r))
    }

    /// `k·log_b(2)` in two words, of which the first is exact.
    fn of_count(self, base: Base) -> Option<[Value<'g, T>; 2]> {
        let per_count = base.period() / -f64::from(EXPONENT_UNIT);
        // The first leaves as many bits free as `k` has.
        let bits = T::FORMAT.precision();
        let precisions = [bits - T::FORMAT.layout().exponent_bits, bits];
        let parts = self.r.graph.split(per_count, &precisions, PartRounding::Nearest)?;
        Some([self.count * parts[0], self.r.like(parts[1])])
    }

    /// The natural logarithm, where the terms in `k` and `r` enter the sum unrounded.
    fn natural_in_two_words(self) -> Option<Number<'g, T>> {
        let (s, p) = self.quotient(Base::E, T::TYPE.bits() as usize / 8)?;
        let [whole, per_count] = self.of_count(Base::E)?;
        let [high, low] = ordered_sum(whole, self.r);
        let low = self.count.mul_add(per_count, low);
        Some(Number::pair([high, s.mul_add((s * s).mul_add(horner(s * s, &p[1..]), -self.r), low)]))
    }

    /// Any logarithm, where the terms in `k` and `t = 2s` enter the sum unrounded. That leaves a
    /// hundredth of it to one word. With `closely` the low word is small, and good to 2^-29.
    pub fn in_two_words(self, base: Base, closely: bool) -> Option<Number<'g, T>> {
        let (graph, r, more) = (self.r.graph, self.r, usize::from(closely));
        let (t, reach) = (r / (r * 0.5 + 1.0), 2.0 * self.reach());
        let terms = match T::TYPE.bits() {
            32 => 3 + more,
            _ => 7 + usize::from(self.lowest != FRAC_1_SQRT_2),
        };
        let beyond_slope = (2.0 * (Real::X / 2.0).apply(Operation::Atanh) - Real::X) / base.ln();
        let p = Approximation::odd(beyond_slope, reach, terms).times_power(3);
        let p = horner(t * t, &graph.fit::<T>(p.in_units_of(Real::X))?);
        // The division's remainder counts by the logarithm's derivative in it.
        let derivative = 1.0 / ((1.0 + Real::X / 2.0) * base.ln());
        let derivative =
            Approximation::polynomial(derivative, Interval::within(reach), 1 + 2 * more);
        let remainder = (-t).mul_add(r * 0.5, r - t);

        let [whole, per_count] = self.of_count(base)?;
        let slope =
            graph.split(1.0 / base.ln(), &[T::FORMAT.precision(); 2], PartRounding::Nearest)?;
        let [linear, mut low] = mul_add_pair(t, t.like(slope[0]), whole);
        low = self.lost.map_or(low, |lost| low + lost);
        for (factor, constant) in [(self.count, per_count), (t, t.like(slope[1]))] {
            low = if constant.is(0.0) { low } else { factor.mul_add(constant, low) };
        }
        low = remainder.mul_add(horner(t, &graph.fit::<T>(derivative)?), low);
        let [high, lost] = mul_add_pair(t * (t * t), p, linear);
        Some(Number::pair(if closely {
            [high, lost + low]
        } else {
            [linear, (t * (t * t)).mul_add(p, low)]
        }))
    }
}

/// What a count of 1 adds to a logarithm.
pub fn per_count(base: Base) -> f64 {
    -1.0 / (base.log2() * f64::from(EXPONENT_UNIT))
}

fn series(base: Base, reach: Interval, terms: usize) -> Approximation {
    let value = Real::X.apply(Operation::Log1p) / base.ln();
    Approximation::polynomial(value, reach, terms).times_power(1).starting_with([1.0 / base.ln()])
}

/// For a normal `x`.
pub fn formula<T: Float>(base: Base, x: Value<T>, grade: Grade) -> Option<Value<T>> {
    Some(Reduced::new(x.to(), FRAC_1_SQRT_2).logarithm(base, grade)?.rounded())
}

/// For any finite `x` above 0.
pub fn reduce_wide(x: Value<f64>) -> Reduced<f64> {
    let subnormal = x.less(POSITIVE.low);
    let normal = subnormal.select(x * power_of_two(64), x);
    Reduced::new(normal.to(), FRAC_1_SQRT_2).unscaled(subnormal, 64.0)
}

pub fn accurate(base: Base, x: Value<f64>) -> Option<Value<f64>> {
    Some(special_values(x, reduce_wide(x).logarithm(base, Grade::Accurate)?.high, x.like(f64::NAN)))
}

/// `log(1 + w)`, for `−1 < w ≤ 2^125`.
pub fn of_one_plus<T: Float>(w: Number<T>, grade: Grade) -> Option<Number<T>> {
    let lost = w.low.map(|low| low * rough_quotient(0.96, w.high + 1.0));
    Reduced { lost, ..Reduced::of_one_plus(w.high, grade) }.logarithm(Base::E, grade)
}

/// `log(1 + w)`, for any `w` that f32 arguments lead to.
pub fn accurate_of_one_plus(w: Value<f64>) -> Option<Value<f64>> {
    let huge = w.greater(power_of_two(124));
    let reduced = Reduced::of_one_plus(huge.select(w * power_of_two(-64), w), Grade::Accurate);
    let y = reduced.unscaled(huge, -64.0).logarithm(Base::E, Grade::Accurate)?.high;
    Some(special_values(w + 1.0, y, w.like(f64::NAN)))
}

/// `log(m) = log(1 + r) − log(v)`, where a table gives a `v` near `1/m`, and `r = m·v − 1`.
pub fn by_table(base: Base, pieces: u32, terms: usize) -> Rung {
    let width = EXPONENT_UNIT / pieces;
    // Floats below 1 are twice as dense, so this centres a piece on 1, where `v` is 1.
    let lowest = 1f32.to_bits() - pieces / 2 * width - 2 * width / 3;
    Rung::new(&format!("medium.table{pieces}"), 4.0, POSITIVE, move |x| {
        let end = |piece: u32| f32::from_bits(lowest + piece * width);
        let inverse = |piece: u32| {
            if piece == pieces / 2 { 1.0 } else { 2.0 / (end(piece) + end(piece + 1)) }
        };
        // The count is negated, so its fraction numbers the pieces from the top.
        let points: Vec<f64> = (0..pieces).rev().map(|piece| inverse(piece).into()).collect();
        let value = 0.0 - Real::X.apply(Operation::Log) / base.ln();
        let logarithms = x.graph.request(Request::Table { value, points: points.clone() })?;

        let [count, m] = split(x, f32::from_bits(lowest));
        let piece =
            (x.graph.integer::<u32>(lowest + EXPONENT_UNIT - 1) - x.bits()) >> width.ilog2();
        let r = m.mul_add(x.graph.lookup::<f32>(points.into_iter(), piece), -1.0);
        let of_piece = x.graph.lookup::<f32>(logarithms.iter().map(|parts| parts[0]), piece);
        let reach = (1e4 * 0.5 / (f64::from(pieces) + 5.0 / 6.0)).ceil() / 1e4;
        let p = x.graph.fit::<f32>(series(base, Interval::within(reach), terms))?;
        Some(guard(x, count.mul_add(per_count(base), r.mul_add(horner(r, &p), of_piece))))
    })
}

/// `usual`, where `x` is finite and above 0.
pub fn special_values<'g, T: Float>(
    x: Value<'g, T>,
    usual: Value<'g, T>,
    nan: Value<'g, T>,
) -> Value<'g, T> {
    let y = x.less(f64::INFINITY).select(usual, x);
    x.less(0.0).select(nan, x.equals(0.0).select(x.like(f64::NEG_INFINITY), y))
}

pub fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    guard_up_to(x, POSITIVE.high, core)
}

/// For the logarithm of `x`, by a core that serves the normal numbers up to `top`.
pub fn guard_up_to<'g>(x: Value<'g, f32>, top: f64, core: Value<'g, f32>) -> Value<'g, f32> {
    let unserved = match top < POSITIVE.high {
        true => between(x, top, POSITIVE.high),
        false => x.bits().within(1..=EXPONENT_UNIT - 1),
    };
    let edge = x.graph.rare(unserved, special_values(x, core, nan(x)));
    x.graph.guard(outside(x, Interval::new(POSITIVE.low, top)), edge, core)
}
