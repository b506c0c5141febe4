//! `cos(x)`. The methods are in [`crate::parts::sinusoid`].

use super::{LOW, Recipe, Rung, Symmetry};
use crate::parts::sinusoid::{HalfTurns, Peak, Phase::Cosine, Pi};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Cos,
    symmetry: Symmetry::Even,
    range: Interval::within(1.0),
    rungs,
    catalogue: include_str!("../../catalogue/cos.toml"),
};

fn rungs() -> Vec<Rung> {
    let correct =
        HalfTurns { limit: 1048576.0, pi: Pi::Parts(&[33, 53]), terms: 6, peak: Peak::Accurate };
    let wide = HalfTurns { terms: 5, ..correct };
    let medium = HalfTurns {
        limit: 32768.0,
        pi: Pi::Parts(&[24, 24, 24]),
        terms: 5,
        peak: Peak::Pinned(1e-8),
    };
    let low = HalfTurns { limit: 4096.0, pi: Pi::Proportional, terms: 3, peak: Peak::Clamped };
    let medium_unfused = HalfTurns {
        limit: 4096.0,
        pi: Pi::Parts(&[12, 12, 12, 24]),
        peak: Peak::Pinned(0.0),
        ..medium
    };
    vec![
        Cosine.correct(correct, 34),
        Cosine.quarter_turns(4096.0, [24, 12, 24]),
        Cosine.half_turns::<f32>("medium", 4.0, medium),
        Cosine.half_turns::<f32>("low", LOW, low),
        Cosine.correct(correct, 34).without_fma(),
        Cosine.half_turns::<f64>("high", 1.0, wide).without_fma(),
        Cosine.half_turns::<f32>("medium", 4.0, medium_unfused).without_fma(),
        Cosine
            .half_turns::<f32>("low", LOW, HalfTurns { pi: Pi::Parts(&[12, 12, 24]), ..low })
            .without_fma(),
    ]
}
