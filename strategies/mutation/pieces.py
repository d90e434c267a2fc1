"""Single functions in modules of their own: those of a seed, and mutants."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, cast

from llconform.cases.seeds import Seed
from llconform.cases.transforms.run_lines import Invocation
from llconform.reference.ir.model import Function, Module
from llconform.reference.ir.printer import print_module
from llconform.strategies.choices import Choices, Weighted
from llconform.strategies.mutation.bundles import Bundle
from llconform.strategies.mutation.excerpts import SeedFile, excerpts, seed_file
from llconform.strategies.mutation.patterns import PATTERNS

ANY_PATTERN: Final = Weighted((each.weight, each) for each in PATTERNS.values())
_ATTEMPTS: Final = 20


@dataclass(frozen=True)
class Piece:
    """A function that other modules may call, in a valid module with only what it uses."""

    function: Function
    version: int
    #: The file that it comes from, and the pipelines of that file's `RUN` lines.
    origin: str = ""
    pipelines: tuple[str, ...] = ()

    @property
    def module(self) -> Module:
        return cast(Module, self.function.parent)

    @property
    def text(self) -> str:
        return print_module(self.module, self.version)


def _target(file: SeedFile) -> Invocation:
    return file.invocations[0] if file.invocations else Invocation("")


def _piece(function: Function, file: SeedFile) -> Piece:
    pipelines = dict.fromkeys(each.pipeline for each in file.invocations)
    return Piece(function, file.version, file.origin, tuple(pipelines))


def pieces(seed: Seed, version: int) -> Iterator[Piece]:
    """Each function of the seed that this version of LLVM can read, as it is."""
    file = seed_file(seed, version)
    for names in file.groups:
        for excerpt in excerpts(file, names, _target(file)):
            for original in excerpt.functions:
                if copy := Bundle.like(original, version).add_copy(original):
                    yield _piece(copy, file)


def has_mutable_function(seed: Seed, version: int) -> bool:
    file = seed_file(seed, version)
    return any(x.mutable for names in file.groups for x in excerpts(file, names, _target(file)))


def pick_file(choices: Choices, seeds: Sequence[Seed], version: int) -> SeedFile | None:
    """Of a corpus, those with more functions more often. Of kept cases, the short ones."""
    files = [seed_file(each, version) for each in seeds]
    table = Weighted((each.weight, each) for each in files if each.groups)
    return choices.weighted(table) if table.options else None


def pick_functions(choices: Choices, file: SeedFile, target: Invocation) -> list[Function]:
    """Some that can be mutated, all of one module."""
    found = [
        each
        for each in excerpts(file, choices.weighted(file.weighted_groups), target)
        if each.mutable
    ]
    return choices.pick(found).mutable if found else []


def mutant(
    choices: Choices,
    version: int,
    seeds: Sequence[Seed] = (),
    *,
    accepts: Callable[[Function], bool] | None = None,
) -> Piece | None:
    """Of a function that is accepted: one of the seeds', or with no seeds a generated pattern."""

    def attempt(choices: Choices) -> Piece | None:
        if not seeds:
            function = Bundle(version).add_pattern(choices, choices.weighted(ANY_PATTERN))
            is_wanted = function is not None and (accepts is None or accepts(function))
            return Piece(function, version) if function and is_wanted else None
        file = pick_file(choices, seeds, version)
        donors = pick_functions(choices, file, _target(file)) if file else []
        if not file or not (originals := list(filter(accepts, donors))):
            return None
        original = choices.pick(originals)
        function = Bundle.like(original, version).add_mutant(choices, original, donors)
        return _piece(function, file) if function else None

    return attempt(choices) or choices.retry(_ATTEMPTS, attempt)
