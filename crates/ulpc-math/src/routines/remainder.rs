//! C's `fmod`, in a fixed number of steps.
//!
//! With `x = a·2^(e + d)` and `y = m·2^e` for integers `a` and `m`, the remainder is
//! `(a·2^d mod m)·2^e`. Repeated squaring finds `2^d mod m`, where long division would loop.

use super::encoding::{Direction, Unpacked};
use crate::Format;
use crate::contract::Rounding;
use crate::graph::Value;

/// `x` and `y` hold values of `format`, which limits how far apart their exponents are.
pub fn remainder<'g>(x: Value<'g, f64>, y: Value<'g, f64>, format: Format) -> Value<'g, f64> {
    let graph = x.graph;
    let (dividend, divisor) = (x.unpack().normalised(52), y.unpack().normalised(52));
    let modulus = divisor.significand;
    let inverse = graph.float::<f64>(1.0) / modulus.to::<f64>();
    // An estimated quotient is off by a few units, so the difference fits 64 bits although the
    // products wrap. A second quotient leaves less than the modulus, of either sign.
    let product = |a: Value<'g, u64>, b: Value<'g, u64>| {
        let near = a * b - (a.to::<f64>() * b.to::<f64>() * inverse).to::<u64>() * modulus;
        near - (near.to::<f64>() * inverse).to::<u64>() * modulus
    };

    let widest_gap = 2 * format.layout().bias as u32 + format.precision();
    let squarings = (0..).find(|squarings| widest_gap >> squarings < 52).unwrap_or(0);
    let gap = (dividend.exponent - divisor.exponent).at_least(0).at_most(widest_gap);
    let first = graph.constant(1u64).shift_left_by(gap >> squarings);
    let power = (0..squarings)
        .rev()
        .fold(first, |power, bit| product(power, power.shift_left_by((gap >> bit) & 1)));

    let rest = product(power, dividend.significand);
    let rest = rest.less(0).select(rest + modulus, rest);
    let rest = rest.less(modulus).select(rest, rest - modulus);
    let no = graph.constant(false);
    let result = Unpacked {
        negative: dividend.negative,
        significand: rest,
        infinite: no,
        nan: no,
        ..divisor
    };
    let result =
        result.normalised(60).round(Format::F64, Direction::Fixed(Rounding::Nearest), false);

    let defined = x.abs().less(f64::INFINITY) & y.abs().greater(0.0);
    defined.select(x.abs().less(y.abs()).select(x, result.as_float()), graph.float(f64::NAN))
}
