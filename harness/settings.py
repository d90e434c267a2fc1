"""What decides a run."""

import difflib
import fnmatch
import math
import secrets
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from llconform.adapters.implementation import Supervision
from llconform.cases.errors import UsageError
from llconform.cases.outcomes import Level
from llconform.cases.vocabularies import SUITES, suite_of, vocabulary
from llconform.suites.catalogue import requirements_of
from llconform.suites.corpus_files import check_corpus
from llconform.suites.requirement import Profile, Requirement, Subjects

_THOROUGH_FACTOR = 10
#: The option for each field of `Subjects`, and the suite that it is for.
_SUBJECT_OPTIONS = {
    "passes": ("--passes", "transforms"),
    "triples": ("--triple", "codegen"),
    "cpus": ("--cpu", "codegen"),
}


class Settings(Struct, frozen=True, kw_only=True):
    """Plain data, because it travels to workers."""

    implementation: str = "reference"
    suites: tuple[str, ...] = SUITES
    #: None means the level that the implementation declares.
    level: Level | None = None
    profile: Profile = Profile.QUICK
    seed: int
    known: str | None = None
    timeout: float = Supervision.timeout
    memory_limit: int = Supervision.memory_limit
    dump_input: str | None = None
    #: Pipelines that the `transforms` suite runs in place of its own.
    passes: tuple[str, ...] = ()
    #: Targets that the `codegen` suite compiles for in place of its own.
    triples: tuple[str, ...] = ()
    cpus: tuple[str, ...] = ()
    pass_plugins: tuple[str, ...] = ()
    llvm_options: tuple[str, ...] = ()
    #: Patterns for the ids of the requirements to test.
    only: tuple[str, ...] = ()
    #: Folders of a user's `.ll` files.
    corpus: tuple[str, ...] = ()
    #: How many times the usual number of random cases, as Hypothesis's profile has it.
    scale: float = 1.0
    #: A campaign asks the implementation for its coverage.
    feedback: bool = False

    @property
    def supervision(self) -> Supervision:
        dump_input = Path(self.dump_input) if self.dump_input else None
        return Supervision(
            self.timeout, self.memory_limit, dump_input, self.pass_plugins, self.llvm_options
        )

    @property
    def subjects(self) -> Subjects:
        return Subjects(self.passes, self.triples, self.cpus)

    def requirements(self) -> list[Requirement[Any, Any]]:
        requirements = requirements_of(self.suites, self.subjects, self.corpus)
        return _matching(requirements, self.only) if self.only else requirements

    def narrowed(self, mutates: bool = False) -> "Settings":
        """Without the suites of which `only` leaves nothing. A campaign `mutates` its corpus."""
        if self.corpus:
            families = (each.family for each in self.requirements())
            if not any(each.of_seed or (mutates and each.mutate) for each in families):
                raise UsageError(
                    "none of the chosen requirements takes the files of --corpus: "
                    "choose a suite such as transforms, text or verify"
                )
            check_corpus(self.corpus)
        if not self.only:
            return self
        return replace(self, suites=tuple(dict.fromkeys(r.suite for r in self.requirements())))

    def scaled(self, count: int) -> int:
        factor = _THOROUGH_FACTOR if self.profile is Profile.THOROUGH else 1
        return math.ceil(count * factor * self.scale)

    def command(self, name: str = "certify") -> str:
        """The command that repeats the run."""
        words = [
            *("llconform", name, self.implementation),
            *_repeated("--suite", self.suites if self.suites != SUITES else ()),
            *_repeated("--passes", self.passes),
            *_repeated("--triple", self.triples),
            *_repeated("--cpu", self.cpus),
            *_repeated("--only", self.only),
            *_repeated("--corpus", self.corpus),
            *self._unusual("level", "profile", "known"),
            *self.replay_options(),
        ]
        return shlex.join([*words, "--seed", str(self.seed)])

    def replay_options(self) -> tuple[str, ...]:
        """Those that bear on how one case ends."""
        plugins = _repeated("--load-pass-plugin", self.pass_plugins)
        options = (f"--llvm-option={each}" for each in self.llvm_options)
        return (*plugins, *options, *self._unusual("timeout", "memory_limit"))

    def _unusual(self, *names: str) -> Iterator[str]:
        usual = Settings(seed=self.seed)
        for name in names:
            if (value := getattr(self, name)) != getattr(usual, name):
                yield from (f"--{name.replace('_', '-')}", str(value))


def _matching(
    requirements: list[Requirement[Any, Any]], patterns: tuple[str, ...]
) -> list[Requirement[Any, Any]]:
    """A pattern is an id, the start of one up to a dot, or has wildcards as in a shell."""
    chosen: set[str] = set()
    ids = [each.id for each in requirements]
    for pattern in patterns:
        if not (matches := fnmatch.filter(ids, pattern) or fnmatch.filter(ids, f"{pattern}.*")):
            close = difflib.get_close_matches(pattern, ids, n=1)
            hint = f"did you mean {close[0]!r}?" if close else "`llconform list` names them"
            raise UsageError(f"--only {pattern!r} matches no requirement of this run; {hint}")
        chosen.update(matches)
    return [each for each in requirements if each.id in chosen]


def _repeated(option: str, values: tuple[str, ...]) -> list[str]:
    return [word for value in values for word in (option, value)]


def chosen_suites(names: list[str] | None, **subjects: list[str] | None) -> tuple[str, ...]:
    """The named suites in their usual order. With no names, those of the `Subjects`, or all."""
    needed = dict(_SUBJECT_OPTIONS[name] for name, values in subjects.items() if values)
    names = names or list(needed.values())
    for option, suite in needed.items():
        if suite not in names:
            raise UsageError(f"{option} is for the {suite} suite: add --suite {suite}")
    wanted = set(map(_suite_named, names or ()))
    return tuple(suite for suite in SUITES if suite in wanted or not wanted)


def _suite_named(name: str) -> str:
    if len(several := name.replace(",", " ").split()) > 1:
        raise UsageError(f"name one suite at a time: --suite {' --suite '.join(several)}")
    if name not in SUITES and suite_of(name) in SUITES:
        raise UsageError(f"{name!r} is not a suite; it would be in the suite {suite_of(name)}")
    return vocabulary(name).suite


def chosen_seed(seed: int | None) -> int:
    return secrets.randbelow(1_000_000_000) if seed is None else seed
