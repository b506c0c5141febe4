//! `x^y`. The methods and the error budgets are in [`crate::parts::power`].

use super::{EVERY_VALUE, Method, Recipe, Symmetry};
use crate::Operation;
use crate::parts::guard::POSITIVE;
use crate::parts::power::Exponent::Float;

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Pow,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| Float.accurate(x),
    method: Method {
        core: POSITIVE,
        good_bits: 36,
        wide: |x, grade| Some(Float.of_magnitude(x, grade)?.0),
        guard: |x, core| Float.guard(x, core),
    },
    ladder: |method| Float.ladder(method),
    catalogue: include_str!("../../catalogue/pow.toml"),
};
