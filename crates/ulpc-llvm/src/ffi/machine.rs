//! LLVM's back ends: what they know of CPUs, and running passes and code generation.

use std::ffi::c_char;
use std::ptr::null_mut;

use llvm_sys::core::LLVMSetTarget;
use llvm_sys::target::{LLVMDisposeTargetData, LLVMSetModuleDataLayout};
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;

use super::module::owned_bytes;
use super::{Module, c_string, check, initialise, owned_text};

unsafe extern "C" {
    fn ulpc_cpu_names(triple: *const c_char) -> *mut c_char;
    fn ulpc_enabled_features(
        triple: *const c_char,
        cpu: *const c_char,
        features: *const c_char,
    ) -> *mut c_char;
}

fn words(message: *mut c_char) -> Vec<String> {
    owned_text(message).split_whitespace().map(str::to_owned).collect()
}

pub fn cpu_names(triple: &str) -> Vec<String> {
    initialise();
    words(llvm!(ulpc_cpu_names(c_string(triple).as_ptr())))
}

/// Every feature that the CPU and the `+a,-b` list turn on, implied ones too.
pub fn enabled_features(triple: &str, cpu: &str, features: &str) -> Vec<String> {
    initialise();
    let [triple, cpu, features] = [triple, cpu, features].map(c_string);
    words(llvm!(ulpc_enabled_features(triple.as_ptr(), cpu.as_ptr(), features.as_ptr())))
}

/// This machine's triple, CPU name and features.
pub fn host() -> [String; 3] {
    llvm!([LLVMGetDefaultTargetTriple(), LLVMGetHostCPUName(), LLVMGetHostCPUFeatures()])
        .map(owned_text)
}

pub struct TargetMachine(LLVMTargetMachineRef);

impl TargetMachine {
    /// A machine for position-independent code, at an optimisation level from 0 to 3.
    pub fn new(triple: &str, cpu: &str, features: &str, level: u8) -> Result<Self, String> {
        use LLVMCodeGenOptLevel::*;
        initialise();
        let [triple, cpu, features] = [triple, cpu, features].map(c_string);
        let (mut target, mut message) = (null_mut(), null_mut());
        if llvm!(LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message)) != 0 {
            return Err(owned_text(message));
        }
        let level = match level {
            0 => LLVMCodeGenLevelNone,
            1 => LLVMCodeGenLevelLess,
            2 => LLVMCodeGenLevelDefault,
            _ => LLVMCodeGenLevelAggressive,
        };
        Ok(Self(llvm!(LLVMCreateTargetMachine(
            target,
            triple.as_ptr(),
            cpu.as_ptr(),
            features.as_ptr(),
            level,
            LLVMRelocMode::LLVMRelocPIC,
            LLVMCodeModel::LLVMCodeModelDefault,
        ))))
    }

    /// Gives `module` this machine's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        let triple = c_string(&owned_text(llvm!(LLVMGetTargetMachineTriple(self.0))));
        llvm!({
            LLVMSetTarget(module.raw, triple.as_ptr());
            let layout = LLVMCreateTargetDataLayout(self.0);
            LLVMSetModuleDataLayout(module.raw, layout);
            LLVMDisposeTargetData(layout);
        });
    }

    /// Runs a pipeline written as for `opt -passes`.
    pub fn run_passes(&self, module: &Module, pipeline: &str) -> Result<(), String> {
        let outcome = llvm!({
            let options = LLVMCreatePassBuilderOptions();
            LLVMPassBuilderOptionsSetSLPVectorization(options, 1);
            let outcome = LLVMRunPasses(module.raw, c_string(pipeline).as_ptr(), self.0, options);
            LLVMDisposePassBuilderOptions(options);
            outcome
        });
        check(outcome).and(module.take_errors())
    }

    pub fn assembly(&self, module: &Module) -> Result<Vec<u8>, String> {
        self.emit(module, LLVMCodeGenFileType::LLVMAssemblyFile)
    }

    pub fn object(&self, module: &Module) -> Result<Vec<u8>, String> {
        self.emit(module, LLVMCodeGenFileType::LLVMObjectFile)
    }

    fn emit(&self, module: &Module, kind: LLVMCodeGenFileType) -> Result<Vec<u8>, String> {
        let (mut message, mut code) = (null_mut(), null_mut());
        let failed = llvm!(LLVMTargetMachineEmitToMemoryBuffer(
            self.0,
            module.raw,
            kind,
            &mut message,
            &mut code
        ));
        if failed != 0 {
            return Err(owned_text(message));
        }
        let code = owned_bytes(code);
        module.take_errors().map(|()| code)
    }
}

impl Drop for TargetMachine {
    fn drop(&mut self) {
        llvm!(LLVMDisposeTargetMachine(self.0));
    }
}
