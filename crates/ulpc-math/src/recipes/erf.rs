//! `erf(x)`. The methods are in [`crate::parts::saturating`].

use super::{LOW, Recipe, Rung, Symmetry};
use crate::graph::{Value, Vendor};
use crate::parts::polynomial::horner;
use crate::parts::saturating::{Cut, Saturating};
use crate::real::Real;
use crate::request::Approximation;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Erf,
    symmetry: Symmetry::Odd,
    range: Interval::within(1.0),
    rungs,
    catalogue: include_str!("../../catalogue/erf.toml"),
};

const ERF: Saturating = Saturating {
    function: Operation::Erf,
    slope: || 2.0 / Real::Pi.apply(Operation::Sqrt),
    flat_from: 4.0,
    accurate_degrees: (10, 11),
};

fn rungs() -> Vec<Rung> {
    let portable = [
        ERF.correct((7, 7), 35),
        ERF.wide((5, 6)),
        ERF.rational("rational", 8.0, 4.0, (5, 5), None),
        ERF.rational("low", LOW, 3.2, (3, 3), None),
    ];
    let by_table = [
        ERF.pieces("high", 1.0, 8, Cut::Evenly, 7),
        ERF.pieces("high", 1.0, 16, Cut::Binades(2), 5),
        ERF.pieces("medium", 4.0, 8, Cut::Evenly, 6),
        ERF.pieces("medium", 4.0, 16, Cut::Evenly, 5),
        ERF.pieces("low", LOW, 8, Cut::Evenly, 3),
    ];
    let on_gpus = Vendor::ALL.map(|vendor| {
        [ERF.with_tail(vendor, 7, tail), ERF.rational("low", LOW, 3.2, (3, 3), Some(vendor))]
    });
    let rational_on_amd = [ERF.rational("rational", 16.0, 4.0, (5, 5), Some(Vendor::Amd))];
    [
        &portable[..],
        &by_table,
        on_gpus.as_flattened(),
        &rational_on_amd,
        &portable.clone().map(Rung::without_fma),
    ]
    .concat()
}

/// `1 − 2^P(x)`, where P follows `log2(erfc(x))` and goes on falling beyond its fit.
fn tail(x: Value<f32>, vendor: Vendor) -> Option<Value<f32>> {
    let erfc = Real::X.apply(Operation::Erfc);
    let exponent =
        Approximation::polynomial(erfc.apply(Operation::Log2), Interval::new(1.0, 4.0), 7);
    let p = x.graph.fit::<f32>(exponent.times_power(1).in_units_of(1.0 / erfc))?;
    Some(-(x * horner(x, &p)).estimate(Operation::Exp2, vendor) + 1.0)
}
