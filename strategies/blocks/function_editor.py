"""Creates what an edit needs, makes the edit, and queries what it touched."""

from collections.abc import Sequence

from llconform.cases.blocks import parameters
from llconform.cases.blocks.calls import (
    CALLS,
    ORDINARY_BUILDS,
    TERMINATOR_BUILDS,
    Call,
    calls_named,
)
from llconform.cases.blocks.model_edits import RESULTS
from llconform.cases.blocks.model_state import Node
from llconform.cases.blocks.parameters import Parameter
from llconform.strategies.blocks.arguments import ArgumentGenerator
from llconform.strategies.blocks.writer import Operand, Writer
from llconform.strategies.choices import Weighted

_MOST_EDGES = Weighted([(60, 3), (20, 6), (10, 12), (3, 40)])
_GROWTH = {
    "switch": "LLVMAddCase",
    "indirectbr": "LLVMAddDestination",
    "catchswitch": "LLVMAddHandler",
    "phi": "LLVMAddIncoming",
}
_USUAL_TERMINATORS = calls_named("BuildBr BuildCondBr BuildSwitch")
#: What to build when there is no instruction for a parameter.
_BUILT_BY = {
    parameters.PHI: "LLVMBuildPhi",
    parameters.SWITCH: "LLVMBuildSwitch",
    parameters.TERMINATOR: "LLVMBuildSwitch",
    parameters.BRANCH: "LLVMBuildBr",
    parameters.CONDITIONAL: "LLVMBuildCondBr",
    parameters.INDIRECT_BRANCH: "LLVMBuildIndirectBr",
    parameters.CATCH_SWITCH: "LLVMBuildCatchSwitch",
}
#: The queries that show best what an edit did to a value of each kind.
_AFFECTED_QUERIES = {
    "function": calls_named("GetBasicBlocks"),
    "block": calls_named("GetBasicBlockName GetBasicBlockParent"),
    "builder": calls_named("GetInsertBlock"),
    "instruction": calls_named("GetInstructionParent GetNextInstruction GetValueName2"),
    "parameter": calls_named("GetValueName2"),
}
_EDGE_QUERIES = calls_named("GetNumSuccessors GetSuccessor CountIncoming GetIncomingBlock")


class FunctionEditor:
    """Works mostly within one of the writer's functions, and always within its context."""

    def __init__(
        self, writer: Writer, function: Node, *, reserves_successors: bool = False
    ) -> None:
        self.writer, self.choices, self.function = writer, writer.choices, function
        self._arguments = ArgumentGenerator(
            writer, function, reserves_successors=reserves_successors
        )
        self._ordinary = writer.options.among((*ORDINARY_BUILDS, *calls_named("BuildPhi") * 2))
        self._terminators = writer.options.among((*TERMINATOR_BUILDS, *_USUAL_TERMINATORS * 2))

    # Filling functions.

    def fill(self, block: Node, length: int = 3) -> None:
        """Some instructions, and usually a terminator."""
        builder = self._builder_at_end(block)
        for _ in self.choices.repeat(0, length) if self._ordinary else ():
            self.build(self.choices.pick(self._ordinary), builder)
        if self._terminators and not self.choices.chance(0.2):
            self.build(self.choices.pick(self._terminators), builder)

    def build(self, call: Call, builder: Node, edges: int | None = None) -> Node | None:
        made = self.writer.make(call.name, *self._arguments.operands(call, [builder]))
        if made and made.opcode in _GROWTH:
            most = self.choices.weighted(_MOST_EDGES)
            self.grow(made, self.choices.between(0, most) if edges is None else edges)
        return made

    def grow(self, instruction: Node, edges: int) -> None:
        call = CALLS[_GROWTH[instruction.opcode]]
        while edges > 0:
            operands = self._arguments.operands(call, [instruction])
            if instruction.opcode == "phi":
                batch = self.choices.pick((1, edges, self.choices.between(1, edges)))
                operands[1:] = self._arguments.incoming(instruction, batch)
                edges -= batch - 1
            self.writer.edit(call.name, *operands)
            edges -= 1

    def _builder_at_end(self, block: Node) -> Node:
        builder = self.writer.builder(block.context)
        self.writer.edit("LLVMPositionBuilderAtEnd", builder, block)
        return builder

    # One edit, observed.

    def apply(self, call: Call) -> list[Node]:
        """Make the edit, if there is a way to, and give the nodes that it concerns."""
        writer, choices = self.writer, self.choices
        if call not in writer.options.calls:
            return []
        for parameter in call.parameters:
            self.provide(parameter)
        operands = self._arguments.operands(call, [])
        if len(operands) < len(call.parameters):
            return []
        for operand in operands if call.makes != "instruction" else ():
            if isinstance(operand, Node):
                self._populate(operand, call)
        touched = _surroundings(operands)
        name = writer.names.draw(any_style=True) if call.takes_name else ""
        last = operands[-1]
        if (
            parameters.DETACHED_INSTRUCTION in call.parameters
            and isinstance(last, Node)
            and last.opcode not in RESULTS
        ):
            name = ""
        if not writer.edit(call.name, *operands, name=name):
            return []
        if made := writer.made:
            touched += _surroundings([made])
            if made.opcode in _GROWTH:
                self.grow(made, choices.below(4))
        first = operands[0]
        if parameters.ANY_BUILDER in call.parameters and isinstance(first, Node):
            # Only what is built next shows where in its block the builder stands.
            writer.ask(_AFFECTED_QUERIES["builder"], [first])
            builds = self._ordinary or self._terminators
            for _ in choices.repeat(1, 2) if builds else ():
                touched += _surroundings([self.build(choices.pick(builds), first, edges=0)])
        return touched

    def _populate(self, node: Node, call: Call) -> None:
        """Most blocks are bare, to keep programs short. Those that an edit is about are not."""
        writer, choices = self.writer, self.choices
        if parameters.BUILDER_IN_FUNCTION in call.parameters:
            # Filling any other block would take the builder away from its own.
            if node.parent and not node.parent.children and choices.chance(0.4):
                self.fill(node.parent)
        elif node.kind == "block":
            if not node.children and choices.chance(0.4):
                self.fill(node, choices.pick((0, 1, 2, 3, 12)))
            if choices.chance(0.15):
                writer.edit("LLVMSetValueName2", node, name=writer.names.draw(any_style=True))
            if (
                call.name != "LLVMDeleteBasicBlock"
                and self.function.children
                and choices.chance(0.1)
            ):
                builder = self._builder_at_end(self._arguments.pick(self.function.children))
                writer.edit("LLVMBuildCondBr", builder, True, node, node)
        elif call.parameters[0] in _BUILT_BY and node.parent and choices.chance(0.06):
            if choices.chance(0.5):
                writer.edit("LLVMInstructionRemoveFromParent", node)
            else:
                writer.edit("LLVMRemoveBasicBlockFromParent", node.parent)

    def query_affected(self, touched: Sequence[Node]) -> None:
        for kind in dict.fromkeys(node.kind for node in touched):
            self.writer.ask(_AFFECTED_QUERIES.get(kind, ()), touched)
        if touched and touched[0].opcode:
            self.writer.ask(_EDGE_QUERIES, touched[:1])

    def provide(self, parameter: Parameter) -> None:
        """See to it, where possible, that the parameter has an argument, and often a new one."""
        writer, choices, function = self.writer, self.choices, self.function
        if (
            not parameter.kinds
            or parameter.literal
            or parameter in (parameters.CONTEXT, parameters.FUNCTION)
        ):
            return
        if self._arguments.candidates(parameter, everywhere=True) and not (
            (parameter in _BUILT_BY or parameter is parameters.DETACHED) and choices.chance(0.3)
        ):
            return
        if not function.children and not writer.add_block(function):
            return
        block = self._arguments.pick(function.children)
        if parameter is parameters.DETACHED:
            if choices.chance(0.4) or not writer.edit("LLVMRemoveBasicBlockFromParent", block):
                name = writer.names.draw(any_style=True)
                made = writer.make("LLVMCreateBasicBlockInContext", function.context, name=name)
                if made and choices.chance(0.5):
                    self.fill(made)
        elif "builder" in parameter.kinds:
            self._builder_at_end(block)
        elif parameter in _BUILT_BY:
            self.build(CALLS[_BUILT_BY[parameter]], self._builder_at_end(block))
        elif "instruction" in parameter.kinds:
            self.fill(block)
            if parameter is parameters.DETACHED_INSTRUCTION and block.children:
                writer.edit("LLVMInstructionRemoveFromParent", self._arguments.pick(block.children))


def _surroundings(operands: Sequence[Operand]) -> list[Node]:
    """The nodes among `operands`, their parents and their neighbours."""
    nodes: list[Node | None] = []
    for node in operands:
        if isinstance(node, Node):
            nodes += [node, node.parent]
            if node.kind in ("block", "instruction") and node.parent:
                nodes += [node.neighbour(-1), node.neighbour(1)]
            if node.kind == "builder":
                nodes += [node.function, node.before]
    return [node for node in nodes if node and node.kind != "module"]
