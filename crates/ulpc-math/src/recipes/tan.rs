//! `tan(x)`, which is `tan(r)` or `−1 / tan(r)`, where `x = k·π/2 + r`.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4, FRAC_PI_8};

use super::{EVERY_VALUE, Grade, Method, Recipe, Symmetry, double};
use crate::graph::{Float, Value};
use crate::parts::polynomial::horner;
use crate::parts::reduction::{nearest_whole, subtract_in_two_words, subtract_multiple};
use crate::parts::sinusoid::{OVERSHOOT, Phase, guard};
use crate::parts::stand_in::{Side, hugging_argument};
use crate::parts::words::{Number, mul_add_pair};
use crate::real::Real;
use crate::request::{Approximation, PartRounding, Request};
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Tan,
    symmetry: Symmetry::Odd,
    range: EVERY_VALUE,
    accurate: |x| {
        let y = Phase::Sine.accurate(x)? / Phase::Cosine.accurate(x)?;
        Some(hugging_argument(x, y, Side::AwayFromZero))
    },
    method: Method {
        core: Interval::within(LIMIT),
        good_bits: 34,
        wide: formula,
        guard: |x, core| guard(x, LIMIT, core),
    },
    ladder: |method| method.ladder_with(by_eighth_turns, formula),
    catalogue: include_str!("../../catalogue/tan.toml"),
};

const LIMIT: f64 = 4096.0;

/// A rational function, which turns over for an odd `k` at no cost.
pub(super) fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let parts: &[u32] = match (grade, x.is_fused()) {
        (Grade::Low, true) => &[24, 24],
        (Grade::Low, false) => &[12, 12, 24],
        (Grade::Medium, true) => &[24, 24, 24],
        (Grade::Medium, false) => &[12, 12, 12, 24],
        (Grade::DoubleLow | Grade::DoubleMedium, fused) => double::parts_of_pi(grade, fused),
        _ => &[40, 53],
    };
    let k = nearest_whole(x, FRAC_2_PI, 0);
    let quarter = x.graph.split(Real::Pi / 2.0, parts, PartRounding::TowardZero)?;
    let r = subtract_multiple(x, k.value, &quarter);

    let (terms, degree) =
        grade.pick([(2, 1), (2, 2), (0, 0), (3, 2), (3, 2), (0, 0), (3, 2), (4, 3)]);
    let tangent = Approximation::odd(Real::X.apply(Operation::Tan), FRAC_PI_4 * OVERSHOOT, terms);
    let tangent = tangent.starting_with([1.0]).over_degree(degree);
    let rows = x.graph.request(Request::Approximation(tangent, T::FORMAT))?;
    let square = r * r;
    // Adding +0 makes the cube of −0 a +0. The polynomial is negative, so the sum stays −0.
    let above = r.mul_add(square, 0.0).mul_add(horner(square, &rows[0][1..]), r);
    let below = horner(square, &rows[1]);

    let parity = k.low_bits << (T::TYPE.bits() - 1);
    let odd = parity.less(0);
    Some((odd.select(below, above) / odd.select(above, below)).flip_sign(parity))
}

/// `|x| = k·π/4 + r` and `tan(|x|) = (a + b·t) / (b − a·t)`, where `t = tan(r)` and `a/b` is the
/// tangent of `k·π/4`. So short an `r` leaves `t − r` small enough for one word.
fn by_eighth_turns(x: Value<f32>, _: Grade) -> Option<Value<f32>> {
    let graph = x.graph;
    let k = nearest_whole(x.abs(), 2.0 * FRAC_2_PI, 0);
    let eighth = graph.split(Real::Pi / 4.0, &[24, 11, 24], PartRounding::Nearest)?;
    let [high, low] = subtract_in_two_words(x.abs(), k.value, &eighth);
    let r = high + low;
    let tangent = Approximation::odd(Real::X.apply(Operation::Tan), FRAC_PI_8 * OVERSHOOT, 5);
    let p = graph.fit::<f32>(tangent.starting_with([1.0]))?;
    let tail = (r * (r * r)).mul_add(horner(r * r, &p[1..]), low);

    let [a, b] = [[0.0, 1.0, 1.0, 1.0], [1.0, 1.0, 0.0, -1.0]]
        .map(|table| graph.lookup::<f32>(table.into_iter(), k.low_bits));
    let [above, below] = [(b, a), (-a, b)].map(|(slope, base)| {
        let [sum, lost] = mul_add_pair(slope, high, base);
        Number::pair([sum, slope.mul_add(tail, lost)])
    });
    Some((above / below).rounded().flip_sign(x.sign()))
}
