//! Between the packed operands of an NVVM conversion and plain lanes.

use ulpc_math::Format;

use super::Body;
use super::lanes::broadcast;
use super::node::reinterpret;
use crate::ffi::{Shape, Type};
use crate::find::nvvm::Packing;

/// FP4 fills a nibble, and the other narrow formats a byte each.
fn slot(format: Format) -> u32 {
    format.bits().next_power_of_two()
}

/// Two lanes from two f32, the high one first, or from an i16 of codes.
pub fn unpack(parameters: &[Type], format: Format) -> Body {
    let mut body = Body::new();
    if parameters.len() == 2 {
        let high = body.value("insertelement <2 x float> poison, float %x0, i32 1");
        let both = body.value(format_args!("insertelement <2 x float> {high}, float %x1, i32 0"));
        body.statement(format_args!("ret <2 x float> {both}"));
    } else {
        let codes = unpack_pair(&mut body, ("i16", "%x0"), slot(format), "i8");
        body.statement(format_args!("ret <2 x i8> {codes}"));
    }
    body
}

pub fn random_halves() -> Body {
    let mut body = Body::new();
    let halves = unpack_pair(&mut body, ("i32", "%x0"), 16, "i32");
    body.statement(format_args!("ret <2 x i32> {halves}"));
    body
}

pub fn pack(packing: Packing, format: Format) -> Body {
    let mut body = Body::new();
    let (ty, packed) = match packing {
        Packing::HighBits => ("i32", shift_tf32(&mut body, "shl", "%x0")),
        Packing::HalfBits => ("i16", body.value("bitcast half %x0 to i16")),
        _ => ("i16", pack_pair(&mut body, ("i8", "%x0"), slot(format))),
    };
    body.statement(format_args!("ret {ty} {packed}"));
    body
}

/// The two fields of `slot` bits at the bottom of the integer `packed`, as a vector of `element`.
/// Bits above a field stay, as every reader of a code ignores them.
pub fn unpack_pair(
    body: &mut Body,
    (ty, packed): (&str, &str),
    slot: u32,
    element: &str,
) -> String {
    let both = broadcast(body, ty, packed, 2);
    let fields = body.value(format_args!("lshr <2 x {ty}> {both}, <{ty} 0, {ty} {slot}>"));
    reinterpret(body, Shape::Vector(2), &fields, ty, element)
}

/// An i16 with the vector's lane 0 in its lowest `slot` bits, and lane 1 above.
pub fn pack_pair(body: &mut Body, (element, codes): (&str, &str), slot: u32) -> String {
    let wide = reinterpret(body, Shape::Vector(2), codes, element, "i16");
    let placed = body.value(format_args!("shl <2 x i16> {wide}, <i16 0, i16 {slot}>"));
    body.value(format_args!("call i16 @llvm.vector.reduce.or(<2 x i16> {placed})"))
}

/// Moves tf32 codes to the high bits of an i32 with `shl`, or back with `lshr`.
pub fn shift_tf32(body: &mut Body, direction: &str, value: &str) -> String {
    body.value(format_args!("{direction} i32 {value}, 13"))
}
