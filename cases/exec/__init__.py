"""Programs to run, and what they do."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct

from llconform.cases.case import NEWEST_LLVM, OLDEST_LLVM, Operation, Vocabulary
from llconform.cases.exec.features import PROGRAM_FEATURES, features_of
from llconform.cases.exec.outcomes import Run, padding, settled
from llconform.cases.exec.pairs import REFINES, Judgement, Pair
from llconform.cases.exec.runnable import ENTRY, Runnable
from llconform.cases.exec.values import Buffer, Input

__all__ = [
    "ENTRY",
    "REFINES",
    "RUN",
    "RUN_HOSTED",
    "VOCABULARY",
    "Buffer",
    "Execution",
    "Judgement",
    "Pair",
    "Run",
    "Runnable",
    "Runs",
]


class Execution(Runnable, frozen=True, kw_only=True):
    """A module, and inputs on which its `@main` ends without undefined behaviour.

    Every run starts with the global variables as the module initialises them. `i64 @observe(i64)`
    records its argument, and returns how many times it has now been called in this run.
    """

    inputs: tuple[Input, ...]

    @cached_property
    def padding(self) -> Mapping[str, bytes]:
        return padding(self.shared_module, self.llvm_version)

    @cached_property
    def runs(self) -> list[Run | None]:
        """By the interpreter; None for an input on which the program is not fully defined."""
        return [settled(self.shared_module, each, self.padding) for each in self.behaviours]

    @cached_property
    def _features(self) -> frozenset[str]:
        return features_of(self.shared_module)

    def features(self) -> frozenset[str]:
        return self._features

    def census(self) -> Iterable[str]:
        return self._features


class Runs(Struct, frozen=True):
    """One run for each input, in order."""

    runs: list[Run]


RUN = Operation(
    "exec.run",
    "Run the function @main on each input, and give its result, external calls and final memory.",
    Execution,
    Runs,
    example=Execution(
        text="define i32 @main(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n",
        llvm_version=OLDEST_LLVM,
        last_llvm_version=NEWEST_LLVM,
        inputs=(("0x2", "0x3"),),
    ),
)

RUN_HOSTED = Operation(
    "exec.run_hosted",
    "The same, for a program that calls the C library, or intrinsics that need more of a target.",
    Execution,
    Runs,
    example=RUN.example,
)

VOCABULARY = Vocabulary(
    "exec", "Running a function", [RUN, RUN_HOSTED, REFINES], features=PROGRAM_FEATURES
)
