"""Named types, and how deeply types nest."""

from collections.abc import Sequence
from typing import Final, NamedTuple, TypeVar

from llconform.reference.ir.model.types import (
    ArrayType,
    NamedStructType,
    PointerType,
    StructType,
    Type,
)
from llconform.reference.ir.reader.errors import InvalidError, UnsupportedError, require
from llconform.reference.ir.reader.limits import MAX_NESTING, MAX_TYPE_PARTS, refuse_past
from llconform.reference.ir.reader.scopes.slots import Key
from llconform.reference.ir.reader.tokens import Name

TypeT = TypeVar("TypeT", bound=Type)

_RECURSION_REJECTED_SINCE: Final = 20
_NESTING: Final = "types within each other"


class _Extent(NamedTuple):
    depth: int
    #: How many types are mentioned when it is printed.
    parts: int


_LEAF: Final = _Extent(0, 1)


class TypeScope:
    def __init__(self, version: int) -> None:
        self._version = version
        self._types: dict[Key, Type] = {}
        self._undefined: dict[Key, int] = {}
        self._extents: dict[Type, _Extent] = {}

    def get(self, name: Name) -> Type:
        """A type that is not defined yet has to be a struct."""
        key = name.value
        if key not in self._types:
            self._types[key] = NamedStructType(key if isinstance(key, str) else "")
            self._undefined[key] = name.position
        return self._types[key]

    def nested(self, type: TypeT) -> TypeT:
        """Let a type that has others in it pass, unless there are too many or they go too deep."""
        if type not in self._extents:
            # Nothing follows a pointer into a named struct.
            is_leaf = isinstance(type, PointerType) and isinstance(type.pointee, NamedStructType)
            inner = [self._extents.get(each, _LEAF) for each in (() if is_leaf else type.subtypes)]
            depth = 1 + max((each.depth for each in inner), default=0)
            parts = 1 + sum(each.parts for each in inner)
            refuse_past(MAX_NESTING, depth, _NESTING)
            refuse_past(MAX_TYPE_PARTS, parts, "parts in a type, when its aliases are written out")
            self._extents[type] = _Extent(depth, parts)
        return type

    def define_struct(self, name: Name, body: StructType | None) -> None:
        was_mentioned = name.value in self._types
        struct = self.get(name)
        require(
            name.value in self._undefined,
            f"the type '%{name.value}' is already defined",
            rule="name.defined-once",
        )
        del self._undefined[name.value]
        assert isinstance(struct, NamedStructType)
        if body is not None:
            if was_mentioned:
                self._refuse_recursion(struct, body.elements)
            struct.set_body(body.elements, body.packed)
            self._extents[struct] = self._extents[body]._replace(parts=1)

    def define_alias(self, name: Name, type: Type) -> None:
        """Old text gives names to types that are not structs. They leave no trace."""
        require(name.value not in self._undefined, "only a struct is used before its definition")
        require(
            name.value not in self._types,
            f"the type '%{name.value}' is already defined",
            rule="name.defined-once",
        )
        if not isinstance(type, NamedStructType):  # LLVM reads that, and defines nothing.
            self._types[name.value] = type

    def _refuse_recursion(self, struct: NamedStructType, elements: Sequence[Type]) -> None:
        seen: set[Type] = set()
        level, depth = set(elements), 0
        while level:
            if struct in level:
                rejected = self._version >= _RECURSION_REJECTED_SINCE
                error = InvalidError if rejected else UnsupportedError
                raise error(f"the type '{struct}' contains itself")
            refuse_past(MAX_NESTING, depth := depth + 1, _NESTING)
            seen |= level
            containers = [type for type in level if isinstance(type, (ArrayType, StructType))]
            level = {inner for type in containers for inner in type.subtypes} - seen

    def require_all_defined(self) -> None:
        for key, position in self._undefined.items():
            raise InvalidError(f"use of undefined type '%{key}'", position, rule="name.defined")
