"""The passes, in the order that they are tried: the largest cuts first, and token edits last."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final, cast

from llconform.reduce.ir import (
    control_flow,
    conversions,
    dead_code,
    extracts,
    retyping,
    signatures,
    token_edits,
    values,
)
from llconform.reduce.ir.edits import (
    Bulk,
    Draft,
    Original,
    Pass,
    each_part,
    from_drafts,
    in_chunks,
    part_by_part,
)
from llconform.reference.ir.execution import Datum
from llconform.reference.ir.execution.literals import as_constant
from llconform.reference.ir.model import (
    Block,
    CallBase,
    CondBranch,
    Function,
    GlobalValue,
    Instruction,
    Module,
    Named,
    Return,
    Switch,
    Terminator,
    null_value,
)
from llconform.reference.ir.verifier.stripping import strip_debug_info


def _globals(original: Original) -> list[GlobalValue]:
    return [it for it in original.module.global_values() if it.name not in original.case.entries]


def _definitions(original: Original) -> list[Function]:
    return [each for each in original.module.functions if not each.is_declaration]


def _other_definitions(original: Original) -> list[Function]:
    return [each for each in _definitions(original) if each.name not in original.case.entries]


def _blocks(original: Original) -> list[Block]:
    return [block for function in original.module.functions for block in function]


def _mergeable_blocks(original: Original) -> list[Block]:
    return list(filter(control_flow.can_merge, _blocks(original)))


def _terminators(original: Original) -> list[Terminator]:
    return [each for block in _blocks(original) if (each := block.terminator)]


def _forks(original: Original) -> list[Terminator]:
    return [each for each in _terminators(original) if len(each.successors) > 1]


def _removable(original: Original) -> list[Instruction]:
    instructions = original.module.instructions()
    return [op for op in instructions if not (op.is_terminator or op.is_exception_pad)]


def _outputs(original: Original) -> list[Instruction]:
    return [
        op
        for op in original.module.instructions()
        if dead_code.has_effect(op) or (isinstance(op, Return) and isinstance(op.value, Named))
    ]


def _used(original: Original) -> list[Instruction]:
    return [op for op in _removable(original) if op.use_count]


def _used_in_uncalled_functions(original: Original) -> list[Instruction]:
    return [op for op in _used(original) if op.function and not op.function.use_count]


def _bypassable(original: Original) -> list[Instruction]:
    return [op for op in _used(original) if values.like_operand(op)]


def _users(original: Original) -> list[GlobalValue | Instruction]:
    return [*original.module.global_values(), *original.module.instructions()]


def _callables(original: Original) -> list[Function | CallBase]:
    return [each for each in _users(original) if isinstance(each, Function | CallBase)]


def _named_locals(original: Original) -> list[Named]:
    return [it for it in original.module.values() if it.name and not isinstance(it, GlobalValue)]


def _drop_output(op: Instruction) -> None:
    if isinstance(op, Return):
        op.set_operand(0, null_value(op.operands[0].type))
    else:
        values.remove_instruction(op)


def _edge_taken(original: Original, fork: Terminator) -> int | None:
    """The position of the only edge that the run took, if that is known."""
    if not isinstance(fork, CondBranch | Switch):
        return None
    if (condition := original.observations.only(fork.condition)) is None:
        return None
    if isinstance(fork, CondBranch):
        return 0 if condition else 1
    return next((n for n, (case, _) in enumerate(fork.cases, 1) if case.value == condition), 0)


def _one_way_forks(original: Original) -> list[Terminator]:
    return [each for each in _forks(original) if _edge_taken(original, each) is not None]


def _follow_the_run(original: Original, forks: list[Terminator]) -> None:
    # Taking one edge may replace the condition of another fork.
    for fork, edge in [(each, _edge_taken(original, each)) for each in forks]:
        control_flow.take_edge(cast(int, edge), fork)


def _computed(original: Original) -> list[Named]:
    parameters = original.entry.arguments if original.entry else ()
    candidates = (*(each for each in parameters if each.use_count), *_used(original))
    return [each for each in candidates if original.observations.first(each) is not None]


def _fold(original: Original, parts: list[Named]) -> None:
    """Each gives way to the first value that it had."""
    for each in parts:
        value = cast(Datum, original.observations.first(each))
        each.replace_all_uses_with(as_constant(each.type, value))


def _remove_metadata(module: Module) -> None:
    module.named_metadata = {}
    for owner in (*module.variables, *module.functions):
        owner.attachments = []
    for op in module.instructions():
        op.attachments, op.debug_records = {}, ()


def _clean_ups(original: Original) -> Iterator[Callable[[], Draft]]:
    if original.dead:
        yield partial(original.edited, partial(dead_code.remove, entries=original.case.entries))
    if "!" in original.case.text:
        yield partial(original.edited, _remove_metadata)
        yield partial(original.edited, partial(strip_debug_info, version=original.version))


def _type_edits(original: Original) -> Iterator[str]:
    types = extracts.types_in(original.module)
    return token_edits.type_edits(original.case.text, types, original.version)


PASSES: Final[tuple[Pass, ...]] = (
    from_drafts(_clean_ups),
    from_drafts(extracts.single_instructions),
    in_chunks(Bulk(_other_definitions, each_part(values.remove_body))),
    in_chunks(
        Bulk(_one_way_forks, _follow_the_run),
        Bulk(_outputs, each_part(_drop_output)),
        Bulk(_computed, _fold),
        Bulk(_forks, each_part(partial(control_flow.take_edge, 0))),
        Bulk(_forks, each_part(partial(control_flow.take_edge, 1))),
        Bulk(_mergeable_blocks, each_part(control_flow.merge_into_predecessor), sweep=False),
        Bulk(_globals, lambda _, parts: values.remove_globals(parts), sweep=False),
        Bulk(_used, each_part(values.remove_instruction)),
        Bulk(_used_in_uncalled_functions, each_part(signatures.become_parameter)),
        Bulk(_bypassable, each_part(values.bypass)),
        Bulk(_removable, each_part(values.remove_instruction), sweep=False),
    ),
    from_drafts(extracts.early_returns),
    part_by_part(_definitions, control_flow.function_changes),
    part_by_part(_terminators, control_flow.terminator_changes),
    part_by_part(_blocks, control_flow.block_changes),
    from_drafts(extracts.single_parts),
    in_chunks(Bulk(_named_locals, each_part(values.remove_name), sweep=False)),
    part_by_part(_callables, signatures.changes),
    part_by_part(_removable, values.instruction_changes),
    part_by_part(_users, values.operand_changes),
    from_drafts(lambda original: token_edits.global_edits(original.case.text)),
    from_drafts(_type_edits),
    from_drafts(lambda original: token_edits.local_edits(original.case.text)),
)
#: The last resorts, as they change the features by which a failure may be known.
CONVERSIONS: Final[tuple[Pass, ...]] = (
    from_drafts(conversions.arguments_for_poison),
    from_drafts(retyping.other_types),
    from_drafts(retyping.instructions_on_boundary_values),
    from_drafts(conversions.other_entries),
    from_drafts(conversions.buffers_for_objects),
    part_by_part(lambda it: _blocks(it) if it.entry else [], conversions.block_conversions),
    part_by_part(_removable, conversions.instruction_conversions, sweep=True),
)
