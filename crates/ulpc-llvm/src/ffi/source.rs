//! What clang leaves of the source's headers and annotations.

use std::ffi::{CStr, c_char, c_void};

use llvm_sys::prelude::*;

use super::{Module, Value};

type Found<'m> = Vec<Annotation<'m>>;
type Receiver = extern "C" fn(*mut c_void, LLVMValueRef, LLVMValueRef, *const c_char);

unsafe extern "C" {
    fn ulpc_inline_everywhere(wrapper: LLVMValueRef);
    fn ulpc_take_annotations(module: LLVMModuleRef, found: *mut c_void, receive: Receiver);
}

/// An `annotate` attribute whose text starts with `ulpc.`.
pub struct Annotation<'m> {
    /// The global that it sits on, or the function that holds the local variable.
    pub global: Value<'m>,
    /// That global, or the variable's first value. `None` if it is given none.
    pub subject: Option<Value<'m>>,
    pub text: String,
}

extern "C" fn receive(
    found: *mut c_void,
    global: LLVMValueRef,
    subject: LLVMValueRef,
    text: *const c_char,
) {
    let text = llvm!(CStr::from_ptr(text)).to_string_lossy().into_owned();
    let annotation =
        Annotation { global: Value::new(global), subject: Value::non_null(subject), text };
    // SAFETY: the pointer is that of the list in `take_annotations`, which nothing else uses now.
    unsafe { &mut *found.cast::<Found>() }.push(annotation);
}

impl Module {
    /// Removes ulpc's annotations, which would keep their functions and variables from being
    /// optimised.
    pub fn take_annotations(&self) -> Found<'_> {
        let mut found = Found::new();
        llvm!(ulpc_take_annotations(self.raw, (&raw mut found).cast(), receive));
        found
    }
}

impl Value<'_> {
    /// Inlines this function at its calls' own locations, and deletes it if nothing else needs it.
    pub fn inline_everywhere(self) {
        assert!(self.is_function());
        llvm!(ulpc_inline_everywhere(self.raw));
    }
}
