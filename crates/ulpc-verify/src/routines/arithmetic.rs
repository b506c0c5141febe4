//! The reference for arithmetic: the CPU's own instructions, in its own rounding modes.

use rug::Float;
use ulpc_math::contract::{Modifier, Rounding};
use ulpc_math::routines::Calculation;
use ulpc_math::{Format, Operation};

use crate::judge::same;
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
    let modify = |values: &mut [f64], modifier| {
        if modifiers.contains(&modifier) {
            apply(modifier, values, format);
        }
    };
    operands.iter_mut().for_each(|values| values.resize(results.len(), 0.0));
    for (values, codes) in operands.iter_mut().zip(arguments) {
        decode(codes, format, values);
        modify(values, Modifier::Ftz);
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

    [Modifier::Ftz, Modifier::Saturate, Modifier::Relu].into_iter().for_each(|m| modify(right, m));
    decode(results, format, spare);
    let mut positions = (0..results.len()).filter(|&at| !same(spare[at], right[at]));
    differ(spare, right).then(|| positions.next().map(|at| (at, right[at]))).flatten()
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn apply(modifier: Modifier, values: &mut [f64], format: Format) {
    let (values, least) = (values.iter_mut(), format.smallest_normal());
    match modifier {
        Modifier::Ftz => {
            values.for_each(|x| *x = if x.abs() < least { 0f64.copysign(*x) } else { *x })
        }
        Modifier::Saturate => values.for_each(|x| *x = if *x > 0.0 { x.min(1.0) } else { 0.0 }),
        Modifier::Relu => values.for_each(|x| *x = if *x <= 0.0 { 0.0 } else { *x }),
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn differ(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).fold(0, |any, (&a, &b)| any | u64::from(!same(a, b))) != 0
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn decode(codes: &[u64], format: Format, values: &mut Vec<f64>) {
    values.resize(codes.len(), 0.0);
    let pairs = values.iter_mut().zip(codes);
    match format {
        Format::F64 => pairs.for_each(|(value, &code)| *value = f64::from_bits(code)),
        Format::F32 => pairs.for_each(|(value, &code)| *value = f32::from_bits(code as u32).into()),
        Format::Bf16 => {
            pairs.for_each(|(value, &code)| *value = f32::from_bits((code as u32) << 16).into())
        }
        _ => pairs.for_each(|(value, &code)| {
            let (field, fraction) = (code >> 10 & 31, code & 1023);
            let significand = if field == 0 { fraction } else { fraction + 1024 };
            let finite = significand as f64 * f64::from_bits((field.max(1) + 1023 - 25) << 52);
            let special = if fraction == 0 { f64::INFINITY } else { f64::NAN };
            let magnitude = if field == 31 { special } else { finite };
            *value = f64::from_bits(magnitude.to_bits() | code >> 15 << 63);
        }),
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
    let (least, to_last_place) =
        (format.smallest_normal(), ulpc_math::power_of_two(53 - format.precision() as i32));
    for value in values {
        let binade = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
        let shifter =
            (if binade < least { least } else { binade } * to_last_place).copysign(*value);
        let rounded = ((*value + shifter) - shifter).copysign(*value);
        let overflowed =
            if (rounded * to_top).is_infinite() { f64::INFINITY } else { largest }.copysign(*value);
        let limited = if rounded.abs() > largest { overflowed } else { rounded };
        *value = if value.is_finite() { limited } else { *value };
    }
}
