//! `sin(πx)`. The method is in [`crate::parts::turns`].

use super::{Recipe, Symmetry};
use crate::parts::sinusoid::Phase::Sine;
use crate::parts::turns::method;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Sinpi,
    symmetry: Symmetry::Odd,
    range: Interval::within(1.0),
    accurate: |x| Sine.accurately_of_half_turns(x),
    method: method(|x, grade| Sine.of_half_turns(x, grade)),
    ladder: |method| method.ladder(|x, grade| Sine.of_half_turns(x, grade)),
    catalogue: include_str!("../../catalogue/sinpi.toml"),
};
