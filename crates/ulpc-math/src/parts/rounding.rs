//! Correct rounding of an f64 approximation to f32.

use crate::Format;
use crate::graph::Value;

/// Rounds `first_pass`, whose relative error is below `2^-good_bits`. Where that leaves the
/// rounding in doubt, which is for one input in `2^(good_bits − 25)`, `accurate` answers.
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
    let doubt: u32 = 1 << (Format::F64.precision() - good_bits + UNUSED_BITS);
    // The sum moves the window around halfway to the bottom of the signed range.
    let in_doubt = (dropped + doubt).less(HALFWAY + 2 * doubt);
    first_pass.graph.rare(in_doubt, accurate, first_pass.to())
}
