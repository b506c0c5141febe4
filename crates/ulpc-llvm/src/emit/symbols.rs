//! Calling a library's function or a GPU instruction on values of any width.

use std::collections::BTreeSet;

use ulpc_math::graph::Vendor;
use ulpc_math::library::{Signature, Symbol};

use super::lanes::in_chunks;
use super::node::reinterpret;
use super::packing::{pack_pair, shift_tf32, unpack_pair};
use super::{Body, Definition, Ports, quoted, shaped};
use crate::ffi::Shape;

/// Uses the narrowest symbol that takes all the lanes at once, or else the widest.
pub fn define(
    symbols: &[Symbol],
    definition: &Definition,
    declarations: &mut BTreeSet<String>,
) -> String {
    let (Definition { ports, shape, .. }, mut body) = (*definition, Body::new());
    let fit =
        |symbol: &&Symbol| (symbol.lanes < shape.lanes(), symbol.lanes.abs_diff(shape.lanes()));
    let symbol = symbols.iter().min_by_key(fit).expect("selection gives a symbol");
    let result = in_chunks(
        &mut body,
        ports,
        (shape, symbol.lanes),
        &definition.arguments(),
        |body, arguments| call(body, symbol, ports, arguments, declarations),
    );
    definition.finish(body, vec![result])
}

fn call(
    body: &mut Body,
    symbol: &Symbol,
    ports: &Ports,
    mut arguments: Vec<String>,
    declarations: &mut BTreeSet<String>,
) -> String {
    let (name, shape) = (&symbol.name, Shape::of_lanes(symbol.lanes));
    let result = shaped(&ports.result, shape);
    let mut types: Vec<_> = ports.parameters.iter().map(|element| shaped(element, shape)).collect();
    match symbol.signature {
        Signature::Ptx => return ptx_instruction(body, name, (&ports.result, shape), &arguments),
        Signature::PackedPair(slot) => return convert_pair(body, name, slot, ports, &arguments[0]),
        Signature::HighBits => {
            let shifted = body.call("i32", name, &types, &arguments);
            let code = shift_tf32(body, "lshr", &shifted);
            return reinterpret(body, shape, &code, "i32", &ports.result);
        }
        Signature::Reciprocal => drop((types.remove(0), arguments.remove(0))),
        Signature::NegatesSecond => {
            arguments[1] = body.value(format_args!("fneg {result} {}", arguments[1]))
        }
        Signature::Plain | Signature::ReturnsSine => {}
    }
    declare(declarations, &result, name, &types, "memory(none)");
    body.call(result, name, &types, &arguments)
}

/// LLVM declares its own intrinsics.
fn declare(
    declarations: &mut BTreeSet<String>,
    result: &str,
    name: &str,
    types: &[String],
    memory: &str,
) {
    let start = format!("declare {result} @{}(", quoted(name));
    if !name.starts_with("llvm.") && !declarations.iter().any(|known| known.starts_with(&start)) {
        declarations.insert(format!("{start}{}) nounwind willreturn {memory}\n", types.join(", ")));
    }
}

/// An instruction whose operands and result are all of one type, through registers of its size.
pub fn ptx_instruction(
    body: &mut Body,
    name: &str,
    (element, shape): (&str, Shape),
    arguments: &[String],
) -> String {
    let ty = shaped(element, shape);
    let (register, class) = match (element, shape) {
        ("float", _) => ("float", 'f'),
        (_, Shape::Scalar) => ("i16", 'h'),
        _ => ("i32", 'r'),
    };
    let operands = arguments.iter().map(|a| {
        format!("{register} {}", body.value(format_args!("bitcast {ty} {a} to {register}")))
    });
    let operands = operands.collect::<Vec<_>>().join(", ");
    let places: Vec<_> = (0..=arguments.len()).map(|index| format!("${index}")).collect();
    let template = quoted(&format!("{} {};", name.replace('$', "$$"), places.join(", ")));
    let classes = format!(",{class}").repeat(arguments.len());
    let result = body.value(format_args!(
        "call {register} asm {template}, \"={class}{classes}\"({operands}) memory(none) nounwind"
    ));
    body.value(format_args!("bitcast {register} {result} to {ty}"))
}

/// NVVM takes two f32 as operands of their own, the high lane first, and keeps codes in an i16.
fn convert_pair(body: &mut Body, name: &str, slot: u32, ports: &Ports, pair: &str) -> String {
    let (from, to) = (ports.parameters[0].as_str(), ports.result.as_str());
    if from.starts_with('i') {
        let packed = pack_pair(body, (from, pair), slot);
        return body.call(format!("<2 x {to}>"), name, &["i16"], &[packed]);
    }
    let packed = if from == "float" {
        let lanes = [1, 0]
            .map(|lane| body.value(format_args!("extractelement <2 x float> {pair}, i32 {lane}")));
        if ["half", "bfloat"].contains(&to) {
            return body.call(format!("<2 x {to}>"), name, &["float"; 2], &lanes);
        }
        body.call("i16", name, &["float"; 2], &lanes)
    } else {
        body.call("i16", name, &[format!("<2 x {from}>")], &[pair.to_owned()])
    };
    let codes = unpack_pair(body, ("i16", &packed), slot, "i16");
    let codes = body.value(format_args!("and <2 x i16> {codes}, splat (i16 {})", (1 << slot) - 1));
    reinterpret(body, Shape::Vector(2), &codes, "i16", to)
}

pub fn define_sincos(
    symbol: &Symbol,
    definition: &Definition,
    declarations: &mut BTreeSet<String>,
) -> String {
    let (Definition { ports, shape, target, .. }, mut body) = (*definition, Body::new());
    let element = ports.parameters[0].clone();
    let space = if target.gpu() == Some(Vendor::Amd) { 5 } else { 0 };
    let pointer = format!("ptr addrspace({space})");
    let slots = [0, 1].map(|_| body.value(format_args!("alloca {element}, addrspace({space})")));
    let returns_sine = symbol.signature == Signature::ReturnsSine;
    let types =
        [vec![element.clone()], vec![pointer.clone(); if returns_sine { 1 } else { 2 }]].concat();
    declare(
        declarations,
        if returns_sine { &element } else { "void" },
        &symbol.name,
        &types,
        "memory(argmem: readwrite)",
    );

    let (ports, mut cosines) = (Ports::uniform(&element, 1), Vec::new());
    let sine = in_chunks(&mut body, &ports, (shape, 1), &definition.arguments(), |body, x| {
        let load = |body: &mut Body, slot: &String| {
            body.value(format_args!("load {element}, {pointer} {slot}"))
        };
        let [name, sine, cosine] = [&quoted(&symbol.name), &slots[0], &slots[1]];
        let result = if returns_sine {
            body.call(&element, &symbol.name, &types, &[x[0].clone(), cosine.clone()])
        } else {
            body.statement(format_args!(
                "call void @{name}({element} {}, {pointer} {sine}, {pointer} {cosine})",
                x[0]
            ));
            load(body, sine)
        };
        cosines.push(load(body, cosine));
        result
    });
    let mut cosines = cosines.into_iter();
    let cosine = in_chunks(&mut body, &Ports::uniform(&element, 0), (shape, 1), &[], |_, _| {
        cosines.next().unwrap_or_default()
    });
    Definition { ports: &ports, ..*definition }.finish(body, vec![sine, cosine])
}
