"""LLVM's result for a nested constant expression, and for a load from a constant.

Whatever involves the address of a global is left unfolded.
"""

from collections.abc import Iterator, Sequence
from typing import Final, cast

from llconform.reference.ir.execution import POISON, UNDEF
from llconform.reference.ir.execution.encoding import decode, encode
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.folder.evaluation import Literal, as_datum, evaluate, lanes_of
from llconform.reference.ir.folder.instructions import Folder, chosen, whole
from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    HALF,
    ArrayType,
    Constant,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    GlobalValue,
    IntType,
    PointerType,
    Poison,
    StructType,
    Type,
    Undef,
    Value,
    VectorType,
)
from llconform.reference.ir.model.types import MAX_INT_BITS

#: LLVM makes a value of this many bytes at most from those of another type.
_LARGEST_LOAD: Final = 32


def fold_constant(frame: Frame, constant: Value, *, is_instruction: bool = False) -> Literal | None:
    """Operands are folded first. An expression may stand for an instruction."""
    type = constant.type
    if isinstance(constant, GlobalValue) or isinstance(type.scalar, PointerType):
        return None
    if isinstance(constant, ConstantExpr):
        if constant.opcode == "ptrtoint":
            return _as_number(frame, constant)
        operands = whole([fold_constant(frame, each) for each in constant.operands])
        if not isinstance(operands, tuple):
            return None
        result = Folder(frame, constant).fold(operands)
        if is_instruction or result is None or not any(map(_needs_layout, constant.operands)):
            return result
        # The parser has not folded that operand, and may apply a rule such as `lshr 0, X` = 0.
        # That picks another result only where poison or `undef` leaves a choice.
        return result if all(isinstance(x, int) for x in lanes_of((result, operands))) else None
    if isinstance(type, (VectorType, ArrayType, StructType)):
        count = len(type.elements) if isinstance(type, StructType) else type.count
        elements = (cast(Constant, constant).element(index) for index in range(count))
        return whole([fold_constant(frame, cast(Constant, each)) for each in elements])
    if isinstance(constant, (Poison, Undef)):
        return POISON if isinstance(constant, Poison) else UNDEF
    return (
        constant.value if isinstance(constant, ConstantInt) else cast(ConstantFloat, constant).bits
    )


def _needs_layout(value: Value) -> bool:
    if not isinstance(value, ConstantExpr):
        return False
    return value.opcode in ("ptrtoint", "bitcast") or any(map(_needs_layout, value.operands))


def _as_number(frame: Frame, op: ConstantExpr) -> int | None:
    """Casts of a number to a pointer and back, and offsets from null, as `sizeof` is written."""
    operands: list[Literal | None] = []
    for operand in op.operands:
        if not isinstance(operand.type, PointerType):
            operands.append(fold_constant(frame, operand))
        elif isinstance(operand, ConstantExpr) and _is_numeric(operand, op):
            operands.append(_as_number(frame, operand))
        else:
            operands.append(0 if cast(Constant, operand).is_null else None)
    if not all(isinstance(each, int) for each in operands):
        return None
    plain = ConstantExpr(op.opcode, op.type, op.operands, source_type=op.source_type)  # type: ignore[arg-type]
    number = evaluate(frame, plain, cast(list[int], operands))
    return number if isinstance(number, int) else None


def _is_numeric(pointer: ConstantExpr, user: ConstantExpr) -> bool:
    return user.opcode == "ptrtoint" and pointer.opcode in ("inttoptr", "getelementptr")


def _scalar_types(type: Type) -> Iterator[Type]:
    if not type.subtypes and not type.is_aggregate:
        yield type
    for part in type.subtypes:
        yield from _scalar_types(part)


def _has_vector(type: Type) -> bool:
    return isinstance(type, VectorType) or any(map(_has_vector, type.subtypes))


def _is_read_as_bytes(type: Type, widest: int) -> bool:
    return all(
        part in (HALF, FLOAT, DOUBLE)
        or (isinstance(part, IntType) and part.bits % 8 == 0 and part.bits <= widest)
        for part in _scalar_types(type)
    )


def fold_load(
    frame: Frame, initializer: Constant, type: Type, offsets: Sequence[int]
) -> list[Literal | None]:
    """A number or a vector whose bytes are all defined."""
    layout, value = frame.layout, fold_constant(frame, initializer)
    size = layout.store_size(type)
    widest = MAX_INT_BITS if frame.version >= 17 else 64
    is_modelled = _is_read_as_bytes(type, MAX_INT_BITS) and _is_read_as_bytes(
        initializer.type, widest
    )
    # Until LLVM 17, an element may be cast to or from a vector, and that cast left unfolded.
    is_modelled &= frame.version >= 18 or not (_has_vector(type) or _has_vector(initializer.type))
    # In a larger object than the index type can span, an offset may be taken for a negative one.
    is_modelled &= layout.store_size(initializer.type) < 1 << layout.index_bits() - 1
    if value is None or not is_modelled or type.is_aggregate or size > _LARGEST_LOAD:
        return [None] * len(offsets)
    data = encode(initializer.type, as_datum(frame, initializer.type, value), layout)
    pieces = (data[offset : offset + size] if offset >= 0 else [] for offset in offsets)
    return [
        chosen(decode(type, piece, layout))
        if len(piece) == size and all(isinstance(byte, int) for byte in piece)
        else None
        for piece in pieces
    ]
