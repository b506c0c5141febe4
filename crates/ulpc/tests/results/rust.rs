//! The kernels that ulpc-rs writes as Rust.

use ulpc_math::contract::Rounding;
use ulpc_math::{Format, Operation};

use crate::double::wide_inputs;
use crate::judging::{Cell, inputs};

/// Judges the scalar and the slice function. Sorted inputs let whole blocks keep to the core.
macro_rules! assert_meet {
    ($ty:ident, $inputs:expr, $bound:literal, $rounding:literal: $($function:ident $(($y:ty))?),*) => {$({
        #[ulpc_rs::kernel($function, max_error = $bound, rounding = $rounding)]
        fn kernel(x: $ty $(, y: $y)?) -> $ty;

        let operation: Operation = stringify!($function).parse().unwrap();
        let (format, rounding): (Format, Rounding) = (stringify!($ty).parse().unwrap(), $rounding.parse().unwrap());
        let cell = Cell { operation, format, bound: $bound, rounding };
        let mut sorted = $inputs;
        sorted.sort_by($ty::total_cmp);
        for x in [$inputs, sorted] {
            let (next, mut results) = ([&x[1..], &[0.0]].concat(), x.clone());
            kernel_slice(&x, $(&Vec::from_iter(next.iter().map(|&y| y as $y)),)? &mut results);
            cell.assert_meets(&x, &results, "as a slice");
            let one_by_one = x.iter().zip(next).map(|(&x, _next)| kernel(x $(, _next as $y)?));
            cell.assert_meets(&x, &Vec::from_iter(one_by_one), "as a scalar");
        }
    })*};
}

#[test]
fn f32_kernels_meet_their_contracts() {
    assert_meet!(f32, inputs(1), 1.0, "nearest": exp, log, sin, cbrt, rsqrt, erfc, gelu, pow(f32), powi(i32));
    assert_meet!(f32, inputs(2), 4.0, "nearest": expm1, log1p, tan, acos, tanh, softplus, atan2(f32), hypot(f32));
    assert_meet!(f32, inputs(3), 0.5, "nearest": cos, exp10);
    assert_meet!(f32, inputs(4), 0.5, "up": log2);
    assert_meet!(f32, inputs(5), 0.5, "zero": sinh);
}

#[test]
fn f64_kernels_meet_their_contracts() {
    assert_meet!(f64, wide_inputs(1), 1.0, "nearest": log, cbrt, powi(i32));
    assert_meet!(f64, wide_inputs(2), 4.0, "nearest": sin, erf, hypot(f64));
    assert_meet!(f64, wide_inputs(3), 0.5, "down": exp);
}

#[test]
#[should_panic = "the slices differ in length"]
fn slices_of_two_lengths_are_refused() {
    #[ulpc_rs::kernel(exp, max_error = low, domain = "-1:1")]
    fn exp(x: f32) -> f32;

    exp_slice(&[0.0; 3], &mut [0.0; 2]);
}
