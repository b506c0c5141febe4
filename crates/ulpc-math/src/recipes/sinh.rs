//! `sinh(x)`. The methods are in [`crate::parts::hyperbolic`].

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::Operation;
use crate::parts::hyperbolic::{CORE, FINITE, Hyperbolic::Sine};
use crate::parts::stand_in::{Side, hugging_argument, with_limits};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Sinh,
    symmetry: Symmetry::Odd,
    range: EVERY_VALUE,
    accurate: |x| {
        let y = Sine.formula(x.clamp_magnitude(FINITE), Grade::Accurate)?;
        let y = hugging_argument(x, y, Side::AwayFromZero);
        Some(with_limits(x, y, [f64::NEG_INFINITY, f64::INFINITY]))
    },
    method: Method {
        core: CORE,
        good_bits: 38,
        wide: |x, grade| Sine.formula(x, grade),
        guard: |x, core| Sine.guard(x, core),
    },
    ladder: |method| {
        method
            .ladder_with(|x, grade| Sine.in_two_words(x, grade), |x, grade| Sine.formula(x, grade))
    },
    catalogue: include_str!("../../catalogue/sinh.toml"),
};
