//! `erf(x)`. The methods are in [`crate::parts::saturating`].

use super::{LOW, Recipe, Rung, Symmetry};
use crate::parts::saturating::{Cut, Saturating};
use crate::real::Real;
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
        ERF.rational("rational", 8.0, 4.0, (5, 5)),
        ERF.rational("low", LOW, 3.2, (3, 3)),
    ];
    let by_table = [
        ERF.pieces("high", 1.0, 8, Cut::Evenly, 7),
        ERF.pieces("high", 1.0, 16, Cut::Binades(2), 5),
        ERF.pieces("medium", 4.0, 8, Cut::Evenly, 6),
        ERF.pieces("medium", 4.0, 16, Cut::Evenly, 5),
        ERF.pieces("low", LOW, 8, Cut::Evenly, 3),
    ];
    [&portable[..], &by_table, &portable.clone().map(Rung::without_fma)].concat()
}
