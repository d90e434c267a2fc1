"""The base of every case that is a module with a function to run."""

from functools import cached_property
from typing import Final, Self

from llconform.cases.exec.values import AnyInput, arguments_of, environment_of, input_comments
from llconform.cases.ir_text import IRText
from llconform.reference.ir.execution import Behaviour, run
from llconform.reference.ir.model import Module

#: The entry function of a case that names no other.
ENTRY: Final = "main"


class Runnable(IRText, frozen=True, kw_only=True):
    """A module, and the arguments for each of several runs of its entry function."""

    inputs: tuple[AnyInput, ...]

    @property
    def entry(self) -> str:
        """The name of the function that the inputs are for."""
        return ENTRY

    @property
    def entries(self) -> tuple[str, ...]:
        return (self.entry,) if self.entry else ()

    @cached_property
    def behaviours(self) -> list[Behaviour]:
        """What the interpreter finds on each input."""
        module, version = self.shared_module, self.llvm_version
        return [
            run(
                module,
                self.entry,
                arguments_of(each),
                version=version,
                environment=environment_of(each),
            )
            for each in self.inputs
        ]

    def remember(self, module: Module, behaviours: list[Behaviour]) -> Self:
        """Spare the reading and running, for a case that was printed from `module`."""
        vars(self)["behaviours"] = behaviours
        return self.holding(module)

    def show(self) -> str:
        return self.text + input_comments(self.inputs)
