"""A module with a pipeline to run on it, and what comes out."""

import re
import shlex
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self, cast

from msgspec import Struct
from msgspec.structs import replace

from llconform.cases.case import effect_name
from llconform.cases.exec import ENTRY, Runnable
from llconform.cases.exec import features as programs
from llconform.cases.exec.values import input_comments
from llconform.cases.ir_text.tokens import without_comments
from llconform.cases.transforms.features import features_of
from llconform.cases.transforms.opt_flags import IN_ORDER, TUNING
from llconform.cases.transforms.passes import subject_of
from llconform.cases.transforms.patterns import pattern_of
from llconform.reference.ir.checking import Acceptance, Checked, check_text
from llconform.reference.ir.execution import Behaviour

_DEFINITION = re.compile(r"^@.*|^define .*\n(?:(?!\}).*\n)*", re.MULTILINE)
_FLOAT_ARITHMETIC = re.compile(r"= f(add|sub|mul) |@llvm\.fmuladd")
_GROUP = re.compile(r" #\d+")
#: What is cached about a case and does not depend on its pipeline.
_SHARED = ("shared_module", "behaviours", "_features")


class Transformed(Struct, frozen=True, omit_defaults=True):
    """The module after the pipeline."""

    text: str
    #: What the implementation's own verifier says, if it has one and that rejects the result.
    invalid: str = ""
    #: Why the pipeline could not be started: it does not parse, or a plugin does not load.
    not_run: str = ""
    #: How many rewrites the pipeline came to, if the case set a limit that it can keep to.
    rewrites: int | None = None


class Expanded(Struct, frozen=True):
    """The pipeline with the passes that `default<O2>` and the like stand for."""

    pipeline: str


class Transformation(Runnable, frozen=True, kw_only=True):
    """A valid module, and a pipeline in the syntax of `opt -passes`.

    The implementation needs no `inputs`: on them, the kit runs `entry` before and after.
    """

    pipeline: str
    #: The function that the inputs are for. Empty if there are none, and no function has to stay.
    entry: str = ENTRY
    #: Asks to stop after so many rewrites, to find the wrong one. It may be ignored.
    rewrites: int | None = None
    #: LLVM's tuning options for this case alone, such as `-slp-threshold=-9`. They may be ignored.
    options: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        """Other options write files, and a stored case may come from anyone."""
        for each in self.options:
            if not each.startswith("-") or each.lstrip("-").partition("=")[0] not in TUNING:
                raise ValueError(f"{each!r} is not a tuning option")

    @cached_property
    def memo(self) -> dict[object, Any]:
        """What is known of the module, its inputs and its results, for any pipeline."""
        return {}

    @cached_property
    def behaviours(self) -> list[Behaviour]:
        if "behaviours" not in self.memo:
            self.memo["behaviours"] = super().behaviours
        return cast(list[Behaviour], self.memo["behaviours"])

    @property
    def result_version(self) -> int:
        """The newest syntax that an answer may be in."""
        return self.llvm_versions()[-1]

    def with_pipeline(self, pipeline: str) -> Self:
        """The same module for another subject. It is not read or run again."""
        other = replace(self, pipeline=pipeline)
        vars(other)["memo"] = self.memo
        vars(other).update({name: vars(self)[name] for name in _SHARED if name in vars(self)})
        return other

    def result(self, answer: Transformed) -> Checked:
        """Read and verified once for all who ask, and not at all if the text has not changed.

        Nobody may change the module.
        """
        text, checked = self.memo.get("result", (None, None))
        if text != answer.text:
            if _lines(answer.text) == _lines(self.text):
                checked = Checked(Acceptance.VALID, module=self.shared_module)
            else:
                checked = check_text(answer.text, self.result_version)
            self.memo["result"] = answer.text, checked
        return cast(Checked, checked)

    def may_reorder_floats(self) -> bool:
        """A forced vector width lets the loop vectoriser do so, without any fast-math flag."""
        is_forced = "llvm.loop.vectorize" in self.text or "-force-vector" in "".join(self.options)
        may_reorder = is_forced and IN_ORDER not in self.options
        vectorises = "loop-vectorize" in self.pipeline or "<O" in self.pipeline
        return may_reorder and vectorises and bool(_FLOAT_ARITHMETIC.search(self.text))

    def subject(self) -> str:
        return subject_of(self.pipeline)

    def command(self) -> str:
        return shlex.join(["opt", "-S", f"-passes={self.pipeline}", *self.options, "case.ll"])

    def ir(self) -> str:
        lines = [
            *self.command().splitlines(),
            *(f"from {line}" for line in self.origin.splitlines()),
        ]
        return "".join(f"; {line}\n" for line in lines) + input_comments(self.inputs) + self.text

    def show(self) -> str:
        return self.ir()

    @cached_property
    def _features(self) -> frozenset[str]:
        return features_of(self.shared_module, self.llvm_version, self.entry)

    def features(self) -> frozenset[str]:
        return self._features

    def pattern(self) -> frozenset[str]:
        return pattern_of(self._features | programs.features_of(self.shared_module, self.entry))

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
    """The words of each definition. Groups are left out, as LLVM adds its own for intrinsics."""
    return [each.split() for each in _DEFINITION.findall(_GROUP.sub("", without_comments(text)))]
