//! The reference for arithmetic: the CPU's own instructions, in its own rounding modes.

use std::sync::LazyLock;

use rug::Float;
use ulpc_math::contract::{Modifier, Rounding};
use ulpc_math::routines::Calculation;
use ulpc_math::{Format, Operation};

use super::same;
use crate::{environment, exact};

/// The operands' values, the right results, and one more column to work in.
#[derive(Default)]
pub struct Scratch([Vec<f64>; 3], Vec<f64>, Vec<f64>);

/// The position of the first wrong result, and the right one.
pub fn first_wrong(
    calculation: &Calculation,
    arguments: &[Vec<u64>],
    results: &[u64],
    Scratch(operands, right, spare): &mut Scratch,
) -> Option<(usize, f64)> {
    let Calculation { operation, format, rounding, ref modifiers, .. } = *calculation;
    let flush = |values: &mut [f64]| {
        if modifiers.contains(&Modifier::Ftz) {
            values
                .iter_mut()
                .filter(|x| x.abs() < format.smallest_normal())
                .for_each(|x| *x = 0f64.copysign(*x));
        }
    };
    for (index, values) in operands.iter_mut().enumerate() {
        decode(&arguments[index.min(arguments.len() - 1)], format, values);
        flush(values);
    }
    right.resize(results.len(), 0.0);
    match operation {
        Operation::Ldexp => {
            let scaled = |(&x, &n): (&f64, &u64)| {
                exact::rounded(
                    &(Float::with_val(53, x) << (n as i32).clamp(-9999, 9999)),
                    format,
                    rounding,
                )
            };
            let limited = operands[0]
                .iter()
                .zip(&arguments[1])
                .map(scaled)
                .map(|y| super::conversion::limit(&y, format, rounding, false));
            right.iter_mut().zip(limited).for_each(|(right, y)| *right = y);
        }
        // In f64, only an FMA's result can be so near a tie that rounding twice would show.
        Operation::Fma if format.bits() == 16 && rounding == Rounding::Nearest => {
            spare.resize(results.len(), 0.0);
            environment::rounding(Rounding::Up, &mut || {
                compute(operation, format, operands, right)
            });
            environment::rounding(Rounding::Down, &mut || {
                compute(operation, format, operands, spare)
            });
            right
                .iter_mut()
                .zip(&*spare)
                .filter(|(_, below)| below.to_bits() & 1 == 1)
                .for_each(|(above, below)| *above = *below);
        }
        _ => environment::rounding(rounding, &mut || compute(operation, format, operands, right)),
    }
    if format.bits() == 16 {
        environment::rounding(rounding, &mut || narrow(right, format));
    }

    flush(right);
    if modifiers.contains(&Modifier::Saturate) {
        right.iter_mut().for_each(|y| *y = if *y > 0.0 { y.min(1.0) } else { 0.0 });
    } else if modifiers.contains(&Modifier::Relu) {
        right.iter_mut().filter(|y| **y <= 0.0).for_each(|y| *y = 0.0);
    }
    decode(results, format, spare);
    let mut positions = (0..results.len()).filter(|&at| !same(spare[at], right[at]));
    differ(spare, right).then(|| positions.next().map(|at| (at, right[at]))).flatten()
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn differ(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).fold(0, |any, (&a, &b)| any | u64::from(!same(a, b))) != 0
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn decode(codes: &[u64], format: Format, values: &mut Vec<f64>) {
    static HALVES: LazyLock<Vec<f64>> =
        LazyLock::new(|| (0..1 << 16).map(|code| Format::F16.value(code)).collect());
    values.resize(codes.len(), 0.0);
    let (pairs, halves) = (values.iter_mut().zip(codes), &HALVES[..1 << 16]);
    match format {
        Format::F64 => pairs.for_each(|(value, &code)| *value = f64::from_bits(code)),
        Format::F32 => pairs.for_each(|(value, &code)| *value = f32::from_bits(code as u32).into()),
        Format::Bf16 => {
            pairs.for_each(|(value, &code)| *value = f32::from_bits((code as u32) << 16).into())
        }
        _ => pairs.for_each(|(value, &code)| *value = halves[code as u16 as usize]),
    }
}

/// In f32 for that format, and otherwise in f64.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+fma", "x86_64+avx2+fma"))]
fn compute(operation: Operation, format: Format, [a, b, c]: &[Vec<f64>; 3], results: &mut [f64]) {
    let lanes = results.iter_mut().zip(a.iter().zip(b).zip(c));
    macro_rules! each {
        (|$a:pat_param, $b:pat_param, $c:pat_param| $formula:expr) => {
            match format {
                Format::F32 => lanes.for_each(|(y, ((&a, &b), &c))| {
                    let ($a, $b, $c) = (a as f32, b as f32, c as f32);
                    *y = f64::from($formula);
                }),
                _ => lanes.for_each(|(y, ((&$a, &$b), &$c))| *y = $formula),
            }
        };
    }
    match operation {
        Operation::Add => each!(|a, b, _| a + b),
        Operation::Sub => each!(|a, b, _| a - b),
        Operation::Mul => each!(|a, b, _| a * b),
        Operation::Div => each!(|a, b, _| a / b),
        Operation::Sqrt => each!(|a, _, _| a.sqrt()),
        Operation::Fma => each!(|a, b, c| a.mul_add(b, c)),
        Operation::Rem => lanes.for_each(|(y, ((&a, &b), _))| *y = libm::fmod(a, b)),
        Operation::Floor => each!(|a, _, _| a.floor()),
        Operation::Ceil => each!(|a, _, _| a.ceil()),
        Operation::Trunc => each!(|a, _, _| a.trunc()),
        Operation::Round => each!(|a, _, _| a.round()),
        _ => each!(|a, _, _| a.round_ties_even()),
    }
}

/// Lets the CPU round to a 16-bit format: adding a number whose last place is that format's does
/// it, and scaling the largest value up to f64's own does the same for overflow.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn narrow(values: &mut [f64], format: Format) {
    let (largest, to_top) =
        (format.largest(), ulpc_math::power_of_two(1023 - format.layout().bias));
    for value in values {
        let shifter = (format.ulp(*value) * (1u64 << 52) as f64).copysign(*value);
        let rounded = ((*value + shifter) - shifter).copysign(*value);
        let overflowed =
            if (rounded * to_top).is_infinite() { f64::INFINITY } else { largest }.copysign(*value);
        if value.is_finite() {
            *value = if rounded.abs() > largest { overflowed } else { rounded };
        }
    }
}
