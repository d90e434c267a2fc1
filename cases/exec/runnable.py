"""The base of every case that is a module with a function to run."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import Self

from msgspec.structs import replace

from llconform.cases.exec.slices import ENTRY, Slice, Slicer
from llconform.cases.exec.values import Input, arguments_of, fitted, input_of, simpler_inputs
from llconform.cases.ir_text import IRText
from llconform.cases.ir_text.reductions.weight import weight
from llconform.reference.ir.execution import Behaviour, run
from llconform.reference.ir.model import Function, Module
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import ReadError


class Runnable(IRText, frozen=True, kw_only=True):
    """A module, and the arguments for each of several runs of its entry function."""

    inputs: tuple[Input, ...]

    @property
    def entry(self) -> str:
        """The name of the function that the inputs are for."""
        return ENTRY

    @property
    def entries(self) -> tuple[str, ...]:
        return (self.entry,)

    @cached_property
    def behaviours(self) -> list[Behaviour]:
        """What the interpreter finds on each input."""
        module, version = self.shared_module, self.llvm_version
        return [
            run(module, self.entry, arguments_of(each), version=version) for each in self.inputs
        ]

    def remember(self, module: Module, behaviours: list[Behaviour]) -> Self:
        """Spare the reading and running, for a case that was printed from `module`."""
        vars(self)["behaviours"] = behaviours
        return self.holding(module)

    def is_well_formed(self) -> bool:
        """Whether this is as good a case as the one that it was reduced from."""
        return True

    def show(self) -> str:
        return self.text + "".join(f"; input: {list(each)}\n" for each in self.inputs)

    def reductions(self) -> Iterator[Self]:
        return (case for case in self._candidates() if case.is_well_formed())

    def _candidates(self) -> Iterator[Self]:
        if len(self.inputs) > 1:
            yield from (replace(self, inputs=(each,)) for each in self.inputs)
            return
        for only in self.inputs:
            slicer = Slicer(self.module, arguments_of(only), self.llvm_version)
            yield from self._sliced(slicer.lone_instructions())
            yield from self._sliced(
                chain(slicer.early_returns(), slicer.foldings(), slicer.specialisations())
            )
        for case in super().reductions():
            main = case.shared_module.get(self.entry)
            assert isinstance(main, Function)
            inputs = [fitted(each, main.value_type.parameters) for each in self.inputs]
            if None not in inputs:
                yield replace(case, inputs=tuple(inputs))
        for only in self.inputs:
            yield from (replace(self, inputs=(each,)) for each in simpler_inputs(only))

    def _sliced(self, slices: Iterator[Slice]) -> Iterator[Self]:
        bound = weight(self.text)
        for module, arguments in slices:
            text = print_module(module, self.llvm_version)
            case = replace(self, text=text, inputs=(input_of(arguments),))
            with suppress(ReadError):
                if weight(text) < bound and self.can_shrink_to(case.shared_module):
                    yield case
