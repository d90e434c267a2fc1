"""Which function is to be judged against which, and on what terms."""

from dataclasses import dataclass
from typing import Final

from llconform.reference.ir.model import Function, GlobalAlias, GlobalValue, Linkage, Module
from llconform.reference.ir.model.types import FunctionType, NamedStructType, Type
from llconform.validation.unchanged import Listing

SOURCE_PREFIX: Final = "src"
TARGET_PREFIX: Final = "tgt"
#: A module need not keep such a definition once it has no use for it.
_DISCARDABLE: Final = (Linkage.LINKONCE, Linkage.LINKONCE_ODR, Linkage.AVAILABLE_EXTERNALLY)


@dataclass(frozen=True)
class Unpaired:
    """Why a function has nothing to be compared with."""

    reason: str
    #: No transformation may do that.
    is_wrong: bool = False
    #: Nothing can tell but the functions that use it.
    is_left_to_callers: bool = False


def is_discardable(value: GlobalValue) -> bool:
    return value.linkage.is_local or value.linkage in _DISCARDABLE


def definitions(listing: Listing) -> dict[str, Function]:
    """By name. An unnamed function goes by its number."""
    return {
        each.name or listing.values[each][1:]: each
        for each in listing.module.functions
        if not each.is_declaration
    }


def target_in_same_module(source: Function, module: Module) -> Function | Unpaired:
    """`@tgtX` for `@srcX`."""
    name = TARGET_PREFIX + source.name.removeprefix(SOURCE_PREFIX)
    target = module.get(name)
    if not isinstance(target, Function) or target.is_declaration:
        return Unpaired(f"the file does not define @{name}")
    if not _same_type(source.value_type, target.value_type):
        return Unpaired(f"@{name} has another type")
    return target


def target_after(source: Function, before: Listing, after: Listing) -> Function | Unpaired:
    """The function of the same name. One that was merged with another has become an alias."""
    target = after.globals.get(before.values[source])
    while isinstance(target, GlobalAlias):
        target = target.operands[0]  # type: ignore[assignment]
    is_internal = source.linkage.is_local
    if not isinstance(target, Function) or target.is_declaration:
        if is_discardable(source):
            return Unpaired("it was dropped, as its linkage allows", is_left_to_callers=True)
        return Unpaired("it is no longer defined", is_wrong=True)
    if not _same_type(source.value_type, target.value_type):
        if is_internal:
            return Unpaired("it is internal, and has a new signature", is_left_to_callers=True)
        return Unpaired("it has another type", is_wrong=True)
    return target


def _same_type(left: Type, right: Type) -> bool:
    """Two modules never share a named struct, so these are compared by what they hold."""
    left, right = left.erased, right.erased
    if left is right:
        return True
    if isinstance(left, FunctionType) and isinstance(right, FunctionType):
        alike = left.vararg == right.vararg
    else:
        alike = isinstance(left, NamedStructType) or left.is_aggregate
        alike &= getattr(left, "count", None) == getattr(right, "count", None)
    parts = left.subtypes, right.subtypes
    return alike and len(parts[0]) == len(parts[1]) and all(map(_same_type, *parts))
