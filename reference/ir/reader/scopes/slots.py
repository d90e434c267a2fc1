"""What local and global values share: numbering, and a type fixed by the first mention."""

from typing import Final, Generic, TypeAlias, TypeVar

from llconform.reference.ir.model.types import Type
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.reader.errors import InvalidError
from llconform.reference.ir.reader.tokens import Name

#: A name, or the number of an unnamed value.
Key: TypeAlias = str | int
V = TypeVar("V", bound=Value)

_GAPS_SINCE: Final = {"%": 18, "@": 19}


class Numbering:
    """Unnamed values are numbered in order of definition. Later versions allow gaps."""

    def __init__(self, sigil: str, version: int) -> None:
        self._sigil = sigil
        self._allows_gaps = version >= _GAPS_SINCE[sigil]
        self.next = 0

    def key(self, name: Name | None) -> Key:
        """Under which a value that is being defined is known."""
        if name is not None:
            key = name.value
            if isinstance(key, str):
                if key:
                    return key
            elif key < self.next or (key > self.next and not self._allows_gaps):
                least = f"'{self._sigil}{self.next}'{' or more' * self._allows_gaps}"
                raise InvalidError(
                    f"this value must be numbered {least}", name.position, rule="name.numbering"
                )
            else:
                self.next = key
        self.next += 1
        return self.next - 1


class ValueScope(Generic[V]):
    """`values` has a stand-in for each key in `undefined`, which says where it was first used."""

    def __init__(self, sigil: str, version: int) -> None:
        self._sigil = sigil
        self.numbering = Numbering(sigil, version)
        self.values: dict[Key, V] = {}
        self.undefined: dict[Key, int] = {}

    def _stand_in(self, name: Name, type: Type) -> V:
        raise NotImplementedError

    def get(self, name: Name, type: Type) -> V:
        value = self.values.get(name.value)
        if value is None:
            value = self.values[name.value] = self._stand_in(name, type)
            self.undefined[name.value] = name.position
        elif value.type is not type:
            raise self._mismatch(name.value, value.type, type, name.position)
        return value

    def _bind(self, key: Key, value: V, position: int) -> V | None:
        """Define a key, and return the stand-in that it had."""
        earlier = self.values.get(key)
        if earlier is not None:
            if key not in self.undefined:
                raise InvalidError(
                    f"'{self._sigil}{key}' is already defined", position, rule="name.defined-once"
                )
            first_use = self.undefined.pop(key)
            if earlier.type is not value.type:
                raise self._mismatch(key, value.type, earlier.type, first_use)
        self.values[key] = value
        return earlier

    def _mismatch(self, key: Key, actual: Type, expected: Type, position: int) -> InvalidError:
        message = f"'{self._sigil}{key}' has type '{actual}', but is used as '{expected}'"
        return InvalidError(message, position, rule="name.type")

    def require_all_defined(self) -> None:
        for key, position in self.undefined.items():
            raise InvalidError(
                f"use of undefined value '{self._sigil}{key}'", position, rule="name.defined"
            )
