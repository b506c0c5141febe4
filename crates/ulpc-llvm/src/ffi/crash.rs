//! Turning LLVM's aborts into error messages.

use std::ffi::{CStr, c_char, c_int};
use std::sync::OnceLock;

use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;

static PREFIX: OnceLock<String> = OnceLock::new();

/// Makes a fatal error or a crash inside LLVM print an error about `input` and exit with status 1.
///
/// LLVM cannot recover from an instruction that the target lacks, and its bitcode reader trusts
/// its input. A program that compiles one input and writes its output last loses nothing by this.
pub fn exit_cleanly_on_crash(input: &str) {
    PREFIX.get_or_init(|| format!("error: {input}: LLVM cannot compile this input: "));
    llvm!(LLVMInstallFatalErrorHandler(Some(on_fatal_error)));
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGILL, libc::SIGFPE] {
        // SAFETY: a zeroed `sigaction` is valid, and the handler only writes and exits. It runs
        // on the alternate stack that Rust's runtime set up, so it survives a stack overflow.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as extern "C" fn(c_int) as usize;
            action.sa_flags = libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    exit_with(llvm!(CStr::from_ptr(reason)).to_bytes());
}

extern "C" fn on_signal(_: c_int) {
    exit_with(b"it crashed, as it does on damaged bitcode or very deep nesting");
}

fn exit_with(reason: &[u8]) -> ! {
    for part in [PREFIX.get().map_or(&[][..], String::as_bytes), reason.trim_ascii_end(), b"\n"] {
        // SAFETY: `part` is a live slice, and `write` may be called from a signal handler.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
    // SAFETY: `_exit` runs no destructor, so it does not touch LLVM's broken state.
    unsafe { libc::_exit(1) }
}
