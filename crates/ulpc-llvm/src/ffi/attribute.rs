//! Attributes of functions, calls and global variables.

use std::ptr::null_mut;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAttributeFunctionIndex as FUNCTION, LLVMAttributeIndex};

use super::{Value, borrowed_text};

unsafe extern "C" {
    fn ulpc_global_attribute(global: LLVMValueRef, index: u32) -> LLVMAttributeRef;
}

/// The keys and values of the string attributes in `attributes`.
fn strings(attributes: impl IntoIterator<Item = LLVMAttributeRef>) -> Vec<(String, String)> {
    let text = |attribute, part: unsafe extern "C" fn(_, *mut u32) -> _| {
        let mut length = 0;
        borrowed_text(llvm!(part(attribute, &mut length)), length as usize)
    };
    attributes
        .into_iter()
        .filter(|&attribute| llvm!(LLVMIsStringAttribute(attribute)) != 0)
        .map(|a| (text(a, LLVMGetStringAttributeKind), text(a, LLVMGetStringAttributeValue)))
        .collect()
}

fn flag_kind(name: &str) -> u32 {
    let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert_ne!(kind, 0, "LLVM has no attribute {name}");
    kind
}

/// These methods take a function or a call, unless they say otherwise.
impl Value<'_> {
    fn attributes_at(self, index: LLVMAttributeIndex) -> Vec<LLVMAttributeRef> {
        assert!(self.is_call() || self.is_function());
        let count = match self.is_call() {
            true => llvm!(LLVMGetCallSiteAttributeCount(self.raw, index)),
            false => llvm!(LLVMGetAttributeCountAtIndex(self.raw, index)),
        };
        let mut attributes = vec![null_mut(); count as usize];
        match self.is_call() {
            true => llvm!(LLVMGetCallSiteAttributes(self.raw, index, attributes.as_mut_ptr())),
            false => llvm!(LLVMGetAttributesAtIndex(self.raw, index, attributes.as_mut_ptr())),
        }
        attributes
    }

    fn add(self, attribute: LLVMAttributeRef) {
        assert!(self.is_call() || self.is_function());
        match self.is_call() {
            true => llvm!(LLVMAddCallSiteAttribute(self.raw, FUNCTION, attribute)),
            false => llvm!(LLVMAddAttributeAtIndex(self.raw, FUNCTION, attribute)),
        }
    }

    pub fn attributes(self) -> Vec<(String, String)> {
        strings(self.attributes_at(FUNCTION))
    }

    /// The string attributes on the result and the parameters.
    pub fn signature_attributes(self) -> Vec<(String, String)> {
        let parameters = match self.is_call() {
            true => llvm!(LLVMGetNumArgOperands(self.raw)),
            false => llvm!(LLVMCountParams(self.raw)),
        };
        strings((0..=parameters).flat_map(|index| self.attributes_at(index)))
    }

    /// This takes a global variable.
    pub fn variable_attributes(self) -> Vec<(String, String)> {
        assert!(!llvm!(LLVMIsAGlobalVariable(self.raw)).is_null());
        let attributes = (0..).map(|index| llvm!(ulpc_global_attribute(self.raw, index)));
        strings(attributes.take_while(|attribute| !attribute.is_null()))
    }

    pub fn attribute(self, key: &str) -> Option<String> {
        self.attributes().into_iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn set_attribute(self, key: &str, value: &str) {
        let (key, key_length) = (key.as_ptr().cast(), key.len() as u32);
        let (value, length) = (value.as_ptr().cast(), value.len() as u32);
        self.add(llvm!(LLVMCreateStringAttribute(self.context(), key, key_length, value, length)));
    }

    pub fn remove_attribute(self, key: &str) {
        assert!(self.is_call() || self.is_function());
        let (key, length) = (key.as_ptr().cast(), key.len() as u32);
        match self.is_call() {
            true => llvm!(LLVMRemoveCallSiteStringAttribute(self.raw, FUNCTION, key, length)),
            false => llvm!(LLVMRemoveStringAttributeAtIndex(self.raw, FUNCTION, key, length)),
        }
    }

    /// Whether one of LLVM's own attributes, such as `nobuiltin`, is set.
    pub fn has_flag(self, name: &str) -> bool {
        let kind = flag_kind(name);
        self.attributes_at(FUNCTION).into_iter().any(|attribute| {
            llvm!(
                LLVMIsEnumAttribute(attribute) != 0 && LLVMGetEnumAttributeKind(attribute) == kind
            )
        })
    }

    pub fn remove_flag(self, name: &str) {
        assert!(self.is_call() || self.is_function());
        match self.is_call() {
            true => llvm!(LLVMRemoveCallSiteEnumAttribute(self.raw, FUNCTION, flag_kind(name))),
            false => llvm!(LLVMRemoveEnumAttributeAtIndex(self.raw, FUNCTION, flag_kind(name))),
        }
    }

    /// Sets one of LLVM's own attributes to 0, which for `memory` means `memory(none)`.
    pub fn set_flag(self, name: &str) {
        self.add(llvm!(LLVMCreateEnumAttribute(self.context(), flag_kind(name), 0)));
    }
}
