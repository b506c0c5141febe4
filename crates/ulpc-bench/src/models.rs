//! The demo's loops through `ulpc cc` at 4 ULP, and through GCC with libmvec, with the same flags.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use ulpc_math::Interval;

use crate::contestant::{Contestant, Loaded, signature};
use crate::element::Element;
use crate::inputs::random;
use crate::timing::in_turns;
use crate::{build, geometric_mean, print_table};

const SOURCE: &str = include_str!("../../../examples/demo/models.c");
const ELEMENTS: usize = 2048;

/// A loop's name, its arguments from three arrays of `n`, and their range.
type Model = (&'static str, &'static str, Interval);

const NARROW: [Model; 5] = [
    ("black_scholes", "n, in, in + n, in + 2 * n, 0.03f, 0.25f, out", Interval::new(0.5, 2.0)),
    ("gelu_layer", "n, in, in + n, out", Interval::within(3.0)),
    ("softmax", "n, in, out", Interval::within(10.0)),
    ("rotary_embedding", "n / 2, 517.0f, in, in + n, out", Interval::new(1e-4, 1.0)),
    ("box_muller", "n / 2, in, out", Interval::new(1e-3, 1.0)),
];
const WIDE: Model = ("pendulum_step", "n, 0.01, in, in + n, out", Interval::within(3.0));

fn caller<T: Element>((name, arguments, _): Model) -> String {
    format!("{} {{ {name}({arguments}); }}\n", signature::<T>(&format!("run_{name}")))
}

/// Ours and GCC's, in nanoseconds.
fn times<T: Element>((name, _, range): Model, libraries: [Loaded; 2]) -> Result<[f64; 2]> {
    let contestant = |library: Loaded| {
        anyhow::Ok(Contestant { arity: 3, ..library.ours::<T>(&format!("run_{name}"), 4.0)? })
    };
    let (loops, inputs) =
        ([contestant(libraries[0])?, contestant(libraries[1])?], random(&[range; 3], ELEMENTS));
    let [ours, theirs] = loops.each_ref().map(|contestant| {
        let mut results = vec![T::zeroed(); ELEMENTS];
        contestant.run(&inputs, &mut results);
        results.into_iter().map(T::into)
    });
    ensure!(
        ours.zip(theirs).all(|(a, b): (f64, f64)| (a - b).abs() < 1e-4),
        "the two builds of {name} disagree"
    );
    let times = in_turns(&loops.each_ref().map(|contestant| (contestant, &inputs[..])));
    Ok([times[0], times[1]])
}

pub fn run(ulpc: &Path, target: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let source = SOURCE.replace("\nvoid ", "\n__attribute__((noinline)) void ");
    std::fs::write(
        folder.path().join("models.c"),
        source + &NARROW.map(caller::<f32>).concat() + &caller::<f64>(WIDE),
    )?;
    let library = |name: &str, compiler: &mut Command| {
        compiler.args([
            "-O3",
            "-ffast-math",
            &format!("-march={target}"),
            "-fPIC",
            "-c",
            "models.c",
        ]);
        build(compiler, folder.path())?;
        // A link with -ffast-math would make this whole process flush subnormals.
        build(Command::new("gcc").args(["-shared", "models.o", "-o", name, "-lm"]), folder.path())?;
        Loaded::open(&folder.path().join(name), false)
    };
    let libraries = [
        library("ulpc.so", Command::new(ulpc).args(["cc", "--max-error=4"]))?,
        library("gcc.so", &mut Command::new("gcc"))?,
    ];
    let narrow = NARROW.into_iter().map(|model| times::<f32>(model, libraries));
    let times = narrow.chain([times::<f64>(WIDE, libraries)]).collect::<Result<Vec<_>>>()?;
    let row = |((name, ..), [ours, theirs]): (Model, &[f64; 2])| {
        vec![
            name.into(),
            format!("{ours:.3}"),
            format!("{theirs:.3}"),
            format!("{:.2}x", theirs / ours),
        ]
    };
    let mean = geometric_mean(times.iter().map(|[ours, theirs]| theirs / ours));
    print_table(
        &format!("{target}, whole loops at 4 ULP: {mean:.2}x (ns per result)"),
        ["", "ulpc cc", "GCC with libmvec", "speed"].map(String::from).into(),
        NARROW.into_iter().chain([WIDE]).zip(&times).map(row).collect(),
    );
    Ok(())
}
