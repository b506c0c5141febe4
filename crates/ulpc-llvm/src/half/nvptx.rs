//! Keeping the subnormals of f16 where those of f32 flush.

use ulpc_math::Format;

use crate::emit::lanes::in_chunks;
use crate::emit::{Body, Ports, helpers, ptx_instruction};
use crate::ffi::{Module, Opcode, Shape, Type, Value};
use crate::generated::Generated;
use crate::{Target, denormals};

/// In a function that flushes f32, NVPTX adds `.ftz` to f16 instructions too. This spells the
/// arithmetic in PTX, and does the rest in f32, where every f16 is normal.
pub fn keep_subnormals(module: &Module, target: &Target) -> Result<(), String> {
    let mut generated = Generated::new(module);
    let flushing =
        module.definitions().into_iter().filter(|&function| denormals::flushes(function));
    for instruction in flushing.flat_map(Value::instructions) {
        let (operands, result) = (instruction.operands(), instruction.ty());
        let types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
        let on_halves =
            !types.is_empty() && types.iter().all(|ty| ty.format() == Some(Format::F16));
        let Some(name) = on_halves.then(|| operation_name(instruction)).flatten() else { continue };
        let body = |_: &mut _| match name.as_str() {
            "fadd" | "fsub" | "fmul" if target.has("sm_53") => in_ptx(&name[1..], &types),
            "fma" | "fmuladd" if target.has("sm_53") => in_ptx("fma", &types),
            _ => in_f32(&name, instruction.is_call(), result, &types),
        };
        let helper =
            generated.helper(&format!("half.{}", name.replace(' ', ".")), result, &types, body);
        instruction.replace_with(instruction.insert_call(helper, &operands));
    }
    generated.finish()
}

/// The mnemonic or the intrinsic of an instruction that could flush.
fn operation_name(instruction: Value) -> Option<String> {
    Some(match instruction.opcode() {
        Opcode::LLVMFAdd => "fadd".into(),
        Opcode::LLVMFSub => "fsub".into(),
        Opcode::LLVMFMul => "fmul".into(),
        Opcode::LLVMFNeg => "fneg".into(),
        Opcode::LLVMFCmp => format!("fcmp {}", instruction.float_predicate()),
        _ => {
            let name = instruction.intrinsic_name()?;
            let is_plain = instruction.ty() == instruction.operands()[0].ty()
                && !["nvvm", "arithmetic"].contains(&name.as_str());
            is_plain.then_some(name)?
        }
    })
}

fn in_ptx(operation: &str, types: &[Type]) -> Body {
    let (mut body, shape) = (Body::new(), types[0].shape());
    let (width, suffix) = if shape.lanes() > 1 { (2, "x2") } else { (1, "") };
    let arguments: Vec<_> = (0..types.len()).map(|index| format!("%x{index}")).collect();
    let result = in_chunks(
        &mut body,
        &Ports::of(types[0], types),
        (shape, width),
        &arguments,
        |body, arguments| {
            ptx_instruction(
                body,
                &format!("{operation}.rn.f16{suffix}"),
                ("half", Shape::of_lanes(width)),
                &arguments,
            )
        },
    );
    body.statement(format_args!("ret {} {result}", types[0]));
    body
}

fn in_f32(name: &str, is_intrinsic: bool, result: Type, types: &[Type]) -> Body {
    let (mut body, wide) = (Body::new(), types[0].with_format(Format::F32));
    // The fences keep the back end from narrowing the operation again.
    let fence =
        |body: &mut Body, value| body.call(wide, "llvm.arithmetic.fence", &[wide], &[value]);
    let widen = |(index, ty)| {
        let value = body.value(format_args!("fpext {ty} %x{index} to {wide}"));
        fence(&mut body, value)
    };
    let arguments: Vec<_> = types.iter().enumerate().map(widen).collect();
    let instruction = format!("{name} {wide} {}", arguments.join(", "));
    if result.format().is_none() {
        return helpers::returning(body, result, instruction);
    }
    let computed = match is_intrinsic {
        true => body.call(wide, &format!("llvm.{name}"), &vec![wide; types.len()], &arguments),
        false => body.value(instruction),
    };
    let computed = fence(&mut body, computed);
    helpers::returning(body, result, format!("fptrunc {wide} {computed} to {result}"))
}
