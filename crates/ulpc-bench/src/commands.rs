//! The time and memory of each command, on the least input, a usual one, and one ten times that.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use npyz::WriterBuilder;
use ulpc_math::Operation;

use crate::inputs::FUNCTIONS;
use crate::print_table;

/// Writes an input of a size into a folder, and gives any further arguments.
type Prepare = fn(usize, &Path) -> Result<Vec<String>>;

/// The command, what its size counts, the usual size, and the input.
const CASES: [(&str, &str, usize, Prepare); 15] = [
    ("compile in.ll -o out.o", "calls in one function", 1000, |n, at| save(at, "ll", chains(n, 1))),
    ("compile in.ll -o out.o", "functions", 1000, |n, at| save(at, "ll", chains(n, n))),
    ("compile in.c -o out.o", "loops", 50, loops_in_c),
    ("compile in.mlir -o out.o", "loops", 50, loops_in_mlir),
    ("compile in.mlir -o out.ptx --target sm_90", "loops", 50, loops_in_mlir),
    ("cc -O2 -march=native -c in.c", "loops", 50, loops_in_c),
    ("cc -O2 -march=native -c in.c --max-error correct", "loops", 50, loops_in_c),
    ("lib -o out.a --target x86-64,x86-64-v3,x86-64-v4", "functions", 2, names),
    ("eval sin", "values", 1000, values),
    ("convert --to e4m3", "values", 1000, values),
    ("convert in.npy --to e4m3 -o out.npy", "f32", 1 << 23, array),
    ("convert in.npy --to e2m1 --mx floor -o out.npy --scales by.npy", "f32", 1 << 23, array),
    ("verify sin --type f64", "samples", 1_000_000, samples),
    ("verify pow --type f32", "samples", 1_000_000, samples),
    ("verify sin --type f64 --samples 0 --inputs in.txt", "lines", 100_000, |n, at| {
        save(at, "txt", values(n, at)?.join("\n"))
    }),
];

fn save(folder: &Path, extension: &str, text: String) -> Result<Vec<String>> {
    std::fs::write(folder.join("in").with_extension(extension), text)?;
    Ok(Vec::new())
}

/// Those that C and MLIR both have, round and round.
fn operations() -> impl Iterator<Item = Operation> + Clone {
    use Operation::{Cospi, Exp10, Rsqrt, Sinpi};
    let all = FUNCTIONS.iter().map(|function| function.operation);
    all.filter(|f| f.arity() == 1 && ![Cospi, Exp10, Rsqrt, Sinpi].contains(f)).cycle()
}

/// `calls` calls that feed each other, spread evenly over `functions` functions.
fn chains(calls: usize, functions: usize) -> String {
    let length = calls / functions;
    let declarations =
        (FUNCTIONS.iter().filter(|function| function.operation.arity() == 1)).map(|function| {
            format!("declare float @llvm.fpbuiltin.{}.f32(float)\n", function.operation)
        });
    let definitions = (0..functions).map(|index| {
        let body = String::from_iter(operations().skip(index).zip(0..length).map(|(name, at)| {
            format!("  %v{} = call float @llvm.fpbuiltin.{name}.f32(float %v{at})\n", at + 1)
        }));
        format!("define float @chain{index}(float %v0) {{\n{body}  ret float %v{length}\n}}\n")
    });
    declarations.chain(definitions).collect()
}

fn loops_in_c(count: usize, folder: &Path) -> Result<Vec<String>> {
    let loops = operations().zip(0..count).map(|(name, at)| {
        let (ty, suffix) = [("float", "f"), ("float", "f"), ("double", "")][at % 3];
        format!(
            "void loop{at}({ty} *x, long n) {{ for (long i = 0; i < n; i++) x[i] = {name}{suffix}(x[i] + {at}); }}\n"
        )
    });
    save(folder, "c", "#include <math.h>\n".to_owned() + &String::from_iter(loops))
}

fn loops_in_mlir(count: usize, folder: &Path) -> Result<Vec<String>> {
    let loops = operations().zip(0..count).map(|(name, at)| {
        let ty = ["f32", "f32", "f64"][at % 3];
        format!(
            "func.func @loop{at}(%x: memref<?x{ty}>, %n: index) {{
  affine.for %i = 0 to %n {{
    %v = affine.load %x[%i] : memref<?x{ty}>
    %y = math.{name} %v : {ty}
    affine.store %y, %x[%i] : memref<?x{ty}>
  }}
  return
}}\n"
        )
    });
    save(folder, "mlir", loops.collect())
}

fn names(count: usize, _: &Path) -> Result<Vec<String>> {
    Ok(operations().take(count).map(|name| name.to_string()).collect())
}

fn values(count: usize, _: &Path) -> Result<Vec<String>> {
    Ok((1..=count).map(|at| (at as f64).sqrt().to_string()).collect())
}

fn samples(count: usize, _: &Path) -> Result<Vec<String>> {
    Ok(vec![format!("--samples={count}")])
}

fn array(count: usize, folder: &Path) -> Result<Vec<String>> {
    let file = BufWriter::new(File::create(folder.join("in.npy"))?);
    let options = npyz::WriteOptions::new().default_dtype().shape(&[count as u64]);
    let mut writer = options.writer(file).begin_nd()?;
    writer.extend((0..count).map(|at| (at % 1009) as f32 / 7.0 - 70.0))?;
    writer.finish()?;
    Ok(Vec::new())
}

pub fn run(ulpc: &Path) -> Result<()> {
    let mut rows = Vec::new();
    for (words, unit, usual, prepare) in CASES {
        let mut row = vec![format!("`{words}`"), format!("{usual} {unit}")];
        for size in [1, usual, 10 * usual] {
            let (folder, mut command) = (tempfile::tempdir()?, Command::new(ulpc));
            command.args(words.split(' ')).args(prepare(size, folder.path())?);
            let (time, megabytes) = least(command.current_dir(&folder).stdout(Stdio::null()))?;
            row.push(format!("{:.2} s, {megabytes} MB", time.as_secs_f64()));
        }
        rows.push(row);
    }
    let header = ["", "Usual size", "One", "Usual", "Ten times"];
    print_table("Commands, for this CPU", header.map(String::from).into(), rows);
    Ok(())
}

/// Of as many runs as start within a second.
fn least(command: &mut Command) -> Result<(Duration, i64)> {
    let (started, mut least) = (Instant::now(), (Duration::MAX, 0));
    while started.elapsed().as_secs() < 1 {
        least = least.min(measure(command)?);
    }
    Ok(least)
}

/// The time and the peak megabytes.
#[allow(unsafe_code, clippy::zombie_processes)]
fn measure(command: &mut Command) -> Result<(Duration, i64)> {
    let started = Instant::now();
    let (child, mut status) = (command.spawn()?.id() as i32, 0);
    // SAFETY: a zeroed `rusage` is valid, and `wait4` writes only to the two locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child, &mut status, 0, &mut usage);
        usage
    };
    ensure!(status == 0, "{:?} failed", Vec::from_iter(command.get_args().take(4)));
    Ok((started.elapsed(), usage.ru_maxrss / 1024))
}
