//! Loading an object file into this process.

use std::ptr::null_mut;

use llvm_sys::orc2::lljit::*;

use super::module::buffer;
use super::{c_string, check};

pub struct Jit(LLVMOrcLLJITRef);

// SAFETY: ORC is thread-safe, and the loaded code keeps no state.
unsafe impl Send for Jit {}
// SAFETY: as above.
unsafe impl Sync for Jit {}

/// A loaded `void (const float *in, float *out, size_t count)` that works `step` values at a time.
pub struct ArrayFunction {
    code: unsafe extern "C" fn(*const f32, *mut f32, usize),
    pub step: usize,
    _memory: std::sync::Arc<Jit>,
}

impl Jit {
    /// `object` must be code for this CPU.
    pub fn load(object: &[u8]) -> Result<Self, String> {
        let mut raw = null_mut();
        check(llvm!(LLVMOrcCreateLLJIT(&mut raw, null_mut())))?;
        let (jit, object) = (Self(raw), buffer(object, "kernel"));
        check(llvm!(LLVMOrcLLJITAddObjectFile(raw, LLVMOrcLLJITGetMainJITDylib(raw), object)))?;
        Ok(jit)
    }

    /// `name` must have the signature and the step that [`ArrayFunction`] describes.
    pub fn array_function(
        self: &std::sync::Arc<Self>,
        name: &str,
        step: usize,
    ) -> Result<ArrayFunction, String> {
        let mut address = 0;
        check(llvm!(LLVMOrcLLJITLookup(self.0, &mut address, c_string(name).as_ptr())))?;
        // SAFETY: the caller vouches for the signature, and `_memory` keeps the code mapped.
        let code = unsafe {
            std::mem::transmute::<usize, unsafe extern "C" fn(_, _, _)>(address as usize)
        };
        Ok(ArrayFunction { code, step, _memory: self.clone() })
    }
}

impl ArrayFunction {
    pub fn run(&self, inputs: &[f32], outputs: &mut [f32]) {
        assert!(!inputs.is_empty() && inputs.len().is_multiple_of(self.step));
        assert_eq!(inputs.len(), outputs.len());
        // SAFETY: the loop touches exactly that many values of each slice.
        unsafe { (self.code)(inputs.as_ptr(), outputs.as_mut_ptr(), inputs.len()) }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // A failure to unmap leaves nothing to act on.
        let _ = check(llvm!(LLVMOrcDisposeLLJIT(self.0)));
    }
}
