//! The ranges in which programs mostly call each function. Samples and benchmarks draw from them.

use crate::{Interval, Operation};

/// The value at `share`, from 0 to 1, of the way through a range. The scale is logarithmic if the range
/// is positive.
pub fn along(Interval { low, high }: Interval, share: f64) -> f64 {
    let between = |low: f64, high: f64| share * (high - low) + low;
    if low > 0.0 { between(low.ln(), high.ln()).exp() } else { between(low, high) }
}

/// One for each argument.
pub fn working_ranges(operation: Operation) -> Vec<Interval> {
    use Operation::*;
    let first = match operation {
        Exp => Interval::within(80.0),
        Exp2 => Interval::within(120.0),
        Exp10 => Interval::within(36.0),
        Expm1 | Sinh | Cosh => Interval::within(20.0),
        Log | Log2 | Log10 | Rsqrt => Interval::new(1e-9, 1e9),
        Log1p => Interval::new(-0.99, 100.0),
        Asin | Acos => Interval::within(1.0),
        Tanh => Interval::within(8.0),
        Acosh => Interval::new(1.0, 1000.0),
        Atanh => Interval::within(0.999),
        Erf => Interval::within(4.0),
        Erfc => Interval::new(-4.0, 9.0),
        Cbrt | Atan2 | Hypot => Interval::within(1000.0),
        Pow | Powi => return vec![Interval::new(0.01, 100.0), Interval::within(10.0)],
        _ => Interval::within(100.0),
    };
    vec![first; operation.arity()]
}
