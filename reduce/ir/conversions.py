"""Doing the same by plainer means: a buffer for a variable, a branch for a switch, and no call.

One defect shows among many kinds of memory and control flow. Converted to the plainest of each, its
cases have one signature.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Final, TypeGuard, cast

from llconform.cases.exec.values import AnyInput, Buffer
from llconform.cases.transforms import Transformation
from llconform.reduce.ir import control_flow, signatures, values
from llconform.reduce.ir.complexity import LARGE
from llconform.reduce.ir.edits import Draft, Original
from llconform.reduce.ir.extracts import Drafts
from llconform.reduce.ir.inputs import rearranged
from llconform.reference.ir import model as ir
from llconform.reference.ir.execution import POISON
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model.cloning import clone_instruction

_LARGEST_BUFFER: Final = 4096
_TRANSFERS: Final = ("llvm.memset.", "llvm.memcpy.", "llvm.memmove.")


def buffers_for_objects(original: Original) -> Drafts:
    """A global variable or a stack object becomes an argument's object."""
    entry, module = original.entry, original.module
    if not entry or entry.use_count or original.input is None or original.case.size() > LARGE:
        return
    layout = DataLayout.parse(module.data_layout, original.version)
    objects: list[ir.GlobalVariable | ir.Alloca] = [*module.variables]
    objects += (op for op in entry.entry if isinstance(op, ir.Alloca))
    for each in objects:
        type = each.allocated_type if isinstance(each, ir.Alloca) else each.value_type
        if not (_is_local(each, entry) and type.is_sized and not type.is_scalable):
            continue
        size = layout.alloc_size(type) * getattr(getattr(each, "count", None), "value", 1)
        if size <= _LARGEST_BUFFER:
            for data in (bytes(size), bytes(place % 255 + 1 for place in range(size))):
                buffer = Buffer(data.hex(), each.align or layout.abi_alignment(type))
                yield partial(_as_buffer, original, each, buffer)


def _is_address(user: ir.User) -> TypeGuard[ir.ConstantExpr]:
    return isinstance(user, ir.ConstantExpr) and user.opcode == "getelementptr"


def _is_local(value: ir.Value, function: ir.Function) -> bool:
    return all(
        _is_local(user, function) and index == 0
        if _is_address(user)
        else getattr(user, "function", None) is function
        for user, index in value.uses
    )


def _give_way(old: ir.Value, new: ir.Value, start: ir.Instruction | None) -> None:
    """Constant addresses within the old object become instructions, before `start`."""
    assert start is not None and start.parent is not None
    for user in filter(_is_address, old.users):
        type, indices = cast(ir.Type, user.source_type), user.operands[1:]
        address = start.parent.insert(ir.GetElementPtr(type, new, indices, flags=user.flags), start)
        _give_way(user, address, start)
        user.discard()
    old.replace_all_uses_with(new)


def _as_buffer(original: Original, old: ir.Named, buffer: Buffer) -> Draft:
    module = original.module.clone()
    entry, copy = cast(ir.Function, module.get(original.case.entries[0])), module.values_by_id()
    sources = [*range(len(entry.arguments)), buffer]
    _give_way(copy[old.id], signatures.add_parameter(entry, old.type), entry.entry.first)
    if isinstance(object := copy[old.id], ir.GlobalValue):
        values.remove_globals([object])
    else:
        values.remove_instruction(cast(ir.Instruction, object))
    return Draft(original.printed(module), rearranged(cast(AnyInput, original.input), sources))


def arguments_for_poison(original: Original) -> Drafts:
    """How poison is made is often no part of a pass's fault. Only the kit runs such a case."""
    entry = original.entry
    if entry and not entry.use_count and isinstance(original.case, Transformation):
        for op in entry.instructions() if original.case.size() <= LARGE else ():
            samples = original.observations.samples.get(op.id)
            if samples and op.use_count and all(each.result is POISON for each in samples):
                yield partial(_as_poison, original, op)


def _as_poison(original: Original, op: ir.Instruction) -> Draft:
    text = original.with_parts([op], lambda it: signatures.become_parameter(it[0]), sweep=True).text
    sources = [*range(len(cast(ir.Function, original.entry).arguments)), "poison"]
    return Draft(text, rearranged(cast(AnyInput, original.input), sources))


def other_entries(original: Original) -> Drafts:
    """In a module that is not run, any function can take the entry's place."""
    if original.entry and original.input is None:
        for function in original.module.functions:
            if function is not original.entry and not function.is_declaration:
                yield partial(original.with_parts, [original.entry, function], _replace_entry)


def _replace_entry(functions: list[ir.Function]) -> None:
    old, new = functions
    values.remove_globals([old])
    new.name, new.linkage = old.name, old.linkage


def block_conversions(block: ir.Block) -> Iterator[Callable[[ir.Block], None]]:
    if block.previous and not block.predecessors:
        yield _make_reachable
    if isinstance(block.last, ir.Switch) and len(block.last.cases) == 1:
        yield _switch_to_branch


def _make_reachable(block: ir.Block) -> None:
    """It is still never run."""
    function = cast(ir.Function, block.parent)
    entry = function.entry
    function.insert(ir.Block(), entry).append(ir.CondBranch(ir.TRUE, entry, block))


def _switch_to_branch(block: ir.Block) -> None:
    switch = cast(ir.Switch, block.last)
    ((value, target),) = switch.cases
    test = block.insert(ir.Compare("icmp", "eq", switch.condition, value), switch)
    control_flow.replace_terminator(switch, ir.CondBranch(test, target, switch.default))


def instruction_conversions(op: ir.Instruction) -> Iterator[Callable[[Any], None]]:
    if isinstance(op, ir.Call) and isinstance(callee := op.callee, ir.Function):
        is_one_block = callee.first is callee.last and callee is not op.function
        if callee.name.startswith(_TRANSFERS):
            yield from (partial(_transfer_to_store, type) for type in (ir.I8, ir.I32, ir.I64))
        elif is_one_block and callee.first and callee.function_type is op.function_type:
            yield _inline
    elif isinstance(op, ir.Store) and op.function and not op.function.use_count:
        yield _store_to_return
    elif isinstance(op, ir.Load) and op.function:
        stores = (each for each in op.function.instructions() if isinstance(each, ir.Store))
        for position, store in enumerate(stores):
            if store.pointer is op.pointer and store.value.type is op.type:
                yield partial(_forward, position)


def _inline(call: ir.Call) -> None:
    callee, block = cast(ir.Function, call.callee), cast(ir.Block, call.parent)
    copies: dict[ir.Value, ir.Value] = dict(zip(callee.arguments, call.arguments, strict=False))
    for op in callee.entry:
        operands = [copies.get(each, each) for each in op.operands]
        if not op.is_terminator:
            copies[op] = block.insert(clone_instruction(op, operands), call)
        elif isinstance(op, ir.Return) and operands:
            call.replace_all_uses_with(operands[0])
    values.remove_instruction(call)
    if not callee.use_count:
        values.remove_globals([callee])


def _transfer_to_store(type: ir.Type, call: ir.Call) -> None:
    block, (target, value, *_) = cast(ir.Block, call.parent), call.arguments
    if isinstance(value.type, ir.PointerType):
        value = block.insert(ir.Load(type, value, align=1), call)
    block.insert(ir.Store(value, target, align=1), call)
    call.erase()


def _store_to_return(store: ir.Store) -> None:
    control_flow.return_after(store, store.value)
    store.erase()


def _forward(position: int, load: ir.Load) -> None:
    """Its users get the value of one of its function's stores."""
    instructions = cast(ir.Function, load.function).instructions()
    stored = [each for each in instructions if isinstance(each, ir.Store)][position].value
    load.replace_all_uses_with(stored)
    load.erase()
