//! Calling a kernel's rare path.
//!
//! A call clobbers every vector register, and values that live across one get spilled on the
//! common path too. So several vectors go through a buffer, to one call that mends them in place.

use super::{Body, common_attributes, quoted, shaped};
use crate::Target;
use crate::ffi::Shape;

/// The buffer holds, for each vector, its argument, its mask and its result.
const SLOTS: usize = 3;

/// Must be called in the entry block of a function that takes several vectors.
pub fn reserve_buffer(body: &mut Body, shape: Shape, count: usize) {
    body.statement(format_args!(
        "%buffer = alloca {}, i32 {}, align 16",
        shaped("float", shape),
        SLOTS * count
    ));
}

/// The pointer operand for one slot of the buffer.
fn slot(body: &mut Body, shape: Shape, buffer: &str, index: impl std::fmt::Display) -> String {
    let address = body
        .value(format_args!("getelementptr {}, ptr {buffer}, i64 {index}", shaped("float", shape)));
    format!("ptr {address}, align 4")
}

/// `usual`, with the lanes in `masks` replaced by what `rare` gives for the arguments.
pub fn call(
    body: &mut Body,
    shape: Shape,
    rare: &str,
    masks: &[String],
    usual: &[String],
) -> Vec<String> {
    let [floats, integers, bools] = ["float", "i32", "i1"].map(|element| shaped(element, shape));
    if let ([mask], [usual]) = (masks, usual) {
        return vec![mend(body, shape, rare, "%x0", mask, usual)];
    }
    for (part, (mask, usual)) in masks.iter().zip(usual).enumerate() {
        let mask = body.value(format_args!("sext {bools} {mask} to {integers}"));
        let values = [
            format!("{floats} %x{part}"),
            format!("{integers} {mask}"),
            format!("{floats} {usual}"),
        ];
        for (offset, value) in values.iter().enumerate() {
            let slot = slot(body, shape, "%buffer", SLOTS * part + offset);
            body.statement(format_args!("store {value}, {slot}"));
        }
    }
    body.statement(format_args!("call void @{}(ptr %buffer)", quoted(&mender_name(rare))));
    let reload = |part: usize| {
        let slot = slot(body, shape, "%buffer", SLOTS * part + 2);
        body.value(format_args!("load {floats}, {slot}"))
    };
    (0..usual.len()).map(reload).collect()
}

fn mend(
    body: &mut Body,
    shape: Shape,
    rare: &str,
    argument: &str,
    mask: &str,
    usual: &str,
) -> String {
    let (ty, bools) = (shaped("float", shape), shaped("i1", shape));
    let result = body.value(format_args!("call {ty} @{}({ty} {argument})", quoted(rare)));
    body.value(format_args!("select {bools} {mask}, {ty} {result}, {ty} {usual}"))
}

fn mender_name(rare: &str) -> String {
    format!("{rare}.each")
}

/// Defines the function that runs `rare` on each of the buffer's vectors that needs it.
pub fn mender(rare: &str, shape: Shape, count: usize, target: &Target) -> String {
    let (mut body, floats, integers) = (Body::new(), shaped("float", shape), shaped("i32", shape));
    body.statement("br label %test");
    body.start_block("test");
    body.statement("%first = phi i64 [0, %entry], [%following, %next]");
    let [argument, mask, result] = [0, 1, 2].map(|offset| {
        let index = body.value(format_args!("add i64 %first, {offset}"));
        slot(&mut body, shape, "%x0", index)
    });
    let mask = body.value(format_args!("load {integers}, {mask}"));
    let mask = body.value(format_args!("icmp slt {integers} {mask}, zeroinitializer"));
    let any = body.any_lane(&mask, shape);
    body.statement(format_args!("br i1 {any}, label %mend, label %next"));

    body.start_block("mend");
    let [argument, usual] =
        [&argument, &result].map(|slot| body.value(format_args!("load {floats}, {slot}")));
    let mended = mend(&mut body, shape, rare, &argument, &mask, &usual);
    body.statement(format_args!("store {floats} {mended}, {result}"));
    body.statement("br label %next");

    body.start_block("next");
    body.statement(format_args!("%following = add i64 %first, {SLOTS}"));
    let more = body.value(format_args!("icmp ult i64 %following, {}", SLOTS * count));
    body.statement(format_args!("br i1 {more}, label %test, label %done"));
    body.start_block("done");
    body.statement("ret void");
    let attributes =
        format!("noinline willreturn memory(argmem: readwrite) {}", common_attributes(target));
    body.define("void", &mender_name(rare), &["ptr"], &attributes)
}
