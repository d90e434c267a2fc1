"""A module with a pipeline to run on it, and what comes out."""

import re
import shlex
from collections.abc import Iterable
from functools import cached_property
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.case import effect_name
from llconform.cases.exec import ENTRY, Runnable
from llconform.cases.exec.values import input_comments
from llconform.cases.ir_text.tokens import without_comments
from llconform.cases.transforms.features import features_of
from llconform.cases.transforms.passes import subject_of
from llconform.reference.ir.checking import Acceptance, Checked, check_text

_BODY = re.compile(r"^define .*\n((?:(?!\}).*\n)*)", re.MULTILINE)
#: What is cached about a case and does not depend on its pipeline.
_SHARED = ("shared_module", "behaviours", "_features")


class Transformed(Struct, frozen=True, omit_defaults=True, dict=True):
    """The module after the pipeline."""

    text: str
    #: What the implementation's own verifier says, if it has one and that rejects the result.
    invalid: str = ""
    #: Why the pipeline could not be started: it does not parse, or a plugin does not load.
    not_run: str = ""


class Transformation(Runnable, frozen=True, kw_only=True):
    """A valid module, and a pipeline in the syntax of `opt -passes`.

    The implementation needs no `inputs`: on them, the kit runs `entry` before and after.
    """

    pipeline: str
    #: The function that the inputs are for. Empty if there are none, and no function has to stay.
    entry: str = ENTRY

    @property
    def result_version(self) -> int:
        """The newest syntax that an answer may be in."""
        return self.llvm_versions()[-1]

    def with_pipeline(self, pipeline: str) -> Self:
        """The same module for another subject. It is not read or run again."""
        other = replace(self, pipeline=pipeline)
        vars(other).update({name: vars(self)[name] for name in _SHARED if name in vars(self)})
        return other

    def result(self, answer: Transformed) -> Checked:
        """Read and verified once for all who ask, and not at all if the text has not changed.

        Nobody may change the module.
        """
        results: dict[str, Checked] = vars(answer).setdefault("results", {})
        if self.text not in results:
            if _lines(answer.text) == _lines(self.text):
                results[self.text] = Checked(Acceptance.VALID, module=self.shared_module)
            else:
                results[self.text] = check_text(answer.text, self.result_version)
        return results[self.text]

    def subject(self) -> str:
        return subject_of(self.pipeline)

    def ir(self) -> str:
        command = shlex.join(["opt", "-S", f"-passes={self.pipeline}", "case.ll"])
        lines = [*command.splitlines(), *(f"from {line}" for line in self.origin.splitlines())]
        return "".join(f"; {line}\n" for line in lines) + input_comments(self.inputs) + self.text

    def show(self) -> str:
        return self.ir()

    @cached_property
    def _features(self) -> frozenset[str]:
        return features_of(self.text, self.shared_module, self.llvm_version, self.entry)

    def features(self) -> frozenset[str]:
        return self._features

    def is_changed_in(self, answer: Transformed) -> bool:
        return _code(self.text) != _code(answer.text)

    def effects(self, answer: object) -> Iterable[str]:
        if isinstance(answer, Transformed) and not answer.not_run:
            yield effect_name(
                self.pipeline, "changed" if self.is_changed_in(answer) else "unchanged"
            )


def _lines(text: str) -> list[str]:
    return list(filter(None, without_comments(text).split("\n")))


def _code(text: str) -> list[list[str]]:
    """The words of each function's body."""
    return [body.split() for body in _BODY.findall(without_comments(text))]
