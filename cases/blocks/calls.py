"""The table of calls: what each takes, and what it means in terms of the `State`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from llconform.cases.blocks import model_edits as edits
from llconform.cases.blocks import parameters
from llconform.cases.blocks.model_edits import build
from llconform.cases.blocks.model_state import Kind, Node
from llconform.cases.blocks.parameters import (
    ANY_BUILDER,
    ATTACHED,
    ATTACHED_INSTRUCTION,
    BLOCK,
    BUILDER,
    CONTEXT,
    COUNT,
    FUNCTION,
    INDEX,
    INTEGER,
    PHI,
    TERMINATOR,
    Parameter,
)
from llconform.cases.case import OLDEST_LLVM

DEBUG_RECORDS_SINCE = 19


@dataclass(frozen=True, eq=False)
class Call:
    name: str
    parameters: tuple[Parameter, ...]
    #: An edit's takes the state, the arguments and any name. A query's takes the arguments.
    meaning: Callable[..., Any]
    is_query: bool = False
    takes_name: bool = False
    makes: Kind | None = None
    #: For a query that takes an index, the indexes that its subject has.
    indexes: Callable[[Node], range] | None = None
    since: int = OLDEST_LLVM

    @cached_property
    def function_name(self) -> str:
        """Its name in `llconform.reference.ir.block_api`."""
        return re.sub(r"(?<=.)(?=[A-Z])", "_", self.name.removeprefix("LLVM")).lower()


def _edit(name: str, meaning: Callable[..., Any], *parameters: Parameter, **details: Any) -> Call:
    return Call(name, parameters, meaning, **details)


def _new_block(name: str, meaning: Callable[..., Node], *parameters: Parameter) -> Call:
    return Call(name, parameters, meaning, takes_name=True, makes="block")


def _build(
    name: str, meaning: Callable[..., Node], *parameters: Parameter, named: bool = False
) -> Call:
    return Call(name, (BUILDER, *parameters), meaning, takes_name=named, makes="instruction")


def _query(name: str, subject: Parameter, meaning: Callable[[Any], object]) -> Call:
    return Call(name, (subject,), meaning, is_query=True)


def _indexed(
    name: str, subject: Parameter, items: Callable[[Node], Sequence[object]], first: int = 0
) -> Call:
    return Call(
        name,
        (subject, INDEX),
        lambda node, index: items(node)[index - first],
        is_query=True,
        indexes=lambda node: range(first, first + len(items(node))),
    )


def _first(node: Node) -> Node | None:
    return node.children[0] if node.children else None


def _last(node: Node) -> Node | None:
    return node.children[-1] if node.children else None


def _if_terminator(node: Node | None) -> Node | None:
    return node if node and node.opcode in edits.TERMINATORS else None


def _is_block(value: Node | int) -> bool:
    return isinstance(value, Node) and value.kind == "block"


#: No program can do without these, so they are not features.
REQUIRED_CALLS = (
    _edit(
        "LLVMModuleCreateWithNameInContext",
        edits.create_module,
        CONTEXT,
        takes_name=True,
        makes="module",
    ),
    _edit(
        "LLVMAddFunction", edits.add_function, parameters.MODULE, takes_name=True, makes="function"
    ),
    _edit("LLVMCreateBuilderInContext", edits.create_builder, CONTEXT, makes="builder"),
    _new_block("LLVMAppendBasicBlockInContext", edits.append_block, CONTEXT, FUNCTION),
    _edit("LLVMPositionBuilderAtEnd", edits.position, ANY_BUILDER, BLOCK),
)

BLOCK_EDITS = (
    _new_block("LLVMAppendBasicBlock", edits.in_global_context(edits.append_block), FUNCTION),
    _new_block("LLVMInsertBasicBlockInContext", edits.insert_block, CONTEXT, ATTACHED),
    _new_block("LLVMInsertBasicBlock", edits.in_global_context(edits.insert_block), ATTACHED),
    _new_block("LLVMCreateBasicBlockInContext", edits.create_block, CONTEXT),
    _edit("LLVMAppendExistingBasicBlock", edits.append_existing, FUNCTION, parameters.DETACHED),
    _edit(
        "LLVMInsertExistingBasicBlockAfterInsertBlock",
        edits.insert_existing,
        parameters.BUILDER_IN_FUNCTION,
        parameters.DETACHED,
    ),
    _edit("LLVMRemoveBasicBlockFromParent", edits.remove, ATTACHED),
    _edit("LLVMDeleteBasicBlock", edits.delete, ATTACHED),
    _edit("LLVMMoveBasicBlockBefore", edits.move_before, ATTACHED, ATTACHED),
    _edit("LLVMMoveBasicBlockAfter", edits.move_after, ATTACHED, ATTACHED),
)

POSITIONINGS = (
    _edit("LLVMPositionBuilderBefore", edits.position_before, ANY_BUILDER, ATTACHED_INSTRUCTION),
    _edit(
        "LLVMPositionBuilder", edits.position, ANY_BUILDER, BLOCK, parameters.INSTRUCTION_OR_NULL
    ),
    _edit(
        "LLVMPositionBuilderBeforeInstrAndDbgRecords",
        edits.position_before,
        ANY_BUILDER,
        ATTACHED_INSTRUCTION,
        since=DEBUG_RECORDS_SINCE,
    ),
    _edit(
        "LLVMPositionBuilderBeforeDbgRecords",
        edits.position,
        ANY_BUILDER,
        BLOCK,
        parameters.INSTRUCTION_OR_NULL,
        since=DEBUG_RECORDS_SINCE,
    ),
    _edit("LLVMClearInsertionPosition", edits.position, ANY_BUILDER),
)

ORDINARY_BUILDS = (
    _build("LLVMBuildPhi", lambda s, b, name: build(s, b, "phi", name=name), named=True),
    _build("LLVMBuildFence", lambda s, b: build(s, b, "fence")),
    _edit(
        "LLVMBuildAlloca",
        lambda s, b, name: build(s, b, "alloca", name=name),
        parameters.BUILDER_IN_FUNCTION,  # Its alignment comes from the module's data layout.
        takes_name=True,
        makes="instruction",
    ),
    _build(
        "LLVMBuildLandingPad", lambda s, b, name: build(s, b, "landingpad", name=name), named=True
    ),
    _build(
        "LLVMBuildAdd",
        lambda s, b, left, right, name: build(s, b, "add", [left, right], name=name),
        parameters.VARIABLE,
        INTEGER,
        named=True,
    ),
    _build(
        "LLVMBuildFreeze",
        lambda s, b, value, name: build(s, b, "freeze", [value], name=name),
        INTEGER,
        named=True,
    ),
    _build(
        "LLVMBuildCall2",
        lambda s, b, callee, values, name: build(s, b, "call", values, name=name),
        FUNCTION,
        parameters.INTEGERS,
        named=True,
    ),
)

TERMINATOR_BUILDS = (
    _build("LLVMBuildUnreachable", lambda s, b: build(s, b, "unreachable")),
    _build("LLVMBuildRetVoid", lambda s, b: build(s, b, "ret")),
    _build("LLVMBuildRet", lambda s, b, value: build(s, b, "ret", [value]), INTEGER),
    _build("LLVMBuildResume", lambda s, b, value: build(s, b, "resume", [value]), INTEGER),
    _build("LLVMBuildBr", lambda s, b, target: build(s, b, "br", (), [target]), BLOCK),
    _build(
        "LLVMBuildCondBr",
        lambda s, b, condition, *targets: build(s, b, "br", [condition], targets),
        parameters.CONDITION,
        BLOCK,
        BLOCK,
    ),
    _build(
        "LLVMBuildSwitch",
        lambda s, b, value, default, reserved: build(
            s, b, "switch", [value], [default], reserved=reserved
        ),
        INTEGER,
        BLOCK,
        COUNT,
    ),
    _build(
        "LLVMBuildIndirectBr",
        lambda s, b, reserved: build(s, b, "indirectbr", reserved=reserved),
        COUNT,
    ),
    _build(
        "LLVMBuildCatchSwitch",
        lambda s, b, unwind, reserved, name: build(
            s, b, "catchswitch", (), [unwind] if unwind else [], name, reserved
        ),
        parameters.BLOCK_OR_NULL,
        COUNT,
        named=True,
    ),
    _build(
        "LLVMBuildInvoke2",
        lambda s, b, callee, values, normal, unwind, name: build(
            s, b, "invoke", values, [normal, unwind], name
        ),
        FUNCTION,
        parameters.INTEGERS,
        BLOCK,
        BLOCK,
        named=True,
    ),
)

VALUE_EDITS = (
    _edit("LLVMInstructionRemoveFromParent", edits.remove, ATTACHED_INSTRUCTION),
    _edit("LLVMInstructionEraseFromParent", edits.delete, ATTACHED_INSTRUCTION),
    _edit(
        "LLVMInsertIntoBuilder", edits.insert_instruction, BUILDER, parameters.DETACHED_INSTRUCTION
    ),
    _edit(
        "LLVMInsertIntoBuilderWithName",
        edits.insert_instruction,
        BUILDER,
        parameters.DETACHED_INSTRUCTION,
        takes_name=True,
    ),
    _edit("LLVMSetSuccessor", edits.set_successor, TERMINATOR, INDEX, BLOCK),
    _edit("LLVMSetCondition", edits.set_condition, parameters.CONDITIONAL, parameters.CONDITION),
    _edit("LLVMAddCase", edits.add_case, parameters.SWITCH, parameters.CONSTANT, BLOCK),
    _edit("LLVMAddDestination", edits.add_successor, parameters.INDIRECT_BRANCH, BLOCK),
    _edit("LLVMAddHandler", edits.add_successor, parameters.CATCH_SWITCH, BLOCK),
    _edit("LLVMAddIncoming", edits.add_incoming, PHI, parameters.INTEGERS, parameters.BLOCKS),
    _edit("LLVMSetValueName2", edits.rename, parameters.NAMEABLE, takes_name=True),
    _edit("LLVMGetParam", edits.get_parameter, FUNCTION, INDEX, makes="parameter"),
)

#: Shrinking prefers the earlier ones, so those that show the most come first.
QUERIES = (
    _query("LLVMGetBasicBlocks", FUNCTION, lambda function: function.children),
    _query("LLVMGetBasicBlockParent", BLOCK, lambda block: block.parent),
    _query("LLVMGetBasicBlockName", BLOCK, lambda block: block.known_name),
    _query(
        "LLVMGetInstructionParent", parameters.INSTRUCTION, lambda instruction: instruction.parent
    ),
    _query(
        "LLVMGetNextInstruction", ATTACHED_INSTRUCTION, lambda instruction: instruction.neighbour(1)
    ),
    _query("LLVMGetNumSuccessors", TERMINATOR, lambda terminator: len(terminator.successors)),
    _indexed("LLVMGetSuccessor", TERMINATOR, lambda terminator: terminator.successors),
    _query("LLVMCountIncoming", PHI, lambda phi: len(phi.values)),
    _indexed("LLVMGetIncomingBlock", PHI, lambda phi: phi.labels),
    _indexed("LLVMGetIncomingValue", PHI, lambda phi: phi.values),
    _query("LLVMGetInsertBlock", BUILDER, lambda builder: builder.parent),
    _query("LLVMCountBasicBlocks", FUNCTION, lambda function: len(function.children)),
    _query("LLVMGetFirstBasicBlock", FUNCTION, _first),
    _query("LLVMGetLastBasicBlock", FUNCTION, _last),
    _query("LLVMGetEntryBasicBlock", parameters.DEFINITION, _first),
    _query("LLVMGetNextBasicBlock", ATTACHED, lambda block: block.neighbour(1)),
    _query("LLVMGetPreviousBasicBlock", ATTACHED, lambda block: block.neighbour(-1)),
    _query("LLVMGetFirstInstruction", BLOCK, _first),
    _query("LLVMGetLastInstruction", BLOCK, _last),
    _query(
        "LLVMGetPreviousInstruction",
        ATTACHED_INSTRUCTION,
        lambda instruction: instruction.neighbour(-1),
    ),
    _query("LLVMGetBasicBlockTerminator", BLOCK, lambda block: _if_terminator(_last(block))),
    _query("LLVMIsATerminatorInst", parameters.INSTRUCTION, _if_terminator),
    _query("LLVMGetSwitchDefaultDest", parameters.SWITCH, lambda switch: switch.successors[0]),
    _indexed("LLVMGetSwitchCaseValue", parameters.SWITCH, lambda switch: switch.labels, first=1),
    _query("LLVMIsConditional", parameters.BRANCH, lambda branch: bool(branch.values)),
    _query("LLVMGetCondition", parameters.CONDITIONAL, lambda branch: branch.values[0]),
    _indexed("LLVMGetOperand", parameters.INSTRUCTION, lambda instruction: instruction.values),
    _query("LLVMGetValueName2", parameters.LOCAL, lambda value: value.known_name),
    _query("LLVMBasicBlockAsValue", BLOCK, lambda block: block),
    _query("LLVMValueAsBasicBlock", BLOCK, lambda block: block),
    _query("LLVMValueIsBasicBlock", parameters.VALUE, _is_block),
    _query(
        "LLVMIsABasicBlock", parameters.VALUE, lambda value: value if _is_block(value) else None
    ),
    _query("BlockContext", BLOCK, lambda block: block.context),
    _query("Users", parameters.LOCAL, lambda value: value.users),
)

BUILDS = (*ORDINARY_BUILDS, *TERMINATOR_BUILDS)
EDITS = (*REQUIRED_CALLS, *BLOCK_EDITS, *POSITIONINGS, *BUILDS, *VALUE_EDITS)
CALLS = {call.name: call for call in (*EDITS, *QUERIES)}
NAME_QUERIES = ("LLVMGetBasicBlockName", "LLVMGetValueName2")


def calls_named(names: str) -> list[Call]:
    """`names` are separated by spaces, and have no `LLVM` in front."""
    return [CALLS[f"LLVM{name}"] for name in names.split()]
