//! `asin`, `acos`, `atan` and `atan2`.
//!
//! The close formulas reflect an angle from a table of polynomials: the arcsine up to ½, or the
//! arctangent up to 1. The accurate ones are all the angle of a point.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use super::area::sqrt;
use super::edges::{Edges, Outcome, is_positive, outside};
use super::precise::{power, unpacked};
use super::{
    Double, EVERY_VALUE, Method, Precise, UP_TO_HIGH, UP_TO_MEDIUM, Unrounded, catalogue, for_pairs,
};
use crate::graph::Value;
use crate::parts::arcsine::{is_beyond_half, sine, with_rest_of_pi};
use crate::parts::expansion::{Expansion, alternating};
use crate::parts::reduction::nearest_whole;
use crate::parts::words::{Number, ordered_sum, remainder};
use crate::real::Real;
use crate::recipes::{Grade, acos, asin, atan, atan2};
use crate::request::Cut;
use crate::{Interval, Operation, power_of_two};

const ASIN: Method = Method {
    operation: Operation::Asin,
    core: EVERY_VALUE,
    quick: |x, grade| match grade.is_low() {
        false => Some(asin::by_halves(x, grade)?.into()),
        true => Some(asin::formula(x, grade)?.into()),
    },
    quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
    close: |x, grade| Some(reflected(arcsine(x, grade)?, asin::reflection(x))?.signed_as(x)),
    edges: |_| None,
    accurate: |x| {
        let y = angle([x.map(Double::abs), other_side(x)], x.first().graph.constant(false))?;
        Some(Precise::from(y).signed_as(x.first()).hugging(x.first(), x.first()))
    },
    catalogue: catalogue!("asin"),
};

pub const METHODS: &[Method] = &[
    ASIN,
    Method {
        operation: Operation::Acos,
        quick: |x, grade| match grade.is_low() {
            false => Some(acos::by_halves(x, grade)?.into()),
            true => Some(acos::formula(x, grade)?.into()),
        },
        close: |x, grade| reflected(arcsine(x, grade)?, acos::reflection(x)),
        accurate: |x| Some(angle([other_side(x), x.map(Double::abs)], x.first().less(0.0))?.into()),
        catalogue: catalogue!("acos"),
        ..ASIN
    },
    Method {
        operation: Operation::Atan,
        quick: |x, grade| match grade.is_low() {
            true => Some(atan::by_reciprocal(x, grade)?.into()),
            false => Some(atan::closely(x, grade)?.into()),
        },
        close: |x, grade| {
            let (a, is_steep) = (x.abs().at_most(FAR), x.abs().greater(1.0));
            let reflection =
                [is_steep.select(x.like(FRAC_PI_2), 0.0), is_steep.select(x.like(-1.0), 1.0)];
            Some(
                reflected(arctangent([a.at_most(1.0), a.at_least(1.0)], grade)?, reflection)?
                    .signed_as(x),
            )
        },
        accurate: |x| {
            let point = [x.map(|x| x.abs().at_most(FAR)), x.like(1.0)];
            let y = angle(point, x.first().graph.constant(false))?;
            Some(Precise::from(y).signed_as(x.first()).hugging(x.first(), -x.first()))
        },
        catalogue: catalogue!("atan"),
        ..ASIN
    },
    Method {
        operation: Operation::Atan2,
        quick: |y, grade| {
            let angle = match grade.is_low() {
                true => atan2::by_octants(y, in_order(y), grade)?,
                false => atan2::closely(y, grade)?,
            };
            Some(Unrounded::from(angle).watching(y.abs() + second(y).abs()))
        },
        close: |y, grade| Some(reflected(arctangent(in_order(y), grade)?, octant(y))?.signed_as(y)),
        edges,
        accurate: |y| of_any_point(for_pairs(y)),
        catalogue: catalogue!("atan2"),
        ..ASIN
    },
];

/// From here on, the arctangent rounds as it does here.
const FAR: f64 = power_of_two(200);
/// The magnitudes whose ratio and its remainder are normal. A quick formula minds only their sum.
const SERVED: Interval = Interval::new(power_of_two(-400), power_of_two(400));

fn terms(grade: Grade) -> [usize; 2] {
    if grade.is_high() { [2, 7] } else { [2, 9] }
}

fn arcsine(x: Double, grade: Grade) -> Option<Number<f64>> {
    let ([s, _], half_rest) = (sine(x), x.abs().mul_add(-0.5, 0.5));
    let low = is_beyond_half(x).select(sqrt([half_rest, x.like(0.0)])[1], 0.0);
    let cut = Cut::Even { per_unit: 128, top: 0.5 };
    Some(cut.of(Real::X.apply(Operation::Asin), terms(grade), s)?.value_beyond(low))
}

fn arctangent([smaller, larger]: [Double; 2], grade: Grade) -> Option<Number<f64>> {
    let ratio = smaller / larger;
    let low = remainder(smaller, ratio, larger) / larger;
    let cut = Cut::Even { per_unit: 128, top: 1.0 };
    Some(cut.of(Real::X.apply(Operation::Atan), terms(grade), ratio)?.value_beyond(low))
}

/// `c + m·angle`, where `c` is 0, or π or its half, rounded, and `m` is a signed power of two.
fn reflected<'g>(angle: Number<'g, f64>, [c, m]: [Double<'g>; 2]) -> Option<Unrounded<'g>> {
    let [high, low] = ordered_sum(c, m * angle.high);
    Some([high, m.mul_add(angle.low?, with_rest_of_pi(c, low)?)].into())
}

fn second(y: Double) -> Double {
    y.graph.argument(1)
}

/// The smaller and the larger magnitude.
fn in_order(y: Double) -> [Double; 2] {
    [y.abs().at_most(second(y).abs()), second(y).abs().at_least(y.abs())]
}

/// The `c` and `m` that reflect an angle of the first octant into that of the point.
fn octant(y: Double) -> [Double; 2] {
    let (x, is_steep) = (second(y), y.abs().greater(second(y).abs()));
    let c = is_steep.select(y.like(FRAC_PI_2), x.if_negative(PI));
    [c, is_steep.select(y.like(-1.0), 1.0).flip_sign(x.sign())]
}

/// On an axis or at infinity, the angle is a multiple of π/4, which a direction must round.
fn edges(outcome: Outcome) -> Option<Edges> {
    let (y, x) = (outcome.x, second(outcome.x));
    let is_diagonal = y.abs().equals(f64::INFINITY) & x.abs().equals(f64::INFINITY);
    let [c, m] = octant(y);
    let angle = is_diagonal.select(m.mul_add(FRAC_PI_4, c), c).flip_sign(y.sign());
    let is_nan = x.is_nan() | y.is_nan();
    let ordinary =
        if outcome.directed { !is_nan } else { is_positive(y.abs()) & is_positive(x.abs()) };
    let outside = match outcome.watched {
        Some(sum) => outside(sum, Interval::new(power_of_two(-900), power_of_two(1000))),
        None => outside(y.abs(), SERVED) | outside(x.abs(), SERVED),
    };
    outcome.edges(outside, Some(ordinary), is_nan.select(x + y, angle))
}

/// `√(1 − x²)`.
fn other_side(x: Expansion) -> Expansion {
    (-x).mul_add(x, x.like(1.0)).normalised().sqrt()
}

/// The angle of `(x, y)`, which are magnitudes, or of its mirror image. Turning the point back by
/// `atan(j/64)` leaves a ratio below 2^-7.
fn angle<'g>([y, x]: [Expansion<'g>; 2], mirrored: Value<'g, bool>) -> Option<Expansion<'g>> {
    const STEPS: f64 = 64.0;
    let is_steep = y.first().greater(x.first());
    let [smaller, larger] = [[x, y], [y, x]].map(|[a, b]| Expansion::select(is_steep, a, b));
    let j = nearest_whole(smaller.first() / larger.first(), STEPS, 0);
    let slope = y.of(j.value * (1.0 / STEPS));
    let r = (-slope).mul_add(larger, smaller) / slope.mul_add(smaller, larger);
    let series = (r * r).taylor((0.51 / STEPS).powi(2), |n| alternating(n, -f64::from(2 * n + 3)));
    let of_slope = y.tabulated((Real::X / STEPS).apply(Operation::Atan), 0..65, j.low_bits)?;
    let in_octant = r.wider(1) + r * (r * r) * series + of_slope;

    let quarters = is_steep.select(j.value.like(1.0), mirrored.select(j.value.like(2.0), 0.0));
    let sign = (is_steep ^ mirrored).select(j.value.like(-1.0), 1.0);
    Some(in_octant.map(|word| word * sign) + y.real(Real::Pi / 2.0)?.map(|word| word * quarters))
}

/// The coordinates are scaled to be near 1. Their ratio stops at 2^-220, and if the angle is that
/// small, the rest of the ratio goes to its exponent.
fn of_any_point(y: Expansion) -> Option<Precise> {
    let sides = [y.first(), second(y.first())];
    let [[y_exponent, y_part], [x_exponent, x_part]] = sides.map(unpacked);
    let [y_is_far, x_is_far] = sides.map(|side| side.abs().equals(f64::INFINITY));
    let gap = y_exponent - x_exponent;
    let kept = gap.clamp_magnitude(220.0);
    let is_level = sides[0].equals(0.0) | x_is_far & !y_is_far;
    let is_upright = (sides[1].equals(0.0) | y_is_far & !x_is_far) & !is_level;
    let point = [
        is_level.select(gap.like(0.0), y_part * power(kept)),
        is_upright.select(gap.like(0.0), x_part),
    ];
    let mirrored = sides[1].bits().less(0);
    let exponent = (!mirrored & !is_upright).select((gap - kept).at_most(0.0), 0.0);
    Some(
        Precise { value: angle(point.map(|side| y.of(side)), mirrored)?, exponent }
            .signed_as(sides[0]),
    )
}
