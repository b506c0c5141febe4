//! Turning a crash, in LLVM or in a library under test, into an error message.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::io::{Cursor, Write};
use std::sync::{Once, OnceLock};

use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;

const SIGNALS: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGABRT, "SIGABRT"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGTRAP, "SIGTRAP"),
];

/// Writes what was going on, given how it ended. It must not allocate.
pub type Explanation<'a> = &'a dyn Fn(&mut dyn Write, &str) -> std::io::Result<()>;

static PREFIX: OnceLock<String> = OnceLock::new();

thread_local! {
    static EXPLANATION: Cell<Option<Explanation<'static>>> = const { Cell::new(None) };
    static EXIT_WATCH: ExitWatch = const { ExitWatch };
}

/// Makes a fatal error or a crash inside LLVM print an error about `input` and exit with status 1.
///
/// LLVM cannot recover from an instruction that the target lacks, and its bitcode reader trusts
/// its input. A program that compiles one input and writes its output last loses nothing by this.
pub fn exit_cleanly_on_crash(input: &str) {
    PREFIX.get_or_init(|| format!("{input}: LLVM cannot compile this input: "));
    llvm!(LLVMInstallFatalErrorHandler(Some(on_fatal_error)));
    install_handlers();
}

/// If `work` crashes or exits, the program prints the explanation and exits with status 1.
pub fn explaining_a_crash<T>(explanation: Explanation, work: impl FnOnce() -> T) -> T {
    struct Withdrawal;
    impl Drop for Withdrawal {
        fn drop(&mut self) {
            EXPLANATION.set(None);
        }
    }
    install_handlers();
    EXIT_WATCH.with(|_| ());
    // SAFETY: `_withdrawal` takes the reference back before its lifetime ends.
    EXPLANATION.set(Some(unsafe {
        std::mem::transmute::<Explanation, Explanation<'static>>(explanation)
    }));
    let _withdrawal = Withdrawal;
    work()
}

fn install_handlers() {
    static ONCE: Once = Once::new();
    // SAFETY: a zeroed `sigaction` is valid, and the handlers only write and exit. That for signals
    // runs on the alternate stack that Rust's runtime set up, so it survives a stack overflow.
    ONCE.call_once(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK;
        for (signal, _) in SIGNALS {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    });
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    blame_llvm(llvm!(CStr::from_ptr(reason)).to_bytes());
}

extern "C" fn on_signal(signal: c_int) {
    explain(SIGNALS.iter().find(|(known, _)| *known == signal).map_or("", |(_, name)| name));
    blame_llvm(b"it crashed, as it does on damaged bitcode or very deep nesting");
}

/// `exit` drops its own thread's locals first. A second thread could outrun an `atexit` handler.
struct ExitWatch;

impl Drop for ExitWatch {
    fn drop(&mut self) {
        explain("a call of exit");
    }
}

/// Returns only if this thread has no explanation.
fn explain(ending: &str) {
    if let Some(explanation) = EXPLANATION.get() {
        let mut text = Cursor::new([0; 2048]);
        // A text that does not fit is cut short.
        let _ = explanation(&mut text, ending);
        exit_with([&text.get_ref()[..text.position() as usize], &[]]);
    }
}

fn blame_llvm(reason: &[u8]) -> ! {
    exit_with([PREFIX.get().map_or(&[][..], String::as_bytes), reason.trim_ascii_end()])
}

fn exit_with([first, second]: [&[u8]; 2]) -> ! {
    // Another thread may crash at the same time, and must not write into this message.
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        for part in [b"error: ", first, second, b"\n"] {
            // SAFETY: `part` is a live slice, and `write` may be called from a signal handler.
            unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
        }
    });
    // SAFETY: `_exit` runs no destructor, so it does not touch the broken state.
    unsafe { libc::_exit(1) }
}
