//! `x^y = ±exp(u)`, where `u = y·log|x|`.
//!
//! An error in `u` is the result's relative error, and `|u|` reaches 708. So the logarithm needs ten
//! bits more than the result, and the first pass's budget grows with `|u|`.

use super::edges::{Edges, Outcome, is_finite, is_positive, outside};
use super::exponential::{CORES, Growth, of_number};
use super::logarithm::{self, Closeness, NORMAL, by_table};
use super::precise::unpacked;
use super::{
    Double, EVERY_VALUE, FULL_BITS, Method, ONLY_LOW, Precise, Unrounded, catalogue, for_pairs,
};
use crate::graph::Value;
use crate::parts::expansion::Expansion;
use crate::parts::exponential::Base::E;
use crate::parts::exponential::with_exponent;
use crate::parts::logarithm::{Reduced, per_count};
use crate::parts::polynomial::horner;
use crate::parts::power::Exponent::{self, Float, Integer};
use crate::parts::power::limit;
use crate::parts::reduction::nearest_whole;
use crate::parts::stand_in::lifted;
use crate::parts::words::{Number, Words};
use crate::recipes::Grade;
use crate::{Operation, power_of_two};

pub const METHODS: &[Method] = &[
    Method {
        operation: Operation::Pow,
        core: EVERY_VALUE,
        quick: |x, grade| formula(Float, x, grade),
        quick_grades: [ONLY_LOW; 2],
        close: |x, grade| formula(Float, x, grade),
        edges: |outcome| edges(Float, outcome),
        accurate: |x| accurate(Float, x),
        catalogue: catalogue!("pow"),
    },
    Method {
        operation: Operation::Powi,
        core: EVERY_VALUE,
        quick: |x, grade| formula(Integer, x, grade),
        quick_grades: [ONLY_LOW; 2],
        close: |x, grade| formula(Integer, x, grade),
        edges: |outcome| edges(Integer, outcome),
        accurate: |x| accurate(Integer, x),
        catalogue: catalogue!("powi"),
    },
];

/// From here on, every `x` but ±1 overflows or underflows.
const HUGE: f64 = power_of_two(70);

fn second(kind: Exponent, x: Double) -> Double {
    if kind == Float { x.graph.argument(1) } else { x.graph.argument::<u32>(1).to() }
}

/// The sign bit of the result.
fn sign(kind: Exponent, x: Double) -> Value<u64> {
    x.bits() & kind.parity::<f64>(x.graph).1
}

/// `|x|^y`. A whole exponent, whose `x` is often negative, has its sign here, and else the edges do.
fn formula(kind: Exponent, x: Double, grade: Grade) -> Option<Unrounded> {
    let y = second(kind, x);
    let unrounded = if grade.is_low() {
        let reduced = Reduced::of_double(x.abs());
        let (s, p) = reduced.quotient(E, 6)?;
        let u = y * s.mul_add(horner(s * s, &p), reduced.count * per_count(E));
        Unrounded::from(E.formula(u, grade)?).watching(u)
    } else {
        let closeness = Closeness { terms: 7, exact_square: true, may_be_tiny: false };
        let logarithm = by_table(Number::single(x.abs()), closeness)?;
        // Without FMA, the exact product with a huge factor would overflow.
        let y = Words::Two.of(if x.is_fused() || kind == Integer {
            y
        } else {
            y.clamp_magnitude(HUGE)
        });
        if grade.is_high() && x.is_fused() {
            let u = logarithm * y;
            let (near_one, k) = E.unscaled((u, 1.0), Words::One, grade, 12)?;
            Unrounded::from(near_one.scaled(with_exponent(k))).watching(u.high)
        } else {
            let u = logarithm.normalised() * y;
            let mut unrounded = of_number(u, grade)?.watching(u.high);
            unrounded.weight = Some(u.high.abs().mul_add(0.25, 1.0));
            unrounded
        }
    };
    Some(if kind == Integer {
        unrounded.then(move |y| y.flip_sign(sign(kind, x)))
    } else {
        unrounded
    })
}

fn edges(kind: Exponent, Outcome { x, watched, core, directed }: Outcome) -> Option<Edges> {
    let u = watched?;
    let (y, is_far) = (second(kind, x), outside(u, CORES[0]));
    let is_beyond = outside(x.abs(), NORMAL) | is_far;
    let value = (is_beyond.select(limit(x, y), core).bits() | sign(kind, x)).as_float();
    let is_undefined = !kind.parity::<f64>(x.graph).0 & is_positive(-x);
    let outside = if kind == Float { outside(x, NORMAL) | is_far } else { is_beyond };
    let may_be_finite = is_beyond & (x.abs().less(NORMAL.low) | u.abs().less(746.0));
    let ordinary = is_positive(x.abs()) & is_finite(y) & !is_undefined;
    let unsettled = Some(ordinary & if directed { outside } else { may_be_finite });
    Some(Edges { outside, unsettled, value: is_undefined.select(x.like(f64::NAN), value) })
}

fn is_whole(value: Double) -> Value<bool> {
    nearest_whole(value, 1.0, 0).value.equals(value)
}

/// Even a loose kernel needs the full precision, to overflow exactly where it should.
///
/// The result can be a float or halfway between two only if `x` is a power of 2, or `y = n / 2^f`
/// with `n ≤ 35` and `f ≤ 5`. Lauter and Lefèvre found no other result among those within 2^-117 of
/// such a point.
fn accurate(kind: Exponent, x: Expansion) -> Option<Precise> {
    let bits = for_pairs(x).bits.max(FULL_BITS);
    let (x, magnitude) = (x.first(), Expansion::new(&[x.first().abs()], bits));
    let y = lifted(second(kind, x), power_of_two(-100)).clamp_magnitude(HUGE);
    let logarithm = logarithm::accurate(magnitude, x.like(0.0))?.normalised().cut_to(bits);
    let growth = Growth::of(magnitude.of(y) * logarithm)?;

    let [exponent, part] = unpacked(x);
    let is_short = (0..=5).map(|f| y * power_of_two(f)).map(|n| n.less(36.0) & is_whole(n));
    let is_short = is_short.reduce(|a, b| a | b)? & y.greater(0.0);
    let is_power_of_two = part.equals(1.0) & is_whole(y * exponent) & is_whole(y * 1024.0);
    let y = growth.scaling(growth.whole()).settled(is_short | is_power_of_two);
    Some(y.signed_as(sign(kind, x).as_float()))
}
