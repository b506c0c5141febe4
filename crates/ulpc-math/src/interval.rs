//! Closed intervals of arguments.

use std::fmt;

use rustc_apfloat::Round;
use serde::{Deserialize, Serialize};

use crate::Format;
use crate::hex;
use crate::number::parse;

/// A closed interval. Zero includes both its signs, and NaN is outside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub const fn within(magnitude: f64) -> Self {
        Self::new(-magnitude, magnitude)
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn covers(self, other: Self) -> bool {
        self.contains(other.low) && self.contains(other.high)
    }

    /// What both hold. Its ends are crossed if that is nothing.
    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The narrowest interval around this one whose ends are values of `format`.
    pub fn rounded_outward(self, format: Format) -> Self {
        let down = |end: f64| {
            let ulp = format.ulp(end);
            let largest = format.largest();
            match end {
                _ if end.is_infinite() => end,
                _ if end < -largest => f64::NEG_INFINITY,
                _ => ((end / ulp).floor() * ulp).min(largest),
            }
        };
        Self::new(down(self.low), -down(-self.high))
    }
}

/// `LOW:HIGH` for each argument, between commas. The ends round outward.
pub fn parse_domain(text: &str) -> Result<Vec<Interval>, String> {
    text.split(',').map(|interval| interval.to_owned().try_into()).collect()
}

/// For people. It need not read back as the same.
pub fn domain_text(domain: &[Interval]) -> String {
    Vec::from_iter(domain.iter().map(Interval::to_string)).join(",")
}

impl TryFrom<String> for Interval {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        let (low, high) = text.split_once(':').ok_or_else(|| {
            format!("`{text}` is not an interval; write LOW:HIGH, as in -100:100")
        })?;
        let interval =
            Self::new(parse(low, Round::TowardNegative)?, parse(high, Round::TowardPositive)?);
        if interval.low > interval.high {
            return Err(format!("the interval `{text}` is empty; did you mean `{high}:{low}`?"));
        }
        Ok(interval)
    }
}

impl From<Interval> for String {
    /// Text that reads back as the same interval. A short decimal would widen as it rounds outward.
    fn from(Interval { low, high }: Interval) -> Self {
        let is_plain =
            |end: f64| end.is_infinite() || end.abs() < 1e9 && (4.0 * end).fract() == 0.0;
        [low, high].map(|end| if is_plain(end) { end.to_string() } else { hex(end) }).join(":")
    }
}

impl fmt::Display for Interval {
    /// Writes `low:high`. An end that is an f32 gets only the digits that identify it among those.
    /// Kernels' hashes and the catalogue's keys hold this text.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |value: f64| {
            let narrow = value as f32;
            let text = if f64::from(narrow) == value {
                format!("{narrow:?}")
            } else {
                format!("{value:?}")
            };
            text.trim_end_matches(".0").to_owned()
        };
        write!(f, "{}:{}", end(self.low), end(self.high))
    }
}
