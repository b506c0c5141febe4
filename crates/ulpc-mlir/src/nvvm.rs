//! NVVM's `fadd` and `fsub`, and `addf` and `subf`, which came after MLIR 22.

use ulpc_math::contract::{Field, Level, Scope};
use ulpc_math::{Format, Operation};

use crate::ffi::Op;
use crate::types::Type;

/// Checks the operation against PTX's rules, and gives the contract that its attributes spell.
pub fn settings(op: Op, operation: Operation) -> Result<Scope, String> {
    let name = op.name();
    let (mut rounding, mut saturates, mut flushes) = ("nearest", false, false);
    for (key, text) in op.attributes() {
        let word = text.rsplit('<').next().unwrap_or(&text).trim_end_matches('>');
        match (key.as_str(), word) {
            ("rnd", "none" | "rn") | ("sat", "none") | ("ftz", "false") => {}
            ("rnd", "rz") => rounding = "zero",
            ("rnd", "rm") => rounding = "down",
            ("rnd", "rp") => rounding = "up",
            ("sat", "sat") => saturates = true,
            ("ftz", "unit" | "true") => flushes = true,
            ("rnd", _) => {
                return Err(format!("`{name}` cannot round `{word}`; use rn, rz, rm or rp"));
            }
            ("sat", _) => {
                return Err(format!("`{name}` has no saturation mode `{word}`; use sat or none"));
            }
            ("ftz", _) => {
                return Err(format!("`ftz` of `{name}` must be true or false, or have no value"));
            }
            _ if key.contains('.') => {}
            _ => return Err(format!("`{name}` has no attribute `{key}`; it has rnd, sat and ftz")),
        }
    }
    check(op, (rounding != "nearest", saturates, flushes))
        .map_err(|cause| format!("`{name}`: {cause}"))?;
    let switches = [(Field::Saturate, saturates), (Field::Ftz, flushes)];
    let scope = Scope::new(Level::Operation(operation)).with(Field::Rounding, rounding);
    Ok(switches
        .iter()
        .filter(|(_, on)| *on)
        .fold(scope, |scope, (field, _)| scope.with(*field, "true")))
}

fn check(op: Op, (is_directed, saturates, flushes): (bool, bool, bool)) -> Result<(), String> {
    let types = op.operands().into_iter().chain(op.results()).map(|value| Type::parse(&value.ty()));
    let types = types.collect::<Result<Vec<_>, _>>()?;
    let ([a, b, result], 1) = (&types[..], op.results().len()) else {
        return Err("it takes two operands and gives one result".into());
    };
    let is_allowed = |ty: &&Type| {
        let is_pair =
            ty.dimensions == Some(vec![2]) && ty.format().is_some_and(|format| format.bits() == 16);
        ty.is_llvm_float() && (ty.dimensions.is_none() || is_pair)
    };
    if let Some(other) = types.iter().find(|ty| !is_allowed(ty)) {
        return Err(format!(
            "{other} is not allowed; use f16, bf16, f32, f64, vector<2xf16> or vector<2xbf16>"
        ));
    }
    let format = result.format().unwrap_or(Format::F32);
    let is_mixed = a != result || b != result;
    let is_wider = |ty: &Type| ty.format().is_some_and(|own| own.bits() > format.bits());
    let rules = [
        (
            a.dimensions != result.dimensions || b.dimensions != result.dimensions,
            "scalars and vectors do not mix",
        ),
        (
            is_mixed && op.name().ends_with('f'),
            "the operands and the result must have one type; `nvvm.fadd` and `nvvm.fsub` mix them",
        ),
        (
            is_wider(a) || is_wider(b),
            "an operand is wider than the result, and operands are never narrowed",
        ),
        (is_mixed && format.bits() == 16, "a 16-bit result needs operands of that same type"),
        (is_directed && format.bits() == 16, "16-bit types round only to nearest"),
        (saturates && format == Format::F64, "f64 has no `sat`"),
        (flushes && format == Format::F64, "f64 has no `ftz`"),
        (saturates && format == Format::Bf16, "bf16 has no `sat`"),
        (flushes && format == Format::Bf16, "bf16 has no `ftz`"),
        (flushes && is_mixed, "mixed precision has no `ftz`"),
    ];
    rules.iter().find(|(broken, _)| *broken).map_or(Ok(()), |(_, cause)| Err((*cause).into()))
}
