"""Programs that leave no position to chance, and sizes that random ones rarely reach."""

from collections.abc import Iterator

from llconform.cases.blocks import Program
from llconform.cases.blocks.calls import CALLS, Call, calls_named
from llconform.cases.blocks.model_state import LONG_NAME, Node
from llconform.cases.blocks.parameters import (
    ATTACHED,
    BUILDER,
    CONTEXT,
    DETACHED,
    FUNCTION,
    Parameter,
)
from llconform.cases.blocks.program import SUFFIX_FITS_SINCE
from llconform.strategies.blocks.function_editor import FunctionEditor
from llconform.strategies.blocks.names import edge_case_names
from llconform.strategies.blocks.options import Options
from llconform.strategies.blocks.writer import Operand, Writer
from llconform.strategies.choices import RandomChoices

_LIST = calls_named("GetBasicBlocks")
_SUMMARY = calls_named("CountBasicBlocks GetFirstBasicBlock GetLastBasicBlock GetEntryBasicBlock")
_ENDS = calls_named(
    "GetFirstInstruction GetLastInstruction GetBasicBlockTerminator GetNextBasicBlock "
    "GetPreviousBasicBlock"
)
_EDGE_COUNTS = calls_named("CountIncoming GetNumSuccessors GetSwitchDefaultDest")
_NAMES = calls_named("GetBasicBlockName GetValueName2")
_NAMERS = calls_named(
    "AppendBasicBlockInContext AppendBasicBlock InsertBasicBlockInContext InsertBasicBlock "
    "AppendExistingBasicBlock InsertExistingBasicBlockAfterInsertBlock MoveBasicBlockAfter "
    "SetValueName2 BuildPhi"
)


def _function(options: Options, blocks: int) -> tuple[Writer, Node]:
    writer = Writer(RandomChoices(blocks), options)
    function = writer.add_function("global" if "global-context" in options.features else "private")
    _refill(writer, function, blocks)
    return writer, function


def _refill(writer: Writer, function: Node, blocks: int) -> None:
    for _ in range(blocks - len(function.children)):
        writer.edit("LLVMAppendBasicBlockInContext", function.context, function, name="")


def every_move(options: Options, call: Call, most_blocks: int) -> Iterator[Program]:
    """From each position to each, in functions of every size."""
    for size in range(1, min(most_blocks, options.max_blocks) + 1):
        writer, function = _function(options, size)
        for source in range(size):
            for target in range(size):
                writer.edit(call.name, function.children[source], function.children[target])
                writer.ask(_LIST, [function])
        yield writer.program()


def _edit_at(writer: Writer, call: Call, function: Node, block: Node) -> None:
    context, choices = function.context, writer.choices
    match call.name:
        case "LLVMInsertBasicBlockInContext":
            writer.edit(call.name, context, block)
        case "LLVMInsertExistingBasicBlockAfterInsertBlock":
            builder = writer.builder(context)
            writer.edit("LLVMPositionBuilderAtEnd", builder, block)
            writer.edit(call.name, builder, writer.make("LLVMCreateBasicBlockInContext", context))
        case "LLVMMoveBasicBlockBefore" | "LLVMMoveBasicBlockAfter":
            writer.edit(call.name, block, choices.pick(function.children))
            writer.ask(_LIST, [function])
            writer.edit(call.name, choices.pick(function.children), block)
        case _:
            writer.edit(call.name, block)


def every_position(options: Options, call: Call, sizes: tuple[int, ...]) -> Iterator[Program]:
    """An edit at each position of a function, which is brought back to its size every time."""
    for size in sizes:
        writer, function = _function(options, size)
        for position in range(size):
            if position < len(function.children):
                _edit_at(writer, call, function, function.children[position])
                writer.ask(_LIST, [function])
            if len(function.children) > size:
                writer.edit("LLVMDeleteBasicBlock", function.children[0])
            _refill(writer, function, size)
        yield writer.program()


def growing_function(options: Options, call: Call, size: int) -> Program:
    """Blocks added one by one, and the function looked at whenever it has grown."""
    writer, function = _function(options, 0)
    for count in range(1, min(size, options.max_blocks) + 1):
        if call.name == "LLVMAppendExistingBasicBlock":
            block = writer.make("LLVMCreateBasicBlockInContext", function.context)
            writer.edit(call.name, function, block)
        else:
            writer.edit(call.name, *(function.context, function)[-len(call.parameters) :])
        is_edge_case = count <= 70 or (count + 1) % 64 <= 2
        writer.ask([*_SUMMARY, *_LIST] if is_edge_case else _SUMMARY, [function])
        writer.ask(_ENDS, function.children[-2:])
    writer.query_all()
    return writer.program()


def growing_instructions(options: Options, size: int) -> Iterator[Program]:
    """A phi, a switch and a block that grow to `size` entries, and are then edited."""
    for name in ("LLVMBuildPhi", "LLVMBuildSwitch", "LLVMBuildIndirectBr", "LLVMBuildFreeze"):
        writer, function = _function(options, 20)
        if not function.children or name not in options.features:
            continue
        editor, builder, block = (
            FunctionEditor(writer, function),
            writer.builder(function.context),
            function.children[-1],
        )
        writer.edit("LLVMPositionBuilderAtEnd", builder, block)
        made = editor.build(CALLS[name], builder, edges=0)
        for _ in range(size if made else 0):
            if made and made.opcode != "freeze":
                editor.grow(made, 1)
                writer.ask(_EDGE_COUNTS, [made])
            else:
                editor.build(CALLS[name], builder)
                writer.ask(_ENDS, [block])
        if made and made.opcode == "phi":
            editor.grow(made, size)
        writer.query_all()
        for index in range(len(made.successors) if made else 0):
            writer.edit("LLVMSetSuccessor", made, index, writer.choices.pick(function.children))
        for instruction in block.children[1:]:
            if writer.edit("LLVMPositionBuilderBefore", builder, instruction):
                writer.edit("LLVMBuildFence", builder)
        writer.query_all()
        yield writer.program()


def _give_name(writer: Writer, call: Call, function: Node, name: str) -> None:
    """Have `call` bring a value of that name into `function`."""
    context, anchor = function.context, function.children[0]
    builder = writer.builder(context)
    if DETACHED in call.parameters:
        block = writer.make("LLVMCreateBasicBlockInContext", context, name=name)
        writer.edit(call.name, function if FUNCTION in call.parameters else builder, block)
    elif call.name == "LLVMMoveBasicBlockAfter":
        block = writer.make(
            "LLVMAppendBasicBlockInContext", context, writer.functions[1], name=name
        )
        writer.edit(call.name, block, anchor)
    elif call.name == "LLVMSetValueName2":
        writer.edit(call.name, writer.add_block(function), name=name)
    else:
        operands: dict[Parameter, Operand] = {
            CONTEXT: context,
            FUNCTION: function,
            ATTACHED: anchor,
            BUILDER: builder,
        }
        writer.edit(call.name, *(operands[parameter] for parameter in call.parameters), name=name)


def every_name(options: Options) -> Iterator[Program]:
    """Each edge-case name twice, through each call that can bring a name into a function."""
    for call in options.among(_NAMERS):
        writer, function = _function(options, 1)
        if not function.children or (
            call.name == "LLVMMoveBasicBlockAfter" and "across-functions" not in options.features
        ):
            continue
        writer.add_function(function.context)
        writer.edit(
            "LLVMPositionBuilderAtEnd", writer.builder(function.context), *function.children
        )
        for name in edge_case_names():
            may_collide = len(name) < LONG_NAME or options.llvm_version >= SUFFIX_FITS_SINCE
            for _ in range(1 + may_collide) if len(name.encode()) <= options.max_name else ():
                _give_name(writer, call, function, name)
        writer.query_all([*_NAMES, *_LIST])
        yield writer.program()
