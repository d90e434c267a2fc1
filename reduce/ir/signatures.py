"""Changing the parameters and results of a function and its calls, or of an indirect call."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar, cast

from llconform.cases.shrinking import spans
from llconform.reduce.ir.values import forget
from llconform.reference.ir.model import (
    NO_ATTRIBUTES,
    VOID,
    Argument,
    AttributeList,
    Call,
    CallBase,
    CallBranch,
    Function,
    FunctionType,
    InlineAsm,
    Instruction,
    Invoke,
    PointerType,
    Return,
    Type,
    Value,
    null_value,
)
from llconform.reference.ir.model.instructions.calls import CallOptions

T = TypeVar("T")


def changes(owner: Function | CallBase) -> Iterator[Callable[[Function | CallBase], None]]:
    if isinstance(owner, Function):
        count = len(owner.arguments)
    elif isinstance(owner.callee, Function) and not owner.function_type.vararg:
        return
    else:
        count = owner.argument_count
    if owner.function_type.result is not VOID:
        yield partial(_narrow, range(0), True)
    yield from (partial(_narrow, span, False) for span in spans(count))


def add_parameter(function: Function, type: Type) -> Argument:
    """Its calls are left as they are."""
    old, argument = function.function_type, Argument(type, function, len(function.arguments))
    function.arguments = (*function.arguments, argument)
    function.value_type = FunctionType(old.result, (*old.parameters, type), old.vararg)
    return argument


def become_parameter(instruction: Instruction) -> None:
    argument = add_parameter(cast(Function, instruction.function), instruction.type)
    argument.id = instruction.id  # So that it is given the value that the instruction had.
    instruction.replace_all_uses_with(argument)
    instruction.erase()


def _without(span: range, items: Sequence[T]) -> tuple[T, ...]:
    return (*items[: span.start], *items[span.stop :])


def _narrow(dropped: range, void: bool, owner: Function | CallBase) -> None:
    old, attributes = owner.function_type, owner.attributes
    type = FunctionType(VOID if void else old.result, _without(dropped, old.parameters), old.vararg)
    owner.attributes = AttributeList(
        attributes.function,
        NO_ATTRIBUTES if void else attributes.result,
        _without(dropped, attributes.parameters),
    )
    if isinstance(owner, Function):
        _narrow_function(owner, type, dropped, void)
    else:
        _narrow_call(owner, type, dropped)


def _pointer_like(pointer: Value, type: FunctionType) -> PointerType:
    assert isinstance(pointer.type, PointerType)
    return PointerType(pointer.type.address_space, pointer.type.pointee and type)


def _narrow_function(function: Function, type: FunctionType, dropped: range, void: bool) -> None:
    old = function.function_type
    for argument in function.arguments[dropped.start : dropped.stop]:
        forget(argument)
    function.arguments = _without(dropped, function.arguments)
    for index, argument in enumerate(function.arguments):
        argument.index = index
    function.value_type, function.type = type, _pointer_like(function, type)
    for block in function:
        if void and isinstance(block.last, Return):
            block.last.drop_operands()
    for user in dict.fromkeys(function.users):
        if isinstance(user, CallBase) and user.callee is function and user.function_type is old:
            _narrow(dropped, void, user)


def _narrow_call(old: CallBase, type: FunctionType, dropped: range) -> None:
    callee, arguments = old.callee, _without(dropped, old.arguments)
    if isinstance(callee, InlineAsm):
        callee = _narrow_assembly(callee, type, dropped)
    elif not (isinstance(callee, Function) and callee.function_type is type):
        callee = null_value(_pointer_like(callee, type))
    options = CallOptions(
        calling_convention=old.calling_convention, attributes=old.attributes, bundles=old.bundles
    )
    new: CallBase
    if isinstance(old, Invoke):
        new = Invoke(type, callee, arguments, old.normal, old.unwind, **options)
    elif isinstance(old, CallBranch):
        new = CallBranch(type, callee, arguments, old.default, old.indirect, **options)
    else:
        assert isinstance(old, Call) and old.parent is not None
        new = Call(type, callee, arguments, tail=old.tail, **options)
    assert old.parent is not None
    old.parent.insert(new, old).attachments = old.attachments
    if new.type is old.type:
        new.flags = old.flags
        old.replace_all_uses_with(new)
    forget(old)
    old.erase()


def _narrow_assembly(old: InlineAsm, type: FunctionType, dropped: range) -> InlineAsm:
    constraints = old.constraints.split(",")
    outputs = [each for each in constraints if each.startswith("=") and type.result is not VOID]
    rest = [each for each in constraints if each and not each.startswith("=")]
    text = ",".join([*outputs, *_without(dropped, rest)])
    typed = _pointer_like(old, type).pointee is not None
    return InlineAsm(type, old.text, text, old.flags, typed=typed)
