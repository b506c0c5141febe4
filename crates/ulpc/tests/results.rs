//! Compiled programs, run and compared with MPFR and with each other.

#[path = "support/judging.rs"]
mod judging;
#[path = "support/running.rs"]
mod running;

use hexfloat2::HexFloat;
use judging::{assert_meets, inputs};
use running::{Program, targets};
use ulpc_math::recipes::RECIPES;
use ulpc_math::reference::in_f64;
use ulpc_math::{Format, Interval, Operation};
use ulpc_verify::judge::same;

const BOUNDS: [f64; 4] = [0.5, 1.0, 4.0, 4096.0];

/// Every function at every bound.
fn cells() -> impl Iterator<Item = (Operation, f64)> {
    RECIPES.iter().flat_map(|recipe| BOUNDS.map(|bound| (recipe.operation, bound)))
}

fn call(operation: Operation, bound: f64, argument: &str) -> String {
    format!("call TYPE @llvm.fpbuiltin.{operation}(TYPE {argument}) \"fp-max-error\"=\"{bound}\"")
}

/// A loop for each of [`cells`].
fn every_cell(lanes: usize) -> Program {
    let mut program = Program::default();
    cells().for_each(|(operation, bound)| {
        program.add(lanes, &format!("%y = {}", call(operation, bound, "%x")))
    });
    program
}

#[track_caller]
fn assert_same(expected: &[Vec<f32>], found: &[Vec<f32>], inputs: &[f32], context: &str) {
    for (index, (expected, found)) in expected.iter().zip(found).enumerate() {
        for ((x, &a), &b) in inputs.iter().zip(expected).zip(found) {
            assert!(same(a, b), "{context}: loop {index} on {x:e} gave {b:e}, not {a:e}");
        }
    }
}

#[test]
fn scalar_loops_meet_their_contracts_on_every_target() {
    for (target, seed) in targets().into_iter().zip(0..) {
        let inputs = inputs(seed);
        for ((operation, bound), results) in cells().zip(every_cell(1).run(target, &[], &inputs)) {
            inputs
                .iter()
                .zip(results)
                .for_each(|(&x, y)| assert_meets(operation, bound, x, y, target));
        }
    }
}

#[test]
fn cores_meet_their_contracts_on_their_domains_and_survive_other_inputs() {
    let (domain, inputs) = (Interval::new(0.001, 4.0), inputs(10));
    let flag = format!("--domain=exp,log,sin,cos,tanh,erf={domain}");
    for target in targets() {
        for ((operation, bound), results) in
            cells().zip(every_cell(1).run(target, &[&flag], &inputs))
        {
            let inside = inputs.iter().zip(results).filter(|(x, _)| domain.contains((**x).into()));
            inside.for_each(|(&x, y)| assert_meets(operation, bound, x, y, target));
        }
    }
}

#[test]
fn every_width_and_level_gives_one_answer() {
    let inputs = inputs(20);
    let shapes =
        [(1, "-O0"), (3, "-O1"), (5, "-O0"), (8, "--lower-only"), (16, "-O2"), (48, "-O3")];
    for (target, skipped) in targets().into_iter().zip(0..) {
        let expected = every_cell(1).run(target, &[], &inputs);
        // Targets with register tables have their own code for each width.
        let has_tables = ["x86-64-v3", "x86-64-v4", "aarch64"].contains(&target);
        for (lanes, flag) in shapes
            .into_iter()
            .skip(if has_tables { 0 } else { skipped })
            .step_by(if has_tables { 1 } else { 3 })
        {
            let found = every_cell(lanes).run(target, &[flag], &inputs);
            assert_same(&expected, &found, &inputs, &format!("{target}, {lanes} lanes, {flag}"));
        }
    }
}

#[test]
fn folded_constants_agree_with_the_code() {
    let constants = [0.7f32, -0.0, 3.25e20, -95.5, 1e-40];
    let mut folded = Program::default();
    for (operation, bound) in cells() {
        for constant in constants {
            let literal = format!("0x{:016X}", f64::from(constant).to_bits());
            folded.add(1, &format!("%y = {}", call(operation, bound, &literal)));
        }
    }
    let found: Vec<f32> = folded.run("native", &[], &[0.0]).concat();
    let found: Vec<Vec<f32>> = found.chunks(constants.len()).map(<[f32]>::to_vec).collect();
    assert_same(&every_cell(1).run("native", &[], &constants), &found, &constants, "folded");
}

#[test]
fn reproducible_code_gives_the_same_bits_everywhere() {
    let (mut program, inputs) = (every_cell(1), inputs(30));
    program.add(
        1,
        &format!(
            "%a = call fast TYPE @llvm.fmuladd(TYPE %x, TYPE 0x3FD3333340000000, TYPE -1.0)
             %b = {}
             %c = fmul fast TYPE %b, %x
             %d = fadd fast TYPE %c, %x
             %y = fdiv fast TYPE %d, 3.0",
            call(Operation::Cos, 4.0, "%a")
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
    let (program, inputs) = (every_cell(1), inputs(40));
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

/// Inputs on which users found other libraries wrong: huge angles, subnormals and near-saturation.
#[test]
fn reported_inputs_are_right_at_every_bound() {
    let reported = [
        "-0x1.6ff7ap+24",
        "0x1.dcd65p+29",
        "0x1.2a05f2p+33",
        "0x1.ad7f2ap-24",
        "-0x1.6ed19ep-1",
        "0x1.b38fb8p-127",
        "0x1p-149",
        "0x1.f9999ap+2",
        "0x1.16945ap-126",
        "-0x1.d1b6c8p-127",
    ];
    let inputs = reported.map(|text| *text.parse::<HexFloat<f64>>().unwrap() as f32).repeat(20);
    for target in ["x86-64", "native"] {
        for ((operation, bound), results) in cells().zip(every_cell(1).run(target, &[], &inputs)) {
            inputs
                .iter()
                .zip(results)
                .for_each(|(&x, y)| assert_meets(operation, bound, x, y, target));
        }
    }
}

/// With no kernels of their own, the 16-bit types round an f32 kernel's result.
#[test]
fn sixteen_bit_results_are_within_their_bound_on_every_input() {
    let codes: Vec<f32> = (0..=u16::MAX).map(|code| f32::from_bits(code.into())).collect();
    for (ty, format) in [("half", Format::F16), ("bfloat", Format::Bf16)] {
        let mut program = Program::default();
        let load = format!(
            "%bits = bitcast TYPE %x to i32\n%code = trunc i32 %bits to i16\n%a = bitcast i16 %code to {ty}"
        );
        program.add(1, &format!("{load}\n%y = fpext {ty} %a to TYPE"));
        for recipe in RECIPES {
            let call = format!("%b = call {ty} @llvm.fpbuiltin.{}({ty} %a)", recipe.operation);
            program.add(1, &format!("{load}\n{call}\n%y = fpext {ty} %b to TYPE"));
        }
        for target in ["x86-64", "native"] {
            let results = program.run(target, &[], &codes);
            for (recipe, outputs) in RECIPES.iter().zip(&results[1..]) {
                for (&x, &y) in results[0].iter().zip(outputs) {
                    let exact = in_f64(recipe.operation)(x.into());
                    let overflows =
                        exact.abs() >= format.largest() + format.ulp(format.largest()) / 2.0;
                    let right = match overflows || exact.is_nan() {
                        true => same(y, (exact * f64::INFINITY) as f32),
                        false => {
                            (f64::from(y) - exact).abs() <= 0.501 * format.ulp(exact)
                                && y.is_sign_negative() == exact.is_sign_negative()
                        }
                    };
                    assert!(
                        right,
                        "{target}: {format} {}({x:e}) gave {y:e}, not {exact:e}",
                        recipe.operation
                    );
                }
            }
        }
    }
}
