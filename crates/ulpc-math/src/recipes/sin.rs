//! `sin(x)`. The methods are in [`crate::parts::sinusoid`].

use super::{LOW, Recipe, Rung, Symmetry};
use crate::parts::sinusoid::{HalfTurns, Peak, Phase::Sine, Pi};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Sin,
    symmetry: Symmetry::Odd,
    range: Interval::within(1.0),
    rungs,
    catalogue: include_str!("../../catalogue/sin.toml"),
};

fn rungs() -> Vec<Rung> {
    let correct =
        HalfTurns { limit: 1048576.0, pi: Pi::Parts(&[33, 53]), terms: 6, peak: Peak::Accurate };
    let wide = HalfTurns { terms: 5, ..correct };
    let medium = HalfTurns {
        limit: 32768.0,
        pi: Pi::Parts(&[24, 24, 24]),
        terms: 5,
        peak: Peak::Pinned(2e-8),
    };
    let low = HalfTurns { limit: 4096.0, pi: Pi::Proportional, terms: 3, peak: Peak::Pinned(2e-6) };
    let medium_unfused = HalfTurns { limit: 4096.0, pi: Pi::Parts(&[12, 12, 12, 24]), ..medium };
    vec![
        Sine.correct(correct, 34),
        Sine.quarter_turns(4096.0, [24, 12, 24]),
        Sine.half_turns::<f32>("medium", 4.0, medium),
        Sine.half_turns::<f32>("low", LOW, low),
        Sine.correct(correct, 34).without_fma(),
        Sine.half_turns::<f64>("high", 1.0, wide).without_fma(),
        Sine.half_turns::<f32>("medium", 4.0, medium_unfused).without_fma(),
        Sine.half_turns::<f32>("low", LOW, HalfTurns { pi: Pi::Parts(&[12, 12, 24]), ..low })
            .without_fma(),
    ]
}
