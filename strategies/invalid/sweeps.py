"""One operation or attribute on types that are drawn to be nearly right for it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from llconform.cases.type_features import TYPE_FEATURES
from llconform.cases.verify.fragments import module_text
from llconform.reference.ir.model import I1, IntType, PointerType, Type, VectorType
from llconform.reference.ir.model.attribute_table import ATTRIBUTES, Payload, Place
from llconform.reference.ir.model.opcodes import (
    ATOMIC_OPERATIONS,
    OPCODES,
    Family,
    Ordering,
    opcodes_in,
)
from llconform.reference.ir.printer import print_type
from llconform.strategies.invalid.setting import Setting
from llconform.strategies.types import TypeGenerator

# In these, %a has type {A} and %b has type {B}. {P} points at an {A}.
_OPERATIONS: Final = (
    *("{cast} {A} %a to {B}",) * 6,
    *("{binary} {A} %a, %a",) * 2,
    "fneg {A} %a",
    "icmp ult {A} %a, %a",
    "fcmp ult {A} %a, %a",
    "select {B} %b, {A} %a, {A} %a",
    "select i1 true, {A} %a, {B} %b",
    "select nnan i1 true, {A} %a, {A} %a",
    "extractelement {A} %a, {B} %b",
    "insertelement {A} %a, {B} %b, i32 0",
    "shufflevector {A} %a, {B} %b, <2 x i32> <i32 0, i32 {small}>",
    "extractvalue {A} %a, {small}",
    "insertvalue {A} %a, {B} %b, {small}",
    "getelementptr {A}, {P} null, {B} %b",
    "getelementptr {A}, {P} null, i64 1, i32 {small}",
)
_ACCESSES: Final = (
    "%r = load atomic {volatile} {A}, {P} null {scope} {ordering}, align 8",
    "store atomic {volatile} {A} %a, {P} null {scope} {ordering}, align 8",
    "%r = atomicrmw {volatile} {update} {P} null, {A} %a {scope} {ordering}, align 8",
    "%r = cmpxchg weak {P} null, {A} %a, {A} %a {scope} seq_cst {ordering}, align 8",
    "%r = cmpxchg {volatile} {P} null, {A} %a, {B} %b {ordering} acquire, align 8",
    "%r = alloca {A}, {B} %b",
)
_PAYLOADS: Final = {
    Payload.NONE: "",
    Payload.TYPE: "(i8)",
    Payload.BYTES: "(4)",
    Payload.FLOAT_CLASSES: "(nan)",
    Payload.RANGE: "(i32 0, 4)",
}


def _relative(types: TypeGenerator, type: Type) -> Type:
    """A type that has something in common with `type`."""
    choices, scalar = types.choices, type.scalar
    match choices.below(7):
        case 0:
            return type
        case 1:
            return choices.pick(type.subtypes or [type])
        case 2:
            return type.with_scalar(I1)
        case 3 if isinstance(type, VectorType):
            return types.vector(scalar, scalable=type.scalable and choices.chance(0.5))
        case 4:
            return IntType(max(1, type.primitive_bits + choices.pick((0, 0, 1, -1))))
    return type.with_scalar(types.scalar())


def _opcode_with_flags(setting: Setting, *families: Family) -> str:
    choices, version = setting.choices, setting.version
    opcode = OPCODES[choices.pick(opcodes_in(*families, version=version))]
    flags = [flag for flag, versions in opcode.flags.items() if version in versions]
    return " ".join([opcode.name, *choices.subset(flags, 0.3)])


def _filled(setting: Setting, template: str) -> str:
    choices, version = setting.choices, setting.version
    features = setting.features.intersection(TYPE_FEATURES) - {"named-struct"}
    types = TypeGenerator(choices, features=features, version=version)
    first = types.sized(choices.pick((1, 2, 2, 3)))

    text = template.format(
        A=print_type(first, version),
        P=print_type(PointerType(0, first), version),
        B=print_type(_relative(types, first), version),
        cast=_opcode_with_flags(setting, Family.CAST),
        binary=_opcode_with_flags(setting, Family.INTEGER_BINARY, Family.FLOAT_BINARY),
        update=choices.pick(
            [name for name, known in ATOMIC_OPERATIONS.items() if version in known]
        ),
        ordering=choices.pick((Ordering.MONOTONIC, Ordering.SEQ_CST, *Ordering)),
        volatile=choices.pick(("", "", "volatile")),
        scope=choices.pick(("", "", 'syncscope("singlethread")')),
        small=choices.below(5),
    )
    return module_text(text, version)


def _function_with(setting: Setting, instructions: Sequence[str]) -> str:
    body = f"  {setting.choices.pick(instructions)}\n  ret void\n"
    return _filled(setting, "define void @subject({A} %a, {B} %b) {{\n" + body + "}}\n")


def operation(setting: Setting) -> str:
    return _function_with(setting, [f"%r = {each}" for each in _OPERATIONS])


def access(setting: Setting) -> str:
    # LLVM's parser aborts when it asks for the size of a scalable atomic value.
    return _function_with(
        replace(setting, features=setting.features - {"scalable-vector"}), _ACCESSES
    )


def attributes(setting: Setting) -> str:
    choices = setting.choices
    place = choices.pick((Place.PARAMETER, Place.PARAMETER, Place.RESULT, Place.FUNCTION))
    written_for = place if choices.chance(0.85) else ~place
    known = [
        kind.name + _PAYLOADS[kind.payload]
        for kind in ATTRIBUTES.values()
        if setting.version in kind.versions
        and kind.payload in _PAYLOADS
        and kind.places & written_for
    ]
    chosen = " ".join(choices.pick(known) for _ in choices.repeat(1, 2))
    result, parameter, function = (
        chosen * (place is each) for each in (Place.RESULT, Place.PARAMETER, Place.FUNCTION)
    )
    type = choices.pick(("i8*", "{A}"))
    return _filled(setting, f"declare {result} {{B}} @subject({type} {parameter}) {function}\n")


def ranges(setting: Setting) -> str:
    choices = setting.choices
    bounds = [choices.between(-8, 7) for _ in range(2 * choices.between(1, 3))]
    if choices.chance(0.7):
        bounds[:-1] = sorted(bounds[:-1])
    node = ", ".join(f"i4 {bound}" for bound in bounds)
    return module_text(f"  %r = load i4, i4* null, !range !{{{node}}}\n", setting.version)
