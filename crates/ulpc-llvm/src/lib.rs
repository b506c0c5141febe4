//! The engine: finds math operations in LLVM IR, replaces each with what its contract selects,
//! optimises, and generates code.
//!
//! Invariants:
//! - Operations are rewritten before any pass runs, because LLVM folds math calls with the
//!   host's C library.
//! - A kernel stays an opaque call until the vectoriser has run, and is sealed when inlined.
//! - All `unsafe` is in `ffi`.
//!
//! ```
//! use ulpc_llvm::{Input, InputForm, Options, OutputForm, compile};
//!
//! let text = r#"
//!     declare float @llvm.fpbuiltin.sin.f32(float)
//!     define float @wave(float %x) {
//!       %y = call float @llvm.fpbuiltin.sin.f32(float %x) "fp-max-error"="4.0"
//!       ret float %y
//!     }"#;
//! let input = Input { name: "wave.ll".into(), form: InputForm::Ll, bytes: text.into(), path: None };
//! let compiled = compile(&input, &Options::new(OutputForm::O))?;
//! assert!(compiled.report[0].bound.is_some_and(|ulps| ulps <= 4.0));
//! # Ok::<(), ulpc_llvm::Error>(())
//! ```

mod caller;
mod choose;
mod clang;
mod compile;
mod denormals;
mod emit;
mod error;
mod ffi;
mod find;
pub mod flags;
mod generated;
mod guest;
mod half;
mod host;
mod loops;
mod lower;
mod materialise;
mod output;
mod partners;
mod pipeline;
mod placeholder;
mod report;
mod reproducible;
mod rewrite;
mod target;
mod toolkit;
mod vectorise;
mod vendor;

pub use caller::Caller;
pub use clang::llvm_tool;
pub use compile::{Compiled, Input, InputForm, Options, Translated, compile, compile_translated};
pub use denormals::FLUSH_ATTRIBUTE;
pub use emit::ir_type;
pub use error::Error;
pub use ffi::{Address, ArrayFunction, Host, SharedLibrary, exit_cleanly_on_crash};
pub use guest::Guest;
pub use host::HostKernel;
pub use output::OutputForm;
pub use report::Row;
pub use target::Target;
pub use toolkit::find_file;

/// Of the LLVM that ulpc was built with.
pub const LLVM_VERSION: &str = env!("LLVM_VERSION");
