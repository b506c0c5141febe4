//! Microscaling: blocks of 32 elements that share a power-of-two scale.

use ulpc_math::{Format, power_of_two};

const BLOCK: usize = 32;
const NAN_SCALE: u8 = 0xFF;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ScaleRule {
    /// The OCP specification's: 2^(⌊log2 max|x|⌋ − ⌊log2 largest⌋). The largest elements may saturate
    Floor,
    /// 2^⌈log2(max|x| / largest)⌉, so that no element saturates
    Ceil,
}

/// Each block of the last axis, of which the last may be short.
pub fn blocks<'v>(
    values: &'v mut [f64],
    shape: &[usize],
) -> impl Iterator<Item = &'v mut [f64]> + use<'v> {
    values
        .chunks_mut(shape.last().map_or(1, |&length| length.max(1)))
        .flat_map(|row| row.chunks_mut(BLOCK))
}

pub fn shape_of_scales(shape: &[usize]) -> Vec<usize> {
    shape
        .split_last()
        .map_or_else(Vec::new, |(last, rest)| [rest, &[last.div_ceil(BLOCK)]].concat())
}

/// Divides a block by its scale, and gives that scale's e8m0 code. A block with a NaN or an
/// infinity gets the NaN scale, and zeros.
pub fn scale(block: &mut [f64], rule: ScaleRule, element: Format) -> u8 {
    if block.iter().any(|x| !x.is_finite()) {
        block.fill(0.0);
        return NAN_SCALE;
    }
    let exponent = |x: f64| (x.to_bits() >> 52) as i32 - 1023;
    let greatest = block.iter().fold(0.0, |greatest, x| x.abs().max(greatest));
    let floor = (exponent(greatest) - exponent(element.largest())).clamp(-128, 127);
    let saturates = greatest > element.largest() * power_of_two(floor);
    let chosen = (floor + i32::from(saturates && matches!(rule, ScaleRule::Ceil))).clamp(-127, 127);
    block.iter_mut().for_each(|x| *x *= power_of_two(-chosen));
    (chosen + 127) as u8
}
