"""A Hypothesis state machine that checks a Python binding of the block API."""

from collections.abc import Sequence
from typing import Any

from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from hypothesis.strategies import SearchStrategy, runner

from llconform.cases.blocks import Step
from llconform.cases.blocks.binding_calls import BindingCalls
from llconform.cases.blocks.calls import CALLS, REQUIRED_CALLS
from llconform.cases.blocks.list_model import ListModel, first_disagreement
from llconform.cases.blocks.program import FEATURES
from llconform.cases.case import NEWEST_LLVM
from llconform.reference.ir import block_api
from llconform.strategies.blocks.function_editor import FunctionEditor
from llconform.strategies.blocks.generators import MIX, SMALL, start
from llconform.strategies.blocks.options import LONGEST_NAME, MOST_BLOCKS, Options
from llconform.strategies.blocks.writer import Writer
from llconform.strategies.choices import Choices, strategy

_REQUIRED = ("context_create", "const_int", *(call.function_name for call in REQUIRED_CALLS))


def _next_steps() -> SearchStrategy[list[Step]]:
    """Rules take concrete steps, so a failure prints as a test that runs by itself."""

    def generate(machine: "BlockMachine", choices: Choices) -> list[Step]:
        writer = Writer(choices, machine._options)
        writer.resume(machine._edits)
        if not writer.functions:
            start(writer, SMALL)
        else:
            calls = machine._options.among(MIX)
            FunctionEditor(writer, choices.pick(writer.functions)).apply(choices.pick(calls))
        return writer.steps

    return runner().flatmap(lambda machine: strategy(lambda choices: generate(machine, choices)))


class BlockMachine(RuleBasedStateMachine):
    """Edits some functions, and after each rule holds every query to the `core` requirements.

    To test your own binding, subclass this and set `api` to a module or object with functions
    named as those of `llconform.reference.ir.block_api` are. Calls that it lacks are left out.
    """

    api: Any = block_api
    #: Features to leave out although their functions exist, such as `across-functions`.
    lacks: Sequence[str] = ()
    max_name: int = LONGEST_NAME

    def __init__(self) -> None:
        super().__init__()
        if missing := [name for name in _REQUIRED if not hasattr(self.api, name)]:
            raise TypeError(f"the api lacks {', '.join(missing)}")
        absent = [name for name, c in CALLS.items() if not hasattr(self.api, c.function_name)]
        if not hasattr(self.api, "get_global_context"):
            absent.append("global-context")
        self._options = Options.checked(
            FEATURES, [*absent, *self.lacks], MOST_BLOCKS, self.max_name, NEWEST_LLVM
        )
        self._binding, self._model = BindingCalls(self.api), ListModel()
        self._edits: list[Step] = []

    @initialize(steps=_next_steps())
    def create(self, steps: list[Step]) -> None:
        self.perform(steps)

    @rule(steps=_next_steps())
    def perform(self, steps: list[Step]) -> None:
        for step in steps:
            self._check(step)

    @invariant()
    def every_query_agrees(self) -> None:
        for call in self._options.queries:
            for step in self._model.queries(call, self._model.nodes.values()):
                self._check(step)

    def _check(self, step: Step) -> None:
        modelled, actual = self._model.perform(step), self._binding.perform(step)
        if isinstance(actual, list):
            at = first_disagreement(step, actual, modelled)
            assert at is None, (
                f"{step.show(step.each[at])} gave {actual[at]!r}, not {modelled[at]!r}"
            )
        else:
            assert actual == modelled, f"{step.show()} gave {actual!r}, not a new object"
            self._edits.append(step)
