// The blocks suite: runs a program of LLVM-C calls, until an object that it needs is missing.

#include "blocks_calls.h"

namespace llconform::blocks {
namespace {

bool wasFreed(const Objects &Known, Field Argument) {
  if (!Argument.isArray())
    return Argument.isText() && !Known[Argument.text()].Pointer;
  for (Field Each : Argument)
    if (wasFreed(Known, Each))
      return true;
  return false;
}

json::Value attempt(Performer Perform, const Call &C) {
  for (Field Argument : C.Arguments)
    if (wasFreed(C.Known, Argument)) {
      C.Known.IsStuck = true;
      return "(an argument has been freed)";
    }
  return Perform(C);
}

json::Value perform(Performer Perform, Objects &Known, Field Step) {
  Call C{Known, {}, Step.has("name") ? Step["name"].text().str() : "",
         Step.has("makes") ? Step["makes"].text() : ""};
  if (Step.has("args"))
    for (Field Argument : Step["args"])
      C.Arguments.push_back(Argument);
  if (!Step.has("each"))
    return attempt(Perform, C);
  json::Array Results;
  for (Field Last : Step["each"]) {
    C.Arguments.push_back(Last);
    Results.push_back(attempt(Perform, C));
    C.Arguments.pop_back();
  }
  return Results;
}

Answer run(Field Request) {
  Objects Known;
  json::Array Results;
  for (Field Step : Request["case"]["steps"]) {
    StringRef Name = Step["call"].text();
    Performer Perform = Performers.lookup(Name);
    if (!Perform)
      return unsupported("this LLVM has no " + Name);
    Known.FreedCount = 0;
    Results.push_back(perform(Perform, Known, Step));
    if (Known.FreedCount && Name != "LLVMDeleteBasicBlock" &&
        Name != "LLVMInstructionEraseFromParent") {
      Results.back() = "(the call freed a value)";
      Known.IsStuck = true;
    }
    if (Known.IsStuck)
      break;
  }
  return json::Object{{"results", std::move(Results)}};
}

Operation Run("blocks.run", run);

} // namespace
} // namespace llconform::blocks
