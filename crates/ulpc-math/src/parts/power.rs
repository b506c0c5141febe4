//! `x^y = ±2^t`, where `t = y·log2|x|`.
//!
//! An error in `t` is, times ln 2, the result's relative error, and `|t|` reaches 125 on the core.
//! So a relative error of 2^-31 in the logarithm costs up to 0.7 ULP. Error budgets, in ULP:
//!
//! | | Series for log | Its roundings | Series for exp | Its roundings | Last rounding | Sum |
//! |---|---|---|---|---|---|---|
//! | `high` | 0.01 | 0.2 | 0.01 | 0.18 | 0.5 | 0.9 |
//! | `high` in f64 | 0.01 | 0 | 0.07 | 0 | 0.5 | 0.6 |
//! | `medium` | 0.22 | 1.6 | 1.1 | 0.45 | 0.5 | 3.9 |
//! | `low` | 250 | 700 | 1,800 | 2 | 0.5 | 2,800 |
//!
//! The first pass is within 2^-36 of its binade: 2^-37.4 from the logarithm and 2^-39.2 from the
//! exponential. The accurate pass is within 2^-94, and takes a result within 2^-90 of a rounding
//! boundary to be exactly on it. The hardest known pair that is not exact is 2^-83 away.

use std::f32::consts::FRAC_1_SQRT_2;
use std::f64::consts::LOG2_E;

use super::exponential::{Base, with_exponent};
use super::guard::{POSITIVE, between, is_subnormal, nan, outside};
use super::logarithm::{EXPONENT_UNIT, Reduced, reduce_wide};
use super::reduction::{nearest_whole, unit_spacing};
use super::stand_in::{NUDGE, lifted, settled};
use super::words::{Number, Words};
use crate::graph::{Builder, Float, Value};
use crate::real::Real;
use crate::recipes::{Grade, Method, Rung};
use crate::request::Approximation;
use crate::{Interval, Operation, power_of_two};

/// The `t` for which `2^k` and the result are normal.
const SERVED: Interval = Interval::within(125.0);

/// The type of `y`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exponent {
    Float,
    Integer,
}

impl Exponent {
    pub fn ladder(self, method: Method) -> Vec<Rung> {
        let rung = |label, goal, grade| {
            Rung::new(label, goal, method.core, move |x| {
                let (core, t) = match grade {
                    Grade::Wide => {
                        self.of_magnitude(x.to::<f64>(), grade).map(|(y, t)| (y.to(), t))?
                    }
                    _ => self.of_magnitude(x, grade)?,
                };
                Some(self.guard_by(x, t, core, grade))
            })
        };
        let low = Rung::both_ways([rung("low", 2800.0, Grade::Low)]);
        let wide =
            [rung("high.f64", 0.6, Grade::Wide), rung("high", 0.6, Grade::Wide).without_fma()];
        [&[rung("high", 0.9, Grade::High), rung("medium", 3.9, Grade::Medium)][..], &wide, &low]
            .concat()
    }

    /// `y` in `words`, which hold it exactly unless they are one f32.
    fn value<'g, T: Float>(self, graph: &'g Builder<'g>, words: Words) -> Number<'g, T> {
        let n = graph.argument::<u32>(1);
        match (self, words) {
            (Self::Float, _) => words.of(graph.argument::<f32>(1).to()),
            (Self::Integer, Words::One) => words.of(n.to()),
            (Self::Integer, Words::Two) => words.of((n & !0xFF).to()) + words.of((n & 0xFF).to()),
        }
    }

    /// Whether `y` is a whole number, and the sign bit if it is odd.
    pub fn parity<'g, T: Float>(
        self,
        graph: &'g Builder<'g>,
    ) -> (Value<'g, bool>, Value<'g, T::Bits>) {
        let (unit, top) = (unit_spacing::<T>(), T::TYPE.bits() - 1);
        if self == Self::Integer {
            return (graph.constant(true), graph.argument::<u32>(1).to::<T::Bits>() << top);
        }
        // Below `unit`, a sum brings the units to the last place. From twice that on, all are even.
        let bits = |value: f64| graph.integer::<T::Bits>(T::nearest(value).raw_bits());
        let magnitude = graph.argument::<T>(1).abs().bits().at_most(bits(2.0 * unit));
        let shifter = magnitude.less(bits(unit)).select(graph.float::<T>(unit), 0.0);
        let shifted = magnitude.as_float::<T>() + shifter;
        let whole = (shifted - shifter).bits().equals(magnitude);
        (whole, whole.select(shifted.bits() << top, 0))
    }

    /// `|x|^y` on the core, and `t`.
    pub fn of_magnitude<T: Float>(
        self,
        x: Value<T>,
        grade: Grade,
    ) -> Option<(Value<T>, Value<f32>)> {
        let reduced = Reduced::<T>::new(x.to::<f32>().abs(), FRAC_1_SQRT_2);
        let t = match grade {
            Grade::Medium => {
                self.value(x.graph, Words::Two) * reduced.in_two_words(Base::Two, true)?
            }
            _ => self.value(x.graph, grade.words()) * log2(reduced, grade)?,
        };
        Some((exp2(t, grade)?, t.high.to()))
    }

    /// For the first pass.
    pub fn guard<'g>(self, x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
        let first_pass = self.of_magnitude(x.to::<f64>(), Grade::FirstPass);
        self.guard_by(
            x,
            first_pass.expect("the core has the same constants").1,
            core,
            Grade::FirstPass,
        )
    }

    fn guard_by<'g>(
        self,
        x: Value<'g, f32>,
        t: Value<'g, f32>,
        core: Value<'g, f32>,
        grade: Grade,
    ) -> Value<'g, f32> {
        let (graph, far) = (x.graph, outside(t, SERVED));
        // The core takes 0 and infinity for 2^∓127, so `t` has the right sign there too.
        let limit = t.equals(0.0).select(x.like(1.0), x.is_nan().select(nan(x), flattened(t)));
        let abnormal = outside(x.abs(), POSITIVE);
        let magnitude = (abnormal | far).select(limit, core);
        let mut edge = self.signed(x, magnitude, nan(x));
        let mut unsettled = between(t.abs(), SERVED.high, 150.1);
        // Beside the shortest core, zeros and infinities must not pay for what they seldom need.
        if (self, grade) == (Self::Float, Grade::Low) {
            // Below 2^15, a whole number ends in 8 zeros.
            let y = graph.argument::<f32>(1).abs().bits().at_most(power_bits(15));
            let may_be_odd = x.bits().less(0) & (y << 24).equals(0);
            edge = graph.guard(between(x, -0.0, f32::MIN.into()) | may_be_odd, edge, magnitude);
            unsettled = unsettled & !abnormal;
        }
        let is_one = far & x.abs().equals(1.0);
        graph.guard(
            outside(x, POSITIVE) | far,
            graph.rare(unsettled | is_subnormal(x) | is_one, edge),
            core,
        )
    }

    /// `x^y` from `|x|^y`.
    fn signed<'g, T: Float>(
        self,
        x: Value<'g, T>,
        magnitude: Value<'g, T>,
        nan: Value<'g, T>,
    ) -> Value<'g, T> {
        let (whole, odd) = self.parity::<f32>(x.graph);
        // The accurate pass has already set the sign of its lanes.
        let sign = x.bits() & (odd.to::<T::Bits>() << (T::TYPE.bits() - 32));
        let result = (magnitude.bits() | sign).as_float();
        let undefined = !whole & between(x.graph.argument(0), -0.0, f32::MIN.into());
        if self == Self::Float { undefined.select(nan, result) } else { result }
    }

    pub fn accurate(self, x: Value<f64>) -> Option<Value<f64>> {
        let graph = x.graph;
        let y = if self == Self::Float {
            graph.wide_argument(1)
        } else {
            self.value(graph, Words::One).high
        };
        // Even a loose kernel needs all this, to overflow exactly where it should.
        let magnitude = in_two_words(reduce_wide(x.abs()), y)?;
        let ordinary = x.abs().greater(0.0) & (x.abs() + y.abs()).less(f64::INFINITY);
        Some(self.signed(x, ordinary.select(magnitude, limit(x, y)), x.like(f64::NAN)))
    }
}

fn power_bits(exponent: i32) -> u32 {
    (power_of_two(exponent) as f32).to_bits()
}

/// Infinity above 0, and 0 below.
fn flattened<T: Float>(growth: Value<T>) -> Value<T> {
    (growth * f64::INFINITY).at_least(0.0)
}

/// `|x|^y` where `t` is huge or NaN.
pub fn limit<'g, T: Float>(x: Value<'g, T>, y: Value<'g, T>) -> Value<'g, T> {
    let is_one = y.equals(0.0) | x.equals(1.0) | x.equals(-1.0) & !y.is_nan();
    is_one.select(x.like(1.0), flattened((x.abs() - 1.0) * y))
}

/// `k + 2·atanh(s) / ln 2`, where `s = r / (r + 2)`.
fn log2<T: Float>(Reduced { count, r, .. }: Reduced<T>, grade: Grade) -> Option<Number<T>> {
    let (words, terms) = (grade.words(), grade.pick([3, 0, 5, 5, 6, 0]));
    let series =
        Approximation::odd(2.0 * Real::X.apply(Operation::Atanh) / Real::ln2(), 0.1716, terms);
    let series = series.in_units_of(Real::X * 2.0 / Real::ln2());
    let p =
        if grade == Grade::Low { r.graph.fit::<T>(series) } else { r.graph.fit::<f64>(series) }?;
    let r = words.of(r);
    let s = r / (r + r.like(2.0));
    let k = words.of(count * (-1.0 / f64::from(EXPONENT_UNIT)));
    Some(s.mul_add((s * s).polynomial(&p, 2), k))
}

fn exp2<T: Float>(mut t: Number<T>, grade: Grade) -> Option<Value<T>> {
    if grade == Grade::FirstPass {
        // The directed kernel has no guard, and rounds whatever f64 holds.
        t.high = t.high.clamp_magnitude(200.0);
    }
    if t.words == Words::One {
        return Base::Two.formula(t.high, grade);
    }
    let (near_one, k) = Base::Two.unscaled(
        (t, 1.0),
        grade.words(),
        grade,
        if grade == Grade::High { 8 } else { 6 },
    )?;
    Some(near_one.scaled(with_exponent(k)))
}

/// `exp(y·log(x))` by Taylor's series, in pairs of f64.
fn in_two_words<'g>(x: Reduced<'g, f64>, y: Value<'g, f64>) -> Option<Value<'g, f64>> {
    let [count, r, y] = [x.count, x.r, y].map(|value| Words::Two.of(value));
    let by_taylor = |x: Number<'g, f64>, divisors: Vec<f64>, in_full: usize| {
        let leading = divisors[..in_full].iter().map(|&divisor| x.real(1.0 / Real::from(divisor)));
        let rest = Vec::from_iter(divisors[in_full..].iter().map(|divisor| 1.0 / divisor));
        Some(x.series(&leading.collect::<Option<Vec<_>>>()?, &rest))
    };
    let (s, ln2) = (r / Words::Two.of(x.r + 2.0), r.real(Real::ln2())?);
    let of_s = by_taylor(s * s, (0..20).map(|n| f64::from(2 * n + 1)).collect(), 9)?;
    let of_k = count.map(|count| count * (-1.0 / f64::from(EXPONENT_UNIT))) * ln2;
    let u = (y * (of_k + s.map(|word| word + word) * of_s).normalised()).normalised();
    let clamped = lifted(u.high, NUDGE).clamp_magnitude(140.0);
    let u = Number::select(clamped.equals(u.high), u, Words::Two.of(clamped));

    let k = nearest_whole(u.high, LOG2_E, 1023);
    let factorials = (0..23).map(|n| (1..=n).map(f64::from).product()).collect();
    let near_one = by_taylor((u + -(Words::Two.of(k.value) * ln2)).normalised(), factorials, 12)?;
    Some(settled(near_one, power_of_two(-90)) * with_exponent::<f64>(k.low_bits))
}
