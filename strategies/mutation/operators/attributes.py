"""Attributes and metadata: facts that hold in one place, and that a pass may carry too far."""

from dataclasses import replace
from typing import Final

from llconform.reference.ir.model import (
    I64,
    NO_ATTRIBUTES,
    VOID,
    AttributeList,
    AttributeSet,
    AttributeValue,
    Call,
    Captures,
    ConstantInt,
    FloatType,
    Function,
    IntRange,
    IntType,
    Load,
    MDTuple,
    MemoryEffects,
    ModelError,
    PointerType,
    Type,
    ValueAsMetadata,
)
from llconform.reference.ir.model.attribute_table import ATTRIBUTES, Place
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.mutation.operators.table import operator
from llconform.strategies.peepholes.constants import is_number
from llconform.strategies.peepholes.operations import float_classes

_Options = list[tuple[str, AttributeValue]]
_OF_PARAMETERS: Final[_Options] = [
    *(("noalias", None), ("noalias", None), ("readonly", None), ("writeonly", None)),
    *(("nocapture", None), ("captures", Captures()), ("dead_on_unwind", None)),
    *(("dead_on_return", None), ("nofree", None)),
]
_OF_DEFINITIONS: Final[_Options] = [
    (name, None)
    for name in (
        *("null_pointer_is_valid", "mustprogress", "optsize", "minsize"),
        *("nounwind", "willreturn", "nofree", "nosync", "noinline"),
    )
]
_OF_CALLS: Final[_Options] = [
    *(("nounwind", None), ("willreturn", None), ("readonly", None), ("readnone", None)),
    *(("memory", MemoryEffects.of(each)) for each in (0, 1, 2)),
    *(("memory", MemoryEffects.of(0, argmem=each)) for each in (1, 2, 3)),
]


def _bounds(e: Editor, type: IntType) -> tuple[ConstantInt, ConstantInt]:
    """Mostly such that few values are left out: those that a guard nearby may rule out."""
    bits, sign = type.bits, 1 << (type.bits - 1)
    a, b = e.constants.integer(bits), e.constants.integer(bits)
    usual = ((1, 0), (0, sign), (0, bits), (1, bits + 1), (0, 2), (sign + 1, sign), (0, -1))
    lower, upper = e.choices.pick((*usual, (a, b), (a, b), (a + 1, a), (0, a), (a, sign)))
    if (lower - upper) % (1 << bits) == 0:
        upper += 1
    return ConstantInt(type, lower), ConstantInt(type, upper)


def _of_value(e: Editor, type: Type) -> _Options:
    options: _Options = [("noundef", None)] * (type is not VOID)
    if isinstance(scalar := type.scalar, IntType):
        lower, upper = _bounds(e, scalar)
        options += [("range", IntRange(scalar, lower.signed, upper.signed))] * 3
    elif isinstance(scalar, FloatType):
        options += [("nofpclass", float_classes(e))] * 3
    elif isinstance(type, PointerType):
        size = e.choices.pick((1, 2, 4, 8, 16))
        options += [("nonnull", None), ("align", size), ("dereferenceable", size)]
        options += [("dereferenceable", 16), ("dereferenceable_or_null", size)]
    return options


def _toggled(e: Editor, old: AttributeSet, options: _Options, place: Place) -> AttributeSet:
    name, value = e.one_of(
        [
            (name, value)
            for name, value in options
            if e.version in ATTRIBUTES[name].versions and ATTRIBUTES[name].allowed(place, e.version)
        ]
    )
    if name in old and value is None:
        return old.without(name)
    return old.without(*("readnone", "readonly", "writeonly") * name.endswith(("only", "none"))) | (
        AttributeSet({name: value})
    )


def _with_parameter(e: Editor, old: AttributeList, types: list[Type]) -> AttributeList:
    index = e.one_of(range(len(types)))
    options = _of_value(e, types[index]) + _OF_PARAMETERS * isinstance(types[index], PointerType)
    parameters = [*old.parameters, *[NO_ATTRIBUTES] * (index + 1 - len(old.parameters))]
    parameters[index] = _toggled(e, parameters[index], options, Place.PARAMETER)
    return replace(old, parameters=tuple(parameters))


def _with_result(e: Editor, old: AttributeList, type: Type) -> AttributeList:
    return replace(old, result=_toggled(e, old.result, _of_value(e, type), Place.RESULT))


@operator(5)
def annotate_signature(e: Editor) -> None:
    function, type = e.function, e.function.value_type
    if e.choices.chance(0.25):
        function.attributes = _with_result(e, function.attributes, type.result)
    else:
        function.attributes = _with_parameter(e, function.attributes, [*type.parameters])


@operator(5)
def annotate_call(e: Editor) -> None:
    op = e.pick(Call, lambda op: op.use_count or not all(is_number(x.type) for x in op.arguments))
    is_intrinsic = isinstance(op.callee, Function) and op.callee.is_intrinsic
    if op.type is not VOID and e.choices.chance(0.65):
        op.attributes = _with_result(e, op.attributes, op.type)
    elif is_intrinsic or e.choices.chance(0.5):
        types = [each.type for each in op.arguments]
        if is_intrinsic and any(isinstance(each, PointerType) for each in types):
            raise ModelError("its pointers have attributes of their own")
        op.attributes = _with_parameter(e, op.attributes, types)
    else:
        new = _toggled(e, op.attributes.function, _OF_CALLS, Place.FUNCTION)
        if e.choices.chance(0.5):
            new |= AttributeSet({"nounwind": None, "willreturn": None})
        op.attributes = replace(op.attributes, function=new)


@operator(1)
def annotate_function(e: Editor) -> None:
    old = e.function.attributes
    new = _toggled(e, old.function, _OF_DEFINITIONS, Place.FUNCTION)
    e.function.attributes = replace(old, function=new)


@operator(4)
def annotate_load(e: Editor) -> None:
    op = e.pick(Load)
    options: list[tuple[str, tuple[ConstantInt, ...]]] = [("noundef", ()), ("invariant.load", ())]
    if isinstance(op.type, IntType):
        options += [("range", _bounds(e, op.type))] * 3
    elif isinstance(op.type, PointerType):
        size = (ConstantInt(I64, e.choices.pick((2, 4, 8, 16))),)
        options += [("nonnull", ()), ("nonnull", ()), ("align", size), ("dereferenceable", size)]
    for kind, operands in e.choices.several(options, 1, 2):
        op.attachments[kind] = MDTuple(map(ValueAsMetadata, operands))
