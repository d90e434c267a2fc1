"""Attributes, one by one. `AttributeScope` makes sets of them."""

from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Final, TypeAlias

from llconform.reference.ir.model import attribute_table as table
from llconform.reference.ir.model.attributes import (
    AttributeValue,
    Captures,
    IntRange,
    MemoryEffects,
)
from llconform.reference.ir.model.constants import ConstantInt
from llconform.reference.ir.model.types import I64, IntType, Type
from llconform.reference.ir.model.versions import since
from llconform.reference.ir.reader.actions.registry import action, gather
from llconform.reference.ir.reader.actions.scalars import as_word, choice, power_of_two, unsigned
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.scopes.attributes import Attribute, Form
from llconform.reference.ir.reader.tokens import Name, Number, Token, Word

#: `location: word`, or only the word.
LocatedWord: TypeAlias = tuple[Name | None, Word]

_ACCESSES: Final = {name: access for access, name in enumerate(table.MEMORY_ACCESSES)}
_LOCATIONS: Final = {name: each for name, each in table.MEMORY_LOCATIONS.items() if name != "other"}

gather("located_word", "byte_range")


def _keyword(reading: Reading, name: str, value: AttributeValue = None) -> Attribute:
    """Attributes that LLVM has dropped are still read, and upgraded."""
    first = table.ATTRIBUTES[name].versions.first
    if reading.version < first:
        reading.require_version(since(first), f"the attribute '{name}'")
    return Attribute(Form.KEYWORD, name, value)


@action
def attribute_group(reading: Reading, number: Number, attributes: list[Attribute]) -> None:
    reading.attributes.define_group(number.value, attributes)


@action
def group_reference(_: Reading, number: Number) -> Attribute:
    return Attribute(Form.GROUP_REFERENCE, "", number.value)


@action
def string_attribute(_: Reading, key: Word, value: Word | None) -> Attribute:
    return Attribute(Form.STRING, key.value, value.value if value else "")


@action
def plain_attribute(reading: Reading, name: Word) -> Attribute:
    if name.value == "nocapture" and reading.version not in table.ATTRIBUTES["nocapture"].versions:
        return _keyword(reading, "captures", Captures())
    return _keyword(reading, name.value)


@action
def type_attribute(reading: Reading, name: Word, type: Type) -> Attribute:
    return _keyword(reading, name.value, type)


@action
def bytes_attribute(reading: Reading, name: Word, size: Number) -> Attribute:
    require(size.value, f"'{name.value}' needs at least one byte", size.position)
    return _keyword(reading, name.value, unsigned(size, 64))


@action
def align_attribute(reading: Reading, number: Number) -> Attribute:
    return _keyword(reading, "align", power_of_two(reading, number))


@action
def stack_attribute(reading: Reading, number: Number) -> Attribute:
    unsigned(number)
    return _keyword(reading, "alignstack", power_of_two(reading, number))


@action
def grouped_align_attribute(reading: Reading, number: Number) -> Attribute:
    return align_attribute(reading, number)._replace(form=Form.ASSIGNMENT)


@action
def grouped_stack_attribute(reading: Reading, number: Number) -> Attribute:
    return stack_attribute(reading, number)._replace(form=Form.ASSIGNMENT)


@action
def alloc_kind_attribute(reading: Reading, text: Word) -> Attribute:
    words = [Token(text.type, name, text.position) for name in text.value.split(",")]
    kinds = [choice(word, table.ALLOC_KINDS, "a kind of allocation") for word in words]
    return _keyword(reading, "allockind", reduce(or_, kinds))


@action
def alloc_size_attribute(reading: Reading, size: Number, count: Number | None) -> Attribute:
    indices = unsigned(size), unsigned(count) if count else None
    require(indices[0] != indices[1], "'allocsize' names one parameter twice", size.position)
    return _keyword(reading, "allocsize", indices)


@action
def spaced_label(_: Reading, word: Word, colon: Word) -> Word:
    return word


@action
def captures_attribute(reading: Reading, words: list[LocatedWord]) -> Attribute:
    sections: list[list[Word]] = [[]]
    for location, word in words:
        if location is not None:
            require(as_word(location).value == "ret", "expected 'ret'", location.position)
            require(len(sections) == 1, "repeated 'ret'", location.position)
            sections.append([])
        sections[-1].append(word)
    return _keyword(reading, "captures", Captures(_captured(sections[0]), _captured(sections[-1])))


def _captured(words: list[Word]) -> int:
    if [word.value for word in words] == ["none"]:
        return 0
    components = table.CAPTURE_COMPONENTS
    return reduce(or_, (choice(word, components, "a component to capture") for word in words), 0)


@action
def memory_attribute(reading: Reading, words: list[LocatedWord]) -> Attribute:
    default = 0
    by_location: dict[str, int] = {}
    for label, word in words:
        access = choice(word, _ACCESSES, "a kind of memory access")
        if label is None:
            require(not by_location, "the default access must come first", word.position)
            default = access
        else:
            location = as_word(label)
            versions = choice(location, _LOCATIONS, "a memory location")
            reading.require_version(versions, f"'{location.value}'", location.position)
            by_location[location.value] = access
    return _keyword(reading, "memory", MemoryEffects.of(default, **by_location))


@action
def float_class_attribute(reading: Reading, written: Number | list[Word]) -> Attribute:
    classes = table.FLOAT_CLASSES
    if isinstance(written, list):
        mask = reduce(or_, (choice(word, classes, "a floating-point class") for word in written))
    else:
        mask = written.value
        require(0 < mask <= classes["all"], "invalid mask for 'nofpclass'", written.position)
    return _keyword(reading, "nofpclass", mask)


def _bound(type: IntType, number: Number) -> int:
    magnitude = ~number.value << 1 if number.value < 0 else number.value
    require(magnitude.bit_length() <= type.bits, f"this does not fit in {type}", number.position)
    return ConstantInt(type, number.value).signed


@action
def range_attribute(reading: Reading, type: Type, lower: Number, upper: Number) -> Attribute:
    if not isinstance(type, IntType):
        raise InvalidError("a range must have an integer type", lower.position)
    bounds = IntRange(type, _bound(type, lower), _bound(type, upper))
    is_empty = bounds.lower == bounds.upper == 0 and reading.version >= 20
    require(bounds.lower != bounds.upper or is_empty, "a range cannot be full", lower.position)
    return _keyword(reading, "range", bounds)


@action
def initializes_attribute(reading: Reading, written: list[tuple[Number, Number]]) -> Attribute:
    ranges = tuple((_bound(I64, lower), _bound(I64, upper)) for lower, upper in written)
    bounds = [bound for pair in ranges for bound in pair]
    ascending = all(left < right for left, right in pairwise(bounds))
    require(ascending, "the ranges of 'initializes' must be in order, apart and not empty")
    return _keyword(reading, "initializes", ranges)


@action
def unwind_table_attribute(reading: Reading, kind: Word | None) -> Attribute:
    if kind is not None:
        reading.require_version(since(15), "a kind of 'uwtable'", kind.position)
        require(kind.value in ("sync", "async"), "expected 'sync' or 'async'", kind.position)
    return _keyword(reading, "uwtable", kind.value if kind else "async")


@action
def vscale_attribute(reading: Reading, least: Number, most: Number | None) -> Attribute:
    return _keyword(reading, "vscale_range", (unsigned(least), unsigned(most or least)))
