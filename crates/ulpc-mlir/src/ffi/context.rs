//! A context: parsing, passes, and translation to and from LLVM IR.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Once;

use llvm_sys::bit_reader::LLVMParseBitcodeInContext2;
use llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer;
use llvm_sys::core::*;

use super::raw::*;
use super::{Op, borrowed, copied, place, printed};

/// An error's place, if it has one, and its text.
type Errors = RefCell<Vec<(Option<String>, String)>>;

pub struct Context {
    raw: Handle,
    /// What messages call the input.
    file: String,
    /// Boxed, because the context holds its address.
    errors: Box<Errors>,
    modules: RefCell<Vec<Handle>>,
}

extern "C" fn record(diagnostic: Handle, errors: *mut c_void) -> i8 {
    const ERROR: i32 = 0;
    if mlir!(mlirDiagnosticGetSeverity(diagnostic)) == ERROR {
        let text =
            printed(|printer, buffer| mlir!(mlirDiagnosticPrint(diagnostic, printer, buffer)));
        // SAFETY: the pointer is that of `Context::errors`, which outlives the handler.
        let errors = unsafe { &*errors.cast::<Errors>() };
        errors.borrow_mut().push((place(mlir!(mlirDiagnosticGetLocation(diagnostic))), text));
    }
    1
}

impl Context {
    pub fn new(file: &str) -> Self {
        static PASSES: Once = Once::new();
        PASSES.call_once(|| mlir!(mlirRegisterAllPasses()));
        let errors = Box::<Errors>::default();
        let raw = mlir!({
            let registry = mlirDialectRegistryCreate();
            mlirRegisterAllDialects(registry);
            let raw = mlirContextCreateWithRegistry(registry, false);
            mlirDialectRegistryDestroy(registry);
            mlirRegisterAllLLVMTranslations(raw);
            for dialect in ["llvm", "arith", "vector"] {
                mlirContextGetOrLoadDialect(raw, borrowed(dialect.as_bytes()));
            }
            mlirContextAttachDiagnosticHandler(
                raw,
                record,
                std::ptr::from_ref(&*errors).cast_mut().cast(),
                None,
            );
            raw
        });
        Self { raw, file: file.into(), errors, modules: RefCell::default() }
    }

    /// The first error since the last call, with its place.
    fn failure(&self) -> String {
        let (place, text) =
            self.errors.take().into_iter().next().unwrap_or((None, "MLIR failed".into()));
        format!("{}: {text}", place.as_ref().unwrap_or(&self.file))
    }

    fn own(&self, module: Handle) -> Result<Op<'_>, String> {
        let op = Op::non_null(module).ok_or_else(|| self.failure())?;
        self.modules.borrow_mut().push(module);
        Ok(op)
    }

    /// A module from text or bytecode.
    pub fn parse(&self, source: &[u8]) -> Result<Op<'_>, String> {
        let terminated = [source, &[0]].concat();
        self.own(mlir!(ulpc_parse_module(
            self.raw,
            borrowed(&terminated[..source.len()]),
            borrowed(self.file.as_bytes())
        )))
    }

    pub fn verify(&self, op: Op) -> Result<(), String> {
        if mlir!(mlirOperationVerify(op.raw)) { Ok(()) } else { Err(self.failure()) }
    }

    /// Runs a pipeline, written as for `mlir-opt`, on `op`.
    pub fn run_passes(&self, op: Op, pipeline: &str) -> Result<(), String> {
        let manager =
            mlir!(mlirPassManagerCreateOnOperation(self.raw, borrowed(op.name().as_bytes())));
        let complaint = printed(|printer, buffer| {
            mlir!(mlirOpPassManagerAddPipeline(
                mlirPassManagerGetAsOpPassManager(manager),
                borrowed(pipeline.as_bytes()),
                printer,
                buffer
            ));
        });
        let succeeded = complaint.is_empty() && mlir!(mlirPassManagerRunOnOp(manager, op.raw)) != 0;
        mlir!(mlirPassManagerDestroy(manager));
        if succeeded { Ok(()) } else { Err(self.failure() + &complaint) }
    }

    /// The bitcode of a module that holds only LLVM's dialects.
    pub fn export(&self, module: Op) -> Result<Vec<u8>, String> {
        let context = mlir!(LLVMContextCreate());
        let translated = mlir!(mlirTranslateModuleToLLVMIR(module.raw, context));
        let bitcode = (!translated.is_null()).then(|| {
            mlir!({
                let buffer = LLVMWriteBitcodeToMemoryBuffer(translated);
                let bytes = copied(StringRef {
                    data: LLVMGetBufferStart(buffer),
                    length: LLVMGetBufferSize(buffer),
                });
                LLVMDisposeMemoryBuffer(buffer);
                bytes
            })
        });
        mlir!(LLVMContextDispose(context));
        bitcode.ok_or_else(|| self.failure())
    }

    /// A module of the llvm dialect, from bitcode that LLVM has just written.
    pub fn import(&self, bitcode: &[u8]) -> Result<Op<'_>, String> {
        self.own(mlir!({
            let (context, mut module) = (LLVMContextCreate(), null_mut());
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                bitcode.as_ptr().cast(),
                bitcode.len(),
                c"".as_ptr(),
            );
            assert_eq!(LLVMParseBitcodeInContext2(context, buffer, &mut module), 0);
            LLVMDisposeMemoryBuffer(buffer);
            let imported = ulpc_import_module(self.raw, module);
            LLVMContextDispose(context);
            imported
        }))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.modules.take().into_iter().for_each(|module| mlir!(mlirOperationDestroy(module)));
        mlir!(mlirContextDestroy(self.raw));
    }
}
