//! Reading, adding and removing instructions. Each method of [`Value`] here takes an instruction.

use std::marker::PhantomData;

pub use llvm_sys::LLVMOpcode as Opcode;
use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMInstructionGetDebugLoc, LLVMInstructionSetDebugLoc};
use llvm_sys::prelude::*;

use super::value::chain;
use super::{Module, Type, Value, borrowed_text};

unsafe extern "C" {
    fn ulpc_clear_fast_math_flags(instruction: LLVMValueRef);
    fn ulpc_unconstrain(function: LLVMValueRef);
    fn ulpc_invoke_to_call(invoke: LLVMValueRef) -> LLVMValueRef;
}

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

    pub fn is_instruction(self) -> bool {
        !llvm!(LLVMIsAInstruction(self.raw)).is_null()
    }

    /// True for `call` and `invoke`.
    pub fn is_call(self) -> bool {
        llvm!(!LLVMIsACallInst(self.raw).is_null() || !LLVMIsAInvokeInst(self.raw).is_null())
    }

    /// The function that a direct call calls.
    pub fn callee(self) -> Option<Self> {
        let called = self.is_call().then(|| Self::new(llvm!(LLVMGetCalledValue(self.raw))))?;
        called.is_function().then_some(called)
    }

    /// `floor` for a call of `llvm.floor.f32`.
    pub fn intrinsic_name(self) -> Option<String> {
        Some(self.callee()?.name().strip_prefix("llvm.")?.split('.').next()?.to_owned())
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

    /// Whether it is a product without the flag that allows fusing it.
    pub fn is_strict_product(self) -> bool {
        self.opcode() == Opcode::LLVMFMul
            && llvm!(LLVMGetFastMathFlags(self.raw)) & llvm_sys::LLVMFastMathAllowContract == 0
    }

    pub fn drop_fast_math_flags(self) {
        if llvm!(LLVMCanValueUseFastMathFlags(self.raw)) != 0 {
            llvm!(ulpc_clear_fast_math_flags(self.raw));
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

    fn insert_value(self, build: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef) -> Self {
        let builder = llvm!(LLVMCreateBuilderInContext(self.context()));
        llvm!(LLVMPositionBuilderBefore(builder, self.raw));
        let inserted = Self::new(build(builder));
        llvm!(LLVMDisposeBuilder(builder));
        // The builder folds an operation on constants.
        if !llvm!(LLVMIsAInstruction(inserted.raw)).is_null() && inserted.next() == Some(self) {
            inserted.copy_debug_location(self);
        }
        inserted
    }

    /// Adds a call just before this instruction, at its debug location.
    pub fn insert_call(self, function: Self, arguments: &[Self]) -> Self {
        let mut arguments: Vec<_> = arguments.iter().map(|argument| argument.raw).collect();
        let (start, count) = (arguments.as_mut_ptr(), arguments.len() as u32);
        let ty = llvm!(LLVMGlobalGetValueType(function.raw));
        self.insert_value(|at| {
            llvm!(LLVMBuildCall2(at, ty, function.raw, start, count, c"".as_ptr()))
        })
    }

    /// Adds an `extractvalue` from the instruction `tuple` just before this one.
    pub fn insert_extract(self, tuple: Self, field: usize) -> Self {
        self.insert_value(|at| {
            llvm!(LLVMBuildExtractValue(at, tuple.raw, field as u32, c"".as_ptr()))
        })
    }

    /// Adds an `fpext` or an `fptrunc` of `value` just before this instruction.
    pub fn insert_float_cast(self, value: Self, to: Type<'m>) -> Self {
        self.insert_value(|at| llvm!(LLVMBuildFPCast(at, value.raw, to.raw, c"".as_ptr())))
    }

    /// Moves an `alloca` to the address space that the data layout has for the stack.
    pub fn move_to_stack_space(self) {
        assert_eq!(self.opcode(), Opcode::LLVMAlloca);
        let (ty, count) = (llvm!(LLVMGetAllocatedType(self.raw)), self.operands()[0].raw);
        let moved =
            self.insert_value(|at| llvm!(LLVMBuildArrayAlloca(at, ty, count, c"".as_ptr())));
        llvm!(LLVMSetAlignment(moved.raw, LLVMGetAlignment(self.raw)));
        // A lifetime marker must name the alloca itself, and is only a hint.
        let is_marker = |user: &Self| {
            user.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime."))
        };
        if moved.ty() != self.ty() {
            self.users()
                .into_iter()
                .filter(is_marker)
                .for_each(|marker| marker.replace_with(marker));
        }
        self.replace_with(self.insert_value(|at| {
            llvm!(LLVMBuildPointerCast(at, moved.raw, self.ty().raw, c"".as_ptr()))
        }));
    }

    /// The predicate of an `fcmp`, as IR spells it.
    pub fn float_predicate(self) -> String {
        assert_eq!(self.opcode(), Opcode::LLVMFCmp);
        let predicate = format!("{:?}", llvm!(LLVMGetFCmpPredicate(self.raw))).to_lowercase();
        predicate.trim_start_matches("llvmreal").trim_start_matches("predicate").to_owned()
    }

    /// Turns an `invoke` of a function that cannot throw into a `call`, which it returns.
    pub fn invoke_to_call(self) -> Self {
        assert_eq!(self.opcode(), Opcode::LLVMInvoke);
        Self::new(llvm!(ulpc_invoke_to_call(self.raw)))
    }

    pub fn is_atomic_sum(self) -> bool {
        use llvm_sys::LLVMAtomicRMWBinOp::{LLVMAtomicRMWBinOpFAdd, LLVMAtomicRMWBinOpFSub};
        self.opcode() == Opcode::LLVMAtomicRMW
            && matches!(
                llvm!(LLVMGetAtomicRMWBinOp(self.raw)),
                LLVMAtomicRMWBinOpFAdd | LLVMAtomicRMWBinOpFSub
            )
    }

    /// Replaces a function's constrained intrinsics with plain operations, unless one of them
    /// names a rounding mode or observes exceptions.
    pub fn unconstrain(self) {
        assert!(self.is_function());
        llvm!(ulpc_unconstrain(self.raw));
    }

    /// Gives this instruction's uses to `replacement`, and erases it.
    pub fn replace_with(self, replacement: Self) {
        if !self.ty().is_void() {
            self.replace_uses(replacement);
        }
        llvm!(LLVMInstructionEraseFromParent(self.raw));
    }
}
