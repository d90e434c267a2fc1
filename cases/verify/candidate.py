"""A module that may be invalid. What is wrong with it is not in its JSON, for no adapter to see."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from llconform.cases.ir_text import IRText
from llconform.cases.verify.diagnosis import Diagnosis, diagnose, diagnose_module


class Candidate(IRText, frozen=True, kw_only=True):
    """A module in LLVM's textual IR, which is valid or breaks exactly one rule."""

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """Raises `UnsupportedError` for a text that the reference cannot judge."""
        if not (module := self.readable_module):
            return diagnose(self.text, self.llvm_version)
        may_have_debug_info = "!" in self.text or "dbg" in self.text
        return diagnose_module(module.clone() if may_have_debug_info else module, self.llvm_version)

    @cached_property
    def fault(self) -> str | None:
        """The id of the rule that it breaks."""
        return min(self.diagnosis.faults, default=None)

    def census(self) -> Iterable[str]:
        return {*super().census(), f"fault:{self.fault}" if self.fault else "valid"}

    def extents(self) -> Mapping[str, int]:
        return {"instructions": self.size()}
