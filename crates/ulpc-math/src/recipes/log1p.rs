//! `log(1 + x)`. The methods are in [`crate::parts::logarithm`].

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::logarithm::{accurate_of_one_plus, guard_up_to, of_one_plus};
use crate::parts::stand_in::hugging_line;
use crate::{Interval, Operation, power_of_two};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Log1p,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| Some(hugging_line(x, accurate_of_one_plus(x)?, 1.0, -1.0)),
    method: Method {
        core: CORE,
        good_bits: 36,
        wide: formula,
        guard: |x, core| guard_up_to(x + 1.0, CORE.high, core),
    },
    ladder: |method| method.ladder(formula),
    catalogue: include_str!("../../catalogue/log1p.toml"),
};

const CORE: Interval = Interval::new(-1f32.next_down() as f64, power_of_two(125));

pub(super) fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let y = of_one_plus(grade.words().of(x), grade)?.rounded();
    Some(if grade.is_high() { y.with_sign_of(x) } else { y })
}
