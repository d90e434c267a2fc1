"""Instructions that address, read and write memory."""

from typing import Final, TypedDict

from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    I1,
    I8,
    I32,
    Alloca,
    ArrayType,
    AtomicRMW,
    CmpXchg,
    ConstantInt,
    Fence,
    FloatType,
    GetElementPtr,
    Instruction,
    IntType,
    Load,
    PointerType,
    Store,
    StructType,
    Type,
    VAArg,
    Value,
    VectorType,
)
from llconform.reference.ir.model.opcodes import ATOMIC_OPERATIONS, Ordering
from llconform.reference.ir.model.versions import OLDEST_VERSION
from llconform.strategies.ir.builder import ModuleBuilder
from llconform.strategies.ir.naming import free_text

_SCOPES: Final = ("singlethread", "agent", "workgroup-one-as")
_FENCES: Final = (Ordering.SEQ_CST, Ordering.ACQUIRE, Ordering.RELEASE, Ordering.ACQ_REL)
_UPDATES: Final = (*_FENCES, Ordering.MONOTONIC)
_READS: Final = (Ordering.SEQ_CST, Ordering.ACQUIRE, Ordering.MONOTONIC)
_WRITES: Final = (Ordering.SEQ_CST, Ordering.RELEASE, Ordering.MONOTONIC)
_FEATURE_OF_OPERATION: Final = {
    name: "atomicrmw" if versions.first == OLDEST_VERSION else f"atomicrmw-{versions.first}"
    for name, versions in ATOMIC_OPERATIONS.items()
}


class _Access(TypedDict):
    align: int
    volatile: bool
    sync_scope: str


def _address(b: ModuleBuilder, pointee: Type) -> Value:
    pointer = b.pick(b.types.pointers)
    return b.value(b.pointer_type(pointee, pointer.address_space) if b.typed else pointer)


def _scope(b: ModuleBuilder) -> str:
    if not b.uses("syncscope", 0.4):
        return ""
    return free_text(b) if b.chance(0.2) else b.pick(_SCOPES)


def _access(b: ModuleBuilder, *, atomic: bool) -> _Access:
    scope = _scope(b) if atomic else ""
    return _Access(align=b.alignment(), volatile=b.uses("volatile", 0.25), sync_scope=scope)


def _atomic_type(b: ModuleBuilder, *classes: type[Type]) -> Type:
    """One whose size is a power of two, and at least a byte."""
    type = b.pick(b.types.all)
    if isinstance(type, classes):
        bits = b.layout.size_in_bits(type)
        if bits >= 8 and bits.bit_count() == 1:
            return type
    return b.pick((FLOAT, DOUBLE) if classes == (FloatType,) else (I32, I8))


def alloca(b: ModuleBuilder) -> Instruction:
    has_count = b.chance(0.25)
    return Alloca(
        b.pick(b.types.all),
        b.value(b.pick(b.types.integers)) if has_count else ConstantInt(I32, 1),
        align=b.alignment(),
        address_space=b.layout.alloca_address_space,
        inalloca=b.uses("type-attribute", 0.03),
        typed=b.typed,
    )


def load_or_store(b: ModuleBuilder) -> Instruction:
    atomic, is_store = b.uses("atomic", 0.25), b.chance(0.5)
    ordering = None
    if atomic:
        type = _atomic_type(b, IntType, FloatType, PointerType)
        ordering = b.pick((*(_WRITES if is_store else _READS), Ordering.UNORDERED))
    else:
        type = b.pick(b.types.all)
    address, access = _address(b, type), _access(b, atomic=atomic)
    if is_store:
        return Store(b.value(type), address, ordering=ordering, **access)
    return Load(type, address, ordering=ordering, **access)


def fence(b: ModuleBuilder) -> Instruction:
    return Fence(b.pick(_FENCES), sync_scope=_scope(b))


def cmpxchg(b: ModuleBuilder) -> Instruction:
    type, types = _atomic_type(b, IntType, PointerType), b.types
    if "aggregate-value" in b.features:
        types.aggregates.append(StructType([type, I1]))
    operands = _address(b, type), b.value(type), b.value(type)
    orderings = b.pick(_UPDATES), b.pick(_READS)
    return CmpXchg(*operands, *orderings, weak=b.chance(0.3), **_access(b, atomic=True))


def atomicrmw(b: ModuleBuilder) -> Instruction:
    operations = [
        name
        for name, feature in _FEATURE_OF_OPERATION.items()
        if feature in b.features and (name[0] != "f" or "float" in b.features)
    ]
    operation = b.pick(operations)
    if operation == "xchg":
        type = _atomic_type(b, IntType, FloatType, *[PointerType] * (b.version >= 15))
    else:
        type = _atomic_type(b, FloatType if operation[0] == "f" else IntType)
    operands = _address(b, type), b.value(type)
    return AtomicRMW(operation, *operands, b.pick(_UPDATES), **_access(b, atomic=True))


def va_arg(b: ModuleBuilder) -> Instruction:
    return VAArg(b.value(b.pick(b.types.pointers)), b.pick(b.types.all))


def getelementptr(b: ModuleBuilder) -> Instruction:
    types = b.types
    source = inner = b.pick(types.aggregates if b.chance(0.6) else types.all)
    # Any operand may be a vector, if all vectors are of one length.
    shape = b.pick(types.vectors) if types.vectors and b.chance(0.25) else None

    def operand(scalar: Type) -> Value:
        return b.value(shape.with_scalar(scalar) if shape and b.chance(0.5) else scalar)

    pointer = operand(b.pointer_type(source, b.pick(types.pointers).address_space))
    indices = [] if b.chance(0.03) else [operand(b.pick(types.integers))]
    while indices and inner.subtypes and b.chance(0.75):
        if isinstance(inner, StructType):
            field = b.choices.below(len(inner.elements))
            indices.append(ConstantInt(I32, field))
            inner = inner.elements[field]
        elif isinstance(inner, ArrayType | VectorType):
            indices.append(operand(b.pick(types.integers)))
            inner = inner.element
        else:
            break
    return GetElementPtr(source, pointer, indices, flags=b.flags("getelementptr"))
