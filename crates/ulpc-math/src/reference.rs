//! Other people's f64 functions, as a quick reference for f32 results.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, PI};

use crate::{Operation, power_of_two};

/// The relative error that is allowed for in [`in_f64`]. The functions are good to a few ULP of
/// f64, but the tails of GELU magnify the rounding of their arguments 200 times.
pub const DOUBT: f64 = power_of_two(-42);

/// A function of one argument ignores the second.
pub fn in_f64(operation: Operation) -> fn(f64, f64) -> f64 {
    use Operation::*;
    match operation {
        Exp => |x, _| x.exp(),
        Exp2 => |x, _| x.exp2(),
        Exp10 => |x, _| 10f64.powf(x),
        Expm1 => |x, _| x.exp_m1(),
        Log => |x, _| x.ln(),
        Log2 => |x, _| x.log2(),
        Log10 => |x, _| x.log10(),
        Log1p => |x, _| x.ln_1p(),
        Sin => |x, _| x.sin(),
        Cos => |x, _| x.cos(),
        Tan => |x, _| x.tan(),
        Sinpi => |x, _| x.signum() * of_half_turns(x.abs(), 0.0),
        Cospi => |x, _| of_half_turns(x.abs(), 1.0),
        Asin => |x, _| x.asin(),
        Acos => |x, _| x.acos(),
        Atan => |x, _| x.atan(),
        Sinh => |x, _| x.sinh(),
        Cosh => |x, _| x.cosh(),
        Tanh => |x, _| x.tanh(),
        Asinh => |x, _| libm::asinh(x),
        Acosh => |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
        Atanh => |x, _| libm::atanh(x),
        Erf => |x, _| libm::erf(x),
        Erfc => |x, _| libm::erfc(x),
        Cbrt => |x, _| x.cbrt(),
        Rsqrt => |x, _| 1.0 / x.sqrt(),
        Pow | Powi => f64::powf,
        Atan2 => f64::atan2,
        Hypot => f64::hypot,
        Sigmoid => |x, _| 1.0 / (1.0 + (-x).exp()),
        Silu => |x, _| x.max(f64::MIN) * (1.0 / (1.0 + (-x).exp())),
        Gelu => |x, _| x.max(f64::MIN) * (0.5 * libm::erfc(-x * FRAC_1_SQRT_2)),
        GeluTanh => |x, _| {
            let inner = FRAC_2_PI.sqrt() * x * (1.0 + 0.044715 * x * x);
            x.max(f64::MIN) * (1.0 / (1.0 + (-2.0 * inner).exp()))
        },
        Softplus => |x, _| x.max(0.0) + (-x.abs()).exp().ln_1p(),
        _ => panic!("add {operation} to `reference::in_f64`"),
    }
}

/// `sin(πx)` after so many more quarter turns. Its zeros are positive.
fn of_half_turns(x: f64, quarters: f64) -> f64 {
    let x = x - 2.0 * (x / 2.0).floor();
    let k = (2.0 * x).round_ties_even();
    let (angle, quadrant) = (PI * (x - k / 2.0), (k + quarters) as u32);
    let y = if quadrant.is_multiple_of(2) { angle.sin() } else { angle.cos() };
    (if quadrant & 2 == 0 { y } else { -y }) + 0.0
}
