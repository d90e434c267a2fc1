"""The case of the `blocks` suite."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from llconform.cases.blocks.calls import CALLS, REQUIRED_CALLS
from llconform.cases.blocks.list_model import ListModel
from llconform.cases.blocks.model_state import LONG_NAME, Undefined
from llconform.cases.blocks.steps import Step
from llconform.cases.case import EVERY_LLVM, OLDEST_LLVM, Case

#: Before this version, a suffix could take a name past the limit of 1,024 bytes.
SUFFIX_FITS_SINCE = 19
_MANY_BLOCKS = 5

FEATURES = {
    name: f"the call `{name}`" for name, call in CALLS.items() if call not in REQUIRED_CALLS
} | {
    "global-context": "modules and blocks can be in the global context",
    "across-functions": "a block can be moved straight into another function",
}


class Modelled(NamedTuple):
    """What the list model makes of a program."""

    results: list[Any]
    features: frozenset[str]
    #: The block that was moved before one of another function, and the function that it left.
    moved_across: tuple[str, str] | None


class Program(Case, frozen=True):
    """Calls to make in order. The handles `global` and `private` are contexts from the start."""

    steps: tuple[Step, ...]

    def __post_init__(self) -> None:
        _ = self.modelled

    @cached_property
    def modelled(self) -> Modelled:
        model, results = ListModel(), []
        try:
            for step in self.steps:
                results.append(model.perform(step))
        except Undefined as error:
            raise Undefined(f"step {len(results) + 1}, {step.show()}: {error}") from None
        moved_across = model.moved_across and (
            model.moved_across[0].handle,
            model.moved_across[1].handle,
        )
        return Modelled(results, frozenset(model.features), moved_across)

    @cached_property
    def _calls(self) -> Counter[str]:
        return Counter([step.call for step in self.steps])

    @cached_property
    def _names(self) -> list[str]:
        return [step.name for step in self.steps if step.name]

    @cached_property
    def _features(self) -> frozenset[str]:
        holds = {
            "global-context": any("global" in step.args for step in self.steps),
            "named": bool(self._names),
            "long-name": any(len(name) >= LONG_NAME for name in self._names),
            "many-blocks": self.size() >= _MANY_BLOCKS,
            "across-functions": "across-functions" in self.modelled.features,
        }
        calls = self._calls.keys() & FEATURES.keys()
        return frozenset([*calls, *(name for name, present in holds.items() if present)])

    def features(self) -> frozenset[str]:
        return self._features

    def size(self) -> int:
        return sum(count for call, count in self._calls.items() if CALLS[call].makes == "block")

    def extents(self) -> Mapping[str, int]:
        longest = max((len(name.encode()) for name in self._names), default=0)
        return {"blocks": self.size(), "name": longest}

    def llvm_versions(self) -> range:
        since = max((CALLS[call].since for call in self._calls), default=OLDEST_LLVM)
        stems = [name[:LONG_NAME] for name in self._names if len(name) >= LONG_NAME]
        if len(set(stems)) < len(stems):
            since = max(since, SUFFIX_FITS_SINCE)
        return EVERY_LLVM if since == OLDEST_LLVM else range(since, EVERY_LLVM.stop)

    def show(self) -> str:
        return "".join(f"{step.show()};\n" for step in self.steps)
