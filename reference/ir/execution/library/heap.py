"""Allocation. It always succeeds: passes may assume that it does when they remove it."""

from math import prod
from typing import Final

from llconform.reference.ir.execution import access
from llconform.reference.ir.execution.attributes import effects
from llconform.reference.ir.execution.c_functions import library
from llconform.reference.ir.execution.library.strings import c_string
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import Life, Storage
from llconform.reference.ir.execution.rules import require_defined, require_known
from llconform.reference.ir.execution.stops import Undecided, UndefinedBehaviour
from llconform.reference.ir.execution.values import Datum, Pointer, Scalar, space_of
from llconform.reference.ir.model import Call

_ALIGNMENT: Final = 16


def _size(*factors: Scalar) -> int:
    require_defined(factors, "the size of an allocation")
    return prod(require_known(each, "the size of an allocation") for each in factors)


def _allocate(frame: Frame, op: Call, size: int, align: int = _ALIGNMENT) -> Pointer:
    if align.bit_count() != 1:
        raise Undecided("the alignment of an allocation is no power of two")
    machine = frame.machine
    allocation = machine.allocate("a heap object", size, align, space_of(op.type), Storage.HEAP)
    machine.spend(size // access.BYTES_PER_FUEL)
    return Pointer(allocation, 0)


@library("pi", "malloc", "_Znwm", "_Znam", "_Znwj", "_Znaj")
@library("pip", "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t")
def malloc(frame: Frame, op: Call, size: Scalar, *tag: Scalar) -> Datum:
    """A new object, full of `undef`."""
    return _allocate(frame, op, _size(size))


@library("pii", "aligned_alloc", "memalign")
def aligned_alloc(frame: Frame, op: Call, align: Scalar, size: Scalar) -> Datum:
    """The same, with an alignment."""
    return _allocate(frame, op, _size(size), _size(align))


@library("pii", "_ZnwmSt11align_val_t", "_ZnamSt11align_val_t")
def aligned_new(frame: Frame, op: Call, size: Scalar, align: Scalar) -> Datum:
    """The same, with its arguments the other way round."""
    return aligned_alloc(frame, op, align, size)


@library("pii", "calloc")
def calloc(frame: Frame, op: Call, count: Scalar, size: Scalar) -> Datum:
    """A new object, full of zeros; null if its size overflows."""
    total = _size(count, size)
    if total >> op.operands[0].type.primitive_bits:
        return 0
    pointer = _allocate(frame, op, total)
    pointer.allocation.initialize(0, bytes(total))
    return pointer


@library("ppi", "realloc")
def realloc(frame: Frame, op: Call, old: Scalar, size: Scalar) -> Datum:
    """A new object that starts with the bytes of the old one, which is freed."""
    new = _allocate(frame, op, _size(size))
    if old != 0:
        place, new_size = _freeable(old), new.allocation.size
        if not new_size:
            raise Undecided("what realloc does with a size of zero is up to the library")
        data = access.load(frame, op, place, min(place.allocation.size, new_size))
        new.allocation.initialize(0, data)
        free(frame, op, old)
    return new


def _freeable(pointer: Scalar) -> Pointer:
    require_defined(pointer, "a pointer that is freed")
    if not isinstance(pointer, Pointer):
        raise Undecided("a pointer to no known object is freed")
    allocation = pointer.allocation
    if allocation.life is Life.FREED:
        raise UndefinedBehaviour(f"{allocation.name} is freed twice")
    if pointer.offset or allocation.storage not in (Storage.HEAP, Storage.OUTSIDE):
        raise UndefinedBehaviour(f"{pointer} is freed, and is not the start of a heap object")
    return pointer


@library("vp", "free", "_ZdlPv", "_ZdaPv")
@library("vpi", "_ZdlPvm", "_ZdaPvm", "_ZdlPvj", "_ZdaPvj", "_ZdlPvSt11align_val_t")
@library("vpii", "_ZdlPvmSt11align_val_t", "_ZdaPvmSt11align_val_t")
def free(frame: Frame, op: Call, pointer: Scalar, *sizes: Scalar) -> Datum:
    """The object no longer exists. Null is ignored."""
    if pointer != 0:
        place = _freeable(pointer)
        effects.check_free(frame.machine, place)
        place.allocation.life = Life.FREED
    return ()


@library("pp", "strdup")
@library("ppi", "strndup")
def strdup(frame: Frame, op: Call, source: Scalar, *limit: Scalar) -> Datum:
    """A copy of the string, or of so much of it, in a new object."""
    text = c_string(frame, op, 0, source, *limit) + b"\0"
    pointer = _allocate(frame, op, len(text))
    pointer.allocation.initialize(0, text)
    return pointer
