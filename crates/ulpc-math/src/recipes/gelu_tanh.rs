//! `x·(1 + tanh(u/2)) / 2 = x / (1 + e^−u)`, where `u = √(8/π)·(x + 0.044715·x³)`. The method is in
//! [`crate::parts::logistic`].

use std::f64::consts::{LOG2_E, PI};

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry};
use crate::Operation;
use crate::graph::{Float, Value};
use crate::parts::guard::Tails;
use crate::parts::logistic::{by_estimates, gated, guard_gated, over_one_plus_exp};
use crate::parts::words::Words;
use crate::real::Real;

pub const RECIPE: Recipe = Recipe {
    operation: Operation::GeluTanh,
    symmetry: Symmetry::None,
    range: EVERY_VALUE,
    accurate: |x| gated(x, [-11.5, 6.0], formula),
    method: Method {
        core: TAILS.served,
        good_bits: 38,
        wide: formula,
        guard: |x, core| guard_gated(x, TAILS, core),
    },
    ladder: |method| {
        [method.ladder(formula), vec![method.in_f64()], by_estimates(method, in_base_two)].concat()
    },
    catalogue: include_str!("../../catalogue/gelu_tanh.toml"),
};

const TAILS: Tails = Tails::new([-11.0, -9.9], [9.0; 2]);

fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    // An error in `u` is the result's relative error, so a few ULP of `T` need two words for it.
    let in_full = matches!(grade, Grade::Medium | Grade::High | Grade::Accurate);
    let x_in_words = if in_full { Words::Two } else { Words::One }.of(x);
    let slope = (8.0 / Real::Pi).apply(Operation::Sqrt);
    let bend = x_in_words.real(slope.clone() * 44715.0 / 1e6)?;
    let u = x_in_words * (x_in_words * x_in_words).mul_add(bend, x_in_words.real(slope)?);
    over_one_plus_exp(x, u, grade)
}

fn in_base_two(x: Value<f32>) -> [Value<f32>; 2] {
    let slope = (8.0 / PI).sqrt() * LOG2_E;
    [x, x * (x * x).mul_add(slope * 0.044715, slope)]
}
