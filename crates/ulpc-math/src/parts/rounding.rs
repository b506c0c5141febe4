//! Correct rounding to f32: a first pass, a test of whether its error could change the rounding,
//! and an accurate pass for the few inputs where it could. The sweep shows that each stated
//! error is large enough.

use crate::Format;
use crate::graph::{Operand, Value};

/// Rounds `first_pass`, whose error is below `2^-good_bits` of its binade. That is in doubt for
/// one input in `2^(good_bits − 24)`.
///
/// The test reads the 29 bits that the conversion drops, so it holds for normal results only.
pub fn round_correctly<'g>(
    first_pass: Value<'g, f64>,
    good_bits: u32,
    accurate: Value<'g, f32>,
) -> Value<'g, f32> {
    const UNUSED_BITS: u32 = 32 - (Format::F64.precision() - Format::F32.precision());
    const HALFWAY: u32 = 1 << 31;
    let dropped = first_pass.bits().to::<u32>() << UNUSED_BITS;
    let doubt: u32 = 1 << (Format::F64.precision() - 1 - good_bits + UNUSED_BITS);
    // The sum moves the window around halfway to the bottom of the signed range.
    let in_doubt = (dropped + doubt).less(HALFWAY + 2 * doubt);
    first_pass.graph.rare(in_doubt, accurate, first_pass.to())
}

/// `high + low` rounded, and whether that is in doubt, for a value between that sum and the sum
/// plus `width`.
pub fn round_pair<'g>(
    high: Value<'g, f32>,
    low: Value<'g, f32>,
    width: impl Operand<'g, f32>,
) -> (Value<'g, f32>, Value<'g, bool>) {
    let lower = high + low;
    (lower, lower.less(high + (low + width)))
}

/// `a·b + c` rounded, and almost exactly what the rounding lost. The result must be within a
/// factor of two of `c`, so that their difference is exact. It needs FMA.
pub fn mul_add_pair<'g>(
    a: Value<'g, f32>,
    b: Value<'g, f32>,
    c: Value<'g, f32>,
) -> (Value<'g, f32>, Value<'g, f32>) {
    let high = a.mul_add(b, c);
    (high, a.mul_add(b, c - high))
}
