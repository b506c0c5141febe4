//! `tanh(x)`. The methods are in [`crate::parts::saturating`].

use super::{Grade, LOW, Method, Recipe, Rung, Symmetry, expm1};
use crate::graph::{Value, Vendor};
use crate::parts::guard;
use crate::parts::saturating::{Cut, Saturating};
use crate::real::Real;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Tanh,
    symmetry: Symmetry::Odd,
    range: Interval::within(1.0),
    accurate: |x| TANH.accurate(x),
    method: Method {
        core: Interval::within(TANH.flat_from),
        good_bits: 37,
        wide: |x, grade| TANH.in_f64(x, grade),
        guard: guard::none,
    },
    ladder,
    catalogue: include_str!("../../catalogue/tanh.toml"),
};

const TANH: Saturating = Saturating {
    function: Operation::Tanh,
    slope: || Real::Number(1.0),
    flat_from: 9.5,
    wide_degrees: [(4, 5), (5, 6), (8, 8)],
};

fn ladder(method: Method) -> Vec<Rung> {
    let portable = [
        method.rung(Grade::Medium, by_expm1),
        TANH.rational("rational", 8.0, 9.0, (4, 4), None),
        TANH.rational("low", LOW, 5.0, (2, 2), None),
    ];
    let by_table = [
        TANH.pieces("high", 1.0, 8, Cut::Binades(4), 7),
        TANH.pieces("high", 1.0, 16, Cut::Binades(4), 5),
        TANH.pieces("medium", 4.0, 16, Cut::Binades(4), 5),
    ];
    let on_gpus = Vendor::ALL.map(|vendor| {
        [TANH.with_tail(vendor, 7, tail), TANH.rational("low", LOW, 5.0, (2, 2), Some(vendor))]
    });
    let in_f64 = [method.in_f64(), method.in_f64_without_fma()];
    [&Rung::both_ways(portable)[..], &in_f64, &by_table, on_gpus.as_flattened()].concat()
}

/// `t / (t + 2)`, where `t = e^2|x| − 1`.
fn by_expm1(x: Value<f32>, grade: Grade) -> Option<Value<f32>> {
    let magnitude = x.graph.if_guarded(x.abs().at_most(TANH.flat_from), x.abs());
    let t = expm1::formula(magnitude + magnitude, grade)?;
    Some((t / (t + 2.0)).flip_sign(x.sign()))
}

/// `1 − 2 / (e^2x + 1)`.
fn tail(x: Value<f32>, vendor: Vendor) -> Option<Value<f32>> {
    let growth = (x * (2.0 * std::f64::consts::LOG2_E)).estimate(Operation::Exp2, vendor);
    Some((growth + 1.0).estimate(Operation::Div, vendor).mul_add(-2.0, 1.0))
}
