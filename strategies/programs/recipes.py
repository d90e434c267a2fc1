"""The table of what can be written in a block."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Final, TypeAlias

from llconform.cases.case import OLDEST_LLVM
from llconform.reference.ir.model import Value
from llconform.strategies.choices import Weighted
from llconform.strategies.programs.options import Options
from llconform.strategies.programs.writer import Writer

Write: TypeAlias = Callable[[Writer, str], Value | None]


@dataclass(frozen=True, slots=True)
class Recipe:
    """`write` emits instructions, and gives the value that they make, if any."""

    name: str
    write: Callable[[Writer], Value | None]
    weight: int
    needs: frozenset[str]
    since: int
    #: It is one instruction on plain values, beside any guards.
    is_operation: bool
    #: The chance that the entry function begins with it, whichever features it otherwise uses.
    opens_entry: float


RECIPES: Final[dict[str, Recipe]] = {}


def recipe(
    names: str,
    weight: int,
    needs: str = "",
    *,
    since: int = OLDEST_LLVM,
    operation: bool = True,
    opens_entry: float = 0,
) -> Callable[[Write], Write]:
    """Enter a function under each of the names, which it is then given."""

    def enter(write: Write) -> Write:
        for name in names.split():
            bound = partial(_write, write, name)
            RECIPES[name] = Recipe(
                name, bound, weight, frozenset(needs.split()), since, operation, opens_entry
            )
        return write

    return enter


statement = partial(recipe, operation=False)


def _write(write: Write, name: str, writer: Writer) -> Value | None:
    return write(writer, name)


def menu(options: Options, features: Collection[str]) -> Weighted[Recipe]:
    """The recipes that the features allow. Those of later versions keep their share, unused."""

    def weight(row: Recipe) -> int:
        factors = [options.weights[key] for key in (row.name, *row.needs) if key in options.weights]
        return row.weight * max(factors, default=1)

    allowed = options.extras.union(features)
    return Weighted((weight(row), row) for row in RECIPES.values() if row.needs <= allowed)


def openings(options: Options) -> list[Recipe]:
    allowed = options.extras | options.features | options.require
    return [row for row in RECIPES.values() if row.opens_entry and row.needs <= allowed]
