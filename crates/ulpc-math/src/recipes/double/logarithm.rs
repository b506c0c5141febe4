//! `log`, `log2`, `log10` and `log1p`.
//!
//! The close formula is `k·ln 2 − log(v) + log(1 + r)`, where `x = 2^k·m`, `v` is `1/m` rounded to
//! a multiple of 2^-9, and `r = m·v − 1`. That is a multiple of 2^-62 below 2^-9, so it is exact.

use std::f32::consts::FRAC_1_SQRT_2;

use super::edges::{Edges, Outcome, is_positive, outside};
use super::{Double, Method, Precise, UP_TO_HIGH, UP_TO_MEDIUM, Unrounded, catalogue};
use crate::parts::expansion::{Expansion, alternating};
use crate::parts::exponential::Base::{self, E, Ten, Two};
use crate::parts::logarithm::{EXPONENT_UNIT, Reduced, special_values, split_double};
use crate::parts::polynomial::horner;
use crate::parts::reduction::nearest_whole;
use crate::parts::words::{Number, mul_add_pair, ordered_sum};
use crate::real::Real;
use crate::recipes::{Grade, log1p};
use crate::request::{Approximation, PartRounding, Request};
use crate::{Interval, Operation, power_of_two};

pub const NORMAL: Interval = Interval::new(f64::MIN_POSITIVE, f64::MAX);
/// The `1 + x` that the formulas for `log1p` serve.
const SCALABLE: Interval = Interval::new(power_of_two(-30), power_of_two(1000));

const LOG: Method = Method {
    operation: Operation::Log,
    core: NORMAL,
    quick: |x, grade| Some(Reduced::of_double(x).logarithm(E, grade)?.into()),
    quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
    close: |x, grade| Some(by_table(Number::single(x), grade.into())?.into()),
    edges: |outcome| edges(outcome, outcome.x, NORMAL),
    accurate: |x| Some(accurate(x, x.first().like(0.0))?.into()),
    catalogue: catalogue!("log"),
};

pub const METHODS: &[Method] = &[
    LOG,
    Method {
        operation: Operation::Log2,
        quick: |x, grade| Some(Reduced::of_double(x).logarithm(Two, grade)?.into()),
        close: |x, grade| in_base(Two, x, grade),
        accurate: |x| accurate_in_base(Two, x),
        catalogue: catalogue!("log2"),
        ..LOG
    },
    Method {
        operation: Operation::Log10,
        quick: |x, grade| Some(Reduced::of_double(x).logarithm(Ten, grade)?.into()),
        close: |x, grade| in_base(Ten, x, grade),
        accurate: |x| accurate_in_base(Ten, x),
        catalogue: catalogue!("log10"),
        ..LOG
    },
    Method {
        operation: Operation::Log1p,
        core: Interval::new(SCALABLE.low - 1.0, SCALABLE.high),
        quick: |x, grade| Some(log1p::formula(x, grade)?.into()),
        quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
        close: |x, grade| {
            let sum = Number::pair(ordered_sum(x.at_least(1.0), x.at_most(1.0)));
            let y = by_table(sum, Closeness { may_be_tiny: true, ..grade.into() })?;
            Some(Unrounded::from(y).then(move |y| y.with_sign_of(x)))
        },
        edges: |outcome| edges(outcome, outcome.x + 1.0, SCALABLE),
        accurate: |x| {
            Some(Precise::from(accurate_of_one_plus(x)?).hugging(x.first(), -x.first().abs()))
        },
        catalogue: catalogue!("log1p"),
    },
];

/// For the logarithm of `x`.
fn edges<'g>(outcome: Outcome<'g>, x: Double<'g>, core: Interval) -> Option<Edges<'g>> {
    let beyond = special_values(x, x, x.like(f64::NAN));
    outcome.edges(outside(x, core), Some(is_positive(x)), beyond)
}

#[derive(Clone, Copy)]
pub struct Closeness {
    pub terms: usize,
    /// Whether `r²/2` enters the sum unrounded.
    pub exact_square: bool,
    /// Whether the result may be as small as the argument's second word.
    pub may_be_tiny: bool,
}

impl From<Grade> for Closeness {
    fn from(grade: Grade) -> Self {
        let exact_square = grade == Grade::DoubleFirstPass;
        Self { terms: if exact_square { 7 } else { 5 }, exact_square, may_be_tiny: false }
    }
}

/// `m·v − 1`, where `v` has at most 10 bits and the result is exact.
fn shortfall<'g>(m: Double<'g>, v: Double<'g>) -> Double<'g> {
    if m.is_fused() {
        return m.mul_add(v, -1.0);
    }
    let upper: Double = (m.bits() & m.graph.integer(u64::MAX << 26)).as_float();
    (upper * v - 1.0) + (m - upper) * v
}

/// `log(x)` in two words, for a normal `x`. With a second word, `x` must be below 2^1022.
pub fn by_table(x: Number<f64>, closeness: Closeness) -> Option<Number<f64>> {
    const STEPS: f64 = 512.0;
    // A multiple of this and 42 bits of ln 2 have an exact sum.
    const GRID: f64 = power_of_two(-42);
    let (graph, [count, m, scale]) = (x.high.graph, split_double(x.high, FRAC_1_SQRT_2));
    let shifter = 1.5 * power_of_two(52) / STEPS;
    let shifted = m.like(1.0) / m + shifter;
    let (v, points) = (shifted - shifter, 362..725);
    let value = (STEPS / Real::X).apply(Operation::Log);
    let mut rows = graph.request(Request::Words { value, points: points.clone(), words: 2 })?;
    for row in &mut rows {
        let high = (row[0] / GRID).round() * GRID;
        *row = vec![high, (row[0] - high) + row[1]];
    }
    let of_v = graph.row(&rows, points.start.into(), shifted.bits());
    let per_count = Real::ln2() / -f64::from(EXPONENT_UNIT);
    let per_count = graph.split(per_count, &[42, 53], PartRounding::Nearest)?;
    let [whole, mut low] = [0, 1].map(|word| count.mul_add(per_count[word], of_v[word]));

    let mut r = shortfall(m, v);
    if let Some(mut r_low) = x.low.map(|word| word * (scale * v)) {
        if closeness.may_be_tiny {
            [r, r_low] = ordered_sum(r, r_low);
        }
        // It counts by `1 / (1 + r)`.
        let is_coarse = closeness.exact_square && !closeness.may_be_tiny;
        low = low + (-r_low).mul_add(if is_coarse { r - r * r } else { r }, r_low);
    }
    let series = Real::X.apply(Operation::Log1p);
    // Farther from 1, `r` is up to √2 times this, but the result is hundreds of times `r`.
    let series = Approximation::polynomial(series, Interval::within(0.001), closeness.terms);
    let p =
        graph.fit::<f64>(series.times_power(1).starting_with([1.0, -0.5]).in_units_of(Real::X))?;
    if !closeness.exact_square {
        let [high, lost] = ordered_sum(whole, r);
        return Some(Number::pair([high, (r * r).mul_add(horner(r, &p[1..]), low + lost)]));
    }
    let [leading, of_square] = mul_add_pair(r, r * -0.5, r);
    let [high, lost] = ordered_sum(whole, leading);
    Some(Number::pair([high, (r * r * r).mul_add(horner(r, &p[2..]), low + of_square + lost)]))
}

fn in_base(base: Base, x: Double, grade: Grade) -> Option<Unrounded> {
    let natural = by_table(Number::single(x), grade.into())?;
    let (high, slope) = (Number { low: None, ..natural }, natural.real(1.0 / base.ln())?);
    let product = high * slope;
    Some([product.high, natural.low?.mul_add(slope.high, product.low?)].into())
}

/// `log(x·2^exponent)` for a finite `x` above 0. Near 1, `x` needs a word more than the result.
pub fn accurate<'g>(x: Expansion<'g>, exponent: Double<'g>) -> Option<Expansion<'g>> {
    const STEPS: f64 = 256.0;
    let shift = x.first().less(power_of_two(-900)).select(exponent.like(200.0), 0.0);
    let shift = x.first().greater(power_of_two(900)).select(exponent.like(-200.0), shift);
    let x = x.map(|word| word * super::precise::power(shift));
    let [count, m, scale] = split_double(x.first(), FRAC_1_SQRT_2);
    let v = nearest_whole(m.like(STEPS) / m, 1.0, 0);
    let r = x.map(|word| word * scale).wider(1).mul_add(x.of(v.value / STEPS), x.like(-1.0));
    let r = r.normalised().cut_to(x.bits);

    let tail = r * r * r.taylor(0.71 / STEPS, |n| alternating(n, -f64::from(n + 2)));
    let of_v = x.tabulated((STEPS / Real::X).apply(Operation::Log), 181..363, v.low_bits)?;
    let k = count.mul_add(-1.0 / f64::from(EXPONENT_UNIT), exponent - shift);
    Some(r.wider(1) + tail + x.of(k).mul_add(x.real(Real::ln2())?, of_v))
}

pub fn accurate_of_one_plus(w: Expansion) -> Option<Expansion> {
    let sum = (w.wider(1) + w.like(1.0)).normalised();
    accurate(Expansion::new(sum.words(), w.bits), w.first().like(0.0))
}

/// A power of the base has a whole logarithm.
fn accurate_in_base(base: Base, x: Expansion) -> Option<Precise> {
    let y = x.real(1.0 / base.ln())? * accurate(x, x.first().like(0.0))?.cut_to(x.bits);
    Some(Precise::from(y).settled(y.first().graph.constant(true)))
}
