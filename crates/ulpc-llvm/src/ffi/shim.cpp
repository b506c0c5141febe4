// The few things that LLVM's C API cannot do.

#include <memory>
#include <string>

#include "llvm-c/Core.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Transforms/Utils/Local.h"

namespace {

std::unique_ptr<llvm::MCSubtargetInfo> subtarget(const char *triple_name, const char *cpu,
                                                 const char *features) {
  const llvm::Triple triple(triple_name);
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      target == nullptr ? nullptr : target->createMCSubtargetInfo(triple, cpu, features));
}

} // namespace

// The triple's CPU names, each followed by a space. Free it with LLVMDisposeMessage.
extern "C" char *ulpc_cpu_names(const char *triple) {
  std::string names;
  if (const auto info = subtarget(triple, "", "")) {
    for (const auto &cpu : info->getAllProcessorDescriptions()) {
      names += std::string(cpu.Key) + " ";
    }
  }
  return LLVMCreateMessage(names.c_str());
}

// Every feature that is on, implied ones too, each followed by a space. Free it likewise.
extern "C" char *ulpc_enabled_features(const char *triple, const char *cpu, const char *features) {
  std::string names;
  if (const auto info = subtarget(triple, cpu, features)) {
    for (const auto &feature : info->getEnabledProcessorFeatures()) {
      names += std::string(feature.Key) + " ";
    }
  }
  return LLVMCreateMessage(names.c_str());
}

// A global variable's attribute by position, or null past the last.
extern "C" LLVMAttributeRef ulpc_global_attribute(LLVMValueRef global, unsigned index) {
  const llvm::AttributeSet attributes = llvm::unwrap<llvm::GlobalVariable>(global)->getAttributes();
  return index < attributes.getNumAttributes() ? llvm::wrap(attributes.begin()[index]) : nullptr;
}

extern "C" LLVMValueRef ulpc_invoke_to_call(LLVMValueRef invoke) {
  return llvm::wrap(llvm::changeToCall(llvm::unwrap<llvm::InvokeInst>(invoke)));
}

// LLVMSetFastMathFlags can only add flags.
extern "C" void ulpc_clear_fast_math_flags(LLVMValueRef instruction) {
  llvm::unwrap<llvm::Instruction>(instruction)->copyFastMathFlags(llvm::FastMathFlags());
}
