//! Making the user's own float instructions give the same bits on every target.

use std::collections::HashSet;

use ulpc_math::Format;
use ulpc_math::graph::{Arithmetic, Builder, Float, Graph};

use crate::denormals;
use crate::emit::{Code, Definition, Ports, helpers};
use crate::ffi::{Module, Opcode, Shape, Value};
use crate::generated::Generated;
use crate::target::FunctionTargets;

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
    let (ty, name) = (instruction.ty(), instruction.intrinsic_name().unwrap_or_default());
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

/// A back end that is given `-ffp-contract=fast` fuses whatever the flags say. This seals the products
/// that it must not, and so has to follow the vectoriser.
pub fn seal_products(module: &Module, targets: &mut FunctionTargets) -> Result<(), String> {
    let mut generated = Generated::new(module);
    let adds = |user: &Value| {
        matches!(
            user.opcode(),
            Opcode::LLVMFAdd | Opcode::LLVMFSub | Opcode::LLVMFNeg | Opcode::LLVMFPExt
        )
    };
    for function in module.definitions() {
        let target = &targets.of(function)?;
        for product in function
            .instructions()
            .into_iter()
            .filter(|found| found.is_strict_product() && found.users().iter().any(adds))
        {
            let (ty, shape) = (product.ty(), product.ty().shape());
            let Some(format) = ty.format().filter(|_| shape != Shape::Scalable) else { continue };
            // A 16-bit product rounds only once by way of f32.
            let wide = if format == Format::F64 { ty } else { ty.with_format(Format::F32) };
            let key = format!("{} {} {}", target.cpu, target.features, target.flushes);
            let sealed =
                generated.function(("product", &key), wide, &[wide; 2], |name, declarations| {
                    let (ports, attributes) = (&Ports::of(wide, &[wide; 2]), "alwaysinline");
                    let code = Code::Graph(if format == Format::F64 {
                        product_of::<f64>()
                    } else {
                        product_of::<f32>()
                    });
                    Definition {
                        name,
                        ports,
                        shape,
                        count: 1,
                        shares_steps: false,
                        target,
                        attributes,
                    }
                    .of(&code, declarations)
                });
            let factors = Vec::from_iter(
                product
                    .operands()
                    .into_iter()
                    .map(|factor| product.insert_float_cast(factor, wide)),
            );
            product
                .replace_with(product.insert_float_cast(product.insert_call(sealed, &factors), ty));
            function.remove_attribute("min-legal-vector-width");
        }
    }
    generated.finish()
}

fn product_of<T: Float>() -> Graph {
    let graph = Builder::plain(Arithmetic::Unfused);
    graph.finish(graph.argument::<T>(0) * graph.argument::<T>(1))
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
        || instruction.intrinsic_name().is_some_and(|name| INTRINSICS.contains(&name.as_str()))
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
