//! Closed intervals of arguments.

use std::fmt;

use crate::Format;

/// A closed interval. Zero includes both its signs, and NaN is outside.
#[derive(Clone, Copy, Debug, PartialEq)]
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

impl fmt::Display for Interval {
    /// Writes `low:high`, each end in the fewest digits that identify it in its format.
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
