//! The functions that are timed, and their arguments.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use ulpc_math::sampling::{along, working_ranges};
use ulpc_math::{Format, Interval, Operation};

use crate::element::Element;

type Loop<T> = fn(&[T], &mut [T]);

pub struct Function {
    pub operation: Operation,
    /// Finite first arguments at which the result is a constant or NaN.
    pub saturating: &'static [f64],
    /// What to call the arguments that take the rare path, and their range in f32 and in f64.
    rare: Option<(&'static str, [Interval; 2])>,
    pub core_math: (Loop<f32>, Loop<f64>),
}

macro_rules! function {
    ($operation:ident, $($core_math:ident)*, $saturating:expr $(, $rare:expr)?) => {
        Function {
            operation: Operation::$operation,
            saturating: &$saturating,
            rare: [$(Some($rare),)? None][0],
            core_math: ($(|inputs, outputs| {
                outputs.iter_mut().zip(inputs).for_each(|(y, &x)| *y = core_math::$core_math(x));
            }),*),
        }
    };
}

macro_rules! function_of_two {
    ($operation:ident, $($core_math:ident)*) => {
        Function {
            operation: Operation::$operation,
            saturating: &[],
            rare: None,
            core_math: ($(|inputs, outputs| {
                let pairs = inputs.iter().zip(&inputs[outputs.len()..]);
                outputs
                    .iter_mut()
                    .zip(pairs)
                    .for_each(|(z, (&x, &y))| *z = core_math::$core_math(x, y));
            }),*),
        }
    };
}

type Rare = (&'static str, [Interval; 2]);

const FAR: [f64; 3] = [-1e4, -2000.0, 2000.0];
const HUGE_ANGLES: Rare = ("huge angles", [Interval::new(1e7, 1e38), Interval::new(1e7, 1e300)]);
const SUBNORMALS: Rare =
    ("subnormals", [Interval::new(1e-44, 1e-38), Interval::new(1e-323, 1e-308)]);
const UNDERFLOWS: Rare =
    ("subnormal results", [Interval::new(-103.0, -88.0), Interval::new(-744.0, -709.0)]);

pub const FUNCTIONS: &[Function] = &[
    function!(Exp, expf exp, FAR, UNDERFLOWS),
    function!(Exp2, exp2f exp2, FAR),
    function!(Exp10, exp10f exp10, FAR),
    function!(Expm1, expm1f expm1, FAR),
    function!(Log, logf log, [], SUBNORMALS),
    function!(Log2, log2f log2, []),
    function!(Log10, log10f log10, []),
    function!(Log1p, log1pf log1p, [-1.0]),
    function!(Sin, sinf sin, [], HUGE_ANGLES),
    function!(Cos, cosf cos, [], HUGE_ANGLES),
    function!(Tan, tanf tan, [], HUGE_ANGLES),
    function!(Asin, asinf asin, [-1.0, 1.0]),
    function!(Acos, acosf acos, [-1.0, 1.0]),
    function!(Atan, atanf atan, [1e20]),
    function!(Sinh, sinhf sinh, FAR),
    function!(Cosh, coshf cosh, FAR),
    function!(Tanh, tanhf tanh, FAR),
    function!(Asinh, asinhf asinh, []),
    function!(Acosh, acoshf acosh, [1.0]),
    function!(Atanh, atanhf atanh, [-1.0, 1.0]),
    function!(Erf, erff erf, FAR),
    function!(Erfc, erfcf erfc, FAR),
    function!(Cbrt, cbrtf cbrt, []),
    function!(Rsqrt, rsqrtf rsqrt, []),
    function!(Sinpi, sinpif sinpi, []),
    function!(Cospi, cospif cospi, []),
    function_of_two!(Pow, powf pow),
    function_of_two!(Atan2, atan2f atan2),
    function_of_two!(Hypot, hypotf hypot),
];

/// `count` values for each range, one range after the other. They are seeded and uniform, or
/// log-uniform if the range is positive.
pub fn random<T: Element>(ranges: &[Interval], count: usize) -> Vec<T> {
    let mut generator = SmallRng::seed_from_u64(1);
    let draw = |&range: &Interval| along(range, generator.random_range(0.0..1.0));
    ranges
        .iter()
        .flat_map(|range| std::iter::repeat_n(range, count))
        .map(draw)
        .map(T::nearest)
        .collect()
}

impl Function {
    pub fn ranges(&self) -> Vec<Interval> {
        working_ranges(self.operation)
    }

    pub fn rare(&self, format: Format) -> Option<(&'static str, Interval)> {
        self.rare.map(|(name, ranges)| (name, ranges[usize::from(format == Format::F64)]))
    }

    /// Working arguments, where in a tenth of the calls one is a zero, an infinity or saturating.
    pub fn with_edges<T: Element>(&self, count: usize) -> Vec<T> {
        let edges = [&[0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY], self.saturating].concat();
        let (mut inputs, mut generator) =
            (random(&self.ranges(), count), SmallRng::seed_from_u64(2));
        for input in &mut inputs {
            if generator.random_ratio(1, 10 * self.operation.arity() as u32) {
                *input = T::nearest(edges[generator.random_range(0..edges.len())]);
            }
        }
        inputs
    }

    /// The value of `--domain` for the working ranges.
    pub fn domain(&self) -> String {
        format!(
            "{}={}",
            self.operation,
            Vec::from_iter(self.ranges().iter().map(Interval::to_string)).join(",")
        )
    }

    /// A call in C of `callee`, on `first` and on what `second` gives if there are two arguments.
    pub fn call(&self, callee: &str, first: &str, second: &str) -> String {
        format!("{callee}({})", [first, second][..self.operation.arity()].join(", "))
    }
}
