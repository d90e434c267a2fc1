"""`call`, `invoke` and `callbr`, and inline assembly, which they alone can use."""

from types import EllipsisType
from typing import NamedTuple, TypeAlias

from llconform.reference.ir.model.attribute_table import Place
from llconform.reference.ir.model.attributes import NO_ATTRIBUTES, AttributeList, AttributeSet
from llconform.reference.ir.model.blocks import Block
from llconform.reference.ir.model.calling_conventions import C_CALLING_CONVENTION
from llconform.reference.ir.model.constants import InlineAsm
from llconform.reference.ir.model.instructions import calls
from llconform.reference.ir.model.instructions.base import Instruction
from llconform.reference.ir.model.metadata import MetadataAsValue
from llconform.reference.ir.model.opcodes import INLINE_ASM_FLAGS, TailKind
from llconform.reference.ir.model.types import LABEL, METADATA, FunctionType, Type
from llconform.reference.ir.model.values import Value
from llconform.reference.ir.model.versions import since
from llconform.reference.ir.reader.actions.constants import Untyped, as_block, operand
from llconform.reference.ir.reader.actions.registry import action, gather, split_ellipsis
from llconform.reference.ir.reader.actions.scalars import flags_of
from llconform.reference.ir.reader.actions.types import function_type
from llconform.reference.ir.reader.asm_constraints import require_matching_constraints
from llconform.reference.ir.reader.errors import InvalidError, require
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.scopes.attributes import Attributes
from llconform.reference.ir.reader.tokens import Token, Word

Argument: TypeAlias = tuple[Value, AttributeSet]


class AsmText(NamedTuple):
    text: str
    constraints: str
    flags: frozenset[str]

    def __call__(self, _: Type) -> Value:
        raise InvalidError("inline assembly can only be called")


class CallSite(NamedTuple):
    function_type: FunctionType
    callee: Value
    arguments: list[Value]
    options: calls.CallOptions
    attributes: Attributes
    forwards_varargs: bool
    names_address_space: bool


gather("callee")


@action
def inline_asm(_: Reading, words: list[Word] | None, text: Word, constraints: Word) -> AsmText:
    flags = [word.value for word in words or ()]
    in_order = [flag for flag in INLINE_ASM_FLAGS if flag in flags]
    require(flags == in_order, f"the flags of 'asm' are, in order: {' '.join(INLINE_ASM_FLAGS)}")
    return AsmText(text.value, constraints.value, frozenset(flags))


@action
def argument(reading: Reading, type: Type, attributes: Attributes, written: Untyped) -> Argument:
    if type is METADATA:
        raise InvalidError("expected metadata after 'metadata'")
    if type is LABEL and reading.version >= 21:
        raise InvalidError("an argument cannot be a label")
    return operand(reading, type, written), reading.attributes.set_of(attributes, Place.PARAMETER)


@action
def metadata_argument(_: Reading, value: Value) -> Argument:
    return value, NO_ATTRIBUTES


def require_real_metadata(inputs: list[Value] | None) -> None:
    """Where metadata may stand, the word `metadata` is no type: `metadata undef` is refused."""
    for value in inputs or ():
        if value.type is METADATA and not isinstance(value, MetadataAsValue):
            raise InvalidError("expected metadata after 'metadata'")


@action
def bundle(reading: Reading, tag: Word, inputs: list[Value] | None) -> calls.OperandBundle:
    if reading.version >= 20:
        require_real_metadata(inputs)
    elif any(isinstance(value, MetadataAsValue) for value in inputs or ()):
        reading.require_version(since(20), "metadata in an operand bundle", tag.position)
    return calls.OperandBundle(tag.value, inputs or ())


@action
def call_site(
    reading: Reading,
    head: tuple[int | None, Attributes, int | None, Type, Untyped],
    written: list[Argument | EllipsisType] | None,
    attributes: Attributes,
    bundles: list[calls.OperandBundle] | None,
) -> CallSite:
    convention, result_attributes, address_space, type, target = head
    pairs, forwards_varargs = split_ellipsis(written)
    arguments = [value for value, _ in pairs]
    if not isinstance(type, FunctionType):  # The arguments imply the rest of the type.
        type = function_type(reading, type, [value.type for value in arguments])
    callee: Value
    if isinstance(target, AsmText):
        require_matching_constraints(target.constraints, type, reading.version)
        callee = InlineAsm(type, *target, typed=reading.typed_pointers)
    else:
        space = reading.layout.program_address_space if address_space is None else address_space
        callee = operand(reading, reading.pointer_to(type, space), target)
    options: calls.CallOptions = {
        "calling_convention": convention or C_CALLING_CONVENTION,
        "attributes": AttributeList(
            NO_ATTRIBUTES,
            reading.attributes.set_of(result_attributes, Place.RESULT),
            tuple([each for _, each in pairs]),
        ),
        "bundles": bundles or (),
    }
    return CallSite(
        type, callee, arguments, options, attributes, forwards_varargs, address_space is not None
    )


def _finish(
    reading: Reading, call: calls.CallBase, site: CallSite, must: bool = False
) -> Instruction:
    assert reading.function
    if site.forwards_varargs != (must and reading.function.function.function_type.vararg):
        raise InvalidError("'...' ends a musttail call in a variadic function, and no other call")
    reading.attributes.give(call, site.attributes)
    return call


@action
def call(
    reading: Reading, keyword: Token[TailKind] | None, words: list[Word] | None, site: CallSite
) -> Instruction:
    tail, flags = keyword.value if keyword else None, flags_of(reading, "call", words)
    call = calls.Call(*site[:3], tail=tail, flags=flags, **site.options)
    return _finish(reading, call, site, must=tail is TailKind.MUSTTAIL)


@action
def invoke(reading: Reading, site: CallSite, normal: Value, unwind: Value) -> Instruction:
    call = calls.Invoke(*site[:3], as_block(normal), as_block(unwind), **site.options)
    return _finish(reading, call, site)


@action
def callbr(reading: Reading, site: CallSite, default: Value, indirect: list[Block]) -> Instruction:
    require(not site.names_address_space, "'callbr' takes no address space")
    call = calls.CallBranch(*site[:3], as_block(default), indirect, **site.options)
    return _finish(reading, call, site)
