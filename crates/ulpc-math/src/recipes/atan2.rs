//! `atan2(y, x)`. The closer grades are in [`crate::parts::arctangent`].
//!
//! Error budgets, in ULP. A reflection adds the rounding of π or its half, but only to results on
//! which the ratio's rounding has a quarter of its effect.
//!
//! | | Ratio and reflections | Polynomial | Its roundings | Last rounding | Sum |
//! |---|---|---|---|---|---|
//! | `high` | 0.18 | 0.01 | 0.3 | 0.5 | 1 |
//! | `high` in f64 | 0 | 0.02 | 0 | 0.5 | 0.52 |
//! | `medium` | 1.25 | 0.22 | 2 | 0.5 | 4 |
//! | `low` | 1.25 | 3,450 | 2 | 0.5 | 4,096 |
//!
//! The first pass is within 2^-37 of its binade, of which the polynomial takes 2^-39.7. The
//! accurate pass is within 2^-100. Tiny ratios have a stand-in, and the hardest other pair that is
//! known is 2^-78 from a rounding boundary.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::{Grade, Method, Recipe, Rung, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::arctangent::{by_eighth_turns, coefficients};
use crate::parts::guard::{between, outside};
use crate::parts::polynomial::at_any_length;
use crate::parts::reduction::nearest_whole;
use crate::parts::stand_in::settled;
use crate::parts::words::{Number, Words};
use crate::real::Real;
use crate::request::PartRounding;
use crate::{Interval, Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Atan2,
    symmetry: Symmetry::Odd,
    range: Interval::within(PI),
    accurate,
    method: Method { core: SERVED, good_bits: 37, wide: closely, guard: guard_first_pass },
    ladder: |method| {
        let loose = [Grade::Medium, Grade::Low].map(|grade| {
            Method { guard, ..method }.rung(grade, |y, grade| by_octants(y, in_order(y), grade))
        });
        let close = [
            Method { guard: guard_remainder, ..method }.rung(Grade::High, closely),
            Rung { goal: 0.52, ..method.in_f64_without_fma() },
        ];
        [&close[..], &Rung::both_ways(loose)].concat()
    },
    catalogue: include_str!("../../catalogue/atan2.toml"),
};

/// The larger magnitudes for which no sum overflows.
const SERVED: Interval = Interval::new(power_of_two(-90), power_of_two(125));

pub(super) fn closely<T: Float>(y: Value<T>, grade: Grade) -> Option<Value<T>> {
    let x =
        if grade.is_double() { y.graph.argument(1) } else { y.graph.argument::<f32>(1).to::<T>() };
    Some(by_eighth_turns([y.abs(), x.abs()], Some(x.sign()), grade)?.flip_sign(y.sign()))
}

/// The smaller and the larger magnitude. A NaN is the larger.
fn in_order(y: Value<f32>) -> [Value<f32>; 2] {
    let [a, b] = [y, y.graph.argument(1)].map(|value| value.abs().bits());
    [a.at_most(b).as_float(), a.at_least(b).as_float()]
}

/// The arctangent of the smaller magnitude over the larger, reflected about π/4 and about π/2.
pub(super) fn by_octants<'g, T: Float>(
    y: Value<'g, T>,
    [smaller, larger]: [Value<'g, T>; 2],
    grade: Grade,
) -> Option<Value<'g, T>> {
    let (x, r) = (y.graph.argument::<T>(1), smaller / larger);
    let base = y.abs().greater(x.abs()).select(y.like(-FRAC_PI_2), 0.0);
    let p = coefficients(r, 1.0, grade.pick([4, 9, 0, 0, 0, 0, 10]))?;
    let in_quadrant = r.mul_add(at_any_length(r * r, &p), base).abs();
    Some((in_quadrant.flip_sign(x.sign()) + x.if_negative(PI)).flip_sign(y.sign()))
}

/// The angle at the origin, at infinity, or of a NaN.
fn special<'g, T: Float>(y: Value<'g, T>, x: Value<'g, T>) -> Value<'g, T> {
    let upward = x.abs().equals(f64::INFINITY).select(y.like(FRAC_PI_4), FRAC_PI_2);
    let in_quadrant = y.abs().equals(f64::INFINITY).select(upward, 0.0);
    let angle = x.bits().less(0).select(y.like(PI) - in_quadrant, in_quadrant);
    (x.is_nan() | y.is_nan()).select(x + y, angle.flip_sign(y.sign()))
}

fn guard<'g>(y: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    guard_within(y, SERVED, core)
}

fn guard_within<'g>(y: Value<'g, f32>, served: Interval, core: Value<'g, f32>) -> Value<'g, f32> {
    let ([_, larger], graph) = (in_order(y), y.graph);
    let outside = outside(larger, served);
    let edge = outside.select(special(y, graph.argument(1)), core);
    graph.guard(outside, graph.rare(outside & between(larger, 0.0, f32::MAX.into()), edge), core)
}

/// Near the subnormal results, a remainder may flush and the rounding test does not hold.
fn except_tiny(core: Value<f32>) -> Value<f32> {
    core.graph.rare(between(core.abs(), 0.0, power_of_two(-120)), core)
}

fn guard_first_pass<'g>(y: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    guard(y, except_tiny(core))
}

/// Within these magnitudes a remainder flushes only for a ratio below 2^-20, which is the result.
fn guard_remainder<'g>(y: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    guard_within(y, Interval { low: power_of_two(-80), ..SERVED }, except_tiny(core))
}

fn accurate(y: Value<f64>) -> Option<Value<f64>> {
    let x = y.graph.wide_argument(1);
    let angle = match y.graph.rounds_correctly {
        true => in_two_words(y.abs(), x)?,
        false => by_eighth_turns([y.abs(), x.abs()], Some(x.sign()), Grade::Wide)?,
    };
    let sum = y.abs() + x.abs();
    Some(
        (sum.greater(0.0) & sum.less(f64::INFINITY))
            .select(angle.flip_sign(y.sign()), special(y, x)),
    )
}

/// Turning the point back by `atan(j/8)` is exact in f64, and leaves a ratio below 1/16.
fn in_two_words<'g>(y: Value<'g, f64>, x: Value<'g, f64>) -> Option<Value<'g, f64>> {
    let (graph, smaller, larger) = (y.graph, y.at_most(x.abs()), y.at_least(x.abs()));
    let ratio = smaller / larger;
    let j = nearest_whole(ratio, 8.0, 0);
    let slope = j.value * 0.125;
    let r = Words::Two.of(smaller - slope * larger) / Words::Two.of(larger + slope * smaller);

    let term = |n: i32| Real::from(f64::from(1 - n % 2 * 2)) / f64::from(2 * n + 1);
    let leading = (0..6).map(|n| r.real(term(n))).collect::<Option<Vec<_>>>()?;
    let rest = Vec::from_iter((6..13).map(|n| f64::from(1 - n % 2 * 2) / f64::from(2 * n + 1)));
    let of_r = r * (r * r).series(&leading, &rest);
    // A ratio of two f32 is a rounding boundary or 2^-50 from one, and its arctangent is below it.
    let hugging = Number::pair([ratio, ratio * -power_of_two(-52)]);
    let of_r = Number::select(ratio.less(power_of_two(-27)), hugging, of_r);

    let entry = |j: u32| {
        let value = Real::from(f64::from(j.min(8)) / 8.0).apply(Operation::Atan);
        graph.split(value, &[53, 53], PartRounding::Nearest)
    };
    let table = (0..16).map(entry).collect::<Option<Vec<_>>>()?;
    let of_slope = [0, 1].map(|word| graph.lookup(table.iter().map(|e| e[word]), j.low_bits.to()));
    let angle = Number::pair(of_slope) + of_r;
    let angle = Number::select(y.greater(x.abs()), r.real(Real::Pi / 2.0)? + -angle, angle);
    Some(settled(Number::select(x.bits().less(0), r.real(Real::Pi)? + -angle, angle), 0.0))
}
