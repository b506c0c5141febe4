//! The constants that a recipe can ask the fitter for.
//!
//! A request's text is its key in the catalogue, so the text must state everything that decides
//! the answer.

use std::fmt;
use std::ops::Range;

use crate::graph::Pass;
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
    /// A row for each whole number in `points`: `value` there, in so many f64.
    Words { value: Real, points: Range<u32>, words: usize },
    /// A row for each piece: the coefficients of `value(centre + h)`, from the constant term up,
    /// each in so many f64. The constant term is the value at the centre.
    Polynomials { value: Real, cut: Cut, words: Vec<usize> },
    /// One row: the relative error to allow for in the pass, which is its budget and a margin, and
    /// the budget's shares for approximation and for rounding.
    Budget(Pass),
}

/// Where the pieces of a function have their centres, from 0 to `top`.
#[derive(Clone, Copy, Debug)]
pub enum Cut {
    Even {
        per_unit: u32,
        top: f64,
    },
    /// `offset + centre` is evenly spaced in each binade.
    Growing {
        offset: f64,
        per_binade: u32,
        top: f64,
    },
}

impl Cut {
    /// Each centre, and the interval around it that its polynomial must serve.
    pub fn pieces(self) -> Vec<(f64, Interval)> {
        let (Self::Even { top, .. } | Self::Growing { top, .. }) = self;
        let centre = |n: u64| match self {
            Self::Even { per_unit, .. } => n as f64 / f64::from(per_unit),
            Self::Growing { offset, per_binade, .. } => {
                f64::from_bits(offset.to_bits() + (n << (52 - per_binade.ilog2()))) - offset
            }
        };
        // A border may lie 2^-14 of its value high, and this is a little more.
        let slack = |n: u64| centre(n + 1) / 16000.0;
        let piece = |n: u64| {
            let [below, above] = [n.saturating_sub(1), n + 1].map(|next| centre(next) - centre(n));
            (centre(n), Interval::new(below / 2.0, above / 2.0 + slack(n)))
        };
        (0..).take_while(|&n| centre(n) <= top).map(piece).collect()
    }
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Even { per_unit, top } => write!(f, "0:{top} in {per_unit} pieces a unit"),
            Self::Growing { offset, per_binade, top } => {
                write!(f, "0:{top} in {per_binade} pieces a binade of x + {offset}")
            }
        }
    }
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
            Self::Words { value, points, words } => {
                write!(f, "{value} at each x in {points:?}, in {words} words")
            }
            Self::Polynomials { value, cut, words } => {
                write!(f, "{value} on {cut}, in terms of {} words", list(words))
            }
            Self::Budget(pass) => write!(
                f,
                "the error budget of first pass {}: threshold, approximation, rounding",
                pass.graph.hash(&pass.operation.to_string())
            ),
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
