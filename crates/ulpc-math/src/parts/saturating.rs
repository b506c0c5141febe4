//! Odd functions that rise from 0 and level off at 1, as tanh and erf do.
//!
//! The argument is clamped where the function rounds to 1. That clamp is the whole guard, so
//! edge inputs cost nothing extra.

use super::SIGN;
use super::polynomial::horner;
use super::rounding::round_correctly;
use crate::graph::{Float, Value};
use crate::real::Real;
use crate::recipes::Rung;
use crate::request::{Approximation, Request};
use crate::{Interval, Operation};

#[derive(Clone, Copy)]
pub struct Saturating {
    pub function: Operation,
    /// The derivative at 0.
    pub slope: fn() -> Real,
    /// From here on the function is well within half an ULP of 1.
    pub flat_from: f64,
    /// The degrees in x² that make a rational function accurate to about an ULP of f64.
    pub accurate_degrees: Degrees,
}

/// Of the numerator and the denominator.
pub type Degrees = (usize, usize);

impl Saturating {
    /// `x·P(x²) / Q(x²)` for `|x| ≤ reach`, and its value at `reach` beyond. The slope at 0 is
    /// exact, so a subnormal result is rounded from an almost exact product.
    fn ratio<T: Float>(self, x: Value<f32>, reach: f64, degrees: Degrees) -> Option<Value<T>> {
        let graph = x.graph;
        let approximation = Approximation::odd(Real::X.apply(self.function), reach, degrees.0 + 1)
            .starting_with([(self.slope)()])
            .over_degree(degrees.1);
        let rows = graph.request(Request::Approximation(approximation, T::FORMAT))?;
        let x = graph.if_guarded(x.clamp_magnitude(reach), x).to::<T>();
        let square = x * x;
        Some(x * horner(square, &rows[0]) / horner(square, &rows[1]))
    }

    pub fn correct(self, degrees: Degrees, good_bits: u32) -> Rung {
        Rung::correct(Interval::within(self.flat_from), move |x| {
            let accurate = self.ratio::<f64>(x, self.flat_from, self.accurate_degrees)?;
            Some(round_correctly(self.ratio(x, self.flat_from, degrees)?, good_bits, accurate.to()))
        })
    }

    /// A rational function in f64 lanes, whose error is too small to round past 1.
    pub fn wide(self, goal: f64, degrees: Degrees) -> Rung {
        Rung::new("wide", goal, Interval::within(self.flat_from), move |x| {
            Some(self.ratio::<f64>(x, self.flat_from, degrees)?.to())
        })
    }

    /// A rational function in f32 that is fitted up to `reach`, where it must have passed 1.
    /// A clamp of the result holds it there.
    pub fn rational(self, name: &str, goal: f64, reach: f64, degrees: Degrees) -> Rung {
        Rung::new(name, goal, Interval::within(reach), move |x| {
            Some(self.ratio::<f32>(x, reach, degrees)?.clamp_magnitude(1.0))
        })
    }

    /// A polynomial for each of `count` pieces, with coefficients from tables that are small
    /// enough to live in registers.
    ///
    /// `1 + |x|·scale` spans `binades` binades, and its leading bits number the piece, so pieces
    /// widen as the function flattens. Each has a centre at which the function is almost a float
    /// (Gal's method), which leaves the last operation as the only large rounding error.
    pub fn pieces(self, goal: f64, count: u32, binades: u32, terms: usize) -> Rung {
        let per_binade = count / binades;
        let position = move |piece: u32| {
            f64::from((per_binade + piece % per_binade) << (piece / per_binade))
                / f64::from(per_binade)
        };
        // Rounded down to a short number, so that `flat_from` falls inside the last piece.
        let scale = ((position(count) - 1.0) / self.flat_from * 1024.0 - 1.0).floor() / 1024.0;
        let name = format!("table{count}x{terms}");
        Rung::new(&name, goal, Interval::within(self.flat_from), move |x| {
            let graph = x.graph;
            let ends = (0..=count).map(|piece| (position(piece) - 1.0) / scale);
            let ends = ends.map(|end| (end * 1e4).round() / 1e4).collect();
            let value = Real::X.apply(self.function);
            let rows = graph.request(Request::Pieces { value, ends, terms })?;

            let magnitude = graph.if_guarded(x.abs().at_most(self.flat_from), x.abs());
            // Doubled, so that the first binade has an exponent field whose low bits are 0.
            let piece = magnitude.mul_add(2.0 * scale, 2.0).bits() >> (23 - per_binade.ilog2());
            let column = |index: usize| {
                let entries: Vec<f64> = rows.iter().map(|row| row[index]).collect();
                graph.lookup::<f32>(&entries, piece)
            };
            let r = magnitude - column(0);
            let coefficients: Vec<_> = (2..2 + terms).map(column).collect();
            let result = r.mul_add(horner(r, &coefficients), column(1).at_least(r));
            Some(result.flip_sign(x.bits() & SIGN))
        })
    }
}
