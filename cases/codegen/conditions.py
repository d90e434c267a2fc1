"""What a known failure may require of a program, where its features are too coarse."""

from collections.abc import Iterator
from typing import Final

from llconform.cases.exec.features import operation_of
from llconform.reference.ir.model import (
    DOUBLE,
    I8,
    I16,
    ArrayType,
    AtomicRMW,
    CondBranch,
    FloatType,
    Function,
    Module,
    Type,
    VectorType,
)
from llconform.reference.ir.model.calling_conventions import CALLING_CONVENTIONS

_COLD: Final = CALLING_CONVENTIONS["coldcc"].number
#: Operations that back ends lower with the same code. `umin` and `umax` are those of `atomicrmw`.
_FAMILIES: Final = {
    operation: family
    for family, operations in {
        "funnel-shift": ("llvm.fshl", "llvm.fshr"),
        "saturating-conversion": ("llvm.fptosi.sat", "llvm.fptoui.sat"),
        "minimum-or-maximum": ("llvm.minimum", "llvm.maximum"),
        "unsigned-atomic": ("umin", "umax"),
    }.items()
    for operation in operations
}
#: Every target has registers for so many words of arguments.
_FEW_WORDS: Final = 6


def contents(type: Type) -> Iterator[Type]:
    """A type, and all that it is made of. A pointer's pointee is no part of it."""
    yield type
    if type.is_aggregate or isinstance(type, VectorType):
        for each in type.subtypes:
            yield from contents(each)


def _has(type: Type, *kinds: type[Type]) -> bool:
    return any(isinstance(each, kinds) for each in contents(type))


def _words(type: Type) -> int:
    """At most, since each field or lane may be passed apart."""
    if isinstance(type, ArrayType | VectorType):
        return type.count * _words(type.element)
    if type.is_aggregate:
        return sum(map(_words, type.subtypes))
    return max(1, -(-type.primitive_bits // 64))


def _is_uneven(source: Type, result: Type) -> bool:
    """Whether neither's lanes are made of whole lanes of the other."""
    narrow, wide = sorted(each.scalar.primitive_bits for each in (source, result))
    return bool(narrow and wide % narrow)


def _of_function(function: Function) -> Iterator[str]:
    type = function.function_type
    if function.calling_convention == _COLD:
        if _has(type.result, FloatType, VectorType):
            yield "coldcc-float-result"
        if any(_has(each, FloatType, VectorType) for each in type.parameters):
            yield "coldcc-float-argument"
    if any(each.is_aggregate and _has(each, VectorType) for each in type.parameters):
        yield "vector-in-aggregate-argument"
    if sum(map(_words, type.parameters)) > _FEW_WORDS:
        yield "many-arguments"


def conditions_of(module: Module) -> Iterator[str]:
    for function in module.functions:
        yield from _of_function(function)
    for op in module.instructions():
        if family := _FAMILIES.get(op.operation if isinstance(op, AtomicRMW) else operation_of(op)):
            yield family
        if isinstance(op, AtomicRMW) and op.type in (I8, I16):
            yield "subword-atomic"
        if op.opcode == "bitcast" and _is_uneven(op.operands[0].type, op.type):
            yield "uneven-bitcast"
        if op.type.scalar is DOUBLE:
            yield "double"
        if isinstance(op, CondBranch) and len(set(op.successors)) == 1:
            yield "branch-to-one-block"
