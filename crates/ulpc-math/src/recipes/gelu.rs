//! `gelu(x) = x·Φ(x) = x·erfc(−x/√2) / 2`. The methods are in [`crate::parts::gaussian`].

use super::{EVERY_VALUE, Grade, Method, Recipe, Rung, Symmetry};
use crate::Operation;
use crate::graph::{Float, Value};
use crate::parts::gaussian::Gaussian;
use crate::parts::guard::Tails;
use crate::parts::logistic::{gated, guard_gated};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Gelu,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| gated(x, [-NORMAL.negligible, 6.0], formula),
    method: Method {
        core: TAILS.served,
        good_bits: 35,
        wide: formula,
        guard: |x, core| guard_gated(x, TAILS, core),
    },
    ladder,
    catalogue: include_str!("../../catalogue/gelu.toml"),
};

const NORMAL: Gaussian = Gaussian { scale: 0.5, normal: 12.875, negligible: 15.0 };
const TAILS: Tails = Tails::new([-14.5, -NORMAL.normal as f32], [1e30; 2]);

fn ladder(method: Method) -> Vec<Rung> {
    let mut rungs = [method.ladder(formula), vec![method.in_f64()]].concat();
    // The product with `x` rounds once more than erfc does.
    rungs.iter_mut().filter(|rung| rung.label == "medium").for_each(|rung| rung.goal = 5.0);
    rungs
}

fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let (share, power) = NORMAL.erfc(-x, 0.5, grade)?;
    let y = (grade.words().of(x) * share).scaled(power);
    Some(if grade == Grade::High { y.with_sign_of(x) } else { y })
}
