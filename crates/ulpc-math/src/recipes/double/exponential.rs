//! `exp`, `exp2`, `exp10` and `expm1`.
//!
//! The close formula is `2^k·T·exp(r)`, where `x = (k + j/256)·ln 2 + r` and a table has
//! `T = 2^(j/256)`. Other bases first multiply `x` by their logarithm, in two words.

use std::f64::consts::{LN_2, LOG2_E};

use super::edges::{Edges, Outcome};
use super::precise::{power, whole_part};
use super::{Double, Method, Precise, UP_TO_HIGH, UP_TO_MEDIUM, Unrounded, catalogue};
use crate::graph::{Builder, Value};
use crate::parts::expansion::{Expansion, factorial};
use crate::parts::exponential::Base::{self, E, Ten, Two};
use crate::parts::exponential::with_exponent;
use crate::parts::polynomial::horner;
use crate::parts::reduction::nearest_whole;
use crate::parts::stand_in::lifted;
use crate::parts::words::{Number, Words, exact_sum, mul_add_pair, ordered_sum};
use crate::real::Real;
use crate::recipes::{Grade, expm1};
use crate::request::{Approximation, PartRounding, Request, Rows};
use crate::{Interval, Operation, power_of_two};

/// Where the result is normal, for base e, 2 and 10.
pub const CORES: [Interval; 3] =
    [Interval::within(708.0), Interval::within(1021.0), Interval::within(307.0)];
/// Where `exp(x)` can be a factor of an exact product without FMA.
pub const MODERATE: Interval = Interval::within(690.0);

const EXP: Method = Method {
    operation: Operation::Exp,
    core: CORES[0],
    quick: |x, grade| Some(E.formula(x, grade)?.into()),
    quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
    close: |x, grade| of_number(Number::single(x), grade),
    edges: |outcome| edges(E, outcome),
    accurate: |x| accurate_in_base(E, x),
    catalogue: catalogue!("exp"),
};

pub const METHODS: &[Method] = &[
    EXP,
    Method {
        operation: Operation::Exp2,
        core: CORES[1],
        quick: |x, grade| Some(Two.formula(x, grade)?.into()),
        close: |x, grade| in_base(Two, x, grade),
        edges: |outcome| edges(Two, outcome),
        accurate: |x| accurate_in_base(Two, x),
        catalogue: catalogue!("exp2"),
        ..EXP
    },
    Method {
        operation: Operation::Exp10,
        core: CORES[2],
        quick: |x, grade| match grade.is_high() {
            true => Some(ten_by_base_e(x, grade)?.into()),
            false => Some(x.equals(1.0).select(x.like(10.0), Ten.formula(x, grade)?).into()),
        },
        quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
        close: |x, grade| in_base(Ten, x, grade),
        edges: |outcome| edges(Ten, outcome),
        accurate: |x| accurate_in_base(Ten, x),
        catalogue: catalogue!("exp10"),
    },
    Method {
        operation: Operation::Expm1,
        core: MODERATE,
        quick: |x, grade| match grade.is_high() {
            true => Some(less_one_by_polynomial(x, grade)?.into()),
            false => Some(expm1::formula(x, grade)?.into()),
        },
        quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
        close: less_one,
        edges: |outcome| {
            let beyond =
                outcome.x.less(0.0).select(outcome.x.like(-1.0), outcome.x + f64::INFINITY);
            outcome.tails(MODERATE, Interval::new(0.0, 710.0), beyond)
        },
        accurate: |x| {
            let growth = Growth::of(x.map(|x| x.at_least(-50.0)))?;
            Some(growth.scaling(growth.less_one()).hugging(x.first(), x.first().abs()))
        },
        catalogue: catalogue!("expm1"),
    },
];

fn edges(base: Base, outcome: Outcome) -> Option<Edges> {
    let unsettled = Interval::new((-1076.0 / base.log2()).floor(), (1024.0 / base.log2()).ceil());
    outcome.tails(CORES[base as usize], unsettled, (outcome.x * f64::INFINITY).at_least(0.0))
}

pub const STEPS: u32 = 256;
/// The largest `|r|`, with room for a second word of the argument.
pub const REACH: f64 = 0.00136;

/// `2^(j/256)` in two words.
pub fn powers(graph: &Builder) -> Option<Rows> {
    let value = (Real::X / f64::from(STEPS)).apply(Operation::Exp2);
    graph.request(Request::Words { value, points: 0..STEPS, words: 2 })
}

/// The bits of `256k + j + bits_offset`, and `r` in two words, of which the first is exact and the
/// second is below 2^-25. `low` gives what else is to join that.
pub fn reduce<'g>(
    x: Double<'g>,
    bits_offset: u32,
    low: impl FnOnce(Value<'g, u64>) -> Option<Double<'g>>,
) -> Option<(Value<'g, u64>, [Double<'g>; 2])> {
    let n = nearest_whole(x, LOG2_E * f64::from(STEPS), bits_offset);
    let step = x.graph.split(Real::ln2() / f64::from(STEPS), &[35, 53], PartRounding::Nearest)?;
    let rest = low(n.low_bits).map_or(n.value * -step[1], |low| n.value.mul_add(-step[1], low));
    Some((n.low_bits, [n.value.mul_add(-step[0], x), rest]))
}

/// `k` in the place of an exponent, from the bits of `256k + j`.
pub fn exponent_field(bits: Value<u64>) -> Value<u64> {
    (bits << (52 - STEPS.ilog2())) & bits.graph.integer(u64::MAX << 52)
}

/// `T`, the bits of `256k + j`, and `r`, which makes up for the rounding of `T`.
fn by_table(x: Number<f64>) -> Option<(Double, Value<u64>, [Double; 2])> {
    let graph = x.high.graph;
    let rows = Vec::from_iter(powers(graph)?.iter().map(|t| vec![t[0], t[1] / t[0]]));
    let lost = |bits| Some(graph.row(&rows, 0, bits)[1]);
    let (bits, r) = reduce(x.high, 0, |bits| x.plus_low(lost(bits)).low)?;
    Some((graph.row(&rows, 0, bits)[0], bits, r))
}

/// `exp(x) / 2^k` in two words, and the bits of `256k + j`.
pub fn unscaled(x: Number<f64>, grade: Grade) -> Option<([Double; 2], Value<u64>)> {
    let (power, bits, [r_high, r_low]) = by_table(x)?;
    let (r, terms) = (r_high + r_low, if grade == Grade::DoubleFirstPass { 6 } else { 5 });
    let series =
        Approximation::polynomial(Real::X.apply(Operation::Exp), Interval::within(REACH), terms);
    let series = series.starting_with([1.0, 1.0]).in_units_of(1.0.into());
    let beyond_r = horner(r, &r.graph.fit::<f64>(series)?[2..]);
    if grade != Grade::DoubleFirstPass {
        return Some(([power, power * (r * r).mul_add(beyond_r, r)], bits));
    }
    let [high, low] = mul_add_pair(power, r_high, power);
    Some(([high, power.mul_add((r * r).mul_add(beyond_r, r_low), low)], bits))
}

/// `exp(x)`, if that is a normal number.
pub fn of_number(x: Number<f64>, grade: Grade) -> Option<Unrounded> {
    let (words, bits) = unscaled(x, grade)?;
    Some(Unrounded::from(words).then(move |y| (y.bits() + exponent_field(bits)).as_float()))
}

fn in_base(base: Base, x: Double, grade: Grade) -> Option<Unrounded> {
    let x = Words::Two.of(x);
    of_number(x * x.real(base.ln())?, grade)
}

/// In base 10, the polynomial's first step would round at twice the size. So the exact first word of
/// the reduced argument is multiplied by `ln 10`, with one rounding.
fn ten_by_base_e(x: Double, grade: Grade) -> Option<Double> {
    let (k, step) = Ten.reduce(x, (1, 0), grade)?;
    let (exact, ln10) =
        (k.value.mul_add(-step[0], x), x.graph.split(Ten.ln(), &[53, 53], PartRounding::Nearest)?);
    let r = exact.mul_add(ln10[0], exact.mul_add(ln10[1], k.value * (-step[1] * ln10[0])));
    let near_one = horner(r, &x.graph.fit::<f64>(E.approximation(1, 12, 2))?);
    Some((near_one.bits() + (k.low_bits << 52)).as_float())
}

/// As [`expm1::formula`], but the series is in the exact first word of `r`, and the second only
/// scales the result.
fn less_one_by_polynomial(x: Double, grade: Grade) -> Option<Double> {
    let k = nearest_whole(x, LOG2_E, 1023);
    let ln2 = x.graph.split(Real::ln2(), &[53, 53], PartRounding::Nearest)?;
    let (r, r_low, t) = (k.value.mul_add(-ln2[0], x), k.value * -ln2[1], with_exponent(k.low_bits));
    let (square, beyond_r) = (r * r, expm1::beyond_r(r, grade)?);
    let tail = square.mul_add(beyond_r, r_low.mul_add(square.mul_add(beyond_r, r), r_low));
    // Where `t` is tiny the sum is out of order, and loses only what the result cannot hold.
    let [base, lost] = ordered_sum(t, x.like(-1.0));
    let [high, low] = mul_add_pair(t, r, base);
    Some((high + t.mul_add(tail, low + lost)).with_sign_of(x))
}

/// `(a − 1) + a·expm1(r)`, where `a = 2^k·T`. Near 0 only the second term is left, so `r²/2` enters
/// the sum unrounded too.
fn less_one(x: Double, grade: Grade) -> Option<Unrounded> {
    let (power, bits, [r_high, r_low]) = by_table(Number::single(x))?;
    let a: Double = (power.bits() + exponent_field(bits)).as_float();
    let [r, r_low] = ordered_sum(r_high, r_low);
    let terms = if grade == Grade::DoubleFirstPass { 6 } else { 5 };
    let series =
        Approximation::polynomial(Real::X.apply(Operation::Expm1), Interval::within(REACH), terms);
    let series = series.times_power(1).starting_with([1.0, 0.5]).in_units_of(Real::X);
    let [leading, lost] = mul_add_pair(r, r * 0.5, r);
    let tail = (r * r * r).mul_add(
        horner(r, &x.graph.fit::<f64>(series)?[2..]),
        r_low.mul_add(leading, r_low) + lost,
    );
    let [base, base_low] = exact_sum(a, x.like(-1.0));
    let [high, low] = mul_add_pair(a, leading, base);
    Some(Unrounded::from([high, a.mul_add(tail, low + base_low)]).then(move |y| y.with_sign_of(x)))
}

/// `exp(x) = 2^exponent·(power + excess)`, where `power` is from a table and is 1 near 0.
#[derive(Clone, Copy)]
pub struct Growth<'g> {
    pub exponent: Double<'g>,
    power: Expansion<'g>,
    excess: Expansion<'g>,
}

impl<'g> Growth<'g> {
    /// Beyond ±760, which is far beyond every result, the argument counts as that.
    pub fn of(x: Expansion<'g>) -> Option<Self> {
        const STEPS: u32 = 64;
        let (steps, clamped) = (f64::from(STEPS), x.first().clamp_magnitude(760.0));
        let x = Expansion::select(clamped.equals(x.first()), x, x.of(clamped));
        let n = nearest_whole(clamped, LOG2_E * steps, 0);
        let r = x.of(-n.value).mul_add(x.real(Real::ln2() / steps)?, x).normalised();
        let tail = r * r * r.taylor(0.51 * LN_2 / steps, |n| factorial(n + 2));
        let power = x.tabulated((Real::X / steps).apply(Operation::Exp2), 0..STEPS, n.low_bits)?;
        let excess = power.wider(1) * (r.wider(1) + tail);
        Some(Self { exponent: whole_part(n.value, steps), power, excess })
    }

    /// `1 / 2^exponent`, or as little as still counts beside 1.
    pub fn one(self) -> Expansion<'g> {
        self.power.of(power((-self.exponent).at_least(-300.0)))
    }

    /// `exp(x) / 2^exponent`.
    pub fn whole(self) -> Expansion<'g> {
        self.excess + self.power
    }

    /// `expm1(x) / 2^exponent`.
    pub fn less_one(self) -> Expansion<'g> {
        self.excess + (self.power.wider(1) - self.one())
    }

    pub fn scaling(self, value: Expansion<'g>) -> Precise<'g> {
        Precise { value, exponent: self.exponent }
    }
}

/// A whole `x` may have an exact result, and `10^23` is halfway between two floats.
fn accurate_in_base(base: Base, x: Expansion) -> Option<Precise> {
    let x = x.map(|x| lifted(x, power_of_two(-100)).clamp_magnitude(2000.0));
    let growth = Growth::of(if base == E { x } else { x * x.real(base.ln())? })?;
    let (y, whole) = (growth.scaling(growth.whole()), nearest_whole(x.first(), 1.0, 0).value);
    Some(if base == E { y } else { y.settled(whole.equals(x.first())) })
}
