//! The tail of the normal distribution: `erfc(a·σ) = exp(−a²σ²)·R(a)`, where R is rational.

use std::f64::consts::PI;

use super::exponential::{Base, with_exponent};
use super::polynomial::{horner, with_monic_denominator};
use super::words::{Number, Words};
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::Grade;
use crate::request::{Approximation, Request};
use crate::{Format, Interval, Operation};

#[derive(Clone, Copy)]
pub struct Gaussian {
    /// `σ²`, a power of two.
    pub scale: f64,
    /// The largest `a` whose result is normal in f32.
    pub normal: f64,
    /// From here on, the result is far below every f32.
    pub negligible: f64,
}

impl Gaussian {
    /// `share·erfc(x·σ)`, where the share is 1 or ½, as a number and a power of two that is still to
    /// be applied.
    pub fn erfc<T: Float>(
        self,
        x: Value<T>,
        share: f64,
        grade: Grade,
    ) -> Option<(Number<T>, Value<T>)> {
        let (tail, power) = self.of_magnitude(x, share, grade)?;
        if tail.words == Words::One {
            let y = tail.high.mul_add(power.flip_sign(x.sign()), x.if_negative(2.0 * share));
            return Some((Words::One.of(y), x.like(1.0)));
        }
        let (negative, rest) =
            (x.bits().less(0), tail.like(2.0 * share) + -tail.map(|word| word * power));
        Some((Number::select(negative, rest, tail), negative.select(x.like(1.0), power)))
    }

    /// The same for `|x|`.
    pub fn of_magnitude<T: Float>(
        self,
        x: Value<T>,
        share: f64,
        grade: Grade,
    ) -> Option<(Number<T>, Value<T>)> {
        let reach = if grade == Grade::Accurate { self.negligible } else { self.normal };
        let a = grade.words().of(x.to::<f32>().abs().at_most(reach).to());
        let a = if grade == Grade::Accurate { a.words.of(x.abs().at_most(reach)) } else { a };
        // An error in the exponent is the result's relative error, so f32 needs two words for it.
        let exact = if grade == Grade::Medium { Words::Two.of(a.high) } else { a };
        let terms = grade.pick([4, 7, 8, 7, 9, 12]);
        let (near_one, k) =
            Base::E.unscaled((exact * exact, -self.scale), a.words, grade, terms)?;
        let power = with_exponent::<T>(if share == 1.0 { k } else { k - 1 });
        Some((self.times_ratio(near_one, a, reach, grade)?, power))
    }

    fn times_ratio<'g, T: Float>(
        self,
        factor: Number<'g, T>,
        a: Number<'g, T>,
        reach: f64,
        grade: Grade,
    ) -> Option<Number<'g, T>> {
        let z = Real::X * Real::from(self.scale).apply(Operation::Sqrt);
        let ratio = z.apply(Operation::Erfc) * (z.clone() * z).apply(Operation::Exp);
        let interval = Interval::new(0.0, reach);
        let degree = grade.pick([3, 4, 6, 5, 7, 11]);
        let fit = |value: Real, unit: Real, leading: &[f64], format| {
            let approximation = Approximation::polynomial(value, interval, degree);
            let approximation = approximation.starting_with(leading.to_vec()).in_units_of(unit);
            a.high.graph.request(Request::Approximation(approximation.over_degree(degree), format))
        };
        if grade == Grade::Medium {
            // `1/R = 1 + a·(c − V(a))`, where V dies away, and its roundings count for a fifth.
            let c = f64::from((PI * self.scale).sqrt() as f32);
            let v = c - (1.0 / ratio.clone() - 1.0) / Real::X;
            let rows = fit(v, 1.0 / (ratio * Real::X), &[], Format::F32)?;
            let [p, q] = with_monic_denominator(&rows);
            let (p, q) = (horner(a.high, &p), horner(a.high, &q));
            if self.scale == 1.0 && q.is_fused() {
                // One division less costs two roundings more. Those of Q mostly cancel.
                return Some(
                    a.words.of(factor.high * q / q.mul_add(a.high.mul_add(c, 1.0), -(a.high * p))),
                );
            }
            let inverse = match q.is_fused() {
                true => a.high.mul_add(c, (-a.high).mul_add(p / q, 1.0)),
                false => a.high.mul_add(a.high.like(c) - p / q, 1.0),
            };
            return Some(factor / a.words.of(inverse));
        }
        let format = if grade == Grade::Low { Format::F32 } else { Format::F64 };
        let rows = fit(ratio.clone(), ratio, &[1.0], format)?;
        let [p, q] = with_monic_denominator(&rows);
        Some(factor * a.polynomial(&p, degree) / a.polynomial(&q, degree))
    }
}
