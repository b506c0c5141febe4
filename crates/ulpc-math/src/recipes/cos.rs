//! `cos(x)`. The methods are in [`crate::parts::sinusoid`].

use super::{Method, Recipe, Symmetry};
use crate::parts::sinusoid::{Peak, Phase::Cosine, WIDE_LIMIT, guard};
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
    ladder: |method| Cosine.ladder(method, [Peak::Pinned(1e-8), Peak::Pinned(0.0), Peak::Clamped]),
    catalogue: include_str!("../../catalogue/cos.toml"),
};
