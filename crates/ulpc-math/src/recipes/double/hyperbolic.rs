//! `sinh`, `cosh` and `tanh`.
//!
//! The close formula for the first two is that of [`crate::parts::hyperbolic`], with `a` and `b`
//! from the table of powers. That for `tanh` is a table of polynomials.

use std::f64::consts::LOG2_E;

use super::edges::{Edges, Outcome};
use super::exponential::{Growth, MODERATE, REACH, STEPS, powers, reduce};
use super::sinusoid::turned;
use super::{Double, Method, Precise, UP_TO_HIGH, UP_TO_MEDIUM, Unrounded, catalogue};
use crate::parts::expansion::Expansion;
use crate::parts::exponential::with_exponent;
use crate::parts::hyperbolic::Hyperbolic::{self, Cosine, Sine};
use crate::parts::hyperbolic::halves;
use crate::parts::polynomial::horner;
use crate::parts::reduction::{nearest_whole, subtract_multiple};
use crate::parts::stand_in::lifted;
use crate::parts::words::ordered_sum;
use crate::real::Real;
use crate::recipes::Grade;
use crate::request::{Approximation, Cut, PartRounding, Request};
use crate::{Interval, Operation, power_of_two};

/// From here on, `tanh` rounds as it does here.
const FLAT: f64 = 19.5;

pub const METHODS: &[Method] = &[
    Method {
        operation: Operation::Sinh,
        core: MODERATE,
        quick: |x, grade| quick(Sine, x, grade),
        quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
        close: |x, _| Some(by_table(Sine, x)?.signed_as(x)),
        edges: |outcome| edges(outcome, outcome.x),
        accurate: |x| Some(accurate(Sine, x)?.signed_as(x.first()).hugging(x.first(), x.first())),
        catalogue: catalogue!("sinh"),
    },
    Method {
        operation: Operation::Cosh,
        core: MODERATE,
        quick: |x, grade| quick(Cosine, x, grade),
        quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
        close: |x, _| by_table(Cosine, x),
        edges: |outcome| edges(outcome, outcome.x.abs()),
        accurate: |x| accurate(Cosine, x),
        catalogue: catalogue!("cosh"),
    },
    Method {
        operation: Operation::Tanh,
        core: Interval::within(FLAT),
        quick: |x, grade| match grade.is_high() {
            true => Some(Unrounded::from(tangent_by_step(x)?).signed_as(x)),
            false => Some(Unrounded::from(tangent_by_halves(x, grade)?).signed_as(x)),
        },
        quick_grades: [UP_TO_HIGH; 2],
        close: |x, _| {
            let cut = Cut::Growing { offset: 0.5, per_binade: 32, top: FLAT };
            let piece = cut.of(Real::X.apply(Operation::Tanh), [3, 11], clamped(x))?;
            Some(Unrounded::from(piece.value()).signed_as(x))
        },
        edges: |outcome| outcome.levelling_off(),
        accurate: |x| {
            let growth = Growth::of(x.map(|x| x.abs().at_most(FLAT) * 2.0))?;
            let (excess, one) = (growth.less_one().cut_to(x.bits), growth.one());
            let y = Precise::from(excess / (excess + one.map(|one| one + one)));
            Some(y.signed_as(x.first()).hugging(x.first(), -x.first()))
        },
        catalogue: catalogue!("tanh"),
    },
];

fn edges<'g>(outcome: Outcome<'g>, signed: Double<'g>) -> Option<Edges<'g>> {
    outcome.tails(MODERATE, Interval::within(711.0), signed * f64::INFINITY)
}

fn quick(function: Hyperbolic, x: Double, grade: Grade) -> Option<Unrounded> {
    let formula = if grade.is_high() { Hyperbolic::in_two_words } else { Hyperbolic::formula };
    Some(formula(function, x, grade)?.into())
}

fn by_table(function: Hyperbolic, x: Double) -> Option<Unrounded> {
    let (bits, r) = reduce(x.abs(), 1022 * STEPS, |_| None)?;
    let powers = powers(x.graph)?;
    let row = |j: usize| match j {
        0 => powers[0].repeat(2),
        _ => powers[j]
            .iter()
            .copied()
            .chain(powers[powers.len() - j].iter().map(|w| w / 2.0))
            .collect(),
    };
    let row = x.graph.row(&Vec::from_iter((0..powers.len()).map(row)), 0, bits);
    let [of_a, of_b] = halves::<f64>(bits >> STEPS.ilog2());
    let (a, b) = ([row[0] * of_a, row[1] * of_a], [row[2] * of_b, row[3] * of_b]);
    let [mut difference, sum] = [b.map(|word| -word), b].map(|b| {
        let [high, lost] = ordered_sum(a[0], b[0]);
        [high, lost + (a[1] + b[1])]
    });
    if function == Sine {
        difference = ordered_sum(difference[0], difference[1]);
    }
    let even = Approximation::even(Real::X.apply(Operation::Cosh), REACH, 3);
    let odd = Approximation::odd(Real::X.apply(Operation::Sinh), REACH, 3);
    Some(turned(function.in_order(difference, sum), r, [even, odd])?.into())
}

fn clamped(x: Double) -> Double {
    x.graph.if_guarded(x.abs().at_most(FLAT), x.abs())
}

/// `(a + b·t) / (b + a·t)`, where `|x| = k·ln 2 / 2 + r`, `a` and `b` are `2^k ∓ 1`, and
/// `t = tanh(r)`.
fn tangent_by_halves(x: Double, grade: Grade) -> Option<Double> {
    let (graph, k) = (x.graph, nearest_whole(clamped(x), 2.0 * LOG2_E, 1023));
    let parts: &[u32] = if grade.is_low() { &[53] } else { &[47, 53] };
    let step = graph.split(Real::ln2() / 2.0, parts, PartRounding::Nearest)?;
    let r = subtract_multiple(clamped(x), k.value, &step);
    let series =
        Approximation::odd(Real::X.apply(Operation::Tanh), 0.1734, grade.pick_double([4, 7]));
    let t = (r * (r * r))
        .mul_add(horner(r * r, &graph.fit::<f64>(series.starting_with([1.0]))?[1..]), r);
    let [a, b] = [-1.0, 1.0].map(|one| with_exponent::<f64>(k.low_bits) + one);
    Some((b.mul_add(t, a) / a.mul_add(t, b)).at_most(1.0))
}

/// `tanh(c + h) = T + h + (t − h − T·t·(T + h)) / (1 + T·t)`, where a table has `T = tanh(c)`, and
/// `t = tanh(h)`.
fn tangent_by_step(x: Double) -> Option<[Double; 2]> {
    const PER_UNIT: u32 = 16;
    let (graph, shifter) = (x.graph, 1.5 * power_of_two(52) / f64::from(PER_UNIT));
    let (shifted, points) = (clamped(x) + shifter, 0..(FLAT * f64::from(PER_UNIT)) as u32 + 1);
    let value = (Real::X / f64::from(PER_UNIT)).apply(Operation::Tanh);
    let row =
        graph.row(&graph.request(Request::Words { value, points, words: 2 })?, 0, shifted.bits());
    let h = clamped(x) - (shifted - shifter);
    let series =
        Approximation::odd(Real::X.apply(Operation::Tanh), 0.03125, 5).starting_with([1.0]);
    let tail = (h * (h * h)) * horner(h * h, &graph.fit::<f64>(series)?[1..]);
    let ([high, low], product) = (ordered_sum(row[0], h), row[0] * (h + tail));
    Some([high, (-product).mul_add(high, tail) / (product + 1.0) + (low + row[1])])
}

/// With `e = expm1(|x|)`, `2·sinh = e + e / (e + 1)` and `2·cosh = 2 + e² / (e + 1)`. Nothing cancels.
fn accurate(function: Hyperbolic, x: Expansion) -> Option<Precise> {
    let growth = Growth::of(x.map(|x| lifted(x, power_of_two(-70)).abs()))?;
    let (excess, one) = (growth.less_one(), growth.one());
    let share = excess.cut_to(x.bits) / growth.whole().cut_to(x.bits);
    let value = match function {
        Sine => excess + share.map(|word| word * one.first()),
        Cosine => one.map(|one| one + one).wider(1) + share * excess.cut_to(x.bits),
    };
    Some(Precise { value, exponent: growth.exponent - 1.0 })
}
