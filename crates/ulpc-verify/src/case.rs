//! The right answer for one input, by MPFR.

use rug::Float;
use ulpc_math::contract::Rounding;
use ulpc_math::{Format, Interval, Operation};

use crate::exact;
use crate::inputs::Arguments;
use crate::judge::{Promise, same};

/// An input, and the function's exact value there.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub input: Arguments,
    /// The correctly rounded result: to nearest, but after [`Case::toward`].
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

    #[inline]
    pub fn rounded(&self, format: Format, rounding: Rounding) -> f64 {
        let is_up = rounding == Rounding::Up
            || rounding == Rounding::Zero && self.nearest.is_sign_negative();
        match rounding {
            Rounding::Nearest | Rounding::Away => self.nearest,
            _ if is_up && self.offset > 0.0 => format.next_up(self.nearest),
            _ if !is_up && self.offset < 0.0 => -format.next_up(-self.nearest),
            _ => self.nearest,
        }
    }

    /// The same case, whose `nearest` is rounded in that direction instead.
    #[inline]
    pub fn toward(self, format: Format, rounding: Rounding) -> Self {
        match self.rounded(format, rounding) {
            nearest if same(nearest, self.nearest) => self,
            nearest => Self { nearest, offset: self.offset - self.offset.signum(), ..self },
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

    /// The promise that a `result` other than the correctly rounded one breaks.
    pub fn broken_by(&self, operation: Operation, result: f64, range: Interval) -> Option<Promise> {
        let ([x, _], right) = (self.input, self.nearest);
        let is_power = matches!(operation, Operation::Pow | Operation::Powi);
        let has_exact_points = operation.arity() == 1 || is_power;
        // As `acos(0)` is.
        let is_inexact_at_zero = operation.arity() == 1 && x == 0.0 && self.offset != 0.0;
        match () {
            _ if result.is_nan() || right.is_nan() => Some(Promise::SpecialValues),
            _ if !self.is_ordinary(operation) && !is_inexact_at_zero => {
                Some(Promise::SpecialValues)
            }
            _ if result.is_infinite() || right.is_infinite() => Some(Promise::Overflow),
            _ if has_exact_points && x == 1.0 && self.offset == 0.0 => Some(Promise::ExactPoints),
            _ if result.is_sign_negative() != right.is_sign_negative() => Some(Promise::Sign),
            _ => (!range.contains(result)).then_some(Promise::Range),
        }
    }
}
