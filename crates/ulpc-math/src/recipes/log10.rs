//! `log10(x)`. The methods are in [`crate::parts::logarithm`].

use super::{EVERY_VALUE, Method, Recipe, Rung, Symmetry};
use crate::Operation;
use crate::parts::exponential::Base::Ten;
use crate::parts::guard::POSITIVE;
use crate::parts::logarithm::{accurate, by_table, formula, guard};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Log10,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| accurate(Ten, x),
    method: Method {
        core: POSITIVE,
        good_bits: 36,
        wide: |x, grade| formula(Ten, x, grade),
        guard,
    },
    ladder,
    catalogue: include_str!("../../catalogue/log10.toml"),
};

fn ladder(method: Method) -> Vec<Rung> {
    [method.ladder(|x, grade| formula(Ten, x, grade)), vec![by_table(Ten, 16, 4)]].concat()
}
