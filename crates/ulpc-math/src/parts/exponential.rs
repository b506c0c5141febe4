//! `b^x = 2^k · b^r`, where `x = k·log_b(2) + r` and `b^r` is within a factor of √2 of 1.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E};

use super::guard::Tails;
use super::polynomial::horner;
use super::reduction::{Whole, nearest_whole, subtract_multiple};
use super::stand_in::{NUDGE, lifted, with_limits};
use super::words::{Number, Words};
use crate::graph::{Builder, Float, Value};
use crate::real::Real;
use crate::recipes::{Grade, Rung};
use crate::request::{Approximation, PartRounding, Request, Rows};
use crate::{Interval, Operation};

/// The largest `|r|` for base e. A rounded `1 / ln 2` makes it a little more than `½ ln 2`.
pub const REACH: f64 = 0.347;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    E,
    Two,
    Ten,
}

impl Base {
    pub fn log2(self) -> f64 {
        [LOG2_E, 1.0, LOG2_10][self as usize]
    }

    /// `ln b`.
    pub fn ln(self) -> Real {
        [1.0.into(), Real::ln2(), Real::from(10.0).apply(Operation::Log)][self as usize].clone()
    }

    /// `log_b(2)`.
    pub fn period(self) -> Real {
        [Real::ln2(), 1.0.into(), Real::from(2.0).apply(Operation::Log10)][self as usize].clone()
    }

    fn raised(self, x: Real) -> Real {
        x.apply([Operation::Exp, Operation::Exp2, Operation::Exp10][self as usize])
    }

    /// `x = k·log_b(2) / steps + r`. Gives `k`, with `bits_offset` added to its bits, and the
    /// parts of the step. They have one sign, so an `x` of −0 leaves an `r` of −0.
    pub fn reduce<'g, T: Float>(
        self,
        x: Value<'g, T>,
        (steps, bits_offset): (u32, u32),
        grade: Grade,
    ) -> Option<(Whole<'g, T>, Vec<f64>)> {
        let (parts, rounding): (&[u32], _) = match grade {
            _ if self == Self::Two => (&[24], PartRounding::Nearest),
            Grade::Low => (&[24], PartRounding::Nearest),
            Grade::Medium | Grade::High if x.is_fused() => (&[24, 24], PartRounding::TowardZero),
            Grade::Medium | Grade::High => (&[16, 24], PartRounding::TowardZero),
            Grade::Wide | Grade::FirstPass | Grade::DoubleLow => (&[53], PartRounding::Nearest),
            Grade::Accurate => (&[44, 53], PartRounding::TowardZero),
            _ => (&[42, 53], PartRounding::TowardZero),
        };
        let step = x.graph.split(self.period() / f64::from(steps), parts, rounding)?;
        Some((nearest_whole(x, self.log2() * f64::from(steps), bits_offset), step))
    }

    /// `b^r` for the `r` that [`Self::reduce`] leaves, with the first `given` terms of its series.
    /// One makes `b^0` exact. A second keeps the error tiny for the many arguments near 0.
    pub fn approximation(self, steps: u32, terms: usize, given: usize) -> Approximation {
        let reach = (1e4 * REACH / LN_2 / self.log2()).ceil() / 1e4 / f64::from(steps);
        let value = self.raised(Real::X);
        // A factor from a table can put the result anywhere in its binade.
        let unit = if steps == 1 { value.binade() } else { value.clone() };
        Approximation::polynomial(value, Interval::within(reach), terms)
            .starting_with([1.0.into(), self.ln()].into_iter().take(given))
            .in_units_of(unit)
    }

    /// For `b^(scale·x)`: `b^r` in `words`, and the bits of `k` with the bias of `T`'s exponents.
    /// The scale is a signed power of two, and costs no step.
    pub fn unscaled<'g, T: Float>(
        self,
        (x, scale): (Number<'g, T>, f64),
        words: Words,
        grade: Grade,
        terms: usize,
    ) -> Option<(Number<'g, T>, Value<'g, T::Bits>)> {
        let graph = x.high.graph;
        let k = nearest_whole(x.high, scale * self.log2(), T::FORMAT.layout().bias as u32);
        let step =
            Vec::from_iter(self.reduce(x.high, (1, 0), grade)?.1.iter().map(|part| part / scale));
        let r = match (x.low, words) {
            (None, Words::One) => words.of(subtract_multiple(x.high, k.value, &step)),
            _ => {
                let exact = subtract_multiple(x.high, k.value, &step[..1]);
                let rest =
                    subtract_multiple(x.low.unwrap_or(x.high.like(0.0)), k.value, &step[1..]);
                words.of(exact) + words.of(rest)
            }
        };
        let approximation = self.approximation(1, terms, if terms > 6 { 2 } else { 1 });
        let coefficients = match words {
            Words::One => graph.fit::<T>(approximation)?,
            Words::Two => graph.fit::<f64>(approximation)?,
        };
        let scaled =
            Vec::from_iter(coefficients.iter().zip(0..).map(|(c, power)| c * scale.powi(power)));
        Some((r.polynomial(&scaled, 2), k.low_bits))
    }

    /// `b^x`, if that is a normal number, by a polynomial with these coefficients.
    pub fn by_polynomial<'g, T: Float>(
        self,
        x: Value<'g, T>,
        grade: Grade,
        coefficients: &[f64],
    ) -> Option<Value<'g, T>> {
        let (k, step) = self.reduce(x, (1, 0), grade)?;
        let near_one = horner(subtract_multiple(x, k.value, &step), coefficients);
        // The product with 2^k is normal, so adding k to the exponent field forms it exactly.
        Some((near_one.bits() + (k.low_bits << (T::FORMAT.precision() - 1))).as_float())
    }

    /// `b^x`, if that is a normal number.
    pub fn formula<T: Float>(self, x: Value<T>, grade: Grade) -> Option<Value<T>> {
        let terms = grade.pick([4, 6, 7, 7, 9, 12, 7, 11, 12]);
        let is_long = terms > 6 && !matches!(grade, Grade::DoubleLow | Grade::DoubleMedium);
        let approximation = self.approximation(1, terms, if is_long { 2 } else { 1 });
        self.by_polynomial(x, grade, &x.graph.fit::<T>(approximation)?)
    }

    /// In f64, where even the subnormal results of f32 are normal.
    pub fn accurate(self, x: Value<f64>) -> Option<Value<f64>> {
        let clamped = lifted(x, NUDGE).clamp_magnitude((200.0 / self.log2()).round());
        Some(with_limits(x, self.formula(clamped, Grade::Accurate)?, [0.0, f64::INFINITY]))
    }

    /// `2^(k/steps)·b^r`, where a table of the fractional powers shortens the polynomial.
    pub fn by_table(self, grade: Grade, steps: u32, terms: usize, tails: Tails) -> Rung {
        let (label, goal) = grade.preset();
        Rung::new(&format!("{label}.table{steps}"), goal, tails.served, move |x| {
            let (k, step) = self.reduce(x, (steps, 0), grade)?;
            let r = subtract_multiple(x, k.value, &step);
            // Adding the shifted k adds its fraction bits too, so the table has them taken off.
            let shift = 23 - steps.ilog2();
            let powers = powers(x.graph, steps)?;
            let entries = (powers.iter().zip(0u32..))
                .map(|(power, j)| f32::from_bits((power[0] as f32).to_bits() - (j << shift)));
            let entry = x.graph.lookup::<f32>(entries.map(f64::from), k.low_bits);
            let power: Value<f32> = (entry.bits() + (k.low_bits << shift)).as_float();
            let p = x.graph.fit::<f32>(self.approximation(
                steps,
                terms,
                1 + usize::from(terms == 2),
            ))?;
            let core = if grade == Grade::High {
                // The table's rounding error joins the small terms, so only the last step rounds much.
                let lost = powers.iter().map(|parts| parts[1] / parts[0]);
                let lost = x.graph.lookup::<f32>(lost, k.low_bits);
                power.mul_add(r.mul_add(horner(r, &p[1..]), lost), power)
            } else if p == [1.0, 1.0] {
                power.mul_add(r, power)
            } else {
                power * horner(r, &p)
            };
            Some(guard(x, tails, core))
        })
    }
}

/// `2^(j/steps)` for each `j` below `steps`, in two parts.
pub fn powers(graph: &Builder, steps: u32) -> Option<Rows> {
    let points = (0..steps).map(|j| f64::from(j) / f64::from(steps)).collect();
    graph.request(Request::Table { value: Real::X.apply(Operation::Exp2), points })
}

/// The float whose exponent field is in the low bits of `biased`.
pub fn with_exponent<T: Float>(biased: Value<T::Bits>) -> Value<T> {
    (biased << (T::FORMAT.precision() - 1)).as_float()
}

/// Zero on the left, and infinity on the right.
pub fn guard<'g>(x: Value<'g, f32>, tails: Tails, core: Value<'g, f32>) -> Value<'g, f32> {
    tails.guard(x, [x.like(0.0), x + f64::INFINITY], core)
}
