//! `atanh(|x|) = ½ log(1 + w)`, where `w = 2|x| / (1 − |x|)`.

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::guard::{nan, outside};
use crate::parts::logarithm::{accurate_of_one_plus, of_one_plus};
use crate::parts::stand_in::{Side, hugging_argument};
use crate::parts::words::{Number, Words, ordered_sum};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Atanh,
    symmetry: Symmetry::Odd,
    range: EVERY_VALUE,
    accurate: |x| {
        let y = halved(x, accurate_of_one_plus(ratio(x, Words::One).high)?);
        Some(hugging_argument(
            x,
            x.abs().greater(1.0).select(x.like(f64::NAN), y),
            Side::AwayFromZero,
        ))
    },
    method: Method { core: CORE, good_bits: 36, wide: formula, guard },
    ladder: |method| method.ladder(formula),
    catalogue: include_str!("../../catalogue/atanh.toml"),
};

const CORE: Interval = Interval::within(1f32.next_down() as f64);

fn ratio<T: Float>(x: Value<T>, words: Words) -> Number<T> {
    let divisor = match words {
        Words::One => words.of(x.like(1.0) - x.abs()),
        Words::Two => Number::pair(ordered_sum(x.like(1.0), -x.abs())),
    };
    words.of(x.abs() + x.abs()) / divisor
}

/// Half of `y`, with the sign of `x`.
pub(super) fn halved<'g, T: Float>(x: Value<'g, T>, y: Value<'g, T>) -> Value<'g, T> {
    y * x.like(0.5).with_sign_of(x)
}

pub(super) fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    Some(halved(x, of_one_plus(ratio(x, grade.words()), grade)?.rounded()))
}

fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    let outside = outside(x, CORE);
    let beyond = x.abs().equals(1.0).select(x * f64::INFINITY, nan(x));
    x.graph.guard(outside, outside.select(beyond, core), core)
}
