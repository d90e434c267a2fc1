"""Writes a program step by step beside the model, so that no step is undefined."""

from collections import Counter
from collections.abc import Iterable, Sequence

from llconform.cases.blocks import Program, Step
from llconform.cases.blocks.calls import CALLS, Call
from llconform.cases.blocks.list_model import ListModel
from llconform.cases.blocks.model_state import LONG_NAME, Node, Undefined
from llconform.cases.blocks.steps import Argument, Atom
from llconform.strategies.blocks.names import Names
from llconform.strategies.blocks.options import Options
from llconform.strategies.choices import Choices

#: An argument of an edit, with nodes in the place of handles.
Operand = Node | Atom | Sequence[Node | Atom]

_PREFIXES = {
    "module": "m",
    "function": "f",
    "parameter": "p",
    "block": "b",
    "instruction": "i",
    "builder": "builder",
}
_RENAMES = ("LLVMSetValueName2", "LLVMInsertIntoBuilderWithName")


def _may_meet_its_old_name(value: Operand, name: str) -> bool:
    """Whether `name`, cut or with a suffix, could be the name that `value` has now.

    LLVM 22 counts that as a collision. The reference frees the old name first.
    """
    if not isinstance(value, Node) or not value.name or not name:
        return False
    old, new = value.name[:LONG_NAME], name[:LONG_NAME]
    return old.startswith(new) or new.startswith(old)


def _atom(operand: Node | Atom) -> Atom:
    return operand.handle if isinstance(operand, Node) else operand


def _argument(operand: Operand) -> Argument:
    if isinstance(operand, Node):
        return operand.handle
    if operand is None or isinstance(operand, str | int):
        return operand
    return tuple(map(_atom, operand))


class Writer:
    def __init__(
        self, choices: Choices, options: Options, *, favours_collisions: bool = False
    ) -> None:
        self.choices, self.options = choices, options
        self.names = Names(choices, options, favours_collisions=favours_collisions)
        self.model = ListModel()
        self.steps: list[Step] = []
        self.functions: list[Node] = []
        self._counts = Counter[str | None]()
        #: What the latest edit made, if anything.
        self.made: Node | None = None

    def program(self) -> Program:
        return Program(tuple(self.steps))

    def resume(self, edits: Iterable[Step]) -> None:
        """Go on from steps that another writer wrote."""
        for step in edits:
            self.model.perform(step)
            self._counts[CALLS[step.call].makes] += 1
            self.names.remember(step.name)
        self.functions = [node for node in self.model.nodes.values() if node.kind == "function"]

    def edit(self, call_name: str, *operands: Operand, name: str | None = None) -> bool:
        """Add the call if it is available and defined. A name is drawn unless one is given."""
        call = CALLS[call_name]
        number = self._counts[call.makes]
        if call not in self.options.calls or (
            call.makes == "block" and number >= self.options.max_blocks
        ):
            return False
        handle = f"{_PREFIXES[call.makes]}{number}" if call.makes else ""
        if name is None:
            name = self.names.draw() if call.takes_name else ""
        if call_name in _RENAMES and _may_meet_its_old_name(operands[-1], name):
            return False
        step = Step(call_name, tuple(map(_argument, operands)), name, handle)
        try:
            self.model.perform(step)
        except Undefined:
            return False
        self.steps.append(step)
        self.made = self.model.nodes.get(handle)
        self._counts[call.makes] += 1
        return True

    def make(self, call_name: str, *operands: Operand, name: str | None = None) -> Node | None:
        return self.made if self.edit(call_name, *operands, name=name) else None

    def ask(self, calls: Iterable[Call], nodes: Iterable[Node]) -> None:
        live = [node for node in dict.fromkeys(nodes) if node.handle in self.model.nodes]
        for call in calls:
            if call in self.options.calls:
                self.steps += self.model.queries(call, live)

    def query_all(self, calls: Iterable[Call] | None = None) -> None:
        """Ask about everything: by default, every query."""
        self.ask(self.options.queries if calls is None else calls, self.model.nodes.values())

    def add_function(self, context: str) -> Node:
        """In a new module or an old one. Each context in use has a builder."""
        modules = [each.parent for each in self.functions if each.context == context]
        if not modules:
            self.edit("LLVMCreateBuilderInContext", context)
        if not modules or self.choices.chance(0.25):
            modules = [self.make("LLVMModuleCreateWithNameInContext", context, name="")]
        name = self.choices.pick(("", "f", "main", "a"))[: self.options.max_name]
        function = self.make("LLVMAddFunction", self.choices.pick(modules), name=name)
        assert function is not None
        self.functions.append(function)
        return function

    def add_block(self, function: Node) -> Node | None:
        return self.make("LLVMAppendBasicBlockInContext", function.context, function)

    def builder(self, context: str) -> Node:
        return self.choices.pick([each for each in self.model.builders if each.context == context])
