//! Reading, adding and removing instructions. Each method of [`Value`] here takes an instruction.

use std::marker::PhantomData;

pub use llvm_sys::LLVMOpcode as Opcode;
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use llvm_sys::prelude::*;

use super::value::chain;
use super::{Module, Value, borrowed_text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block<'m> {
    raw: LLVMBasicBlockRef,
    module: PhantomData<&'m Module>,
}

impl<'m> Block<'m> {
    pub(super) fn new(raw: LLVMBasicBlockRef) -> Self {
        Self { raw, module: PhantomData }
    }

    pub fn instructions(self) -> Vec<Value<'m>> {
        let first = llvm!(LLVMGetFirstInstruction(self.raw));
        chain(first, LLVMGetNextInstruction).map(Value::new).collect()
    }

    pub fn terminator(self) -> Value<'m> {
        Value::new(llvm!(LLVMGetBasicBlockTerminator(self.raw)))
    }

    pub fn successors(self) -> Vec<Self> {
        let terminator = self.terminator().raw;
        let count = llvm!(LLVMGetNumSuccessors(terminator));
        (0..count).map(|index| Self::new(llvm!(LLVMGetSuccessor(terminator, index)))).collect()
    }
}

impl<'m> Value<'m> {
    pub fn opcode(self) -> Opcode {
        assert!(!llvm!(LLVMIsAInstruction(self.raw)).is_null());
        llvm!(LLVMGetInstructionOpcode(self.raw))
    }

    /// True for `call` and `invoke`. This alone takes any value.
    pub fn is_call(self) -> bool {
        llvm!(!LLVMIsACallInst(self.raw).is_null() || !LLVMIsAInvokeInst(self.raw).is_null())
    }

    /// The function that a direct call calls.
    pub fn callee(self) -> Option<Self> {
        let called = self.is_call().then(|| Self::new(llvm!(LLVMGetCalledValue(self.raw))))?;
        called.is_function().then_some(called)
    }

    /// Calls `function` instead, which must take the same arguments.
    pub fn set_callee(self, function: Self) {
        assert!(self.is_call());
        llvm!({
            LLVMSetOperand(self.raw, LLVMGetNumOperands(self.raw) as u32 - 1, function.raw);
            LLVMSetInstructionCallConv(self.raw, LLVMGetFunctionCallConv(function.raw));
        });
    }

    /// A call's arguments, or another instruction's operands.
    pub fn operands(self) -> Vec<Self> {
        let count = match self.is_call() {
            true => llvm!(LLVMGetNumArgOperands(self.raw)),
            false => llvm!(LLVMGetNumOperands(self.raw)) as u32,
        };
        (0..count).map(|index| Self::new(llvm!(LLVMGetOperand(self.raw, index)))).collect()
    }

    pub fn set_operand(self, index: usize, value: Self) {
        assert!(self.operands()[index].ty() == value.ty());
        llvm!(LLVMSetOperand(self.raw, index as u32, value.raw));
    }

    pub fn next(self) -> Option<Self> {
        Self::non_null(llvm!(LLVMGetNextInstruction(self.raw)))
    }

    pub fn drop_fast_math_flags(self) {
        if llvm!(LLVMCanValueUseFastMathFlags(self.raw)) != 0 {
            llvm!(LLVMSetFastMathFlags(self.raw, llvm_sys::LLVMFastMathNone));
        }
    }

    /// The file, line and column that debug information gives.
    pub fn debug_location(self) -> Option<(String, u32, u32)> {
        let line = llvm!(LLVMGetDebugLocLine(self.raw));
        (line > 0).then(|| {
            let mut length = 0;
            let file = llvm!(LLVMGetDebugLocFilename(self.raw, &mut length));
            (borrowed_text(file, length as usize), line, llvm!(LLVMGetDebugLocColumn(self.raw)))
        })
    }

    pub fn copy_debug_location(self, from: Self) {
        llvm!(LLVMInstructionSetDebugLoc(self.raw, LLVMInstructionGetDebugLoc(from.raw)));
    }

    fn insert_before(self, build: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef) -> Self {
        let builder = llvm!(LLVMCreateBuilderInContext(self.context()));
        llvm!(LLVMPositionBuilderBefore(builder, self.raw));
        let inserted = Self::new(build(builder));
        llvm!(LLVMDisposeBuilder(builder));
        inserted.copy_debug_location(self);
        inserted
    }

    /// Adds a call just before this instruction, at its debug location.
    pub fn insert_call(self, function: Self, arguments: &[Self]) -> Self {
        let mut arguments: Vec<_> = arguments.iter().map(|argument| argument.raw).collect();
        let (start, count) = (arguments.as_mut_ptr(), arguments.len() as u32);
        let ty = llvm!(LLVMGlobalGetValueType(function.raw));
        self.insert_before(|at| {
            llvm!(LLVMBuildCall2(at, ty, function.raw, start, count, c"".as_ptr()))
        })
    }

    /// Adds an `extractvalue` from the instruction `tuple` just before this one.
    pub fn insert_extract(self, tuple: Self, field: usize) -> Self {
        self.insert_before(|at| {
            llvm!(LLVMBuildExtractValue(at, tuple.raw, field as u32, c"".as_ptr()))
        })
    }

    /// Gives this instruction's uses to `replacement`, and erases it.
    pub fn replace_with(self, replacement: Self) {
        if !self.ty().is_void() {
            self.replace_uses(replacement);
        }
        llvm!(LLVMInstructionEraseFromParent(self.raw));
    }
}
