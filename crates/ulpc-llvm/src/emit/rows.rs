//! Reading a row of a table of f64 for each lane.
//!
//! A gather for each column is slow. Each lane loads two neighbouring entries instead, and shuffles
//! sort them into columns. The two columns of a pair come out as the same loads, which LLVM merges.

use ulpc_math::graph::{Table, Type};

use super::lanes::shuffle;
use super::node::literal;
use super::{Body, shaped, splat};
use crate::Target;
use crate::ffi::Shape;

/// A GPU's constant memory serves one address at a time, and its global memory many.
pub fn address_space(target: &Target) -> usize {
    usize::from(target.gpu().is_some())
}

pub fn define(table: &Table, target: &Target) -> String {
    let entry = |&bits| format!("double {}", literal(Type::F64, bits));
    format!(
        "@ulpc.rows.{table} = private unnamed_addr addrspace({}) constant [{} x double] [{}], align 64\n",
        address_space(target),
        table.entries.len(),
        Vec::from_iter(table.entries.iter().map(entry)).join(", ")
    )
}

pub fn entry(
    body: &mut Body,
    (table, column): (&Table, usize),
    index: &str,
    shape: Shape,
    target: &Target,
) -> String {
    let (ty, lanes) = (shaped("i64", shape), shape.lanes());
    let pointer = format!("ptr addrspace({})", address_space(target));
    let row =
        body.value(format_args!("and {ty} {index}, {}", splat("i64", table.rows() - 1, shape)));
    let offset =
        body.value(format_args!("mul {ty} {row}, {}", splat("i64", 8 * table.width, shape)));
    let load = |body: &mut Body, offset: &str, loaded: &str, column: usize| {
        let row = body
            .value(format_args!("getelementptr i8, {pointer} @ulpc.rows.{table}, i64 {offset}"));
        let address =
            body.value(format_args!("getelementptr double, {pointer} {row}, i64 {column}"));
        body.value(format_args!("load {loaded}, {pointer} {address}, !invariant.load !{{}}"))
    };
    if shape == Shape::Scalar {
        return load(body, &offset, "double", column);
    }
    // The pairs of the even lanes, and those of the odd ones.
    let (padded, side) = (lanes.next_power_of_two().max(2), column % 2);
    let [even, odd] = [0, 1].map(|first| {
        let pair = |lane: usize| {
            let offset = body
                .value(format_args!("extractelement {ty} {offset}, i32 {}", lane.min(lanes - 1)));
            load(body, &offset, "<2 x double>", column - side)
        };
        let mut parts = Vec::from_iter((first..padded).step_by(2).map(pair));
        while parts.len() > 1 {
            let width = padded / parts.len();
            let joined = |two: &[String]| {
                shuffle(body, &format!("<{width} x double>"), [&two[0], &two[1]], 0..2 * width)
            };
            parts = parts.chunks(2).map(joined).collect();
        }
        parts.remove(0)
    });
    let picks = (0..lanes).map(|lane| lane % 2 * padded + lane / 2 * 2 + side);
    shuffle(body, &format!("<{padded} x double>"), [&even, &odd], picks)
}
