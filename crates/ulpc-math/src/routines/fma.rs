//! An f64 fused multiply-add in integer arithmetic, for any direction and any target.

use super::encoding::{Direction, Unpacked};
use crate::Format;
use crate::contract::Rounding;
use crate::graph::Value;

type Word<'g> = Value<'g, u64>;

/// A 128-bit integer.
#[derive(Clone, Copy)]
struct Wide<'g> {
    high: Word<'g>,
    low: Word<'g>,
}

pub fn in_integers<'g>(
    a: Value<'g, f64>,
    b: Value<'g, f64>,
    c: Value<'g, f64>,
    rounding: Rounding,
) -> Value<'g, f64> {
    let graph = a.graph;
    // The product and the addend both have their unit at bit 124, which leaves room for carries.
    // Each ends in at least 20 zeros, so the short shifts after which they can cancel are exact.
    let (left, right, addend) =
        (a.unpack().normalised(62), b.unpack().normalised(62), c.unpack().normalised(60));
    let product = Wide::product(left.significand, right.significand);
    let (product_exponent, product_negative) =
        (left.exponent + right.exponent, left.negative ^ right.negative);
    let exponent = product_exponent.at_least(addend.exponent);
    let product = product.shifted_right(exponent - product_exponent);
    let aligned = Wide { high: addend.significand, low: graph.constant(0) }
        .shifted_right(exponent - addend.exponent);

    let opposed = product_negative ^ addend.negative;
    let sum = product.plus(aligned.negated_if(opposed));
    let reversed = sum.high.less(0);
    let sum = sum.negated_if(reversed);

    // Keep the leading 61 bits, the lowest of which records any that are lost.
    let empty_high = sum.high.equals(0);
    let zeros = empty_high.select(sum.low.leading_zeros() + 64, sum.high.leading_zeros());
    let lost = (graph.constant(67u64) - zeros).at_least(0);
    let significand = sum.shifted_right(lost).low;
    let cancelled = opposed & significand.equals(0);
    let negative =
        cancelled.select(graph.constant(rounding == Rounding::Down), product_negative ^ reversed);
    let no = graph.constant(false);
    let exact = Unpacked {
        negative,
        exponent: exponent + lost - 64,
        significand,
        infinite: no,
        nan: no,
        ..addend
    };
    let finite =
        exact.normalised(60).round(Format::F64, Direction::Fixed(rounding), false).as_float();

    // An infinite addend wins over a product that only overflows.
    let is_finite = |x: Value<'g, f64>| x.abs().less(f64::INFINITY);
    (is_finite(a) & is_finite(b)).select(is_finite(c).select(finite, c), a * b + c)
}

impl<'g> Wide<'g> {
    /// Both factors must be below 2^63.
    fn product(a: Word<'g>, b: Word<'g>) -> Self {
        let ([a_low, a_high], [b_low, b_high]) = ([a & u32::MAX, a >> 32], [b & u32::MAX, b >> 32]);
        let middle = a_low * b_high + a_high * b_low;
        Self { high: a_high * b_high, low: a_low * b_low }
            .plus(Self { high: middle >> 32, low: middle << 32 })
    }

    fn plus(self, other: Self) -> Self {
        let low = self.low + other.low;
        Self { high: self.high + other.high + low.less_unsigned(self.low).count(), low }
    }

    fn negated_if(self, condition: Value<'g, bool>) -> Self {
        let (graph, one) = (condition.graph, condition.count::<u64>());
        let ones = graph.constant(0u64) - one;
        Self { high: self.high ^ ones, low: self.low ^ ones }
            .plus(Self { high: graph.constant(0), low: one })
    }

    /// For a value below 2^127. The lowest bit of the result is set if any set bit is lost.
    fn shifted_right(self, count: Word<'g>) -> Self {
        let (count, zero) = (count.at_most(127), count.graph.constant(0u64));
        let whole_word = count.greater(63);
        let (high, low, mut lost) = (
            whole_word.select(zero, self.high),
            whole_word.select(self.high, self.low),
            whole_word.select(self.low, zero),
        );
        // In two steps, so that a count of 0 moves everything out.
        let spill = |word: Word<'g>| (word << 1).shift_left_by(count ^ 63);
        lost = lost | spill(low);
        Self {
            high: high.shift_right_by(count),
            low: low.shift_right_by(count) | spill(high) | (!lost.equals(0)).count(),
        }
    }
}
