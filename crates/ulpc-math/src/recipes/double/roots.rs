//! `cbrt`, `rsqrt` and `hypot`.
//!
//! The first two start as in [`crate::parts::roots`]. Their close formulas cut that result to 26
//! bits, so that its square is exact, and correct it from its exact shortfall.

use super::area::sqrt;
use super::edges::{Edges, Outcome, is_positive, outside};
use super::precise::{nearest_boundary, power, unpacked, whole_part};
use super::{Double, EVERY_VALUE, Method, ONLY_LOW, Precise, catalogue};
use crate::parts::expansion::Expansion;
use crate::parts::polynomial::horner;
use crate::parts::reduction::unit_spacing;
use crate::parts::roots::corrected;
use crate::parts::words::{exact_product, exact_sum, remainder};
use crate::real::Real;
use crate::recipes::Grade::{self, DoubleHigh, DoubleMedium};
use crate::recipes::hypot::{self, or_infinity, sum_of_squares};
use crate::{Interval, Operation, power_of_two};

/// Where a shortfall is normal.
const SERVED: Interval = Interval::new(power_of_two(-900), power_of_two(960));

pub const METHODS: &[Method] = &[
    Method {
        operation: Operation::Cbrt,
        core: SERVED,
        quick: |x, grade| Some(rough_cbrt(x, grade)?.into()),
        quick_grades: [ONLY_LOW; 2],
        close: |x, grade| Some(cbrt(x, grade)?.into()),
        edges: |outcome| {
            let x = outcome.x;
            outcome.edges(outside(x.abs(), SERVED), Some(is_positive(x.abs())), x)
        },
        accurate: accurate_cbrt,
        catalogue: catalogue!("cbrt"),
    },
    Method {
        operation: Operation::Rsqrt,
        core: SERVED,
        quick: |x, grade| Some(rough_rsqrt(x, grade)?.into()),
        quick_grades: [ONLY_LOW; 2],
        close: |x, grade| Some(rsqrt(x, grade)?.into()),
        edges: |outcome| {
            // This swaps each zero with the infinity of its sign.
            let x = outcome.x;
            let swapped = (x.bits() ^ x.like(f64::INFINITY).bits()).as_float();
            let beyond = (x.less(0.0) | x.is_nan()).select(x.like(f64::NAN), swapped);
            outcome.edges(outside(x, SERVED), Some(is_positive(x)), beyond)
        },
        accurate: accurate_rsqrt,
        catalogue: catalogue!("rsqrt"),
    },
    Method {
        operation: Operation::Hypot,
        core: EVERY_VALUE,
        quick: |x, grade| match grade {
            DoubleHigh => Some(hypot::corrected(x).into()),
            _ => Some(sum_of_squares(x).sqrt().into()),
        },
        quick_grades: [&[DoubleMedium, DoubleHigh], &[DoubleMedium]],
        close: |x, _| {
            let [xx, yy] = [x, x.graph.argument(1)].map(|side| exact_product(side, side));
            let [sum, lost] = exact_sum(xx[0], yy[0]);
            Some(sqrt([sum, lost + (xx[1] + yy[1])]).into())
        },
        edges: hypot_edges,
        accurate: accurate_hypot,
        catalogue: catalogue!("hypot"),
    },
];

fn shortened(x: Double) -> Double {
    (x.bits() & x.graph.integer(u64::MAX << 27)).as_float()
}

/// `c·(1 − e)^(−⅔)`, where `c = x·y²`. The low grade needs the guess `y` right at 1, where it is
/// least. For the others it is lowered, to centre its error.
fn rough_cbrt(x: Double, grade: Grade) -> Option<Double> {
    let (lowered, reach) = match grade.is_low() {
        true => (0.0, Interval::new(-0.27, 0.003)),
        false => (70.0, Interval::within(0.106)),
    };
    // The high word becomes the last places of a float, and a third of it those of the guess.
    let unit = unit_spacing::<f64>();
    let high_word = ((x.abs().bits() >> 32) | x.like(unit).bits()).as_float::<f64>();
    let (slope, one) = (1.0 / 3072.0, f64::from((1f64.to_bits() >> 32) as u32));
    let offset = unit + one / 1024.0 + ((unit + one) * slope).round() - lowered;
    let y = (high_word.mul_add(-slope, offset).bits() << 42).as_float::<f64>();
    let (c, terms) = (x * (y * y), grade.pick_double([7, 0, 5, 6]));
    corrected(c, (-c.abs()).mul_add(y, 1.0), Real::from(-2.0) / 3.0, (reach, terms), None)
}

/// A step of Halley's method triples the bits.
fn cbrt(x: Double, grade: Grade) -> Option<[Double; 2]> {
    let c = shortened(rough_cbrt(x, grade)?);
    let shortfall = remainder(x, c * c, c);
    Some([c, c * (shortfall / shortfall.mul_add(-2.0, x * 3.0))])
}

fn rough_rsqrt(x: Double, grade: Grade) -> Option<Double> {
    // The guess is right at each power of 4, and up to 9% high between.
    let y = (x.graph.integer::<u64>(1f64.to_bits() / 2 * 3) - (x.bits() >> 1)).as_float::<f64>();
    let plan = (Interval::new(-0.1852, 0.0), grade.pick_double([6, 0, 4, 5]));
    corrected(y, (-(x * y)).mul_add(y, 1.0), Real::from(-0.5), plan, None)
}

fn rsqrt(x: Double, grade: Grade) -> Option<[Double; 2]> {
    let y = shortened(rough_rsqrt(x, grade)?);
    let e = remainder(x.like(1.0), x, y * y);
    Some([y, (y * e) * horner(e, &[0.5, 0.375, 0.3125])])
}

/// `m` from 1 to `2^degree` and a whole `k`, where `|x| = m·2^(degree·k)`.
fn scaled(x: Expansion, degree: f64) -> (Expansion, Double) {
    let [exponent, part] = unpacked(x.first());
    let k = whole_part(exponent, degree);
    (x.of(part * power(k.mul_add(-degree, exponent))), k)
}

fn accurate_cbrt(x: Expansion) -> Option<Precise> {
    let (m, exponent) = scaled(x, 3.0);
    let [high, low] = cbrt(m.first(), DoubleHigh)?;
    let y = high + low;
    let value = m.of(y).refined(y / (m.first() * 3.0), |y| (-(y * y)).mul_add(y, m));
    Some(Precise { value, exponent }.settled(y.graph.constant(true)).signed_as(x.first()))
}

/// Only a power of 4 has an exact result, and for that every step is exact.
fn accurate_rsqrt(x: Expansion) -> Option<Precise> {
    let (m, k) = scaled(x, 2.0);
    Some(Precise { value: m.like(1.0) / m.sqrt(), exponent: -k })
}

fn hypot_edges(outcome: Outcome) -> Option<Edges> {
    let (x, y) = (outcome.x, outcome.x.graph.argument::<f64>(1));
    let sum = sum_of_squares(x);
    let ordinary = is_positive(x.abs().at_least(y.abs())) & !sum.is_nan();
    outcome.edges(outside(sum, SERVED), Some(ordinary), or_infinity([x, y], sum))
}

/// The nearest point at which rounding may change, and the exact sign of what is left. A side that
/// is negligible beside the other is raised to where it still is.
fn accurate_hypot(x: Expansion) -> Option<Precise> {
    let [a, b] = [x.first().abs(), x.first().graph.argument::<f64>(1).abs()];
    let [[exponent, larger], [lower, part]] = [a.at_least(b), a.at_most(b)].map(unpacked);
    let smaller = part * power((lower - exponent).at_least(-60.0));
    let smaller = a.at_most(b).equals(0.0).select(a.like(0.0), smaller);
    // Four words hold the squares, and five what is left of them.
    let [larger, smaller] = [larger, smaller].map(|side| Expansion::new(&[side], 250));
    let sum = larger.mul_add(larger, smaller * smaller);
    let ([root, step], _) = nearest_boundary(sum.cut_to(100).sqrt());
    let boundary = Expansion::new(&[root, step], 250);
    let left = (-boundary).mul_add(boundary, sum).rounded() / (root + root);
    Some(Precise { value: Expansion::new(&[root, step, left], x.bits), exponent })
}
