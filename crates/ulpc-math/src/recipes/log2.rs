//! `log2(x)`. The methods are in [`crate::parts::logarithm`].

use super::{EVERY_VALUE, Method, Recipe, Rung, Symmetry};
use crate::Operation;
use crate::parts::exponential::Base::Two;
use crate::parts::guard::POSITIVE;
use crate::parts::logarithm::{accurate, by_table, formula, guard};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Log2,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| accurate(Two, x),
    method: Method {
        core: POSITIVE,
        good_bits: 36,
        wide: |x, grade| formula(Two, x, grade),
        guard,
    },
    ladder,
    catalogue: include_str!("../../catalogue/log2.toml"),
};

fn ladder(method: Method) -> Vec<Rung> {
    [method.ladder(|x, grade| formula(Two, x, grade)), vec![by_table(Two, 16, 4)]].concat()
}
