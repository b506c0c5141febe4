//! `erfc(x)`. The methods are in [`crate::parts::gaussian`].

use super::{Grade, Method, Recipe, Rung, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::gaussian::Gaussian;
use crate::parts::guard::Tails;
use crate::parts::stand_in::{NUDGE, lifted, with_limits};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Erfc,
    symmetry: Symmetry::None,
    range: Interval::new(0.0, 2.0),
    accurate: |x| {
        Some(with_limits(x, formula(lifted(x, NUDGE).at_least(-4.5), Grade::Accurate)?, [2.0, 0.0]))
    },
    method: Method {
        core: Interval::new(f64::NEG_INFINITY, ERFC.normal),
        good_bits: 35,
        wide: formula,
        guard: |x, core| MIRRORED.guard(-x, [x.like(0.0), core], core),
    },
    ladder: |method| {
        [method.ladder(formula), vec![Rung::new("high.f64", 1.0, method.core, tail_in_f64)]]
            .concat()
    },
    catalogue: include_str!("../../catalogue/erfc.toml"),
};

const ERFC: Gaussian = Gaussian { scale: 1.0, normal: 9.1875, negligible: 10.5 };
/// For `−x`.
const MIRRORED: Tails = Tails::new([-10.06, -ERFC.normal as f32], [f32::INFINITY; 2]);

fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let (y, power) = ERFC.erfc(x, 1.0, grade)?;
    Some(y.scaled(power))
}

/// Left of 0, `2 − erfc(|x|)` has twice the ULP of its second term, and can afford a second rounding.
fn tail_in_f64(x: Value<f32>) -> Option<Value<f32>> {
    let (tail, power) = ERFC.of_magnitude(x.to::<f64>(), 1.0, Grade::Wide)?;
    let y = tail.scaled(power).to::<f32>().flip_sign(x.sign()) + x.if_negative(2.0);
    Some((RECIPE.method.guard)(x, y))
}
