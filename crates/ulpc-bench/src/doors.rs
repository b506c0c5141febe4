//! The same reproducible kernels through `ulpc compile`, `ulpc lib` and ulpc-rs.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use ulpc_llvm::InputForm;
use ulpc_math::Operation;
use ulpc_math::contract::Field;
use ulpc_math::sampling::working_ranges;

use crate::contestant::{Code, Contestant, Loaded, signature};
use crate::element::Element;
use crate::inputs::random;
use crate::ours::Source;
use crate::timing::in_turns;
use crate::{build, print_table};

const LENGTHS: [usize; 3] = [64, 1024, 1 << 20];

macro_rules! slices {
    ($ty:ident: $($function:ident)*) => {[$({
        #[ulpc_rs::kernel($function, reproducible)]
        fn kernel(x: $ty) -> $ty;
        (stringify!($function), kernel_slice as fn(&[$ty], &mut [$ty]))
    }),*]};
}

type Slice<T> = (&'static str, fn(&[T], &mut [T]));

fn row<T: Element>((name, slice): Slice<T>, library: Loaded, target: &str) -> Result<Vec<String>> {
    let body =
        format!("for (unsigned long i = 0; i < n; i++) out[i] = {name}{}(in[i]);", T::IN_C[2]);
    let text = format!("#include <math.h>\n{} {{ {body} }}", signature::<T>("array"));
    let compiled =
        Source { text, form: InputForm::C, target }.load(&[(Field::Reproducible, "true")])?;
    let contestants = [
        compiled.ours("array", 1.0)?,
        library.ours(&format!("ulpc_{name}_{}_array", T::FORMAT), 1.0)?,
        Contestant { name: "ulpc-rs".into(), bound: 1.0, arity: 1, code: Code::Rust(slice) },
    ];
    let mut row = vec![format!("{} {name}", T::FORMAT)];
    for length in LENGTHS {
        let inputs = random::<T>(&working_ranges(name.parse::<Operation>()?), length);
        let results = contestants.each_ref().map(|contestant| {
            let mut results = vec![T::zeroed(); length];
            contestant.run(&inputs, &mut results);
            bytemuck::cast_slice::<T, u8>(&results).to_vec()
        });
        ensure!(results.iter().all(|bytes| *bytes == results[0]), "the bits of {name} differ");
        let times = in_turns(&contestants.each_ref().map(|contestant| (contestant, &inputs[..])));
        row.push(format!(
            "{:.3}, {:.2}x, {:.2}x",
            times[0],
            times[0] / times[1],
            times[0] / times[2]
        ));
    }
    Ok(row)
}

/// `target` must be this CPU's best, as the other two choose that themselves.
pub fn run(ulpc: &Path, target: &str) -> Result<()> {
    let (narrow, wide) =
        (slices!(f32: exp log sin atan tanh erf), slices!(f64: exp log sin atan tanh erf));
    let (folder, mut command) = (tempfile::tempdir()?, Command::new(ulpc));
    command.arg("lib").args(narrow.map(|(name, _)| name)).args([
        "--reproducible",
        "-o",
        "doors.so",
    ]);
    build(command.arg("--target=x86-64,x86-64-v3,x86-64-v4"), folder.path())?;
    let library = Loaded::open(&folder.path().join("doors.so"), false)?;
    let rows = narrow.into_iter().map(|slice| row(slice, library, target));
    let rows = rows.chain(wide.into_iter().map(|slice| row(slice, library, target)));
    print_table(
        &format!(
            "{target}, reproducible at 1 ULP: ns per element by `ulpc compile`, and the speed of `ulpc lib` and ulpc-rs against it"
        ),
        [String::new()]
            .into_iter()
            .chain(LENGTHS.map(|length| format!("{length} elements")))
            .collect(),
        rows.collect::<Result<_>>()?,
    );
    Ok(())
}
