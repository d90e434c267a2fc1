"""Whether the values, bytes and calls that a target shows may replace those of its source.

An object that both sides can name is the same by that name. Any other is paired with its
counterpart where a pointer to it is first seen, and must then hold what that one does.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Final

from llconform.reference.ir.execution.addresses import Address
from llconform.reference.ir.execution.behaviour import ExternalCall, View
from llconform.reference.ir.execution.choices import Choice, as_choice, varies
from llconform.reference.ir.execution.display import shown
from llconform.reference.ir.execution.encoding import bits_of
from llconform.reference.ir.execution.memory import UNDEF_BYTE, Allocation, Byte, Fragment, Storage
from llconform.reference.ir.execution.values import (
    POISON,
    Datum,
    Pointer,
    Scalar,
    Unknown,
    UnknownKind,
    known_and_mask,
    scalars,
)
from llconform.reference.ir.model import FloatType, Type


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, slots=True)
class Refinement:
    verdict: Verdict
    #: Where the difference lies, or what is not known: `result`, `memory`, `calls`, `volatile`,
    #: `termination`, `fast-math`, `undefined` or `undecided`.
    aspect: str = ""
    why: str = ""
    #: It is `YES` only because the source is undefined.
    is_vacuous: bool = False
    #: It is `YES` for those of the target's nondeterministic choices that were tried.
    is_sampled: bool = False


REFINES: Final = Refinement(Verdict.YES)
#: Large objects are compared so many bytes at a time.
_STRIDE: Final = 256


def worst(parts: Iterable[Refinement]) -> Refinement:
    found = REFINES
    for part in parts:
        if part.verdict is Verdict.NO:
            return part
        if found.verdict is Verdict.YES:
            found = part
    return found


def _all(verdicts: Iterable[Verdict]) -> Verdict:
    return worst(map(Refinement, verdicts)).verdict


def _whether(holds: bool) -> Verdict:
    return Verdict.YES if holds else Verdict.NO


def _change(new: Scalar, old: Scalar, type: Type | None) -> str:
    if isinstance(new, Unknown) and isinstance(old, Unknown) and new.mask != old.mask:
        return f"is {new.with_bits()}, and was {old.with_bits()}"
    if type is not None and isinstance(type.scalar, FloatType):
        return f"is {shown(type.scalar, new)}, and was {shown(type.scalar, old)}"
    return f"is {new!r}, and was {old!r}"


class Matcher:
    """Compares what two traces show, in the order in which they show it."""

    def __init__(self) -> None:
        #: For an object of the source: the target's, and how much further into that it starts.
        self._pairs: dict[Allocation, tuple[Allocation, int]] = {}
        self._paired: set[Allocation] = set()
        #: The pairs whose contents are yet to be compared, at this point of the run.
        self._waiting: list[tuple[Allocation, Allocation, int]] = []
        #: While set, pointers are only read through, so that an equal copy serves as well.
        self._by_contents = False

    def calls(self, new: ExternalCall, old: ExternalCall, name: str) -> Iterator[Refinement]:
        if len(new.arguments) != len(old.arguments):
            counts = f"{len(new.arguments)} arguments, not {len(old.arguments)}"
            yield Refinement(Verdict.NO, "calls", f"{name} has {counts}")
            return
        for index, pair in enumerate(zip(new.arguments, old.arguments, strict=True)):
            self._by_contents = index in old.uncaptured
            yield from self.values("calls", f"argument {index} of {name}", *pair)
            self._by_contents = False
        readable = {each: data for each, data in old.view.items() if each not in old.shielded}
        yield from self.memory("calls", f"at {name}, ", new.view, readable, new.unreadable)

    def values(
        self, aspect: str, what: str, new: Datum, old: Datum, type: Type | None = None
    ) -> Iterator[Refinement]:
        if isinstance(new, int) and new == old:
            return
        new_scalars, old_scalars = list(scalars(new)), list(scalars(old))
        if len(new_scalars) != len(old_scalars):
            yield Refinement(Verdict.INCONCLUSIVE, aspect, f"{what} has another type")
            return
        verdicts = list(map(self.scalar, new_scalars, old_scalars))
        if (verdict := _all(verdicts)) is not Verdict.YES:
            at = verdicts.index(verdict)
            what = f"element {at} of {what}" if isinstance(new, tuple) else what
            change = _change(new_scalars[at], old_scalars[at], type)
            yield Refinement(verdict, aspect, f"{what} {change}")

    def memory(
        self,
        aspect: str,
        when: str,
        new: View,
        old: View,
        unreadable: frozenset[Allocation] = frozenset(),
    ) -> Iterator[Refinement]:
        named = {each.name: each for each in (*new, *unreadable) if each.shared}
        waiting = self._waiting
        for each in old:
            if each.shared and each.name in named:
                waiting.append((each, named[each.name], 0))
            elif each.shared and each.initial is not None and each.writable:
                yield Refinement(Verdict.INCONCLUSIVE, aspect, f"{each.name} is hidden")
            elif each in self._pairs:
                waiting.append((each, *self._pairs[each]))
        done = set()
        while waiting:
            source, target, shift = pair = waiting.pop(0)
            if pair in done or source not in old:
                continue
            done.add(pair)
            if target in new:
                yield from self._contents(
                    aspect, when, source.name, new[target], old[source], shift
                )
            elif target in unreadable and any(
                each not in (POISON, UNDEF_BYTE) for each in old[source]
            ):
                why = f"{when}attributes say that {target.name} is not read, and it could be"
                yield Refinement(Verdict.NO, aspect, why)
            elif target not in unreadable and source.writable:
                yield Refinement(Verdict.INCONCLUSIVE, aspect, f"{when}{source.name} is hidden")

    def _contents(
        self,
        aspect: str,
        when: str,
        name: str,
        new: Sequence[Byte],
        old: Sequence[Byte],
        shift: int,
    ) -> Iterator[Refinement]:
        for offset in _unequal(new, old, shift):
            old_byte = old[offset]
            if 0 <= offset + shift < len(new):
                new_byte = new[offset + shift]
                if (verdict := self.byte(new_byte, old_byte)) is not Verdict.YES:
                    change = f"is {_shown(new_byte)}, and was {_shown(old_byte)}"
                    yield Refinement(verdict, aspect, f"{when}byte {offset} of {name} {change}")
            elif old_byte is not POISON and old_byte is not UNDEF_BYTE:
                yield Refinement(Verdict.INCONCLUSIVE, aspect, f"{when}{name} has another size")
                return

    def byte(self, new: Byte, old: Byte) -> Verdict:
        if isinstance(new, Fragment) and isinstance(old, Fragment):
            if (new.space, new.position) == (old.space, old.position):
                return self.scalar(new.pointer, old.pointer)
        elif not isinstance(new, (tuple, Fragment)) and not isinstance(old, (tuple, Fragment)):
            return self.scalar(new, old)
        return _all(map(self.scalar, bits_of(new), bits_of(old)))

    def scalar(self, new: Scalar, old: Scalar) -> Verdict:
        if old is POISON:
            return Verdict.YES
        if isinstance(old, Unknown) and old.kind is UnknownKind.UNDEF:
            if isinstance(new, Pointer):
                return Verdict.INCONCLUSIVE if old.known or not old.mask & 1 else Verdict.YES
        elif varies(new):
            return self._varying(new, old)
        if isinstance(old, Choice) and not isinstance(new, Unknown):
            if old.per_use and new in old.options:
                return Verdict.YES
            is_numeric = all(isinstance(each, int) for each in (new, *old.options))
            if old.is_complete and is_numeric and new not in old.options:
                return Verdict.NO
        if isinstance(old, Unknown) and old.kind is UnknownKind.POISON:
            return Verdict.INCONCLUSIVE
        if new is POISON:
            return Verdict.NO
        if isinstance(new, Pointer) and isinstance(old, Pointer):
            return self._pointers(new, old)
        if isinstance(new, Pointer) or isinstance(old, Pointer):
            return _pointer_and_number(new, old)
        if isinstance(new, Address) and isinstance(old, Address):
            starts = Pointer(new.allocation, 0), Pointer(old.allocation, 0)
            is_alike = (new.scale, new.offset) == (old.scale, old.offset)
            if is_alike and self._pointers(*starts) is Verdict.YES:
                return Verdict.YES
        if isinstance(old, Address) and old.is_nonzero and new == 0:
            return Verdict.NO
        return _bits(new, old)

    def _varying(self, new: Scalar, old: Scalar) -> Verdict:
        """The target's value comes from `undef`, and the source's is not simply `undef`."""
        choice = as_choice(new)
        assert choice is not None
        if not isinstance(old, Unknown) or old.kind is UnknownKind.FIXED:
            return Verdict.NO
        shared = _numbers(old.options) if isinstance(old, Choice) and old.per_use else ()
        others = (each for each in choice.options if not (isinstance(each, int) and each in shared))
        verdict = _all(self.scalar(option, old) for option in others)
        return (
            Verdict.INCONCLUSIVE if verdict is Verdict.YES and not choice.is_complete else verdict
        )

    def _pointers(self, new: Pointer, old: Pointer) -> Verdict:
        target, source, shift = new.allocation, old.allocation, new.offset - old.offset
        if target is source or (target.shared and source.shared and target.name == source.name):
            return _whether(not shift)
        if source.code is not None or target.code is not None:
            if source.name == target.name and source.code is not None and target.code is not None:
                return _whether(not shift)
            return (
                Verdict.NO
                if source.shared and target.shared and not source.mergeable
                else Verdict.INCONCLUSIVE
            )
        if source.shared and not source.mergeable:
            return Verdict.NO if target.shared and not target.mergeable else Verdict.INCONCLUSIVE
        if shift and (target.name, target.size) == (source.name, source.size) and source.size:
            return Verdict.NO if _is_named(source) else Verdict.INCONCLUSIVE
        self._waiting.append((source, target, shift))
        if self._by_contents or not (source.writable or target.writable):
            return Verdict.YES
        if source in self._pairs:
            partner, known_shift = self._pairs[source]
            return _whether(shift == known_shift) if partner is target else Verdict.INCONCLUSIVE
        if target.shared or target in self._paired:
            return Verdict.INCONCLUSIVE
        self._pairs[source] = target, shift
        self._paired.add(target)
        return Verdict.YES


def _numbers(options: Iterable[Scalar]) -> set[int]:
    return {each for each in options if isinstance(each, int)}


def _unequal(new: Sequence[Byte], old: Sequence[Byte], shift: int) -> Iterator[int]:
    """The offsets in `old` that need a closer look. Pointers of two runs are never equal."""
    if shift or len(new) != len(old):
        yield from range(len(old))
    elif new != old:
        for start in range(0, len(old), _STRIDE):
            if new[start : start + _STRIDE] != old[start : start + _STRIDE]:
                offsets = range(start, min(start + _STRIDE, len(old)))
                yield from (offset for offset in offsets if new[offset] != old[offset])


def _is_named(allocation: Allocation) -> bool:
    """Whether its name tells it from other objects of its size."""
    return allocation.storage is Storage.GLOBAL or allocation.name != "%"


def _shown(byte: Byte) -> str:
    return f"part of {byte.pointer}" if isinstance(byte, Fragment) else repr(byte)


def _pointer_and_number(new: Scalar, old: Scalar) -> Verdict:
    pointer, number = (new, old) if isinstance(new, Pointer) else (old, new)
    assert isinstance(pointer, Pointer)
    allocation = pointer.allocation
    if not isinstance(number, int):
        return Verdict.INCONCLUSIVE
    if number == 0 and pointer.is_in_bounds and allocation.never_null:
        return Verdict.NO
    address = allocation.placement.address(allocation) if allocation.shared else None
    if address is None:
        return Verdict.INCONCLUSIVE
    return _whether(
        (address + pointer.offset - number) % (1 << allocation.placement.bits(allocation)) == 0
    )


def _bits(target: int | Unknown, source: int | Unknown) -> Verdict:
    (new, new_mask), (old, old_mask) = known_and_mask(target), known_and_mask(source)
    kind = target.kind if isinstance(target, Unknown) else None
    newly_open = new_mask & ~old_mask
    if (new ^ old) & ~(new_mask | old_mask) or (newly_open and kind is UnknownKind.UNDEF):
        return Verdict.NO
    source_is_exact = isinstance(source, int) or source.kind is UnknownKind.UNDEF
    if source_is_exact and not newly_open and kind is not UnknownKind.POISON:
        return Verdict.YES
    return Verdict.INCONCLUSIVE
