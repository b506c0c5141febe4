//! Table look-ups: by a register permute where the target has one, else from memory.

use ulpc_math::graph::Type;

use super::lanes::{in_chunks, shuffle, vector};
use super::node::element;
use super::{Body, Ports, shaped, splat};
use crate::ffi::Shape;
use crate::target::VectorUnit;

pub fn in_memory(
    body: &mut Body,
    shape: Shape,
    ty: Type,
    (table, space): (&str, usize),
    length: usize,
    index: &str,
) -> String {
    let (element, integers) = (element(ty), shaped("i32", shape));
    let index =
        body.value(format_args!("and {integers} {index}, {}", splat("i32", length - 1, shape)));
    let address = body.value(format_args!(
        "getelementptr {element}, ptr addrspace({space}) {table}, {integers} {index}"
    ));
    let [result, pointers, mask] = [element, "ptr", "i1"].map(|element| shaped(element, shape));
    body.value(match shape {
        Shape::Scalar => format!("load {element}, ptr addrspace({space}) {address}"),
        _ => format!(
            "call {result} @llvm.masked.gather({pointers} align 4 {address}, \
             {mask} splat (i1 true), {result} poison)"
        ),
    })
}

/// `entries` must number at most `unit.register_table()`.
pub fn in_registers(
    body: &mut Body,
    unit: VectorUnit,
    lanes: usize,
    ty: Type,
    entries: &[u64],
    index: &str,
) -> String {
    let mut words = |shift: u32| {
        let table: Vec<u32> = entries.iter().map(|entry| (entry >> shift) as u32).collect();
        words_at(body, unit, lanes, &table, index)
    };
    let (words, count) = match ty.bits() {
        32 => (words(0), lanes),
        _ => {
            let (low, high) = (words(0), words(32));
            let alternating = (0..2 * lanes).map(|at| at / 2 + at % 2 * lanes);
            (shuffle(body, &format!("<{lanes} x i32>"), [&low, &high], alternating), 2 * lanes)
        }
    };
    body.value(format_args!("bitcast <{count} x i32> {words} to <{lanes} x {}>", element(ty)))
}

/// Looks up any number of lanes, one register at a time.
fn words_at(body: &mut Body, unit: VectorUnit, lanes: usize, table: &[u32], index: &str) -> String {
    let width = if lanes <= 8 && table.len() <= 8 { unit.lanes().min(8) } else { unit.lanes() };
    let (ports, shape) = (Ports::uniform("i32", 1), Shape::Vector(lanes));
    in_chunks(body, &ports, (shape, width), &[index.to_owned()], |body, indices| {
        permute(body, width, table, &indices[0])
    })
}

/// The x86 permutes read only the low bits of an index, so a short table is repeated to fill them.
fn permute(body: &mut Body, width: usize, table: &[u32], index: &str) -> String {
    let ty = format!("<{width} x i32>");
    let register = |first: usize| {
        let words = table.iter().cycle().skip(first).take(width).map(|&word| word as i32);
        format!("{ty} {}", vector(words))
    };
    let call = match (width, table.len()) {
        (4, _) => return neon_permute(body, table.len(), [register(0), register(4)], index),
        // Within each half of a register, which is quicker on AMD's CPUs.
        (8, ..=4) => {
            let floats = body.value(format_args!("bitcast {} to <8 x float>", register(0)));
            let found = body.call(
                "<8 x float>",
                "llvm.x86.avx.vpermilvar.ps.256",
                &["<8 x float>", &ty],
                &[floats, index.into()],
            );
            return body.value(format_args!("bitcast <8 x float> {found} to {ty}"));
        }
        (8, _) => format!("avx2.permd({}, {ty} {index})", register(0)),
        (_, ..=16) => format!("avx512.permvar.si.512({}, {ty} {index})", register(0)),
        _ => format!("avx512.vpermi2var.d.512({}, {ty} {index}, {})", register(0), register(16)),
    };
    body.value(format_args!("call {ty} @llvm.x86.{call}"))
}

/// `tbl` indexes bytes, so each lane's index becomes the numbers of its entry's four bytes.
fn neon_permute(body: &mut Body, length: usize, registers: [String; 2], index: &str) -> String {
    let entry = body.value(format_args!("and <4 x i32> {index}, splat (i32 {})", length - 1));
    let first_bytes = body.value(format_args!("mul <4 x i32> {entry}, splat (i32 u0x04040404)"));
    let bytes = body.value(format_args!("add <4 x i32> {first_bytes}, splat (i32 u0x03020100)"));
    let [low, high] =
        registers.map(|words| body.value(format_args!("bitcast {words} to <16 x i8>")));
    let bytes = body.value(format_args!("bitcast <4 x i32> {bytes} to <16 x i8>"));
    let found = body.value(format_args!(
        "call <16 x i8> @llvm.aarch64.neon.tbl2(<16 x i8> {low}, <16 x i8> {high}, <16 x i8> {bytes})"
    ));
    body.value(format_args!("bitcast <16 x i8> {found} to <4 x i32>"))
}
