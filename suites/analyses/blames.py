"""What a refuted claim is put down to, in words that tell the defects of an analysis apart."""

from typing import Final

from llconform.reference.ir.analyses.instructions import name_of
from llconform.reference.ir.execution.reals import float_class
from llconform.reference.ir.folder.instructions import COMMUTING
from llconform.reference.ir.model import (
    BinaryOp,
    CallBase,
    Compare,
    Constant,
    FloatType,
    Instruction,
    Phi,
    Value,
)
from llconform.reference.ir.model.attribute_table import FLOAT_CLASSES

#: For a claim that a call is not poison. Which function it calls is beside the point.
POISONING_CALL: Final = "call with an attribute that can make poison"
_POISONING: Final = frozenset({"align", "nofpclass", "nonnull", "range"})
_KINDS: Final = {
    "nan": "a NaN",
    "inf": "infinite",
    "norm": "normal",
    "sub": "subnormal",
    "zero": "zero",
}


def blame_for(value: Value) -> str:
    """Its operation. What is known of a phi or an argument depends on its users instead."""
    if not isinstance(value, Instruction):
        is_related = any(map(_compares_variables, value.users))
        return "argument" + " that is compared with a variable" * is_related
    if isinstance(value, Phi) and any(_is_right_operand(value, each) for each in value.operands):
        return "phi that is the right operand of its step"
    return name_of(value)


def poison_blame(value: Value) -> str:
    if isinstance(value, CallBase):
        places = (value.attributes.result, *value.attributes.parameters)
        if any(_POISONING.intersection(each.keywords) for each in places):
            return POISONING_CALL
    return blame_for(value)


def _compares_variables(user: Value) -> bool:
    return isinstance(user, Compare) and not any(isinstance(x, Constant) for x in user.operands)


def _is_right_operand(phi: Phi, step: Value) -> bool:
    if not isinstance(step, BinaryOp) or step.opcode in COMMUTING:
        return False
    return step.operands[1] is phi and step.operands[0] is not phi


def float_blame(type: FloatType, number: int, claimed: int) -> str:
    """For a number that refutes a claim of these classes, or else of a sign."""
    found = float_class(type, number)
    if found & claimed:
        return "has the other sign"
    return next(f"is {words}" for name, words in _KINDS.items() if found & FLOAT_CLASSES[name])
