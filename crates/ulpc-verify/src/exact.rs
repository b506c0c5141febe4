//! Real numbers and functions, by MPFR.

use rug::Float;
use rug::float::Constant;
use rug::ops::Pow;
use ulpc_math::Operation;
use ulpc_math::real::Real;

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
        Log => Float::ln,
        Log1p => Float::ln_1p,
        Sin => Float::sin,
        Cos => Float::cos,
        Tanh => Float::tanh,
        Atanh => Float::atanh,
        Erf => Float::erf,
        Sqrt => Float::sqrt,
        _ => panic!("add {operation} to `exact::function`"),
    };
    function(x)
}

/// `operation(x)` to far more bits than any f32 case needs to be rounded correctly.
pub fn of_f32(operation: Operation, x: f32) -> Float {
    function(operation, Float::with_val(128, x))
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
