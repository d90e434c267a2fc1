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
    Linkage,
    Return,
    Type,
    Value,
    null_value,
)
from llconform.strategies.programs import objects
from llconform.strategies.programs.recipes import statement
from llconform.strategies.programs.writer import Place, Writer

counterexample = partial(statement, weight=1, opens_entry=0.22)


def _word(w: Writer) -> Place:
    """A new object that holds a word."""
    slot = objects.stack_slot(w, w.palette.word, "shared")
    objects.store(w, slot, w.value(slot.type))
    return slot


def _callee(w: Writer, name: str, result: Type, parameters: list[Type]) -> Function:
    """Add a function, and go on writing in it."""
    function = w.declared(f"{name}{len(w.module.functions)}", result, parameters)
    function.linkage = w.choices.pick((Linkage.INTERNAL, Linkage.EXTERNAL))
    w.block = function.append(Block())
    return function


@counterexample("aliased-arguments", needs="bait call stack")
def aliased_arguments(w: Writer, _: str) -> Value:
    """Not `noalias`, `readonly` or `memory(none)`: one pointer is passed twice, and written."""
    slot, caller = _word(w), w.block
    function = _callee(w, "aliased", slot.type, [slot.pointer.type] * 2)
    read, written = (slot.at(each) for each in w.choices.shuffled(function.arguments))
    objects.store(w, written, w.binary("add", objects.load(w, read), 1))
    w.emit(Return(objects.load(w, read)))
    w.block = caller
    return w.emit(Call(function.value_type, function, [slot.pointer] * 2))


@counterexample("captured-argument", needs="bait call stack global pointer")
def captured_argument(w: Writer, _: str) -> Value:
    """Not `captures(none)`: the caller writes through a copy that the callee returned or stored."""
    slot, caller = _word(w), w.block
    type, keeps = slot.pointer.type, w.choices.chance(0.6)
    function = _callee(w, "capture", VOID if keeps else type, [type])
    if keeps:
        holder = objects.new_global(w, "kept", null_value(type), Linkage.INTERNAL)
        objects.store(w, holder, function.arguments[0])
    w.emit(Return(None if keeps else function.arguments[0]))
    w.block = caller
    call = w.emit(Call(function.value_type, function, [slot.pointer]))
    objects.store(w, slot.at(objects.load(w, holder) if keeps else call), w.operand(slot.type))
    return objects.load(w, slot)


@counterexample("punned-overwrite", needs="bait stack pointer")
def punned_overwrite(w: Writer, _: str) -> Value:
    """Not `!invariant.load`, nor `!tbaa` by type: a narrower store lies between two loads."""
    slot = _word(w)
    before = objects.load(w, slot)
    objects.store(w, objects.window(w, slot, I16), w.operand(I16))
    return w.binary("sub", objects.load(w, slot), before)


@counterexample("special-floats", needs="bait float")
def special_floats(w: Writer, _: str) -> Value:
    """Not `nsz`, `ninf` or `nnan`: the sign of a zero decides between an infinity and a NaN."""
    type = w.choices.pick((DOUBLE, FLOAT))
    number = w.cast("sitofp", w.value(w.palette.word), type)
    zero = w.binary("fmul", number, 0)
    infinity = w.binary("fdiv", w.number(type, reals.rounded(type, reals.exact(1))), zero)
    return w.binary(w.choices.pick(("fadd", "fsub")), infinity, reals.infinity(type))


@counterexample("volatile-transfer", needs="bait global intrinsic volatile")
def volatile_transfer(w: Writer, _: str) -> None:
    """It must stay, though nothing reads what it wrote."""
    span = ArrayType(I8, w.choices.pick((4, 1, 3, 8, 24)))
    target = objects.new_global(w, "device", null_value(span))
    name = w.choices.pick(("memset", "memcpy", "memmove"))
    if name == "memset":
        objects.fill(w, target, volatile=True)
    else:
        objects.copy(
            w, name, target, objects.new_global(w, "device", null_value(span)), volatile=True
        )
