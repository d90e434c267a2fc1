"""`invoke`, and the pads that it unwinds to.

Pads are not in the graph that a function is written from. They hang off the invoking block, and may
stand in for its second edge, which leaves every dominator of the graph a dominator.
"""

from typing import Final

from llconform.reference.ir.model import (
    I8,
    I32,
    TOKEN,
    ArrayType,
    Block,
    Branch,
    CatchReturn,
    CatchSwitch,
    CleanupReturn,
    Constant,
    ConstantNull,
    FuncletPad,
    FunctionType,
    Invoke,
    LandingPad,
    Resume,
    StructType,
    Type,
    Unreachable,
    Value,
    aggregate,
)
from llconform.strategies.ir.builder import ModuleBuilder
from llconform.strategies.ir.calls import call_parts

#: The instructions of a landing pad's block, or of a cleanup; a handler takes one more.
LEAST_ROOM: Final = 2
_NO_PAD: Final = ConstantNull(TOKEN)


def invoke(b: ModuleBuilder, targets: list[Block]) -> None:
    """End the block with an edge to each target. This takes more than `LEAST_ROOM`."""
    normal, rejoin = targets[0], targets[1] if len(targets) > 1 else None
    function = b.function
    if function.personality is None:
        uses_funclets = b.uses("funclet", 0.5)
        name = "__CxxFrameHandler3" if uses_funclets else "__gxx_personality_v0"
        type = FunctionType(I32, vararg="vararg" in b.features)
        function.personality = b.declared(name, type)
    pad = _invoke(b, normal)
    if function.personality is b.module.get("__gxx_personality_v0"):
        _landing_pad(b, pad, rejoin)
    else:
        _funclet(b, pad, _NO_PAD, rejoin)


def _invoke(b: ModuleBuilder, normal: Block, funclet: Value | None = None) -> Block:
    """Gives the block that it unwinds to."""
    pad = b.new_block(b.block.next)
    signature, callee, arguments, options = call_parts(b, funclet)
    b.add(Invoke(signature, callee, arguments, normal, pad, **options))
    return pad


def _landing_pad(b: ModuleBuilder, block: Block, rejoin: Block | None) -> None:
    b.afford(LEAST_ROOM)
    b.enter(block, b.scope)
    pointer = b.pointer_type(I8)
    clauses = [
        _filter(b, pointer) if b.uses("array", 0.3) else b.constant(pointer)
        for _ in b.choices.repeat(0, 2)
    ]
    type = StructType([pointer, I32]) if "struct" in b.features else I32
    pad = b.add(LandingPad(type, clauses, cleanup=not clauses or b.chance(0.4)))
    b.add(Resume(pad) if rejoin is None else Branch(rejoin))


def _filter(b: ModuleBuilder, pointer: Type) -> Constant:
    types = [b.constant(pointer) for _ in b.choices.repeat(1, 2)]
    array = aggregate(ArrayType(pointer, len(types)), types)
    return array if array.operands else ConstantNull(array.type)


def _funclet(b: ModuleBuilder, block: Block, parent: Value, rejoin: Block | None) -> None:
    """A cleanup or a dispatch, and whatever that leads to."""
    b.enter(block, b.scope)
    b.spare -= LEAST_ROOM
    is_cleanup = rejoin is None and not (b.spare and b.uses("unreachable", 0.3))
    b.spare -= not is_cleanup
    outer_scope = b.scope.copy()
    # The edges out of a funclet must agree, so only an outermost one unwinds to another.
    unwinds = parent is _NO_PAD and b.spare >= LEAST_ROOM and b.chance(0.3)
    unwind = b.new_block(block.next) if unwinds else None
    b.spare -= LEAST_ROOM * unwinds
    if is_cleanup:
        pad = _pad(b, "cleanuppad", parent, may_nest=not unwinds)
        b.add(CleanupReturn(pad, unwind))
    else:
        _dispatch(b, parent, unwind, rejoin)
    if unwind is not None:
        b.spare += LEAST_ROOM
        b.scope = outer_scope
        _funclet(b, unwind, parent, None)


def _dispatch(b: ModuleBuilder, parent: Value, unwind: Block | None, rejoin: Block | None) -> None:
    count = 1 + (b.chance(0.3) and b.afford(2))
    handlers = [b.new_block(b.block.next) for _ in range(count)]
    scope = b.scope
    dispatch = b.add(CatchSwitch(parent, handlers, unwind))
    for handler in handlers:
        b.enter(handler, scope)
        pad = _pad(b, "catchpad", dispatch, may_nest=unwind is None)
        b.add(CatchReturn(pad, rejoin) if rejoin else Unreachable())


def _pad(b: ModuleBuilder, opcode: str, parent: Value, *, may_nest: bool) -> FuncletPad:
    """Start a funclet. It may invoke something, and then goes on in a new block."""
    arguments = [b.any_value() for _ in b.choices.repeat(0, 2)]
    pad = b.add(FuncletPad(opcode, parent, arguments))
    if may_nest and b.spare > LEAST_ROOM and b.uses("operand-bundle", 0.3):
        b.afford(1)
        scope, rest = b.scope, b.new_block(b.block.next)
        _funclet(b, _invoke(b, rest, pad), pad, None)
        b.enter(rest, scope)
    return pad
