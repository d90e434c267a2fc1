"""Taking edges and blocks out of a function."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import cast

from llconform.reduce.ir.values import (
    forget,
    remove_blocks,
    remove_entry,
    remove_instruction,
)
from llconform.reference.graph import reachable, reverse_postorder
from llconform.reference.ir.model import (
    FALSE,
    VOID,
    Block,
    Branch,
    Call,
    CatchSwitch,
    CleanupReturn,
    CondBranch,
    Function,
    FunctionType,
    IndirectBranch,
    Instruction,
    Invoke,
    Return,
    Switch,
    Terminator,
    Unreachable,
    Value,
    null_value,
)


def _successors(blocks: list[Block]) -> list[list[int]]:
    number = {block: position for position, block in enumerate(blocks)}
    return [[number[successor] for successor in block.successors] for block in blocks]


def dead_blocks(function: Function, sparing: Collection[int] = ()) -> list[Block]:
    """Those that neither the entry nor a block with one of the ids in `sparing` leads to."""
    blocks = function.blocks
    roots = [position for position, it in enumerate(blocks) if not position or it.id in sparing]
    live = reachable(_successors(blocks), roots)
    return [block for position, block in enumerate(blocks) if position not in live]


def _exit(function: Function) -> Return:
    result = function.function_type.result
    return Return(None if result is VOID else null_value(result))


def function_changes(function: Function) -> Iterator[Callable[[Function], None]]:
    if function.first is not function.last:
        if dead_blocks(function):
            yield _remove_dead_blocks
        yield _flatten


def _remove_dead_blocks(function: Function) -> None:
    remove_blocks(dead_blocks(function))


def _flatten(function: Function) -> None:
    """Put every instruction that needs no control flow in the entry block."""
    blocks = function.blocks
    ordered = [blocks[position] for position in reverse_postorder(_successors(blocks))]
    entry = function.entry
    for block in (*ordered[1:], *dead_blocks(function)):
        for each in block:
            if not (each.is_terminator or each.is_exception_pad or each.opcode == "phi"):
                each.move_to(entry, entry.last)
    assert entry.terminator is not None
    replace_terminator(entry.terminator, _exit(function))
    remove_blocks(blocks[1:])
    function.personality = None


def replace_terminator(old: Terminator, new: Terminator) -> None:
    """The new terminator has no edge that the old one lacks."""
    block = old.parent
    assert block is not None
    for successor in (Counter(old.successors) - Counter(new.successors)).elements():
        remove_entry(successor, block)
    new.attachments, new.debug_records = old.attachments, old.debug_records
    remove_instruction(old)
    block.append(new)


def return_after(op: Instruction, value: Value) -> None:
    """The function's other returns give zero."""
    block, function = cast(Block, op.parent), cast(Function, op.function)
    function.value_type = FunctionType(value.type, function.function_type.parameters)
    for other in function:
        if other is not block and isinstance(other.last, Return):
            replace_terminator(other.last, _exit(function))
    replace_terminator(cast(Terminator, block.last), exit := Return(value))
    while exit.previous and exit.previous is not op and exit.previous.opcode != "phi":
        remove_instruction(exit.previous)


def _simpler_terminators(old: Terminator) -> Iterator[Callable[[Terminator], Terminator]]:
    if not isinstance(old, Return):
        yield lambda old: _exit(old.function) if old.function else Unreachable()
    count = len(old.successors)
    if not isinstance(old, Branch):
        for index in range(count):
            yield partial(_branch, index)
    if count > 1 and not isinstance(old, CondBranch):
        yield from (partial(_two_way_branch, first) for first in range(count - 1))
    if isinstance(old, Switch | IndirectBranch | CatchSwitch | CleanupReturn):
        for index in range(isinstance(old, Switch), count):
            yield partial(_without_edge, index)


def _branch(index: int, old: Terminator) -> Terminator:
    if isinstance(old, Invoke) and old.parent is not None:
        call = Call(
            old.function_type,
            old.callee,
            old.arguments,
            calling_convention=old.calling_convention,
            attributes=old.attributes,
            bundles=old.bundles,
        )
        old.replace_all_uses_with(old.parent.insert(call, old))
    return Branch(old.successors[index])


def _two_way_branch(first: int, old: Terminator) -> Terminator:
    return CondBranch(FALSE, *old.successors[first : first + 2])


def take_edge(index: int, terminator: Terminator) -> None:
    replace_terminator(terminator, _branch(index, terminator))


def _without_edge(index: int, old: Terminator) -> Terminator:
    if isinstance(old, Switch):
        return Switch(old.condition, old.default, old.cases[: index - 1] + old.cases[index:])
    lost = old.successors[index]
    if isinstance(old, CleanupReturn):
        return CleanupReturn(old.pad)
    if isinstance(old, CatchSwitch):
        handlers = [handler for handler in old.handlers if handler is not lost]
        new = CatchSwitch(old.parent_pad, handlers, None if old.unwind is lost else old.unwind)
        old.replace_all_uses_with(new)
        return new
    return IndirectBranch(old.operands[0], old.successors[:index] + old.successors[index + 1 :])


def terminator_changes(terminator: Terminator) -> Iterator[Callable[[Terminator], None]]:
    """Each with the blocks that this leaves dead, and then without them."""

    def change(make: Callable[[Terminator], Terminator], prune: bool, old: Terminator) -> None:
        function = old.function
        assert function is not None
        dead_before = set(dead_blocks(function))
        replace_terminator(old, make(old))
        if prune and not dead_before.issuperset(dead_blocks(function)):
            _remove_dead_blocks(function)

    for prune in (True, False) if terminator.successors else (False,):
        yield from (partial(change, make, prune) for make in _simpler_terminators(terminator))


def block_changes(block: Block) -> Iterator[Callable[[Block], None]]:
    predecessors = block.predecessors
    if block.previous is None:
        if len(block.successors) == 1 and len(block.successors[0].predecessors) == 1:
            yield _hand_over_entry
    elif set(predecessors) <= {block}:
        yield lambda block: remove_blocks([block])
        yield _remove_with_followers
        yield _become_entry
    if predecessors:
        for index, successor in enumerate(block.successors):
            if successor is not block:
                yield partial(_bypass, index)


def _remove_with_followers(block: Block) -> None:
    """Remove a dead block, and the dead blocks that it leads to."""
    assert block.parent is not None
    blocks, dead = block.parent.blocks, set(dead_blocks(block.parent))
    followers = reachable(_successors(blocks), [blocks.index(block)])
    remove_blocks([blocks[position] for position in sorted(followers) if blocks[position] in dead])


def _become_entry(block: Block) -> None:
    assert block.parent is not None
    block.move_before(block.parent.entry)
    _remove_dead_blocks(block.parent)


def _hand_over_entry(entry: Block) -> None:
    entry.successors[0].move_before(entry)
    remove_blocks([entry])


def can_merge(block: Block) -> bool:
    predecessors = block.predecessors
    is_only_way = len(predecessors) == 1 and isinstance(predecessors[0].last, Branch)
    return is_only_way and predecessors[0] is not block and block.previous is not None


def merge_into_predecessor(block: Block) -> None:
    if not can_merge(block):  # Earlier merges have closed a dead cycle.
        return
    (predecessor,) = block.predecessors
    assert predecessor.last is not None
    predecessor.last.erase()
    for phi in list(block.phis):
        phi.replace_all_uses_with(phi.operands[0])
        phi.erase()
    for successor in block.successors:
        for phi in successor.phis:
            phi.blocks = [predecessor if each is block else each for each in phi.blocks]
    for instruction in block:
        instruction.move_to(predecessor)
    forget(block)
    block.remove_from_parent()


def _bypass(index: int, block: Block) -> None:
    """Send the edges into the block to one of its successors."""
    target = block.successors[index]
    for user, operand in block.uses:
        if isinstance(user, Terminator) and user.parent not in (block, None):
            for phi in target.phis:
                source = user.parent if user.parent in phi.blocks else block
                phi.add_incoming(phi.value_for(source), user.parent)
            user.set_operand(operand, target)
    remove_blocks([block])
