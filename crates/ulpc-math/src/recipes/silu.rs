//! `silu(x) = x / (1 + e^−x)`. The method is in [`crate::parts::logistic`].

use std::f64::consts::LOG2_E;

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::Operation;
use crate::graph::{Float, Value};
use crate::parts::guard::Tails;
use crate::parts::logistic::{
    by_estimates, gated, guard_gated, hugging_tangent, over_one_plus_exp,
};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Silu,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| {
        gated(x, [-120.0, 20.0], |x, grade| Some(hugging_tangent(x, x, formula(x, grade)?)))
    },
    method: Method {
        core: TAILS.served,
        good_bits: 38,
        wide: formula,
        guard: |x, core| guard_gated(x, TAILS, core),
    },
    ladder: |method| [method.ladder(formula), by_estimates(method, |x| [x, x * LOG2_E])].concat(),
    catalogue: include_str!("../../catalogue/silu.toml"),
};

const TAILS: Tails = Tails::new([-109.0, -87.0], [80.0; 2]);

fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    over_one_plus_exp(x, grade.words().of(x), grade)
}
