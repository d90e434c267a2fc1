"""Arguments that are worth trying: ends of lists, neighbours, repeated edges, self loops."""

from collections.abc import Callable, Sequence
from itertools import islice

from llconform.cases.blocks import parameters
from llconform.cases.blocks.calls import Call
from llconform.cases.blocks.model_edits import PARAMETERS, outside_users
from llconform.cases.blocks.model_state import Node
from llconform.cases.blocks.parameters import Parameter
from llconform.strategies.blocks.writer import Operand, Writer

_CONSTANTS = (0, 1, 2, 7, 42, 255, 256, 2**31 - 1, 2**31, 2**32 - 1)


class ArgumentGenerator:
    """Picks mostly from one of the writer's functions, and always from its context."""

    def __init__(self, writer: Writer, function: Node, *, reserves_successors: bool) -> None:
        self.writer, self.choices, self.function = writer, writer.choices, function
        #: Terminators are told to expect all the successors that they will get.
        self._reserves_successors = reserves_successors

    def pick(self, nodes: Sequence[Node]) -> Node:
        """Any of them, but more often the first or the last."""
        index = self.choices.below(len(nodes) + len(nodes) // 3 + 1)
        return nodes[index] if index < len(nodes) else nodes[-(index % 2)]

    def candidates(self, parameter: Parameter, *, everywhere: bool) -> list[Node]:
        function = self.function
        if everywhere or not {"block", "instruction"}.issuperset(parameter.kinds):
            nodes = [n for n in self.writer.model.nodes.values() if n.kind in parameter.kinds]
            nodes = [node for node in nodes if node.context == function.context]
        elif parameter.kinds == ("block",):
            nodes = function.children
        else:
            nodes = [instruction for block in function.children for instruction in block.children]
        return list(filter(parameter.holds, nodes)) if parameter.holds else nodes

    def node(
        self, parameter: Parameter, suits: Callable[[Node], object] | None = None
    ) -> Node | None:
        for everywhere in (self.choices.chance(0.15), True):
            nodes = self.candidates(parameter, everywhere=everywhere)
            if suits and nodes:
                start = nodes.index(self.pick(nodes))
                nodes = list(islice(filter(suits, nodes[start:] + nodes[:start]), 1))
            if nodes:
                return self.pick(nodes)
        return None

    def operands(self, call: Call, chosen: list[Operand]) -> list[Operand]:
        """`chosen` and then the rest of the arguments, or as many as can be found."""
        for parameter in call.parameters[len(chosen) :]:
            operand = self._operand(call, parameter, chosen)
            if operand is None and parameter.literal is not type(None):
                break
            chosen.append(operand)
        if call.name == "LLVMAddIncoming" and chosen and isinstance(chosen[0], Node):
            chosen[1:] = self.incoming(chosen[0], self.choices.pick((1, 1, 2, 3, 0, 5, 9)))
        return chosen

    def _operand(self, call: Call, parameter: Parameter, chosen: Sequence[Operand]) -> Operand:
        choices = self.choices
        nodes = [each for each in chosen if isinstance(each, Node)]
        match parameter:
            case parameters.CONTEXT:
                return self.function.context
            case parameters.FUNCTION if not choices.chance(0.3):
                return self.function
            case parameters.CONDITION:
                return choices.chance(0.5)
            case parameters.COUNT:
                return 500 if self._reserves_successors else choices.pick((0, 1, 2, 4, 10))
            case parameters.INDEX:
                return choices.below(max(1, len(nodes[0].successors)) if nodes[0].opcode else 2)
            case parameters.CONSTANT:
                value = choices.pick((len(nodes[0].labels), *_CONSTANTS, choices.below(1000)))
                return 1000 + len(nodes[0].labels) if value in nodes[0].labels else value
            case parameters.INTEGER:
                return self._integer()
            case parameters.INTEGERS:
                return [self._integer() for _ in range(PARAMETERS)]
            case parameters.BLOCKS:
                return []
            case parameters.INSTRUCTION_OR_NULL:
                inside = nodes[-1].children
                return self.pick(inside) if inside and not choices.chance(0.25) else None
            case parameters.BLOCK_OR_NULL if choices.chance(0.4):
                return None
            case parameters.BLOCK if nodes and nodes[0].kind == "instruction":
                return self._target(nodes[0].successors, nodes[0].parent)
            case parameters.BLOCK if call.makes:
                return self._target(nodes[2:] or nodes[1:], nodes[0].parent)
            case parameters.BLOCK if (
                parameters.INSTRUCTION_OR_NULL in call.parameters and choices.chance(0.8)
            ):
                return self.node(parameter, lambda block: block.children) or self.node(parameter)
            case parameters.ATTACHED if call.name.startswith("LLVMMove") and nodes:
                return self._destination(nodes[0], call)
            case parameters.BUILDER | parameters.BUILDER_IN_FUNCTION if choices.chance(0.7):
                self._reposition()
        if call.name in ("LLVMDeleteBasicBlock", "LLVMInstructionEraseFromParent"):
            return self.node(parameter, lambda node: not outside_users(self.writer.model, node))
        return self.node(parameter)

    def _reposition(self) -> None:
        builder = self.writer.builder(self.function.context)
        if self.function.children:
            block = self.pick(self.function.children)
            if not (
                block.children
                and self.choices.chance(0.4)
                and self.writer.edit(
                    "LLVMPositionBuilderBefore", builder, self.pick(block.children)
                )
            ):
                self.writer.edit("LLVMPositionBuilderAtEnd", builder, block)

    def _integer(self) -> Node | int:
        if self.choices.chance(0.4):
            if self.choices.chance(0.2):
                node = self.node(parameters.INTEGER)
            else:
                inside = (
                    self.pick(self.function.children).children if self.function.children else []
                )
                node = self.pick(inside) if inside else None
            if node and parameters.INTEGER.admits(node):
                return node
        return self.choices.pick((*_CONSTANTS, self.choices.below(1000)))

    def _target(self, earlier: Sequence[object], source: Node | None) -> Node | None:
        """Often a block that has an edge already, or the edge's own source."""
        style = self.choices.below(10)
        if style >= 7 and earlier:
            again = earlier[-1] if style == 7 else self.choices.pick(earlier)
            if isinstance(again, Node) and again.kind == "block":
                return again
        return source if style == 6 and source else self.node(parameters.BLOCK)

    def incoming(self, phi: Node, count: int) -> list[Operand]:
        values, blocks = [*phi.values], [*phi.labels]
        for _ in range(count):
            block = self._target(blocks, phi.parent)
            if block is None:
                break
            if block in blocks and not self.choices.chance(0.3):
                values.append(values[blocks.index(block)])
            else:
                values.append(phi if self.choices.chance(0.05) else self._integer())
            blocks.append(block)
        return [values[len(phi.values) :], blocks[len(phi.values) :]]

    def _destination(self, block: Node, call: Call) -> Node:
        # A move before another function's block ends its program, so it has a generator of its own.
        may_leave = call.name == "LLVMMoveBasicBlockAfter"
        if may_leave and "across-functions" in self.writer.options.features:
            other = self.choices.pick(self.writer.functions)
            if other.context == block.context and other.children and self.choices.chance(0.7):
                return self.pick(other.children)
        if self.choices.chance(0.25):
            return block.neighbour(self.choices.between(-1, 1)) or block
        return self.pick(block.siblings)
