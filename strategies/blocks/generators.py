"""Whole programs: some functions, then edits with queries between them, then every query."""

from collections.abc import Sequence
from typing import NamedTuple

from llconform.cases.blocks import Program, Step
from llconform.cases.blocks.calls import (
    BLOCK_EDITS,
    BUILDS,
    CALLS,
    POSITIONINGS,
    VALUE_EDITS,
    Call,
    calls_named,
)
from llconform.cases.blocks.model_state import Node
from llconform.strategies.blocks.function_editor import FunctionEditor
from llconform.strategies.blocks.options import Options
from llconform.strategies.blocks.writer import Writer
from llconform.strategies.choices import Choices, Weighted

_APPEND, _AT_END = calls_named("AppendBasicBlockInContext PositionBuilderAtEnd")
#: The edits that programs mix. Those of the basic-block group come up most.
MIX = (*BLOCK_EDITS * 3, _APPEND, _AT_END, *POSITIONINGS, *VALUE_EDITS, *BUILDS)
_NEED_GLOBAL = calls_named("AppendBasicBlock InsertBasicBlock")
_MOVE_BEFORE = CALLS["LLVMMoveBasicBlockBefore"]
_NAMING = (
    *(call for call in (*BLOCK_EDITS, *BUILDS, *VALUE_EDITS) if call.takes_name),
    *BLOCK_EDITS,
    *calls_named("GetParam InsertIntoBuilder MoveBasicBlockAfter"),
    _APPEND,
)
_REWIRING = calls_named(
    "SetSuccessor AddCase BuildBr BuildCondBr BuildSwitch DeleteBasicBlock MoveBasicBlockAfter "
    "InstructionEraseFromParent InstructionRemoveFromParent"
)
_ABOUT_CONSTANTS = calls_named("ValueIsBasicBlock IsABasicBlock")


class Scale(NamedTuple):
    #: A bound on the blocks that a function starts with.
    blocks: Weighted[int]
    #: The most edits that follow.
    edits: int


TINY = Scale(Weighted([(1, 3)]), 3)
SMALL = Scale(Weighted([(3, 2), (5, 5), (2, 12)]), 10)
USUAL = Scale(Weighted([(3, 2), (6, 5), (7, 14), (3, 24), (2, 44), (1, 80)]), 24)


def start(
    writer: Writer,
    scale: Scale,
    *,
    context: str = "",
    least: int = 1,
    reserves_successors: bool = False,
) -> list[FunctionEditor]:
    """Functions with blocks, from bare to full. `least` of them are in `context`."""
    choices = writer.choices
    contexts = ["private", "global"][: 1 + ("global-context" in writer.options.features)]
    context = context if context in contexts else choices.pick(contexts)
    places = [context] * least
    places += [choices.pick((context, *contexts)) for _ in choices.repeat(0, choices.pick((1, 3)))]
    editors = [
        FunctionEditor(writer, writer.add_function(place), reserves_successors=reserves_successors)
        for place in choices.shuffled(places)
    ]
    if choices.chance(0.3):
        writer.edit("LLVMCreateBuilderInContext", context)
    largest, lesser = choices.pick(editors), min(scale, SMALL, key=lambda each: each.edits)
    for editor in editors:
        most = choices.weighted((scale if editor is largest else lesser).blocks)
        for _ in choices.repeat(most // 2 if most > 12 else 0, most):
            writer.add_block(editor.function)
    for editor in editors:
        blocks = editor.function.children
        share = min(1.0, choices.pick((0, 2, 4, 10)) / max(1, len(blocks)))
        for block in choices.subset(blocks, share):
            editor.fill(block, choices.pick((1, 2, 2, 3, 3, 12)))
    return editors


def _edit_and_query(
    editors: Sequence[FunctionEditor], calls: Sequence[Call], asked: Sequence[Call]
) -> None:
    """One of `calls`, mostly in a large function, and then a look at what it did."""
    writer, choices = editors[0].writer, editors[0].choices
    call = choices.pick(calls)
    if call in _NEED_GLOBAL:
        editors = [editor for editor in editors if editor.function.context == "global"] or editors
    editor = max(
        choices.pick(editors), choices.pick(editors), key=lambda e: len(e.function.children)
    )
    touched = editor.apply(call)
    if choices.chance(0.7):
        editor.query_affected(touched)
    if queries := writer.options.queries:
        writer.ask([*asked, choices.pick(queries)], touched)


def _finish(writer: Writer) -> Program:
    writer.query_all()
    writer.steps += [Step(c.name, each=(0, 1)) for c in writer.options.among(_ABOUT_CONSTANTS)]
    return writer.program()


def _some_edits(choices: Choices, options: Options) -> list[Call]:
    """Leaving many out lets the rest build up states that a full mix would undo."""
    return choices.subset(options.among(MIX), choices.pick((1.0, 0.5, 0.2))) or [_APPEND]


def mixed_program(choices: Choices, options: Options, scale: Scale = USUAL) -> Program:
    writer = Writer(choices, options)
    editors, calls = start(writer, scale), _some_edits(choices, options)
    if choices.chance(0.2):
        writer.query_all()
    for _ in choices.repeat(0, scale.edits * 2):
        _edit_and_query(editors, calls, ())
    return _finish(writer)


def focused_program(
    choices: Choices, options: Options, focus: Sequence[Call], scale: Scale = USUAL
) -> Program:
    """Mostly the edits in `focus`; or any edits, with the queries in `focus` after each."""
    writer = Writer(choices, options)
    needs_global = any(call in _NEED_GLOBAL for call in focus)
    editors = start(writer, scale, context="global" if needs_global else "")
    others = _some_edits(choices, options)
    asked = [call for call in focus if call.is_query]
    edits = options.among(call for call in focus if not call.is_query)
    for call in asked:
        choices.pick(editors).provide(call.parameters[0])
    for _ in choices.repeat(1, scale.edits * (1 if asked else 2)):
        if asked and choices.chance(0.3):
            writer.query_all(asked)
        _edit_and_query(editors, edits if edits and not choices.chance(0.25) else others, asked)
    return _finish(writer)


def naming_program(choices: Choices, options: Options, scale: Scale = SMALL) -> Program:
    writer = Writer(choices, options, favours_collisions=True)
    editors = start(writer, scale, least=2)
    asked = calls_named("GetValueName2 GetBasicBlockName")
    for _ in choices.repeat(1, scale.edits * 3):
        editor = choices.pick(editors)
        writer.ask(asked[:1], editor.apply(choices.pick(_NAMING)))
    writer.query_all(asked)
    return writer.program()


def use_order_program(choices: Choices, options: Options, scale: Scale = SMALL) -> Program:
    writer = Writer(choices, options)
    editors = start(writer, scale, reserves_successors=True)
    for _ in choices.repeat(1, scale.edits * 2):
        editor = choices.pick(editors)
        editor.apply(choices.pick(_REWIRING))
        writer.ask([CALLS["Users"]], editor.function.children)
    return writer.program()


def move_across_program(
    choices: Choices, options: Options, scale: Scale = USUAL, *, asks_ownership: bool = False
) -> Program:
    """Ends with `LLVMMoveBasicBlockBefore` into another function, and queries."""
    writer = Writer(choices, options, favours_collisions=choices.chance(0.5))
    editors = start(writer, scale, least=2)
    for _ in choices.repeat(0, 3):
        _edit_and_query(editors, options.among(MIX), ())
    source, target = choices.pick(
        [
            (one.function, other.function)
            for one in editors
            for other in editors
            if one is not other and one.function.context == other.function.context
        ]
    )
    ends: list[Node] = []
    for function in (source, target):
        if function.children or writer.add_block(function):
            blocks = function.children
            is_inner = choices.chance(0.6)
            ends.append(choices.pick(blocks if is_inner else (blocks[0], blocks[-1])))
    if len(ends) < 2 or not writer.edit(_MOVE_BEFORE.name, *ends):
        return _finish(writer)
    block = ends[0]
    if asks_ownership:
        writer.steps.append(Step("LLVMGetBasicBlockParent", each=(block.handle,)))
        if "LLVMGetValueName2" in options.features:
            inside = [value for each in target.children for value in (each, *each.children)]
            writer.steps.append(Step("LLVMGetValueName2", each=tuple(v.handle for v in inside)))
        return writer.program()
    if "LLVMGetBasicBlockName" in options.features:
        # Asked alone, it need not differ from the other names in its new function.
        writer.steps.append(Step("LLVMGetBasicBlockName", each=(block.handle,)))
    return _finish(writer)
