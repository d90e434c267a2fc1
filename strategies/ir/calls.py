"""Calls of functions, pointers, inline assembly and intrinsics."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from llconform.reference.ir.model import (
    I8,
    I32,
    VOID,
    Block,
    BlockAddress,
    Call,
    CallBranch,
    DSOLocalEquivalent,
    FloatType,
    FunctionType,
    InlineAsm,
    Instruction,
    IntType,
    OperandBundle,
    Type,
    Value,
)
from llconform.reference.ir.model.instructions.calls import CallOptions
from llconform.reference.ir.model.opcodes import INLINE_ASM_FLAGS, TailKind
from llconform.strategies.ir.builder import ModuleBuilder
from llconform.strategies.ir.intrinsics import declare_intrinsic
from llconform.strategies.ir.naming import free_text
from llconform.strategies.ir.operations import fast_math

_ASSEMBLY: Final = ("", "nop", "mov $1, $0", "a\n\tb", '.ascii "x;"', "${0:k} \\ %eax")
_CLOBBERS: Final = ("~{memory}", "~{dirflag}")
_BUNDLE_TAGS: Final = ("tag", "deopt", "gc-transition")
#: Intrinsics whose operands and result have one type, and how many operands that is.
_INTRINSICS: Final[dict[type[Type], tuple[tuple[str, int], ...]]] = {
    IntType: (("ctpop", 1), ("smax", 2), ("umin", 2), ("fshl", 3), ("sadd.sat", 2)),
    FloatType: (("fabs", 1), ("sqrt", 1), ("copysign", 2), ("fma", 3)),
}


class CallParts(NamedTuple):
    signature: FunctionType
    callee: Value
    arguments: list[Value]
    options: CallOptions


def call_parts(b: ModuleBuilder, funclet: Value | None = None) -> CallParts:
    """For a `call` or an `invoke`."""
    function = b.pick(b.callees)
    signature = function.function_type
    callee: Value = function
    if function is b.function and b.uses("dso_local_equivalent", 0.1):
        callee = DSOLocalEquivalent(function)
    elif "pointer" in b.features and b.chance(0.15):
        callee = b.value(function.type)
    arguments = [b.value(type) for type in signature.parameters]
    if signature.vararg:
        arguments += [b.any_value() for _ in b.choices.repeat(0, 3)]
    attributes = b.attributes.of_signature(signature, is_call=True)
    options = CallOptions(calling_convention=function.calling_convention, attributes=attributes)
    if "operand-bundle" in b.features:
        options["bundles"] = _bundles(b, funclet)
    return CallParts(signature, callee, arguments, options)


def _bundles(b: ModuleBuilder, funclet: Value | None) -> list[OperandBundle]:
    tags = []
    if b.uses("operand-bundle", 0.3):
        tags = b.choices.subset((*_BUNDLE_TAGS, free_text(b)), 0.4)
    bundles = [OperandBundle(tag, [b.any_value() for _ in b.choices.repeat(0, 2)]) for tag in tags]
    return bundles if funclet is None else [OperandBundle("funclet", [funclet]), *bundles]


def call(b: ModuleBuilder) -> Instruction:
    signature, callee, arguments, options = call_parts(b)
    tail = b.pick((TailKind.TAIL, TailKind.NOTAIL)) if b.uses("tail-call", 0.3) else None
    flags = fast_math(b, "call", signature.result)
    return Call(signature, callee, arguments, tail=tail, flags=flags, **options)


def _assembly(
    b: ModuleBuilder, result: Type, inputs: Sequence[Value], labels: Sequence[str]
) -> InlineAsm:
    constraints = [
        *["=r"] * (result is not VOID),
        *(b.pick(("r", "i", "{ax}", "rm")) for _ in inputs[: len(inputs) - labels.count("X")]),
        *labels,
        *b.choices.subset(_CLOBBERS, 0.3),
    ]
    flags = frozenset(b.choices.subset(INLINE_ASM_FLAGS[: 3 if labels else 4], 0.3))
    signature = FunctionType(result, [value.type for value in inputs])
    text = b.pick(_ASSEMBLY)
    return InlineAsm(signature, text, ",".join(constraints), flags, typed=b.typed)


def _assembly_operands(b: ModuleBuilder) -> tuple[Type, list[Value]]:
    inputs = [b.value(b.pick(b.types.integers)) for _ in b.choices.repeat(0, 2)]
    return b.pick((VOID, I32)), inputs


def inline_asm(b: ModuleBuilder) -> Instruction:
    result, inputs = _assembly_operands(b)
    assembly = _assembly(b, result, inputs, [])
    return Call(assembly.function_type, assembly, inputs)


def callbr(b: ModuleBuilder, targets: list[Block]) -> CallBranch:
    """The targets must differ from each other."""
    result, inputs = _assembly_operands(b)
    default, *indirect = targets
    # Before LLVM 15, each indirect target was also an argument.
    passes_addresses = b.version < 15
    if passes_addresses:
        inputs += [BlockAddress(block, b.pointer_type(I8)) for block in indirect]
    labels = ["X" if passes_addresses else "!i"] * len(indirect)
    assembly = _assembly(b, result, inputs, labels)
    assembly.flags -= {"unwind"}
    return CallBranch(assembly.function_type, assembly, inputs, default, indirect)


def intrinsic(b: ModuleBuilder) -> Instruction:
    types = b.types
    type = b.pick(types.like_floats if types.floats and b.chance(0.4) else types.like_integers)
    name, count = b.pick(_INTRINSICS[type.scalar.__class__])
    function = declare_intrinsic(b, name, FunctionType(type, [type] * count), type)
    arguments = [b.value(type) for _ in range(count)]
    return Call(function.function_type, function, arguments, flags=fast_math(b, "call", type))
