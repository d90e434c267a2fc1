"""Judging a target function against a source function, one input at a time."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Final, cast

from llconform.reference.ir.execution.activation import allows_vscale
from llconform.reference.ir.execution.behaviour import Behaviour, Ending
from llconform.reference.ir.execution.dependencies import Dependencies
from llconform.reference.ir.execution.explanation import Explanation, explain
from llconform.reference.ir.execution.inputs import DEFAULT_ENVIRONMENT, Argument, Environment
from llconform.reference.ir.execution.interpreter import DEFAULT_FUEL, RULES
from llconform.reference.ir.execution.opcodes.constants import is_interposable
from llconform.reference.ir.execution.outside.world import World
from llconform.reference.ir.execution.program import Program, Rule
from llconform.reference.ir.execution.refinement import Refinement, Verdict, compare
from llconform.reference.ir.execution.runs import Runs
from llconform.reference.ir.execution.stops import Exhausted, NotProvided
from llconform.reference.ir.model import (
    LATEST_VERSION,
    CallBase,
    Function,
    GlobalVariable,
    Module,
    PointerType,
)

_VSCALES: Final = (1, 2, 4, 8, 16)


class Comparison:
    """Two functions of the same type, in one module or in two.

    With `keeps_internals`, internal variables are inputs and outputs too. That is right unless a
    pass may have looked at all their uses.
    """

    def __init__(
        self,
        source: Function,
        target: Function,
        *,
        version: int = LATEST_VERSION,
        fuel: int = DEFAULT_FUEL,
        keeps_internals: bool = False,
        rules: Mapping[str, Rule] = RULES,
    ) -> None:
        self._fuel = fuel
        self._used = used = Dependencies([source, target])
        names = dict.fromkeys(each.name for each in used.variables if each.name)

        def program(entry: Function) -> Program:
            found = (cast(Module, entry.parent).get(name) for name in names)
            variables = [
                each
                for each in found
                if isinstance(each, GlobalVariable)
                and (keeps_internals or not each.linkage.is_local)
            ]
            return Program(entry, version, rules, variables, keeps_internals=keeps_internals)

        self._source, self._target = program(source), program(target)
        self._alignments: dict[str, int] = {}
        for each in (*self._source.variables, *self._target.variables):
            name = f"@{each.name}"
            self._alignments[name] = max(self._alignments.get(name, 1), each.align or 1)

    @cached_property
    def variables(self) -> list[GlobalVariable]:
        """Those of the source whose contents an input may set."""
        return [
            each
            for each in self._source.variables
            if not each.is_constant or each.is_declaration or is_interposable(each)
        ]

    @cached_property
    def calls_outside(self) -> bool:
        """Whether what declared functions do may matter."""
        callees = (op.callee for op in self._used.instructions() if isinstance(op, CallBase))
        return self._source.entry.value_type.vararg or any(
            not isinstance(each, Function)
            or (not each.is_intrinsic and (each.is_declaration or is_interposable(each)))
            for each in callees
        )

    @cached_property
    def uses_memory(self) -> bool:
        """Whether the addresses or the contents of objects may matter."""
        return any(
            isinstance(each.type.scalar, PointerType)
            for op in self._used.instructions()
            for each in (op, *(op.arguments if isinstance(op, CallBase) else op.operands))
        )

    @cached_property
    def vscales(self) -> tuple[int, ...]:
        """The values of `vscale` that are worth trying."""
        used = self._used
        allowed = [each for each in _VSCALES if all(allows_vscale(f, each) for f in used.functions)]
        matters = (
            any(type.is_scalable for type in used.types)
            or any(each.name.startswith("llvm.vscale") for each in used.functions)
            or any(getattr(op, "source_type", op.type).is_scalable for op in used.instructions())
        )
        return tuple(allowed[: 3 if matters else 1]) or (1,)

    def _runs(self, arguments: Sequence[Argument], environment: Environment) -> tuple[Runs, Runs]:
        world = World(environment, self._alignments)
        source, target = (
            Runs(each, arguments, world, self._fuel) for each in (self._source, self._target)
        )
        return source, target

    def behaviours(
        self, arguments: Sequence[Argument], environment: Environment = DEFAULT_ENVIRONMENT
    ) -> tuple[Behaviour, Behaviour]:
        """Those of the source and of the target."""
        source, target = self._runs(arguments, environment)
        before = source.behaviour()
        source.world.is_settled = True
        return before, target.behaviour()

    def judge(
        self, arguments: Sequence[Argument], environment: Environment = DEFAULT_ENVIRONMENT
    ) -> Refinement:
        """Raises ValueError if the arguments do not fit the functions."""
        source, target = self._runs(arguments, environment)
        before = source.behaviour()
        if before.is_undefined:
            return Refinement(Verdict.YES, is_vacuous=True)
        trace = before.traces[0]
        if trace.ending is Ending.UNDECIDED and trace.stop in (Exhausted, NotProvided):
            return Refinement(Verdict.INCONCLUSIVE, "undecided", f"in the original: {trace.reason}")
        source.world.is_settled = True
        return compare(target.behaviour(), before)

    def explain(
        self, arguments: Sequence[Argument], environment: Environment = DEFAULT_ENVIRONMENT
    ) -> Explanation:
        return explain(*self._runs(arguments, environment))
