"""Changing what instructions work on: constants, other values, and new code in between."""

from typing import cast

from llconform.reference.ir.model import (
    Block,
    Call,
    Constant,
    ConstantAggregate,
    ConstantInt,
    FloatType,
    Instruction,
    ModelError,
    PointerType,
    Poison,
    Return,
    Store,
    Undef,
    Value,
    aggregate,
)
from llconform.reference.ir.model.cloning import clone_instruction
from llconform.strategies.mutation import accesses, retyping
from llconform.strategies.mutation.editor import Editor
from llconform.strategies.mutation.operators.table import (
    has_number,
    operator,
    replace_result,
    slots,
)
from llconform.strategies.mutation.splicing import is_portable, roots_of, spliced
from llconform.strategies.peepholes import expressions
from llconform.strategies.peepholes.constants import is_number, lanes_of

operator(10)(retyping.change_widths)
operator(3)(retyping.change_floats)
operator(5)(retyping.change_lanes)


def _is_literal(value: Value) -> bool:
    return not value.has_use_list and is_number(value.type)


def _grown(e: Editor, x: Value, depth: int) -> Value:
    is_pointer = isinstance(x.type, PointerType)
    return accesses.moved(e, x) if is_pointer else expressions.grown(e, x, depth)


def replace_undef(e: Editor) -> None:
    """Old and reduced tests have it where any value would do, and are undefined when they run."""

    def has_undef(value: Value) -> bool:
        is_vector = isinstance(value, ConstantAggregate)
        return any(isinstance(x, Undef) for x in (lanes_of(value) if is_vector else (value,)))

    if not any(has_undef(each) for op in e.instructions() for each in op.operands):
        return
    for slot in slots(e, has_undef):
        type = slot.value.type
        if lanes := lanes_of(slot.value):
            lanes = [Poison(x.type) if isinstance(x, Undef) else x for x in lanes]
            slot.set(aggregate(type, lanes))
        elif isinstance(slot.value, Undef):  # A phi may have had several set at once.
            slot.enter(e)
            slot.set(Poison(type) if type.is_scalable else e.value(type))


@operator(11)
def change_constant(e: Editor) -> None:
    slot = e.one_of(slots(e, _is_literal))
    slot.set(e.constants.near(cast(Constant, slot.value)))


@operator(4)
def change_equal_constants(e: Editor) -> None:
    """So that a rewrite which needs them equal still applies."""
    found = slots(e, _is_literal)
    old = cast(Constant, e.one_of(found).value)
    new = e.constants.near(old)
    for slot in found:
        if slot.value is old:
            slot.set(new)


@operator(2)
def move_constants_together(e: Editor) -> None:
    """All by one step, which keeps their differences, or their ratios."""
    found = slots(e, lambda value: isinstance(value, ConstantInt))
    type = e.one_of(found).value.type
    step, scale = e.choices.pick(
        ((1, 1), (-1, 1), (0, 2), (0, -1), (-1, -1), (1 << (type.primitive_bits - 1), 1))
    )
    for slot in found:
        if isinstance(old := slot.value, ConstantInt) and old.type is type:
            slot.set(ConstantInt(old.type, old.signed * scale + step))


@operator(4)
def make_lane_indefinite(e: Editor) -> None:
    slot = e.one_of(slots(e, lanes_of))
    slot.set(e.constants.with_odd_lane(cast(Constant, slot.value)))


@operator(1)
def make_operand_indefinite(e: Editor) -> None:
    slot = e.one_of(slots(e))
    slot.set(e.constants.indefinite(slot.value.type))


@operator(2)
def use_constant(e: Editor) -> None:
    slot = e.one_of(slots(e, lambda value: value.has_use_list))
    slot.set(e.constants.of(slot.value.type))


@operator(7)
def use_other_value(e: Editor) -> None:
    slot = e.one_of(slots(e))
    slot.enter(e)
    slot.set(e.value(slot.value.type, slot.value))


@operator(2)
def generalise(e: Editor) -> None:
    """A new parameter takes the place of a value, wherever that is used."""
    found = slots(e)
    old = e.one_of(found).value
    new = e.parameter(old.type)
    for slot in found:
        if slot.value is old:
            slot.set(new)


@operator(6)
def wrap_operand(e: Editor) -> None:
    slot = e.one_of(slots(e))
    slot.enter(e)
    slot.set(_grown(e, slot.value, e.choices.pick((0, 0, 2))))


@operator(4)
def compute_argument(e: Editor) -> None:
    """All its uses get an expression, of which analyses know some bits or classes."""
    found = slots(e, lambda value: value in e.function.arguments)
    old = e.one_of(found).value
    e.move_to(cast(Instruction, e.function.entry.first))
    new = _grown(e, old, e.choices.pick((0, 2)))
    for slot in found:
        if slot.value is old:
            slot.set(new)


@operator(5)
def wrap_result(e: Editor) -> None:
    """Its users demand other bits of it, or ask what is known about it."""
    op = e.pick(Instruction, has_number)
    replace_result(e, op, lambda: expressions.grown(e, op))


@operator(2)
def bypass(e: Editor) -> None:
    op = e.pick(Instruction, lambda op: has_number(op) and op.opcode != "phi")
    operand = e.one_of([each for each in op.operands if each.type is op.type])
    replace_result(e, op, lambda: operand)


@operator(4)
def add_use(e: Editor) -> None:
    """A rewrite that changes an instruction in place is wrong for its other users."""
    op = e.pick(Instruction, has_number)
    last = cast(Instruction, cast(Block, op.parent).last)
    result = last.value if isinstance(last, Return) else None
    if result and result.type is op.type and e.choices.chance(0.3):
        e.move_to(last)
        opcode = "fadd" if isinstance(op.type.scalar, FloatType) else "xor"
        last.set_operand(0, e.binary(opcode, result, op))
    else:
        e.move_to(last if e.choices.chance(0.5) else cast(Instruction, op.next))
        e.call(op)


@operator(2)
def remove_statement(e: Editor) -> None:
    """Tests keep many rewrites from applying by an extra use."""
    e.pick(Instruction, lambda op: isinstance(op, Call | Store) and not op.use_count).erase()


@operator(2)
def duplicate(e: Editor) -> None:
    """One user gets a copy with other flags, which value numbering has to reconcile."""
    slot = e.one_of(slots(e, lambda x: is_portable(x) or getattr(x, "opcode", "") == "load"))
    old = cast(Instruction, slot.value)
    if old.use_count < 2:
        raise ModelError("it has no other user")
    slot.enter(e)
    copy = clone_instruction(old, old.operands.copy())
    copy.flags = frozenset(e.choices.subset(sorted(old.flags)))
    slot.set(e.flagged(copy))


@operator(5)
def splice(e: Editor) -> None:
    """An expression of another function computes an operand, or works on a result."""
    root = e.one_of(roots_of(e.one_of(e.donors)))
    slot = e.one_of(slots(e, lambda value: value.type is root.type and value.has_use_list))
    slot.enter(e)
    slot.set(spliced(e, root, slot.value))
