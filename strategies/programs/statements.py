"""The table of the statements that can be written in a block."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Final, TypeAlias

from llconform.cases.case import OLDEST_LLVM
from llconform.reference.ir.model import Value
from llconform.strategies.choices import Weighted
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.options import Options

#: It emits instructions for the statement of that name, and gives the value that they make, if any.
Write: TypeAlias = Callable[[ProgramBuilder, str], Value | None]


@dataclass(frozen=True, slots=True)
class StatementKind:
    name: str
    write: Write
    weight: int
    needs: frozenset[str]
    since: int
    #: It is one instruction on plain values, beside any guards.
    is_operation: bool
    #: The chance that the entry function begins with it, whichever features it otherwise uses.
    opens_entry: float


STATEMENT_KINDS: Final[dict[str, StatementKind]] = {}


def statement(
    names: str,
    weight: int,
    needs: str = "",
    *,
    since: int = OLDEST_LLVM,
    is_operation: bool = False,
    opens_entry: float = 0,
) -> Callable[[Write], Write]:
    """Enter a function under each of the names."""

    def enter(write: Write) -> Write:
        needed = frozenset(needs.split())
        for name in names.split():
            row = StatementKind(name, write, weight, needed, since, is_operation, opens_entry)
            STATEMENT_KINDS[name] = row
        return write

    return enter


operation = partial(statement, is_operation=True)


def statement_table(options: Options, features: Collection[str]) -> Weighted[StatementKind]:
    """Those that the features allow. Those of later versions keep their share, unused."""

    def weight(row: StatementKind) -> int:
        factors = [options.weights[key] for key in (row.name, *row.needs) if key in options.weights]
        return row.weight * max(factors, default=1)

    allowed = options.extras.union(features)
    return Weighted(
        [(weight(row) if row.needs <= allowed else 0, row) for row in STATEMENT_KINDS.values()]
    )


def openings(options: Options) -> list[StatementKind]:
    allowed = options.extras | options.features | options.require
    return [row for row in STATEMENT_KINDS.values() if row.opens_entry and row.needs <= allowed]
