//! A very wide vector as a loop over its parts. LLVM's time is quadratic in the lanes otherwise.

use std::collections::BTreeSet;

use ulpc_math::graph::Vendor;

use super::lanes::in_chunks;
use super::{Body, Code, Definition, internal, shaped};
use crate::ffi::Shape;

/// The most lanes whose code is written out.
pub const MOST_LANES: usize = 64;

/// A vector of i4 or i6 is packed in memory, so its lanes have no address.
pub fn is_wide(Definition { ports, shape, .. }: &Definition) -> bool {
    let is_packed = |element: &String| element == "i4" || element == "i6";
    shape.lanes() > MOST_LANES && !ports.parameters.iter().chain([&ports.result]).any(is_packed)
}

pub fn define(code: &Code, whole: &Definition, declarations: &mut BTreeSet<String>) -> String {
    let (Definition { ports, shape, target, .. }, name) = (*whole, &format!("{}.part", whole.name));
    // Two lanes fill a GPU's packed instructions.
    let step = if target.gpu().is_some() { 2 } else { 2 * target.vectors.lanes() };
    let part =
        Definition { name, shape: Shape::Vector(step), attributes: "alwaysinline", ..*whole };
    let padded = Shape::Vector(shape.lanes().next_multiple_of(step));
    let space = if target.gpu() == Some(Vendor::Amd) { "addrspace(5)" } else { "addrspace(0)" };

    let in_a_loop = |body: &mut Body, arguments: Vec<String>| {
        let mut reserve = |element| {
            body.value(format_args!("alloca {}, align 16, {space}", shaped(element, padded)))
        };
        let (inputs, output) =
            (Vec::from_iter(ports.parameters.iter().map(&mut reserve)), reserve(&ports.result));
        for ((element, input), argument) in ports.parameters.iter().zip(&inputs).zip(arguments) {
            let ty = shaped(element, padded);
            body.statement(format_args!("store {ty} {argument}, ptr {space} {input}, align 16"));
        }
        body.counted_loop(step, padded.lanes(), |body| {
            let place = |body: &mut Body, element, array| {
                let address = body
                    .value(format_args!("getelementptr {element}, ptr {space} {array}, i64 %at"));
                format!("ptr {space} {address}, align 2")
            };
            let (mut types, mut values) = (Vec::new(), Vec::new());
            for (element, input) in ports.parameters.iter().zip(&inputs) {
                let (ty, source) = (shaped(element, part.shape), place(body, element, input));
                values.push(body.value(format_args!("load {ty}, {source}")));
                types.push(ty);
            }
            let ty = shaped(&ports.result, part.shape);
            let (result, destination) =
                (body.call(&ty, name, &types, &values), place(body, &ports.result, &output));
            body.statement(format_args!("store {ty} {result}, {destination}"));
        });
        let ty = shaped(&ports.result, padded);
        body.value(format_args!("load {ty}, ptr {space} {output}, align 16"))
    };
    let mut body = Body::new();
    let result =
        in_chunks(&mut body, ports, (shape, padded.lanes()), &whole.arguments(), in_a_loop);
    internal(&part.of(code, declarations)) + &whole.finish(body, vec![result])
}
