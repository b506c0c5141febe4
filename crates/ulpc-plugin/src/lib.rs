//! ulpc as a pass plugin, for `clang -fpass-plugin` and `opt -load-pass-plugin`.
//!
//! passes.cpp calls the three stages in order, on one thread and for one module.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};

use llvm_sys::prelude::LLVMModuleRef;
use ulpc_llvm::Guest;

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
pub struct Info {
    api_version: u32,
    pointers: [*const c_void; 4],
}

unsafe extern "C" {
    safe fn ulpc_plugin_info() -> Info;
}

thread_local! {
    static GUEST: RefCell<Option<Guest>> = const { RefCell::new(None) };
}

/// What LLVM looks for in a plugin. Only a symbol that Rust defines is exported.
#[unsafe(no_mangle)]
pub extern "C" fn llvmGetPassPluginInfo() -> Info {
    ulpc_plugin_info()
}

/// # Safety
///
/// `flags` holds `count` strings, and `module` lives until [`ulpc_finish`] has returned.
#[unsafe(no_mangle)]
unsafe extern "C" fn ulpc_start(
    module: LLVMModuleRef,
    flags: *const *const c_char,
    count: usize,
    level: u32,
    is_alone: bool,
) {
    // SAFETY: the caller vouches for the strings.
    let flag = |at| unsafe { CStr::from_ptr(*flags.add(at)) }.to_string_lossy().into_owned();
    // SAFETY: the caller vouches for the module.
    let host = unsafe { ulpc_llvm::Host::new(module) };
    GUEST.set(Guest::start(host, &Vec::from_iter((0..count).map(flag)), level as u8, is_alone));
}

#[unsafe(no_mangle)]
extern "C" fn ulpc_before_vectoriser() {
    GUEST.set(GUEST.take().and_then(Guest::before_vectoriser));
}

#[unsafe(no_mangle)]
extern "C" fn ulpc_finish(lacks_vectoriser: bool) {
    if let Some(guest) = GUEST.take() {
        guest.finish(lacks_vectoriser);
    }
}
