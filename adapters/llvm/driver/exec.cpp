// The exec suite: LLVM's JIT compiles a module for the host, without optimising, and runs @main.
//
// Values cross between the driver and the compiled code in an array of wide integers, a slot for
// each scalar, so the driver needs no knowledge of how the host passes any type.

#include "ir_text.h"

#include "llvm-c/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ExecutionEngine/ExecutionEngine.h"
#include "llvm/ExecutionEngine/MCJIT.h"
#include "llvm/ExecutionEngine/SectionMemoryManager.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Target/TargetMachine.h"

#include <cstdlib>
#include <cstring>
#include <vector>

using namespace llvm;

namespace llconform {
namespace {

constexpr char CallerName[] = "llconform.caller";
constexpr char SlotsName[] = "llconform.slots";
constexpr char TargetFeatures[] = "target-features";

json::Value hexNumber(const APInt &Number) {
  SmallString<40> Digits;
  Number.toStringUnsigned(Digits, 16);
  return "0x" + Digits.str().lower();
}

json::Array Observed;

uint64_t observe(uint64_t Argument) {
  Observed.push_back(hexNumber(APInt(64, Argument)));
  return Observed.size();
}

// Supplies @observe, and notes a library function that the host lacks instead of aborting.
class Linker : public SectionMemoryManager {
public:
  explicit Linker(std::string &Missing) : Missing(Missing) {}

  uint64_t getSymbolAddress(const std::string &Name) override {
    if (StringRef(Name).ltrim('_') == "observe")
      return reinterpret_cast<uint64_t>(&observe);
    if (uint64_t Address = getSymbolAddressInProcess(Name))
      return Address;
    Missing = Name;
    return reinterpret_cast<uint64_t>(&std::abort);
  }

private:
  std::string &Missing;
};

bool liesAlike(Type *T, const DataLayout &Stated, const DataLayout &Host) {
  if (Stated.isBigEndian() != Host.isBigEndian() ||
      Stated.getTypeAllocSize(T) != Host.getTypeAllocSize(T) ||
      Stated.getABITypeAlign(T) != Host.getABITypeAlign(T))
    return false;
  return !T->isAggregateType() ||
         all_of(T->subtypes(), [&](Type *Element) { return liesAlike(Element, Stated, Host); });
}

// Whether the host lays out every type that the module keeps in memory as the module says.
bool suitsHost(const Module &M, const DataLayout &Host) {
  std::vector<Type *> Types;
  for (const GlobalVariable &Variable : M.globals())
    Types.push_back(Variable.getValueType());
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      if (const auto *Slot = dyn_cast<AllocaInst>(&I))
        Types.push_back(Slot->getAllocatedType());
      if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
        Types.push_back(Address->getSourceElementType());
    }
  return all_of(Types, [&](Type *T) { return liesAlike(T, M.getDataLayout(), Host); });
}

// Whether this processor has the `target-features` of a function. Each case names one of three sets.
bool hostCanRun(const Function &F) {
  StringRef Wanted = F.getFnAttribute(TargetFeatures).getValueAsString();
#ifdef __x86_64__
  if (Wanted.contains("+avx512"))
    return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
  if (Wanted.contains("+avx2"))
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  if (Wanted.contains("+sse4a"))
    return __builtin_cpu_supports("sse4a");
#endif
  return Wanted.empty();
}

unsigned laneCount(Type *T) {
  auto *Vector = dyn_cast<FixedVectorType>(T);
  return Vector ? Vector->getNumElements() : !T->isVoidTy();
}

// Adds a function that calls Main on the first slots, and leaves the result in the first slots.
// Gives the width of a slot.
unsigned addCaller(Function &Main) {
  Module &M = *Main.getParent();
  unsigned Width = 128, Count = 0;
  for (Type *T : Main.getFunctionType()->subtypes()) {
    Width = std::max<unsigned>(Width, alignTo(T->getScalarSizeInBits(), 128));
    Count += laneCount(T);
  }
  IRBuilder<> Builder(M.getContext());
  Type *SlotType = Builder.getIntNTy(Width), *SlotsType = ArrayType::get(SlotType, Count + 1);
  auto *Slots = new GlobalVariable(M, SlotsType, /*isConstant=*/false, GlobalValue::ExternalLinkage,
                                   Constant::getNullValue(SlotsType), SlotsName);
  auto *Caller = Function::Create(FunctionType::get(Builder.getVoidTy(), /*isVarArg=*/false),
                                  GlobalValue::ExternalLinkage, CallerName, M);
  if (Main.hasFnAttribute(TargetFeatures)) // They decide how wide vectors are passed.
    Caller->addFnAttr(Main.getFnAttribute(TargetFeatures));
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Caller));
  auto Slot = [&](unsigned N) { return Builder.CreateConstGEP2_32(SlotsType, Slots, 0, N); };
  auto BitsOf = [&](Type *T) { return Builder.getIntNTy(T->getScalarSizeInBits()); };

  std::vector<Value *> Arguments;
  unsigned Next = 0;
  for (Type *T : Main.getFunctionType()->params()) {
    Value *Argument = PoisonValue::get(T);
    for (unsigned Lane = 0; Lane < laneCount(T); ++Lane) {
      Value *Bits = Builder.CreateLoad(SlotType, Slot(Next++));
      Value *Scalar = T->isPointerTy() ? Builder.CreateIntToPtr(Bits, T)
                                       : Builder.CreateBitCast(Builder.CreateTrunc(Bits, BitsOf(T)),
                                                               T->getScalarType());
      Argument = T->isVectorTy() ? Builder.CreateInsertElement(Argument, Scalar, Lane) : Scalar;
    }
    Arguments.push_back(Argument);
  }
  Value *Result = Builder.CreateCall(&Main, Arguments);
  Type *T = Result->getType();
  for (unsigned Lane = 0; Lane < laneCount(T); ++Lane) {
    Value *Scalar = T->isVectorTy() ? Builder.CreateExtractElement(Result, Lane) : Result;
    Builder.CreateStore(Builder.CreateZExt(Builder.CreateBitCast(Scalar, BitsOf(T)), SlotType),
                        Slot(Lane));
  }
  Builder.CreateRetVoid();
  return Width;
}

// A global variable or a buffer, whose bytes are part of the answer.
struct Object {
  std::string Name;
  char *Start;
  std::string Initial;
};

// A module that has been compiled.
class Program {
public:
  Program(ExecutionEngine &Engine, const Module &M, unsigned SlotWidth)
      : Caller(reinterpret_cast<void (*)()>(Engine.getFunctionAddress(CallerName))),
        Slots(reinterpret_cast<uint64_t *>(Engine.getGlobalValueAddress(SlotsName))),
        SlotWords(SlotWidth / 64), ResultType(M.getFunction("main")->getReturnType()) {
    for (const GlobalVariable &Variable : M.globals()) {
      if (Variable.isConstant() || Variable.hasLocalLinkage() || Variable.getName() == SlotsName)
        continue;
      std::string Name = Variable.getName().str();
      auto *Start = reinterpret_cast<char *>(Engine.getGlobalValueAddress(Name));
      uint64_t Size = M.getDataLayout().getTypeAllocSize(Variable.getValueType());
      Variables.push_back({"@" + Name, Start, std::string(Start, Size)});
    }
  }

  json::Value run(Field Input) {
    BumpPtrAllocator Buffers;
    std::vector<Object> Objects = Variables;
    unsigned Next = 0;
    for (size_t Index = 0; Index < Input.size(); ++Index) {
      Field Argument = Input[Index];
      if (Argument.isText()) {
        setSlot(Next++, Argument.text());
      } else if (Argument.isArray()) {
        for (Field Lane : Argument)
          setSlot(Next++, Lane.text());
      } else {
        std::string Bytes = fromHex(Argument["bytes"].text());
        void *Start = Buffers.Allocate(Bytes.size(), Argument["align"].integer());
        Objects.push_back({"argument " + utostr(Index), static_cast<char *>(Start), Bytes});
        setSlot(Next++, "0x" + utohexstr(reinterpret_cast<uint64_t>(Start)));
      }
    }
    for (const Object &Each : Objects)
      std::memcpy(Each.Start, Each.Initial.data(), Each.Initial.size());

    Observed.clear();
    Caller();
#ifdef __x86_64__
    // Miscompiled code can leave values on the x87 stack, which must not spoil the next run.
    asm volatile("emms");
#endif

    json::Object Memory;
    for (const Object &Each : Objects)
      Memory[Each.Name] = toHex(StringRef(Each.Start, Each.Initial.size()), /*LowerCase=*/true);
    return json::Object{
        {"result", result()}, {"observed", std::move(Observed)}, {"memory", std::move(Memory)}};
  }

private:
  void setSlot(unsigned N, StringRef Number) {
    APInt Bits(SlotWords * 64, Number.drop_front(2), 16);
    std::copy_n(Bits.getRawData(), SlotWords, Slots + N * SlotWords);
  }

  json::Value result() const {
    json::Array Lanes;
    for (unsigned N = 0; N < laneCount(ResultType); ++N)
      Lanes.push_back(
          hexNumber(APInt(SlotWords * 64, ArrayRef<uint64_t>(Slots + N * SlotWords, SlotWords))));
    if (ResultType->isVectorTy())
      return Lanes;
    return Lanes.empty() ? nullptr : Lanes[0];
  }

  void (*Caller)();
  uint64_t *Slots;
  unsigned SlotWords;
  Type *ResultType;
  std::vector<Object> Variables;
};

Answer run(Field Request) {
  static const bool HasHost = !LLVMInitializeNativeTarget() && !LLVMInitializeNativeAsmPrinter() &&
                              !LLVMInitializeNativeAsmParser();
  if (!HasHost || !sys::IsLittleEndianHost)
    return unsupported("this LLVM has no little-endian host to compile for");
  LLVMContext Context;
  std::string Problem, Missing;
  std::unique_ptr<Module> Owned = readModule(Request["case"]["text"].text(), Context, Problem);
  if (!Owned)
    badRequest(Problem);
  Module &M = *Owned;

  EngineBuilder Builder(std::move(Owned));
  Builder.setEngineKind(EngineKind::JIT).setErrorStr(&Problem);
  Builder.setMCJITMemoryManager(std::make_unique<Linker>(Missing));
  Builder.setOptLevel({}); // The first level, None, whose type differs between versions.
  std::unique_ptr<TargetMachine> Host(Builder.selectTarget());
  if (!Host)
    return unsupported(Problem);
  if (!suitsHost(M, Host->createDataLayout()))
    return unsupported("the host has another data layout");
  if (!hostCanRun(*M.getFunction("main")))
    return unsupported("the host lacks an extension of x86");
  M.setDataLayout(Host->createDataLayout());
  unsigned SlotWidth = addCaller(*M.getFunction("main"));

  std::unique_ptr<ExecutionEngine> Engine(Builder.create(Host.release()));
  if (!Engine)
    return unsupported(Problem);
  Program Compiled(*Engine, M, SlotWidth);
  if (!Missing.empty())
    return unsupported("the host has no function " + Missing);
  json::Array Runs;
  for (Field Input : Request["case"]["inputs"])
    Runs.push_back(Compiled.run(Input));
  return json::Object{{"runs", std::move(Runs)}};
}

Operation Run("exec.run", run);
Operation RunHosted("exec.run_hosted", run);

} // namespace
} // namespace llconform
