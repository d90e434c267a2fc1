"""What the generators of this suite share: features, types, and a layout that bears on them."""

from collections.abc import Collection, Iterator
from typing import Final

from msgspec.structs import replace

from llconform.cases.gep.types import (
    Array,
    Float,
    Int,
    Pointer,
    Structure,
    TypeData,
    Vector,
    as_data,
    as_type,
    nested,
)
from llconform.reference.ir.layout import DataLayout
from llconform.strategies.choices import Choices
from llconform.strategies.layouts import Specifier, data_layout
from llconform.strategies.types import TypeGenerator

_HUGE_COUNTS: Final = (1 << 32, 1 << 28, (1 << 31) - 1, (1 << 32) + 1, 3 << 33)
_MANY_FIELDS: Final = (9, 17, 33, 70, 130, 260)
_MANY_LANES: Final = (32, 7, 64, 255, 256, 1024)
# With these caps a size in bits stays below 2^53, whatever the layout, and so is exact in JSON.
_MOST_SCALARS: Final = 1 << 40
_SMALL_ELEMENT: Final = 3


def _scalars(type: TypeData) -> int:
    if isinstance(type, (Array, Vector)):
        return max(1, type.count) * _scalars(type.element)
    return 1 + sum(map(_scalars, type.elements)) if isinstance(type, Structure) else 1


class GepContext:
    """Draws types with the given features, and then a layout for those that were kept."""

    def __init__(
        self,
        choices: Choices,
        features: Collection[str],
        version: int,
        favoured: Collection[str] = (),
    ) -> None:
        self.choices = choices
        self.features = features
        self.version = version
        self._favoured = favoured
        # Plain data has no pointees, so the types of the newest version do for all.
        self.types = TypeGenerator(choices, features=features)

    def uses(self, feature: str, probability: float) -> bool:
        if feature in self._favoured:
            probability = max(probability, 0.6)
        return feature in self.features and self.choices.chance(probability)

    def integer(self) -> TypeData:
        if self.uses("odd-integer", 0.15):
            return Int(self.choices.between(1, 64))
        if self.uses("wide-integer", 0.1):
            return Int(self.choices.between(65, 1100))
        return as_data(self.types.integer())

    def floating_point(self) -> TypeData:
        return as_data(self.types.floating_point())

    def pointer(self) -> Pointer:
        return Pointer(self.types.address_space())

    def vector(self) -> Vector:
        vector = as_data(self.types.vector(scalable=self.uses("scalable-vector", 0.25)))
        assert isinstance(vector, Vector)
        if self.choices.chance(0.15):
            return replace(vector, count=self.choices.pick(_MANY_LANES))
        return vector

    def fixed(self, max_size: int) -> TypeData:
        type = as_data(self.types.fixed(max_size))
        return type if _scalars(type) < 1 << 20 else self.integer()

    def array(self, max_size: int = 6) -> TypeData:
        if self.uses("huge-type", 0.15):
            element, count = self.fixed(_SMALL_ELEMENT), self.choices.pick(_HUGE_COUNTS)
            return Array(min(count, _MOST_SCALARS // _scalars(element)), element)
        count = 0 if self.uses("empty-aggregate", 0.1) else self.choices.between(1, 9)
        return Array(count, self.fixed(max_size - 1))

    def struct(self, max_size: int = 10) -> Structure:
        if self.choices.chance(0.04) and max_size >= 10:
            kinds = [self.fixed(2) for _ in range(3)]
            fields = [self.choices.pick(kinds) for _ in range(self.choices.pick(_MANY_FIELDS))]
        else:
            least = 0 if self.uses("empty-aggregate", 0.05) else min(2, max_size - 1)
            count = self.choices.between(least, min(5, max_size - 1))
            share = (max_size - 1) // max(1, count)
            fields = [self.fixed(self.choices.between(1, share)) for _ in range(count)]
            if fields and share > _SMALL_ELEMENT and self.uses("array", 0.3):
                fields[self.choices.below(count)] = self.array(share)
        return Structure(tuple(fields), self.uses("packed-struct", 0.3))

    def deep_nest(self, height: int) -> TypeData:
        """Aggregates inside one another, for long paths."""
        type = self.fixed(2)
        for _ in range(height):
            if self.uses("struct", 0.6):
                fields = self.choices.shuffled([type, self.fixed(1)])
                type = Structure(tuple(fields), self.uses("packed-struct", 0.2))
            elif "array" in self.features:
                type = Array(self.choices.between(1, 3), type)
        return type

    def any(self, max_size: int = 10) -> TypeData:
        """A type that is not scalable."""
        if max_size > 1 and self.uses("struct", 0.45):
            return self.struct(max_size)
        if max_size > 1 and self.uses("array", 0.5):
            return self.array(min(max_size, 6))
        if max_size >= 10 and self.choices.chance(0.25):
            return self.deep_nest(self.choices.between(2, 11))
        return self.fixed(max_size)

    def layout(self, *types: TypeData, relevance: float = 0.4) -> str:
        """Some specifications of any kind, among others that apply to `types` or nearly do."""
        specifier = Specifier(self.choices, self.features, self.version)
        stray = data_layout(self.choices, max_size=3, features=self.features, version=self.version)
        parts = dict.fromkeys(part for type in types for part in nested(type))
        relevant = [
            specification
            for part in parts
            if self.choices.chance(min(relevance, 3 / len(parts)))
            for specification in self._relevant(specifier, part)
        ]
        return "-".join(self.choices.shuffled([*filter(None, stray.split("-")), *relevant]))

    def _relevant(self, specifier: Specifier, type: TypeData) -> Iterator[str]:
        match type:
            case Int(bits) if "integer-alignment" in self.features:
                yield specifier.integer(max(1, bits + self.choices.pick((0, 0, 0, 1, -1, 8))))
            case Float() if "float-alignment" in self.features:
                yield specifier.float(as_type(type).primitive_bits)
            case Pointer(address_space) if "pointer-layout" in self.features:
                yield specifier.pointer(self.choices.pick((address_space, address_space, 0)))
            case Vector() if "vector-alignment" in self.features:
                bits = DataLayout.parse().size_in_bits(as_type(type))
                yield specifier.vector(self.choices.pick((bits, bits, bits, bits * 2, bits // 2)))
            case Structure() | Array() if "aggregate-alignment" in self.features:
                yield specifier.aggregate()
