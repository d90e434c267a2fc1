"""What must hold of the functions that a pass leaves. A pass's row names those that it has."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final, NamedTuple

from llconform.cases.transforms.passes import PASSES
from llconform.reference.graph import Loop
from llconform.reference.ir import transforms
from llconform.reference.ir.model import Alloca, Block, Function, Load, Store, User
from llconform.reference.ir.transforms import Flow
from llconform.reference.ir.transforms.critical_edges import is_pad
from llconform.reference.ir.transforms.loop_forms import has_dedicated_exits, has_preheader


class Change(NamedTuple):
    """One function, before and after the pass."""

    before: Function
    after: Function


class Postcondition(NamedTuple):
    name: str
    statement: str
    #: Describes each place where it is broken.
    breaches: Callable[[Change], Iterator[str]]


def _label(block: Block) -> str:
    assert block.parent is not None
    return (
        f"%{block.name}"
        if block.name
        else f"the block in position {block.parent.blocks.index(block)}"
    )


def _critical_edges(change: Change) -> Iterator[str]:
    for source, position in transforms.splittable_edges(change.after):
        if not _jumps_by_address(source):
            target = source.successors[position]
            yield f"the edge from {_label(source)} to {_label(target)} is critical"


def _open_loops(change: Change) -> Iterator[str]:
    flow = Flow(change.after)
    for loop in flow.loops:
        if not transforms.is_lcssa(flow, loop):
            yield f"the loop at {_label(flow.header(loop))} is not in LCSSA form"


def _jumps_by_address(block: Block) -> bool:
    return getattr(block.last, "opcode", "") in ("indirectbr", "callbr")


def _can_be_simplified(flow: Flow, loop: Loop) -> bool:
    """No block can be put on an edge that is taken by address, or by an exception."""
    return not any(
        is_pad(block) or any(map(_jumps_by_address, block.predecessors))
        for block in (flow.header(loop), *flow.exit_blocks(loop))
    )


def _loops_without(what: str, has: Callable[[Flow, Loop], bool], change: Change) -> Iterator[str]:
    flow = Flow(change.after)
    for loop in flow.loops:
        if not has(flow, loop) and _can_be_simplified(flow, loop):
            yield f"the loop at {_label(flow.header(loop))} does not have {what}"


def _simplified(name: str, what: str, has: Callable[[Flow, Loop], bool]) -> Postcondition:
    statement = f"every loop has {what}, unless an edge that cannot be split is in the way"
    return Postcondition(name, statement, partial(_loops_without, what, has))


def _irreducible_cycles(change: Change) -> Iterator[str]:
    if not Flow(change.after).forest.is_reducible:
        yield "a cycle can still be entered at more than one block"


def _loops_with_many_exits(change: Change) -> Iterator[str]:
    flow = Flow(change.after)
    for loop in flow.loops:
        if len(exits := flow.exit_blocks(loop)) > 1:
            yield f"the loop at {_label(flow.header(loop))} has {len(exits)} exit blocks"


def _dead_blocks(change: Change) -> Iterator[str]:
    flow = Flow(change.after)
    return (f"{_label(block)} is dead" for block in flow.blocks if not flow.is_live(block))


def _is_plain_access(user: User, slot: Alloca) -> bool:
    if isinstance(user, Store):
        return (
            user.value is not slot and user.value.type is slot.allocated_type and not user.volatile
        )
    return isinstance(user, Load) and user.type is slot.allocated_type and not user.volatile


def _is_variable(slot: Alloca) -> bool:
    is_one_number = slot.allocated_type.primitive_bits and getattr(slot.count, "value", 0) == 1
    return bool(is_one_number) and all(_is_plain_access(user, slot) for user in slot.users)


def _stack_variables(change: Change) -> Iterator[str]:
    for slot in change.after.entry:
        if isinstance(slot, Alloca) and _is_variable(slot):
            yield f"%{slot.name} is only loaded and stored, and is still on the stack"


def _degrees(function: Function) -> list[tuple[int, int]]:
    return sorted((len(block.predecessors), len(block.successors)) for block in function)


def _changed_edges(change: Change) -> Iterator[str]:
    if _degrees(change.before) != _degrees(change.after):
        yield "blocks or edges have come or gone"


POSTCONDITIONS: Final = {
    each.name: each
    for each in (
        Postcondition(
            "splits-edges",
            "no edge is critical, but for those from `indirectbr` or `callbr` or to a pad",
            _critical_edges,
        ),
        Postcondition("closes-loops", "every loop is in LCSSA form", _open_loops),
        _simplified("preheaders", "a preheader", has_preheader),
        _simplified("latches", "one back edge", lambda _, loop: len(loop.latches) == 1),
        _simplified("dedicated-exits", "dedicated exits", has_dedicated_exits),
        Postcondition("is-reducible", "every cycle is a natural loop", _irreducible_cycles),
        Postcondition(
            "unifies-exits", "no loop has more than one exit block", _loops_with_many_exits
        ),
        Postcondition("removes-dead-blocks", "no block is dead", _dead_blocks),
        Postcondition(
            "promotes-variables",
            "the entry block has no `alloca` of a number or vector that is only loaded and stored",
            _stack_variables,
        ),
        Postcondition("keeps-cfg", "no block or edge has come or gone", _changed_edges),
    )
}
#: Those of each default pass, by its name.
OF_PASS: Final = {
    name: tuple(POSTCONDITIONS[each] for each in row.postconditions.split())
    for name, row in PASSES.items()
}
