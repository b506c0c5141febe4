//! `exp(x) − 1 = t·expm1(r) + (t − 1)`, where `x = k·ln 2 + r` and `t = 2^k`.

use super::{Grade, Method, Recipe, Symmetry};
use crate::graph::{Float, Value};
use crate::parts::exponential::{Base::E, REACH, with_exponent};
use crate::parts::guard::Tails;
use crate::parts::polynomial::horner;
use crate::parts::reduction::subtract_multiple;
use crate::parts::stand_in::{hugging_line, with_limits};
use crate::parts::words::{mul_add_pair, ordered_sum};
use crate::real::Real;
use crate::request::Approximation;
use crate::{Interval, Operation};

pub const RECIPE: Recipe = Recipe {
    operation: Operation::Expm1,
    symmetry: Symmetry::None,
    range: Interval::new(-1.0, f64::INFINITY),
    accurate: |x| {
        let y = formula(x.at_least(-25.0).at_most(100.0), Grade::Accurate)?;
        Some(with_limits(x, hugging_line(x, y, 1.0, 1.0), [-1.0, f64::INFINITY]))
    },
    method: Method {
        core: TAILS.served,
        good_bits: 37,
        wide: formula,
        guard: |x, core| TAILS.guard(x, [x.like(-1.0), x + f64::INFINITY], core),
    },
    ladder: |method| method.ladder_with(in_two_words, formula),
    catalogue: include_str!("../../catalogue/expm1.toml"),
};

/// The core serves where `t` is normal.
const TAILS: Tails = Tails::new([-87.0; 2], [88.3, 88.73]);

/// Q, where `expm1(r) ≈ r + r²·Q(r)`.
pub(super) fn beyond_r<T: Float>(r: Value<T>, grade: Grade) -> Option<Value<T>> {
    let (value, terms) =
        (Real::X.apply(Operation::Expm1), grade.pick([4, 6, 7, 7, 9, 12, 7, 11, 12]));
    let approximation = Approximation::polynomial(value, Interval::within(REACH), terms);
    Some(horner(r, &r.graph.fit::<T>(approximation.times_power(1).starting_with([1.0]))?[1..]))
}

pub(super) fn formula<T: Float>(x: Value<T>, grade: Grade) -> Option<Value<T>> {
    let (k, ln2) = E.reduce(x, (1, T::FORMAT.layout().bias as u32), grade)?;
    let (r, t) = (subtract_multiple(x, k.value, &ln2), with_exponent::<T>(k.low_bits));
    // Adding +0, and negating `1 − t`, make every term −0 for an `x` of −0.
    let of_r = r.mul_add(r.mul_add(beyond_r(r, grade)?, 0.0), r);
    Some(t.mul_add(of_r, -(x.like(1.0) - t)))
}

fn in_two_words(x: Value<f32>, grade: Grade) -> Option<Value<f32>> {
    let (k, ln2) = E.reduce(x, (1, 127), grade)?;
    let (r_high, r_low) = (subtract_multiple(x, k.value, &ln2[..1]), k.value * -ln2[1]);
    let (r, t) = (r_high + r_low, with_exponent::<f32>(k.low_bits));
    let tail = (r * r).mul_add(beyond_r(r, grade)?, r_low);
    // Where `t` is tiny the sum is out of order, and loses only what the result cannot hold.
    let [base, lost] = ordered_sum(t, x.like(-1.0));
    let [high, low] = mul_add_pair(t, r_high, base);
    Some((high + t.mul_add(tail, low + lost)).with_sign_of(x))
}
