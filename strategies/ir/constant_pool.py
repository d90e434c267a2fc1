"""Constants of a given type."""

from typing import Final

from llconform.reference.ir.model import (
    I8,
    ArrayType,
    Constant,
    FloatType,
    IntType,
    Poison,
    StructType,
    Type,
    Undef,
    VectorType,
    aggregate,
    null_value,
    splat,
    splat_value,
    string,
)
from llconform.strategies.builder import Builder
from llconform.strategies.ir import literals

_MOST_ELEMENTS: Final = 16
_CHARACTERS: Final = b"abc XYZ019\0\0\n\t\"\\'%;\x7f\x80\xff"


class ConstantPool:
    def __init__(self, b: Builder) -> None:
        self._b = b
        self._offered: dict[Type, list[Constant]] = {}

    def offer(self, constant: Constant) -> None:
        """Let an address or an expression stand where a constant of its type is wanted."""
        self._offered.setdefault(constant.type, []).append(constant)

    def of(self, type: Type) -> Constant:
        """Often one that the module has already, as in real programs."""
        offered = self._offered.get(type)
        if offered and self._b.chance(0.6):
            return self._b.pick(offered)
        constant = self._fresh(type)
        self.offer(constant)
        return constant

    def _fresh(self, type: Type) -> Constant:
        b = self._b
        if b.uses("undef", 0.05):
            return Undef(type)
        if b.uses("poison", 0.05):
            return Poison(type)
        match type:
            case IntType():
                return literals.integer(b.choices, type)
            case FloatType():
                return literals.floating_point(b.choices, type)
            case VectorType():
                return self._vector(type)
            case ArrayType() | StructType() if b.chance(0.8 if b.required else 0.4):
                return self._aggregate(type)
        return null_value(type)

    def _vector(self, type: VectorType) -> Constant:
        b = self._b
        if b.typed and str(type.element).startswith("{"):
            return null_value(type)  # Its `<{` would be read as the start of a packed struct.
        if b.uses("splat", 0.3):
            element = self.of(type.element)
            if not ((type.scalable and element.operands) or element.has_use_list):
                return splat(type, element)
        if type.scalable or not b.chance(0.5 if type.count <= 4 else 0.2):
            return null_value(type)
        vector = aggregate(type, [self.of(type.element) for _ in range(type.count)])
        would_print_as_splat = b.version >= 20 and splat_value(vector) is not None
        return null_value(type) if would_print_as_splat and "splat" not in b.features else vector

    def _aggregate(self, type: ArrayType | StructType) -> Constant:
        b = self._b
        if isinstance(type, StructType):
            return aggregate(type, [self.of(element) for element in type.elements])
        if type.element is I8 and type.count <= _MOST_ELEMENTS and "string" in b.features:
            return string(bytes([b.pick(_CHARACTERS) for _ in range(type.count)]))
        if type.element is I8 or type.count * len(type.element.subtypes or "1") > _MOST_ELEMENTS:
            return null_value(type)
        return aggregate(type, [self.of(type.element) for _ in range(type.count)])
