"""Attribute groups, and the sets that written attributes add up to."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import Final, NamedTuple, TypeAlias, cast

from llconform.reference.ir.model.attribute_table import ATTRIBUTES, Payload, Place
from llconform.reference.ir.model.attributes import NO_ATTRIBUTES, AttributeSet, AttributeValue
from llconform.reference.ir.model.functions import Function
from llconform.reference.ir.model.globals import GlobalVariable
from llconform.reference.ir.model.instructions.calls import CallBase
from llconform.reference.ir.printer.attribute_dialects import in_dialect
from llconform.reference.ir.reader.errors import require

_OLD_MEMORY_KEYWORDS: Final = (
    *("readnone", "readonly", "writeonly"),
    *("argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"),
)
_EMPTY_VSCALE_RANGE: Final = ("vscale_range", (0, 0))  # LLVM takes it for no attribute.


class Form(Enum):
    KEYWORD = auto()
    #: `align=8`, which is how an alignment is written in a group, and only there.
    ASSIGNMENT = auto()
    STRING = auto()
    GROUP_REFERENCE = auto()


class Attribute(NamedTuple):
    form: Form
    name: str
    value: AttributeValue = None


Attributes: TypeAlias = Sequence[Attribute] | None
Owner: TypeAlias = Function | GlobalVariable | CallBase


class AttributeScope:
    def __init__(self, version: int) -> None:
        self._version = version
        self._groups: dict[AttributeValue, AttributeSet] = {}
        self._sets: dict[tuple[object, ...], AttributeSet] = {}
        self._owners: list[tuple[Owner, AttributeSet, tuple[AttributeValue, ...]]] = []

    def set_of(self, attributes: Attributes, place: Place) -> AttributeSet:
        """Without the groups, which only functions, calls and variables can refer to."""
        if not attributes:
            return NO_ATTRIBUTES
        key = (place, *attributes)
        if (found := self._sets.get(key)) is None:
            found = self._sets[key] = self._combine(attributes, place, in_group=False)
        return found

    def give(self, owner: Owner, attributes: Attributes) -> None:
        """The owner gets these when all the groups are known."""
        if attributes:
            groups = tuple(each.value for each in attributes if each.form is Form.GROUP_REFERENCE)
            self._owners.append((owner, self.set_of(attributes, Place.FUNCTION), groups))

    def define_group(self, number: int, attributes: Sequence[Attribute]) -> None:
        """A second definition replaces the first."""
        self._groups[number] = self._combine(attributes, Place.FUNCTION, in_group=True)

    def resolve(self) -> None:
        """As in LLVM, a group that is never defined is empty."""
        merged: dict[tuple[AttributeSet, tuple[AttributeValue, ...]], AttributeSet] = {}
        for owner, own, groups in self._owners:
            if (attributes := merged.get((own, groups))) is None:
                attributes = own
                for number in groups:
                    attributes |= self._groups.get(number, NO_ATTRIBUTES)
                merged[own, groups] = attributes
            if isinstance(owner, GlobalVariable):
                owner.attributes = attributes
                continue
            if isinstance(owner, Function) and "align" in attributes:
                owner.align = cast(int, attributes.keywords["align"])
                attributes = attributes.without("align")
            owner.attributes = replace(owner.attributes, function=attributes)

    def _combine(
        self, attributes: Iterable[Attribute], place: Place, *, in_group: bool
    ) -> AttributeSet:
        keywords, strings = {}, {}
        for form, name, value in attributes:
            if form is Form.STRING:
                strings[name] = str(value)
            elif form is Form.GROUP_REFERENCE:
                allowed = place is Place.FUNCTION and not in_group
                require(allowed, f"the group '#{value}' cannot be referred to here")
            else:
                where = f"{(place.name or '').lower()}s"
                require(
                    self._applies(name, place),
                    f"'{name}' does not apply to {where}",
                    rule="attribute.place",
                )
                if ATTRIBUTES[name].payload is Payload.ALIGNMENT:
                    problem = f"'{name}' takes an '=' in an attribute group, and only there"
                    require((form is Form.ASSIGNMENT) == in_group, problem)
                if (name, value) != _EMPTY_VSCALE_RANGE:
                    keywords[name] = value
        written = AttributeSet(keywords, strings)
        return in_dialect(written, self._version, of_function=place is Place.FUNCTION)

    def _applies(self, name: str, place: Place) -> bool:
        if place is Place.FUNCTION and (name == "align" or name in _OLD_MEMORY_KEYWORDS):
            return True
        return ATTRIBUTES[name].allowed(place, self._version)
