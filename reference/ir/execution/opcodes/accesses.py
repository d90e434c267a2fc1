"""Allocating, reading and writing memory. There is one thread, so orderings have no effect."""

from collections.abc import Callable, Sequence
from typing import Final

from llconform.reference.ir.execution import access
from llconform.reference.ir.execution.attributes import effects
from llconform.reference.ir.execution.attributes.values import apply_metadata
from llconform.reference.ir.execution.encoding import decode, encode, has_foreign_padding
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import Byte, Life, Storage
from llconform.reference.ir.execution.rules import require_known, rule, stand_in
from llconform.reference.ir.execution.stops import Undecided
from llconform.reference.ir.execution.values import (
    POISON,
    Datum,
    Pointer,
    Scalar,
    UnknownKind,
    filled,
    mapped,
    unknown,
)
from llconform.reference.ir.layout.offsets import signed, unsigned
from llconform.reference.ir.model import (
    Alloca,
    AtomicRMW,
    Call,
    CmpXchg,
    Compare,
    Fence,
    Function,
    GetElementPtr,
    Load,
    MemoryAccess,
    PointerType,
    Poison,
    Store,
    Type,
    Value,
)


@rule("alloca")
def alloca(frame: Frame, op: Alloca, count: Scalar) -> Datum:
    """A new object, full of `undef`, that lasts until the function returns."""
    size = frame.layout.alloc_size(op.allocated_type) * require_known(count, "an alloca's count")
    machine, space = frame.machine, op.type.address_space
    allocation = machine.allocate(f"%{op.name}", size, op.align, space, Storage.STACK)
    machine.spend(size // access.BYTES_PER_FUEL)
    if _has_lifetime_start(op):
        allocation.life = Life.DORMANT
    frame.stack.append(allocation)
    return Pointer(allocation, 0)


def _has_lifetime_start(pointer: Value) -> bool:
    for user in pointer.users:
        if isinstance(user, Call):
            if isinstance(user.callee, Function) and "llvm.lifetime.start" in user.callee.name:
                return True
        elif _keeps_address(user) and _has_lifetime_start(user):
            return True
    return False


def _keeps_address(user: Value) -> bool:
    if isinstance(user, GetElementPtr):
        return all(getattr(index, "is_null", False) for index in user.indices)
    return getattr(user, "opcode", None) in ("bitcast", "addrspacecast")


def decoded(frame: Frame, type: Type, data: Sequence[Byte]) -> Datum:
    """The value that loaded bytes make."""
    machine = frame.machine
    value = decode(type, data, frame.layout)
    if type.primitive_bits % 8 and has_foreign_padding(type, data, frame.layout):
        machine.dispute(f"a value of type {type} is loaded that was not stored as one")

    def resolved(part: Type, scalar: Scalar) -> Scalar:
        if isinstance(part, PointerType) and isinstance(scalar, int):
            return machine.placement.pointer(scalar, part.address_space)
        return scalar

    return value if type.primitive_bits else mapped(type, value, resolved)


def _read(frame: Frame, op: MemoryAccess, type: Type, pointer: Scalar) -> Datum:
    size = frame.layout.store_size(type)
    if not size:
        return filled(type, lambda _: 0)
    place = access.locate(frame, op.pointer.type, pointer, size, op.align, volatile=op.volatile)
    return decoded(frame, type, access.load(frame, op, place, size, volatile=op.volatile))


def _write(frame: Frame, op: MemoryAccess, type: Type, pointer: Scalar, value: Datum) -> None:
    data, volatile = encode(type, value, frame.layout), op.volatile
    if not data:
        return
    place = access.locate(frame, op.pointer.type, pointer, len(data), op.align, volatile=volatile)
    access.store(frame, op, place, data, volatile=volatile)


@rule("load")
def load(frame: Frame, op: Load, pointer: Scalar) -> Datum:
    """The value that the bytes at the pointer make."""
    value = _read(frame, op, op.type, pointer)
    return apply_metadata(frame, op.attachments, op.type, value) if op.attachments else value


@rule("store")
def store(frame: Frame, op: Store, value: Datum, pointer: Scalar) -> Datum:
    """Write the bytes of the value at the pointer."""
    _write(frame, op, op.value.type, pointer, value)
    return ()


@rule("fence")
def fence(frame: Frame, op: Fence) -> Datum:
    """Nothing that one thread can see."""
    if not op.sync_scope:
        effects.forbid(frame.machine, "nosync", "has a fence")
    return ()


@rule("cmpxchg")
def cmpxchg(frame: Frame, op: CmpXchg, pointer: Scalar, expected: Scalar, new: Scalar) -> Datum:
    """Store `new` if `expected` is there. Gives the old value, and whether it was stored."""
    type = op.expected.type
    old = _read(frame, op, type, pointer)
    comparison = Compare("icmp", "eq", Poison(type), Poison(type))
    is_equal = frame.machine.rules["icmp"](frame, comparison, old, expected)
    if not isinstance(is_equal, int):
        raise Undecided("cmpxchg compares values that are not known")
    # A weak exchange may fail for no reason.
    succeeds = is_equal and not (op.weak and frame.machine.fork(2))
    _write(frame, op, type, pointer, new if succeeds else old)
    return old, int(succeeds)


_INTEGER_UPDATES: Final[dict[str, Callable[[int, int, int], int]]] = {
    "add": lambda old, value, bits: old + value,
    "sub": lambda old, value, bits: old - value,
    "and": lambda old, value, bits: old & value,
    "nand": lambda old, value, bits: ~(old & value),
    "or": lambda old, value, bits: old | value,
    "xor": lambda old, value, bits: old ^ value,
    "max": lambda old, value, bits: max(signed(old, bits), signed(value, bits)),
    "min": lambda old, value, bits: min(signed(old, bits), signed(value, bits)),
    "umax": lambda old, value, bits: max(old, value),
    "umin": lambda old, value, bits: min(old, value),
    "uinc_wrap": lambda old, value, bits: 0 if old >= value else old + 1,
    "udec_wrap": lambda old, value, bits: value if old == 0 or old > value else old - 1,
    "usub_cond": lambda old, value, bits: old - value if old >= value else old,
    "usub_sat": lambda old, value, bits: max(old - value, 0),
}
_FLOAT_UPDATES: Final = {
    "fadd": "fadd",
    "fsub": "fsub",
    "fmax": "llvm.maxnum",
    "fmin": "llvm.minnum",
    "fmaximum": "llvm.maximum",
    "fminimum": "llvm.minimum",
}


@rule("atomicrmw")
def atomicrmw(frame: Frame, op: AtomicRMW, pointer: Scalar, value: Datum) -> Datum:
    """Combine the value with the one in memory, and give the old one."""
    old, bits = _read(frame, op, op.type, pointer), op.type.primitive_bits
    if op.operation == "xchg":
        new = value
    elif op.operation in _FLOAT_UPDATES:
        name = _FLOAT_UPDATES[op.operation]
        new = frame.machine.rules[name](
            frame, stand_in(name, op.type, op.type, op.type), old, value
        )
    elif isinstance(old, int) and isinstance(value, int):
        new = unsigned(_INTEGER_UPDATES[op.operation](old, value, bits), bits)
    else:
        new = POISON if POISON in (old, value) else unknown(bits, UnknownKind.POISON)
    _write(frame, op, op.type, pointer, new)
    return old
