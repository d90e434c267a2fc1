"""`call`: of a defined function, an intrinsic, the C library, or a function outside the module."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Final

from llconform.reference.ir.execution.activation import activate, checked_result, copied_by_value
from llconform.reference.ir.execution.attributes import effects
from llconform.reference.ir.execution.attributes.values import apply_attributes, apply_metadata
from llconform.reference.ir.execution.c_functions import (
    is_library_function,
    known_attributes,
    library_rule,
)
from llconform.reference.ir.execution.fast_math import under_flags
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.memory import Life, Storage
from llconform.reference.ir.execution.on_demand import rule_on_demand
from llconform.reference.ir.execution.opcodes.constants import is_interposable
from llconform.reference.ir.execution.outside.calls import call_library, call_outside
from llconform.reference.ir.execution.rules import require_defined, rule
from llconform.reference.ir.execution.stops import Declined, Undecided, UndefinedBehaviour, Unwind
from llconform.reference.ir.execution.values import (
    POISON,
    Datum,
    Pointer,
    Scalar,
    Unknown,
    UnknownKind,
    computed_kind,
    filled,
    known_and_mask,
    mapped,
    scalars,
)
from llconform.reference.ir.model import (
    EMPTY_ATTRIBUTE_LIST,
    VOID,
    CallBase,
    Function,
    InlineAsm,
    Linkage,
    Type,
    ValueAsMetadata,
)

_TYPE_SUFFIXES: Final = re.compile(r"(\.((nx)?v\d+)?(i\d+|b?f\d+|ppcf128|p\d+.*))+$")
#: Bundles that only describe the call.
_HARMLESS_BUNDLES: Final = frozenset({"funclet", "kcfi", "convergencectrl", "cfguardtarget"})


@lru_cache(maxsize=1024)
def intrinsic_name(name: str) -> str:
    """`llvm.smax` for `llvm.smax.v4i32`."""
    return _TYPE_SUFFIXES.sub("", name)


@rule("call")
def call(frame: Frame, op: CallBase, *operands: Datum) -> Datum:
    """Run the callee. Undefined unless it is a function with the call's calling convention."""
    if isinstance(op.callee, InlineAsm):
        return _assembly(op.callee)
    machine, callee = frame.machine, _callee(frame, op, operands[-1])
    declared = callee.attributes if isinstance(callee, Function) else EMPTY_ATTRIBUTE_LIST
    arguments, copies = list(operands[: op.argument_count]), []
    for index in range(len(arguments)) if op.attributes.parameters or declared.parameters else ():
        type, given = op.operands[index].type, op.attributes.parameter(index)
        arguments[index] = apply_attributes(frame, given, type, arguments[index])
        if "byval" in (both := declared.parameter(index) | given):
            copy = arguments[index] = copied_by_value(frame, op, both, type, arguments[index])
            copies.append(copy.allocation)

    name = f"the call to @{callee.name if isinstance(callee, Function) else callee}"
    scope = effects.enter(machine, name, op.attributes, arguments, (frame, op))
    try:
        result = _dispatch(frame, op, callee, arguments)
    except Unwind:
        effects.leave(machine, scope, (), unwinds=True)
        raise
    finally:
        for allocation in copies:
            allocation.life = Life.FREED
    result = checked_result(machine, name, op.attributes, arguments, result)
    result = effects.leave(machine, scope, result)
    if op.flags:
        result = _under_flags(frame, op, arguments, result)
    result = apply_attributes(frame, op.attributes.result, op.type, result)
    return apply_metadata(frame, op.attachments, op.type, result) if op.attachments else result


def _callee(frame: Frame, op: CallBase, address: Datum) -> Function | str:
    """The function at an address, or a name for one that the outside has passed in."""
    if not isinstance(address, Pointer):
        require_defined(address, "the callee")
        if address == 0 and not frame.null_is_valid(op.callee.type):
            raise UndefinedBehaviour("a call through a null pointer")
        raise Undecided("the callee is no known function")
    allocation = address.allocation
    callee = allocation.code
    if "callees" in op.attachments:
        listed = (each for each in op.attachments["callees"].children())
        if all(isinstance(each, ValueAsMetadata) and each.value is not callee for each in listed):
            raise UndefinedBehaviour("the callee is none of those in !callees")
    if allocation.storage is Storage.OUTSIDE and allocation.shared and not address.offset:
        return f"({allocation.name})"
    if not isinstance(callee, Function) or address.offset:
        raise Undecided("the callee is no known function")
    if callee.value_type.erased is not op.function_type.erased:
        raise Undecided(f"@{callee.name} is called with another type")
    if callee.calling_convention != op.calling_convention:
        if callee.is_declaration or is_interposable(callee):
            raise Undecided(f"@{callee.name} is declared with another calling convention")
        raise UndefinedBehaviour(f"@{callee.name} is called with another calling convention")
    return callee


def _assembly(assembly: InlineAsm) -> Datum:
    if assembly.text.strip() or assembly.function_type.result is not VOID:
        raise Undecided("inline assembly cannot be executed")
    return ()


def _under_flags(frame: Frame, op: CallBase, arguments: Sequence[Datum], result: Datum) -> Datum:
    """`nnan` and `ninf` speak of the arguments too. An intrinsic has seen to that, lane by lane."""
    restrict = partial(under_flags, op.flags)
    result = mapped(op.type, result, restrict)
    if not getattr(op.callee, "is_intrinsic", False):
        for operand, value in zip(op.operands, arguments, strict=False):
            pairs = zip(scalars(value), scalars(mapped(operand.type, value, restrict)), strict=True)
            changed = [new for old, new in pairs if new is not old]
            if POISON in changed:
                return filled(op.type, lambda _: POISON, frame.layout.vscale)
            if computed_kind(changed) is UnknownKind.POISON:
                result = mapped(op.type, result, _perhaps_poison)
    return result


def _perhaps_poison(type: Type, value: Scalar) -> Scalar:
    return (
        Unknown(*known_and_mask(value), UnknownKind.POISON)
        if isinstance(value, int | Unknown)
        else value
    )


def _dispatch(frame: Frame, op: CallBase, callee: Function | str, arguments: list[Datum]) -> Datum:
    if isinstance(callee, Function) and callee.is_intrinsic:
        name = intrinsic_name(callee.name)
        meaning = frame.machine.rules.get(name) or rule_on_demand(name)
        if meaning is None:
            raise Undecided(f"@{callee.name} is not modelled")
        return meaning(frame, op, *arguments)
    if len(op.operands) > op.argument_count + 1:
        for bundle in op.bundles:
            if bundle.tag not in _HARMLESS_BUNDLES:
                raise Undecided(f'the operand bundle "{bundle.tag}" is not modelled')
    if isinstance(callee, str):
        return call_outside(frame, op, callee, [op.attributes], arguments)
    if callee.is_declaration or is_interposable(callee):
        return _declared(frame, op, callee, arguments)
    if not callee.linkage.is_local and is_library_function(callee):
        frame.machine.dispute(f"passes may take @{callee.name} for the library's function")
        frame.machine.trace.redefined = callee.name
    if callee.linkage is Linkage.AVAILABLE_EXTERNALLY:
        frame.machine.dispute(f"passes may leave only a declaration of @{callee.name}")
    count = len(callee.arguments)
    extra = [(op.operands[index].type, arguments[index]) for index in range(count, len(arguments))]
    return activate(frame.machine, callee, arguments[:count], extra)


def _declared(frame: Frame, op: CallBase, callee: Function, arguments: list[Datum]) -> Datum:
    machine, name, declared = frame.machine, f"@{callee.name}", known_attributes(callee)
    both = declared.function | op.attributes.function
    if "returns_twice" in both:
        raise Undecided(f"{name} returns twice")
    if any(kind == "callback" for kind, _ in callee.attachments):
        machine.dispute(f"{name} is said to call back, and to pass its arguments on")
    if "vector-function-abi-variant" in both.strings:
        machine.dispute(f"{name} is said to mean the same as a function of vectors")
    arguments = [
        apply_attributes(frame, declared.parameter(index), op.operands[index].type, each)
        for index, each in enumerate(arguments)
    ]
    perform: Callable[..., Datum] = call_outside
    is_builtin = "builtin" in both or "nobuiltin" not in both
    if is_builtin and (meaning := library_rule(frame, callee)):
        with suppress(Declined):
            return apply_attributes(frame, declared.result, op.type, meaning(frame, op, *arguments))
    if "allockind" in both or (is_library_function(callee) and "noreturn" not in both):
        perform, scope = call_library, None
    else:
        if is_library_function(callee):
            machine.dispute(f"{name} is noreturn, and passes give it the library's attributes")
        scope = effects.enter(machine, name, declared, arguments)
    try:
        result = perform(frame, op, callee.name, [op.attributes, declared], arguments)
    except Unwind:
        effects.leave(machine, scope, (), unwinds=True)
        raise
    result = checked_result(machine, name, declared, arguments, result)
    result = effects.leave(machine, scope, result)
    return apply_attributes(frame, declared.result, op.type, result)
