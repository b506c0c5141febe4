//! The GPU kernels around one operation.

use anyhow::Result;
use ulpc_gpu_check::manifest::REPEATS;
use ulpc_llvm::{Input, InputForm, Options, OutputForm, Row, Target, compile};
use ulpc_math::Format;
use ulpc_math::recipes::FORMATS;

use super::subjects::Subject;

/// The compiled kernels, and what was chosen for the operation. IR is only lowered.
pub fn lowered(subject: &Subject, output: OutputForm) -> Result<(Vec<u8>, Row)> {
    let input = Input {
        name: subject.name.clone(),
        form: InputForm::Ll,
        bytes: module(subject).into(),
        path: None,
    };
    let (target, library) = (Some(Target::named(subject.target)?), subject.library.clone());
    let mut compiled = compile(
        &input,
        &Options { target, library, lower_only: output == OutputForm::Ll, ..Options::new(output) },
    )?;
    Ok((compiled.output, compiled.report.swap_remove(0)))
}

/// The two kernels that [`ulpc_gpu_check::manifest`] describes.
fn module(subject: &Subject) -> String {
    let (arguments, result) = subject.like.signature();
    // A type, and the integer of its width.
    let types = |format: Option<Format>| {
        let integer =
            format!("i{}", format.map_or(32, |format| format.bits().next_power_of_two().max(8)));
        let float = format.filter(|format| FORMATS.contains(format));
        (float.map_or(integer.clone(), |format| ulpc_llvm::ir_type(format).into()), integer)
    };
    let (returned, returned_bits) = types(Some(result));
    let resize = |from: &str, to: &str| {
        if from == to {
            "bitcast"
        } else if from == "i64" {
            "trunc"
        } else {
            "zext"
        }
    };
    let (mut loads, mut casts, mut operands) = (String::new(), String::new(), Vec::new());
    for (index, (ty, bits)) in arguments.iter().map(|&format| types(format)).enumerate() {
        loads += &format!(
            "%at{index} = getelementptr i64, ptr %array{index}, i64 %i\n%word{index} = load i64, ptr %at{index}\n"
        );
        casts += &format!(
            "%varied{index} = xor i64 %word{index}, %round\n%bits{index} = {} i64 %varied{index} to {bits}\n\
             %x{index} = bitcast {bits} %bits{index} to {ty}\n",
            resize("i64", &bits)
        );
        operands.push(format!("{ty} %x{index}"));
    }
    let (callee, operands) =
        (format!("{returned} @llvm.fpbuiltin.{}", subject.builtin), operands.join(", "));
    let attributes = String::from_iter(
        subject
            .settings
            .iter()
            .map(|(field, text)| format!(" {:?}={text:?}", field.llvm_attributes()[0])),
    );
    let kernel = |name: &str, rounds: usize| {
        format!(
            "define ptx_kernel void @{name}(ptr %array0, ptr %array1, ptr %array2, ptr %results, i64 %count) {{
               %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
               %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
               %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
               %first = mul i32 %block, %size
               %index = add i32 %first, %thread
               %i = zext i32 %index to i64
               %inside = icmp ult i64 %i, %count
               br i1 %inside, label %start, label %done
             start:
               {loads}br label %loop
             loop:
               %round = phi i64 [ 0, %start ], [ %next, %loop ]
               %so_far = phi i64 [ 0, %start ], [ %mixed, %loop ]
               {casts}%y = call {callee}({operands})
               %code = bitcast {returned} %y to {returned_bits}
               %wide = {} {returned_bits} %code to i64
               %mixed = xor i64 %so_far, %wide
               %next = add i64 %round, 1
               %more = icmp ult i64 %next, {rounds}
               br i1 %more, label %loop, label %store
             store:
               %to = getelementptr i64, ptr %results, i64 %i
               store i64 %mixed, ptr %to
               br label %done
             done:
               ret void
             }}\n",
            resize(&returned_bits, "i64")
        )
    };
    format!(
        "declare {callee}({operands}){attributes}\n{}{}",
        kernel("apply", 1),
        kernel("repeat", REPEATS)
    )
}
