// Puts ulpc's three stages into LLVM's pipelines. lib.rs has the stages.

#include <string>
#include <vector>

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

extern "C" void ulpc_start(LLVMModuleRef module, const char *const *flags, size_t count,
                           unsigned level, bool is_alone);
extern "C" void ulpc_before_vectoriser();
extern "C" void ulpc_finish(bool lacks_vectoriser);

namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): LLVM registers options this way.
llvm::cl::list<std::string> flags("ulpc", llvm::cl::value_desc("flag"),
                                  llvm::cl::desc("A flag for ulpc, as in -ulpc=--max-error=4"));

struct Ulpc : llvm::PassInfoMixin<Ulpc> {
  std::function<void(llvm::Module &)> stage;

  explicit Ulpc(std::function<void(llvm::Module &)> stage) : stage(std::move(stage)) {}

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager & /*unused*/) const {
    stage(module);
    return llvm::PreservedAnalyses::none();
  }

  // A contract holds at -O0 too.
  static bool isRequired() { return true; }
};

Ulpc start(unsigned level, bool is_alone) {
  return Ulpc([=](llvm::Module &module) {
    std::vector<const char *> texts;
    for (const std::string &flag : flags) {
      texts.push_back(flag.c_str());
    }
    ulpc_start(llvm::wrap(&module), texts.data(), texts.size(), level, is_alone);
  });
}

void add_passes(llvm::PassBuilder &builder) {
  using Passes = llvm::ModulePassManager;
  using Phase = llvm::ThinOrFullLTOPhase;
  builder.registerPipelineStartEPCallback([](Passes &passes, llvm::OptimizationLevel level) {
    passes.addPass(start(level.getSpeedupLevel(), false));
  });
  builder.registerOptimizerEarlyEPCallback([](Passes &passes, llvm::OptimizationLevel, Phase) {
    passes.addPass(Ulpc([](llvm::Module &) { ulpc_before_vectoriser(); }));
  });
  builder.registerOptimizerLastEPCallback([](Passes &passes, llvm::OptimizationLevel, Phase phase) {
    passes.addPass(Ulpc([=](llvm::Module &) { ulpc_finish(phase == Phase::ThinLTOPreLink); }));
  });
  builder.registerPipelineParsingCallback([](llvm::StringRef name, Passes &passes, auto) {
    if (name == "ulpc") {
      passes.addPass(start(0, true));
    }
    return name == "ulpc";
  });
}

} // namespace

// NOLINTNEXTLINE(clang-diagnostic-return-type-c-linkage): LLVM asks for this type.
extern "C" llvm::PassPluginLibraryInfo ulpc_plugin_info() {
  return {LLVM_PLUGIN_API_VERSION, "ulpc", ULPC_VERSION, add_passes};
}
