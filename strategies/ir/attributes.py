"""Attributes that suit their place, their type and each other."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Final

from llconform.cases.ir_text.language import feature_of_attribute
from llconform.reference.ir.model import (
    EMPTY_ATTRIBUTE_LIST,
    NO_ATTRIBUTES,
    VOID,
    AttributeList,
    AttributeSet,
    AttributeValue,
    Captures,
    FloatType,
    FunctionType,
    IntRange,
    IntType,
    MemoryEffects,
    PointerType,
    Type,
)
from llconform.reference.ir.model.attribute_table import (
    ALLOC_KINDS,
    ATTRIBUTES,
    FLOAT_CLASSES,
    MEMORY_LOCATIONS,
    Payload,
    Place,
)
from llconform.reference.ir.model.versions import OLDEST_VERSION
from llconform.strategies.builder import Builder
from llconform.strategies.ir import literals
from llconform.strategies.ir.naming import free_text

_Keywords = dict[str, AttributeValue]

#: A place has at most one attribute of each group.
_RIVALS: Final = tuple(
    frozenset(group.split())
    for group in (
        "alwaysinline noinline optnone",
        "optnone optsize minsize optdebug",
        "hot cold",
        "sanitize_realtime sanitize_realtime_blocking",
        "readnone readonly writeonly writable",
        "readnone argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly",
        "zeroext signext noext",
        "byval byref sret inreg nest",
        "sret returned",
    )
)
_ONCE_IN_A_SIGNATURE: Final = frozenset(("nest", "returned", "sret", "swiftself", "swiftasync"))
#: The first five need more than an attribute: an intrinsic, or a particular use of the value. The
#: last two do not survive LLVM's bitcode, through which an implementation may well take a module.
_LEFT_OUT: Final = frozenset(
    (
        "immarg",
        "elementtype",
        "swifterror",
        "preallocated",
        "inalloca",
        "strictfp",
        "hybrid_patchable",
    )
)
_NOT_ON_CALLS: Final = frozenset(("speculatable", "jumptable", "naked"))
_FOR_ANY_TYPE: Final = frozenset(("inreg", "noundef", "returned"))
_FOR_INTEGERS: Final = frozenset(("zeroext", "signext", "noext", "allocalign", "range"))
_SORTS: Final = {IntType: "integer", FloatType: "float", PointerType: "pointer"}
_CAPTURE_MASKS: Final = (0b0000, 0b0001, 0b0011, 0b0100, 0b1100, 0b0111, 0b1101, 0b1111)
_STRING_KEYS: Final = ("key", "target-cpu", "no-builtins", "nounwind", "a b", "x;y", "#0", "}")


def _sort_of(type: Type | None) -> str:
    """Empty for a function, whose attributes describe no value."""
    return "" if type is None else _SORTS.get(type.__class__, "other")


def _suits(name: str, sort: str) -> bool:
    wanted = "float" if name == "nofpclass" else "integer" if name in _FOR_INTEGERS else "pointer"
    return sort in ("", wanted) or name in _FOR_ANY_TYPE


@cache
def _candidates(place: Place, sort: str, version: int) -> list[tuple[str, str]]:
    """Each attribute that could stand there, with its feature."""
    return [
        (name, feature_of_attribute(name, place))
        for name, kind in ATTRIBUTES.items()
        if version in kind.versions and kind.allowed(place, version)
        if name not in _LEFT_OUT and _suits(name, sort)
    ]


class Attributes:
    def __init__(self, b: Builder, pointees: Sequence[Type]) -> None:
        self._b = b
        self._pointees = pointees

    def of_signature(self, signature: FunctionType, *, is_call: bool) -> AttributeList:
        b = self._b
        function = NO_ATTRIBUTES
        if b.uses("function-attribute", 0.1 if is_call else 0.5):
            function = self._of_function(signature, is_call)
        if not b.uses("parameter-attribute", 0.15 if is_call else 0.5):
            return AttributeList(function) if function else EMPTY_ATTRIBUTE_LIST
        # Whether a function may write through an argument is for `memory` to say, if it is there.
        taken = {"writable"} if "memory" in function else set()
        parameters = [
            self._of_parameter(signature, index, taken)
            for index in range(len(signature.parameters))
        ]
        result = NO_ATTRIBUTES
        if signature.result is not VOID:
            result = AttributeSet(self._keywords(Place.RESULT, signature.result, set()))
        return AttributeList(function, result, tuple(parameters))

    def strings(self) -> dict[str, str]:
        b = self._b
        if not b.uses("string-attribute", 0.3):
            return {}
        return {
            b.pick(_STRING_KEYS): free_text(b) if b.chance(0.7) else ""
            for _ in b.choices.repeat(1, 2)
        }

    def _of_function(self, signature: FunctionType, is_call: bool) -> AttributeSet:
        b = self._b
        ruled_out = set(_NOT_ON_CALLS if is_call else ("builtin",))
        if "unnamed_addr" not in b.features:
            ruled_out.add("jumptable")
        if signature.parameters:
            ruled_out.add("naked")
        sizes = [n for n, type in enumerate(signature.parameters) if isinstance(type, IntType)]
        keywords = self._keywords(Place.FUNCTION, None, ruled_out | {"allocsize"})
        if sizes and b.uses("allocsize", 0.05):
            keywords["allocsize"] = (sizes[0], b.pick([None, *sizes[1:]]))
        if "optnone" in keywords:
            keywords["noinline"] = None
        return AttributeSet(keywords, self.strings())

    def _of_parameter(self, signature: FunctionType, index: int, taken: set[str]) -> AttributeSet:
        type = signature.parameters[index]
        ruled_out = set(taken)
        if type is not signature.result:
            ruled_out.add("returned")
        if index > 1 or signature.result is not VOID:
            ruled_out.add("sret")
        keywords = self._keywords(Place.PARAMETER, type, ruled_out)
        taken.update(_ONCE_IN_A_SIGNATURE.intersection(keywords))
        has_string = self._b.uses("string-attribute", 0.03)
        return AttributeSet(keywords, {"key": free_text(self._b)} if has_string else None)

    def _keywords(self, place: Place, type: Type | None, ruled_out: set[str]) -> _Keywords:
        b = self._b
        candidates = _candidates(place, _sort_of(type), b.version)
        if stressed := [each for each in candidates if each[1] in b.required]:
            candidates = stressed * (len(candidates) // len(stressed)) + candidates
        keywords: _Keywords = {}
        for _ in b.choices.repeat(place is Place.FUNCTION, 3):
            name, feature = b.pick(candidates)
            if feature in b.features and name not in ruled_out:
                keywords[name] = _PAYLOADS[ATTRIBUTES[name].payload](self, type)
                ruled_out.update(*(group for group in _RIVALS if name in group))
        return keywords

    def _nothing(self, _: Type | None) -> None:
        return None

    def _pointee(self, type: Type | None) -> Type:
        assert isinstance(type, PointerType)
        return type.pointee or self._b.pick(self._pointees)

    def _alignment(self, _: Type | None) -> int:
        return 1 << self._b.choices.below(9)

    def _bytes(self, _: Type | None) -> int:
        return self._b.pick((1, 8, 24, 1 << 32, (1 << 64) - 1))

    def _alloc_kind(self, _: Type | None) -> int:
        kinds = self._b.pick(
            ("alloc", "free", "realloc aligned", "alloc zeroed aligned", "alloc uninitialized")
        )
        return sum(ALLOC_KINDS[kind] for kind in kinds.split())

    def _captures(self, _: Type | None) -> Captures:
        other = self._b.pick(_CAPTURE_MASKS[:-1])
        return Captures(other, other | self._b.pick(_CAPTURE_MASKS))

    def _memory(self, _: Type | None) -> MemoryEffects:
        b = self._b
        by_location = {
            location: b.choices.below(4)
            for location, versions in MEMORY_LOCATIONS.items()
            if b.version in versions and location != "other"
            if b.uses("memory" if OLDEST_VERSION in versions else "memory-locations", 0.4)
        }
        return MemoryEffects.of(b.choices.below(4), **by_location)

    def _float_classes(self, _: Type | None) -> int:
        if self._b.chance(0.5):
            return self._b.choices.between(1, FLOAT_CLASSES["all"])
        return self._b.pick(list(FLOAT_CLASSES.values()))

    def _unwind_table(self, _: Type | None) -> str:
        return "sync" if self._b.uses("uwtable-kind", 0.4) else "async"

    def _vscale_range(self, _: Type | None) -> tuple[int, int]:
        return self._b.pick(((1, 16), (2, 2), (4, 0), (1, 1)))

    def _range(self, type: Type | None) -> IntRange:
        assert isinstance(type, IntType)
        lower, upper = (literals.integer(self._b.choices, type) for _ in range(2))
        if lower is upper:
            return IntRange(type, -1, 0)
        return IntRange(type, lower.signed, upper.signed)

    def _range_list(self, _: Type | None) -> tuple[tuple[int, int], ...]:
        return self._b.pick((((0, 4),), ((-8, 0), (4, 12)), ((0, 1), (2, 3), (8, 1 << 40))))


_PAYLOADS: Final[dict[Payload, Callable[[Attributes, Type | None], AttributeValue]]] = {
    Payload.NONE: Attributes._nothing,
    Payload.TYPE: Attributes._pointee,
    Payload.ALIGNMENT: Attributes._alignment,
    Payload.BYTES: Attributes._bytes,
    Payload.ALLOC_KIND: Attributes._alloc_kind,
    Payload.CAPTURES: Attributes._captures,
    Payload.MEMORY: Attributes._memory,
    Payload.FLOAT_CLASSES: Attributes._float_classes,
    Payload.UNWIND_TABLE: Attributes._unwind_table,
    Payload.VSCALE_RANGE: Attributes._vscale_range,
    Payload.RANGE: Attributes._range,
    Payload.RANGE_LIST: Attributes._range_list,
}
