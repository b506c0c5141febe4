//! `cosh(x)`. The methods are in [`crate::parts::hyperbolic`].

use super::{Grade, Method, Recipe, Symmetry};
use crate::parts::hyperbolic::{CORE, FINITE, Hyperbolic::Cosine};
use crate::parts::stand_in::{NUDGE, lifted, with_limits};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Cosh,
    symmetry: Symmetry::Even,
    range: Interval::new(1.0, f64::INFINITY),
    accurate: |x| {
        let y = Cosine.formula(lifted(x, NUDGE.sqrt()).clamp_magnitude(FINITE), Grade::Accurate)?;
        Some(with_limits(x, y, [f64::INFINITY; 2]))
    },
    method: Method {
        core: CORE,
        good_bits: 39,
        wide: |x, grade| Cosine.formula(x, grade),
        guard: |x, core| Cosine.guard(x, core),
    },
    ladder: |method| {
        method.ladder_with(
            |x, grade| Cosine.in_two_words(x, grade),
            |x, grade| Cosine.formula(x, grade),
        )
    },
    catalogue: include_str!("../../catalogue/cosh.toml"),
};
