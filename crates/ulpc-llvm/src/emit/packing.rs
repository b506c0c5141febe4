//! Bodies of the functions between an NVVM conversion's operands and plain lanes.

use ulpc_math::Format;

use super::Body;
use super::lanes::{pack_pair, shift_tf32, unpack_pair};
use crate::ffi::Type;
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
