//! `asinh`, `acosh` and `atanh`, as logarithms.
//!
//! The close formulas form the logarithm's argument in two words. Near 1 that is good to 2^-104, so
//! an odd function takes a tiny `x` for its own value.

use super::edges::{is_finite, outside};
use super::logarithm::{accurate, accurate_of_one_plus, by_table};
use super::{Double, Method, Precise, UP_TO_HIGH, UP_TO_MEDIUM, Unrounded, catalogue};
use crate::parts::expansion::Expansion;
use crate::parts::words::{Number, exact_product, ordered_sum, remainder};
use crate::recipes::{Grade, acosh, asinh, atanh};
use crate::{Interval, Operation, power_of_two};

/// Up to here, `x²` is finite.
const LARGEST: f64 = power_of_two(490);
const BELOW_ONE: Interval = Interval::within(1f64.next_down());

pub const METHODS: &[Method] = &[
    Method {
        operation: Operation::Asinh,
        core: Interval::within(LARGEST),
        quick: |x, grade| Some(asinh::formula(x, grade)?.into()),
        quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
        close: |x, grade| {
            let [square, lost] = exact_product(x, x);
            let [high, low] = ordered_sum(square.at_least(1.0), square.at_most(1.0));
            let [root, root_low] = sqrt([high, low + lost]);
            let [high, low] = ordered_sum(root, x.abs());
            Some(odd_logarithm(x, 1.0, Number::pair([high, low + root_low]), grade)?.signed_as(x))
        },
        edges: |outcome| {
            let x = outcome.x;
            outcome.edges(outside(x, Interval::within(LARGEST)), Some(is_finite(x)), x)
        },
        accurate: |x| {
            let y = by_excess(x, |a| {
                let one = a.like(1.0);
                a + a * a / (a.mul_add(a, one).sqrt() + one)
            });
            Some(y?.signed_as(x.first()).hugging(x.first(), -x.first()))
        },
        catalogue: catalogue!("asinh"),
    },
    Method {
        operation: Operation::Acosh,
        core: Interval::new(1.0, LARGEST),
        quick: |x, grade| Some(acosh::formula(x, grade)?.into()),
        quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
        close: |x, grade| {
            let [square, lost] = exact_product(x, x);
            let [high, low] = ordered_sum(square, x.like(-1.0));
            let [root, root_low] = sqrt(ordered_sum(high, low + lost));
            let [high, low] = ordered_sum(x, root);
            Some(by_table(Number::pair([high, low + root_low]), grade.into())?.into())
        },
        edges: |outcome| {
            let x = outcome.x;
            let (ordinary, beyond) =
                (x.greater(1.0) & x.less(f64::INFINITY), x.less(1.0).select(x.like(f64::NAN), x));
            outcome.edges(outside(x, Interval::new(1.0, LARGEST)), Some(ordinary), beyond)
        },
        accurate: |x| {
            by_excess(x, |x| x - x.like(1.0) + x.mul_add(x, x.like(-1.0)).normalised().sqrt())
        },
        catalogue: catalogue!("acosh"),
    },
    Method {
        operation: Operation::Atanh,
        core: BELOW_ONE,
        quick: |x, grade| Some(atanh::formula(x, grade)?.into()),
        quick_grades: [UP_TO_HIGH, UP_TO_MEDIUM],
        close: |x, grade| {
            let [above, below] =
                [x.abs(), -x.abs()].map(|a| Number::pair(ordered_sum(x.like(1.0), a)));
            Some(odd_logarithm(x, 2.0, above / below, grade)?.then(move |y| atanh::halved(x, y)))
        },
        edges: |outcome| {
            let x = outcome.x;
            let beyond = x.abs().equals(1.0).select(x * f64::INFINITY, f64::NAN);
            outcome.edges(outside(x, BELOW_ONE), None, beyond)
        },
        accurate: |x| {
            let a = x.map(Double::abs);
            let value = accurate_of_one_plus(a.map(|a| a + a) / (a.like(1.0) - a))?;
            let y = Precise { value, exponent: x.first().like(-1.0) };
            Some(y.signed_as(x.first()).hugging(x.first(), x.first()))
        },
        catalogue: catalogue!("atanh"),
    },
];

/// The root of a number in two words, which may be 0.
pub fn sqrt([high, low]: [Double; 2]) -> [Double; 2] {
    let root = high.sqrt();
    let shortfall = remainder(high, root, root);
    let shortfall = if low.is(0.0) { shortfall } else { shortfall + low };
    [root, shortfall / root.mul_add(2.0, f64::MIN_POSITIVE)]
}

/// `log(argument)`, which is `slope·|x|` near 0.
fn odd_logarithm<'g>(
    x: Double<'g>,
    slope: f64,
    argument: Number<'g, f64>,
    grade: Grade,
) -> Option<Unrounded<'g>> {
    let line = Number::pair([if slope == 1.0 { x.abs() } else { x.abs() * slope }, x.like(0.0)]);
    let is_tiny = x.abs().less(power_of_two(-33));
    Some(Number::select(is_tiny, line, by_table(argument, grade.into())?).into())
}

/// `log(1 + excess(|x|))`, which is `log(2|x|)` far out.
fn by_excess<'g>(
    x: Expansion<'g>,
    excess: impl Fn(Expansion<'g>) -> Expansion<'g>,
) -> Option<Precise<'g>> {
    let (a, is_huge) = (x.map(Double::abs), x.first().abs().greater(power_of_two(100)));
    let sum = (excess(a).wider(1) + x.like(1.0)).normalised();
    let argument = Expansion::select(is_huge, a, Expansion::new(sum.words(), x.bits));
    Some(accurate(argument, is_huge.select(x.first().like(1.0), 0.0))?.into())
}
