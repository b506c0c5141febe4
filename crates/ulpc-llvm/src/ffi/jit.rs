//! Loading an object file into this process.

use std::io::Write;
use std::ptr::null_mut;
use std::sync::Arc;

use llvm_sys::orc2::lljit::*;

use super::crash::explaining_a_crash;
use super::module::buffer;
use super::{c_string, check};

pub struct Jit(LLVMOrcLLJITRef);

// SAFETY: ORC is thread-safe, and the loaded code keeps no state.
unsafe impl Send for Jit {}
// SAFETY: as above.
unsafe impl Sync for Jit {}

/// A loaded `void (void *const arrays[], size_t count)`, which reads all the arrays but the last
/// and writes that one, `step` elements at a time.
pub struct ArrayFunction {
    code: unsafe extern "C" fn(*const *const u8, usize),
    pub step: usize,
    /// Of each array's elements, in bytes.
    sizes: Vec<usize>,
    _memory: Arc<Jit>,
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

    /// `name` must be what [`ArrayFunction`] describes, with this step and these sizes.
    pub fn array_function(
        self: &Arc<Self>,
        name: &str,
        step: usize,
        sizes: Vec<usize>,
    ) -> Result<ArrayFunction, String> {
        let mut address = 0;
        check(llvm!(LLVMOrcLLJITLookup(self.0, &mut address, c_string(name).as_ptr())))?;
        // SAFETY: the caller vouches for the signature, and `_memory` keeps the code mapped.
        let code =
            unsafe { std::mem::transmute::<usize, unsafe extern "C" fn(_, _)>(address as usize) };
        Ok(ArrayFunction { code, step, sizes, _memory: self.clone() })
    }
}

impl ArrayFunction {
    /// For one or two arrays of 32-bit arguments.
    pub fn run(&self, inputs: &[impl AsRef<[f32]>], outputs: &mut [impl bytemuck::Pod]) {
        let arrays = [0, inputs.len() - 1].map(|at| bytemuck::cast_slice(inputs[at].as_ref()));
        self.run_on_bytes(&arrays[..inputs.len()], bytemuck::cast_slice_mut(outputs));
    }

    /// For code that may crash. `explain` is then told how, and the first position of the step.
    pub fn run_warily(
        &self,
        inputs: &[&[u8]],
        outputs: &mut [u8],
        explain: &dyn Fn(&mut dyn Write, &str, usize) -> std::io::Result<()>,
    ) {
        // As a float, it is a NaN that no function gives.
        const UNWRITTEN: u8 = 0xFF;
        outputs.fill(UNWRITTEN);
        let (start, length, stride) =
            (outputs.as_mut_ptr(), outputs.len(), self.step * self.sizes[inputs.len()]);
        let explanation = |text: &mut dyn Write, ending: &str| {
            // SAFETY: the code that was writing them has stopped for good.
            let steps = unsafe { std::slice::from_raw_parts(start, length) }.chunks(stride);
            let left =
                steps.rev().take_while(|step| step.iter().all(|&byte| byte == UNWRITTEN)).count();
            explain(text, ending, (length / stride - left.max(1)) * self.step)
        };
        explaining_a_crash(&explanation, || {
            // SAFETY: these are `outputs`.
            self.run_on_bytes(inputs, unsafe { std::slice::from_raw_parts_mut(start, length) })
        });
    }

    /// Every array must hold the same number of elements, which is a multiple of the step.
    pub fn run_on_bytes(&self, inputs: &[&[u8]], outputs: &mut [u8]) {
        let count = outputs.len() / self.sizes[inputs.len()];
        let lengths = inputs.iter().map(|input| input.len()).chain([outputs.len()]);
        assert!(
            count.is_multiple_of(self.step)
                && lengths.eq(self.sizes.iter().map(|size| size * count))
        );
        let mut arrays = [outputs.as_mut_ptr().cast_const(); 4];
        arrays.iter_mut().zip(inputs).for_each(|(array, input)| *array = input.as_ptr());
        if count > 0 {
            // SAFETY: the loop touches exactly `count` elements of each array.
            unsafe { (self.code)(arrays.as_ptr(), count) }
        }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // A failure to unmap leaves nothing to act on.
        let _ = check(llvm!(LLVMOrcDisposeLLJIT(self.0)));
    }
}
