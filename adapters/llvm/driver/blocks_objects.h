// The objects that a `blocks` program has made, by handle and by address.

#ifndef LLCONFORM_BLOCKS_OBJECTS_H
#define LLCONFORM_BLOCKS_OBJECTS_H

#include "driver.h"

#include "llvm-c/Core.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

#include <deque>
#include <vector>

// The calls on the global context are deprecated, and under test.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace llconform::blocks {

using namespace llvm;

class Objects {
public:
  Objects() : Private(LLVMContextCreate()) {
    add("private", Private, Private);
    add("global", LLVMGetGlobalContext(), LLVMGetGlobalContext());
  }
  ~Objects();

  struct Entry {
    void *Pointer; // Null once LLVM has freed it.
    LLVMContextRef Context;
  };

  const Entry &operator[](StringRef Handle) const {
    auto Found = Entries.find(Handle);
    if (Found == Entries.end())
      badRequest("unknown handle " + Handle);
    return Found->second;
  }

  json::Value describe(const void *Pointer) const {
    if (!Pointer)
      return nullptr;
    auto Found = Descriptions.find(reinterpret_cast<uintptr_t>(Pointer));
    return Found == Descriptions.end() ? json::Value("?") : Found->second;
  }

  LLVMValueRef constant(LLVMContextRef Context, unsigned Bits, uint64_t Number) {
    Value *Made = ConstantInt::get(IntegerType::get(*unwrap(Context), Bits), Number);
    Descriptions.try_emplace(reinterpret_cast<uintptr_t>(Made),
                             Bits == 1 ? json::Value(Number != 0) : json::Value(int64_t(Number)));
    return wrap(Made);
  }

  template <typename Ref> json::Value adopt(StringRef Handle, Ref Made, LLVMContextRef Context) {
    if (!Made || Descriptions.count(reinterpret_cast<uintptr_t>(Made))) {
      IsStuck = true;
      return describe(Made);
    }
    add(Handle, Made, Context);
    own(Handle, Made);
    return Handle.str();
  }

  // An object that later steps need is missing.
  bool IsStuck = false;
  unsigned FreedCount = 0;

private:
  // Forgets a value when LLVM frees it, whether or not it should have.
  struct Watcher final : CallbackVH {
    Watcher(Value *Watched, Objects &Owner, Entry &Slot)
        : CallbackVH(Watched), Owner(Owner), Slot(Slot) {}
    void deleted() override {
      Owner.Descriptions.erase(reinterpret_cast<uintptr_t>(Slot.Pointer));
      Slot.Pointer = nullptr;
      ++Owner.FreedCount;
      CallbackVH::deleted();
    }
    Objects &Owner;
    Entry &Slot;
  };

  void add(StringRef Handle, void *Pointer, LLVMContextRef Context) {
    Entries[Handle] = {Pointer, Context};
    Descriptions.try_emplace(reinterpret_cast<uintptr_t>(Pointer), Handle.str());
  }
  void own(StringRef, LLVMModuleRef Made) { Modules.push_back(Made); }
  void own(StringRef, LLVMBuilderRef Made) { Builders.push_back(Made); }
  void own(StringRef Handle, LLVMBasicBlockRef Made) { own(Handle, LLVMValueRef(Made)); }
  void own(StringRef Handle, LLVMValueRef Made) {
    Values.emplace_back(unwrap(Made), *this, Entries[Handle]);
  }
  void returnStrays();

  LLVMContextRef Private;
  StringMap<Entry> Entries;
  DenseMap<uintptr_t, json::Value> Descriptions;
  std::deque<Watcher> Values;
  std::vector<LLVMModuleRef> Modules;
  std::vector<LLVMBuilderRef> Builders;
};

// LLVMMoveBasicBlockBefore can leave a block in one function's list and owned by another, which
// would crash their destructors. A splice within the owner relinks it and changes nothing else.
inline void Objects::returnStrays() {
#if LLVM_VERSION_MAJOR >= 16
  for (Value *Each : Values)
    if (auto *Holder = dyn_cast_or_null<Function>(Each))
      for (BasicBlock &Block : make_early_inc_range(*Holder))
        if (Function *Owner = Block.getParent(); Owner && Owner != Holder)
          Owner->splice(Owner->end(), Owner, Block.getIterator());
#endif
}

inline Objects::~Objects() {
  // What went wrong may have left anything behind, and the answer matters more than the memory.
  if (IsStuck)
    return;
  returnStrays();
  for (Value *Each : Values)
    if (auto *Inst = dyn_cast_or_null<Instruction>(Each))
      Inst->dropAllReferences();
  for (Value *Each : Values) {
    if (auto *Inst = dyn_cast_or_null<Instruction>(Each); Inst && !Inst->getParent())
      Inst->deleteValue();
    else if (auto *Block = dyn_cast_or_null<BasicBlock>(Each); Block && !Block->getParent())
      delete Block;
  }
  for (LLVMBuilderRef Builder : Builders)
    LLVMDisposeBuilder(Builder);
  for (LLVMModuleRef Module : Modules)
    LLVMDisposeModule(Module);
  LLVMContextDispose(Private);
}

} // namespace llconform::blocks

#endif
