//! `x^n`. The methods and the error budgets are in [`crate::parts::power`].

use super::{EVERY_VALUE, Method, Recipe, Symmetry};
use crate::Operation;
use crate::parts::guard::POSITIVE;
use crate::parts::power::Exponent::Integer;

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Powi,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| Integer.accurate(x),
    method: Method {
        core: POSITIVE,
        good_bits: 36,
        wide: |x, grade| Some(Integer.of_magnitude(x, grade)?.0),
        guard: |x, core| Integer.guard(x, core),
    },
    ladder: |method| Integer.ladder(method),
    catalogue: include_str!("../../catalogue/powi.toml"),
};
