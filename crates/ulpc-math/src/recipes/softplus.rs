//! `softplus(x) = log(1 + e^x) = max(x, 0) + log(1 + e^−|x|)`.

use super::{Grade, Method, NOT_NEGATIVE, Recipe, Symmetry};
use crate::Operation;
use crate::graph::{Float, Value};
use crate::parts::exponential::{Base, with_exponent};
use crate::parts::guard::Tails;
use crate::parts::logarithm::of_one_plus;
use crate::parts::stand_in::{NUDGE, with_limits};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Softplus,
    symmetry: Symmetry::None,
    range: NOT_NEGATIVE,
    accurate: |x| {
        let y = formula(x.at_least(-120.0), Grade::Accurate)?;
        Some(with_limits(x, x.greater(20.0).select(x * (1.0 + NUDGE), y), [0.0, f64::INFINITY]))
    },
    method: Method {
        core: TAILS.served,
        good_bits: 36,
        wide: formula,
        guard: |x, core| TAILS.guard(x, [x.like(0.0), x], core),
    },
    ladder: |method| method.ladder(formula),
    catalogue: include_str!("../../catalogue/softplus.toml"),
};

const TAILS: Tails = Tails::new([-104.0, -87.0], [87.0; 2]);

fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let words = grade.words();
    let terms = grade.pick([4, 7, 8, 7, 9, 12]);
    let (near_one, k) = Base::E.unscaled((words.of(x.abs()), -1.0), words, grade, terms)?;
    let small = near_one.normalised().map(|word| word * with_exponent::<T>(k));
    Some((words.of(x.at_least(0.0)) + of_one_plus(small, grade)?).rounded())
}
