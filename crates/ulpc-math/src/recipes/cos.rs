//! `cos(x)`. The methods are in [`crate::parts::sinusoid`].

use super::{LOW, Recipe, Rung, Symmetry};
use crate::parts::sinusoid::{HalfTurns, Peak, Phase::Cosine};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Cos,
    symmetry: Symmetry::Even,
    range: Interval::within(1.0),
    rungs,
    catalogue: include_str!("../../catalogue/cos.toml"),
};

fn rungs() -> Vec<Rung> {
    let correct = HalfTurns { limit: 1048576.0, parts: &[33, 53], terms: 7, peak: Peak::Accurate };
    let wide = HalfTurns { terms: 5, ..correct };
    let medium = HalfTurns { limit: 32768.0, parts: &[24, 24, 24], terms: 5, peak: Peak::Clamped(8e-8) };
    let low = HalfTurns { limit: 4096.0, parts: &[24, 24], terms: 3, peak: Peak::Clamped(0.0) };
    vec![
        Cosine.correct(correct, 42),
        Cosine.quarter_turns(4096.0, [24, 12, 24]),
        Cosine.half_turns::<f32>("medium", 4.0, medium),
        Cosine.half_turns::<f32>("low", LOW, low),
        Cosine.correct(correct, 42).without_fma(),
        Cosine.half_turns::<f64>("wide", 1.0, wide).without_fma(),
        Cosine.half_turns::<f32>("medium", 4.0, HalfTurns { limit: 4096.0, parts: &[12, 12, 12, 24], ..medium }).without_fma(),
        Cosine.half_turns::<f32>("low", LOW, HalfTurns { parts: &[12, 12, 24], ..low }).without_fma(),
    ]
}
