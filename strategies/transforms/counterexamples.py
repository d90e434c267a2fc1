"""Statements of which an attribute, a kind of metadata or a fast-math flag would be false.

Any pass may add those, so many programs begin with one, where every input runs it.
"""

from functools import partial

from llconform.reference.ir.execution import reals
from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    I8,
    I16,
    VOID,
    ArrayType,
    Block,
    Call,
    Function,
    FunctionType,
    Linkage,
    Return,
    Type,
    Value,
    null_value,
)
from llconform.strategies.programs import memory
from llconform.strategies.programs.builder import Location, ProgramBuilder
from llconform.strategies.programs.statements import statement

counterexample = partial(statement, weight=1, opens_entry=0.22)


def _word(b: ProgramBuilder) -> Location:
    """A new object that holds a word."""
    slot = memory.stack_slot(b, b.types.word, "shared")
    memory.store(b, slot, b.value(slot.type))
    return slot


def _callee(b: ProgramBuilder, name: str, result: Type, parameters: list[Type]) -> Function:
    """Add a function, and go on writing in it."""
    function = b.add_function(f"{name}{len(b.module.functions)}", FunctionType(result, parameters))
    function.linkage = b.pick((Linkage.INTERNAL, Linkage.EXTERNAL))
    b.block = function.append(Block())
    return function


@counterexample("aliased-arguments", needs="trigger call stack")
def aliased_arguments(b: ProgramBuilder, _: str) -> Value:
    """Not `noalias`, `readonly` or `memory(none)`: one pointer is passed twice, and written."""
    slot, caller = _word(b), b.block
    function = _callee(b, "aliased", slot.type, [slot.pointer.type] * 2)
    read, written = (slot.at(each) for each in b.choices.shuffled(function.arguments))
    memory.store(b, written, b.binary("add", memory.load(b, read), 1))
    b.emit(Return(memory.load(b, read)))
    b.block = caller
    return b.emit(Call(function.value_type, function, [slot.pointer] * 2))


@counterexample("captured-argument", needs="trigger call stack global pointer")
def captured_argument(b: ProgramBuilder, _: str) -> Value:
    """Not `captures(none)`: the caller writes through a copy that the callee returned or stored."""
    slot, caller = _word(b), b.block
    type, keeps = slot.pointer.type, b.chance(0.6)
    function = _callee(b, "capture", VOID if keeps else type, [type])
    if keeps:
        holder = memory.new_global(b, "kept", null_value(type), Linkage.INTERNAL)
        memory.store(b, holder, function.arguments[0])
    b.emit(Return(None if keeps else function.arguments[0]))
    b.block = caller
    call = b.emit(Call(function.value_type, function, [slot.pointer]))
    memory.store(b, slot.at(memory.load(b, holder) if keeps else call), b.operand(slot.type))
    return memory.load(b, slot)


@counterexample("punned-overwrite", needs="trigger stack pointer")
def punned_overwrite(b: ProgramBuilder, _: str) -> Value:
    """Not `!invariant.load`, nor `!tbaa` by type: a narrower store lies between two loads."""
    slot = _word(b)
    before = memory.load(b, slot)
    memory.store(b, memory.window(b, slot, I16), b.operand(I16))
    return b.binary("sub", memory.load(b, slot), before)


@counterexample("special-floats", needs="trigger float")
def special_floats(b: ProgramBuilder, _: str) -> Value:
    """Not `nsz`, `ninf` or `nnan`: the sign of a zero decides between an infinity and a NaN."""
    type = b.pick((DOUBLE, FLOAT))
    number = b.cast("sitofp", b.value(b.types.word), type)
    zero = b.binary("fmul", number, 0)
    infinity = b.binary("fdiv", b.number(type, reals.rounded(type, reals.exact(1))), zero)
    return b.binary(b.pick(("fadd", "fsub")), infinity, reals.infinity(type))


@counterexample("volatile-transfer", needs="trigger global intrinsic volatile")
def volatile_transfer(b: ProgramBuilder, _: str) -> None:
    """It must stay, though nothing reads what it wrote."""
    span = ArrayType(I8, b.pick((4, 1, 3, 8, 24)))
    target = memory.new_global(b, "device", null_value(span))
    name = b.pick(("memset", "memcpy", "memmove"))
    if name == "memset":
        memory.fill(b, target, volatile=True)
    else:
        memory.copy(
            b, name, target, memory.new_global(b, "device", null_value(span)), volatile=True
        )
