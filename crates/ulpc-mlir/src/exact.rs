//! Operations that never round, and so have no contract.

use crate::calls::cast;
use crate::ffi::Op;
use crate::types::Type;

/// Lowers such an operation if MLIR would not, or would call a GPU vendor's library
/// for it. Says whether it did.
pub fn lower(op: Op, on_gpu: bool) -> Result<bool, String> {
    let of_class = |bits: u32| ("llvm.intr.is.fpclass", vec![("bit", format!("{bits} : i32"))]);
    let intrinsic = |name: &str| {
        let segments = format!("array<i32: {}, 0>", op.operands().len());
        let bundles = ("op_bundle_sizes", "array<i32>".into());
        (
            "llvm.call_intrinsic",
            vec![
                ("intrin", format!("\"llvm.{name}\"")),
                ("operandSegmentSizes", segments),
                bundles,
            ],
        )
    };
    let (name, attributes) = match op.name().as_str() {
        "math.isnan" => of_class(0b00_0000_0011),
        "math.isinf" => of_class(0b10_0000_0100),
        "math.isnormal" => of_class(0b01_0000_1000),
        "math.isfinite" => of_class(0b01_1111_1000),
        "math.absf" if on_gpu => intrinsic("fabs"),
        "math.copysign" if on_gpu => intrinsic("copysign"),
        "arith.maxnumf" if on_gpu => intrinsic("maxnum"),
        "arith.minnumf" if on_gpu => intrinsic("minnum"),
        _ => return Ok(false),
    };
    let (source, result) =
        (Type::parse(&op.operands()[0].ty())?, Type::parse(&op.results()[0].ty())?);
    source.require_llvm_float(&op.name())?;
    let operands = Vec::from_iter(
        op.operands().into_iter().map(|value| cast(op, "vector.shape_cast", value, &source.flat())),
    );
    let attributes = Vec::from_iter(attributes.iter().map(|(name, text)| (*name, text.as_str())));
    let flat = op.insert(name, &operands, &result.flat().to_string(), &attributes);
    op.replace_with(&[cast(op, "vector.shape_cast", flat, &result)]);
    Ok(true)
}
