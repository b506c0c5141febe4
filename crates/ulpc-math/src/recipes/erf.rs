//! `erf(x)`. The methods are in [`crate::parts::saturating`].

use super::{LOW, Recipe, Rung, Symmetry};
use crate::parts::saturating::Saturating;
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
    accurate_degrees: (12, 12),
};

fn rungs() -> Vec<Rung> {
    vec![
        ERF.correct((9, 9), 39),
        ERF.pieces(1.0, 32, 2, 4),
        ERF.pieces(1.0, 32, 2, 5),
        ERF.pieces(4.0, 32, 2, 3),
        ERF.pieces(1.0, 16, 2, 5),
        ERF.pieces(4.0, 16, 2, 4),
        ERF.pieces(1.0, 8, 2, 7),
        ERF.pieces(1.0, 8, 2, 6),
        ERF.pieces(4.0, 8, 2, 5),
        ERF.wide(1.0, (6, 6)),
        ERF.rational("medium", 4.0, 4.0, (5, 5)),
        ERF.rational("low", LOW, 3.0, (2, 3)),
        ERF.rational("low22", LOW, 2.8, (2, 2)),
        ERF.correct((9, 9), 39).without_fma(),
        ERF.wide(1.0, (6, 6)).without_fma(),
        ERF.rational("low", LOW, 3.0, (2, 3)).without_fma(),
    ]
}
