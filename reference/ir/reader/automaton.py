"""Runs the grammar's tables over the tokens, and each rule's action as it is recognised.

Lark's own loop over these tables would double the time that reading takes.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from operator import itemgetter
from typing import Any, Final

from llconform.reference.ir.reader.actions import ACTIONS
from llconform.reference.ir.reader.diagnosis import syntax_error
from llconform.reference.ir.reader.keywords import keywords_of
from llconform.reference.ir.reader.lexer import tokens
from llconform.reference.ir.reader.reading import Reading
from llconform.reference.ir.reader.tables import Rule, load_tables
from llconform.reference.ir.reader.tokens import Token

#: The size of a move that is no reduction.
_SHIFT: Final = -1


class _Move:
    """A state to shift into, or else a rule by which to reduce the last `size` symbols."""

    __slots__ = ("action", "moves", "parts", "places", "size", "symbol")

    def __init__(self, rule: Rule | None = None) -> None:
        #: A state's moves, by the next symbol.
        self.moves: dict[str, _Move] = {}
        self.size = rule.size if rule else _SHIFT
        self.symbol = sys.intern(rule.symbol) if rule else ""
        self.action: Callable[..., object] | None = None
        #: They count back from the top of the stack, at the bottom of which lies a None.
        self.places: list[int] = []
        if rule:
            self.action = ACTIONS[rule.action] if rule.action else None
            self.places = [0 if part is None else part - rule.size for part in rule.parts]
        #: Takes what is at those places from the stack, unless there is just one.
        self.parts: Callable[[list[object]], Any] = (
            itemgetter(*self.places) if self.places else itemgetter(slice(0))
        )


class Automaton:
    def __init__(self) -> None:
        tables = load_tables()
        states = [_Move() for _ in tables.moves]
        targets = [*states, *map(_Move, reversed(tables.rules))]
        for state, moves in zip(states, tables.moves, strict=True):
            symbols = map(sys.intern, moves)
            state.moves.update(zip(symbols, map(targets.__getitem__, moves.values()), strict=True))
        self._start = states[tables.start].moves
        self._terminals = tables.terminals
        self._keywords = cache(partial(keywords_of, spelled_in_grammar=tables.terminals))

    def _tokens(self, reading: Reading) -> Iterator[Token[Any]]:
        return tokens(reading.module.source, reading.version, self._keywords(reading.version))

    def meets_typed_pointer_first(self, reading: Reading) -> bool:
        if "*" in reading.module.source:
            for token in self._tokens(reading):
                if token.type in ("STAR", "PTR"):
                    return token.type == "STAR"
        return False

    def parse(self, reading: Reading) -> None:
        state = self._start
        states = [state]
        values: list[object] = [None]
        for token in self._tokens(reading):
            reading.lookahead = token
            terminal = token.type
            while (move := state.get(terminal)) is not None and (size := move.size) != _SHIFT:
                action, places = move.action, move.places
                # A call with a list of arguments takes twice as long as these.
                if action is None:
                    value = values[places[0]]
                elif (count := len(places)) == 1:
                    value = action(reading, values[places[0]])
                elif count == 2:
                    value = action(reading, values[places[0]], values[places[1]])
                else:
                    value = action(reading, *move.parts(values))
                if not size:
                    values.append(value)
                    states.append(state)
                while size > 1:
                    values.pop()
                    states.pop()
                    size -= 1
                values[-1] = value
                states[-1] = state = states[-2][move.symbol].moves
            if move is None:
                raise syntax_error(reading, state.keys(), self._terminals)
            state = move.moves
            values.append(token)
            states.append(state)
