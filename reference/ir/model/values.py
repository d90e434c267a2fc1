"""Values, their users and their names.

A use is an operand slot: a user and an index. Every value lists its uses, and the order shows in
printed text (`; preds =`). LLVM puts each new use first, so a list runs from the newest use to the
oldest, until `reorder_uses` says otherwise.

A constant that mentions no global and no block is shared by all modules and, as in LLVM 21 and
later, keeps no list.
"""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Final, NamedTuple

from llconform.reference.ir.model.types import Type

if TYPE_CHECKING:
    from llconform.reference.ir.model.metadata import ValueAsMetadata

NO_POSITION: Final = -1
MAX_LOCAL_NAME_BYTES: Final = 1024

new_id: Final = count().__next__


class ModelError(ValueError):
    """A request that has no meaning in LLVM, such as erasing a value that is still used."""


def to_bytes(text: str) -> bytes:
    """The bytes of a name or string of the model."""
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


class Use(NamedTuple):
    user: "User"
    operand_index: int


class Value:
    __slots__ = ("_uses", "_wrappers", "type")
    type: Type
    # An ordered set, oldest first, so that adding and removing take constant time.
    _uses: "dict[tuple[User, int], None] | None"
    _wrappers: "list[ValueAsMetadata] | None"

    def __init__(self, type: Type) -> None:
        self.type = type
        self._uses = {}
        self._wrappers = None

    @property
    def has_use_list(self) -> bool:
        return self._uses is not None

    @property
    def use_count(self) -> int:
        return len(self._uses or ())

    @property
    def uses(self) -> list[Use]:
        """The uses, in LLVM's order. Mentions in metadata and a phi's blocks are not uses."""
        return [Use(*use) for use in reversed(self._uses or {})]

    @property
    def users(self) -> "list[User]":
        """The user of each use, in LLVM's order."""
        return [user for user, _ in reversed(self._uses or {})]

    def reorder_uses(self, indexes: Sequence[int]) -> None:
        """Move the use at each place `i` to place `indexes[i]`, as `uselistorder` does."""
        if not self._uses or sorted(indexes) != list(range(len(self._uses))):
            raise ModelError("the indexes are not a permutation of the value's uses")
        place = dict(zip(reversed(self._uses), indexes, strict=True))
        self._uses = dict.fromkeys(sorted(place, key=place.__getitem__, reverse=True))

    def replace_all_uses_with(self, new: "Value") -> None:
        """Move every use to `new`, first to last, which reverses them. Metadata follows too."""
        if new is self:
            raise ModelError("a value cannot replace itself")
        self.replace_metadata_uses_with(new)
        uses = self._uses or {}
        for user, index in list(reversed(uses)):
            # A constant replaces all of its uses of the value at once.
            if (user, index) in uses:
                user.replace_use(index, new)

    def replace_metadata_uses_with(self, new: "Value") -> None:
        wrappers, self._wrappers = self._wrappers, None
        for wrapper in wrappers or ():
            wrapper.value = new
            new.add_wrapper(wrapper)

    def add_wrapper(self, wrapper: "ValueAsMetadata") -> None:
        """Remember metadata that has to follow this value when it is replaced."""
        if self._wrappers is not None:
            self._wrappers.append(wrapper)
        elif self.has_use_list:
            self._wrappers = [wrapper]


class User(Value):
    """A value with operands, in LLVM's order. Change them only through the methods here."""

    __slots__ = ("operands",)
    operands: list[Value]

    def _init_operands(self, operands: list[Value]) -> None:
        self.operands = operands
        for index, operand in enumerate(operands):
            if operand._uses is not None:
                operand._uses[self, index] = None

    def set_operand(self, index: int, value: Value) -> None:
        """Make this the newest use of `value`, even if the operand was `value` already."""
        index %= len(self.operands)
        old = self.operands[index]
        if old._uses is not None:
            del old._uses[self, index]
        self.operands[index] = value
        if value._uses is not None:
            value._uses[self, index] = None

    def replace_use(self, index: int, value: Value) -> None:
        """One step of `replace_all_uses_with`, which constants do differently."""
        self.set_operand(index, value)

    def replace_uses_of(self, old: Value, new: Value) -> None:
        for index, operand in enumerate(self.operands):
            if operand is old:
                self.set_operand(index, new)

    def _append_operands(self, values: Iterable[Value]) -> None:
        for value in values:
            if value._uses is not None:
                value._uses[self, len(self.operands)] = None
            self.operands.append(value)

    def _truncate_operands(self, count: int) -> None:
        while len(self.operands) > count:
            old = self.operands.pop()
            if old._uses is not None:
                del old._uses[self, len(self.operands)]

    def drop_operands(self) -> None:
        """Stop using anything, before being discarded."""
        self._truncate_operands(0)


class Named(Value):
    """A value that can have a name: an argument, block, instruction or global.

    The empty name means unnamed, and prints as a number. `position` is the offset of the value's
    definition in `Module.source`, or `NO_POSITION`. `id` stays the same through every edit, and is
    shared only with the value's clones. It differs from run to run, so nothing may store it.
    """

    __slots__ = ()
    _name: str
    id: int
    position: int

    @property
    def symbol_table(self) -> "SymbolTable | None":
        """The table that holds this value's name, if the value is attached to one."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        """Rename the value. A name that is taken gets a suffix."""
        if name == self._name:
            return
        table = self.symbol_table
        if table is not None:
            table.remove(self)
            name = table.cut(name)
        self._name = name  # type: ignore[misc]  # The slot is in each subclass.
        if table is not None:
            table.add(self)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name!r}: {self.type}>"


class SymbolTable:
    """The names of a function or module. All collisions draw suffixes from one counter."""

    __slots__ = ("_last_suffix", "_max_bytes", "_separator", "_values")

    def __init__(self, separator: str = "", max_bytes: int | None = None) -> None:
        self._values: dict[str, Named] = {}
        self._last_suffix = 0
        self._separator = separator
        self._max_bytes = max_bytes

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def get(self, name: str) -> Named | None:
        return self._values.get(name)

    def cut(self, name: str) -> str:
        """LLVM cuts a name given to an attached value, not one that a value brings along."""
        if self._max_bytes is None or len(name) * 4 <= self._max_bytes:
            return name
        return from_bytes(to_bytes(name)[: self._max_bytes])

    def add(self, value: Named) -> None:
        """Enter a value's name, made unique."""
        name = base = value._name
        if not name:
            return
        while name in self._values:
            self._last_suffix += 1
            suffixed = f"{base}{self._separator}{self._last_suffix}"
            excess = 0 if self._max_bytes is None else len(to_bytes(suffixed)) - self._max_bytes
            if excess > 0:
                # LLVM shortens the base and moves on to the next suffix.
                base = from_bytes(to_bytes(base)[:-excess])
            else:
                name = suffixed
        value._name = name  # type: ignore[misc]
        self._values[name] = value

    def remove(self, value: Named) -> None:
        if value._name:
            del self._values[value._name]
