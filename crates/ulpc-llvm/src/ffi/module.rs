//! A module, together with the context that owns it.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::ir_reader::LLVMParseIRInContext2;
use llvm_sys::linker::LLVMLinkModules2;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMDiagnosticSeverity, LLVMLinkage, LLVMModuleFlagBehavior};

use super::value::chain;
use super::{Type, Value, c_string, initialise, owned_text};

/// What LLVM reported through the context, which is the only sign of some failures.
#[derive(Default)]
struct Diagnostics {
    errors: Vec<String>,
    warnings: Vec<String>,
}

pub struct Module {
    pub(super) context: LLVMContextRef,
    pub(super) raw: LLVMModuleRef,
    /// Boxed, because the context holds its address.
    diagnostics: Box<RefCell<Diagnostics>>,
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, diagnostics: *mut c_void) {
    // SAFETY: the pointer is that of `Module::diagnostics`, which outlives the context.
    let mut diagnostics = unsafe { &*diagnostics.cast::<RefCell<Diagnostics>>() }.borrow_mut();
    let list = match llvm!(LLVMGetDiagInfoSeverity(info)) {
        LLVMDiagnosticSeverity::LLVMDSError => &mut diagnostics.errors,
        LLVMDiagnosticSeverity::LLVMDSWarning => &mut diagnostics.warnings,
        _ => return,
    };
    list.push(owned_text(llvm!(LLVMGetDiagInfoDescription(info))));
}

/// Copies and frees a buffer that LLVM handed over.
pub(super) fn owned_bytes(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    let (start, length) = llvm!((LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)));
    let bytes = llvm!(std::slice::from_raw_parts(start.cast(), length)).to_vec();
    llvm!(LLVMDisposeMemoryBuffer(buffer));
    bytes
}

pub(super) fn buffer(bytes: &[u8], name: &str) -> LLVMMemoryBufferRef {
    let (start, name) = (bytes.as_ptr().cast(), c_string(name));
    llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(start, bytes.len(), name.as_ptr()))
}

impl Module {
    /// Reads text or bitcode, and verifies it. The error is LLVM's, and names its place.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self, String> {
        initialise();
        let context = llvm!(LLVMContextCreate());
        let mut module = Self { context, raw: null_mut(), diagnostics: Box::default() };
        let diagnostics = std::ptr::from_ref(&*module.diagnostics).cast_mut().cast();
        llvm!(LLVMContextSetDiagnosticHandler(context, Some(record), diagnostics));
        module.raw = module.read(bytes, name)?;
        if llvm!(LLVMGetModuleDebugMetadataVersion(module.raw) != LLVMDebugMetadataVersion()) {
            module.strip_debug_info();
        }
        module.verify().map_err(|cause| format!("{name}: invalid IR: {cause}"))?;
        Ok(module)
    }

    /// Its errors go to the handler that its owner has set. The result must not be dropped.
    pub(super) fn borrowed(raw: LLVMModuleRef) -> Self {
        initialise();
        Self { context: llvm!(LLVMGetModuleContext(raw)), raw, diagnostics: Box::default() }
    }

    fn read(&self, bytes: &[u8], name: &str) -> Result<LLVMModuleRef, String> {
        // Clang's context drops the names of values, without which text cannot be read.
        let drops_names = llvm!(LLVMContextShouldDiscardValueNames(self.context));
        llvm!(LLVMContextSetDiscardValueNames(self.context, 0));
        let (source, mut raw, mut message) = (buffer(bytes, name), null_mut(), null_mut());
        let failed = llvm!(LLVMParseIRInContext2(self.context, source, &mut raw, &mut message));
        llvm!(LLVMContextSetDiscardValueNames(self.context, drops_names));
        llvm!(LLVMDisposeMemoryBuffer(source));
        if failed != 0 {
            return Err(owned_text(message).trim_end().replacen(" error:", "", 1));
        }
        Ok(raw)
    }

    pub fn verify(&self) -> Result<(), String> {
        let (action, mut message) = (LLVMVerifierFailureAction::LLVMReturnStatusAction, null_mut());
        let failed = llvm!(LLVMVerifyModule(self.raw, action, &mut message));
        let message = owned_text(message);
        if failed != 0 { Err(message.trim_end().to_owned()) } else { Ok(()) }
    }

    /// Adds the definitions in a module's text or bitcode. They replace declarations of the same
    /// names.
    pub fn link(&self, source: &[u8]) -> Result<(), String> {
        self.link_module(self.read(source, "linked IR")?)
    }

    /// Adds those functions of `bitcode` that this module needs, as internal ones.
    pub fn link_library(&self, bitcode: &[u8], name: &str) -> Result<(), String> {
        let library = self.read(bitcode, name)?;
        let own: HashSet<Value> = self.definitions().into_iter().collect();
        let functions = chain(llvm!(LLVMGetFirstFunction(library)), LLVMGetNextFunction);
        for function in functions.filter(|&function| !Value::new(function).is_declaration()) {
            // The linker takes a function of this linkage only if something calls it.
            if llvm!(LLVMGetLinkage(function)) == LLVMLinkage::LLVMExternalLinkage {
                llvm!(LLVMSetLinkage(function, LLVMLinkage::LLVMLinkOnceODRLinkage));
            }
        }
        self.link_module(library)?;
        self.definitions()
            .into_iter()
            .filter(|function| !own.contains(function))
            .for_each(Value::make_internal);
        Ok(())
    }

    fn link_module(&self, added: LLVMModuleRef) -> Result<(), String> {
        llvm!({
            LLVMSetTarget(added, LLVMGetTarget(self.raw));
            LLVMSetDataLayout(added, LLVMGetDataLayoutStr(self.raw));
            LLVMLinkModules2(self.raw, added);
        });
        self.take_errors()
    }

    pub(super) fn take_errors(&self) -> Result<(), String> {
        let errors = std::mem::take(&mut self.diagnostics.borrow_mut().errors);
        if errors.is_empty() { Ok(()) } else { Err(errors.join("\n").trim_end().to_owned()) }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.diagnostics.borrow_mut().warnings)
    }

    pub fn triple(&self) -> String {
        llvm!(CStr::from_ptr(LLVMGetTarget(self.raw))).to_string_lossy().into_owned()
    }

    /// Sets an integer module flag, which overrides that of any module linked with this one.
    pub fn set_flag(&self, key: &str, value: u32) {
        llvm!({
            let value = LLVMValueAsMetadata(LLVMConstInt(
                LLVMInt32TypeInContext(self.context),
                value.into(),
                0,
            ));
            let list = c"llvm.module.flags".as_ptr();
            let mut flags =
                vec![null_mut(); LLVMGetNamedMetadataNumOperands(self.raw, list) as usize];
            LLVMGetNamedMetadataOperands(self.raw, list, flags.as_mut_ptr());
            let is_it = |&flag: &_| {
                Value::new(flag).node_operands()[1].as_metadata_string().as_deref() == Some(key)
            };
            match flags.into_iter().find(is_it) {
                Some(flag) => LLVMReplaceMDNodeOperandWith(flag, 2, value),
                None => {
                    let behaviour = LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorOverride;
                    LLVMAddModuleFlag(self.raw, behaviour, key.as_ptr().cast(), key.len(), value);
                }
            }
        });
    }

    pub fn strip_debug_info(&self) {
        llvm!(LLVMStripModuleDebugInfo(self.raw));
    }

    pub fn functions(&self) -> Vec<Value<'_>> {
        chain(llvm!(LLVMGetFirstFunction(self.raw)), LLVMGetNextFunction).map(Value::new).collect()
    }

    pub fn definitions(&self) -> Vec<Value<'_>> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub fn variables(&self) -> Vec<Value<'_>> {
        chain(llvm!(LLVMGetFirstGlobal(self.raw)), LLVMGetNextGlobal).map(Value::new).collect()
    }

    pub fn function(&self, name: &str) -> Option<Value<'_>> {
        Value::non_null(llvm!(LLVMGetNamedFunction(self.raw, c_string(name).as_ptr())))
    }

    /// Declares a function. LLVM adds a suffix if the name is taken.
    pub fn declare<'m>(&'m self, name: &str, result: Type<'m>, parameters: &[Type]) -> Value<'m> {
        let mut parameters: Vec<_> = parameters.iter().map(|ty| ty.raw).collect();
        let count = parameters.len() as u32;
        let ty = llvm!(LLVMFunctionType(result.raw, parameters.as_mut_ptr(), count, 0));
        Value::new(llvm!(LLVMAddFunction(self.raw, c_string(name).as_ptr(), ty)))
    }

    /// Adds an exported array that refers to `functions`, so that no pass deletes them, and gives
    /// its name.
    pub fn keep(&self, functions: &[Value]) -> String {
        let mut entries: Vec<_> = functions.iter().map(|function| function.raw).collect();
        llvm!({
            let pointer = LLVMPointerTypeInContext(self.context, 0);
            let array = LLVMConstArray2(pointer, entries.as_mut_ptr(), entries.len() as u64);
            let keeper = LLVMAddGlobal(self.raw, LLVMTypeOf(array), c"ulpc.kept".as_ptr());
            LLVMSetInitializer(keeper, array);
            Value::new(keeper).name()
        })
    }

    /// Deletes what [`Self::keep`] added.
    pub fn release(&self, keeper: &str) {
        llvm!(LLVMDeleteGlobal(LLVMGetNamedGlobal(self.raw, c_string(keeper).as_ptr())));
    }

    pub fn to_text(&self) -> String {
        owned_text(llvm!(LLVMPrintModuleToString(self.raw)))
    }

    pub fn to_bitcode(&self) -> Vec<u8> {
        owned_bytes(llvm!(LLVMWriteBitcodeToMemoryBuffer(self.raw)))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // The context frees the modules in it.
        llvm!(LLVMContextDispose(self.context));
    }
}
