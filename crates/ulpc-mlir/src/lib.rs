//! The MLIR front end. It turns each float operation into a call that `ulpc-llvm` knows, lowers
//! the rest with MLIR's own passes, and hands the contracts over beside the IR.
//!
//! Invariants:
//! - Operations are rewritten before any pass runs. MLIR's passes drop unknown attributes, fold
//!   math with the host's C library, and turn it into vendor calls on GPUs.
//! - All `unsafe` is in `ffi`.
//!
//! A program that links this crate must tell the loader where MLIR is, as `ulpc`'s build script does.
//!
//! ```
//! use ulpc_llvm::{Input, InputForm, Options, OutputForm};
//!
//! let text = "
//!     func.func @wave(%x: f32) -> f32 attributes {ulpc.max_error = 4.0} {
//!       %y = math.sin %x : f32
//!       return %y : f32
//!     }";
//! let input = Input { name: "wave".into(), form: InputForm::Mlir, bytes: text.into(), path: None };
//! let compiled = ulpc_mlir::compile(&input, &Options::new(OutputForm::O))?;
//! assert_eq!(compiled.report[0].contract, "4 ULP");
//! # Ok::<(), ulpc_llvm::Error>(())
//! ```

mod activations;
mod calls;
mod contracts;
mod device;
mod directed;
mod exact;
mod ffi;
mod lower_only;
mod lowering;
mod nvvm;
mod rewrite;
mod syntax;
mod types;

use ulpc_llvm::{Compiled, Error, Input, Options, OutputForm, Translated};

use ffi::Context;
pub use syntax::modernise;

const BYTECODE_MARK: &[u8] = b"ML\xefR";

/// Compiles MLIR text or bytecode. For a GPU target, the output is the device code.
pub fn compile(input: &Input, options: &Options) -> Result<Compiled, Error> {
    if options.output == OutputForm::Mlir && !options.lower_only {
        return Err(Error::at(&input.name, "MLIR output needs --lower-only"));
    }
    if !input.bytes.starts_with(BYTECODE_MARK) {
        input.check_nesting("//")?;
    }
    let context = Context::new(&input.name);
    let module =
        context.parse(&modernise(input.content(), &input.name).map_err(Error)?).map_err(Error)?;
    let target = device::target(module, options).map_err(|cause| Error::at(&input.name, cause))?;
    let options = &Options { target: Some(target.clone()), ..options.clone() };
    let scopes = rewrite::rewrite(&context, module, &input.name, options).map_err(Error)?;
    if options.output == OutputForm::Mlir {
        return lower_only::splice(&context, module, &input.name, scopes, options);
    }
    let bitcode = lowering::to_bitcode(&context, module, &target).map_err(Error)?;
    let mut compiled =
        ulpc_llvm::compile_translated(&Translated { name: &input.name, bitcode, scopes }, options)?;
    // Lowering may copy an operation, as it does when it unrolls.
    compiled.report.dedup();
    Ok(compiled)
}
