//! Real numbers and functions, by MPFR.

use std::cmp::Ordering;

use rug::Float;
use rug::float::{Constant, Round as Direction};
use rug::ops::{AddAssignRound, Pow, PowAssignRound};
use ulpc_math::contract::Rounding;
use ulpc_math::real::Real;
use ulpc_math::{Format, Operation};

/// Enough for the normal equations of a rational fit, and for 1/π at the largest f32.
pub const PRECISION: u32 = 384;

pub fn number(value: f64) -> Float {
    Float::with_val(PRECISION, value)
}

/// A function of one or two arguments, at the first one's precision and one bit more. That bit is
/// set if the result is inexact, so it lies on the right side of every shorter number.
pub fn function(operation: Operation, mut x: Float, y: f64) -> Float {
    use Operation::*;
    let of_one: fn(&mut Float, Direction) -> Ordering = match operation {
        Exp => Float::exp_round,
        Exp2 => Float::exp2_round,
        Exp10 => Float::exp10_round,
        Expm1 => Float::exp_m1_round,
        Log => Float::ln_round,
        Log2 => Float::log2_round,
        Log10 => Float::log10_round,
        Log1p => Float::ln_1p_round,
        Sin => Float::sin_round,
        Cos => Float::cos_round,
        Tan => Float::tan_round,
        Sinpi => Float::sin_pi_round,
        Cospi => Float::cos_pi_round,
        Asin => Float::asin_round,
        Acos => Float::acos_round,
        Atan => Float::atan_round,
        Sinh => Float::sinh_round,
        Cosh => Float::cosh_round,
        Tanh => Float::tanh_round,
        Asinh => Float::asinh_round,
        Acosh => Float::acosh_round,
        Atanh => Float::atanh_round,
        Erf => Float::erf_round,
        Erfc => Float::erfc_round,
        Cbrt => Float::cbrt_round,
        Sqrt => Float::sqrt_round,
        // MPFR's is +∞ for both zeros, and IEEE 754's has their sign.
        Rsqrt if x.is_zero() => Float::recip_round,
        Rsqrt => Float::recip_sqrt_round,
        Pow | Powi => {
            return to_odd(x.pow_assign_round(Float::with_val(53, y), Direction::Zero), x);
        }
        Atan2 => return to_odd(x.atan2_round(&Float::with_val(53, y), Direction::Zero), x),
        Hypot => return to_odd(x.hypot_round(&Float::with_val(53, y), Direction::Zero), x),
        _ => return activation(operation, &x),
    };
    to_odd(of_one(&mut x, Direction::Zero), x)
}

/// From a result that was rounded toward zero, and how it compares with the exact one.
fn to_odd(comparison: Ordering, mut truncated: Float) -> Float {
    truncated.set_prec(truncated.prec() + 1);
    match comparison {
        Ordering::Less => truncated.next_up(),
        Ordering::Greater => truncated.next_down(),
        Ordering::Equal => {}
    }
    truncated
}

/// By its formula, with bits enough for the smallest f32. Right of 0 each is a line and its own
/// value at `−x`, and adding the two last keeps even the tiniest remainder.
fn activation(operation: Operation, x: &Float) -> Float {
    // Farther out, the tails would underflow even in MPFR. Here they are below every f64.
    const FAR: f64 = 1024.0;
    let left = -Float::with_val(x.prec().max(224), x).abs();
    let near = if left < -FAR { Float::with_val(left.prec(), -FAR) } else { left.clone() };
    let logistic = |u: Float| ((-u).exp() + 1u32).recip();
    let pi = || Float::with_val(left.prec(), Constant::Pi);
    let tail = match operation {
        _ if left.is_infinite()
            && matches!(operation, Operation::Sigmoid | Operation::Softplus) =>
        {
            number(0.0)
        }
        _ if left.is_infinite() => number(-0.0),
        Operation::Sigmoid => logistic(near),
        Operation::Softplus => near.exp().ln_1p(),
        Operation::Silu => logistic(near.clone()) * near,
        Operation::Gelu => {
            (-near.clone() / Float::with_val(left.prec(), 2).sqrt()).erfc() / 2u32 * near
        }
        Operation::GeluTanh => {
            let cubic = near.clone().square() * 44715u32 / 1_000_000u32 * &near + &near;
            logistic((8u32 / pi()).sqrt() * cubic) * near
        }
        _ => panic!("add {operation} to `exact::function`"),
    };
    if x.is_sign_negative() {
        return tail;
    }
    let (line, mut sum) =
        if operation == Operation::Sigmoid { (&number(1.0), -tail) } else { (x, tail) };
    to_odd(sum.add_assign_round(line, Direction::Zero), sum)
}

/// The function's value, which rounds correctly to any format up to f64.
pub fn of(operation: Operation, [x, y]: [f64; 2]) -> Float {
    function(operation, Float::with_val(62, x), y)
}

/// The f64 that equals `value`, or else its neighbour whose last bit is 1.
pub fn odd_f64(value: &Float) -> f64 {
    let truncated = value.to_f64_round(Direction::Zero);
    f64::from_bits(truncated.to_bits() | u64::from(*value != truncated))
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

/// At [`PRECISION`], or that of `x` if it is greater.
pub fn evaluate(real: &Real, x: &Float) -> Float {
    let precision = x.prec().max(PRECISION);
    let (operation, arguments) = match real {
        Real::X => return x.clone(),
        Real::Pi => return Float::with_val(precision, Constant::Pi),
        Real::Number(value) => return Float::with_val(precision, value),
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
        _ => function(operation, argument(0), 0.0),
    }
}

/// The value of an expression without a variable.
pub fn constant(real: &Real) -> Float {
    evaluate(real, &number(f64::NAN))
}
