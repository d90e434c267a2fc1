"""A module with a pipeline to run on it, and what comes out."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.case import effect_name
from llconform.cases.exec import ENTRY, Runnable
from llconform.cases.ir_text.tokens import without_comments
from llconform.cases.transforms.features import features_of
from llconform.cases.transforms.passes import GPU_TRIPLE, PASSES, needs_gpu, passes_in, subject_of
from llconform.cases.transforms.pruning import pruned
from llconform.reference.ir.checking import Checked, check_text
from llconform.reference.ir.model import Module
from llconform.reference.ir.printer import print_module

_BODY = re.compile(r"^define .*\n((?:(?!\}).*\n)*)", re.MULTILINE)


class Transformed(Struct, frozen=True, omit_defaults=True, dict=True):
    """The module after the pipeline."""

    text: str
    #: What the implementation's own verifier says, if it has one and that rejects the result.
    invalid: str = ""
    #: Why the pipeline could not be started: it does not parse, or a plugin does not load.
    not_run: str = ""

    def checked(self, version: int) -> Checked:
        """Read and verified once, for all who ask. Nobody may change the module."""
        return self._checked(version)

    @cached_property
    def _checked(self) -> Callable[[int], Checked]:
        return cache(partial(check_text, self.text))


class Transformation(Runnable, frozen=True, kw_only=True):
    """A valid module, and a pipeline in the syntax of `opt -passes`.

    The implementation needs no `inputs`: on them, the kit runs `entry` before and after.
    """

    pipeline: str
    #: The function that the inputs are for.
    entry: str = ENTRY

    @property
    def result_version(self) -> int:
        """The newest syntax that an answer may be in."""
        return self.llvm_versions()[-1]

    def subject(self) -> str:
        return subject_of(self.pipeline)

    def ir(self) -> str:
        command = shlex.join(["opt", "-S", f"-passes={self.pipeline}", "case.ll"])
        lines = [*command.splitlines(), *(f"input: {list(each)}" for each in self.inputs)]
        return "".join(f"; {line}\n" for line in lines) + self.text

    def show(self) -> str:
        return self.ir()

    @cached_property
    def _features(self) -> frozenset[str]:
        return features_of(self.text, self.shared_module, self.llvm_version)

    def features(self) -> frozenset[str]:
        return self._features

    def is_changed_in(self, answer: Transformed) -> bool:
        return _code(self.text) != _code(answer.text)

    def effects(self, answer: object) -> Iterable[str]:
        if isinstance(answer, Transformed) and not answer.not_run:
            yield effect_name(
                self.pipeline, "changed" if self.is_changed_in(answer) else "unchanged"
            )

    def can_shrink_to(self, module: Module) -> bool:
        """It must still meet the preconditions of the passes."""
        opcodes = {op.opcode for function in module.functions for op in function.instructions()}
        for each in passes_in(self.pipeline):
            if opcodes & each.refused_terminators(self.llvm_version):
                return False
        target = module.triple, module.data_layout
        if needs_gpu(self.pipeline) and target != (GPU_TRIPLE, self.shared_module.data_layout):
            return False
        return super().can_shrink_to(module)

    def reductions(self) -> Iterator[Self]:
        if self.inputs:
            yield replace(self, inputs=())
        if "loop-mssa(" in self.pipeline and self.subject() in PASSES:
            yield replace(self, pipeline=self.pipeline.replace("loop-mssa(", "loop("))
        if len(self.inputs) <= 1:
            for module in filter(self.can_shrink_to, pruned(self.shared_module, self.module)):
                case = replace(self, text=print_module(module, self.llvm_version))
                vars(case).update(shared_module=module)
                yield case
        yield from super().reductions()


def _code(text: str) -> list[list[str]]:
    """The words of each function's body."""
    return [body.split() for body in _BODY.findall(without_comments(text))]
