//! Real numbers and functions, by MPFR.

use rug::Float;
use rug::float::Constant;
use rug::ops::Pow;
use ulpc_math::contract::Rounding;
use ulpc_math::real::Real;
use ulpc_math::{Format, Operation};

/// Enough for the normal equations of a rational fit, and for 1/π at the largest f32.
pub const PRECISION: u32 = 384;

pub fn number(value: f64) -> Float {
    Float::with_val(PRECISION, value)
}

/// A function of one argument, at the argument's precision.
pub fn function(operation: Operation, x: Float) -> Float {
    use Operation::*;
    let function: fn(Float) -> Float = match operation {
        Exp => Float::exp,
        Exp2 => Float::exp2,
        Exp10 => Float::exp10,
        Expm1 => Float::exp_m1,
        Log => Float::ln,
        Log2 => Float::log2,
        Log10 => Float::log10,
        Log1p => Float::ln_1p,
        Sin => Float::sin,
        Cos => Float::cos,
        Tan => Float::tan,
        Asin => Float::asin,
        Acos => Float::acos,
        Atan => Float::atan,
        Sinh => Float::sinh,
        Cosh => Float::cosh,
        Tanh => Float::tanh,
        Asinh => Float::asinh,
        Acosh => Float::acosh,
        Atanh => Float::atanh,
        Erf => Float::erf,
        Erfc => Float::erfc,
        Cbrt => Float::cbrt,
        Rsqrt => Float::recip_sqrt,
        Sqrt => Float::sqrt,
        _ => panic!("add {operation} to `exact::function`"),
    };
    function(x)
}

/// `operation(x)` to far more bits than any f32 case needs to be rounded correctly.
pub fn of_f32(operation: Operation, x: f32) -> Float {
    function(operation, Float::with_val(128, x))
}

/// `value` rounded once to `format`, and with no limit on its magnitude. `Float::to_f32` would
/// round a subnormal twice.
pub fn rounded(value: &Float, format: Format, direction: Rounding) -> Float {
    in_last_places(value, format, |units| match direction {
        Rounding::Nearest => units.round_even(),
        Rounding::Away => units.round(),
        Rounding::Up => units.ceil(),
        Rounding::Down => units.floor(),
        Rounding::Zero => units.trunc(),
    })
}

/// Applies `to_whole` to `value` counted in the ULP of `format`.
pub fn in_last_places(
    value: &Float,
    format: Format,
    to_whole: impl FnOnce(Float) -> Float,
) -> Float {
    let Some(exponent) = value.get_exp() else { return value.clone() };
    let last_place = (exponent - 1).max(format.least_exponent()) + 1 - format.precision() as i32;
    to_whole(value.clone() >> last_place) << last_place
}

pub fn nearest_f32(value: &Float) -> f32 {
    rounded(value, Format::F32, Rounding::Nearest).to_f64() as f32
}

pub fn evaluate(real: &Real, x: &Float) -> Float {
    let (operation, arguments) = match real {
        Real::X => return x.clone(),
        Real::Pi => return Float::with_val(PRECISION, Constant::Pi),
        Real::Number(value) => return number(*value),
        Real::Binade(inner) => return number(0.5) << evaluate(inner, x).get_exp().unwrap_or(0),
        Real::Apply(operation, arguments) => (*operation, arguments),
    };
    let argument = |index: usize| evaluate(&arguments[index], x);
    match operation {
        Operation::Add => argument(0) + argument(1),
        Operation::Sub => argument(0) - argument(1),
        Operation::Mul => argument(0) * argument(1),
        Operation::Div => argument(0) / argument(1),
        Operation::Rem => argument(0) % argument(1),
        Operation::Pow => argument(0).pow(argument(1)),
        _ => function(operation, argument(0)),
    }
}

/// The value of an expression without a variable.
pub fn constant(real: &Real) -> Float {
    evaluate(real, &number(f64::NAN))
}
