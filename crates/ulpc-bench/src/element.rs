//! The two types that peers are timed in.

use bytemuck::Pod;
use ulpc_math::Format;

use crate::inputs::Function;

pub trait Element: Pod + Into<f64> + 'static {
    const FORMAT: Format;
    /// The type in C, the integer of its width, and what ends the name of a function of it.
    const IN_C: [&str; 3];
    /// The contracts that are timed, by heading and bound.
    const BOUNDS: [(&str, f64); 4];

    fn nearest(value: f64) -> Self;

    /// CORE-MATH's correctly rounded function, as a loop with [`crate::contestant::signature`].
    fn core_math(function: &Function) -> fn(&[Self], &mut [Self]);
}

const fn bounds(low: f64) -> [(&'static str, f64); 4] {
    [("correct", 0.5), ("1 ULP", 1.0), ("4 ULP", 4.0), ("low", low)]
}

impl Element for f32 {
    const FORMAT: Format = Format::F32;
    const IN_C: [&str; 3] = ["float", "unsigned", "f"];
    const BOUNDS: [(&str, f64); 4] = bounds(4096.0);

    fn nearest(value: f64) -> Self {
        value as f32
    }

    fn core_math(function: &Function) -> fn(&[Self], &mut [Self]) {
        function.core_math.0
    }
}

impl Element for f64 {
    const FORMAT: Format = Format::F64;
    const IN_C: [&str; 3] = ["double", "unsigned long", ""];
    const BOUNDS: [(&str, f64); 4] = bounds(ulpc_math::power_of_two(26));

    fn nearest(value: f64) -> Self {
        value
    }

    fn core_math(function: &Function) -> fn(&[Self], &mut [Self]) {
        function.core_math.1
    }
}
