//! Every float operation of MLIR's math dialect, on every type and target family, gives code or a
//! clear error: never a crash, a leftover call or an approximation that was not asked for.

use std::process::Command;

use serde_json::Value;
use ulpc_llvm::llvm_tool;

const UNARY: &str = "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh \
                     erf erfc cbrt rsqrt";
const ACTIVATIONS: [&str; 5] = ["sigmoid", "silu", "gelu", "gelu_tanh", "softplus"];
const EXACT: &str =
    "floor ceil trunc round roundeven absf sqrt fma copysign clampf isnan isinf isfinite isnormal";
const ELEMENTS: [&str; 4] = ["f16", "bf16", "f32", "f64"];
const TARGETS: [&str; 6] = ["x86-64", "x86-64-v4", "aarch64", "sm_80", "gfx942", "gfx1100"];

fn functions() -> impl Iterator<Item = &'static str> {
    UNARY.split_whitespace().chain(["powf", "fpowi", "atan2", "sincos"])
}

/// A scalar function and a vector one, which apply the operation to values in memory.
fn source(operation: &str, element: &str) -> String {
    let function = |name: &str, shaped: fn(&str) -> String| {
        let (ty, integer) = (shaped(element), shaped("i32"));
        let (body, result) = match operation {
            "powf" | "atan2" | "copysign" => {
                (format!("%y = math.{operation} %a, %b : {ty}"), ty.clone())
            }
            "fpowi" => (format!("%y = math.fpowi %a, %n : {ty}, {integer}"), ty.clone()),
            "fma" => (format!("%y = math.fma %a, %b, %a : {ty}"), ty.clone()),
            "clampf" => (
                format!("%c = arith.negf %b : {ty}\n%y = math.clampf %a to [%c, %b] : {ty}"),
                ty.clone(),
            ),
            "sincos" => (
                format!(
                    "%y, %z = math.sincos %a : {ty}\nmemref.store %z, %in[%one] : memref<2x{ty}>"
                ),
                ty.clone(),
            ),
            _ if ACTIVATIONS.contains(&operation) => {
                (format!("%y = \"ulpc.{operation}\"(%a) : ({ty}) -> {ty}"), ty.clone())
            }
            _ if operation.starts_with("is") => {
                (format!("%y = math.{operation} %a : {ty}"), shaped("i1"))
            }
            _ => (format!("%y = math.{operation} %a : {ty}"), ty.clone()),
        };
        format!(
            "func.func @{operation}_{element}_{name}(%in: memref<2x{ty}>, %n: {integer}, %out: memref<1x{result}>) {{
               %zero = arith.constant 0 : index
               %one = arith.constant 1 : index
               %a = memref.load %in[%zero] : memref<2x{ty}>
               %b = memref.load %in[%one] : memref<2x{ty}>
               {body}
               memref.store %y, %out[%zero] : memref<1x{result}>
               return
             }}\n"
        )
    };
    function("scalar", str::to_owned)
        + &function("vector", |element| format!("vector<2x2x{element}>"))
}

struct Outcome {
    report: Vec<Value>,
    /// Symbols that the code calls and does not define.
    undefined: Vec<String>,
    /// Empty for a CPU.
    assembly: String,
}

fn compile(source: &str, target: &str, flags: &[&str]) -> Result<Outcome, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.mlir"), source).unwrap();
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{command:?}: {errors}");
        if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        } else {
            Err(errors)
        }
    };
    let is_gpu = target.starts_with("sm_") || target.starts_with("gfx");
    let mut ulpc = Command::new(env!("CARGO_BIN_EXE_ulpc"));
    ulpc.args(["compile", "in.mlir", "--target", target, "--report-json", "report.json", "-O1"])
        .args(flags);
    run(ulpc.args(["-o", if is_gpu { "out.s" } else { "out.o" }]))?;

    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    let (report, assembly) = (serde_json::from_str(&read("report.json")).unwrap(), read("out.s"));
    if target.starts_with("sm_") {
        let ptxas = ulpc_llvm::find_file("ptxas", &[]).unwrap();
        run(Command::new(ptxas).args(["-c", "-O0", "--gpu-name", target, "out.s"])).unwrap();
        let undefined = assembly
            .lines()
            .filter(|line| line.starts_with(".extern"))
            .map(str::to_owned)
            .collect();
        return Ok(Outcome { report, undefined, assembly });
    }
    if is_gpu {
        let assemble =
            ["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "out.s", "-o", "out.o", "-mcpu", target];
        run(Command::new(llvm_tool("llvm-mc")).args(assemble)).unwrap();
    }
    let symbols =
        run(Command::new(llvm_tool("llvm-nm")).args(["--undefined-only", "-j", "out.o"])).unwrap();
    Ok(Outcome { report, undefined: symbols.lines().map(str::to_owned).collect(), assembly })
}

fn all_of<'a>(operations: impl Iterator<Item = &'a str>, elements: &[&str]) -> String {
    operations
        .flat_map(|operation| elements.iter().map(move |element| source(operation, element)))
        .collect()
}

#[test]
fn exact_operations_always_compile_with_no_call() {
    let source = all_of(EXACT.split_whitespace(), &ELEMENTS);
    for target in TARGETS {
        let outcome = compile(&source, target, &[]).unwrap();
        assert_eq!(outcome.undefined, [""; 0], "{target}");
        assert!(outcome.report.iter().all(|row| row["bound"] == 0.5), "{target}");
        assert!(!outcome.assembly.contains("approx"), "{target}");
    }
}

#[test]
fn functions_need_no_library_and_meet_one_ulp_by_default() {
    for (target, turn) in TARGETS.into_iter().zip(0..) {
        // Each target takes every function in f32, and every other one in a 16-bit type.
        let all = || functions().chain(ACTIVATIONS);
        let narrow = all_of(all().skip(turn % 2).step_by(2), &[ELEMENTS[turn / 2 % 2]]);
        let outcome = compile(&(all_of(all(), &["f32"]) + &narrow), target, &[]).unwrap();
        assert_eq!(outcome.undefined, [""; 0], "{target}");
        for row in outcome.report {
            assert!(row["bound"].as_f64().is_some_and(|bound| bound <= 1.0), "{target}: {row}");
        }
        for unbounded in ["sin.approx", "lg2.approx", "v_sin_", "v_cos_"] {
            assert!(!outcome.assembly.contains(unbounded), "{target} has {unbounded}");
        }
    }
}

#[test]
fn every_function_rounds_in_a_direction_on_a_gpu() {
    for (target, element, flag) in
        [("sm_80", "f32", "--rounding=up"), ("gfx942", "bf16", "--rounding=zero")]
    {
        let outcome =
            compile(&all_of(functions().chain(ACTIVATIONS), &[element]), target, &[flag]).unwrap();
        assert_eq!(outcome.undefined, [""; 0], "{target}");
        assert!(outcome.report.iter().all(|row| row["bound"] == 0.5), "{target}");
    }
}

#[test]
fn f64_functions_need_no_library_under_any_contract() {
    let flags = ["--max-error=high", "--max-error=correct", "--max-error=low", "--rounding=down"];
    for (target, turn) in TARGETS.into_iter().zip(0..) {
        for (flag, first) in flags.into_iter().zip(turn..) {
            // Each function meets each contract on one target or two.
            let source = all_of(functions().skip(first % 4).step_by(4), &["f64"]);
            let outcome = compile(&source, target, &[flag]).unwrap();
            assert_eq!(outcome.undefined, [""; 0], "{target} {flag}");
            assert!(
                outcome.report.iter().all(|row| row["evidence"] == "sampled"),
                "{target} {flag}"
            );
        }
    }
}

#[test]
fn a_vendor_library_serves_every_function_and_type() {
    let source = all_of(functions(), &ELEMENTS);
    for (target, library) in [("sm_80", "libdevice"), ("gfx942", "ocml")] {
        let outcome = compile(&source, target, &["--math-lib", library]).unwrap();
        assert_eq!(outcome.undefined, [""; 0]);
        assert_eq!(outcome.report.len(), functions().count() * ELEMENTS.len() * 2);
        for row in outcome.report {
            let [operation, element] = ["operation", "type"].map(|key| row[key].as_str().unwrap());
            let expected = match (library, element) {
                ("ocml", _) => format!(
                    "__ocml_{}_{}",
                    operation.replace("powi", "pown"),
                    element.replace("bf16", "f32")
                ),
                (_, "f64") => format!("__nv_{operation}"),
                _ => format!("__nv_{operation}f"),
            };
            assert_eq!(row["implementation"], expected);
        }
    }
}
