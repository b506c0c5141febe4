//! `acosh(x) = log(1 + t + √(t² + 2t))`, where `t = x − 1`.

use super::{Grade, Method, NOT_NEGATIVE, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::guard::{between, nan, outside};
use crate::parts::logarithm::{accurate_of_one_plus, of_one_plus};
use crate::parts::words::{Number, Words, ordered_sum, rough_quotient};
use crate::{Interval, Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Acosh,
    symmetry: Symmetry::None,
    range: NOT_NEGATIVE,
    accurate: |x| {
        Some(x.less(1.0).select(x.like(f64::NAN), accurate_of_one_plus(x - 1.0 + root(x))?))
    },
    method: Method { core: CORE, good_bits: 36, wide: formula, guard },
    ladder: |method| method.ladder(formula),
    catalogue: include_str!("../../catalogue/acosh.toml"),
};

/// Where `x²` is finite.
const CORE: Interval = Interval::new(1.0, power_of_two(62));

/// `√(x² − 1)`.
fn root<T: Float>(x: Value<T>) -> Value<T> {
    if x.is_fused() { x.mul_add(x, -1.0) } else { (x - 1.0) * (x + 1.0) }.sqrt()
}

pub(super) fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let (t, root) = (x - 1.0, root(x));
    let w = match grade.words() {
        Words::One => Words::One.of(root + t),
        Words::Two => {
            let [high, low] = ordered_sum(root, t);
            let residual = t.mul_add(t, (-root).mul_add(root, t + t));
            Number::pair([high, residual.mul_add(rough_quotient(0.48, root), low)])
        }
    };
    Some(of_one_plus(w, grade)?.rounded())
}

fn guard<'g>(x: Value<'g, f32>, core: Value<'g, f32>) -> Value<'g, f32> {
    let edge = x.less(1.0).select(nan(x), x.less(f64::INFINITY).select(core, x));
    let edge = x.graph.rare(between(x, CORE.high, f32::MAX.into()), edge);
    x.graph.guard(outside(x, CORE), edge, core)
}
