//! The metadata that ulpc reads and writes.

use std::ptr::null_mut;

use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};

use super::{Value, borrowed_text};

impl<'m> Value<'m> {
    fn metadata_kind(self, name: &str) -> u32 {
        llvm!(LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32))
    }

    /// The operands of the node that is attached to this instruction as `!name`.
    pub fn metadata(self, name: &str) -> Vec<Self> {
        let node = Self::non_null(llvm!(LLVMGetMetadata(self.raw, self.metadata_kind(name))));
        node.map_or_else(Vec::new, Self::node_operands)
    }

    pub fn remove_metadata(self, name: &str) {
        llvm!(LLVMSetMetadata(self.raw, self.metadata_kind(name), null_mut()));
    }

    /// A metadata node's operands, less the null ones. Any other value has none.
    pub fn node_operands(self) -> Vec<Self> {
        if llvm!(LLVMIsAMDNode(self.raw)).is_null() {
            return Vec::new();
        }
        let mut operands = vec![null_mut(); llvm!(LLVMGetMDNodeNumOperands(self.raw)) as usize];
        llvm!(LLVMGetMDNodeOperands(self.raw, operands.as_mut_ptr()));
        operands.into_iter().filter_map(Self::non_null).collect()
    }

    pub fn as_metadata_string(self) -> Option<String> {
        let mut length = 0;
        let start = llvm!(LLVMGetMDString(self.raw, &mut length));
        (!start.is_null()).then(|| borrowed_text(start, length as usize))
    }

    /// Adds `!{!"name", i32 value}` to the hints of the loop that this branch closes.
    pub fn add_loop_hint(self, name: &str, value: usize) {
        let (context, kept) = (self.context(), self.metadata("llvm.loop"));
        llvm!({
            let number = LLVMConstInt(LLVMInt32TypeInContext(context), value as u64, 0);
            let name = LLVMMDStringInContext2(context, name.as_ptr().cast(), name.len());
            let mut hint = [name, LLVMValueAsMetadata(number)];
            // A loop's node refers to itself first, which is what makes it distinct.
            let itself = LLVMTemporaryMDNode(context, null_mut(), 0);
            let mut operands = vec![itself];
            operands.extend(kept.iter().skip(1).map(|kept| LLVMValueAsMetadata(kept.raw)));
            operands.push(LLVMMDNodeInContext2(context, hint.as_mut_ptr(), hint.len()));
            let node = LLVMMDNodeInContext2(context, operands.as_mut_ptr(), operands.len());
            LLVMMetadataReplaceAllUsesWith(itself, node);
            let node = LLVMMetadataAsValue(context, node);
            LLVMSetMetadata(self.raw, self.metadata_kind("llvm.loop"), node);
        });
    }
}
