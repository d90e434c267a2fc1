"""Calls to the module's own functions, and to the one outside it."""

from llconform.reference.ir.model import (
    I1,
    I64,
    Block,
    Call,
    CondBranch,
    Function,
    FunctionType,
    Linkage,
    PointerType,
    Return,
    Value,
)
from llconform.strategies.programs import memory
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.statements import statement


@statement("observe", 30, "external-call")
def observe(b: ProgramBuilder, _: str) -> Value | None:
    callee, argument = b.external(), b.value(b.pick(b.types.integers))
    call = b.emit(Call(callee.value_type, callee, [b.resized(argument, I64)]))
    return call if b.chance(0.3) else None


@statement("call", 40, "call")
def call(b: ProgramBuilder, _: str) -> Value | None:
    """A pointer parameter gets a word on the stack, which the caller reads afterwards."""
    if not b.callees:
        return None
    function = b.pick(b.callees)
    arguments, slot = [], None
    for type in function.value_type.parameters:
        if isinstance(type, PointerType):
            slot = memory.stack_slot(b, b.types.word, "passed")
            memory.store(b, slot, b.value(slot.type))
            b.locations.append(slot)
            arguments.append(slot.pointer)
        else:
            arguments.append(b.operand(type))
    twins = [
        each
        for each in b.callees
        if (each.value_type, each.attributes) == (function.value_type, function.attributes)
    ]
    callee: Value = function
    if len(twins) > 1 and b.uses("pointer", 0.6):
        callee = b.select(b.value(I1), *twins[:2])
    result = b.emit(Call(function.value_type, callee, arguments, attributes=function.attributes))
    return b.binary("add", result, memory.load(b, slot)) if slot else result


@statement("recursion", 10, "call")
def recursion(b: ProgramBuilder, _: str) -> Value:
    word = b.types.word
    function = b.module.get("recur")
    if not isinstance(function, Function):
        function = _define_recursion(b, b.add_function("recur", FunctionType(word, [word, word])))
    return b.emit(Call(function.value_type, function, [b.below(word, 4), b.value(word)]))


def _define_recursion(b: ProgramBuilder, function: Function) -> Function:
    """Each call keeps a value, in a register or on its stack, across the next one."""
    caller, (depth, seed) = b.block, function.arguments
    function.linkage = Linkage.INTERNAL
    b.block, deeper, done = (function.append(Block()) for _ in range(3))
    b.emit(CondBranch(b.icmp("eq", depth, 0), done, deeper))
    done.append(Return(seed))
    b.block = deeper
    kept = b.binary("mul", seed, b.pick((3, 5, 7)))
    slot = memory.stack_slot(b, kept.type, "kept") if b.uses("stack", 0.7) else None
    if slot:
        memory.store(b, slot, kept)
    arguments = [b.binary("add", depth, -1), b.binary("xor", kept, depth)]
    inner = b.emit(Call(function.value_type, function, arguments))
    b.emit(Return(b.binary("sub", inner, memory.load(b, slot) if slot else kept)))
    b.block = caller
    return function
