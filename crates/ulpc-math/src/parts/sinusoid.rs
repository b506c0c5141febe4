//! Sine and cosine, which differ only in phase.

use std::f64::consts::{FRAC_1_PI, FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

use super::SIGN;
use super::polynomial::horner;
use super::reduction::{Whole, nearest_whole, subtract_multiple, unit_spacing};
use super::rounding::round_correctly;
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::Rung;
use crate::request::{Approximation, PartRounding};
use crate::{Interval, Operation};

/// A rounded `1/π` can pick the neighbouring multiple, which makes `r` a little larger.
const OVERSHOOT: f64 = 1.001;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Sine,
    Cosine,
}

/// Reduction by half turns, and one odd polynomial.
#[derive(Clone, Copy)]
pub struct HalfTurns {
    /// The largest `|x|` that the reduction serves.
    pub limit: f64,
    pub pi: Pi,
    pub terms: usize,
    pub peak: Peak,
}

/// How `k·π` is subtracted.
#[derive(Clone, Copy)]
pub enum Pi {
    /// In parts of these precisions.
    Parts(&'static [u32]),
    /// One f32 part, with its excess over π given back as a fraction of `x`. That is more
    /// accurate than a second part would be, and keeps the sign of a zero.
    Proportional,
}

/// How a polynomial is kept from passing 1 at π/2, and made to reach it for `cos(0)`.
#[derive(Clone, Copy)]
pub enum Peak {
    /// It is accurate enough to round to 1.
    Accurate,
    /// Its error is made to vanish at the peak, where it is fitted to 1 less this much.
    Pinned(f64),
    /// It overshoots, and the result is clamped.
    Clamped,
}

impl Phase {
    pub fn correct(self, plan: HalfTurns, good_bits: u32) -> Rung {
        Rung::correct(Interval::within(plan.limit), move |x| {
            let core = round_correctly(self.by_half_turns(x, plan)?, good_bits, self.accurate(x)?);
            self.guard(x, plan.limit, core)
        })
    }

    /// The half-turn method in lanes of `T`.
    pub fn half_turns<T: Float>(self, name: &str, goal: f64, plan: HalfTurns) -> Rung {
        Rung::new(name, goal, Interval::within(plan.limit), move |x| {
            self.guard(x, plan.limit, self.by_half_turns::<T>(x, plan)?.to())
        })
    }

    /// The method that reaches 1 ULP in f32. It needs FMA.
    pub fn quarter_turns(self, limit: f64, parts: [u32; 3]) -> Rung {
        Rung::new("high", 1.0, Interval::within(limit), move |x| {
            self.guard(x, limit, self.by_quarter_turns(x, parts)?)
        })
    }

    /// Sends finite arguments beyond `limit` to the accurate pass. Every core turns an infinity
    /// into NaN by itself.
    fn guard<'g>(
        self,
        x: Value<'g, f32>,
        limit: f64,
        core: Value<'g, f32>,
    ) -> Option<Value<'g, f32>> {
        let (magnitude, limit) = (x.abs().bits(), (limit as f32).to_bits());
        let huge = magnitude.within(limit + 1..=f32::MAX.to_bits());
        let edge = x.graph.rare(huge, self.accurate(x)?, core);
        Some(x.graph.guard(magnitude.greater(limit), edge, core))
    }

    /// `sin(x) = (−1)^k sin(x − kπ)`, and `cos(x) = (−1)^k sin((k + ½)π − |x|)`.
    fn by_half_turns<T: Float>(self, x: Value<f32>, plan: HalfTurns) -> Option<Value<T>> {
        // The cosine's `r` is negated, and so are its `x` and `k`.
        let (k, x, multiple, rounding) = match self {
            Self::Sine => {
                let k = nearest_whole(x.to::<T>(), FRAC_1_PI, 0);
                (k, x.to(), k.value, PartRounding::TowardZero)
            }
            Self::Cosine => {
                let k = nearest_half(x.abs().to::<T>(), FRAC_1_PI);
                (k, -x.abs().to::<T>(), -k.value, PartRounding::Nearest)
            }
        };
        let r = match plan.pi {
            Pi::Parts(bits) => {
                subtract_multiple(x, multiple, &x.graph.split(Real::Pi, bits, rounding)?)
            }
            Pi::Proportional => {
                let pi = x.graph.split(Real::Pi, &[24, 53], PartRounding::Nearest)?;
                x.mul_add(-pi[1] / PI, subtract_multiple(x, multiple, &pi[..1]))
            }
        };
        sine_of_reduced(k, r, plan.terms, plan.peak)
    }

    /// `|x| = k·π/2 + r`, with `r` in two words. The quadrant picks `±sin(r)` or `±cos(r)`.
    fn by_quarter_turns(self, x: Value<f32>, parts: [u32; 3]) -> Option<Value<f32>> {
        let graph = x.graph;
        let quarter = graph.split(Real::Pi / 2.0, &parts, PartRounding::Nearest)?;
        let k = nearest_whole(x.abs(), FRAC_2_PI, u32::from(self == Self::Cosine));
        let exact = subtract_multiple(x.abs(), k.value, &quarter[..1]);
        let high = subtract_multiple(exact, k.value, &quarter[1..2]);
        // The second part is short, so `exact − high` is exact and `low` recovers the rounding.
        let low = subtract_multiple(exact - high, k.value, &quarter[1..]);
        let square = high.mul_add(high, high * (low + low));

        let reach = FRAC_PI_4 * OVERSHOOT;
        let sine = Approximation::odd(Real::X.apply(Operation::Sin), reach, 4);
        let sine = graph.fit::<f32>(sine.starting_with([1.0]))?;
        let sine = high + (high * square).mul_add(horner(square, &sine[1..]), low);
        let cosine = Approximation::even(Real::X.apply(Operation::Cos), reach, 5);
        let cosine = horner(square, &graph.fit::<f32>(cosine.starting_with([1.0]))?);

        let odd_quadrant = (k.low_bits << 31).less(0);
        let lower_half = k.low_bits << 30;
        let sign = if self == Self::Sine { lower_half ^ x.bits() } else { lower_half };
        Some(odd_quadrant.select(cosine, sine).flip_sign(sign & SIGN))
    }

    /// Accurate to a few ULP of f64 for every finite `x`, by Payne and Hanek's reduction.
    ///
    /// Only `|x|/π` modulo 2 matters, so the bits of `1/π` that would add an even number are left
    /// out. Which they are depends on the exponent: there is a table entry for every 16 binades.
    fn accurate(self, x: Value<f32>) -> Option<Value<f32>> {
        let graph = x.graph;
        let entries = (0..8).map(|entry| {
            // The entry's smallest argument, 2^(1 + 16·entry), has a last place 2^23 times less.
            let modulus = 2f64.powi(23 - 16 * entry);
            graph.split(1.0 / Real::Pi % modulus, &[29, 29, 53], PartRounding::TowardZero)
        });
        let entries = entries.collect::<Option<Vec<_>>>()?;
        let entry = x.abs().at_least(2.0).bits() >> 27;
        // 24 bits times 29 fit an f64, so the first two products are exact.
        let [high, middle, low] = [0, 1, 2].map(|part| {
            x.abs().to::<f64>() * graph.lookup(entries.iter().map(|parts| parts[part]), entry)
        });
        let k = match self {
            Self::Sine => nearest_whole(high + middle, 1.0, 0),
            Self::Cosine => nearest_half(high + middle, 1.0),
        };
        let r = (high - k.value + middle + low) * PI;
        let result = sine_of_reduced(k, r, 9, Peak::Accurate)?.to::<f32>();
        Some(match self {
            Self::Sine => result.flip_sign(x.bits() & SIGN),
            Self::Cosine => -result,
        })
    }
}

/// The `k + ½` nearest to `magnitude·scale`, with `k` in the bits.
///
/// The shifter is the last float below [`unit_spacing`], so it carries the half. A sum that
/// stays below is raised, to make `k` zero.
fn nearest_half<T: Float>(magnitude: Value<T>, scale: f64) -> Whole<T> {
    let shifter = unit_spacing::<T>() - 0.5;
    let shifted = magnitude.mul_add(scale, shifter).at_least(unit_spacing::<T>());
    Whole { value: shifted - shifter, low_bits: shifted.bits() }
}

/// `(−1)^k sin(r)` for `|r| ≤ π/2`.
fn sine_of_reduced<'g, T: Float>(
    k: Whole<'g, T>,
    r: Value<'g, T>,
    terms: usize,
    peak: Peak,
) -> Option<Value<'g, T>> {
    let sine = Real::X.apply(Operation::Sin);
    let near_peak = (Real::X / (Real::Pi / 2.0)).pow(16.0);
    let approximation = match peak {
        Peak::Accurate | Peak::Clamped => Approximation::odd(sine, FRAC_PI_2 * OVERSHOOT, terms),
        Peak::Pinned(drop) => Approximation::odd(sine - drop * near_peak.clone(), FRAC_PI_2, terms)
            .tolerating(1.00001 - near_peak),
    };
    let coefficients = r.graph.fit::<T>(approximation.starting_with([1.0]))?;

    let square = r * r;
    // Adding +0 makes the cube of −0 a +0. The polynomial is negative, so the sum stays −0.
    let cube = r.mul_add(square, 0.0);
    let mut result = cube.mul_add(horner(square, &coefficients[1..]), r);
    if let Peak::Clamped = peak {
        result = result.clamp_magnitude(1.0);
    }
    Some(result.flip_sign(k.low_bits << (T::TYPE.bits() - 1)))
}
