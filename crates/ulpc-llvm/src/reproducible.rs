//! Making the user's own float instructions give the same bits on every target.

use std::collections::HashSet;

use ulpc_math::Format;

use crate::denormals;
use crate::emit::helpers;
use crate::ffi::{Opcode, Shape, Value};
use crate::generated::Generated;

/// Takes away a function's leave to assume things about its floats, and pins its instructions
/// other than `operations`, which have contracts of their own. Flushing is emulated.
pub fn pin_all_but<'m>(
    function: Value<'m>,
    operations: &HashSet<Value<'m>>,
    flushes: bool,
    generated: &mut Generated<'m>,
) {
    let assumptions = ["unsafe", "no-nans", "no-infs", "no-signed-zeros", "approx-func"];
    assumptions.iter().for_each(|name| function.remove_attribute(&format!("{name}-fp-math")));
    denormals::ATTRIBUTES.iter().for_each(|key| function.remove_attribute(key));
    for other in function.instructions().into_iter().filter(|other| !operations.contains(other)) {
        if flushes && computes_on_floats(other) {
            flush_around(other, generated);
        }
        pin(other, generated);
    }
}

/// Takes away an instruction's leave to round as the target likes.
pub fn pin<'m>(instruction: Value<'m>, generated: &mut Generated<'m>) {
    instruction.drop_fast_math_flags();
    instruction.remove_metadata("fpmath");
    let (ty, name) = (instruction.ty(), intrinsic_name(instruction));
    if ty.shape() == Shape::Scalable {
        return;
    }
    let replacement = match name.as_str() {
        "fmuladd" => generated.helper("unfused", ty, &[ty; 3], |_| helpers::unfused(ty)),
        // These may return either zero for +0 and −0. Their successors order the two.
        "minnum" | "maxnum" => {
            let name = name.replace("num", "imumnum");
            generated.helper(&name, ty, &[ty; 2], |_| helpers::intrinsic(&name, &[ty; 2]))
        }
        _ => return,
    };
    instruction.set_callee(replacement);
}

/// `floor` for a call of `llvm.floor.f32`, and empty for anything but an intrinsic.
fn intrinsic_name(instruction: Value) -> String {
    let callee = instruction.callee().map(Value::name).unwrap_or_default();
    callee
        .strip_prefix("llvm.")
        .and_then(|rest| rest.split('.').next())
        .unwrap_or_default()
        .to_owned()
}

/// Whether hardware that flushes subnormals would do so in `instruction`, which is not one of
/// the operations that contracts name.
fn computes_on_floats(instruction: Value) -> bool {
    const INTRINSICS: &[&str] = &[
        "rint",
        "nearbyint",
        "minnum",
        "maxnum",
        "minimum",
        "maximum",
        "minimumnum",
        "maximumnum",
        "canonicalize",
    ];
    matches!(instruction.opcode(), Opcode::LLVMFCmp | Opcode::LLVMFPExt)
        || INTRINSICS.contains(&intrinsic_name(instruction).as_str())
}

/// Flushes the f32 operands and the f32 result of `instruction`.
pub fn flush_around<'m>(instruction: Value<'m>, generated: &mut Generated<'m>) {
    let mut flusher = |value: Value<'m>| {
        let ty = value.ty();
        (ty.format() == Some(Format::F32) && ty.shape() != Shape::Scalable)
            .then(|| generated.helper("flush", ty, &[ty], |_| helpers::flush(ty)))
    };
    for (index, operand) in instruction.operands().into_iter().enumerate() {
        if let Some(flush) = flusher(operand) {
            instruction.set_operand(index, instruction.insert_call(flush, &[operand]));
        }
    }
    if let (Some(flush), Some(next)) = (flusher(instruction), instruction.next()) {
        let flushed = next.insert_call(flush, &[instruction]);
        flushed.copy_debug_location(instruction);
        instruction.replace_uses(flushed);
        flushed.set_operand(0, instruction);
    }
}
