"""Two functions, and whether one may replace the other."""

from typing import Literal

from msgspec import Struct

from llconform.cases.case import NEWEST_LLVM, Case, Operation
from llconform.cases.exec.values import AnyInput, input_comments


class Pair(Case, frozen=True):
    """A module that defines `@src` and `@tgt`, to show one rule of the Language Reference."""

    rule: str
    text: str
    inputs: tuple[AnyInput, ...]
    #: Whether `@tgt` refines `@src` on all of the inputs.
    is_right: bool
    llvm_version: int = NEWEST_LLVM
    #: The verdict rests on what a run does not show, so `inconclusive` will do as well.
    may_be_open: bool = False

    def size(self) -> int:
        return self.text.count("\n  ")

    def show(self) -> str:
        return input_comments(self.inputs) + self.text

    def ir(self) -> str:
        return self.show()

    def features(self) -> frozenset[str]:
        return frozenset({self.rule})


class Judgement(Struct, frozen=True):
    """`no` if the target differs on some input, and `yes` if it refines on all."""

    verdict: Literal["yes", "no", "inconclusive"]
    why: str = ""


REFINES = Operation(
    "exec.refines",
    "Say whether @tgt refines @src on the inputs. LLVM has no such judge; the reference does.",
    Pair,
    Judgement,
    example=Pair(
        "example",
        "define i8 @src() {\n  ret i8 undef\n}\ndefine i8 @tgt() {\n  ret i8 1\n}\n",
        inputs=((),),
        is_right=True,
    ),
)
