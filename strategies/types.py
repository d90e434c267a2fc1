"""Sized first-class types: what memory, a `phi` or an argument can hold."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Final

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.type_features import TYPE_FEATURES, USUAL_INTEGER_WIDTHS
from llconform.reference.ir.model.types import (
    BFLOAT,
    DOUBLE,
    FLOAT,
    FP128,
    HALF,
    LAST_TYPED_POINTER_VERSION,
    PPC_FP128,
    X86_FP80,
    ArrayType,
    FloatType,
    IntType,
    NamedStructType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from llconform.strategies.arguments import check_version, checked_names
from llconform.strategies.choices import Choices, Weighted, strategy
from llconform.strategies.layouts import ADDRESS_SPACES

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


_ODD_INTEGER_WIDTHS: Final = (24, 7, 9, 48, 33, 2, 4, 17, 31, 63, 40)
_WIDE_INTEGER_WIDTHS: Final = (128, 65, 96, 127, 129, 256, 257)
_LANES: Final = (2, 4, 1, 3, 8, 16, 5)
_SCALABLE_LANES: Final = (2, 4, 1, 8, 16)
_LONG_ARRAYS: Final = (7, 16, 100, 255, 256, 1000)


class TypeGenerator:
    """Draws types with the given `TYPE_FEATURES`, for that version of LLVM.

    Up to LLVM 14, pointers have pointees. Named structs are called `T0`, `T1` and so on, so draw
    all the types of one module from one generator; `named_structs` lists those made so far.
    """

    def __init__(
        self,
        choices: Choices,
        *,
        features: Collection[str] = TYPE_FEATURES,
        version: int = NEWEST_LLVM,
    ) -> None:
        self.choices = choices
        self.features = features
        self.version = version
        self.named_structs: list[NamedStructType] = []
        self._floats: tuple[FloatType, ...] = (
            *((FLOAT, DOUBLE) if "float" in features else ()),
            *((HALF, BFLOAT, X86_FP80, FP128, PPC_FP128) if "exotic-float" in features else ()),
        )
        self._scalars = Weighted(
            [
                (5, self.integer),
                (2 * bool(self._floats), self.floating_point),
                (2 * ("pointer" in features), self.pointer),
            ]
        )

    def _uses(self, feature: str, probability: float) -> bool:
        return feature in self.features and self.choices.chance(probability)

    def integer(self) -> IntType:
        if self._uses("odd-integer", 0.25):
            return IntType(self.choices.pick(_ODD_INTEGER_WIDTHS))
        if self._uses("wide-integer", 0.15):
            return IntType(self.choices.pick(_WIDE_INTEGER_WIDTHS))
        return IntType(self.choices.pick(USUAL_INTEGER_WIDTHS))

    def floating_point(self) -> FloatType:
        return self.choices.pick(self._floats or (FLOAT, DOUBLE))

    def address_space(self) -> int:
        return self.choices.pick(ADDRESS_SPACES) if self._uses("address-space", 0.4) else 0

    def pointer(self) -> PointerType:
        typed = self.version <= LAST_TYPED_POINTER_VERSION
        return PointerType(self.address_space(), self.scalar() if typed else None)

    def scalar(self) -> Type:
        """An integer, a float or a pointer."""
        return self.choices.weighted(self._scalars)()

    def vector(self, element: Type | None = None, *, scalable: bool = False) -> VectorType:
        lanes = self.choices.pick(_SCALABLE_LANES if scalable else _LANES)
        return VectorType(element or self.scalar(), lanes, scalable)

    def array(self, max_size: int) -> ArrayType:
        if self._uses("empty-aggregate", 0.1):
            count = 0
        elif self.choices.chance(0.1):
            count = self.choices.pick(_LONG_ARRAYS)
        else:
            count = self.choices.between(1, 5)
        return ArrayType(self.fixed(max_size - 1), count)

    def struct(self, max_size: int) -> StructType:
        room = 0 if self._uses("empty-aggregate", 0.08) else max(1, max_size - 1)
        elements = []
        for _ in self.choices.repeat(min(1, room), min(6, room)):
            if room:
                elements.append(self.fixed(self.choices.between(1, room)))
                room -= type_size(elements[-1])
        packed = self._uses("packed-struct", 0.25)
        if not self._uses("named-struct", 0.3):
            return StructType(elements, packed)
        self.named_structs.append(NamedStructType(f"T{len(self.named_structs)}", elements, packed))
        return self.named_structs[-1]

    def fixed(self, max_size: int = 8) -> Type:
        """A type that is not scalable, and whose `type_size` is at most `max_size`."""
        if max_size > 1:
            if self._uses("struct", 0.6 if max_size > 3 else 0.2):
                return self.struct(max_size)
            if self._uses("array", 0.4):
                return self.array(max_size)
            if self._uses("vector", 0.4):
                return self.vector()
        return self.scalar()

    def sized(self, max_size: int = 8) -> Type:
        """A fixed type, or a scalable vector."""
        if max_size > 1 and self._uses("scalable-vector", 0.08):
            return self.vector(scalable=True)
        return self.fixed(max_size)


def type_size(type: Type) -> int:
    """How many types it takes to write this one out. Pointees do not count."""
    return 1 if isinstance(type, PointerType) else 1 + sum(map(type_size, type.subtypes))


def types(
    *, max_size: int = 8, features: Collection[str] = TYPE_FEATURES, version: int = NEWEST_LLVM
) -> "SearchStrategy[Type]":
    """Sized first-class types of LLVM `version`, which use only the given `TYPE_FEATURES`.

    Each is made of at most `max_size` types, itself included. `str` gives its syntax.
    """
    checked_names("type features", features, TYPE_FEATURES)
    check_version(version)
    return strategy(
        lambda choices: TypeGenerator(choices, features=features, version=version).sized(max_size)
    )
