//! Programs with a loop for each function and contract.

use ulpc_math::{Format, Operation};

use crate::judging::{Cell, same};
use crate::running::{Element, Program};

/// Statements that leave the cell's result for these arguments in `result`.
pub fn call(cell: Cell, result: &str, [x, y]: [&str; 2]) -> String {
    let Cell { operation, format, bound, rounding } = cell;
    let (ty, narrow, widen) = match format {
        Format::F32 | Format::F64 => ("TYPE", "bitcast", "bitcast"),
        _ => (if format == Format::F16 { "HALVES" } else { "BFLOATS" }, "fptrunc", "fpext"),
    };
    let second = match operation {
        Operation::Powi => format!(", INTEGERS {result}.whole"),
        _ if operation.arity() == 2 => format!(", {ty} {result}.second"),
        _ => String::new(),
    };
    format!(
        "{result}.first = {narrow} TYPE {x} to {ty}
         {result}.second = {narrow} TYPE {y} to {ty}
         {result}.whole = call INTEGERS @llvm.fptosi.sat(TYPE {y})
         {result}.own = call {ty} @llvm.fpbuiltin.{operation}.{format}.LANES({ty} {result}.first{second}) \
           \"fp-max-error\"=\"{bound}\" \"fp-rounding-mode\"=\"{rounding}\"
         {result} = {widen} {ty} {result}.own to TYPE"
    )
}

/// A loop for each cell.
pub fn program<T: Element>(cells: &[Cell], lanes: usize) -> Program<T> {
    let mut program = Program::default();
    cells.iter().for_each(|&cell| program.add(lanes, &call(cell, "%y", ["%x", "%other"])));
    program
}

#[track_caller]
pub fn assert_all_meet<T: Element>(cells: &[Cell], target: &str, inputs: &[T]) {
    for (cell, results) in cells.iter().zip(program(cells, 1).run(target, &[], inputs)) {
        cell.assert_meets(inputs, &results, target);
    }
}

#[track_caller]
pub fn assert_same<T: Element>(expected: &[Vec<T>], found: &[Vec<T>], inputs: &[T], context: &str) {
    for (index, (expected, found)) in expected.iter().zip(found).enumerate() {
        for ((x, &a), &b) in inputs.iter().zip(expected).zip(found) {
            assert!(same(a, b), "{context}: loop {index} on {x:e} gave {b:e}, not {a:e}");
        }
    }
}
