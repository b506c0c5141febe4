//! `sinpi` and `cospi`, which are [`super::sinusoid`] after an exact reduction.

use super::sinusoid::{STEPS, Turn, edges, of_half_turns};
use super::{Double, Method, Precise, UP_TO_HIGH, UP_TO_MEDIUM, Unrounded, catalogue};
use crate::parts::expansion::Expansion;
use crate::parts::reduction::nearest_whole;
use crate::parts::sinusoid::Phase::{self, Cosine, Sine};
use crate::parts::stand_in::lifted;
use crate::parts::words::exact_product;
use crate::real::Real;
use crate::recipes::Grade;
use crate::request::PartRounding;
use crate::{Interval, Operation, power_of_two};

const CORE: Interval = Interval::within(power_of_two(42));
/// Below this, the lower words of `πx` would underflow.
const TINY: f64 = power_of_two(-700);

const SINPI: Method = Method {
    operation: Operation::Sinpi,
    core: CORE,
    quick: |x, grade| Some(Sine.of_half_turns(x, grade)?.into()),
    quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
    close: |x, grade| Some(unless_tiny(x, by_table(Sine, x, grade)?.signed_as(x))),
    edges: |outcome| edges(outcome, CORE),
    accurate: |x| {
        // There the function is a line, to far more bits than any pass has.
        let (first, is_tiny) = (x.first(), x.first().abs().less(TINY));
        let [value, _] = accurate(x, is_tiny.select(first * power_of_two(400), first))?;
        Some(Precise { value, exponent: is_tiny.select(first.like(-400.0), 0.0) }.signed_as(first))
    },
    catalogue: catalogue!("sinpi"),
};

pub const METHODS: &[Method] = &[
    SINPI,
    Method {
        operation: Operation::Cospi,
        quick: |x, grade| Some(Cosine.of_half_turns(x, grade)?.into()),
        close: |x, grade| by_table(Cosine, x, grade),
        accurate: |x| Some(accurate(x, lifted(x.first(), power_of_two(-70)))?[1].into()),
        catalogue: catalogue!("cospi"),
        ..SINPI
    },
];

fn unless_tiny<'g>(x: Double<'g>, mut y: Unrounded<'g>) -> Unrounded<'g> {
    y.unsure = Some(x.abs().less(TINY) & x.abs().greater(0.0));
    y
}

fn by_table(phase: Phase, x: Double, grade: Grade) -> Option<Unrounded> {
    let steps = f64::from(STEPS);
    let (n, pi) = (
        nearest_whole(x.abs(), steps, 0),
        x.graph.split(Real::Pi, &[53, 53], PartRounding::Nearest)?,
    );
    let rest = n.value.mul_add(-1.0 / steps, x.abs());
    let [high, lost] = exact_product(rest, x.like(pi[0]));
    Some(Turn::new(n, [high, rest.mul_add(pi[1], lost)])?.value(phase, grade)?.then(|y| y + 0.0))
}

/// At the precision of `like`. Every f64 from 2^53 on is even.
fn accurate<'g>(like: Expansion<'g>, x: Double<'g>) -> Option<[Expansion<'g>; 2]> {
    let half_turns = like.of(x.abs().at_most(power_of_two(53)));
    of_half_turns(half_turns, like, |steps| (Real::X / steps).apply(Operation::Sinpi))
}
