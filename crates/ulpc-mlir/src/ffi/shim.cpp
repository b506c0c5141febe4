// The two things that MLIR's C API cannot do. Each returns a module, or null after a diagnostic.

#include <memory>
#include <utility>

#include "llvm/IR/Module.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Dialect.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Target/LLVMIR/Import.h"

namespace {

// Lets operations such as "ulpc.gelu" parse in generic form, while other unknown dialects stay
// errors.
struct UlpcDialect : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UlpcDialect)
  static llvm::StringRef getDialectNamespace() { return "ulpc"; }
  explicit UlpcDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<UlpcDialect>()) {
    allowUnknownOperations();
  }
};

} // namespace

// Parses text or bytecode under a file name. The source must be followed by a NUL.
extern "C" MlirOperation ulpc_parse_module(MlirContext context, MlirStringRef source,
                                           MlirStringRef name) {
  unwrap(context)->getOrLoadDialect<UlpcDialect>();
  const mlir::ParserConfig config(unwrap(context));
  auto module = mlir::parseSourceString<mlir::ModuleOp>(unwrap(source), config, unwrap(name));
  return wrap(module ? module.release().getOperation() : nullptr);
}

// Translates an LLVM module, which it takes over, into the llvm dialect.
extern "C" MlirOperation ulpc_import_module(MlirContext context, LLVMModuleRef source) {
  mlir::DialectRegistry registry;
  mlir::registerAllFromLLVMIRTranslations(registry);
  unwrap(context)->appendDialectRegistry(registry);
  std::unique_ptr<llvm::Module> owned(llvm::unwrap(source));
  // MLIR's GPU conversions refuse `llvm.intr.fabs` and its kin, but not calls of them by name.
  auto module = mlir::translateLLVMIRToModule(
      std::move(owned), unwrap(context), /*emitExpensiveWarnings=*/false,
      /*dropDICompositeTypeElements=*/false, /*loadAllDialects=*/true,
      /*preferUnregisteredIntrinsics=*/true);
  return wrap(module ? module.release().getOperation() : nullptr);
}
