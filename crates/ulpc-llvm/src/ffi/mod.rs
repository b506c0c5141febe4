//! The only modules that call LLVM's C API, or the loader's.
//!
//! Handles borrow their [`Module`]. The types cannot express one further rule, which the rest of
//! this crate keeps: a handle is not used after its value is erased, after passes have run, or,
//! if it names a declaration, after [`Module::link`].

#![allow(unsafe_code)]

/// Calls into LLVM with handles that this module gave out.
macro_rules! llvm {
    ($call:expr) => {
        // SAFETY: handles are live by the rule above, and each method asserts or documents the
        // kind of value it takes. Strings and slices outlive the call.
        unsafe { $call }
    };
}

mod attribute;
mod crash;
mod host;
mod instruction;
mod jit;
mod machine;
mod metadata;
mod module;
mod shared;
mod source;
mod value;

use std::ffi::{CStr, CString, c_char};
use std::sync::Once;

use llvm_sys::core::LLVMDisposeMessage;
use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use llvm_sys::support::LLVMParseCommandLineOptions;
use llvm_sys::target::*;

pub use crash::exit_cleanly_on_crash;
pub use host::{Host, Severity};
pub use instruction::{Block, Opcode};
pub use jit::{ArrayFunction, Jit};
pub use machine::{TargetMachine, cpu_names, enabled_features, host};
pub use module::Module;
pub use shared::{Address, SharedLibrary};
pub use value::{Element, Shape, Type, Value};

fn initialise() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let options = [
            c"ulpc",
            // The upgrade aborts on an invalid module. `Module::parse` verifies first instead.
            c"-disable-auto-upgrade-debug-info",
            // Lets a loop that sums kernel results vectorise, still adding in source order.
            c"-force-ordered-reductions",
        ];
        let pointers = options.map(CStr::as_ptr);
        llvm!({
            LLVM_InitializeAllTargetInfos();
            LLVM_InitializeAllTargets();
            LLVM_InitializeAllTargetMCs();
            LLVM_InitializeAllAsmPrinters();
            LLVM_InitializeAllAsmParsers();
            LLVMParseCommandLineOptions(pointers.len() as i32, pointers.as_ptr(), c"".as_ptr());
        });
    });
}

/// `text` up to its first NUL, which is all that C would read.
fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// Copies text that LLVM keeps.
fn borrowed_text(start: *const c_char, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    String::from_utf8_lossy(llvm!(std::slice::from_raw_parts(start.cast(), length))).into_owned()
}

/// Copies and frees text that LLVM handed over.
fn owned_text(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    let text = llvm!(CStr::from_ptr(message)).to_string_lossy().into_owned();
    llvm!(LLVMDisposeMessage(message));
    text
}

fn check(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    let message = llvm!(LLVMGetErrorMessage(error));
    let text = llvm!(CStr::from_ptr(message)).to_string_lossy().into_owned();
    llvm!(LLVMDisposeErrorMessage(message));
    Err(text)
}
