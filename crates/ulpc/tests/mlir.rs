//! The MLIR examples, run on this CPU and compared with MPFR.

#![allow(unsafe_code)]

#[path = "support/judging.rs"]
mod judging;

use std::path::Path;
use std::process::Command;

use judging::{Cell, inputs};
use ulpc_math::Operation;

/// A `memref<?xf32>` is its allocation, its data, an offset, a size and a stride.
type OnMemrefs = unsafe extern "C" fn(
    *const f32,
    *const f32,
    usize,
    usize,
    usize,
    *mut f32,
    *mut f32,
    usize,
    usize,
    usize,
);

fn compile(input: &Path, output: &Path, flags: &[&str]) {
    let mut ulpc = Command::new(env!("CARGO_BIN_EXE_ulpc"));
    assert!(
        ulpc.arg("compile")
            .arg(input)
            .arg("-o")
            .arg(output)
            .args(flags)
            .status()
            .unwrap()
            .success()
    );
}

fn check(example: &str, function: &str, operation: Operation, bound: f64) {
    let folder = tempfile::tempdir().unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/mlir").join(example);
    let [text, library, lowered, second] =
        ["out.ll", "out.so", "low.mlir", "low.so"].map(|name| folder.path().join(name));
    compile(&source, &text, &[]);
    assert!(
        std::fs::read_to_string(text).unwrap().contains(" x float> @llvm.arithmetic.fence"),
        "it is not vectorised"
    );
    compile(&source, &library, &[]);
    compile(&source, &lowered, &["--lower-only"]);
    compile(&lowered, &second, &[]);

    let inputs = inputs(1);
    for library in [library, second] {
        let mut outputs = vec![0.0; inputs.len()];
        let (from, to, count) = (inputs.as_ptr(), outputs.as_mut_ptr(), inputs.len());
        // SAFETY: the example takes two such memrefs, and stays within their size.
        unsafe {
            let library = libloading::Library::new(library).unwrap();
            library.get::<OnMemrefs>(function.as_bytes()).unwrap()(
                from, from, 0, count, 1, to, to, 0, count, 1,
            );
        }
        Cell::new(operation, bound).assert_meets(&inputs, &outputs, example);
    }
}

#[test]
fn linalg_vectorises_and_meets_its_contract() {
    check("linalg.mlir", "activate", Operation::Tanh, 4.0);
}

#[test]
fn vectors_of_two_dimensions_meet_their_contract() {
    check("vector.mlir", "wave", Operation::Sin, 0.5);
}

#[test]
fn an_activation_has_its_bound_on_the_whole_function() {
    check("gelu.mlir", "activate", Operation::Gelu, 4.0);
}
