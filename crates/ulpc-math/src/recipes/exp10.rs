//! `10^x`. The shared methods are in [`crate::parts::exponential`].

use std::f32::consts::LOG10_2;

use super::{Grade, Method, NOT_NEGATIVE, Recipe, Rung, Symmetry};
use crate::Operation;
use crate::graph::Value;
use crate::parts::exponential::{Base::Ten, guard};
use crate::parts::guard::Tails;
use crate::real::Real;
use crate::request::Approximation;

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Exp10,
    symmetry: Symmetry::None,
    range: NOT_NEGATIVE,
    accurate: |x| Ten.accurate(x),
    method: Method {
        core: TAILS.served,
        good_bits: 39,
        wide: |x, grade| Ten.formula(x, grade),
        guard: |x, core| guard(x, TAILS, core),
    },
    ladder,
    catalogue: include_str!("../../catalogue/exp10.toml"),
};

const TAILS: Tails = Tails::new([-45.2, -37.9], [38.531837; 2]);

fn ladder(method: Method) -> Vec<Rung> {
    // Without a table, the roundings of `r` and of `ln 10` together pass 1 ULP.
    let high = Ten.by_table(Grade::High, 8, 5, TAILS.served_to(38.5));
    [vec![high], method.below_high(exact_at_one)].concat()
}

/// `10^1 = 2^3 · 10^s`, where `s` is what the reduction leaves of 1. The polynomial
/// `1 + r·(0.25/s + (r − s)·Q(r))` is 1.25 there.
fn exact_at_one(x: Value<f32>, grade: Grade) -> Option<Value<f32>> {
    let s = match (grade, x.is_fused()) {
        (Grade::Low, true) => 1.0 - 3.0 * f64::from(LOG10_2),
        (Grade::Low, false) => f64::from(1.0 - 3.0 * LOG10_2),
        _ => 1.0 - 3.0 * std::f64::consts::LOG10_2,
    };
    let Approximation { value, interval, unit, .. } = Ten.approximation(1, 0, 0);
    let beyond_chord = (value - 1.0 - Real::X * (0.25 / s)) / (Real::X - s);
    let q =
        Approximation::polynomial(beyond_chord, interval, if grade == Grade::Low { 2 } else { 4 });
    let q = x.graph.fit::<f64>(q.times_power(1).in_units_of(unit / (Real::X - s)))?;

    let mut coefficients = [&[1.0, 0.25 / s], &q[..]].concat();
    coefficients[1..].iter_mut().zip(&q).for_each(|(coefficient, q)| *coefficient -= s * q);
    Ten.by_polynomial(x, grade, &coefficients)
}
