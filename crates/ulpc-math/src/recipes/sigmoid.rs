//! `sigmoid(x) = 1 / (1 + e^−x)`. The method is in [`crate::parts::logistic`].

use std::f64::consts::LOG2_E;

use super::{Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::guard::Tails;
use crate::parts::logistic::{by_estimates, hugging_tangent, over_one_plus_exp};
use crate::parts::stand_in::with_limits;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Sigmoid,
    symmetry: Symmetry::None,
    range: Interval::new(0.0, 1.0),
    accurate: |x| {
        let y = formula(x.at_least(-120.0).at_most(25.0), Grade::Accurate)?;
        Some(with_limits(x, hugging_tangent(x, x.like(1.0), y), [0.0, 1.0]))
    },
    method: Method {
        core: TAILS.served,
        good_bits: 38,
        wide: formula,
        guard: |x, core| TAILS.guard(x, [x.like(0.0), x.at_most(1.0)], core),
    },
    ladder: |method| {
        [method.ladder(formula), by_estimates(method, |x| [x.like(1.0), x * LOG2_E])].concat()
    },
    catalogue: include_str!("../../catalogue/sigmoid.toml"),
};

const TAILS: Tails = Tails::new([-104.0, -87.0], [80.0; 2]);

fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    over_one_plus_exp(x.like(1.0), grade.words().of(x), grade)
}
