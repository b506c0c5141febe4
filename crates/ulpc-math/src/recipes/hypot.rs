//! `hypot(x, y) = √(x² + y²)`. Every rung treats its two arguments alike, so their order does not
//! change a result.
//!
//! Error budgets, in ULP. A relative error in the sum is halved in the root, and is worth most
//! where the sum is just above 2.
//!
//! | | Squares | Their sum | Root | Correction | Last rounding | Sum |
//! |---|---|---|---|---|---|---|
//! | `high` | 0 | 0.36 | 0 | 0.11 | 0.5 | 0.97 |
//! | `high` in f64 | 0 | 0 | 0 | 0 | 0.5 | 0.51 |
//! | `medium` | 0.54 | 0.36 | 0.5 | 0 | 0 | 1.4 |
//!
//! The first pass rounds twice in f64. The accurate pass finds the exact sign of what is left.

use super::{EVERY_VALUE, Grade, Method, NOT_NEGATIVE, Recipe, Rung, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::guard::{between, outside};
use crate::parts::stand_in::{beside, shortened};
use crate::parts::words::rough_quotient;
use crate::{Interval, Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Hypot,
    symmetry: Symmetry::Even,
    range: NOT_NEGATIVE,
    accurate,
    method: Method {
        core: EVERY_VALUE,
        good_bits: 50,
        wide: |x, _| {
            let y = x.graph.argument::<f32>(1).to::<f64>();
            Some((x * x + y * y).sqrt())
        },
        guard,
    },
    ladder,
    catalogue: include_str!("../../catalogue/hypot.toml"),
};

/// The sums from which nothing that matters has underflowed.
const SERVED: Interval = Interval::new(power_of_two(-90), power_of_two(126));

fn ladder(method: Method) -> Vec<Rung> {
    let medium = |method: Method| Rung {
        goal: 1.4,
        ..method.rung(Grade::Medium, |x, _| Some(sum_of_squares(x).sqrt()))
    };
    let unguarded = Method { guard: except_far_out, ..method };
    let high =
        Rung { goal: 0.97, ..unguarded.rung(Grade::High, |x, _| Some(corrected_if_finite(x))) };
    let wide = Rung { goal: 0.51, ..method.in_f64_without_fma() };
    // A 16-bit kernel's conversions fill the time that the root leaves, so it has the shorter test.
    vec![
        medium(method).without_fma().for_sixteen_bits(),
        high,
        medium(unguarded).without_fma(),
        wide,
    ]
}

/// For arguments of the type of `x`.
pub(super) fn sum_of_squares<T: Float>(x: Value<T>) -> Value<T> {
    x * x + x.graph.argument::<T>(1) * x.graph.argument::<T>(1)
}

/// A step of Newton's method makes up for the roundings of the squares and of the root.
pub(super) fn corrected<T: Float>(x: Value<T>) -> Value<T> {
    let lost = [x, x.graph.argument(1)].map(|side| side.mul_add(side, -(side * side)));
    let (sum, root) = (sum_of_squares(x), sum_of_squares(x).sqrt());
    let residual = (-root).mul_add(root, sum) + (lost[0] + lost[1]);
    residual.mul_add(rough_quotient(0.48, root), root)
}

fn corrected_if_finite(x: Value<f32>) -> Value<f32> {
    let root = sum_of_squares(x).sqrt();
    root.equals(f64::INFINITY).select(root, corrected(x))
}

/// `usual`, but an infinity wins even over a NaN.
pub(super) fn or_infinity<'g, T: Float>(
    sides: [Value<'g, T>; 2],
    usual: Value<'g, T>,
) -> Value<'g, T> {
    let [x, y] = sides.map(|side| side.abs().equals(f64::INFINITY));
    (x | y).select(usual.like(f64::INFINITY), usual)
}

/// Zeros and infinities are right as they are. These tests run while the root does, and so they
/// cost less than a guard's mispredictions would.
fn except_far_out<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    let larger = x.abs().bits().at_least(x.graph.argument::<f32>(1).abs().bits());
    let [tiny, huge] = [(0.0, SERVED.low.sqrt()), (power_of_two(62), f32::MAX.into())]
        .map(|(near, far)| between(larger.as_float(), near, far));
    x.graph.rare(tiny | huge | larger.greater(f32::INFINITY.to_bits()), core)
}

fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    let (y, sum) = (x.graph.argument::<f32>(1), sum_of_squares(x));
    let (outside, larger) = (outside(sum, SERVED), x.abs().bits().at_least(y.abs().bits()));
    let unserved = outside & between(larger.as_float(), 0.0, f32::MAX.into());
    let edge = or_infinity([x, y], outside.select(sum, core));
    x.graph.guard(outside, x.graph.rare(unserved, edge), core)
}

fn accurate(x: Value<f64>) -> Option<Value<f64>> {
    let y = x.graph.wide_argument(1);
    let [smaller, larger] = [(x * x).at_most(y * y), (x * x).at_least(y * y)];
    let root = (x * x + y * y).sqrt();
    // The squares are exact, and so is the difference of the two that are close.
    let near = shortened(root);
    let exactly = beside(near, (larger - near * near) + smaller);
    Some(or_infinity(
        [x, y],
        root.is_nan().select(root, if x.graph.rounds_correctly { exactly } else { root }),
    ))
}
