//! Microscaling: blocks of 32 elements that share a power-of-two scale.

use std::ops::Range;

use ulpc_math::{Format, power_of_two};

pub const BLOCK: usize = 32;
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
    values.chunks_mut(length_of_row(shape)).flat_map(|row| row.chunks_mut(BLOCK))
}

fn length_of_row(shape: &[usize]) -> usize {
    shape.last().map_or(1, |&length| length.max(1))
}

/// Runs of elements that stay in cache as f64. Each is whole rows, or whole blocks of one row.
pub fn pieces(shape: &[usize]) -> impl Iterator<Item = Range<usize>> {
    const LONGEST: usize = 128 * BLOCK;
    let cut = |Range { start, end }: Range<usize>, length| {
        (start..end).step_by(length).map(move |first| first..end.min(first + length))
    };
    let row = length_of_row(shape);
    cut(0..shape.iter().product(), (LONGEST / row).max(1) * row)
        .flat_map(move |rows| cut(rows, LONGEST))
}

pub fn shape_of_scales(shape: &[usize]) -> Vec<usize> {
    shape
        .split_last()
        .map_or_else(Vec::new, |(last, rest)| [rest, &[last.div_ceil(BLOCK)]].concat())
}

/// Divides a block by its scale, and gives that scale's e8m0 code. A block with a NaN or an
/// infinity gets the NaN scale, and zeros.
pub fn scale(block: &mut [f64], rule: ScaleRule, element: Format) -> u8 {
    // As integers, magnitudes keep their order, a NaN is the greatest, and the loop vectorises.
    let greatest = f64::from_bits(block.iter().map(|x| x.abs().to_bits()).max().unwrap_or(0));
    if !greatest.is_finite() {
        block.fill(0.0);
        return NAN_SCALE;
    }
    let exponent = |x: f64| (x.to_bits() >> 52) as i32 - 1023;
    let floor = (exponent(greatest) - exponent(element.largest())).clamp(-128, 127);
    let saturates = greatest > element.largest() * power_of_two(floor);
    let chosen = (floor + i32::from(saturates && matches!(rule, ScaleRule::Ceil))).clamp(-127, 127);
    block.iter_mut().for_each(|x| *x *= power_of_two(-chosen));
    (chosen + 127) as u8
}
