//! `sin(x)`. The methods are in [`crate::parts::sinusoid`].

use super::{Method, Recipe, Symmetry};
use crate::parts::sinusoid::{Peak, Phase::Sine, WIDE_LIMIT, guard};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Sin,
    symmetry: Symmetry::Odd,
    range: Interval::within(1.0),
    accurate: |x| Sine.accurate(x),
    method: Method {
        core: Interval::within(WIDE_LIMIT),
        good_bits: 34,
        wide: |x, grade| Sine.in_f64(x, grade),
        guard: |x, core| guard(x, WIDE_LIMIT, core),
    },
    ladder: |method| {
        Sine.ladder(method, [Peak::Pinned(2e-8), Peak::Pinned(2e-8), Peak::Pinned(2e-6)])
    },
    catalogue: include_str!("../../catalogue/sin.toml"),
};
