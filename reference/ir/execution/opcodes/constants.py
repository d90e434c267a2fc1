"""The values of constants, and the objects that globals stand for."""

from functools import partial
from typing import Final

from llconform.reference.ir.execution.encoding import encode
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import LARGEST_OBJECT, Allocation, Storage
from llconform.reference.ir.execution.rules import rule
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import (
    POISON,
    Datum,
    Pointer,
    Unknown,
    UnknownKind,
    filled,
    space_of,
    unknown,
)
from llconform.reference.ir.model import (
    Block,
    BlockAddress,
    ConstantAggregate,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    ConstantNull,
    ConstantString,
    DSOLocalEquivalent,
    Function,
    GlobalAlias,
    GlobalValue,
    GlobalVariable,
    InlineAsm,
    Linkage,
    MetadataAsValue,
    NoCFI,
    Poison,
    Type,
    Undef,
    Value,
)

#: The size of a declared variable whose type does not tell, such as `[0 x i32]`.
_UNSTATED_SIZE: Final = 256
_INTERPOSABLE: Final = (Linkage.WEAK, Linkage.LINKONCE, Linkage.COMMON, Linkage.EXTERN_WEAK)


def is_interposable(value: GlobalValue) -> bool:
    """Whether the linker may take another definition, which need not mean the same."""
    return value.linkage in _INTERPOSABLE


@rule("constant")
def constant(frame: Frame, value: Value) -> Datum:
    """The value of an operand that no instruction computes."""
    if isinstance(value, ConstantInt):
        return value.value
    machine, layout = frame.machine, frame.layout
    match value:
        case GlobalVariable() | Function():
            # In some environments, nothing defines a weak declaration.
            if value.linkage is Linkage.EXTERN_WEAK and machine.environment.seed % 3 == 2:
                return 0
            return Pointer(machine.objects.get(value) or _allocate(frame, value), 0)
        case ConstantFloat():
            return value.bits
        case ConstantNull():
            return filled(_modest(frame, value.type), lambda _: 0, layout.vscale)
        case Poison():
            return filled(_modest(frame, value.type), lambda _: POISON, layout.vscale)
        case Undef():
            return filled(_modest(frame, value.type), partial(undef, frame), layout.vscale)
        case ConstantString():
            return tuple(value.data)
        case ConstantAggregate():
            return tuple(frame[element] for element in value.operands)
        case ConstantExpr():
            operands = (frame[operand] for operand in value.operands)
            return machine.rules[value.opcode](frame, value, *operands)
        case GlobalAlias() if not is_interposable(value):
            return frame[value.aliasee]
        case DSOLocalEquivalent() | NoCFI():
            return frame[value.target]
        case BlockAddress():
            if value not in machine.objects:
                name = f"block %{value.block.name} of @{getattr(value.block.parent, 'name', '')}"
                label = machine.allocate(name, 1, 1, space_of(value.type), Storage.GLOBAL)
                label.code, label.mergeable, machine.objects[value] = value.block, True, label
            return Pointer(machine.objects[value], 0)
        case Block() | InlineAsm() | MetadataAsValue():
            return ()
    raise Undecided(f"the value of {value!r} is not known")


def undef(frame: Frame, type: Type) -> Unknown:
    if not type.is_sized:
        raise Undecided(f"an undef of type {type} is not modelled")
    return unknown(frame.layout.size_in_bits(type), UnknownKind.UNDEF)


def _modest(frame: Frame, type: Type) -> Type:
    if type.is_aggregate and frame.layout.store_size(type) > LARGEST_OBJECT:
        raise Undecided(f"a value of type {type} has more than {LARGEST_OBJECT} bytes")
    return type


def _allocate(frame: Frame, value: GlobalVariable | Function) -> Allocation:
    machine, layout, type = frame.machine, frame.layout, value.value_type
    is_declared = value.is_declaration or is_interposable(value)
    size, align = 1, value.align or 1
    if isinstance(value, GlobalVariable):
        size = layout.alloc_size(type) if type.is_sized else 0
        size = size or _UNSTATED_SIZE * value.is_declaration
        align = value.align or (layout.abi_alignment(type) if type.is_sized else 1)
    allocation = machine.allocate(
        f"@{value.name}", size, align, value.address_space, Storage.GLOBAL
    )
    machine.objects[value] = allocation
    allocation.writable = isinstance(value, GlobalVariable) and not value.is_constant
    allocation.exported = not value.linkage.is_local
    is_kept = machine.program.keeps_internals and allocation.writable
    allocation.shared = bool(value.name) and (allocation.exported or is_kept)
    allocation.mergeable = value.unnamed_addr is not None and not allocation.writable
    allocation.align_is_open = value.align is None and (
        isinstance(value, Function) or not is_declared
    )
    allocation.is_declared = is_declared
    if isinstance(value, Function):
        allocation.code = value
    else:
        _initialize(frame, value, allocation)
    return allocation


def _initialize(frame: Frame, variable: GlobalVariable, allocation: Allocation) -> None:
    """A variable that another module defines starts as zeros, unless the input says otherwise."""
    initializer, type = variable.initializer, variable.value_type
    if variable.externally_initialized and not allocation.shared:
        allocation.initialize(0, [unknown(8) for _ in range(allocation.size)])
    elif initializer is None or (
        initializer.is_null and not _has_open_padding(frame, variable, type)
    ):
        allocation.initialize(0, bytes(allocation.size))
    elif isinstance(initializer, Poison):
        allocation.initialize(0, [POISON] * allocation.size)
    elif not isinstance(initializer, Undef):
        allocation.initialize(0, encode(type, frame[initializer], frame.layout))


def _has_open_padding(frame: Frame, variable: GlobalVariable, type: Type) -> bool:
    """Whether `zeroinitializer` leaves some bits `undef`, as any other initializer does."""
    if type.is_aggregate:
        return any(_has_open_padding(frame, variable, element) for element in type.subtypes)
    layout, lane = frame.layout, type.scalar
    # LLVM 14 folds a load from the padding after lanes such as `i24` to `undef`.
    is_packed = lane is not type and layout.store_size(lane) != layout.alloc_size(lane)
    return layout.size_in_bits(type) % 8 != 0 or (is_packed and variable.is_constant)
