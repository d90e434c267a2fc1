// How each call of a `blocks` program is made. It goes through the LLVM-C function of its name, and
// no other function under test, so a fault shows in the step that has it. A pointer that a query
// returns is only looked up, never followed: a wrong one is a wrong answer, not a crash.

#ifndef LLCONFORM_BLOCKS_CALLS_H
#define LLCONFORM_BLOCKS_CALLS_H

#include "blocks_objects.h"

#include <string>
#include <vector>

namespace llconform::blocks {

// The arguments of one call, and the means to describe its result.
struct Call {
  Objects &Known;
  std::vector<Field> Arguments;
  std::string Name;
  StringRef Makes;

  template <typename Ref> Ref pointer(Field Argument) const {
    return Argument.isNull() ? nullptr : static_cast<Ref>(Known[Argument.text()].Pointer);
  }
  LLVMContextRef context() const {
    return Known[Arguments[0].isText() ? Arguments[0].text() : "private"].Context;
  }
  LLVMValueRef value(Field Argument) const {
    if (Argument.isText() || Argument.isNull())
      return pointer<LLVMValueRef>(Argument);
    return Known.constant(context(), 32, Argument.integer());
  }

  LLVMValueRef value(size_t At) const { return value(Arguments.at(At)); }
  LLVMBasicBlockRef block(size_t At) const { return pointer<LLVMBasicBlockRef>(Arguments.at(At)); }
  LLVMBuilderRef builder() const { return pointer<LLVMBuilderRef>(Arguments.at(0)); }
  LLVMModuleRef module() const { return pointer<LLVMModuleRef>(Arguments.at(0)); }
  unsigned number(size_t At) const { return Arguments.at(At).integer(); }
  const char *name() const { return Name.c_str(); }
  LLVMValueRef condition(size_t At) const {
    return Known.constant(context(), 1, Arguments.at(At).boolean());
  }
  std::vector<LLVMValueRef> values(size_t At) const {
    std::vector<LLVMValueRef> List;
    for (Field Each : Arguments.at(At))
      List.push_back(value(Each));
    return List;
  }
  std::vector<LLVMBasicBlockRef> blocks(size_t At) const {
    std::vector<LLVMBasicBlockRef> List;
    for (Field Each : Arguments.at(At))
      List.push_back(pointer<LLVMBasicBlockRef>(Each));
    return List;
  }

  LLVMTypeRef integerType() const { return wrap(Type::getInt32Ty(*unwrap(context()))); }
  LLVMTypeRef functionType() const {
    Type *Integer = unwrap(integerType());
    return wrap(FunctionType::get(Integer, {Integer, Integer}, /*isVarArg=*/false));
  }
  LLVMValueRef nullPointer() const {
    return LLVMConstNull(LLVMPointerType(LLVMInt8TypeInContext(context()), 0));
  }

  json::Value result(LLVMBool Truth) const { return Truth != 0; }
  json::Value result(unsigned Count) const { return int64_t(Count); }
  json::Value result(const char *Text) const { return Text ? jsonText(Text) : nullptr; }
  json::Value result(const void *Pointer) const { return Known.describe(Pointer); }
};

inline json::Value allBlocks(const Call &C) {
  // Spare slots show a write past the end, and a marker shows a slot that was left out.
  constexpr size_t Spare = 8;
  static char Marker;
  const auto Unwritten = reinterpret_cast<LLVMBasicBlockRef>(&Marker);
  std::vector<LLVMBasicBlockRef> Slots(unwrap<Function>(C.value(0))->size() + Spare, Unwritten);
  LLVMGetBasicBlocks(C.value(0), Slots.data());
  while (!Slots.empty() && Slots.back() == Unwritten)
    Slots.pop_back();
  json::Array Blocks;
  for (LLVMBasicBlockRef Slot : Slots)
    Blocks.push_back(C.result(Slot));
  return Blocks;
}

inline json::Value valueName(const Call &C) {
  size_t Length = 0;
  const char *Text = LLVMGetValueName2(C.value(0), &Length);
  return Text ? jsonText(StringRef(Text, Length)) : nullptr;
}

inline json::Value caseValue(const Call &C) {
#if LLVM_VERSION_MAJOR >= 22
  return C.result(LLVMGetSwitchCaseValue(C.value(0), C.number(1)));
#else
  return C.result(LLVMGetOperand(C.value(0), 2 * C.number(1)));
#endif
}

inline json::Value users(const Call &C) {
  // One more than there are is enough to show a chain that never ends.
  const size_t Most = unwrap(C.value(0))->getNumUses() + 1;
  json::Array Users;
  for (LLVMUseRef Use = LLVMGetFirstUse(C.value(0)); Use && Users.size() < Most;
       Use = LLVMGetNextUse(Use))
    Users.push_back(C.result(LLVMGetUser(Use)));
  return Users;
}

using Performer = json::Value (*)(const Call &);

// These spell out a call, where a pointer to the function would bypass a fork's macro.
#define ASKS(Function, ...)                                                                        \
  {#Function, [](const Call &C) { return C.result(Function(__VA_ARGS__)); }}
#define MAKES(Function, ...)                                                                       \
  {#Function,                                                                                      \
   [](const Call &C) { return C.Known.adopt(C.Makes, Function(__VA_ARGS__), C.context()); }}
#define DOES(Function, ...)                                                                        \
  {#Function, [](const Call &C) {                                                                  \
     Function(__VA_ARGS__);                                                                        \
     return json::Value(nullptr);                                                                  \
   }}

const StringMap<Performer> Performers = {
    MAKES(LLVMModuleCreateWithNameInContext, C.name(), C.context()),
    MAKES(LLVMAddFunction, C.module(), C.name(), C.functionType()),
    MAKES(LLVMGetParam, C.value(0), C.number(1)),
    DOES(LLVMSetValueName2, C.value(0), C.name(), C.Name.size()),
    {"LLVMGetValueName2", valueName},
    {"Users", users},
    {"BlockContext",
     [](const Call &C) { return C.result(LLVMGetTypeContext(LLVMTypeOf(C.value(0)))); }},

    ASKS(LLVMBasicBlockAsValue, C.block(0)),
    ASKS(LLVMValueIsBasicBlock, C.value(0)),
    ASKS(LLVMIsABasicBlock, C.value(0)),
    ASKS(LLVMValueAsBasicBlock, C.value(0)),
    ASKS(LLVMGetBasicBlockName, C.block(0)),
    ASKS(LLVMGetBasicBlockParent, C.block(0)),
    ASKS(LLVMGetBasicBlockTerminator, C.block(0)),
    ASKS(LLVMCountBasicBlocks, C.value(0)),
    {"LLVMGetBasicBlocks", allBlocks},
    ASKS(LLVMGetFirstBasicBlock, C.value(0)),
    ASKS(LLVMGetLastBasicBlock, C.value(0)),
    ASKS(LLVMGetEntryBasicBlock, C.value(0)),
    ASKS(LLVMGetNextBasicBlock, C.block(0)),
    ASKS(LLVMGetPreviousBasicBlock, C.block(0)),
    ASKS(LLVMGetFirstInstruction, C.block(0)),
    ASKS(LLVMGetLastInstruction, C.block(0)),
    MAKES(LLVMCreateBasicBlockInContext, C.context(), C.name()),
    MAKES(LLVMAppendBasicBlockInContext, C.context(), C.value(1), C.name()),
    MAKES(LLVMAppendBasicBlock, C.value(0), C.name()),
    MAKES(LLVMInsertBasicBlockInContext, C.context(), C.block(1), C.name()),
    MAKES(LLVMInsertBasicBlock, C.block(0), C.name()),
    DOES(LLVMAppendExistingBasicBlock, C.value(0), C.block(1)),
    DOES(LLVMInsertExistingBasicBlockAfterInsertBlock, C.builder(), C.block(1)),
    DOES(LLVMRemoveBasicBlockFromParent, C.block(0)),
    DOES(LLVMDeleteBasicBlock, C.block(0)),
    DOES(LLVMMoveBasicBlockBefore, C.block(0), C.block(1)),
    DOES(LLVMMoveBasicBlockAfter, C.block(0), C.block(1)),

    ASKS(LLVMGetInstructionParent, C.value(0)),
    ASKS(LLVMGetNextInstruction, C.value(0)),
    ASKS(LLVMGetPreviousInstruction, C.value(0)),
    ASKS(LLVMIsATerminatorInst, C.value(0)),
    ASKS(LLVMGetOperand, C.value(0), C.number(1)),
    ASKS(LLVMGetNumSuccessors, C.value(0)),
    ASKS(LLVMGetSuccessor, C.value(0), C.number(1)),
    ASKS(LLVMIsConditional, C.value(0)),
    ASKS(LLVMGetCondition, C.value(0)),
    ASKS(LLVMGetSwitchDefaultDest, C.value(0)),
    {"LLVMGetSwitchCaseValue", caseValue},
    ASKS(LLVMCountIncoming, C.value(0)),
    ASKS(LLVMGetIncomingValue, C.value(0), C.number(1)),
    ASKS(LLVMGetIncomingBlock, C.value(0), C.number(1)),
    DOES(LLVMInstructionRemoveFromParent, C.value(0)),
    DOES(LLVMInstructionEraseFromParent, C.value(0)),
    DOES(LLVMSetSuccessor, C.value(0), C.number(1), C.block(2)),
    DOES(LLVMSetCondition, C.value(0), C.condition(1)),
    DOES(LLVMAddCase, C.value(0), C.value(1), C.block(2)),
    DOES(LLVMAddDestination, C.value(0), C.block(1)),
    DOES(LLVMAddHandler, C.value(0), C.block(1)),
    DOES(LLVMAddIncoming, C.value(0), C.values(1).data(), C.blocks(2).data(), C.blocks(2).size()),

    MAKES(LLVMCreateBuilderInContext, C.context()),
    ASKS(LLVMGetInsertBlock, C.builder()),
    DOES(LLVMPositionBuilder, C.builder(), C.block(1), C.value(2)),
    DOES(LLVMPositionBuilderBefore, C.builder(), C.value(1)),
    DOES(LLVMPositionBuilderAtEnd, C.builder(), C.block(1)),
#if LLVM_VERSION_MAJOR >= 19
    DOES(LLVMPositionBuilderBeforeDbgRecords, C.builder(), C.block(1), C.value(2)),
    DOES(LLVMPositionBuilderBeforeInstrAndDbgRecords, C.builder(), C.value(1)),
#endif
    DOES(LLVMClearInsertionPosition, C.builder()),
    DOES(LLVMInsertIntoBuilder, C.builder(), C.value(1)),
    DOES(LLVMInsertIntoBuilderWithName, C.builder(), C.value(1), C.name()),
    MAKES(LLVMBuildPhi, C.builder(), C.integerType(), C.name()),
    MAKES(LLVMBuildFence, C.builder(), LLVMAtomicOrderingSequentiallyConsistent, false, ""),
    MAKES(LLVMBuildAlloca, C.builder(), C.integerType(), C.name()),
    MAKES(LLVMBuildLandingPad, C.builder(), C.integerType(), nullptr, 0, C.name()),
    MAKES(LLVMBuildAdd, C.builder(), C.value(1), C.value(2), C.name()),
    MAKES(LLVMBuildFreeze, C.builder(), C.value(1), C.name()),
    MAKES(LLVMBuildCall2, C.builder(), C.functionType(), C.value(1), C.values(2).data(), 2,
          C.name()),
    MAKES(LLVMBuildUnreachable, C.builder()),
    MAKES(LLVMBuildRetVoid, C.builder()),
    MAKES(LLVMBuildRet, C.builder(), C.value(1)),
    MAKES(LLVMBuildResume, C.builder(), C.value(1)),
    MAKES(LLVMBuildBr, C.builder(), C.block(1)),
    MAKES(LLVMBuildCondBr, C.builder(), C.condition(1), C.block(2), C.block(3)),
    MAKES(LLVMBuildSwitch, C.builder(), C.value(1), C.block(2), C.number(3)),
    MAKES(LLVMBuildIndirectBr, C.builder(), C.nullPointer(), C.number(1)),
    MAKES(LLVMBuildCatchSwitch, C.builder(), nullptr, C.block(1), C.number(2), C.name()),
    MAKES(LLVMBuildInvoke2, C.builder(), C.functionType(), C.value(1), C.values(2).data(), 2,
          C.block(3), C.block(4), C.name()),
};

} // namespace llconform::blocks

#endif
