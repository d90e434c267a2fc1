"""Taking an expression from one function into another."""

from typing import Final

from llconform.reference.ir.model import (
    BinaryOp,
    Call,
    Cast,
    Compare,
    Constant,
    ExtractElement,
    ExtractValue,
    Function,
    InsertElement,
    Instruction,
    ModelError,
    Select,
    ShuffleVector,
    UnaryOp,
    Value,
)
from llconform.reference.ir.model.cloning import clone_instruction
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.peepholes.constants import is_number

_PURE: Final = (
    *(BinaryOp, Cast, Compare, Select, UnaryOp),
    *(ExtractElement, InsertElement, ShuffleVector, ExtractValue),
)
_DEEPEST: Final = 5


def is_portable(op: Value) -> bool:
    """Whether it computes on numbers alone, and needs nothing else of its module."""
    if isinstance(op, Call):
        is_intrinsic = getattr(op.callee, "is_intrinsic", False)
        operands = op.arguments if is_intrinsic and not op.bundles else []
    elif isinstance(op, ExtractValue):
        return isinstance(op.aggregate, Call) and is_portable(op.aggregate)
    else:
        operands = op.operands if isinstance(op, _PURE) else []
    return bool(operands) and all(is_number(each.type) for each in operands)


def roots_of(donor: Function) -> list[Instruction]:
    """Its largest expressions."""
    portable = [op for op in donor.instructions() if is_number(op.type) and is_portable(op)]
    return [op for op in portable if not any(map(is_portable, op.users))]


def spliced(e: Editor, root: Value, leaf: Value | None = None) -> Value:
    """A copy of the expression. `leaf` stands for the first of its inputs that has that type."""
    copies: dict[Value, Value] = {}

    def copy(value: Value, depth: int) -> Value:
        nonlocal leaf
        if isinstance(value, Constant) and not value.has_use_list:
            return value
        if value in copies:
            return copies[value]
        if isinstance(value, Instruction) and is_portable(value) and depth:
            operands = value.arguments if isinstance(value, Call) else value.operands
            operands = [copy(each, depth - 1) for each in operands]
            if isinstance(value, Call):
                operands.append(e.declared(getattr(value.callee, "name", ""), value.function_type))
            copies[value] = e.add(clone_instruction(value, operands))
        elif leaf is not None and leaf.type is value.type:
            copies[value], leaf = leaf, None
        elif is_number(value.type):
            taken = next(reversed(copies.values()), None)
            copies[value] = e.value(value.type, taken)
        else:
            raise ModelError("the expression has an input that is no number")
        return copies[value]

    return copy(root, _DEEPEST)
