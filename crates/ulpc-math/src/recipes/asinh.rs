//! `asinh(|x|) = log(1 + |x| + g)`, where `g = √(1 + x²) − 1`.

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::guard::by_magnitude;
use crate::parts::logarithm::{accurate_of_one_plus, of_one_plus};
use crate::parts::stand_in::{Side, hugging_argument, with_limits};
use crate::parts::words::{Number, Words, ordered_sum, rough_quotient};
use crate::{Interval, Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Asinh,
    symmetry: Symmetry::Odd,
    range: EVERY_VALUE,
    accurate: |x| {
        let y = accurate_of_one_plus(x.abs() + excess(x))?.flip_sign(x.sign());
        let y = hugging_argument(x, y, Side::TowardZero);
        Some(with_limits(x, y, [f64::NEG_INFINITY, f64::INFINITY]))
    },
    method: Method {
        core: CORE,
        good_bits: 36,
        wide: formula,
        guard: |x, core| by_magnitude(x, [CORE.high, f32::MAX.into()], x, core),
    },
    ladder: |method| method.ladder(formula),
    catalogue: include_str!("../../catalogue/asinh.toml"),
};

/// Where `x²` is finite.
const CORE: Interval = Interval::within(power_of_two(62));

/// `g`. Near 0 the root has few of its bits, and a step of Newton's method gives the rest.
fn excess<T: Float>(x: Value<T>) -> Value<T> {
    let root = x.mul_add(x, 1.0).sqrt();
    let g = root - 1.0;
    let residual = (-g).mul_add(g, x.mul_add(x, -(g + g)));
    residual.mul_add(rough_quotient(0.5, root), g)
}

pub(super) fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let w = match grade.words() {
        Words::One => Words::One.of(x.abs() + excess(x)),
        Words::Two => Number::pair(ordered_sum(x.abs(), excess(x))),
    };
    Some(of_one_plus(w, grade)?.rounded().flip_sign(x.sign()))
}
