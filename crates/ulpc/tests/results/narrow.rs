//! f32 and the 16-bit formats.

use ulpc_math::contract::Rounding;
use ulpc_math::recipes::RECIPES;
use ulpc_math::{Format, Operation};
use ulpc_verify::grid::Grid;

use crate::cells::{assert_all_meet, assert_same, call, program};
use crate::judging::{Cell, inputs};
use crate::running::{Program, targets};

const BOUNDS: [f64; 4] = [0.5, 1.0, 4.0, 4096.0];

/// Every function at every bound.
fn all_cells() -> Vec<Cell> {
    RECIPES
        .iter()
        .flat_map(|recipe| BOUNDS.map(|bound| Cell::new(recipe.operation, bound)))
        .collect()
}

/// Every function at one bound, which is another for each `turn`.
fn some_cells(turn: usize) -> Vec<Cell> {
    let cell = |(recipe, at): (&&ulpc_math::recipes::Recipe, usize)| {
        Cell::new(recipe.operation, BOUNDS[at % 4])
    };
    RECIPES.iter().zip(turn..).map(cell).collect()
}

#[test]
fn scalar_loops_meet_their_contracts_on_every_target() {
    for (target, turn) in targets().into_iter().zip(0..) {
        // These two have the kernels of x86-64, in other instructions.
        let has_own_kernels = !["x86-64-v2", "sandybridge"].contains(&target);
        let cells = if has_own_kernels { all_cells() } else { some_cells(turn) };
        assert_all_meet(&cells, target, &inputs(turn as u64));
    }
}

#[test]
fn every_format_rounds_correctly_in_every_direction() {
    let directions = [Rounding::Up, Rounding::Down, Rounding::Zero, Rounding::Nearest];
    for (format, seed) in [Format::F32, Format::F16, Format::Bf16].into_iter().zip(50..) {
        let inputs =
            Grid::new(format).nearest(&Vec::from_iter(inputs(seed).into_iter().map(f64::from)));
        // One kernel serves a function's three directions, so each target tries one of them.
        for (target, turn) in ["x86-64", "native", "aarch64"].into_iter().zip(0..) {
            let mut cells = Vec::new();
            for (recipe, at) in RECIPES.iter().zip(turn..) {
                let correct = Cell { format, ..Cell::new(recipe.operation, 0.5) };
                cells.push(Cell { rounding: directions[at % 3], ..correct });
                cells.extend(
                    [correct, Cell { bound: 1.0, ..correct }]
                        .get(at % 3)
                        .filter(|_| format != Format::F32),
                );
            }
            assert_all_meet(&cells, target, &inputs);
        }
    }
}

#[test]
fn cores_meet_their_contracts_on_their_domains_and_survive_other_inputs() {
    let others = inputs(10);
    let mut cells = all_cells();
    cells.retain(|cell| cell.operation.arity() == 1 && cell.operation != Operation::Acosh);
    let names =
        Vec::from_iter(cells.iter().step_by(BOUNDS.len()).map(|cell| cell.operation.to_string()));
    let flag = format!("--domain={}=0.001:0.99", names.join(","));
    let inside = Vec::from_iter(others.iter().copied().filter(|x| (0.001..0.99).contains(x)));
    for target in ["x86-64", "native"] {
        let results = program(&cells, 1).run(target, &[&flag], &[&inside[..], &others].concat());
        for (cell, results) in cells.iter().zip(results) {
            cell.assert_meets(&inside, &results[..inside.len()], target);
        }
    }
}

#[test]
fn a_sine_and_a_cosine_of_one_value_meet_their_own_contracts() {
    let (mut program, mut cells, inputs) = (Program::default(), Vec::new(), inputs(15));
    for bounds in BOUNDS.map(|bound| [bound; 2]).into_iter().chain([[0.5, 4.0], [4096.0, 1.0]]) {
        let pair = [Cell::new(Operation::Sin, bounds[0]), Cell::new(Operation::Cos, bounds[1])];
        let both = [call(pair[0], "%sin", ["%x"; 2]), call(pair[1], "%cos", ["%x"; 2])].join("\n");
        // No pass can know which of the two is stored.
        for wanted in ["sgt", "slt"] {
            program.add(1, &format!("{both}\n%which = icmp {wanted} i64 %n, 0\n%y = select i1 %which, TYPE %sin, TYPE %cos"));
        }
        cells.extend(pair);
    }
    for (cell, results) in cells.iter().zip(program.run("native", &[], &inputs)) {
        cell.assert_meets(&inputs, &results, "as a pair");
    }
}

#[test]
fn every_width_and_level_gives_one_answer() {
    let inputs = inputs(20);
    let shapes =
        [(1, "-O0"), (3, "-O1"), (5, "-O0"), (8, "--lower-only"), (16, "-O2"), (48, "-O3")];
    for (target, turn) in targets().into_iter().zip(0..) {
        let cells = some_cells(turn);
        let expected = program(&cells, 1).run(target, &[], &inputs);
        // Targets with register tables have their own code for each width.
        let has_tables = ["x86-64-v3", "x86-64-v4", "aarch64"].contains(&target);
        for (lanes, flag) in shapes
            .into_iter()
            .skip(if has_tables { 0 } else { turn })
            .step_by(if has_tables { 1 } else { 3 })
        {
            let found = program(&cells, lanes).run(target, &[flag], &inputs);
            assert_same(&expected, &found, &inputs, &format!("{target}, {lanes} lanes, {flag}"));
        }
    }
}

#[test]
fn folded_constants_agree_with_the_code() {
    let (constants, cells) = ([0.7f32, 3.25e20, -95.5, 1e-40, -0.0, 0.0], all_cells());
    let literals = constants.map(|constant| format!("0x{:016X}", f64::from(constant).to_bits()));
    let mut folded = Program::default();
    for &cell in &cells {
        literals.windows(2).for_each(|pair| folded.add(1, &call(cell, "%y", [&pair[0], &pair[1]])));
    }
    let found: Vec<f32> = folded.run("native", &[], &[0f32]).concat();
    let found: Vec<Vec<f32>> = found.chunks(constants.len() - 1).map(<[f32]>::to_vec).collect();
    assert_same(&program(&cells, 1).run("native", &[], &constants), &found, &constants, "folded");
}

#[test]
fn reproducible_code_gives_the_same_bits_everywhere() {
    let (mut program, inputs) = (program(&some_cells(2), 1), inputs(30));
    program.add(
        1,
        &format!(
            "%a = call fast TYPE @llvm.fmuladd(TYPE %x, TYPE 0x3FD3333340000000, TYPE -1.0)
             {}
             %c = fmul fast TYPE %b, %x
             %d = fadd fast TYPE %c, %x
             %y = fdiv fast TYPE %d, 3.0",
            call(Cell::new(Operation::Cos, 4.0), "%b", ["%a"; 2])
        ),
    );
    for denormals in ["--denormals=ieee", "--denormals=flush"] {
        let expected = program.run("x86-64", &["--reproducible", denormals, "-O0"], &inputs);
        let has_subnormals = expected.iter().flatten().any(|y| y.is_subnormal());
        assert_eq!(has_subnormals, denormals.ends_with("ieee"));
        for target in
            targets().into_iter().filter(|name| !["x86-64-v2", "sandybridge"].contains(name))
        {
            for level in ["-O0", "-O3"] {
                let found = program.run(target, &["--reproducible", denormals, level], &inputs);
                assert_same(&expected, &found, &inputs, &format!("{target} {level} {denormals}"));
            }
        }
    }
}

#[test]
fn a_later_compiler_cannot_fuse_inside_a_kernel() {
    let (program, inputs) = (program(&some_cells(1), 1), inputs(40));
    // Reproducible kernels have separate multiplications and additions, which invite it.
    let expected = program.run("aarch64", &["--reproducible"], &inputs);
    let found = program.run_through(
        "aarch64",
        &["--reproducible"],
        &["-O3", "-ffp-contract=fast"],
        &inputs,
    );
    assert_same(&expected, &found, &inputs, "-ffp-contract=fast");
}
