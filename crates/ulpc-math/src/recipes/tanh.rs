//! `tanh(x)`. The methods are in [`crate::parts::saturating`].

use super::{LOW, Recipe, Rung, Symmetry};
use crate::graph::{Value, Vendor};
use crate::parts::saturating::{Cut, Saturating};
use crate::real::Real;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Tanh,
    symmetry: Symmetry::Odd,
    range: Interval::within(1.0),
    rungs,
    catalogue: include_str!("../../catalogue/tanh.toml"),
};

const TANH: Saturating = Saturating {
    function: Operation::Tanh,
    slope: || Real::Number(1.0),
    flat_from: 9.5,
    accurate_degrees: (8, 8),
};

fn rungs() -> Vec<Rung> {
    let portable = [
        TANH.correct((5, 6), 37),
        TANH.wide((4, 5)),
        TANH.rational("rational", 8.0, 9.0, (4, 4), None),
        TANH.rational("low", LOW, 5.0, (2, 2), None),
    ];
    let by_table = [
        TANH.pieces("high", 1.0, 8, Cut::Binades(4), 7),
        TANH.pieces("high", 1.0, 16, Cut::Binades(4), 5),
        TANH.pieces("medium", 4.0, 8, Cut::Binades(4), 6),
        TANH.pieces("medium", 4.0, 16, Cut::Binades(4), 5),
    ];
    let on_gpus = Vendor::ALL.map(|vendor| {
        [TANH.with_tail(vendor, 7, tail), TANH.rational("low", LOW, 5.0, (2, 2), Some(vendor))]
    });
    [&portable[..], &by_table, on_gpus.as_flattened(), &portable.clone().map(Rung::without_fma)]
        .concat()
}

/// `1 − 2 / (e^2x + 1)`.
fn tail(x: Value<f32>, vendor: Vendor) -> Option<Value<f32>> {
    let growth = (x * (2.0 * std::f64::consts::LOG2_E)).estimate(Operation::Exp2, vendor);
    Some((growth + 1.0).estimate(Operation::Div, vendor).mul_add(-2.0, 1.0))
}
