//! A module that another program owns, and that program's diagnostics.

use std::ffi::c_char;

use llvm_sys::core::LLVMGetSourceFileName;
use llvm_sys::prelude::*;

use super::{Module, Value, borrowed_text, c_string};

unsafe extern "C" {
    fn ulpc_diagnose(context: LLVMContextRef, is_error: bool, text: *const c_char);
    fn ulpc_remark(instruction: LLVMValueRef, text: *const c_char);
}

/// The module of a pipeline that ulpc is a plugin in.
pub struct Host(&'static Module);

#[derive(PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

impl Host {
    /// # Safety
    ///
    /// `module` must outlive the [`crate::Guest`] that is made of this.
    pub unsafe fn new(module: LLVMModuleRef) -> Self {
        // It is never dropped, as that would free the host's context.
        Self(Box::leak(Box::new(Module::borrowed(module))))
    }

    pub(crate) fn module(self) -> &'static Module {
        self.0
    }
}

impl Module {
    pub fn source_name(&self) -> String {
        let mut length = 0;
        borrowed_text(llvm!(LLVMGetSourceFileName(self.raw, &mut length)), length)
    }

    pub fn diagnose(&self, severity: Severity, text: &str) {
        llvm!(ulpc_diagnose(self.context, severity == Severity::Error, c_string(text).as_ptr()));
    }
}

impl Value<'_> {
    /// Tells of this instruction in an optimisation remark of the pass `ulpc`, if those are wanted.
    pub fn remark(self, text: &str) {
        llvm!(ulpc_remark(self.raw, c_string(text).as_ptr()));
    }
}
