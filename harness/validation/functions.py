"""The verdict on one function."""

import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Final

from llconform.cases.exec.values import AnyInput
from llconform.reference.ir import execution
from llconform.reference.ir.model import Function
from llconform.strategies.inputs import Judgement, Pair, compare
from llconform.strategies.inputs.uses import globals_used_by
from llconform.validation.explanation import explained
from llconform.validation.pairing import Unpaired, definitions, is_discardable, target_after
from llconform.validation.results import FunctionVerdict, Result
from llconform.validation.unchanged import Listing, is_unchanged

#: More processes take a second to start, so a file that is done by then gets none.
_SECONDS_ALONE: Final = 2.0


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
    jobs: int = 1
    #: For the judges of one file to share, since its pipelines often make the same of a function.
    memo: dict[Hashable, Judgement] = field(default_factory=dict)
    #: The functions so far that were dropped or changed as only their callers can tell.
    left_to_callers: set[str] = field(default_factory=set, init=False)
    _reached: dict[str, Mapping[str, int]] = field(default_factory=dict, init=False)

    def pair(self, source: Function, target: Function) -> Pair:
        return Pair(source, target, self.version, self.keeps_internals)

    def all_by_name(self, names: Sequence[str], *, must_be_kept: bool) -> list[Result]:
        """A function that only its callers can show has the evidence of their runs."""
        functions = definitions(self.before)
        results: list[Result] = []
        start, is_alone = time.monotonic(), self.jobs > 1
        for done, name in enumerate(names):
            if is_alone and done < len(names) - 1 and time.monotonic() - start > _SECONDS_ALONE:
                self._search_in_parallel(functions[each] for each in names[done:])
                is_alone = False
            results.append(self.by_name(name, functions[name], must_be_kept=must_be_kept))
        pending = {name for name in names if name in self.left_to_callers}
        if not pending:
            return results
        used = set(
            globals_used_by(
                *(x for x in self.before.module.global_values() if not is_discardable(x))
            )
        )
        refined = {each.function for each in results if each.verdict is FunctionVerdict.REFINES}
        failed = (functions[str(each.function)] for each in results if each.verdict.is_failure)
        suspects = set(globals_used_by(*failed))

        def through_callers(result: Result) -> Result:
            function = functions[str(result.function)]
            inputs = sum(self._reached.get(str(each), {}).get(function.name, 0) for each in refined)
            if function not in used and function.linkage.is_local:
                message = "nothing visible uses it"
                return Result(
                    self.path, result.function, FunctionVerdict.REFINES, 0, True, None, message
                )
            if inputs and function not in suspects:
                message = "judged through its callers"
                return Result(
                    self.path, result.function, FunctionVerdict.REFINES, inputs, message=message
                )
            return result

        return [through_callers(each) if each.function in pending else each for each in results]

    def by_name(self, name: str, source: Function, *, must_be_kept: bool) -> Result:
        target = target_after(source, self.before, self.after)
        if isinstance(target, Unpaired) and target.is_wrong and must_be_kept:
            return Result(self.path, name, FunctionVerdict.DIFFERS, message=target.reason)
        if isinstance(target, Unpaired) and target.is_left_to_callers:
            self.left_to_callers.add(name)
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

    @property
    def _search(self) -> Callable[[Pair], Judgement]:
        return partial(compare, seed=self.seed, first=self.given_inputs, effort=self.effort)

    def _key(self, source: Function, target: Function) -> Hashable:
        return self.before.closure(source), self.after.closure(target), self.keeps_internals

    def _search_in_parallel(self, sources: Iterable[Function]) -> None:
        """Fill the memo. A seed gives the same judgement in any process."""
        from llconform.validation.parallel_search import searched

        pairs: dict[Hashable, Pair] = {}
        for source in sources:
            target = target_after(source, self.before, self.after)
            with suppress(MemoryError, RecursionError):  # `against` reports these.
                if isinstance(target, Function) and not is_unchanged(
                    self.before, source, self.after, target
                ):
                    pairs[self._key(source, target)] = self.pair(source, target)
        if new := {key: pair for key, pair in pairs.items() if key not in self.memo}:
            found = searched([*new.values()], self.before, self.after, self._search, self.jobs)
            self.memo.update((key, it) for key, it in zip(new, found, strict=True) if it)

    def _inconclusive(self, name: str, message: str) -> Result:
        return Result(self.path, name, FunctionVerdict.INCONCLUSIVE, message=message)

    def _compared(self, name: str, source: Function, target: Function) -> Result:
        if is_unchanged(self.before, source, self.after, target):
            return Result(
                self.path, name, FunctionVerdict.REFINES, exhaustive=True, message="unchanged"
            )
        pair = self.pair(source, target)
        if (key := self._key(source, target)) not in self.memo:
            self.memo[key] = self._search(pair)
        found = self.memo[key]
        self._reached[name] = found.reached
        if found.verdict is execution.Verdict.INCONCLUSIVE:
            return self._inconclusive(name, found.reason)
        if found.input is None:
            return Result(
                self.path,
                name,
                FunctionVerdict.REFINES,
                found.decided,
                found.exhaustive,
                None,
                found.reason,
            )
        if self.may_be_interprocedural and source.linkage.is_local:
            self.left_to_callers.add(name)
            return self._inconclusive(
                name,
                f"it is internal, and its callers may not show that {found.reason}",
            )
        message = explained(pair, found.input, found.reason)
        return Result(
            self.path, name, FunctionVerdict.DIFFERS, found.decided, False, found.input, message
        )
