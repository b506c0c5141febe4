//! The declarations of MLIR's C API that ulpc uses. Every handle is one pointer.

use std::ffi::{c_char, c_void};

use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};

pub type Handle = *mut c_void;
pub type Printer = extern "C" fn(StringRef, *mut c_void);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct StringRef {
    pub data: *const c_char,
    pub length: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct NamedAttribute {
    pub name: Handle,
    pub attribute: Handle,
}

#[repr(C)]
pub struct OperationState {
    name: StringRef,
    location: Handle,
    /// A count and a pointer each for results, operands, regions, successors and attributes.
    lists: [usize; 10],
    infers_result_types: bool,
}

unsafe extern "C" {
    pub fn ulpc_parse_module(context: Handle, source: StringRef, name: StringRef) -> Handle;
    pub fn ulpc_import_module(context: Handle, source: LLVMModuleRef) -> Handle;

    pub fn mlirDialectRegistryCreate() -> Handle;
    pub fn mlirDialectRegistryDestroy(registry: Handle);
    pub fn mlirRegisterAllDialects(registry: Handle);
    pub fn mlirRegisterAllLLVMTranslations(context: Handle);
    pub fn mlirRegisterAllPasses();
    pub fn mlirContextCreateWithRegistry(registry: Handle, threading: bool) -> Handle;
    pub fn mlirContextGetOrLoadDialect(context: Handle, name: StringRef) -> Handle;
    pub fn mlirContextDestroy(context: Handle);
    pub fn mlirContextAttachDiagnosticHandler(
        context: Handle,
        handler: extern "C" fn(Handle, *mut c_void) -> i8,
        data: *mut c_void,
        delete_data: Option<extern "C" fn(*mut c_void)>,
    ) -> u64;
    pub fn mlirDiagnosticGetSeverity(diagnostic: Handle) -> i32;
    pub fn mlirDiagnosticGetLocation(diagnostic: Handle) -> Handle;
    pub fn mlirDiagnosticPrint(diagnostic: Handle, printer: Printer, data: *mut c_void);
    pub fn mlirLocationPrint(location: Handle, printer: Printer, data: *mut c_void);

    pub fn mlirPassManagerCreateOnOperation(context: Handle, anchor: StringRef) -> Handle;
    pub fn mlirPassManagerGetAsOpPassManager(manager: Handle) -> Handle;
    pub fn mlirOpPassManagerAddPipeline(
        manager: Handle,
        text: StringRef,
        printer: Printer,
        data: *mut c_void,
    ) -> i8;
    pub fn mlirPassManagerRunOnOp(manager: Handle, operation: Handle) -> i8;
    pub fn mlirPassManagerDestroy(manager: Handle);
    pub fn mlirTranslateModuleToLLVMIR(module: Handle, context: LLVMContextRef) -> LLVMModuleRef;

    pub fn mlirOperationStateGet(name: StringRef, location: Handle) -> OperationState;
    pub fn mlirOperationStateAddResults(
        state: *mut OperationState,
        count: isize,
        types: *const Handle,
    );
    pub fn mlirOperationStateAddOperands(
        state: *mut OperationState,
        count: isize,
        values: *const Handle,
    );
    pub fn mlirOperationStateAddAttributes(
        state: *mut OperationState,
        count: isize,
        list: *const NamedAttribute,
    );
    pub fn mlirOperationCreate(state: *mut OperationState) -> Handle;
    pub fn mlirOperationClone(operation: Handle) -> Handle;
    pub fn mlirOperationDestroy(operation: Handle);
    pub fn mlirOperationRemoveFromParent(operation: Handle);
    pub fn mlirOperationVerify(operation: Handle) -> bool;
    pub fn mlirOperationPrint(operation: Handle, printer: Printer, data: *mut c_void);
    pub fn mlirOperationGetContext(operation: Handle) -> Handle;
    pub fn mlirOperationGetName(operation: Handle) -> Handle;
    pub fn mlirOperationGetLocation(operation: Handle) -> Handle;
    pub fn mlirOperationSetLocation(operation: Handle, location: Handle);
    pub fn mlirOperationGetBlock(operation: Handle) -> Handle;
    pub fn mlirOperationGetParentOperation(operation: Handle) -> Handle;
    pub fn mlirOperationGetNextInBlock(operation: Handle) -> Handle;
    pub fn mlirOperationGetFirstRegion(operation: Handle) -> Handle;
    pub fn mlirOperationGetNumOperands(operation: Handle) -> isize;
    pub fn mlirOperationGetOperand(operation: Handle, index: isize) -> Handle;
    pub fn mlirOperationSetOperand(operation: Handle, index: isize, value: Handle);
    pub fn mlirOperationGetNumResults(operation: Handle) -> isize;
    pub fn mlirOperationGetResult(operation: Handle, index: isize) -> Handle;
    pub fn mlirOperationGetNumAttributes(operation: Handle) -> isize;
    pub fn mlirOperationGetAttribute(operation: Handle, index: isize) -> NamedAttribute;
    pub fn mlirOperationSetAttributeByName(operation: Handle, name: StringRef, attribute: Handle);
    pub fn mlirOperationRemoveAttributeByName(operation: Handle, name: StringRef) -> bool;
    pub fn mlirRegionGetNextInOperation(region: Handle) -> Handle;
    pub fn mlirRegionGetFirstBlock(region: Handle) -> Handle;
    pub fn mlirBlockGetNextInRegion(block: Handle) -> Handle;
    pub fn mlirBlockGetFirstOperation(block: Handle) -> Handle;
    pub fn mlirBlockGetArgument(block: Handle, index: isize) -> Handle;
    pub fn mlirBlockInsertOwnedOperationBefore(block: Handle, reference: Handle, operation: Handle);

    pub fn mlirValueGetType(value: Handle) -> Handle;
    pub fn mlirValueReplaceAllUsesOfWith(old: Handle, new: Handle);
    pub fn mlirTypeParseGet(context: Handle, text: StringRef) -> Handle;
    pub fn mlirTypePrint(ty: Handle, printer: Printer, data: *mut c_void);
    pub fn mlirIdentifierGet(context: Handle, text: StringRef) -> Handle;
    pub fn mlirIdentifierStr(identifier: Handle) -> StringRef;
    pub fn mlirAttributeParseGet(context: Handle, text: StringRef) -> Handle;
    pub fn mlirAttributePrint(attribute: Handle, printer: Printer, data: *mut c_void);
    pub fn mlirAttributeIsAString(attribute: Handle) -> bool;
    pub fn mlirStringAttrGetValue(attribute: Handle) -> StringRef;
}
