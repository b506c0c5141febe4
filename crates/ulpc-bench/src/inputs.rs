//! The functions that are timed, and their arguments.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use ulpc_math::{Interval, Operation};

pub struct Function {
    pub operation: Operation,
    /// The working range.
    pub range: Interval,
    /// Finite arguments at which the result is a constant.
    pub saturating: &'static [f32],
    /// Arguments that take the rare path, and what to call them.
    pub rare: Option<(&'static str, Interval)>,
    /// CORE-MATH's correctly rounded function, over an array.
    pub core_math: fn(&[f32], &mut [f32]),
}

macro_rules! function {
    ($operation:ident, $core_math:ident, $range:expr, $saturating:expr, $rare:expr) => {
        Function {
            operation: Operation::$operation,
            range: $range,
            saturating: $saturating,
            rare: $rare,
            core_math: |inputs, outputs| {
                outputs.iter_mut().zip(inputs).for_each(|(y, &x)| *y = core_math::$core_math(x));
            },
        }
    };
}

const HUGE_ANGLES: Option<(&str, Interval)> = Some(("1e7 to 1e38", Interval::new(1e7, 1e38)));

pub const FUNCTIONS: &[Function] = &[
    function!(
        Exp,
        expf,
        Interval::within(80.0),
        &[-1e4, -200.0, 100.0],
        Some(("subnormal results", Interval::new(-103.0, -88.0)))
    ),
    function!(
        Log,
        logf,
        Interval::new(1e-9, 1e9),
        &[],
        Some(("subnormals", Interval::new(1e-44, 1e-38)))
    ),
    function!(Sin, sinf, Interval::within(100.0), &[], HUGE_ANGLES),
    function!(Cos, cosf, Interval::within(100.0), &[], HUGE_ANGLES),
    function!(Tanh, tanhf, Interval::within(8.0), &[-1e4, -20.0, 50.0], None),
    function!(Erf, erff, Interval::within(4.0), &[-1e4, -6.0, 50.0], None),
];

/// Seeded and uniform, or log-uniform if the range is positive.
pub fn random(range: Interval, count: usize) -> Vec<f32> {
    let mut generator = SmallRng::seed_from_u64(1);
    let draw = |_| match range.low > 0.0 {
        true => generator.random_range(range.low.ln()..range.high.ln()).exp() as f32,
        false => generator.random_range(range.low..range.high) as f32,
    };
    (0..count).map(draw).collect()
}

impl Function {
    /// Working arguments with a tenth replaced by zeros, infinities and saturating ones.
    pub fn with_edges(&self, count: usize) -> Vec<f32> {
        let edges = [&[0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY], self.saturating].concat();
        let (mut inputs, mut generator) = (random(self.range, count), SmallRng::seed_from_u64(2));
        for input in &mut inputs {
            if generator.random_ratio(1, 10) {
                *input = edges[generator.random_range(0..edges.len())];
            }
        }
        inputs
    }
}
