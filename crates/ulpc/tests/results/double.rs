//! f64.

use rand::Rng;
use ulpc_math::contract::Rounding;
use ulpc_math::recipes::RECIPES;
use ulpc_math::{Format, Operation};

use crate::cells::{assert_all_meet, assert_same, call, program};
use crate::judging::{Cell, mixed};
use crate::running::{Program, targets};

/// Each bound, and each direction.
const CONTRACTS: [(f64, Rounding); 7] = [
    (0.5, Rounding::Nearest),
    (1.0, Rounding::Nearest),
    (0.5, Rounding::Up),
    (4.0, Rounding::Nearest),
    (0.5, Rounding::Down),
    (67108864.0, Rounding::Nearest),
    (0.5, Rounding::Zero),
];

pub fn wide_inputs(seed: u64) -> Vec<f64> {
    let limits = [f64::MAX, f64::MIN_POSITIVE, 5e-324, 1e-310, 1e22, 1e23, 524288.0];
    let ends =
        [709.782712893384, 709.7827128933841, 710.4, 700.0, 745.0, 1023.5, 27.0, 45.553093477052];
    mixed(seed, &[&limits[..], &ends].concat(), |random| f64::from_bits(random.random())).collect()
}

fn cell(operation: Operation, contract: usize) -> Cell {
    let (bound, rounding) = CONTRACTS[contract % CONTRACTS.len()];
    Cell { operation, format: Format::F64, bound, rounding }
}

/// Every function under one contract, which is another for each `turn`.
fn some_cells(turn: usize) -> Vec<Cell> {
    let functions = RECIPES.iter().map(|recipe| recipe.operation).filter(|f| !f.is_activation());
    functions.zip(turn..).map(|(function, at)| cell(function, at)).collect()
}

#[test]
fn scalar_loops_meet_their_contracts_on_every_target() {
    for (target, turn) in targets().into_iter().zip(0..) {
        // Certification runs every kernel on this CPU's own instructions.
        let mut cells = some_cells(turn);
        cells.extend([0, 1, 3].map(|contract| cell(Operation::Cos, contract)));
        if ["x86-64", "aarch64"].contains(&target) {
            cells.extend(some_cells(turn + 3));
        }
        assert_all_meet(&cells, target, &wide_inputs(turn as u64));
    }
}

#[test]
fn every_width_and_level_gives_one_answer() {
    let inputs = wide_inputs(20);
    let cells = Vec::from_iter(some_cells(0).into_iter().step_by(3));
    let shapes = [(1, "-O0"), (3, "-O1"), (8, "--lower-only"), (16, "-O2")];
    for target in ["native", "aarch64"] {
        let expected = program(&cells, 1).run(target, &[], &inputs);
        for (lanes, flag) in shapes {
            let found = program(&cells, lanes).run(target, &[flag], &inputs);
            assert_same(&expected, &found, &inputs, &format!("{target}, {lanes} lanes, {flag}"));
        }
    }
}

#[test]
fn cores_meet_their_contracts_on_their_domains_and_survive_other_inputs() {
    let (others, mut cells) = (wide_inputs(10), some_cells(1));
    cells.retain(|cell| cell.operation.arity() == 1 && cell.operation != Operation::Acosh);
    let names = Vec::from_iter(cells.iter().map(|cell| cell.operation.to_string()));
    let flag = format!("--domain={}=0.001:0.99", names.join(","));
    let inside = Vec::from_iter(others.iter().copied().filter(|x| (0.001..0.99).contains(x)));
    let results = program(&cells, 1).run("native", &[&flag], &[&inside[..], &others].concat());
    for (cell, results) in cells.iter().zip(results) {
        cell.assert_meets(&inside, &results[..inside.len()], "with a domain");
    }
}

#[test]
fn a_sine_and_a_cosine_of_one_value_meet_their_contract() {
    let (mut program, mut cells, inputs) = (Program::default(), Vec::new(), wide_inputs(15));
    for contract in 0..4 {
        let pair = [Operation::Sin, Operation::Cos].map(|function| cell(function, contract));
        let both = [call(pair[0], "%sin", ["%x"; 2]), call(pair[1], "%cos", ["%x"; 2])].join("\n");
        // No pass can know which of the two is stored.
        for wanted in ["sgt", "slt"] {
            let choice = format!(
                "%which = icmp {wanted} i64 %n, 0\n%y = select i1 %which, TYPE %sin, TYPE %cos"
            );
            program.add(1, &format!("{both}\n{choice}"));
        }
        cells.extend(pair);
    }
    for (cell, results) in cells.iter().zip(program.run("native", &[], &inputs)) {
        cell.assert_meets(&inputs, &results, "as a pair");
    }
}

#[test]
fn folded_constants_meet_their_contracts() {
    let (constants, cells) = ([0.7, 3.25e200, -730.5, 1e-310, -0.0, 0.0], some_cells(0));
    let literals = constants.map(|constant: f64| format!("0x{:016X}", constant.to_bits()));
    let mut folded = Program::default();
    for &cell in &cells {
        let seconds = literals[1..].iter().chain(&literals[5..]);
        literals.iter().zip(seconds).for_each(|(x, y)| folded.add(1, &call(cell, "%y", [x, y])));
    }
    let found = folded.run("native", &[], &[0f64]).concat();
    for (cell, results) in cells.iter().zip(found.chunks(constants.len())) {
        cell.assert_meets(&constants, results, "folded");
    }
}

#[test]
fn reproducible_code_gives_the_same_bits_even_after_another_compiler() {
    let cells = Vec::from_iter(some_cells(1).into_iter().filter(|cell| cell.bound > 0.5));
    let (program, inputs) = (program(&cells, 1), wide_inputs(30));
    let expected = program.run("x86-64", &["--reproducible", "-O0"], &inputs);
    assert_same(&expected, &program.run("native", &["--reproducible"], &inputs), &inputs, "native");
    let fused = program.run_through(
        "aarch64",
        &["--reproducible"],
        &["-O3", "-ffp-contract=fast"],
        &inputs,
    );
    assert_same(&expected, &fused, &inputs, "-ffp-contract=fast");
}
