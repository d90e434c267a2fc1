"""Volatile accesses are observed: their number, their order, and where they go."""

from collections.abc import Iterator, Sequence

from llconform.reference.ir.execution.behaviour import VolatileAccess
from llconform.reference.ir.execution.matching import Matcher, Refinement, Verdict, worst


def compare_volatile(
    matcher: Matcher, target: Sequence[VolatileAccess], source: Sequence[VolatileAccess]
) -> Iterator[Refinement]:
    if any(each.is_transfer for each in source):
        yield from _with_transfers(target, source)
        return
    for number, (new, old) in enumerate(zip(target, source, strict=False), 1):
        name = f"volatile access {number}"
        if _outline(new) != _outline(old):
            yield _differs(f"{name} is {new}, and was {old}")
        elif new.stored is not None and old.stored is not None and old.place.allocation.exported:
            verdicts = map(matcher.byte, new.stored, old.stored)
            yield worst(
                Refinement(each, "volatile", f"{name} stores another value") for each in verdicts
            )
    if len(target) != len(source):
        yield _differs(f"there are {len(target)} volatile accesses, not {len(source)}")


def _differs(why: str) -> Refinement:
    return Refinement(Verdict.NO, "volatile", why)


def _outline(access: VolatileAccess) -> tuple[bool, int, str, int]:
    """Passes may split and rename an object that is not exported, so its place is omitted."""
    place = access.place
    where = (place.allocation.name, place.offset) if place.allocation.exported else ("", 0)
    return access.stored is None, access.size, *where


def _with_transfers(
    target: Sequence[VolatileAccess], source: Sequence[VolatileAccess]
) -> Iterator[Refinement]:
    """A transfer may become any accesses to its bytes. The others must all still be there."""
    rest = map(_outline, target)
    plain = [each for each in source if not each.is_transfer]
    for access in plain:
        if _outline(access) not in rest:
            yield _differs(f"a volatile access is gone or out of order: {access}")
    if len(target) <= len(plain):
        yield _differs("a volatile memset, memcpy or memmove is gone")
    for is_load, name, offset in sorted(_bytes(target) ^ _bytes(source))[:1]:
        kind = "loads" if is_load else "stores"
        yield _differs(f"the volatile {kind} of byte {offset} of {name} are not as they were")


def _bytes(accesses: Sequence[VolatileAccess]) -> set[tuple[bool, str, int]]:
    return {
        (is_load, name, start + offset)
        for is_load, size, name, start in set(map(_outline, accesses))
        if name
        for offset in range(size)
    }
