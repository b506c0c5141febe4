//! `2^x`. The methods are in [`crate::parts::exponential`].

use super::{Method, NOT_NEGATIVE, Recipe, Symmetry};
use crate::Operation;
use crate::parts::exponential::{Base::Two, guard};
use crate::parts::guard::Tails;

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Exp2,
    symmetry: Symmetry::None,
    range: NOT_NEGATIVE,
    accurate: |x| Two.accurate(x),
    method: Method {
        core: TAILS.served,
        good_bits: 39,
        wide: |x, grade| Two.formula(x, grade),
        guard: |x, core| guard(x, TAILS, core),
    },
    ladder: |method| method.ladder(|x, grade| Two.formula(x, grade)),
    catalogue: include_str!("../../catalogue/exp2.toml"),
};

const TAILS: Tails = Tails::new([-150.0, -126.0], [128f32.next_down(); 2]);
