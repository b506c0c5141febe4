//! Other people's f64 functions, as a quick reference for f32 results.

use crate::Operation;

/// A function of one argument, good to a few ULP of f64.
pub fn in_f64(operation: Operation) -> fn(f64) -> f64 {
    match operation {
        Operation::Exp => f64::exp,
        Operation::Exp2 => f64::exp2,
        Operation::Log => f64::ln,
        Operation::Log2 => f64::log2,
        Operation::Sin => f64::sin,
        Operation::Cos => f64::cos,
        Operation::Tanh => f64::tanh,
        Operation::Erf => libm::erf,
        _ => panic!("add {operation} to `reference::in_f64`"),
    }
}
