"""Judging a target function against a source function, one input at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from llconform.reference.ir.execution.behaviour import Behaviour
from llconform.reference.ir.execution.inputs import DEFAULT_ENVIRONMENT, Argument, Environment
from llconform.reference.ir.execution.interpreter import DEFAULT_FUEL, run
from llconform.reference.ir.execution.refinement import Refinement, refines
from llconform.reference.ir.model import LATEST_VERSION, Function, GlobalVariable, Module


@dataclass(frozen=True, slots=True)
class Explanation:
    source: str
    target: str
    first_difference: str = ""
    cause: str = ""


class Comparison:
    def __init__(
        self,
        source: Function,
        target: Function,
        *,
        version: int = LATEST_VERSION,
        fuel: int = DEFAULT_FUEL,
        keeps_internals: bool = False,
    ) -> None:
        self._source, self._target, self._version, self._fuel = source, target, version, fuel
        self.variables: list[GlobalVariable] = []
        self.calls_outside = self.uses_memory = False
        self.vscales: tuple[int, ...] = (1,)

    def _run(self, function: Function, arguments: Sequence[Argument]) -> Behaviour:
        module = cast(Module, function.parent)
        return run(module, function.name, arguments, version=self._version, fuel=self._fuel)

    def judge(
        self, arguments: Sequence[Argument], environment: Environment = DEFAULT_ENVIRONMENT
    ) -> Refinement:
        before = self._run(self._source, arguments)
        found = refines(self._run(self._target, arguments), before)
        return replace(found, is_vacuous=before.is_undefined)

    def explain(
        self, arguments: Sequence[Argument], environment: Environment = DEFAULT_ENVIRONMENT
    ) -> Explanation:
        old, new = (self._run(each, arguments).traces[0] for each in (self._source, self._target))
        return Explanation(old.reason or repr(old.result), new.reason or repr(new.result))
