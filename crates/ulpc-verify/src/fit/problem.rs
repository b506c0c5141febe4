//! An approximation problem on a dense grid.
//!
//! Coefficients are one list: those of P from the constant term up, then those of Q without its
//! constant 1.

use rug::Float;
use rug::ops::Pow;
use ulpc_math::request::Approximation;

use crate::exact::{self, number};

const POINTS_PER_COEFFICIENT: usize = 60;

/// Asks that `weight · (P(z)/Q(z) − target)` be small.
pub struct Point {
    pub z: Float,
    target: Float,
    weight: Float,
}

pub struct Problem {
    pub points: Vec<Point>,
    /// The first coefficients, which are not fitted.
    pub given: Vec<Float>,
    numerator_terms: usize,
    pub coefficients: usize,
}

impl Problem {
    pub fn new(approximation: &Approximation) -> Self {
        let Approximation { value, interval, lowest_power, step, leading, terms, .. } =
            approximation;
        let coefficients = terms + approximation.denominator_degree;
        let count = POINTS_PER_COEFFICIENT * coefficients;
        // Chebyshev nodes crowd at the ends, as the error's extrema do, and miss 0.
        let point = |index: usize| {
            let angle = std::f64::consts::PI * (index as f64 + 0.5) / count as f64;
            let x =
                number(interval.low + (interval.high - interval.low) * (1.0 - angle.cos()) / 2.0);
            let factor = x.clone().pow(lowest_power);
            Point {
                target: exact::evaluate(value, &x) / &factor,
                weight: (factor / exact::evaluate(&approximation.unit, &x)).abs(),
                z: x.pow(step),
            }
        };
        let (points, given) =
            ((0..count).map(point).collect(), leading.iter().map(exact::constant).collect());
        Self { points, given, numerator_terms: *terms, coefficients }
    }

    pub fn is_rational(&self) -> bool {
        self.coefficients > self.numerator_terms
    }

    fn denominator(&self, coefficients: &[Float], z: &Float) -> Float {
        horner(&coefficients[self.numerator_terms..], z) * z + 1
    }

    pub fn errors(&self, coefficients: &[Float]) -> Vec<f64> {
        let error = |Point { z, target, weight }: &Point| {
            let ratio = horner(&coefficients[..self.numerator_terms], z)
                / self.denominator(coefficients, z);
            ((ratio - target) * weight).to_f64()
        };
        self.points.iter().map(error).collect()
    }

    /// The error at `point` as `factors · coefficients − constant`, which is exact if the
    /// denominator is that of `near`: `weight · (P − target·Q) / Q_near`.
    pub fn linearised(&self, point: &Point, near: &[Float]) -> (Vec<Float>, Float) {
        let scale = point.weight.clone() / self.denominator(near, &point.z);
        let powers = |first: Float| {
            std::iter::successors(Some(first), |power| Some(power.clone() * &point.z))
        };
        let constant = scale.clone() * &point.target;
        let of_denominator = powers(-constant.clone() * &point.z);
        let factors = powers(scale).take(self.numerator_terms).chain(of_denominator);
        (factors.take(self.coefficients).collect(), constant)
    }
}

fn horner(coefficients: &[Float], z: &Float) -> Float {
    coefficients.iter().rev().fold(number(0.0), |sum, coefficient| sum * z + coefficient)
}

/// The largest magnitude, or NaN if there is one.
pub fn largest(errors: &[f64]) -> f64 {
    errors.iter().map(|error| error.abs()).max_by(f64::total_cmp).unwrap_or(0.0)
}
