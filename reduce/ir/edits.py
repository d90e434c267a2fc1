"""What a pass is, and the three ways to make one: in chunks, part by part, or from whole drafts.

An edit is planned on the original and made on a clone, where ids find the same parts again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import count, islice
from typing import Any, NamedTuple, TypeVar

from llconform.cases.exec import Runnable
from llconform.cases.exec.values import AnyInput, number_of
from llconform.cases.ir_text import IRText
from llconform.reduce.cases import Progress
from llconform.reduce.ir import dead_code
from llconform.reduce.ir.inputs import rearranged
from llconform.reduce.ir.observations import Observations
from llconform.reference.ir.model import Function, Module, Named
from llconform.reference.ir.printer import print_module

PartT = TypeVar("PartT", bound=Named)


class Draft(NamedTuple):
    text: str
    input: AnyInput | None


class Edit(NamedTuple):
    #: Where its pass goes on if it is taken.
    progress: Progress
    make: Callable[[], Draft]


class Original:
    """The case that is being reduced, and what its passes need to know of it."""

    def __init__(self, case: IRText) -> None:
        self.case = case
        self.module = case.shared_module
        self.version = case.llvm_version
        self.input = next(iter(case.inputs), None) if isinstance(case, Runnable) else None

    @cached_property
    def entry(self) -> Function | None:
        return self._entry_of(self.module)

    def _entry_of(self, module: Module) -> Function | None:
        return next((it for it in module.functions if it.name in self.case.entries[:1]), None)

    @cached_property
    def observations(self) -> Observations:
        return Observations(self.entry, self.input, self.version)

    @cached_property
    def dead(self) -> set[int]:
        """The ids of what has no effect already. The failure may need it all the same."""
        return dead_code.dead_ids(self.module, self.case.entries)

    def edited(self, change: Callable[[Module], object], *, sweep: bool = False) -> Draft:
        """With `sweep`, what the change leaves without an effect goes too."""
        change(module := self.module.clone())
        if sweep:
            dead_code.remove(module, self.case.entries, sparing=self.dead)
        return Draft(self.printed(module), self._input_for(module))

    def _input_for(self, module: Module) -> AnyInput | None:
        """Each parameter keeps its argument. One that was an instruction gets that one's value."""
        entry = self._entry_of(module)
        if self.input is None or self.entry is None or entry is None:
            return self.input
        given = {each.id: each.index for each in self.entry.arguments}
        sources = [
            given[it.id] if it.id in given else number_of(self.observations.first(it) or 0)
            for it in entry.arguments
        ]
        return rearranged(self.input, sources)

    def printed(self, module: Module) -> str:
        return print_module(module, self.version)

    def with_parts(
        self, parts: Sequence[PartT], change: Callable[[list[PartT]], object], sweep: bool = False
    ) -> Draft:
        def change_copies(module: Module) -> None:
            copies: dict[int, Any] = module.values_by_id()
            change([copies[part.id] for part in parts])

        return self.edited(change_copies, sweep=sweep)


#: Gives the edits that come after a point.
Pass = Callable[[Original, Progress], Iterator[Edit]]


class Bulk(NamedTuple):
    """A change that can be made to any number of parts at once."""

    parts: Callable[[Original], Sequence[Any]]
    change: Callable[[Original, list[Any]], object]
    sweep: bool = True


def each_part(change: Callable[[PartT], object]) -> Callable[[Original, list[PartT]], object]:
    return lambda _, parts: list(map(change, parts))


def in_chunks(*bulks: Bulk) -> Pass:
    """Delta debugging: each change to all its parts, then to halves of them, quarters and so on.

    No change is tried on small chunks before all have been tried on large ones. The last chunk
    comes first, as it holds the users of the others, and taking it moves no other.
    """

    def edits(original: Original, after: Progress) -> Iterator[Edit]:
        parts_of = [bulk.parts(original) for bulk in bulks]
        for level in count(after[0] if after else 0):
            sizes = [len(parts) for parts in parts_of]
            if 1 << level >= 2 * max(sizes):
                return
            for number, (bulk, parts) in enumerate(zip(bulks, parts_of, strict=True)):
                if 1 << level >= 2 * len(parts):
                    continue
                width, change = -(-len(parts) >> level), partial(bulk.change, original)
                for start in reversed(range(0, len(parts), width)):
                    if (progress := (level, number, -start)) > after:
                        chunk = parts[start : start + width]
                        yield Edit(
                            progress, partial(original.with_parts, chunk, change, bulk.sweep)
                        )

    return edits


def part_by_part(
    parts: Callable[[Original], Sequence[PartT]],
    changes: Callable[[PartT], Iterable[Callable[[Any], object]]],
    *,
    sweep: bool = False,
) -> Pass:
    """Each of the changes that suit each of the parts."""

    def edits(original: Original, after: Progress) -> Iterator[Edit]:
        for position, part in islice(enumerate(parts(original)), after[0] if after else 0, None):
            for change in changes(part):
                to_copy = partial(each_part(change), original)
                yield Edit((position,), partial(original.with_parts, [part], to_copy, sweep))

    return edits


def from_drafts(drafts: Callable[[Original], Iterable[Callable[[], Draft] | str]]) -> Pass:
    """A text is a draft with the same input."""

    def edits(original: Original, after: Progress) -> Iterator[Edit]:
        for position, draft in islice(enumerate(drafts(original)), after[0] if after else 0, None):
            make = partial(Draft, draft, original.input) if isinstance(draft, str) else draft
            yield Edit((position,), make)

    return edits
