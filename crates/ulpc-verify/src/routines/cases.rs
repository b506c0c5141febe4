//! Arguments for routines: all of them, or seeded ones that are weighted to where rounding is hard.

use std::ops::Range;

use ulpc_math::routines::{Calculation, Routine};
use ulpc_math::{Format, Operation};

/// The arguments whose bits, side by side, make the numbers in `range`. The first is the lowest.
pub fn enumerate(widths: &[u32], range: Range<usize>, arguments: &mut Vec<Vec<u64>>) {
    arguments.resize(widths.len(), Vec::new());
    let mut shift = 0;
    for (words, width) in arguments.iter_mut().zip(widths) {
        words.resize(range.len(), 0);
        count_up(words, range.start as u64, shift, (1 << width) - 1);
        shift += width;
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn count_up(words: &mut [u64], first: u64, shift: u32, mask: u64) {
    words
        .iter_mut()
        .enumerate()
        .for_each(|(index, word)| *word = ((first + index as u64) >> shift) & mask);
}

/// A counter-based generator (SplitMix64), which vectorises where a stateful one would not.
#[inline(always)]
fn random(counter: u64) -> u64 {
    ulpc_gpu_check::manifest::scrambled(counter.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

/// Codes of which half have an exponent at an end of the range or near 1, and half a fraction that
/// ends in a run of zeros or ones. That gives overflow, subnormals, zeros, exact results and ties.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn weighted(words: &mut [u64], format: Format, first: u64) {
    let (layout, mask) = (format.layout(), u64::MAX >> (64 - format.bits()));
    let (fraction_bits, top) =
        (u64::from(layout.fraction_bits), (1u64 << layout.exponent_bits) - 1);
    let sign_place = layout.magnitude_bits();
    for (index, word) in words.iter_mut().enumerate() {
        let (bits, choice) =
            (random(first + 2 * index as u64), random(first + 2 * index as u64 + 1));
        let near = (choice >> 8) & if choice & 0x80 == 0 { 1 } else { 63 };
        let exponent = if choice & 4 == 0 {
            bits >> fraction_bits
        } else {
            let (end, inner) =
                if choice & 1 == 0 { (near, top / 2) } else { (top.wrapping_sub(near), top / 4) };
            if choice & 2 == 0 { end } else { inner + near }
        };
        let run =
            (1 << ((((choice >> 16) & 0xFFFF) * (fraction_bits + 8)) >> 16).min(fraction_bits)) - 1;
        let fraction = if choice & 16 == 0 {
            bits
        } else if choice & 32 == 0 {
            bits & !run
        } else {
            bits | run
        };
        let sign = (choice >> 63) << sign_place;
        *word = (sign | (exponent & top) << fraction_bits | fraction & ((1 << fraction_bits) - 1))
            & mask;
    }
}

/// Block number `seed` of a routine's cases.
pub fn fill(routine: &Routine, seed: u64, count: usize, arguments: &mut Vec<Vec<u64>>) {
    let (formats, result) = routine.signature();
    arguments.resize(formats.len(), Vec::new());
    for ((words, format), stream) in arguments.iter_mut().zip(&formats).zip(0..) {
        let first = (seed * 4 + stream) << 24;
        words.resize(count, 0);
        match format {
            Some(format) => weighted(words, *format, first),
            // Of any size and either sign, for exponents and for random bits.
            None => words
                .iter_mut()
                .zip(first..)
                .for_each(|(word, at)| *word = ((random(at) as i32) >> (at % 32)) as u32 as u64),
        }
    }
    match routine {
        Routine::Arithmetic(calculation) => relate(calculation, arguments),
        Routine::Conversion(conversion)
            if conversion.from.bits() > result.bits() && conversion.from.bits() >= 32 =>
        {
            // Most of a wide format is far outside a narrow one's range, so half are moved into it.
            let (from, to) = (conversion.from.layout(), result.layout());
            let lowest = (from.bias - to.bias - to.fraction_bits as i32 - 2).max(0) as u64;
            let span = ((1 << to.exponent_bits) + u64::from(to.fraction_bits) + 4)
                .min(1 << from.exponent_bits);
            let field = ((1u64 << from.exponent_bits) - 1) << from.fraction_bits;
            for (word, at) in arguments[0].iter_mut().zip(seed << 24..).step_by(2) {
                *word =
                    *word & !field | ((lowest + random(!at) % span) << from.fraction_bits) & field;
            }
        }
        Routine::Conversion(_) => {}
    }
}

/// Puts a quarter of the last operands close to what they would cancel, or a little below it.
fn relate(&Calculation { operation, format, .. }: &Calculation, arguments: &mut [Vec<u64>]) {
    let (layout, count) = (format.layout(), arguments[0].len() / 4);
    let [a, middle @ .., last] = arguments else { return };
    if operation == Operation::Ldexp {
        return;
    }
    let product = |a: u64, b: u64| match format {
        Format::F64 => (f64::from_bits(a) * f64::from_bits(b)).to_bits(),
        Format::F32 => (f32::from_bits(a as u32) * f32::from_bits(b as u32)).to_bits().into(),
        // Adding two codes multiplies their values, roughly.
        _ => a.wrapping_add(b).wrapping_sub((layout.bias as u64) << layout.fraction_bits),
    };
    let (mask, distances) = (layout.magnitude_mask(), 2 * format.precision() + 4);
    for (index, word) in last[..count].iter_mut().enumerate() {
        let near = middle.first().map_or(a[index], |b| product(a[index], b[index]));
        let lower = if index % 2 == 0 {
            0
        } else {
            u64::from(index as u32 / 2 % distances) << layout.fraction_bits
        };
        let magnitude = near.wrapping_add(*word & 3).wrapping_sub(1 + lower) & mask;
        *word = *word & !mask | magnitude;
    }
}
