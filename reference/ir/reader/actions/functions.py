"""Functions: their signatures, and the statements of their bodies."""

from types import EllipsisType
from typing import NamedTuple, TypeAlias

from llconform.reference.ir.model.attribute_table import Place
from llconform.reference.ir.model.attributes import NO_ATTRIBUTES, AttributeList, AttributeSet
from llconform.reference.ir.model.calling_conventions import (
    C_CALLING_CONVENTION,
    CALLING_CONVENTIONS,
)
from llconform.reference.ir.model.constants import BlockAddress
from llconform.reference.ir.model.functions import Function
from llconform.reference.ir.model.globals import UnnamedAddr
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.metadata import MDNode
from llconform.reference.ir.model.types import I8, Type
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.reader.actions.constants import as_constant
from llconform.reference.ir.reader.actions.globals import Properties, Property, apply
from llconform.reference.ir.reader.actions.registry import action, gather, split_ellipsis
from llconform.reference.ir.reader.actions.scalars import choice, unsigned
from llconform.reference.ir.reader.actions.types import function_type
from llconform.reference.ir.reader.errors import require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.scopes.attributes import Attributes
from llconform.reference.ir.reader.scopes.functions import FunctionScope
from llconform.reference.ir.reader.scopes.slots import Key
from llconform.reference.ir.reader.tokens import Name, Number, Token, Word

Signature: TypeAlias = tuple[Key, FunctionScope]


class Parameter(NamedTuple):
    type: Type
    attributes: AttributeSet
    name: Name | None


gather("returning", "addressing")


@action
def convention(reading: Reading, keyword: Word) -> int:
    found = choice(keyword, CALLING_CONVENTIONS, "a calling convention")
    reading.require_version(found.versions, f"'{keyword.value}'", keyword.position)
    return found.number


@action
def numbered_convention(_: Reading, number: Number) -> int:
    """LLVM keeps ten bits of the number."""
    return unsigned(number) % 1024


@action
def vector_length_convention(reading: Reading, length: Number) -> int:
    keyword = f"riscv_vls_cc({unsigned(length)})"
    return convention(reading, Token("CONVENTION", keyword, length.position))


@action
def parameter(reading: Reading, type: Type, attributes: Attributes, name: Name | None) -> Parameter:
    return Parameter(type, reading.attributes.set_of(attributes, Place.PARAMETER), name)


@action
def gc(_: Reading, name: Word) -> Property:
    return Property("gc", name.value or None)


@action
def prefix(_: Reading, value: Value) -> Property:
    return Property("prefix", as_constant(value))


@action
def prologue(_: Reading, value: Value) -> Property:
    return Property("prologue", as_constant(value))


@action
def personality(_: Reading, value: Value) -> Property:
    return Property("personality", as_constant(value))


@action
def properties(_: Reading, *optional: Property | None) -> Properties:
    return [each for each in optional if each is not None]


@action
def signature(
    reading: Reading,
    linking: Properties,
    returning: tuple[int | None, Attributes, Type],
    name: Name,
    written: list[Parameter | EllipsisType] | None,
    addressing: tuple[Token[UnnamedAddr] | None, int | None],
    attributes: Attributes,
    placement: Properties,
    data: Properties,
) -> Signature:
    calling_convention, result_attributes, result = returning
    unnamed_addr, address_space = addressing
    parameters, variadic = split_ellipsis(written)
    types: list[Type | EllipsisType] = [each.type for each in parameters]
    function = Function(
        "",
        function_type(reading, result, types + [...] * variadic),
        calling_convention=calling_convention or C_CALLING_CONVENTION,
        attributes=AttributeList(
            NO_ATTRIBUTES,
            reading.attributes.set_of(result_attributes, Place.RESULT),
            tuple(each.attributes for each in parameters),
        ),
        address_space=(
            reading.layout.program_address_space if address_space is None else address_space
        ),
        typed=reading.typed_pointers,
    )
    function.position = reading.statement
    function.unnamed_addr = unnamed_addr.value if unnamed_addr else None
    key = reading.globals.define(name, function)
    apply(reading, function, [*linking, *placement, *data])
    reading.attributes.give(function, attributes)
    scope = FunctionScope(function, reading.version)
    labels = [each.name for each in parameters]
    if labels and labels[0] is None and reading.version < 18:
        labels = _counted_from_the_first(labels)
    for argument, label in zip(function.arguments, labels, strict=True):
        scope.define(label, argument, label.position if label else reading.statement)
    return key, scope


def _counted_from_the_first(labels: list[Name | None]) -> list[Name | None]:
    """Old versions did not count a bare first parameter when they checked the others' numbers."""
    return [
        Token(label.type, label.value + 1, label.position)
        if label and isinstance(label.value, int)
        else label
        for label in labels
    ]


@action
def declaration(reading: Reading, attachments: Properties | None, signature: Signature) -> None:
    _, scope = signature
    apply(reading, scope.function, attachments or ())


@action
def function_start(
    reading: Reading, signature: Signature, attachments: Properties | None
) -> FunctionScope:
    key, scope = signature
    apply(reading, scope.function, attachments or ())
    address_type = reading.pointer_to(I8, scope.function.address_space)
    for label, (block, position) in reading.globals.expected_blocks.pop(key, {}).items():
        scope.expect_block(label, block, position)
        fits = all(use.type is address_type for use in block.users if isinstance(use, BlockAddress))
        require(fits, f"this address has type '{address_type}'", position)
    reading.function = scope
    reading.statement = reading.lookahead.position
    return scope


@action
def label(reading: Reading, scope: FunctionScope, name: Name) -> FunctionScope:
    scope.start_block(name, name.position)
    reading.statement = reading.lookahead.position
    return scope


@action
def statement(
    reading: Reading,
    scope: FunctionScope,
    name: Name | None,
    instruction: Instruction,
    attachments: dict[str, MDNode] | None,
) -> FunctionScope:
    scope.add_instruction(name, instruction, reading.statement)
    if attachments:
        instruction.attachments = attachments
        reading.metadata.instructions.append(instruction)
    reading.statement = reading.lookahead.position
    return scope


@action
def function_end(reading: Reading, scope: FunctionScope, _: None) -> FunctionScope:
    scope.end_blocks(reading.statement)
    reading.statement = reading.lookahead.position
    return scope


@action
def definition(reading: Reading, scope: FunctionScope) -> None:
    scope.end_blocks(reading.statement)
    scope.require_all_defined()
    reading.function = None
