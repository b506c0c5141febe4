//! The functions that are timed, and their arguments.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use ulpc_math::{Interval, Operation};

pub struct Function {
    pub operation: Operation,
    /// The working range of each argument.
    pub ranges: &'static [Interval],
    /// Finite first arguments at which the result is a constant or NaN.
    pub saturating: &'static [f32],
    /// Arguments that take the rare path, and what to call them.
    pub rare: Option<(&'static str, Interval)>,
    /// CORE-MATH's correctly rounded function, as a loop with [`crate::contestant::signature`].
    pub core_math: fn(&[f32], &mut [f32]),
}

macro_rules! function {
    ($operation:ident, $core_math:ident, $range:expr, $saturating:expr $(, $rare:expr)?) => {
        Function {
            operation: Operation::$operation,
            ranges: &[$range],
            saturating: &$saturating,
            rare: [$(Some($rare),)? None][0],
            core_math: |inputs, outputs| {
                outputs.iter_mut().zip(inputs).for_each(|(y, &x)| *y = core_math::$core_math(x));
            },
        }
    };
}

macro_rules! function_of_two {
    ($operation:ident, $core_math:ident, $ranges:expr) => {
        Function {
            operation: Operation::$operation,
            ranges: &$ranges,
            saturating: &[],
            rare: None,
            core_math: |inputs, outputs| {
                let pairs = inputs.iter().zip(&inputs[outputs.len()..]);
                outputs
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(z, (&x, &y))| *z = core_math::$core_math(x, y));
            },
        }
    };
}

const fn within(magnitude: f64) -> Interval {
    Interval::within(magnitude)
}

const POSITIVE: Interval = Interval::new(1e-9, 1e9);
const FAR: [f32; 3] = [-1e4, -200.0, 200.0];
const HUGE_ANGLES: (&str, Interval) = ("1e7 to 1e38", Interval::new(1e7, 1e38));
const SUBNORMALS: (&str, Interval) = ("subnormals", Interval::new(1e-44, 1e-38));

pub const FUNCTIONS: &[Function] = &[
    function!(Exp, expf, within(80.0), FAR, ("subnormal results", Interval::new(-103.0, -88.0))),
    function!(Exp2, exp2f, within(120.0), FAR),
    function!(Exp10, exp10f, within(36.0), FAR),
    function!(Expm1, expm1f, within(20.0), FAR),
    function!(Log, logf, POSITIVE, [], SUBNORMALS),
    function!(Log2, log2f, POSITIVE, []),
    function!(Log10, log10f, POSITIVE, []),
    function!(Log1p, log1pf, Interval::new(-0.99, 100.0), [-1.0]),
    function!(Sin, sinf, within(100.0), [], HUGE_ANGLES),
    function!(Cos, cosf, within(100.0), [], HUGE_ANGLES),
    function!(Tan, tanf, within(100.0), [], HUGE_ANGLES),
    function!(Asin, asinf, within(1.0), [-1.0, 1.0]),
    function!(Acos, acosf, within(1.0), [-1.0, 1.0]),
    function!(Atan, atanf, within(100.0), [1e20]),
    function!(Sinh, sinhf, within(20.0), FAR),
    function!(Cosh, coshf, within(20.0), FAR),
    function!(Tanh, tanhf, within(8.0), FAR),
    function!(Asinh, asinhf, within(100.0), []),
    function!(Acosh, acoshf, Interval::new(1.0, 1000.0), [1.0]),
    function!(Atanh, atanhf, within(0.999), [-1.0, 1.0]),
    function!(Erf, erff, within(4.0), FAR),
    function!(Erfc, erfcf, Interval::new(-4.0, 9.0), FAR),
    function!(Cbrt, cbrtf, within(1000.0), []),
    function!(Rsqrt, rsqrtf, POSITIVE, []),
    function_of_two!(Pow, powf, [Interval::new(0.01, 100.0), within(10.0)]),
    function_of_two!(Atan2, atan2f, [within(1000.0); 2]),
    function_of_two!(Hypot, hypotf, [within(1000.0); 2]),
];

/// `count` values for each range, one range after the other. They are seeded and uniform, or
/// log-uniform if the range is positive.
pub fn random(ranges: &[Interval], count: usize) -> Vec<f32> {
    let mut generator = SmallRng::seed_from_u64(1);
    let draw = |range: &Interval| match range.low > 0.0 {
        true => generator.random_range(range.low.ln()..range.high.ln()).exp() as f32,
        false => generator.random_range(range.low..range.high) as f32,
    };
    ranges.iter().flat_map(|range| std::iter::repeat_n(range, count)).map(draw).collect()
}

impl Function {
    /// Working arguments, where in a tenth of the calls one is a zero, an infinity or saturating.
    pub fn with_edges(&self, count: usize) -> Vec<f32> {
        let edges = [&[0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY], self.saturating].concat();
        let (mut inputs, mut generator) = (random(self.ranges, count), SmallRng::seed_from_u64(2));
        for input in &mut inputs {
            if generator.random_ratio(1, 10 * self.ranges.len() as u32) {
                *input = edges[generator.random_range(0..edges.len())];
            }
        }
        inputs
    }

    /// The value of `--domain` for the working ranges.
    pub fn domain(&self) -> String {
        format!(
            "{}={}",
            self.operation,
            Vec::from_iter(self.ranges.iter().map(Interval::to_string)).join(",")
        )
    }

    /// A call in C of `callee`, on `first` and on what `second` gives if there are two arguments.
    pub fn call(&self, callee: &str, first: &str, second: &str) -> String {
        format!("{callee}({})", [first, second][..self.ranges.len()].join(", "))
    }
}
