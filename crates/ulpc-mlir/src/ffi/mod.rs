//! The only modules that call MLIR's C API.
//!
//! Types and attributes cross this boundary as their text. Handles borrow their [`Context`], and
//! the rest of the crate does not use one after its operation is erased or a pass has run on it.

#![allow(unsafe_code)]

/// Calls into MLIR with handles that this module gave out.
macro_rules! mlir {
    ($call:expr) => {
        // SAFETY: handles are live by the rule above, and strings and slices outlive the call.
        unsafe { $call }
    };
}

mod context;
mod operation;
mod raw;

use std::ffi::c_void;

pub use context::Context;
pub use operation::{Op, Value};
use raw::{Handle, Printer, StringRef};

fn borrowed(text: &[u8]) -> StringRef {
    StringRef { data: text.as_ptr().cast(), length: text.len() }
}

fn copied(text: StringRef) -> Vec<u8> {
    if text.length == 0 {
        Vec::new()
    } else {
        mlir!(std::slice::from_raw_parts(text.data.cast(), text.length)).to_vec()
    }
}

extern "C" fn append(text: StringRef, buffer: *mut c_void) {
    // SAFETY: `printed` passes the address of its own vector.
    unsafe { &mut *buffer.cast::<Vec<u8>>() }.extend(copied(text));
}

/// What `print` writes through the printer that it is given.
fn printed(print: impl FnOnce(Printer, *mut c_void)) -> String {
    let mut buffer = Vec::new();
    print(append, std::ptr::from_mut(&mut buffer).cast());
    String::from_utf8_lossy(&buffer).into_owned()
}

/// The first `file:line:column` in a location.
fn place(location: Handle) -> Option<String> {
    static FILE_LINE_COLUMN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r#""([^"]*)":(\d+:\d+)"#).expect("it is valid")
    });
    let text = printed(|printer, buffer| mlir!(raw::mlirLocationPrint(location, printer, buffer)));
    let found = FILE_LINE_COLUMN.captures(&text)?;
    Some(format!("{}:{}", unescaped(&found[1]), &found[2]))
}

/// MLIR prints a byte outside ASCII as a backslash and two hex digits.
fn unescaped(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let byte = piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok());
        bytes.extend(byte);
        bytes.extend(piece[if byte.is_some() { 2 } else { 0 }..].bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
