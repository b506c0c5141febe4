//! Odd functions that rise from 0 and level off at 1, as tanh and erf do.
//!
//! The argument is clamped where the function rounds to 1. That clamp is the whole guard, so
//! edge inputs cost nothing extra.

use super::polynomial::{horner, with_monic_denominator};
use super::reduction::nearest_whole;
use super::stand_in::{Side, hugging_argument, with_limits};
use crate::graph::{Float, Value, Vendor};
use crate::real::Real;
use crate::recipes::{Grade, Rung};
use crate::request::{Approximation, Request};
use crate::{Format, Interval, Operation};

#[derive(Clone, Copy)]
pub struct Saturating {
    pub function: Operation,
    /// The derivative at 0.
    pub slope: fn() -> Real,
    /// From here on the function is well within half an ULP of 1.
    pub flat_from: f64,
    /// The degrees in x² of the rational functions in f64: for 1 ULP, the first pass and the
    /// accurate pass.
    pub wide_degrees: [Degrees; 3],
}

/// Of the numerator and the denominator.
pub type Degrees = (usize, usize);

/// How the range is cut into pieces.
#[derive(Clone, Copy)]
pub enum Cut {
    /// At equal steps, with 0 in the middle of the first piece.
    Evenly,
    /// At the leading bits of `1 + |x|·scale`, which spans this many binades. Pieces widen as the
    /// function flattens, and numbering them takes one more operation.
    Binades(u32),
}

impl Saturating {
    /// `x·P(square)` and `Q(square)`, whose ratio is fitted up to `reach`. The slope at 0 is
    /// exact, so a subnormal result is rounded from an almost exact product.
    fn ratio<'g, T: Float>(
        self,
        x: Value<'g, T>,
        square: Value<'g, T>,
        reach: f64,
        degrees: Degrees,
    ) -> Option<[Value<'g, T>; 2]> {
        let approximation = Approximation::odd(Real::X.apply(self.function), reach, degrees.0 + 1)
            .starting_with([(self.slope)()])
            .over_degree(degrees.1);
        let rows = x.graph.request(Request::Approximation(approximation, Format::F64))?;
        let [p, q] = with_monic_denominator(&rows);
        Some([x * horner(square, &p), horner(square, &q)])
    }

    /// A rational function in f64 lanes, whose error is too small to round past 1.
    pub fn in_f64(self, x: Value<f64>, grade: Grade) -> Option<Value<f64>> {
        let degrees = self.wide_degrees[grade as usize - Grade::Wide as usize];
        let x = match grade {
            Grade::Accurate => x.clamp_magnitude(self.flat_from),
            _ => x.graph.if_guarded(x.to::<f32>().clamp_magnitude(self.flat_from).to(), x),
        };
        self.ratio(x, x * x, self.flat_from, degrees).map(|[p, q]| p / q)
    }

    pub fn accurate(self, x: Value<f64>) -> Option<Value<f64>> {
        let y = with_limits(x, self.in_f64(x, Grade::Accurate)?, [-1.0, 1.0]);
        let has_slope_one = (self.slope)() == Real::Number(1.0);
        Some(if has_slope_one { hugging_argument(x, y, Side::TowardZero) } else { y })
    }

    /// A rational function in f32, fitted up to `reach`, that goes on to pass 1. Its result is
    /// clamped, so only the square needs a guard: beyond it the result grows as `x` does.
    /// With a `gpu`, its reciprocal estimate does the division.
    pub fn rational(
        self,
        name: &str,
        goal: f64,
        reach: f64,
        degrees: Degrees,
        gpu: Option<Vendor>,
    ) -> Rung {
        let name = gpu.map_or(name.to_owned(), |vendor| format!("{name}.{vendor}"));
        Rung::new(&name, goal, Interval::within(self.flat_from), move |x| {
            let square =
                x.graph.if_guarded((x * x).at_most(self.flat_from * self.flat_from), x * x);
            let [p, q] = self.ratio(x, square, reach, degrees)?;
            let ratio = gpu.map_or(p / q, |vendor| p * q.estimate(Operation::Div, vendor));
            Some(ratio.clamp_magnitude(1.0))
        })
    }

    /// An odd polynomial below 1. Above, `beyond` gives the value for `|x|` as 1 less a small
    /// term, which hides most of the error of the GPU estimates that it is made of.
    pub fn with_tail(
        self,
        vendor: Vendor,
        terms: usize,
        beyond: for<'g> fn(Value<'g, f32>, Vendor) -> Option<Value<'g, f32>>,
    ) -> Rung {
        let rung = Rung::new(
            &format!("medium.{vendor}"),
            2.5,
            Interval::within(f64::INFINITY),
            move |x| {
                let value = Real::X.apply(self.function);
                let beyond_x = Approximation::odd(value.clone() - Real::X, 1.0, terms);
                let beyond_x =
                    beyond_x.starting_with([(self.slope)() - 1.0]).in_units_of(value.binade());
                let magnitude = x.abs();
                let near =
                    magnitude.mul_add(horner(x * x, &x.graph.fit::<f32>(beyond_x)?), magnitude);
                Some(
                    magnitude
                        .less(1.0)
                        .select(near, beyond(magnitude, vendor)?)
                        .flip_sign(x.sign()),
                )
            },
        );
        rung.guarded_only()
    }

    /// A polynomial for each of `count` pieces, with coefficients from tables that are small
    /// enough to live in registers.
    ///
    /// Each piece has a centre at which the function is almost a float (Gal's method), which
    /// leaves the last operation as the only large rounding error.
    pub fn pieces(self, name: &str, goal: f64, count: u32, cut: Cut, terms: usize) -> Rung {
        // Rounded down to a short number, so that `flat_from` falls inside the last piece.
        let scale = (cut.start(count, count) / self.flat_from * 1024.0 - 1.0).floor() / 1024.0;
        Rung::new(
            &format!("{name}.table{count}"),
            goal,
            Interval::within(self.flat_from),
            move |x| {
                let graph = x.graph;
                let ends =
                    (0..=count).map(|piece| (cut.start(piece, count) / scale * 1e4).round() / 1e4);
                let value = Real::X.apply(self.function);
                let mut rows =
                    graph.request(Request::Pieces { value, ends: ends.collect(), terms })?;
                // Below 1 ULP, the first piece's leading term must enter the sum unrounded, as its base.
                let r_is_a_base = goal <= 1.0;
                if !r_is_a_base {
                    rows[0][2] += 1.0;
                }

                let magnitude = graph.if_guarded(x.abs().at_most(self.flat_from), x.abs());
                let piece = cut.number(magnitude, scale, count);
                let column =
                    |index: usize| graph.lookup::<f32>(rows.iter().map(|row| row[index]), piece);
                let r = magnitude - column(0);
                let base = if r_is_a_base { column(1).at_least(r) } else { column(1) };
                let coefficients: Vec<_> = (2..2 + terms).map(column).collect();
                Some(r.mul_add(horner(r, &coefficients), base).flip_sign(x.sign()))
            },
        )
    }
}

impl Cut {
    /// The value of `|x|·scale` at which one of `count` pieces starts.
    fn start(self, piece: u32, count: u32) -> f64 {
        match self {
            Self::Evenly => (f64::from(piece) - 0.5).max(0.0),
            Self::Binades(binades) => {
                let each = count / binades;
                f64::from((each + piece % each) << (piece / each)) / f64::from(each) - 1.0
            }
        }
    }

    /// An integer whose low bits number the piece that holds `magnitude`.
    fn number(self, magnitude: Value<f32>, scale: f64, count: u32) -> Value<u32> {
        match self {
            Self::Evenly => nearest_whole(magnitude, scale, 0).low_bits,
            // Doubled, so that the first binade has an exponent field whose low bits are 0.
            Self::Binades(binades) => {
                magnitude.mul_add(2.0 * scale, 2.0).bits() >> (23 - (count / binades).ilog2())
            }
        }
    }
}
