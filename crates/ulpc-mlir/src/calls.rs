//! Inserting casts and calls.

use crate::ffi::{Op, Value};
use crate::types::Type;

/// `value` as `to`, by the operation `name` if it is not already.
pub fn cast<'c>(at: Op<'c>, name: &str, value: Value<'c>, to: &Type) -> Value<'c> {
    match to.to_string() {
        to if to == value.ty() => value,
        to => at.insert(name, &[value], &to, &[]),
    }
}

/// The module in which `op` looks up symbols.
pub fn symbol_table(op: Op) -> Op {
    op.ancestry()
        .find(|outer| outer.name().ends_with(".module"))
        .expect("everything is in a module")
}

pub fn signature(arguments: &[Value], result: &str) -> String {
    format!(
        "({}) -> {result}",
        Vec::from_iter(arguments.iter().map(|argument| argument.ty())).join(", ")
    )
}

pub fn insert_call<'c>(
    at: Op<'c>,
    callee: &str,
    arguments: &[Value<'c>],
    result: &str,
) -> Value<'c> {
    let (callee, segments) = (format!("@{callee}"), format!("array<i32: {}, 0>", arguments.len()));
    let attributes = [
        ("callee", &*callee),
        ("operandSegmentSizes", &segments),
        ("op_bundle_sizes", "array<i32>"),
    ];
    at.insert("llvm.call", arguments, result, &attributes)
}
