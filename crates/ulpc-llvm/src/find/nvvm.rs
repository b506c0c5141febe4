//! NVVM's arithmetic and conversion intrinsics, whose names spell their contracts.

use ulpc_math::contract::Field;
use ulpc_math::{Format, Operation};

use super::Spelling;
use super::names::Recognised;

/// How a conversion intrinsic's operands and result differ from plain lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// Two lanes. Two f32 are operands of their own, the high lane first, and narrow codes share
    /// an i16. Random bits have a half each of an i32.
    Pair,
    /// Four lanes that share their random bits in a way that NVIDIA does not specify.
    Quad,
    /// A tf32 result in the high bits of an i32.
    HighBits,
    /// An f16 result as an i16.
    HalfBits,
    /// A division without its dividend of 1.
    Reciprocal,
}

/// Whether a recognised intrinsic asks for NVIDIA's approximation. It is read as the correctly
/// rounded operation, for the targets that lack it.
pub(super) fn is_approximation(name: &str) -> bool {
    name.starts_with("llvm.nvvm.") && (name.contains(".approx") || name.contains(".full"))
}

/// `name` is what follows `llvm.nvvm.`.
pub(super) fn recognise(name: &str) -> Option<Recognised> {
    let words: Vec<&str> = name.split('.').collect();
    let has = |word: &str| words[1..].contains(&word);
    let directions = [
        ("rn", "nearest"),
        ("rs", "nearest"),
        ("rz", "zero"),
        ("rm", "down"),
        ("rp", "up"),
        ("rna", "away"),
    ];
    let direction = directions.iter().find(|(word, _)| has(word)).map(|(_, direction)| *direction);
    let rounds = direction.is_some() || has("approx") || has("full") || name == "sqrt.f";
    let lanes_of =
        |word: &str| word.strip_suffix("x2").or(word.strip_suffix("x4"))?.parse::<Format>().ok();

    let (operation, formats, packing) = match words[..] {
        ["add" | "mul" | "div" | "fma" | "sqrt", ..] => {
            (words[0].parse().ok().filter(|_| rounds)?, None, None)
        }
        ["rcp", ..] if rounds => (Operation::Div, None, Some(Packing::Reciprocal)),
        ["d2f", ..] => (Operation::Convert, Some((Format::F64, Format::F32)), None),
        ["f2h", ..] => {
            (Operation::Convert, Some((Format::F32, Format::F16)), Some(Packing::HalfBits))
        }
        ["f2tf32", ..] => {
            (Operation::Convert, Some((Format::F32, Format::Tf32)), Some(Packing::HighBits))
        }
        ["f2f16" | "f2bf16", ..] => {
            (Operation::Convert, Some((Format::F32, words[0][2..].parse().ok()?)), None)
        }
        ["ff2f16x2" | "ff2bf16x2", ..] => (
            Operation::Convert,
            Some((Format::F32, lanes_of(&words[0][3..])?)),
            Some(Packing::Pair),
        ),
        [from, "to", to, ..] => {
            let source = if from == "ff" { Format::F32 } else { lanes_of(from)? };
            let packing = if to.ends_with("x4") { Packing::Quad } else { Packing::Pair };
            (Operation::Convert, Some((source, lanes_of(to)?)), Some(packing))
        }
        _ => return None,
    };
    // The FP8 instructions always saturate, although their intrinsics do not say so.
    let saturates =
        has("sat") || has("satfinite") || matches!(formats, Some((_, Format::E4m3 | Format::E5m2)));
    let switches =
        [(Field::Saturate, saturates), (Field::Ftz, has("ftz")), (Field::Relu, has("relu"))];
    let mut settings = vec![(Field::Rounding, direction.unwrap_or("nearest"))];
    settings.extend(switches.into_iter().filter(|(_, on)| *on).map(|(field, _)| (field, "true")));
    Some(Recognised { formats, packing, settings, ..Recognised::new(operation, Spelling::Nvvm) })
}
