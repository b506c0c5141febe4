//! The reference for conversions: MPFR's rounding, and each format's rules for its ends.

use rug::Float;
use ulpc_math::contract::{Modifier, Rounding};
use ulpc_math::routines::Conversion;
use ulpc_math::{Format, Specials};

use crate::exact;
use crate::judge::same;

/// The position of the first wrong result, and the right one. If the arguments are consecutive
/// codes, rounding is monotonic on them, so MPFR is asked only around the places where it changes.
pub fn first_wrong(
    conversion: &Conversion,
    arguments: &[Vec<u64>],
    results: &[u64],
    consecutive: bool,
) -> Option<(usize, f64)> {
    let right_at =
        |at: usize| right(conversion, arguments[0][at], arguments.get(1).map(|bits| bits[at]));
    let check = |at: usize, right: f64| {
        let fits = results[at].checked_shr(conversion.to.bits()).unwrap_or(0) == 0;
        (!fits || !same(conversion.to.value(results[at]), right)).then_some((at, right))
    };
    // A block of a narrower format may hold both signs, or a NaN among its numbers.
    if !consecutive || conversion.from.bits() <= 16 {
        return (0..results.len()).find_map(|at| check(at, right_at(at)));
    }
    // Here every result differs from the last, and nothing rounds.
    if conversion.from == Format::F32 && conversion.is_exact() {
        let all_right = all_widened(conversion, &arguments[0], results);
        return (0..results.len())
            .take_while(|_| !all_right)
            .find_map(|at| check(at, right_at(at)));
    }
    let mut start = 0;
    while start < results.len() {
        let end = start + run_length(&results[start..]);
        let wrong = check(start, right_at(start)).or_else(|| check(end - 1, right_at(end - 1)));
        if wrong.is_some() {
            return wrong;
        }
        start = end;
    }
    None
}

/// Whether each result is the CPU's own widening of an f32, after the modifiers.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2"))]
fn all_widened(conversion: &Conversion, codes: &[u64], results: &[u64]) -> bool {
    let has = |modifier| conversion.modifiers.contains(&modifier);
    let least = if has(Modifier::Ftz) { Format::F32.smallest_normal() } else { 0.0 };
    let most = if has(Modifier::Saturate) { conversion.to.largest() } else { f64::INFINITY };
    let (relu, is_wide) = (has(Modifier::Relu), conversion.to == Format::F64);
    let of_f32 = |code: u64| f64::from(f32::from_bits(code as u32));
    let wrong = codes.iter().zip(results).map(|(&code, &result)| {
        let x = of_f32(code);
        let x = if x.abs() < least { 0f64.copysign(x) } else { x };
        let x = if x.abs() > most { most.copysign(x) } else { x };
        let x = if relu & (x <= 0.0) { 0.0 } else { x };
        u64::from(!same(x, if is_wide { f64::from_bits(result) } else { of_f32(result) }))
    });
    wrong.fold(0, |any, one| any | one) == 0
}

/// How many words equal the first.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn run_length(words: &[u64]) -> usize {
    const STRIDE: usize = 64;
    let all_equal = |chunk: &&[u64]| chunk.iter().fold(0, |any, word| any | (word ^ words[0])) == 0;
    let whole = STRIDE * words.chunks_exact(STRIDE).take_while(all_equal).count();
    whole + words[whole..].iter().take_while(|&&word| word == words[0]).count()
}

fn right(conversion: &Conversion, code: u64, random: Option<u64>) -> f64 {
    let Conversion { from, to, rounding, ref modifiers, random_bits } = *conversion;
    let flushed = |x: f64, format: Format| {
        let flushes = modifiers.contains(&Modifier::Ftz)
            && format == Format::F32
            && x.abs() < format.smallest_normal();
        if flushes { 0f64.copysign(x) } else { x }
    };
    let mut x = flushed(from.value(code), from);
    if modifiers.contains(&Modifier::Relu) && x <= 0.0 {
        x = 0.0;
    }
    let x = Float::with_val(160, if to.layout().specials == Specials::Scale { x.abs() } else { x });
    let (rounded, direction) = match random.zip(random_bits) {
        Some((bits, count)) => {
            let fraction = Float::with_val(160, bits & ((1 << count) - 1)) >> count;
            (
                exact::in_last_places(&x, to, |units| (fraction.copysign(&units) + units).trunc()),
                Rounding::Nearest,
            )
        }
        None => (exact::rounded(&x, to, rounding), rounding),
    };
    flushed(limit(&rounded, to, direction, modifiers.contains(&Modifier::Saturate)), to)
}

/// What `format` makes of a value that has been rounded as if it had no largest exponent.
pub fn limit(rounded: &Float, format: Format, direction: Rounding, saturate: bool) -> f64 {
    let (specials, largest, y) = (format.layout().specials, format.largest(), rounded.to_f64());
    let inward = direction == Rounding::Zero
        || direction == if y < 0.0 { Rounding::Up } else { Rounding::Down };
    match specials {
        Specials::None if y.is_nan() => largest,
        _ if y.is_nan() => y,
        Specials::Scale if y == 0.0 => format.smallest_normal(),
        Specials::NegativeZeroIsNan if y == 0.0 => 0.0,
        _ if y.abs() <= largest => y,
        _ if saturate || specials == Specials::None || (inward && rounded.is_finite()) => {
            largest.copysign(y)
        }
        Specials::Ieee => f64::INFINITY.copysign(y),
        _ => f64::NAN,
    }
}
