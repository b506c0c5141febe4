//! Sine and cosine, which differ only in phase.

use std::f64::consts::{FRAC_1_PI, FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

use super::guard::{between, outside};
use super::polynomial::horner;
use super::reduction::{
    Whole, nearest_whole, subtract_in_two_words, subtract_multiple, unit_spacing,
};
use super::rounding::{Grid, in_doubt};
use super::stand_in::{NUDGE, Side, hugging_argument};
use crate::contract::CORRECTLY_ROUNDED;
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::{Grade, LOW, Method, Rung};
use crate::request::{Approximation, PartRounding};
use crate::{Format, Interval, Operation};

/// A rounded `1/π` can pick the neighbouring multiple, which makes `r` a little larger.
pub const OVERSHOOT: f64 = 1.001;
/// The largest `|x|` that the reduction in f64 lanes serves.
pub const WIDE_LIMIT: f64 = 1048576.0;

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
    /// The half-turn method in f64 lanes.
    pub fn in_f64(self, x: Value<f64>, grade: Grade) -> Option<Value<f64>> {
        let (pi, terms) = (Pi::Parts(&[33, 53]), if grade == Grade::Wide { 5 } else { 6 });
        self.by_half_turns(
            x.to::<f32>(),
            HalfTurns { limit: WIDE_LIMIT, pi, terms, peak: Peak::Accurate },
        )
    }

    /// The peaks are those of `medium`, of `medium` without FMA, and of `low`.
    pub fn ladder(self, method: Method, [peak, unfused_peak, low_peak]: [Peak; 3]) -> Vec<Rung> {
        let medium = HalfTurns { limit: 32768.0, pi: Pi::Parts(&[24, 24, 24]), terms: 5, peak };
        let low = HalfTurns { limit: 4096.0, pi: Pi::Proportional, terms: 3, peak: low_peak };
        let medium_unfused = HalfTurns {
            limit: 4096.0,
            pi: Pi::Parts(&[12, 12, 12, 24]),
            peak: unfused_peak,
            ..medium
        };
        let low_unfused = HalfTurns { pi: Pi::Parts(&[12, 12, 24]), ..low };
        let by_half_turns = vec![
            self.half_turns("medium", 4.0, medium),
            self.half_turns("low", LOW, low),
            method.in_f64_without_fma(),
            self.half_turns("medium", 4.0, medium_unfused).without_fma(),
            self.half_turns("low", LOW, low_unfused).without_fma(),
        ];
        [self.quarter_turns(), by_half_turns].concat()
    }

    fn half_turns(self, name: &str, goal: f64, plan: HalfTurns) -> Rung {
        Rung::new(name, goal, Interval::within(plan.limit), move |x| {
            Some(guard(x, plan.limit, self.by_half_turns(x, plan)?))
        })
    }

    /// Rungs by quarter turns, which need FMA. Only they reach 1 ULP in f32. A sine and a cosine
    /// of one value differ only in their last steps, so as a pair they are cheaper at any bound.
    fn quarter_turns(self) -> Vec<Rung> {
        const LIMIT: f64 = 4096.0;
        let core = Interval::within(LIMIT);
        let in_f32 = [Grade::High, Grade::Medium, Grade::Low].map(|grade| {
            let (label, goal) = grade.preset();
            let label = if grade == Grade::High { label } else { &format!("{label}.quarters") };
            Rung::new(label, goal, core, move |x| {
                Some(guard(x, LIMIT, self.in_quadrant(x, grade)?))
            })
        });
        let correct = Rung::new("correct.quarters", CORRECTLY_ROUNDED, core, move |x| {
            let y = self.in_quadrant(x.to::<f64>(), Grade::FirstPass)?;
            let doubted = in_doubt(y, Format::F32, Grid::Nearest, 1 << 17);
            Some(guard(x, LIMIT, x.graph.rare(doubted, y.to())))
        });
        [&in_f32[..], &[correct]].concat()
    }

    /// `sin(x) = (−1)^k sin(x − kπ)`, and `cos(x) = (−1)^k sin((k + ½)π − |x|)`.
    pub fn by_half_turns<T: Float>(
        self,
        x: Value<impl Float>,
        plan: HalfTurns,
    ) -> Option<Value<T>> {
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

    /// `|x| = k·π/2 + r`, and the quadrant picks `±sin(r)` or `±cos(r)`.
    pub fn in_quadrant<T: Float>(self, x: Value<T>, grade: Grade) -> Option<Value<T>> {
        let (graph, k) = (x.graph, nearest_whole(x.abs(), FRAC_2_PI, 0));
        let parts: &[u32] = grade.pick([
            &[24, 24],
            &[24; 3],
            &[24, 12, 24],
            &[],
            &[53, 53],
            &[],
            &[],
            &[],
            &[53, 34, 53],
        ]);
        let quarter = graph.split(Real::Pi / 2.0, parts, PartRounding::Nearest)?;
        let (reach, terms) = (
            FRAC_PI_4 * OVERSHOOT,
            grade.pick([[3, 3], [4, 4], [4, 5], [0; 2], [5, 6], [0; 2], [0; 2], [0; 2], [7, 8]]),
        );
        let sine = Approximation::odd(Real::X.apply(Operation::Sin), reach, terms[0]);
        let cosine = Approximation::even(Real::X.apply(Operation::Cos), reach, terms[1]);
        let [sine, cosine] =
            [sine, cosine].map(|series| graph.fit::<T>(series.starting_with([1.0])));

        let (square, sine) = if grade.is_high() {
            let [high, low] = subtract_in_two_words(x.abs(), k.value, &quarter);
            let square = high.mul_add(high, high * (low + low));
            (square, high + (high * square).mul_add(horner(square, &sine?[1..]), low))
        } else {
            let r = subtract_multiple(x.abs(), k.value, &quarter);
            (r * r, (r * (r * r)).mul_add(horner(r * r, &sine?[1..]), r))
        };
        let cosine = horner(square, &cosine?);
        let top = T::TYPE.bits() - 1;
        let (parity, lower_half) = (k.low_bits << top, k.low_bits << (top - 1));
        let (y, sign) = match self {
            Self::Sine => (parity.less(0).select(cosine, sine), lower_half ^ x.bits()),
            Self::Cosine => (parity.less(0).select(sine, cosine), lower_half ^ parity),
        };
        Some(y.flip_sign(sign.as_float::<T>().sign()))
    }

    /// Accurate to a few ULP of f64 for every finite `x`, by Payne and Hanek's reduction.
    ///
    /// Only `|x|/π` modulo 2 matters, so the bits of `1/π` that would add an even number are left
    /// out. Which they are depends on the exponent: there is a table entry for every 16 binades.
    pub fn accurate(self, x: Value<f64>) -> Option<Value<f64>> {
        let graph = x.graph;
        let entries = (0..8).map(|entry| {
            // The entry's smallest argument, 2^(1 + 16·entry), has a last place 2^23 times less.
            let modulus = 2f64.powi(23 - 16 * entry);
            graph.split(1.0 / Real::Pi % modulus, &[29, 29, 53], PartRounding::TowardZero)
        });
        let entries = entries.collect::<Option<Vec<_>>>()?;
        let entry = graph.argument::<f32>(0).abs().at_least(2.0).bits() >> 27;
        // 24 bits times 29 fit an f64, so the first two products are exact.
        let [high, middle, low] = [0, 1, 2]
            .map(|part| x.abs() * graph.lookup(entries.iter().map(|parts| parts[part]), entry));
        let k = match self {
            Self::Sine => nearest_whole(high + middle, 1.0, 0),
            Self::Cosine => nearest_half(high + middle, 1.0),
        };
        let r = (high - k.value + middle + low) * PI;
        // Only cos(0) reaches the peak.
        let y = sine_of_reduced(k, r, 9, Peak::Accurate)?.clamp_magnitude(1.0 - NUDGE);
        Some(match self {
            Self::Sine => hugging_argument(x, y.flip_sign(x.sign()), Side::TowardZero),
            Self::Cosine => x.equals(0.0).select(x.like(1.0), -y),
        })
    }
}

/// Sends finite arguments beyond `limit` to the accurate pass. Every core turns an infinity into
/// NaN by itself.
pub fn guard<'g>(x: Value<'g, f32>, limit: f64, core: Value<'g, f32>) -> Value<'g, f32> {
    let edge = x.graph.rare(between(x.abs(), limit, f32::MAX.into()), core);
    x.graph.guard(outside(x, Interval::within(limit)), edge, core)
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
