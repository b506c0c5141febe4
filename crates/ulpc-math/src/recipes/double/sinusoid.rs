//! `sin`, `cos` and `tan`.
//!
//! The close formula turns a point of the circle, from a table, by `r = |x| − n·π/256`.

use std::f64::consts::{FRAC_1_PI, PI};

use super::edges::{Edges, Outcome, is_finite, outside};
use super::precise::{power, unpacked, whole_part};
use super::{Double, Method, ONLY_LOW, Precise, UP_TO_HIGH, UP_TO_MEDIUM, Unrounded, catalogue};
use crate::graph::Value;
use crate::parts::expansion::{Expansion, alternating, factorial};
use crate::parts::polynomial::horner;
use crate::parts::reduction::{Whole, nearest_whole, subtract_in_two_words, subtract_multiple};
use crate::parts::sinusoid::Phase::{self, Cosine, Sine};
use crate::parts::sinusoid::{HalfTurns, Peak, Pi};
use crate::parts::stand_in::lifted;
use crate::parts::words::{Number, exact_product, mul_add_pair, ordered_sum};
use crate::real::Real;
use crate::recipes::{Grade, tan};
use crate::request::{Approximation, PartRounding, Request};
use crate::{Interval, Operation, power_of_two};

const CORE: Interval = Interval::within(power_of_two(19));

const SIN: Method = Method {
    operation: Operation::Sin,
    core: CORE,
    quick: |x, grade| quick(Sine, x, grade),
    quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
    close: |x, grade| Some(Turn::of(x, grade)?.value(Sine, grade)?.signed_as(x)),
    edges: |outcome| edges(outcome, CORE),
    accurate: |x| {
        let [sine, _] = accurate(x)?;
        Some(Precise::from(sine).signed_as(x.first()).hugging(x.first(), -x.first()))
    },
    catalogue: catalogue!("sin"),
};

pub const METHODS: &[Method] = &[
    SIN,
    Method {
        operation: Operation::Cos,
        quick: |x, grade| quick(Cosine, x, grade),
        close: |x, grade| Turn::of(x, grade)?.value(Cosine, grade),
        accurate: |x| Some(accurate(x)?[1].into()),
        catalogue: catalogue!("cos"),
        ..SIN
    },
    Method {
        operation: Operation::Tan,
        quick: |x, grade| Some(tan::formula(x, grade)?.into()),
        quick_grades: [UP_TO_MEDIUM, ONLY_LOW],
        close: tangent,
        accurate: |x| {
            let [sine, cosine] = accurate(x)?.map(|value| value.cut_to(x.bits));
            Some(Precise::from(sine / cosine).signed_as(x.first()).hugging(x.first(), x.first()))
        },
        catalogue: catalogue!("tan"),
        ..SIN
    },
];

pub fn edges(outcome: Outcome, core: Interval) -> Option<Edges> {
    outcome.edges(outside(outcome.x, core), Some(is_finite(outcome.x)), outcome.x.like(f64::NAN))
}

/// The precisions in which a quick formula subtracts a multiple of π or its half.
pub fn parts_of_pi(grade: Grade, is_fused: bool) -> &'static [u32] {
    match (grade.is_low(), is_fused) {
        (true, true) => &[53, 53],
        (true, false) => &[33, 33, 53],
        (false, true) => &[53, 53, 53],
        (false, false) => &[33, 33, 33, 53],
    }
}

fn quick(phase: Phase, x: Double, grade: Grade) -> Option<Unrounded> {
    if grade.is_high() {
        return Some(phase.in_quadrant(x, grade)?.into());
    }
    let (pi, terms) = (
        Pi::Parts(parts_of_pi(grade, x.is_fused())),
        grade.pick_double([5, if phase == Sine { 8 } else { 9 }]),
    );
    Some(
        phase
            .by_half_turns::<f64>(
                x,
                HalfTurns { limit: CORE.high, pi, terms, peak: Peak::Clamped },
            )?
            .into(),
    )
}

pub const STEPS: u32 = 256;
const REACH: f64 = 0.00614;

/// `|x| = n·π/256 + r`, with `n` counted within a half turn.
pub struct Turn<'g> {
    /// Of `n·π/256`, in two words.
    sine: [Double<'g>; 2],
    cosine: [Double<'g>; 2],
    r: [Double<'g>; 2],
    /// Set after an odd number of half turns.
    sign: Value<'g, u64>,
}

impl<'g> Turn<'g> {
    fn of(x: Double<'g>, grade: Grade) -> Option<Self> {
        let (graph, steps) = (x.graph, f64::from(STEPS));
        let n = nearest_whole(x.abs(), steps * FRAC_1_PI, 0);
        let step = |bits| graph.split(Real::Pi / steps, bits, PartRounding::Nearest);
        let r = if x.is_fused() && grade.is_high() {
            subtract_in_two_words(x.abs(), n.value, &step(&[53, 27, 53])?)
        } else {
            // No float here is within 2^-61 of a multiple, and this is good to 2^-135.
            let step = step(if x.is_fused() { &[53; 3] } else { &[26, 26, 53, 53] })?;
            let (exact, rest) = step.split_at(step.len() - 2);
            let [product, lost] = exact_product(n.value, x.like(-rest[0]));
            let [high, low] = ordered_sum(subtract_multiple(x.abs(), n.value, exact), product);
            [high, low + n.value.mul_add(-rest[1], lost)]
        };
        Self::new(n, r)
    }

    pub fn new(n: Whole<'g, f64>, r: [Double<'g>; 2]) -> Option<Self> {
        let (graph, steps, half) = (n.value.graph, f64::from(STEPS), STEPS as usize / 2);
        let value = (Real::Pi * Real::X / steps).apply(Operation::Sin);
        let sines = graph.request(Request::Words { value, points: 0..STEPS / 2 + 1, words: 2 })?;
        let row = |n: usize| {
            let sign = if n > half { -1.0 } else { 1.0 };
            let cosine = sines[half.abs_diff(n)].iter().map(|word| sign * word);
            Vec::from_iter(sines[half - half.abs_diff(n)].iter().copied().chain(cosine))
        };
        let row = graph.row(&Vec::from_iter((0..2 * half).map(row)), 0, n.low_bits);
        let sign = (n.low_bits << (63 - STEPS.ilog2())).as_float::<f64>().sign();
        Some(Self { sine: [row[0], row[1]], cosine: [row[2], row[3]], r, sign })
    }

    pub fn value(self, phase: Phase, grade: Grade) -> Option<Unrounded<'g>> {
        let Self { sine, cosine, r, sign } = self;
        let point = if phase == Sine { [sine, cosine] } else { [cosine, sine.map(|word| -word)] };
        let terms = if grade.is_high() { 3 } else { 4 };
        let even = Approximation::even(Real::X.apply(Operation::Cos), REACH, terms);
        let odd = Approximation::odd(Real::X.apply(Operation::Sin), REACH, terms);
        Some(Unrounded::from(turned(point, r, [even, odd])?).then(move |y| y.flip_sign(sign)))
    }
}

/// `base·even(r) + slope·odd(r)`, where the two are the cosine and the sine or their hyperbolic
/// kin. `base` is 0, or at least twice `slope·r`.
pub fn turned<'g>(
    [base, slope]: [[Double<'g>; 2]; 2],
    [r_high, r_low]: [Double<'g>; 2],
    [even, odd]: [Approximation; 2],
) -> Option<[Double<'g>; 2]> {
    let r = r_high + r_low;
    let [even, odd] = [even, odd].map(|series| {
        let unit = series.value.clone();
        Some(horner(
            r * r,
            &r.graph.fit::<f64>(series.starting_with([1.0]).in_units_of(unit))?[1..],
        ))
    });
    let [high, low] = mul_add_pair(slope[0], r_high, base[0]);
    let small = slope[1].mul_add(r, low + base[1]);
    let small = slope[0].mul_add((r * (r * r)).mul_add(odd?, r_low), small);
    Some([high, (base[0] * (r * r)).mul_add(even?, small)])
}

/// `(sine + cosine·t) / (cosine − sine·t)`, where `t = tan(r)`.
fn tangent(x: Double, grade: Grade) -> Option<Unrounded> {
    let Turn { sine, cosine, r: [r_high, r_low], .. } = Turn::of(x, grade)?;
    let (r, series) = (r_high + r_low, Approximation::odd(Real::X.apply(Operation::Tan), REACH, 4));
    let p = x.graph.fit::<f64>(series.starting_with([1.0]).in_units_of(Real::X))?;
    let tail = (r * (r * r)).mul_add(horner(r * r, &p[1..]), r_low);
    let [above, below] = [(sine, cosine), (cosine, sine.map(|word| -word))].map(|(base, slope)| {
        let [high, low] = mul_add_pair(slope[0], r_high, base[0]);
        Number::pair([high, slope[0].mul_add(tail, slope[1].mul_add(r, low + base[1]))])
    });
    Some(Unrounded::from(above / below).signed_as(x))
}

/// The sine and the cosine of any finite `|x|`, by Payne and Hanek's reduction.
///
/// With `|x| = m·2^(16g)`, the bits of `2^(16g) / π` from 2^53 up only add whole turns, so the
/// table leaves them out. The product then has 70 bits before the point, and at most 61 cancel
/// after it.
fn accurate(x: Expansion) -> Option<[Expansion; 2]> {
    let magnitude = lifted(x.first(), power_of_two(-70)).abs();
    let group = whole_part(unpacked(magnitude)[0].at_least(0.0), 16.0);
    let m = Expansion::new(&[magnitude * power(group * -16.0)], x.bits + 131);
    let per_unit = (16.0 * Real::X).apply(Operation::Exp2) / Real::Pi % power_of_two(53);
    let half_turns = m * m.tabulated(per_unit, 0..64, nearest_whole(group, 1.0, 0).low_bits)?;
    of_half_turns(half_turns, x, |steps| (Real::Pi * Real::X / steps).apply(Operation::Sin))
}

/// The sine and the cosine, at the precision of `x`. `sines` gives the sine of so many steps, from the
/// number of steps in a half turn.
pub fn of_half_turns<'g>(
    half_turns: Expansion<'g>,
    x: Expansion<'g>,
    sines: fn(f64) -> Real,
) -> Option<[Expansion<'g>; 2]> {
    const STEPS: u32 = 64;
    let steps = f64::from(STEPS);
    let (first, shifter) = (half_turns.first(), 1.5 * power_of_two(82));
    let first = first - ((first + shifter) - shifter);
    let n = nearest_whole(first + half_turns.word(1), steps, 0);
    let rest = [&[n.value.mul_add(-1.0 / steps, first)], &half_turns.words()[1..]].concat();
    let r = Expansion::new(&rest, 0).normalised().cut_to(x.bits) * x.real(Real::Pi)?;

    let (square, reach) = (r * r, (0.51 * PI / steps).powi(2));
    let even = square * square.taylor(reach, |n| alternating(n, -factorial(2 * n + 2)));
    let odd = r * square.taylor(reach, |n| alternating(n, factorial(2 * n + 1)));
    let at = |turn: u32| x.tabulated(sines(steps), 0..2 * STEPS, n.low_bits + turn * STEPS / 2);
    let (sine, cosine) = (at(0)?, at(1)?);
    Some(
        [(sine, cosine), (cosine, -sine)]
            .map(|(base, slope)| base.wider(1) + base.mul_add(even, slope * odd)),
    )
}
