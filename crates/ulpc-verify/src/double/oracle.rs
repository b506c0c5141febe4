//! The right answer for one input, by MPFR.

use rug::Float;
use ulpc_math::contract::Rounding;
use ulpc_math::{Format, Operation};

use crate::exact;
use crate::inputs::Arguments;

/// An input, and the function's exact value there.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub input: Arguments,
    pub nearest: f64,
    /// How many ULP the exact value is above `nearest`. It is 0 only if they are equal.
    pub offset: f64,
    pub ulp: f64,
}

pub fn value(operation: Operation, [x, y]: Arguments, precision: u32) -> Float {
    exact::function(operation, Float::with_val(precision, x), y)
}

impl Case {
    pub fn of(operation: Operation, input: Arguments) -> Self {
        Self::from_value(input, &value(operation, input, 127))
    }

    pub fn from_value(input: Arguments, exact: &Float) -> Self {
        let nearest = exact::rounded(exact, Format::F64, Rounding::Nearest).to_f64();
        let ulp = Format::F64.ulp(exact.to_f64_round(rug::float::Round::Zero));
        let offset = match exact.partial_cmp(&nearest).filter(|order| order.is_ne()) {
            None => 0.0,
            Some(order) => {
                let distance = ((exact.clone() - nearest) / ulp).to_f64().abs();
                distance.clamp(f64::MIN_POSITIVE, 0.5) * f64::from(order as i8)
            }
        };
        Self { input, nearest, offset, ulp }
    }

    pub fn rounded(&self, rounding: Rounding) -> f64 {
        let is_up = rounding == Rounding::Up
            || rounding == Rounding::Zero && self.nearest.is_sign_negative();
        match rounding {
            Rounding::Nearest | Rounding::Away => self.nearest,
            _ if is_up && self.offset > 0.0 => self.nearest.next_up(),
            _ if !is_up && self.offset < 0.0 => self.nearest.next_down(),
            _ => self.nearest,
        }
    }

    /// In ULP. NaN unless both are finite.
    #[inline]
    pub fn error(&self, result: f64) -> f64 {
        ((result - self.nearest) / self.ulp - self.offset + result * 0.0 + self.nearest * 0.0).abs()
    }

    /// Whether it is no special value of C's Annex F.
    pub fn is_ordinary(&self, operation: Operation) -> bool {
        let arguments = &self.input[..operation.arity()];
        arguments.iter().all(|x| x.is_finite() && *x != 0.0)
            && (self.nearest.is_finite() || self.offset != 0.0)
    }
}
