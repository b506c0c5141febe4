//! The constants that a recipe can ask the fitter for.
//!
//! A request's text is its key in the catalogue, so the text must state everything that decides
//! the answer.

use std::fmt;

use crate::real::Real;
use crate::{Format, Interval};

/// The answer to a request. Each variant of [`Request`] says what the rows hold.
pub type Rows = Vec<Vec<f64>>;

#[derive(Clone, Debug)]
pub enum Request {
    /// One row of parts that sum to `value`, the largest first, each of the given precision.
    Split { value: Real, precisions: Vec<u32>, rounding: PartRounding },
    /// A row for each point: `value` there, rounded to f32, and the rest, rounded to f64.
    Table { value: Real, points: Vec<f64> },
    /// A row for the numerator and, if there is one, a row for the denominator, each from the
    /// constant term up.
    Approximation(Approximation, Format),
    /// For each piece between two `ends`, an f32 row `centre, base, q0, q1, …` such that
    /// `value(centre + r) ≈ max(base, r) + r·Q(r)`. The first piece has centre and base 0.
    Pieces { value: Real, ends: Vec<f64>, terms: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartRounding {
    Nearest,
    /// All parts have one sign, so subtracting a zero multiple of each keeps an argument of −0.
    TowardZero,
}

/// `value(x) ≈ x^lowest_power · P(x^step) / Q(x^step)`, with the least largest error.
#[derive(Clone, Debug)]
pub struct Approximation {
    pub value: Real,
    pub interval: Interval,
    pub lowest_power: u32,
    pub step: u32,
    /// The first coefficients of P, which are given rather than fitted.
    pub leading: Vec<Real>,
    /// The number of coefficients of P, the given ones included.
    pub terms: usize,
    /// The degree of Q, whose constant term is 1.
    pub denominator_degree: usize,
    /// What the error at `x` is divided by. By default that makes it an error in ULP.
    pub unit: Real,
}

impl Approximation {
    /// `value(x) ≈ P(x)`.
    pub fn polynomial(value: Real, interval: Interval, terms: usize) -> Self {
        let (leading, unit) = (Vec::new(), value.binade());
        Self {
            value,
            interval,
            lowest_power: 0,
            step: 1,
            leading,
            terms,
            denominator_degree: 0,
            unit,
        }
    }

    /// `value(x) ≈ x·P(x²)` for `|x| ≤ reach`.
    pub fn odd(value: Real, reach: f64, terms: usize) -> Self {
        Self { step: 2, ..Self::polynomial(value, Interval::new(0.0, reach), terms).times_power(1) }
    }

    /// `value(x) ≈ P(x²)` for `|x| ≤ reach`.
    pub fn even(value: Real, reach: f64, terms: usize) -> Self {
        Self::odd(value, reach, terms).times_power(0)
    }

    pub fn times_power(self, lowest_power: u32) -> Self {
        Self { lowest_power, ..self }
    }

    pub fn starting_with(self, leading: impl IntoIterator<Item = impl Into<Real>>) -> Self {
        Self { leading: leading.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn in_units_of(self, unit: Real) -> Self {
        Self { unit, ..self }
    }

    /// Multiplies the error that is allowed at each `x`.
    pub fn tolerating(self, factor: Real) -> Self {
        Self { unit: self.unit.clone() * factor, ..self }
    }

    pub fn over_degree(self, denominator_degree: usize) -> Self {
        Self { denominator_degree, ..self }
    }
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Split { value, precisions, rounding } => {
                write!(f, "{value} in parts of {} bits", list(precisions))?;
                match rounding {
                    PartRounding::Nearest => Ok(()),
                    PartRounding::TowardZero => write!(f, ", rounded toward zero"),
                }
            }
            Self::Table { value, points } => write!(f, "{value} at {}", list(points)),
            Self::Approximation(approximation, format) => write!(f, "{approximation}, in {format}"),
            Self::Pieces { value, ends, terms } => {
                write!(f, "{value} in pieces of {terms} terms between {}", list(ends))
            }
        }
    }
}

impl fmt::Display for Approximation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, interval, lowest_power, step, leading, terms, denominator_degree, unit } =
            self;
        write!(f, "{value} on {interval} as x^{lowest_power} P(x^{step}), P of {terms} terms")?;
        if !leading.is_empty() {
            write!(f, " starting {}", list(leading))?;
        }
        if *denominator_degree > 0 {
            write!(f, ", over Q(x^{step}) of degree {denominator_degree}")?;
        }
        if *unit != value.binade() {
            write!(f, ", in units of {unit}")?;
        }
        Ok(())
    }
}
