// Machine operands and branch conditions, to and from their JSON forms.

#ifndef LLCONFORM_PPC_OPERANDS_H
#define LLCONFORM_PPC_OPERANDS_H

#include "ppc_subtarget.h"

namespace llconform::ppc {

// As after register allocation, CR operands are renamable: a hook that rebuilds one loses the flag.
inline MachineOperand registerOperand(const Subtarget &ST, unsigned Number, bool IsDef) {
  bool IsRenamable = StringRef(ST.TRI->getName(Number)).take_front(2) == "CR";
  return MachineOperand::CreateReg(Number, IsDef, false, false, false, false, false, 0, false,
                                   false, IsRenamable);
}

using Condition = SmallVector<MachineOperand, 4>;

inline Condition readCondition(const Subtarget &ST, Field Operands) {
  if (Operands.size() == 0)
    return {};
  bool IsCounter = Operands[1].text().take_front(3) == "ctr";
  return {MachineOperand::CreateImm(Operands[0].integer()),
          registerOperand(ST, numberNamed(ST.Registers, Operands[1]), IsCounter)};
}

inline json::Value operandValue(const Subtarget &ST, const MachineOperand &Operand) {
  if (Operand.isImm())
    return Operand.getImm();
  if (Operand.isReg())
    return ST.registerName(Operand.getReg());
  return "an operand of kind " + std::to_string(Operand.getType());
}

inline json::Array conditionValue(const Subtarget &ST, const Condition &Operands) {
  json::Array Values;
  for (const MachineOperand &Operand : Operands)
    Values.push_back(operandValue(ST, Operand));
  return Values;
}

inline json::Value blockValue(const MachineBasicBlock *Block) {
  return Block ? json::Value(Block->getNumber()) : nullptr;
}

// The operands of an instruction that its JSON form names, each absent or in this order.
struct NamedOperands {
  const MachineOperand *Predicate = nullptr, *Register = nullptr, *Target = nullptr;

  explicit NamedOperands(ArrayRef<MachineOperand> Operands) {
    if (!Operands.empty() && Operands.front().isImm())
      Predicate = &Operands.front();
    for (const MachineOperand &Operand : Operands) {
      if (!Register && Operand.isReg() && Operand.getReg() && !Operand.isImplicit())
        Register = &Operand;
      if (!Target && (Operand.isMBB() || Operand.isSymbol()))
        Target = &Operand;
    }
  }
};

} // namespace llconform::ppc

#endif
