// The few things that LLVM's C API cannot do.

#include <memory>
#include <string>

#include "llvm-c/Core.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/NoFolder.h"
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

// The ordinary instruction or intrinsic for `call`, inserted before it and never folded.
llvm::Value *unconstrained(llvm::ConstrainedFPIntrinsic &call) {
  llvm::IRBuilder<llvm::NoFolder> builder(&call);
  const llvm::SmallVector<llvm::Value *> operands(call.arg_begin(),
                                                  call.arg_begin() + call.getNonMetadataArgCount());
  if (const auto *compare = llvm::dyn_cast<llvm::ConstrainedFPCmpIntrinsic>(&call)) {
    return builder.CreateFCmp(compare->getPredicate(), operands[0], operands[1]);
  }
  const auto instruction = [&](unsigned opcode) {
    return llvm::Instruction::isCast(opcode)
               ? builder.CreateCast(llvm::Instruction::CastOps(opcode), operands[0], call.getType())
               : builder.CreateNAryOp(opcode, operands);
  };
  switch (call.getIntrinsicID()) {
#define CMP_INSTRUCTION(NAME, ARGUMENTS, ROUNDS, INTRINSIC, NODE)
#define INSTRUCTION(NAME, ARGUMENTS, ROUNDS, INTRINSIC)                                            \
  case llvm::Intrinsic::INTRINSIC:                                                                 \
    return instruction(llvm::Instruction::NAME);
#define FUNCTION(NAME, ARGUMENTS, ROUNDS, INTRINSIC)                                               \
  case llvm::Intrinsic::INTRINSIC:                                                                 \
    return builder.CreateIntrinsic(call.getType(), llvm::Intrinsic::NAME, operands);
#include "llvm/IR/ConstrainedOps.def"
  default:
    llvm_unreachable("the file lists every constrained intrinsic");
  }
}

// Whether the source itself asked for exceptions or for a mode, by a pragma.
bool is_deliberately_strict(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&instruction);
  const auto dynamic = llvm::RoundingMode::Dynamic;
  return call != nullptr && (call->getExceptionBehavior() != llvm::fp::ebIgnore ||
                             call->getRoundingMode().value_or(dynamic) != dynamic);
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

// Makes the code that `-frounding-math` gave ordinary again.
extern "C" void ulpc_unconstrain(LLVMValueRef value) {
  auto &function = *llvm::unwrap<llvm::Function>(value);
  if (llvm::any_of(llvm::instructions(function), is_deliberately_strict)) {
    return;
  }
  function.removeFnAttr(llvm::Attribute::StrictFP);
  for (auto &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto *constrained = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&instruction)) {
      constrained->replaceAllUsesWith(unconstrained(*constrained));
      constrained->eraseFromParent();
    } else if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      call->removeFnAttr(llvm::Attribute::StrictFP);
    }
  }
}
