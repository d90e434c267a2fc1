"""The verdict on one function."""

from collections.abc import Sequence
from dataclasses import dataclass

from llconform.cases.exec.values import AnyInput
from llconform.reference.ir import execution
from llconform.reference.ir.model import Function
from llconform.strategies.inputs import Pair, compare
from llconform.validation.explanation import explained
from llconform.validation.pairing import Unpaired, target_after
from llconform.validation.results import Result, Verdict
from llconform.validation.unchanged import Listing, is_unchanged


@dataclass(frozen=True)
class Judge:
    """Of the functions of one file, in a module before and after. They may be the same module."""

    path: str
    before: Listing
    after: Listing
    version: int
    seed: int
    #: Tried before any other, by each function that they fit.
    given_inputs: Sequence[AnyInput] = ()
    #: A pass may have seen all callers of an internal function, and counted on what they pass.
    may_be_interprocedural: bool = False
    #: It is known that no pass has counted on what internal variables hold, or on who reads them.
    keeps_internals: bool = False
    effort: float = 1.0

    def pair(self, source: Function, target: Function) -> Pair:
        return Pair(source, target, self.version, self.keeps_internals)

    def by_name(self, name: str, source: Function, *, must_be_kept: bool) -> Result:
        target = target_after(source, self.before, self.after)
        if isinstance(target, Unpaired) and target.is_wrong and must_be_kept:
            return Result(self.path, name, Verdict.DIFFERS, message=target.reason)
        return self.against(name, source, target)

    def against(self, name: str, source: Function, target: Function | Unpaired) -> Result:
        if isinstance(target, Unpaired):
            return self._inconclusive(name, target.reason)
        try:
            return self._compared(name, source, target)
        except (MemoryError, RecursionError):
            return self._inconclusive(name, "it is too large to run")
        except Exception as error:  # One function must not cost a folder its other verdicts.
            return self._inconclusive(name, f"internal error in llconform: {error!r}")

    def _inconclusive(self, name: str, message: str) -> Result:
        return Result(self.path, name, Verdict.INCONCLUSIVE, message=message)

    def _compared(self, name: str, source: Function, target: Function) -> Result:
        if is_unchanged(self.before, source, self.after, target):
            return Result(self.path, name, Verdict.REFINES, exhaustive=True, message="unchanged")
        pair = self.pair(source, target)
        found = compare(pair, self.seed, self.given_inputs, effort=self.effort)
        if found.verdict is execution.Verdict.INCONCLUSIVE:
            return self._inconclusive(name, found.reason)
        if found.input is None:
            return Result(
                self.path,
                name,
                Verdict.REFINES,
                found.decided,
                found.exhaustive,
                None,
                found.reason,
            )
        if self.may_be_interprocedural and source.linkage.is_local:
            return self._inconclusive(
                name,
                "it is internal, and differs in a way that its callers may not show "
                f"({found.reason}); they are judged",
            )
        message = explained(pair, found.input, found.reason)
        return Result(self.path, name, Verdict.DIFFERS, found.decided, False, found.input, message)
