//! `cos(πx)`. The method is in [`crate::parts::turns`].

use super::{Recipe, Symmetry};
use crate::parts::sinusoid::Phase::Cosine;
use crate::parts::turns::method;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Cospi,
    symmetry: Symmetry::Even,
    range: Interval::within(1.0),
    accurate: |x| Cosine.accurately_of_half_turns(x),
    method: method(|x, grade| Cosine.of_half_turns(x, grade)),
    ladder: |method| method.ladder(|x, grade| Cosine.of_half_turns(x, grade)),
    catalogue: include_str!("../../catalogue/cospi.toml"),
};
