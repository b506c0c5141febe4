//! `cos(x)`. The methods are in [`crate::parts::sinusoid`].

use super::{LOW, Method, Recipe, Rung, Symmetry};
use crate::parts::sinusoid::{HalfTurns, Peak, Phase::Cosine, Pi, WIDE_LIMIT, guard};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Cos,
    symmetry: Symmetry::Even,
    range: Interval::within(1.0),
    accurate: |x| Cosine.accurate(x),
    method: Method {
        core: Interval::within(WIDE_LIMIT),
        good_bits: 34,
        wide: |x, grade| Cosine.in_f64(x, grade),
        guard: |x, core| guard(x, WIDE_LIMIT, core),
    },
    ladder,
    catalogue: include_str!("../../catalogue/cos.toml"),
};

fn ladder(method: Method) -> Vec<Rung> {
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
    let by_half_turns = vec![
        Cosine.half_turns("medium", 4.0, medium),
        Cosine.half_turns("low", LOW, low),
        method.in_f64_without_fma(),
        Cosine.half_turns("medium", 4.0, medium_unfused).without_fma(),
        Cosine
            .half_turns("low", LOW, HalfTurns { pi: Pi::Parts(&[12, 12, 24]), ..low })
            .without_fma(),
    ];
    [Cosine.quarter_turns(), by_half_turns].concat()
}
