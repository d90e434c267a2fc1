"""Choices that Hypothesis records, in a form that its shrinker can work on.

Hypothesis keeps a flat sequence of numbers, and shrinks by zeroing and deleting some. So that this
does not shift the meaning of all that follow, the sequence spells out the tree of parts:

    part = OPEN position (digit | part)* END

Every sequence gives a valid example. `position` counts from 1 among the parts of its parent, so
deleting one leaves the others in place. The rounds of a list all have position 1, and close up. A
part that is absent or has run out of digits goes on with the simplest choices. What is left unread
is skipped and marked for removal, as is a part whose position has been passed. The shrinker begins
by trying 0 for each small number whose range starts there. Only positions have such a range, so
that pass drops whole parts, from the outermost in, at one call each.

A new example must be well formed, and as rich as the PRNG's. So Hypothesis draws a seed first, and
nearly all the weight of each later draw is on what the PRNG would choose. A replay ignores weights.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from operator import methodcaller
from typing import Final, TypeVar

from hypothesis import reject
from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies import SearchStrategy

from llconform.strategies.choices import Choices, RandomChoices, Weighted

T = TypeVar("T")

# Tokens stay below 100, since Hypothesis mixes larger constants from source files into its draws.
_END: Final = 1
_OPEN: Final = 2
_ZERO: Final = 3
#: The rest of the part comes from a PRNG, whose seed is the next token.
_SEED: Final = 99
_BASE: Final = _SEED - _ZERO
#: Hypothesis discards an example of over 8 KiB, and a token takes two bytes.
_MOST_TOKENS: Final = 3000
_NEARLY_ALL: Final = 1 - 1e-9
_NONE: Final = -1
_FEW_OPTIONS: Final = 3
_OPTIONS_PER_LIST: Final = 32


class _Simplest(Choices):
    def below(self, bound: int) -> int:
        return 0

    def chance(self, probability: float) -> bool:
        return probability >= 1


_SIMPLEST: Final = _Simplest()


@dataclass(slots=True, eq=False)
class _Part:
    #: Whether the sequence has it at all.
    is_recorded: bool = True
    #: Where its choices come from, once it reads no more tokens.
    rest: Choices | None = None
    #: Whether it has an `END` that is still to be read.
    is_open: bool = True
    children: int = 0


class _HypothesisChoices(Choices):
    def __init__(self, data: ConjectureData) -> None:
        self._data = data
        self._tokens = 0
        # No two spans share a label, or Hypothesis would fill a run with copies of one example.
        self._labels = count()
        #: The shrinker clears this at once, which spares it proposals and the search in `retry`.
        self._is_new = bool(self._draw(1, least=0))
        seed = data.draw_bytes(5, 5).hex()
        self._proposals = RandomChoices(seed) if self._is_new else _SIMPLEST
        self._parts = [_Part()]
        #: The position of a part whose `OPEN` has been read, and that has yet to be entered.
        self._pending = _NONE
        data.start_span(next(self._labels))

    def below(self, bound: int) -> int:
        number = self._number(self._proposals.below(bound), bound)
        return self._rest.below(bound) if number is None else number

    def chance(self, probability: float) -> bool:
        proposal = self._proposals.chance(probability)
        number = self._number(proposal, 2) if 0 < probability < 1 else proposal
        return self._rest.chance(probability) if number is None else bool(number)

    def weighted(self, table: Weighted[T]) -> T:
        """It records the position, which other weights do not change."""
        positions = [index for index, (weight, _) in enumerate(table.rows) if weight > 0]
        proposal = positions[bisect_right(table.bounds, self._proposals.below(table.bounds[-1]))]
        position = self._number(proposal, len(table.rows))
        if position is None:
            return self._rest.weighted(table)
        return table.rows[position][1] if position in positions else table.options[0]

    def several(self, options: Sequence[T], least: int, most: int) -> list[T]:
        positions = self._list(
            lambda source: source.several(range(len(options)), least, most), len(options)
        )
        return [options[each] for each in positions[:most] + [0] * (least - len(positions))]

    def subset(self, options: Iterable[T], probability: float = 0.5) -> list[T]:
        listed = list(options)
        positions = self.by_chance(dict.fromkeys(range(len(listed)), probability))
        return [listed[each] for each in positions]

    def by_chance(self, probabilities: Mapping[T, float]) -> list[T]:
        if len(probabilities) <= _FEW_OPTIONS:
            return super().by_chance(probabilities)
        rows = list(probabilities.items())
        chosen: set[T] = set()
        # In short lists, so that most of those that are not needed can be dropped at once.
        for start in range(0, len(rows), _OPTIONS_PER_LIST):
            some = rows[start : start + _OPTIONS_PER_LIST]
            chances = {position: chance for position, (_, chance) in enumerate(some)}
            choose = methodcaller("by_chance", chances)
            chosen.update(some[each][0] for each in self._list(choose, len(some)))
        return [each for each, chance in rows if chance >= 1 or (chance > 0 and each in chosen)]

    @contextmanager
    def part(self) -> Iterator[None]:
        parent = self._parts[-1]
        parent.children += 1
        part = self._enter(min(parent.children, _SEED))
        yield
        self._leave(part)

    def each(self, items: Iterable[T]) -> Iterator[T]:
        with self.part():
            for item in items:
                with self.part():
                    yield item

    def deletable(self, items: Sequence[T], least: int = 0) -> Iterator[T]:
        return self._rounds(items, least, len(items))

    def repeat(self, least: int, most: int) -> Iterator[int]:
        proposal = (self._parts[-1].rest or self._proposals).between(least, most)
        return (done for done, _ in enumerate(self._rounds(range(most), least, proposal)))

    def retry(self, attempts: int, generate: Callable[[Choices], T | None]) -> T | None:
        """The PRNG looks for an attempt that succeeds, and Hypothesis records that one."""
        if self._parts[-1].rest not in (None, _SIMPLEST):
            return self._rest.retry(attempts, generate)
        found, outer = None, self._proposals
        if self._is_new:
            for seed in (outer.bits(32) for _ in range(attempts)):
                if (found := generate(RandomChoices(seed))) is not None:
                    self._proposals = RandomChoices(seed)
                    break
            else:
                return None
        with self.part():
            result = generate(self)
        self._proposals = outer
        # An example that is too large to record departs from the attempt that was found.
        if result is None and (found is None or self._tokens < _MOST_TOKENS):
            reject()
        return found if result is None else result

    def finish(self) -> None:
        self._leave(self._parts[0])

    @property
    def _rest(self) -> Choices:
        return self._parts[-1].rest or _SIMPLEST

    def _rounds(self, items: Sequence[T], least: int, proposal: int) -> Iterator[T]:
        with self.part():
            kept = 0
            for position, item in enumerate(items):
                is_needed = least - kept >= len(items) - position
                if self._parts[-1].rest is _SIMPLEST and not is_needed:
                    continue
                part = self._enter(1, is_proposed=position < proposal)
                is_drawn = part.rest is None or (part.rest is not _SIMPLEST and position < proposal)
                if is_drawn or is_needed:
                    kept += 1
                    yield item
                self._leave(part)

    def _list(self, choose: Callable[[Choices], list[int]], bound: int) -> list[int]:
        """Numbers below `bound`, of which the shrinker can delete any."""
        proposals, numbers = iter(choose(self._proposals)), []
        with self.part():
            while bound and (number := self._number(next(proposals, None), bound)) is not None:
                numbers.append(number)
            return numbers if self._rest is _SIMPLEST else choose(self._rest)

    def _number(self, proposal: int | None, bound: int) -> int | None:
        """None if the part has no digit here, or `proposal` is None in a new example."""
        unit, number = 1, 0
        while unit * _BASE < bound:
            unit *= _BASE
        while unit:
            token = self._next(_END if proposal is None else _ZERO + proposal // unit % _BASE)
            if not _ZERO <= token < _SEED:
                return None
            number, unit = number + (token - _ZERO) * unit, unit // _BASE
        return min(number, bound - 1)

    def _next(self, proposal: int, position: int = 1) -> int:
        """The current part's next token. An `OPEN` stays the next until its part is entered."""
        part = self._parts[-1]
        if part.rest:
            return _END
        if self._pending != _NONE:
            return _OPEN
        proposal = proposal if self._tokens < _MOST_TOKENS else _SEED
        token = self._draw(proposal if self._is_new else _END)
        if token == _OPEN:
            self._pending = self._draw(position if self._is_new else 1, least=0)
        elif token == _END:
            part.rest, part.is_open = _SIMPLEST, False
        elif token == _SEED:
            part.rest = RandomChoices(self._draw(_ZERO + self._proposals.below(_BASE), _ZERO))
        return token

    def _draw(self, proposal: int, least: int = _END) -> int:
        self._tokens += 1
        return self._data.draw_integer(least, _SEED, weights={proposal: _NEARLY_ALL})

    def _enter(self, position: int, *, is_proposed: bool = True) -> _Part:
        while (token := self._next(_OPEN if is_proposed else _END, position)) != _END:
            if token == _OPEN and self._pending >= position:
                break
            if token == _OPEN:
                self._skip_pending()
        if token == _OPEN and self._pending == position:
            part, self._pending = _Part(), _NONE
            self._data.start_span(next(self._labels))
        else:
            part = _Part(is_recorded=False, rest=self._rest, is_open=False)
        self._parts.append(part)
        return part

    def _leave(self, part: _Part) -> None:
        """Also leaves the parts within it that a `break` or an exception left open."""
        while part in self._parts:
            left = self._parts.pop()
            if left.is_open:
                self._skip_pending()
                self._skip_to_end()
            if left.is_recorded:
                self._data.stop_span()

    def _skip_pending(self) -> None:
        if self._pending != _NONE:
            self._pending = _NONE
            self._skip_to_end()

    def _skip_to_end(self) -> None:
        has_skipped = True
        while has_skipped:
            self._data.start_span(next(self._labels))
            has_skipped = self._skip()
            self._data.stop_span(discard=has_skipped)

    def _skip(self) -> bool:
        """Read past a digit or a whole part. False at the `END` of the current one."""
        depth = 0
        while True:
            token = self._draw(_END, least=-1)
            if token == _OPEN:
                self._draw(1, least=-1)
            depth += (token == _OPEN) - (token <= _END)
            if depth <= 0:
                return depth == 0


class GeneratorStrategy(SearchStrategy[T]):
    def __init__(self, generate: Callable[[Choices], T]) -> None:
        super().__init__()
        self._generate = generate

    def do_draw(self, data: ConjectureData) -> T:
        choices = _HypothesisChoices(data)
        example = self._generate(choices)
        choices.finish()
        return example

    def __repr__(self) -> str:
        return "generated()"
