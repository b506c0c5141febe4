//! `tanh(x)`. The methods are in [`crate::parts::saturating`].

use super::{LOW, Recipe, Rung, Symmetry};
use crate::parts::saturating::Saturating;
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
    vec![
        TANH.correct((6, 6), 39),
        TANH.pieces(1.0, 32, 4, 4),
        TANH.pieces(1.0, 32, 4, 5),
        TANH.pieces(1.0, 16, 4, 5),
        TANH.pieces(1.0, 16, 4, 6),
        TANH.pieces(1.0, 8, 4, 7),
        TANH.pieces(4.0, 8, 4, 6),
        TANH.wide(1.0, (4, 5)),
        TANH.rational("medium", 4.0, 9.0, (4, 4)),
        TANH.rational("low", LOW, 5.0, (2, 2)),
        TANH.rational("low12", LOW, 4.5, (1, 2)),
        TANH.correct((6, 6), 39).without_fma(),
        TANH.wide(1.0, (4, 5)).without_fma(),
        TANH.rational("medium", 4.0, 9.0, (4, 4)).without_fma(),
        TANH.rational("low", LOW, 5.0, (2, 2)).without_fma(),
    ]
}
