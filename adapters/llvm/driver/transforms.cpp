// The transforms suite: pass pipelines as `opt` runs them, and the canonical forms of loops.

#include "ir_text.h"

#include "llvm-c/Core.h"
#include "llvm-c/Target.h"
#include "llvm-c/TargetMachine.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/DebugCounter.h"
#include "llvm/Support/Program.h"
#include "llvm/Target/TargetMachine.h"

#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <cstdlib>
#include <map>
#include <set>
#include <vector>

using namespace llvm;

namespace llconform {

// As in `opt`. libLLVM leaves these options to its tools. Old releases reset a string only if it has
// an initial value.
static cl::opt<std::string> Processor("mcpu", cl::init(""));
static cl::list<std::string> Features("mattr", cl::CommaSeparated);

// Null for a module without a triple, or with one that this build has no target for.
static LLVMTargetMachineRef targetMachineFor(const std::string &Triple) {
  static std::map<std::string, LLVMTargetMachineRef> Machines;
  if (Triple.empty())
    return nullptr;
  std::string Attributes = join(Features, ","), Key = Triple + " " + Processor + " " + Attributes;
  if (Machines.count(Key))
    return Machines[Key];
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargets();
  LLVMInitializeAllTargetMCs();
  LLVMTargetRef Target;
  if (LLVMGetTargetFromTriple(Triple.c_str(), &Target, nullptr))
    return nullptr;
  // The level is `opt`'s, whatever its pipeline. Passes such as codegenprepare depend on it.
  return Machines[Key] =
             LLVMCreateTargetMachine(Target, Triple.c_str(), Processor.c_str(), Attributes.c_str(),
                                     LLVMCodeGenLevelNone, LLVMRelocDefault, LLVMCodeModelDefault);
}

// Empty if the target has them all. Some targets abort at a processor that another release had.
static std::string unknownProcessor(const Module &Module, LLVMTargetMachineRef Machine) {
  auto *Subtarget = reinterpret_cast<TargetMachine *>(Machine)->getMCSubtargetInfo();
  std::vector<std::string> Names{Processor};
  for (const Function &Each : Module)
    Names.push_back(Each.getFnAttribute("target-cpu").getValueAsString().str());
  for (const std::string &Name : Names)
    if (!Name.empty() && Name != "generic" && !Subtarget->isCPUStringValid(Name))
      return Name;
  return "";
}

// Sets a case's options until it is answered. Those of the command line win, and those that this
// release lacks are left out.
class CaseOptions {
  std::vector<cl::Option *> Set;

public:
  explicit CaseOptions(Field Case) {
    if (!Case.has("options"))
      return;
    for (Field Each : Case["options"]) {
      auto NameAndValue = Each.text().ltrim('-').split('=');
      cl::Option *Option = cl::getRegisteredOptions().lookup(NameAndValue.first);
      if (!Option || Option->getNumOccurrences())
        continue;
      Set.push_back(Option);
      SmallVector<StringRef, 4> Values{NameAndValue.second};
      if (Option->getMiscFlags() & cl::CommaSeparated) {
        Values.clear();
        NameAndValue.second.split(Values, ',');
      }
      for (StringRef Value : Values)
        Option->addOccurrence(0, NameAndValue.first, Value);
    }
  }
  ~CaseOptions() {
    for (cl::Option *Option : Set) {
      Option->reset();
      if (Option->ArgStr == "mattr")
        Features.clear(); // Old releases do not reset a list.
    }
  }
};

static Error runBuiltIn(Module &Module, const std::string &Pipeline, LLVMTargetMachineRef Machine) {
  static LLVMPassBuilderOptionsRef Options = LLVMCreatePassBuilderOptions();
  return unwrap(LLVMRunPasses(wrap(&Module), Pipeline.c_str(), Machine, Options));
}

static Error loadPlugins(PassBuilder &Builder, ArrayRef<StringRef> Paths) {
  for (StringRef Path : Paths) {
    Expected<PassPlugin> Plugin = PassPlugin::Load(Path.str());
    if (!Plugin)
      return Plugin.takeError();
    Plugin->registerPassBuilderCallbacks(Builder);
  }
  return Error::success();
}

// LLVM-C has no way to load a plugin.
static Error runWithPlugins(Module &Module, StringRef Pipeline, LLVMTargetMachineRef Machine,
                            ArrayRef<StringRef> Paths) {
  PassBuilder Builder(reinterpret_cast<TargetMachine *>(Machine));
  if (Error Problem = loadPlugins(Builder, Paths))
    return Problem;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Builder.registerLoopAnalyses(Loops);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerModuleAnalyses(Modules);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  ModulePassManager Passes;
  if (Error Problem = Builder.parsePassPipeline(Passes, Pipeline))
    return Problem;
  Passes.run(Module, Modules);
  return Error::success();
}

static SmallVector<StringRef, 2> pluginPaths() {
  SmallVector<StringRef, 2> Paths;
  if (const char *List = std::getenv("LLCONFORM_PASS_PLUGINS"))
    StringRef(List).split(Paths, sys::EnvPathSeparator, /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return Paths;
}

// Stops InstCombine after a number of visits. Before LLVM 22, only builds with assertions count.
class RewriteLimit {
#if LLVM_VERSION_MAJOR >= 22
  const std::string Never = "4000000000000000000";
  DebugCounter::CounterInfo *Counter = nullptr;

  void allow(const std::string &Visits) {
    DebugCounter::instance().push_back("instcombine-visit=" + Visits);
    DebugCounter::setCounterState(*Counter, {0, 0});
  }

public:
  explicit RewriteLimit(Field Case) {
    if (!Case.has("rewrites"))
      return;
    int64_t Limit = Case["rewrites"].integer();
    if ((Counter = DebugCounter::instance().getCounterInfo("instcombine-visit")))
      allow(Limit > 1 ? "0-" + std::to_string(Limit - 1) : Limit == 1 ? "0" : Never);
  }
  // A counter cannot be unset.
  ~RewriteLimit() {
    if (Counter)
      allow("0-" + Never);
  }
  void report(json::Object &Result) const {
    if (Counter)
      Result["rewrites"] = DebugCounter::getCounterState(*Counter).Count;
  }
#else
public:
  explicit RewriteLimit(Field) {}
  void report(json::Object &) const {}
#endif
};

static Answer transform(Field Request) {
  CaseOptions Options(Request["case"]);
  LLVMContext Context;
  std::unique_ptr<LLVMContext> SecondContext;
  std::string Problem;
  StringRef Text = Request["case"]["text"].text();
  auto Module = readModule(Text, Context, Problem);
  if (!Module)
    return unsupported("LLVM rejects the module: " + Problem);
  std::string Triple = LLVMGetTarget(wrap(Module.get()));
  LLVMTargetMachineRef Machine = targetMachineFor(Triple);
  std::string Unknown = Machine ? unknownProcessor(*Module, Machine) : "";
  if (!Unknown.empty())
    return unsupported("this build has no processor " + Unknown);
  // A pass with an operation of its own is asked only about modules that say all about the target.
  if (Request["op"].text() != "transforms.pipeline") {
    if (!Machine && !Triple.empty())
      return unsupported("this build has no target for " + Triple);
  } else if (LLVM_VERSION_MAJOR >= 18 && Machine && Module->getDataLayoutStr().empty()) {
    // `opt` infers the layout while it parses, as that decides the alignments that are left out.
    auto Layout = reinterpret_cast<TargetMachine *>(Machine)->createDataLayout();
    std::string Line = "target datalayout = \"" + Layout.getStringRepresentation() + "\"\n";
    SecondContext = std::make_unique<LLVMContext>();
    if (!(Module = readModule(Line + Text.str(), *SecondContext, Problem)))
      return unsupported("LLVM rejects the module: " + Problem);
  }

  std::string Pipeline = Request["case"]["pipeline"].text().str();
  auto Plugins = pluginPaths();
  RewriteLimit Limit(Request["case"]);
  if (Error Refusal = Plugins.empty() ? runBuiltIn(*Module, Pipeline, Machine)
                                      : runWithPlugins(*Module, Pipeline, Machine, Plugins))
    return json::Object{{"text", ""}, {"not_run", jsonText(toString(std::move(Refusal)))}};

  // Some damage, such as a block with the wrong parent, does not show in the text.
  Problem.clear();
  bool IsValid = isValid(*Module, Problem);
  json::Object Result{{"text", jsonText(printModule(*Module))}};
  Limit.report(Result);
  if (!IsValid) {
    Result["invalid"] = jsonText(Problem);
    // Destroying a damaged module may crash, at once or in a later case.
    Module->dropAllReferences();
  }
  return Result;
}

#if LLVM_VERSION_MAJOR >= 14
static Answer expand(Field Request) {
  CaseOptions Options(Request["case"]);
  LLVMContext Context;
  std::string Problem;
  auto Module = readModule(Request["case"]["text"].text(), Context, Problem);
  if (!Module)
    return unsupported("LLVM rejects the module: " + Problem);
  auto *Machine = targetMachineFor(LLVMGetTarget(wrap(Module.get())));

  // The builder notes the passes' names only under this option.
  auto *Printing =
      static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup("print-pipeline-passes"));
  if (!Printing)
    return unsupported("this build cannot print pipelines");
  PassInstrumentationCallbacks Names;
  Printing->setValue(true);
  PassBuilder Builder(reinterpret_cast<TargetMachine *>(Machine), PipelineTuningOptions(), {}, &Names);
  Printing->setValue(false);

  ModulePassManager Passes;
  if (Error Refusal = loadPlugins(Builder, pluginPaths()))
    return std::move(Refusal);
  if (Error Refusal = Builder.parsePassPipeline(Passes, Request["case"]["pipeline"].text()))
    return std::move(Refusal);
  std::string Pipeline;
  raw_string_ostream Stream(Pipeline);
  Passes.printPipeline(Stream, [&](StringRef Class) {
    StringRef Name = Names.getPassNameForClassName(Class);
    return Name.empty() ? Class : Name;
  });
  return json::Object{{"pipeline", jsonText(Stream.str())}};
}

static Operation Expand("transforms.expand", expand);
#endif

static Answer loopForms(Field Request) {
  LLVMContext Context;
  std::string Problem;
  auto Module = readModule(Request["case"]["text"].text(), Context, Problem);
  if (!Module)
    return unsupported("LLVM rejects the module: " + Problem);
  Function &Main = *Module->getFunction("main");
  DominatorTree Tree(Main);
  LoopInfo Info(Tree);
  json::Array Loops;
  int64_t Position = 0;
  for (BasicBlock &Block : Main) {
    if (Info.isLoopHeader(&Block)) {
      Loop &Loop = *Info.getLoopFor(&Block);
      Loops.push_back(json::Object{{"header", Position},
                                   {"lcssa", Loop.isLCSSAForm(Tree)},
                                   {"simplified", Loop.isLoopSimplifyForm()}});
    }
    ++Position;
  }
  return json::Object{{"loops", std::move(Loops)}};
}

// Under each heading that ends in "passes:" or "passes with params:", LLVM indents a name a line.
static Answer passNames(Field) {
  std::string Listing;
  raw_string_ostream Stream(Listing);
  PassBuilder().printPassNames(Stream);
  SmallVector<StringRef, 0> Lines;
  StringRef(Stream.str()).split(Lines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  std::set<std::string> Names;
  bool InPasses = false;
  for (StringRef Line : Lines) {
    if (Line.front() != ' ')
      InPasses = Line.contains(" passes") && !Line.contains("Machine");
    else if (InPasses)
      Names.insert(Line.trim().split('<').first.str());
  }
  return json::Array(Names);
}

static Operation PassNames("hello.passes", passNames);
static Operation LoopForms("transforms.loop-forms", loopForms);

// Each case spells out its pipeline, so one handler serves them all. Other passes have no
// operation of their own.
static Operation Pipelines[] = {
    {"transforms.pipeline", transform},
    {"transforms.break-crit-edges", transform},
    {"transforms.lcssa", transform},
    {"transforms.loop-simplify", transform},
    {"transforms.loop-rotate", transform},
    {"transforms.simple-loop-unswitch", transform},
    {"transforms.indvars", transform},
    {"transforms.fix-irreducible", transform},
    {"transforms.unify-loop-exits", transform},
    {"transforms.simplifycfg", transform},
    {"transforms.mem2reg", transform},
    {"transforms.sroa", transform},
    {"transforms.instcombine", transform},
    {"transforms.gvn", transform},
    {"transforms.amdgpu-promote-alloca", transform},
};

} // namespace llconform
