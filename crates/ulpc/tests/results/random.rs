//! Random programs under random contracts. `ULPC_SEEDS=100..2000` runs those seeds in place of the usual few.

use std::ops::Range;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use ulpc_math::contract::Rounding;
use ulpc_math::recipes::RECIPES;
use ulpc_math::{Format, Interval};
use ulpc_verify::exact;
use ulpc_verify::inputs::in_format;

use crate::cells::call;
use crate::double::wide_inputs;
use crate::judging::{Cell, inputs};
use crate::running::{Element, Program, targets};

const GPUS: [&str; 8] =
    ["sm_75", "sm_80", "sm_90", "sm_100a", "gfx90a", "gfx942", "gfx950", "gfx1100"];

/// An operation with its contract.
#[derive(Clone, Copy, Debug)]
struct Step {
    cell: Cell,
    absolute: Option<f64>,
    domain: Option<Interval>,
}

impl Step {
    fn random(format: Format, random: &mut SmallRng) -> Self {
        let functions = RECIPES
            .iter()
            .map(|recipe| recipe.operation)
            .filter(|f| format != Format::F64 || !f.is_activation());
        let operation = *Vec::from_iter(functions).choose(random).unwrap();
        let rounding = *[Rounding::Up, Rounding::Down, Rounding::Zero]
            .get(random.random_range(0..12))
            .unwrap_or(&Rounding::Nearest);
        let bound = match rounding {
            Rounding::Nearest => *[0.5, 0.6, 0.9, 1.0, 1.0, 1.5, 2.5, 4.0, 4.0, 100.0, 4096.0, 1e8]
                .choose(random)
                .unwrap(),
            _ => 0.5,
        };
        let absolute = random.random_ratio(1, 5).then(|| 10f64.powi(-random.random_range(2..9)));
        let [low, high] =
            [[0.0, 0.001, 1.0, -1.0, -4.0, -100.0], [1.0, 2.0, 10.0, 80.0, 1e4, 1e30]]
                .map(|ends| *ends.choose(random).unwrap());
        let domain = random.random_ratio(1, 3).then_some(Interval::new(low, high));
        Self { cell: Cell { operation, format, bound, rounding }, absolute, domain }
    }

    fn text(self, result: &str, argument: &str) -> String {
        let domain = self
            .domain
            .map(|domain| vec![String::from(domain); self.cell.operation.arity()].join(","));
        let fields = [
            ("fp-max-abs-error", self.absolute.map(|bound| bound.to_string())),
            ("fp-domain", domain),
        ];
        let more = String::from_iter(
            fields
                .into_iter()
                .filter_map(|(key, value)| Some(format!("\"{key}\"=\"{}\" ", value?))),
        );
        call(self.cell, result, [argument, "%other"])
            .replace("\"fp-max-error", &(more + "\"fp-max-error"))
    }

    /// Whether the contract allows the result.
    fn allows(self, input: [f64; 2], result: f64, flushes: bool) -> bool {
        let Cell { operation, format, bound, .. } = self.cell;
        let second =
            if operation == ulpc_math::Operation::Powi { input[1].trunc() } else { input[1] };
        let stored = input;
        let input = in_format(operation, format, &[[input[0], second]])[0];
        let (arguments, value) = (&input[..operation.arity()], exact::of(operation, input));
        let least = 2.0 * Format::F32.smallest_normal();
        let is_tiny = |x: f64| x != 0.0 && x.abs() < least;
        self.domain.is_some_and(|domain| !arguments.iter().all(|&x| domain.contains(x)))
            || flushes
                && (stored[..operation.arity()].iter().any(|&x| is_tiny(x))
                    || result == 0.0 && value.to_f64().abs() < least)
            || bound > 0.5 && self.absolute.is_some_and(|most| (value - result).abs() <= most)
            || self.cell.allows(input, result)
    }
}

/// Each chain of steps gets a loop for each of its prefixes, so that every step's argument is seen.
fn check<T: Element>(random: &mut SmallRng, formats: &[Format], inputs: &[T]) {
    let (mut program, mut loops) = (Program::<T>::default(), Vec::new());
    for _ in 0..2 {
        let (format, lanes) = (
            *formats.choose(random).unwrap(),
            *[1, 1, 1, 1, 2, 3, 4, 5, 7, 8, 16, 21, 70].choose(random).unwrap(),
        );
        let (mut body, mut argument, is_conditional) =
            (String::new(), "%x".to_owned(), lanes == 1 && random.random());
        for depth in 0..random.random_range(1..=2) {
            let (step, result) = (Step::random(format, random), format!("%step{depth}"));
            body += &(step.text(&result, &argument) + "\n");
            program.add(lanes, &match is_conditional {
                true => format!(
                    "%wanted = fcmp ugt TYPE %other, -1.0\nbr i1 %wanted, label %then, label %join\nthen:\n{body}br label %join\n\
                     join:\n%y = phi TYPE [ {result}, %then ], [ 7.0, %loop ]"
                ),
                false => format!("{body}%y = freeze TYPE {result}"),
            });
            loops.push((step, depth, is_conditional));
            argument = result;
        }
    }
    let mut flags =
        vec![*["-O0", "-O1", "-O2", "-O3", "-O3", "--lower-only"].choose(random).unwrap()];
    let flushes = random.random_ratio(1, 4);
    flags.extend(flushes.then_some("--denormals=flush"));
    let is_pinned = random.random_ratio(1, 4);
    flags.extend(is_pinned.then_some("--reproducible"));
    // The loops' own conversions between f32 and bf16 flush where they must.
    let flushes =
        |format| flushes && (format == Format::F32 || format == Format::Bf16 && is_pinned);
    let (cpu, gpu) = (*targets().choose(random).unwrap(), *GPUS.choose(random).unwrap());
    println!("{cpu} and {gpu}, {flags:?}: {loops:?}");

    let results = program.run(cpu, &flags, inputs);
    for (number, &(step, depth, is_conditional)) in loops.iter().enumerate() {
        let arguments = if depth == 0 { inputs } else { &results[number - 1] };
        for (at, (&x, &result)) in arguments.iter().zip(&results[number]).enumerate() {
            let (input, result) =
                ([x.into(), inputs.get(at + 1).map_or(0.0, |&y| y.into())], result.into());
            let is_right = if is_conditional && input[1] <= -1.0 {
                result == 7.0
            } else {
                step.allows(input, result, flushes(step.cell.format))
            };
            assert!(is_right, "{step:?} of {input:?} gave {result:e}");
        }
    }
    program.assemble(gpu, &flags);
}

fn seeds() -> Range<u64> {
    let parse = |text: String| {
        text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?))
    };
    std::env::var("ULPC_SEEDS").map_or(0..12, |text| parse(text).expect("ULPC_SEEDS is FIRST..END"))
}

#[test]
fn random_programs_meet_their_contracts_on_cpus_and_assemble_for_gpus() {
    let fails = |&seed: &u64| {
        let run = || {
            let mut random = SmallRng::seed_from_u64(seed);
            print!("seed {seed}: ");
            match random.random_ratio(1, 3) {
                true => check(&mut random, &[Format::F64], &wide_inputs(seed)),
                false => check(
                    &mut random,
                    &[Format::F32, Format::F32, Format::F16, Format::Bf16],
                    &inputs(seed),
                ),
            }
        };
        std::panic::catch_unwind(run).is_err()
    };
    assert_eq!(Vec::from_iter(seeds().filter(fails)), [0; 0], "these seeds fail");
}
