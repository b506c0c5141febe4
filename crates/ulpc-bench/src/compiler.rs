//! The time and memory that `ulpc compile` takes.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::inputs::FUNCTIONS;
use crate::ours::array_loop;
use crate::print_table;

/// `calls` calls that feed each other, spread evenly over `functions` functions.
fn chains(calls: usize, functions: usize) -> String {
    let mut text = String::new();
    let unary = Vec::from_iter(FUNCTIONS.iter().filter(|function| function.operation.arity() == 1));
    for function in &unary {
        let _ = writeln!(text, "declare float @llvm.fpbuiltin.{}.f32(float)", function.operation);
    }
    for index in 0..functions {
        let _ = writeln!(text, "define float @chain{index}(float %v0) {{");
        for call in 0..calls / functions {
            let name = unary[(index + call) % unary.len()].operation;
            let _ = writeln!(
                text,
                "  %v{} = call float @llvm.fpbuiltin.{name}.f32(float %v{call})",
                call + 1
            );
        }
        let _ = writeln!(text, "  ret float %v{}\n}}", calls / functions);
    }
    text
}

pub fn run(ulpc: &Path) -> Result<()> {
    let cases = [
        ("one call", chains(1, 1)),
        ("a loop over sin", array_loop("float", "llvm.sin.f32")),
        ("six functions", chains(6, 1)),
        ("1,000 calls in one function", chains(1000, 1)),
        ("10,000 calls in one function", chains(10_000, 1)),
        ("1,000 functions of one call", chains(1000, 1000)),
        ("10,000 functions of one call", chains(10_000, 10_000)),
    ];
    let folder = tempfile::tempdir()?;
    let (input, output) = (folder.path().join("input.ll"), folder.path().join("output.o"));
    let mut rows = Vec::new();
    for (name, text) in cases {
        std::fs::write(&input, text)?;
        let mut command = Command::new(ulpc);
        command.arg("compile").arg(&input).arg("-o").arg(&output);
        let runs = (0..5).map(|_| measure(&mut command)).collect::<Result<Vec<_>>>()?;
        let (milliseconds, megabytes) = runs.into_iter().min().unwrap_or_default();
        rows.push(vec![name.to_owned(), milliseconds.to_string(), megabytes.to_string()]);
    }
    print_table(
        "ulpc compile, from .ll to .o for this CPU at -O3",
        ["input", "ms", "MB"].map(String::from).into(),
        rows,
    );
    Ok(())
}

/// Milliseconds and peak megabytes.
#[allow(unsafe_code, clippy::zombie_processes)]
fn measure(command: &mut Command) -> Result<(u128, i64)> {
    let started = Instant::now();
    let (child, mut status) = (command.spawn()?.id() as i32, 0);
    // SAFETY: a zeroed `rusage` is valid, and `wait4` writes only to the two locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child, &mut status, 0, &mut usage);
        usage
    };
    ensure!(status == 0, "ulpc failed");
    Ok((started.elapsed().as_millis(), usage.ru_maxrss / 1024))
}
