"""The types of the calls' parameters: what each argument may be."""

from collections.abc import Callable
from dataclasses import dataclass

from llconform.cases.blocks.model_edits import INTEGER_RESULTS, RESULTS, TERMINATORS
from llconform.cases.blocks.model_state import Kind, Node


@dataclass(frozen=True, eq=False)
class Parameter:
    what: str
    #: The kinds of handle that it takes, and what must hold of one.
    kinds: tuple[Kind, ...] = ()
    holds: Callable[[Node], object] | None = None
    #: The type of the plain value that it takes, if any. Numbers are below 2^32.
    literal: type | None = None
    #: Set if it is a list.
    item: "Parameter | None" = None

    def admits(self, node: Node) -> bool:
        return node.kind in self.kinds and (self.holds is None or bool(self.holds(node)))


def _instruction(what: str, *opcodes: str) -> Parameter:
    return Parameter(what, ("instruction",), lambda node: node.opcode in opcodes)


_LOCALS: tuple[Kind, ...] = ("block", "instruction", "parameter")

CONTEXT = Parameter("a context", ("context",))
MODULE = Parameter("a module", ("module",))
FUNCTION = Parameter("a function", ("function",))
DEFINITION = Parameter("a function with blocks", ("function",), lambda node: node.children)

BLOCK = Parameter("a block", ("block",))
BLOCK_OR_NULL = Parameter("a block or null", ("block",), literal=type(None))
ATTACHED = Parameter("a block in a function", ("block",), lambda node: node.parent)
DETACHED = Parameter("a block in no function", ("block",), lambda node: not node.parent)
BLOCKS = Parameter("a list of blocks", item=BLOCK)

INSTRUCTION = Parameter("an instruction", ("instruction",))
ATTACHED_INSTRUCTION = Parameter(
    "an instruction in a block", ("instruction",), lambda node: node.parent
)
INSTRUCTION_OR_NULL = Parameter("an instruction or null", ("instruction",), literal=type(None))
DETACHED_INSTRUCTION = Parameter(
    "an instruction in no block", ("instruction",), lambda node: not node.parent
)
TERMINATOR = _instruction("a terminator", *TERMINATORS)
BRANCH = _instruction("a `br`", "br")
CONDITIONAL = Parameter(
    "a conditional `br`", ("instruction",), lambda n: n.opcode == "br" and n.values
)
SWITCH = _instruction("a `switch`", "switch")
INDIRECT_BRANCH = _instruction("an `indirectbr`", "indirectbr")
CATCH_SWITCH = _instruction("a `catchswitch`", "catchswitch")
PHI = _instruction("a `phi`", "phi")

ANY_BUILDER = Parameter("a builder", ("builder",))
BUILDER = Parameter(
    "a builder whose position still exists", ("builder",), lambda n: not n.is_dangling
)
BUILDER_IN_FUNCTION = Parameter(
    "a builder that is positioned in a function",
    ("builder",),
    lambda node: not node.is_dangling and node.function,
)

VALUE = Parameter("a value", ("function", *_LOCALS), literal=int)
LOCAL = Parameter("a block, instruction or parameter", _LOCALS)
NAMEABLE = Parameter(
    "a value that can be named", _LOCALS, lambda n: not n.opcode or n.opcode in RESULTS
)
INTEGER = Parameter(
    "an `i32` value",
    ("instruction", "parameter"),
    lambda node: not node.opcode or node.opcode in INTEGER_RESULTS,
    literal=int,
)
# The builder folds an operation on constants alone, and then makes no instruction.
VARIABLE = Parameter("an `i32` value that is no constant", INTEGER.kinds, INTEGER.holds)
INTEGERS = Parameter("a list of `i32` values", item=INTEGER)
CONSTANT = Parameter("an `i32` constant", literal=int)
CONDITION = Parameter("an `i1` constant", literal=bool)
INDEX = Parameter("an index", literal=int)
COUNT = Parameter("an expected count", literal=int)
