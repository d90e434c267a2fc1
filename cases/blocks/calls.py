"""The table of calls: what each takes, and what it means in terms of the `State`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from llconform.cases.blocks import model_edits as edits
from llconform.cases.blocks import parameters as takes
from llconform.cases.blocks.model_state import Kind, Node, State
from llconform.cases.blocks.parameters import ATTACHED, BLOCK, BUILDER, FUNCTION, INTEGER, Parameter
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
    name: str, opcode: str, *parameters: Parameter, named: bool = False, at: Parameter = BUILDER
) -> Call:
    def meaning(state: State, builder: Node, *arguments: Any) -> Node:
        given: dict[str, Any] = {
            "values": [],
            "successors": [],
            "name": arguments[-1] if named else "",
        }
        for parameter, argument in zip(parameters, arguments, strict=False):
            if parameter is takes.COUNT:
                given["reserved"] = argument
            elif parameter in (BLOCK, takes.BLOCK_OR_NULL):
                given["successors"] += filter(None, [argument])
            elif parameter is not FUNCTION:
                given["values"] += argument if parameter.item else [argument]
        return edits.build(state, builder, opcode, **given)

    return Call(name, (at, *parameters), meaning, takes_name=named, makes="instruction")


def _query(name: str, subject: Parameter, meaning: Callable[[Any], object]) -> Call:
    return Call(name, (subject,), meaning, is_query=True)


def _indexed(
    name: str, subject: Parameter, items: Callable[[Node], Sequence[object]], first: int = 0
) -> Call:
    return Call(
        name,
        (subject, takes.INDEX),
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
        takes.CONTEXT,
        takes_name=True,
        makes="module",
    ),
    _edit("LLVMAddFunction", edits.add_function, takes.MODULE, takes_name=True, makes="function"),
    _edit("LLVMCreateBuilderInContext", edits.create_builder, takes.CONTEXT, makes="builder"),
    _new_block("LLVMAppendBasicBlockInContext", edits.append_block, takes.CONTEXT, FUNCTION),
    _edit("LLVMPositionBuilderAtEnd", edits.position, takes.ANY_BUILDER, BLOCK),
)

BLOCK_EDITS = (
    _new_block("LLVMAppendBasicBlock", edits.in_global_context(edits.append_block), FUNCTION),
    _new_block("LLVMInsertBasicBlockInContext", edits.insert_block, takes.CONTEXT, ATTACHED),
    _new_block("LLVMInsertBasicBlock", edits.in_global_context(edits.insert_block), ATTACHED),
    _new_block("LLVMCreateBasicBlockInContext", edits.create_block, takes.CONTEXT),
    _edit("LLVMAppendExistingBasicBlock", edits.append_existing, FUNCTION, takes.DETACHED),
    _edit(
        "LLVMInsertExistingBasicBlockAfterInsertBlock",
        edits.insert_existing,
        takes.BUILDER_IN_FUNCTION,
        takes.DETACHED,
    ),
    _edit("LLVMRemoveBasicBlockFromParent", edits.remove, ATTACHED),
    _edit("LLVMDeleteBasicBlock", edits.delete, ATTACHED),
    _edit("LLVMMoveBasicBlockBefore", edits.move_before, ATTACHED, ATTACHED),
    _edit("LLVMMoveBasicBlockAfter", edits.move_after, ATTACHED, ATTACHED),
)

POSITIONINGS = (
    _edit(
        "LLVMPositionBuilderBefore",
        edits.position_before,
        takes.ANY_BUILDER,
        takes.ATTACHED_INSTRUCTION,
    ),
    _edit(
        "LLVMPositionBuilder", edits.position, takes.ANY_BUILDER, BLOCK, takes.INSTRUCTION_OR_NULL
    ),
    _edit(
        "LLVMPositionBuilderBeforeInstrAndDbgRecords",
        edits.position_before,
        takes.ANY_BUILDER,
        takes.ATTACHED_INSTRUCTION,
        since=DEBUG_RECORDS_SINCE,
    ),
    _edit(
        "LLVMPositionBuilderBeforeDbgRecords",
        edits.position,
        takes.ANY_BUILDER,
        BLOCK,
        takes.INSTRUCTION_OR_NULL,
        since=DEBUG_RECORDS_SINCE,
    ),
    _edit("LLVMClearInsertionPosition", edits.position, takes.ANY_BUILDER),
)

ORDINARY_BUILDS = (
    _build("LLVMBuildPhi", "phi", named=True),
    _build("LLVMBuildFence", "fence"),
    # Its alignment comes from the module's data layout.
    _build("LLVMBuildAlloca", "alloca", named=True, at=takes.BUILDER_IN_FUNCTION),
    _build("LLVMBuildLandingPad", "landingpad", named=True),
    _build("LLVMBuildAdd", "add", takes.VARIABLE, INTEGER, named=True),
    _build("LLVMBuildFreeze", "freeze", INTEGER, named=True),
    _build("LLVMBuildCall2", "call", FUNCTION, takes.INTEGERS, named=True),
)

TERMINATOR_BUILDS = (
    _build("LLVMBuildUnreachable", "unreachable"),
    _build("LLVMBuildRetVoid", "ret"),
    _build("LLVMBuildRet", "ret", INTEGER),
    _build("LLVMBuildResume", "resume", INTEGER),
    _build("LLVMBuildBr", "br", BLOCK),
    _build("LLVMBuildCondBr", "br", takes.CONDITION, BLOCK, BLOCK),
    _build("LLVMBuildSwitch", "switch", INTEGER, BLOCK, takes.COUNT),
    _build("LLVMBuildIndirectBr", "indirectbr", takes.COUNT),
    _build("LLVMBuildCatchSwitch", "catchswitch", takes.BLOCK_OR_NULL, takes.COUNT, named=True),
    _build("LLVMBuildInvoke2", "invoke", FUNCTION, takes.INTEGERS, BLOCK, BLOCK, named=True),
)

VALUE_EDITS = (
    _edit("LLVMInstructionRemoveFromParent", edits.remove, takes.ATTACHED_INSTRUCTION),
    _edit("LLVMInstructionEraseFromParent", edits.delete, takes.ATTACHED_INSTRUCTION),
    _edit("LLVMInsertIntoBuilder", edits.insert_instruction, BUILDER, takes.DETACHED_INSTRUCTION),
    _edit(
        "LLVMInsertIntoBuilderWithName",
        edits.insert_instruction,
        BUILDER,
        takes.DETACHED_INSTRUCTION,
        takes_name=True,
    ),
    _edit("LLVMSetSuccessor", edits.set_successor, takes.TERMINATOR, takes.INDEX, BLOCK),
    _edit("LLVMSetCondition", edits.set_condition, takes.CONDITIONAL, takes.CONDITION),
    _edit("LLVMAddCase", edits.add_case, takes.SWITCH, takes.CONSTANT, BLOCK),
    _edit("LLVMAddDestination", edits.add_successor, takes.INDIRECT_BRANCH, BLOCK),
    _edit("LLVMAddHandler", edits.add_successor, takes.CATCH_SWITCH, BLOCK),
    _edit("LLVMAddIncoming", edits.add_incoming, takes.PHI, takes.INTEGERS, takes.BLOCKS),
    _edit("LLVMSetValueName2", edits.rename, takes.NAMEABLE, takes_name=True),
    _edit("LLVMGetParam", edits.get_parameter, FUNCTION, takes.INDEX, makes="parameter"),
)

#: Shrinking prefers the earlier ones, so those that show the most come first.
QUERIES = (
    _query("LLVMGetBasicBlocks", FUNCTION, lambda function: function.children),
    _query("LLVMGetBasicBlockParent", BLOCK, lambda block: block.parent),
    _query("LLVMGetBasicBlockName", BLOCK, lambda block: block.known_name),
    _query("LLVMGetInstructionParent", takes.INSTRUCTION, lambda each: each.parent),
    _query("LLVMGetNextInstruction", takes.ATTACHED_INSTRUCTION, lambda each: each.neighbour(1)),
    _query("LLVMGetNumSuccessors", takes.TERMINATOR, lambda terminator: len(terminator.successors)),
    _indexed("LLVMGetSuccessor", takes.TERMINATOR, lambda terminator: terminator.successors),
    _query("LLVMCountIncoming", takes.PHI, lambda phi: len(phi.values)),
    _indexed("LLVMGetIncomingBlock", takes.PHI, lambda phi: phi.labels),
    _indexed("LLVMGetIncomingValue", takes.PHI, lambda phi: phi.values),
    _query("LLVMGetInsertBlock", BUILDER, lambda builder: builder.parent),
    _query("LLVMCountBasicBlocks", FUNCTION, lambda function: len(function.children)),
    _query("LLVMGetFirstBasicBlock", FUNCTION, _first),
    _query("LLVMGetLastBasicBlock", FUNCTION, _last),
    _query("LLVMGetEntryBasicBlock", takes.DEFINITION, _first),
    _query("LLVMGetNextBasicBlock", ATTACHED, lambda block: block.neighbour(1)),
    _query("LLVMGetPreviousBasicBlock", ATTACHED, lambda block: block.neighbour(-1)),
    _query("LLVMGetFirstInstruction", BLOCK, _first),
    _query("LLVMGetLastInstruction", BLOCK, _last),
    _query(
        "LLVMGetPreviousInstruction",
        takes.ATTACHED_INSTRUCTION,
        lambda each: each.neighbour(-1),
    ),
    _query("LLVMGetBasicBlockTerminator", BLOCK, lambda block: _if_terminator(_last(block))),
    _query("LLVMIsATerminatorInst", takes.INSTRUCTION, _if_terminator),
    _query("LLVMGetSwitchDefaultDest", takes.SWITCH, lambda switch: switch.successors[0]),
    _indexed("LLVMGetSwitchCaseValue", takes.SWITCH, lambda switch: switch.labels, first=1),
    _query("LLVMIsConditional", takes.BRANCH, lambda branch: bool(branch.values)),
    _query("LLVMGetCondition", takes.CONDITIONAL, lambda branch: branch.values[0]),
    _indexed("LLVMGetOperand", takes.INSTRUCTION, lambda each: each.values),
    _query("LLVMGetValueName2", takes.LOCAL, lambda value: value.known_name),
    _query("LLVMBasicBlockAsValue", BLOCK, lambda block: block),
    _query("LLVMValueAsBasicBlock", BLOCK, lambda block: block),
    _query("LLVMValueIsBasicBlock", takes.VALUE, _is_block),
    _query("LLVMIsABasicBlock", takes.VALUE, lambda value: value if _is_block(value) else None),
    _query("BlockContext", BLOCK, lambda block: block.context),
    _query("Users", takes.LOCAL, lambda value: value.users),
)

BUILDS = (*ORDINARY_BUILDS, *TERMINATOR_BUILDS)
EDITS = (*REQUIRED_CALLS, *BLOCK_EDITS, *POSITIONINGS, *BUILDS, *VALUE_EDITS)
CALLS = {call.name: call for call in (*EDITS, *QUERIES)}
NAME_QUERIES = ("LLVMGetBasicBlockName", "LLVMGetValueName2")


def calls_named(names: str) -> list[Call]:
    """`names` are separated by spaces, and have no `LLVM` in front."""
    return [CALLS[f"LLVM{name}"] for name in names.split()]
