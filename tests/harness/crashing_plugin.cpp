// A pass plugin whose passes crash, each in its own way, as soon as a pipeline names them.

#include "llvm/IR/BasicBlock.h"
#include "llvm/Passes/PassBuilder.h"

#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

static int *volatile Null;
static BasicBlock *volatile NullBlock;

static int readNull() { return *Null; }
static void writeNull() { *Null = Null == nullptr; }
static int recurse(int Depth) { return Null ? 0 : recurse(Depth + 1) + 1; }

struct Crash : PassInfoMixin<Crash> {
  explicit Crash(StringRef How) : How(How) {}
  std::string How;
  PreservedAnalyses run(Module &Module, ModuleAnalysisManager &) {
    if (How == "read-null")
      readNull();
    if (How == "write-null")
      writeNull();
    if (How == "null-block")
      NullBlock->getUniquePredecessor();
    if (How == "recurse")
      recurse(0);
    report_fatal_error("cannot handle @" + Module.begin()->getName());
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "crashing", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, ModulePassManager &Passes, auto) {
                  Passes.addPass(Crash(Name));
                  return true;
                });
          }};
}
