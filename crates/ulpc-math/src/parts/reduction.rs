//! Additive argument reduction: `x = n·period + r`, with `n` whole and `r` small.

use crate::graph::{Float, Value};

/// A whole number, both as a float and in the low bits of an integer.
#[derive(Clone, Copy)]
pub struct Whole<'g, T: Float> {
    pub value: Value<'g, T>,
    /// The low bits are the number's in two's complement. The high bits are not.
    pub low_bits: Value<'g, T::Bits>,
}

/// The smallest value of `T` from which floats are spaced 1 apart.
pub fn unit_spacing<T: Float>() -> f64 {
    (1u64 << (T::FORMAT.precision() - 1)) as f64
}

/// The whole number nearest to `x·scale`, with `bits_offset` added to its bits only.
///
/// Adding 1.5 times [`unit_spacing`] rounds the fraction away and leaves the number in the low
/// bits of the sum. Subtracting it again is exact.
pub fn nearest_whole<T: Float>(x: Value<T>, scale: f64, bits_offset: u32) -> Whole<T> {
    let shifter = 1.5 * unit_spacing::<T>() + f64::from(bits_offset);
    let shifted = x.mul_add(scale, shifter);
    Whole { value: shifted - shifter, low_bits: shifted.bits() }
}

/// `x − n·(sum of parts)`, after Cody and Waite.
///
/// The first step cancels, and is exact if the product is: always with FMA, and without it when
/// the part leaves as many bits free as `n` has.
pub fn subtract_multiple<'g, T: Float>(
    x: Value<'g, T>,
    n: Value<'g, T>,
    parts: &[f64],
) -> Value<'g, T> {
    parts.iter().fold(x, |rest, &part| if part == 1.0 { rest - n } else { n.mul_add(-part, rest) })
}

/// `x − n·(sum of three parts)` in two words. It needs FMA, and a second part that is short enough
/// for its step's rounding to be recovered exactly.
pub fn subtract_in_two_words<'g, T: Float>(
    x: Value<'g, T>,
    n: Value<'g, T>,
    parts: &[f64],
) -> [Value<'g, T>; 2] {
    let exact = subtract_multiple(x, n, &parts[..1]);
    let high = subtract_multiple(exact, n, &parts[1..2]);
    [high, subtract_multiple(exact - high, n, &parts[1..])]
}
