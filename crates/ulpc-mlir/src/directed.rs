//! Operations that round, but that only the engine gives a direction, once MLIR has lowered them.

use crate::calls::cast;
use crate::ffi::Op;
use crate::types::Type;

/// On constants, MLIR would fold these to nearest.
const FOLDED: [&str; 7] = ["sitofp", "uitofp", "fadd", "fsub", "fmul", "fdiv", "fptrunc"];
const COMPOUND: [&str; 7] =
    ["fma", "reduction", "multi_reduction", "contract", "outerproduct", "scan", "atomic_rmw"];

fn word(op: Op) -> String {
    op.name().rsplit('.').next().unwrap_or_default().into()
}

pub fn rounds(op: Op) -> bool {
    let is_float = |text: String| Type::parse(&text).is_ok_and(|ty| ty.format().is_some());
    [FOLDED, COMPOUND].as_flattened().contains(&&*word(op))
        && op.results().first().is_some_and(|result| is_float(result.ty()))
}

/// For such an operation that a direction reaches. Says whether it was replaced.
pub fn prepare(op: Op, is_lower_only: bool) -> Result<bool, String> {
    let name = op.name();
    if is_lower_only {
        return Err(format!("with --lower-only, `{name}` cannot take a rounding direction"));
    }
    if !FOLDED.contains(&&*word(op)) {
        return Ok(false);
    }
    let mut operands = op.operands();
    let ty = Type::parse(&operands[0].ty())?;
    let flat = cast(op, "vector.shape_cast", operands[0], &ty.flat());
    let frozen = op.insert("llvm.freeze", &[flat], &flat.ty(), &[]);
    operands[0] = cast(op, "vector.shape_cast", frozen, &ty);
    op.replace_with(&[op.insert(&name, &operands, &op.results()[0].ty(), &[])]);
    Ok(true)
}
