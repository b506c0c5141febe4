// What host.rs needs, and LLVM's C API cannot do.

#include "llvm-c/Core.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/LLVMContext.h"

extern "C" void ulpc_diagnose(LLVMContextRef context, bool is_error, const char *text) {
  const auto severity = is_error ? llvm::DS_Error : llvm::DS_Warning;
  llvm::unwrap(context)->diagnose(llvm::DiagnosticInfoGeneric(text, severity));
}

extern "C" void ulpc_remark(LLVMValueRef value, const char *text) {
  const auto *instruction = llvm::unwrap<llvm::Instruction>(value);
  llvm::OptimizationRemark remark("ulpc", "Chosen", instruction);
  instruction->getContext().diagnose(remark << text);
}
