// What source.rs needs, and LLVM's C API cannot do.

#include <optional>
#include <vector>

#include "llvm-c/Core.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace {

using Receiver = void (*)(void *found, LLVMValueRef global, LLVMValueRef subject, const char *text);

// Empty unless the string is one of ulpc's.
std::string annotation_text(const llvm::Value *string) {
  llvm::StringRef text;
  return llvm::getConstantStringInfo(string, text) && text.starts_with("ulpc.") ? text.str() : "";
}

void take_from_globals(llvm::Module &module, void *found, Receiver receive) {
  llvm::GlobalVariable *list = module.getNamedGlobal("llvm.global.annotations");
  if (list == nullptr || !list->hasInitializer()) {
    return;
  }
  std::vector<llvm::Constant *> others;
  for (llvm::Value *operand : list->getInitializer()->operand_values()) {
    auto *entry = llvm::cast<llvm::Constant>(operand);
    const std::string text = entry->getNumOperands() < 2 ? "" : annotation_text(entry->getOperand(1));
    if (text.empty()) {
      others.push_back(entry);
    } else {
      LLVMValueRef global = llvm::wrap(entry->getOperand(0)->stripPointerCasts());
      receive(found, global, global, text.c_str());
    }
  }
  if (others.empty()) {
    list->eraseFromParent();
  } else {
    auto *type = llvm::ArrayType::get(others.front()->getType(), others.size());
    list->replaceInitializer(llvm::ConstantArray::get(type, others));
  }
}

// Whether no path reads or writes the variable before this store does.
bool always_comes_first(const llvm::Instruction &store, const llvm::DominatorTree &dominators) {
  return llvm::all_of(store.getOperand(1)->users(), [&](const llvm::User *user) {
    return user == &store || !llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) ||
           dominators.dominates(&store, llvm::cast<llvm::Instruction>(user));
  });
}

void take_from_variables(llvm::Function &function, void *found, Receiver receive) {
  std::vector<llvm::Instruction *> taken;
  std::optional<llvm::DominatorTree> dominators;
  for (auto at = llvm::inst_begin(function), end = llvm::inst_end(function); at != end; ++at) {
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&*at);
    const bool is_member = call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::ptr_annotation;
    if (!is_member && (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::var_annotation)) {
      continue;
    }
    const std::string text = annotation_text(call->getArgOperand(1));
    if (text.empty()) {
      continue;
    }
    if (is_member) {
      receive(found, llvm::wrap(&function), nullptr, text.c_str());
      continue;
    }
    const auto store = std::find_if(at, end, [&](llvm::Instruction &later) {
      return llvm::isa<llvm::StoreInst>(later) &&
             later.getOperand(1)->stripPointerCasts() == call->getArgOperand(0)->stripPointerCasts();
    });
    if (!dominators) {
      dominators.emplace(function);
    }
    llvm::Value *first = store != end && always_comes_first(*store, *dominators) ? store->getOperand(0) : nullptr;
    receive(found, llvm::wrap(&function), llvm::wrap(first), text.c_str());
    taken.push_back(call);
  }
  for (llvm::Instruction *call : taken) {
    call->eraseFromParent();
  }
}

} // namespace

extern "C" void ulpc_take_annotations(LLVMModuleRef module, void *found, Receiver receive) {
  take_from_globals(*llvm::unwrap(module), found, receive);
  for (llvm::Function &function : *llvm::unwrap(module)) {
    take_from_variables(function, found, receive);
  }
}

extern "C" void ulpc_inline_everywhere(LLVMValueRef value) {
  auto &wrapper = *llvm::unwrap<llvm::Function>(value);
  // Code without locations takes that of the call, and arguments in registers can be compared.
  llvm::stripDebugInfo(wrapper);
  std::vector<llvm::AllocaInst *> variables;
  for (llvm::Instruction &instruction : wrapper.getEntryBlock()) {
    auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && llvm::isAllocaPromotable(variable)) {
      variables.push_back(variable);
    }
  }
  llvm::DominatorTree dominators(wrapper);
  llvm::PromoteMemToReg(variables, dominators);

  for (llvm::User *user : llvm::to_vector(wrapper.users())) {
    auto *call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call != nullptr && call->getCalledFunction() == &wrapper && call->getCaller() != &wrapper) {
      llvm::InlineFunctionInfo unused;
      llvm::InlineFunction(*call, unused);
    }
  }
  if (wrapper.isDefTriviallyDead()) {
    wrapper.eraseFromParent();
  }
}
