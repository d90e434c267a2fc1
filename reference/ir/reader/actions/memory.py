"""Instructions that address, read and write memory. An alignment left out is the layout's."""

from collections.abc import Sequence
from typing import Final, TypeAlias

from llconform.reference.ir.model import type_rules
from llconform.reference.ir.model.constants import ConstantInt
from llconform.reference.ir.model.instructions import memory
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.opcodes import ATOMIC_OPERATIONS, Ordering
from llconform.reference.ir.model.types import I32, IntType, PointerType, Type
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.reader.actions.globals import Property
from llconform.reference.ir.reader.actions.operations import require_operand_count
from llconform.reference.ir.reader.actions.registry import action
from llconform.reference.ir.reader.actions.scalars import choice, flags_of, power_of_two
from llconform.reference.ir.reader.actions.types import is_first_class, require_pointee
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tokens import Number, Token, Word

#: The keywords after the opcode, such as `volatile`.
Qualifiers: TypeAlias = Sequence[str] | None
#: An ordering and its scope.
Atomicity: TypeAlias = tuple[Ordering, str]

_ONE: Final = ConstantInt(I32, 1)
_ALLOCA_FLAGS: Final = ((), ("inalloca",), ("swifterror",), ("inalloca", "swifterror"))


def _sized(type: Type, rule: str) -> Type:
    """A struct that is defined further on has no size yet."""
    if not type.is_sized:
        raise InvalidError(f"the type '{type}' has no size", rule=rule)
    return type


def require_gep_operands(source: Type, pointer: Value, indices: Sequence[Value]) -> PointerType:
    """Returns the type of the base, or of one of its lanes."""
    base = pointer.type.scalar
    if not isinstance(base, PointerType):
        raise InvalidError("the base of 'getelementptr' must be a pointer", rule="gep.base")
    if base.pointee is not None and base.pointee is not source:
        raise InvalidError(
            f"the base of 'getelementptr' does not point to '{source}'", rule="gep.base"
        )
    lanes = type_rules.lanes(pointer.type)
    for index in indices:
        if not isinstance(index.type, IntType):
            require(
                isinstance(index.type.scalar, IntType),
                "an index must be an integer",
                rule="gep.integer-indices",
            )
            lanes = lanes or type_rules.lanes(index.type)
            require(
                lanes == type_rules.lanes(index.type),
                "the vectors have different lengths",
                rule="gep.lanes",
            )
    if indices and type_rules.gep_indexed_type(_sized(source, "gep.sized"), indices) is None:
        raise InvalidError(f"the indices select no part of '{source}'", rule="gep.path")
    return base


@action
def getelementptr(
    reading: Reading, words: list[Word] | None, source_type: Type, operands: list[Value]
) -> Instruction:
    pointer, *indices = operands
    require_gep_operands(source_type, pointer, indices)
    flags = flags_of(reading, "getelementptr", words)
    return memory.GetElementPtr(source_type, pointer, indices, flags=flags)


@action
def alloca(
    reading: Reading,
    words: list[Word] | None,
    type: Type,
    count: Value | None,
    align: Property | None,
    address_space: int | None,
) -> Instruction:
    flags = tuple(word.value for word in words or ())
    require(flags in _ALLOCA_FLAGS, "'alloca' takes only 'inalloca' and then 'swifterror'")
    require_pointee(type)
    return memory.Alloca(
        type,
        count or _ONE,
        align=align.value
        if align
        else reading.layout.preferred_alignment(_sized(type, "alloca.sized")),
        address_space=address_space or 0,
        inalloca="inalloca" in flags,
        swifterror="swifterror" in flags,
        typed=reading.typed_pointers,
    )


@action
def access(_: Reading, *keywords: Word) -> Qualifiers:
    return [keyword.value for keyword in keywords]


@action
def exchange(reading: Reading, *keywords: Word) -> Qualifiers:
    require(keywords[0].value in ("weak", "volatile"), "expected 'weak'", keywords[0].position)
    return access(reading, *keywords)


@action
def ordering(_: Reading, scope: Word | None, keyword: Token[Ordering]) -> Atomicity:
    return keyword.value, scope.value if scope else ""


@action
def alignment(reading: Reading, _: int | None, number: Number) -> int:
    return power_of_two(reading, number)


def _qualify(
    access: memory.MemoryAccess, qualifiers: Qualifiers, atomicity: Atomicity | None
) -> Instruction:
    access.volatile = "volatile" in (qualifiers or ())
    if atomicity is not None:
        access.ordering, access.sync_scope = atomicity
    return access


def _transfer_alignment(
    reading: Reading,
    type: Type,
    qualifiers: Qualifiers,
    atomicity: Atomicity | None,
    align: int | None,
) -> int:
    """That of a load or a store."""
    if qualifiers or atomicity:
        is_atomic = "atomic" in (qualifiers or ())
        require(is_atomic == bool(atomicity), "'atomic' and an ordering go together")
        require(align or not is_atomic, "an atomic access needs an explicit alignment")
    return align or reading.layout.abi_alignment(_sized(type, "access.sized"))


@action
def load(
    reading: Reading,
    qualifiers: Qualifiers,
    type: Type,
    pointer: Value,
    atomicity: Atomicity | None,
    align: int | None,
) -> Instruction:
    if not is_first_class(reading, type):
        raise InvalidError(f"cannot load the type '{type}'")
    align = _transfer_alignment(reading, type, qualifiers, atomicity, align)
    return _qualify(memory.Load(type, pointer, align=align), qualifiers, atomicity)


@action
def store(
    reading: Reading,
    qualifiers: Qualifiers,
    value: Value,
    pointer: Value,
    atomicity: Atomicity | None,
    align: int | None,
) -> Instruction:
    align = _transfer_alignment(reading, value.type, qualifiers, atomicity, align)
    return _qualify(memory.Store(value, pointer, align=align), qualifiers, atomicity)


def _update_alignment(reading: Reading, value: Value, align: int | None) -> int:
    """That of a `cmpxchg` or an `atomicrmw`."""
    size = align or reading.layout.store_size(_sized(value.type, "access.sized"))
    require(
        size.bit_count() == 1,
        "the size of an atomic value must be a power of two",
        rule="atomic.size",
    )
    return size


@action
def cmpxchg(
    reading: Reading,
    qualifiers: Qualifiers,
    operands: list[Value],
    atomicity: Atomicity,
    failure: Token[Ordering],
    align: int | None,
) -> Instruction:
    require_operand_count("cmpxchg", operands)
    pointer, expected, replacement = operands
    align = _update_alignment(reading, expected, align)
    weak = "weak" in (qualifiers or ())
    instruction = memory.CmpXchg(
        pointer, expected, replacement, atomicity[0], failure.value, align=align, weak=weak
    )
    return _qualify(instruction, qualifiers, atomicity)


@action
def atomicrmw(
    reading: Reading,
    qualifiers: Qualifiers,
    operation: Word,
    pointer: Value,
    value: Value,
    atomicity: Atomicity,
    align: int | None,
) -> Instruction:
    require("atomic" not in (qualifiers or ()), "'atomicrmw' takes no 'atomic'")
    versions = choice(operation, ATOMIC_OPERATIONS, "an operation of 'atomicrmw'")
    reading.require_version(versions, f"'atomicrmw {operation.value}'", operation.position)
    align = _update_alignment(reading, value, align)
    instruction = memory.AtomicRMW(operation.value, pointer, value, atomicity[0], align=align)
    return _qualify(instruction, qualifiers, atomicity)


@action
def fence(_: Reading, atomicity: Atomicity) -> Instruction:
    return memory.Fence(atomicity[0], sync_scope=atomicity[1])


@action
def va_arg(reading: Reading, pointer: Value, type: Type) -> Instruction:
    require(is_first_class(reading, type), f"'va_arg' cannot give the type '{type}'")
    return memory.VAArg(pointer, type)
