"""The cases of a default `certify reference`, in small batches, with the code that each reaches."""

import pickle
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from importlib import import_module
from operator import or_
from typing import Any

from probes import Probe, Probes
from sources import kit_modules, module_name, reference_files

_BATCH_SECONDS = 0.02
#: These make a table or a type once and keep it, so their code may bear on any later case.
#: Every other cache is emptied between batches.
_REMEMBERING = (
    *("ir/model/types.py", "ir/verifier/signatures.py", "ir/reader/keywords.py"),
    *("ir/reader/lexer.py", "ir/reader/parser.py", "ir/reader/tables.py"),
)


@dataclass
class Batch:
    family: str
    is_golden: bool
    #: A pickle of each case, with the unchanged reference's answer to each operation.
    cases: bytes
    seconds: float
    answering: int
    checking: int


@dataclass
class Recording:
    seed: int
    sources: dict[str, str]
    probes: dict[str, list[Probe]]
    #: What runs once in a process, and so may bear on any case.
    lasting: int
    batches: list[Batch] = field(default_factory=list)
    #: By family, what its generators reach.
    generating: dict[str, int] = field(default_factory=dict)
    digests: set[bytes] = field(default_factory=set)

    def bits_of(self, file: str) -> int:
        return sum(1 << probe.number for probe in self.probes[file])


def _caches() -> set[Any]:
    kept = set(map(module_name, _REMEMBERING))
    modules = [sys.modules[name] for name in kit_modules()]
    owners = [*modules, *(x for m in modules for x in vars(m).values() if isinstance(x, type))]
    members = (getattr(x, "__func__", x) for owner in owners for x in vars(owner).values())
    return {
        each
        for each in members
        if type(each).__name__ == "_lru_cache_wrapper"
        and each.__module__.startswith(("llconform.reference", "llconform.cases"))
        and each.__module__ not in kept
    }


def _batches(family: Any, cases: Iterable[Any], probes: Probes, caches: set[Any]) -> Iterator[Any]:
    # Copies, because a generator leaves what it has worked out in its cases.
    waiting = pickle.loads(pickle.dumps(list(cases)))[::-1]
    while waiting:
        for cache in caches:
            cache.cache_clear()
        probes.take()
        answered, started = [], time.process_time()
        while waiting and time.process_time() - started < _BATCH_SECONDS:
            case = waiting.pop()
            answered.append((case, family.answers(case)))
        seconds, answering = time.process_time() - started, probes.take()
        stored = pickle.dumps(answered)
        for case, answers in answered:
            if failure := family.failure(case, answers):
                raise SystemExit(f"the unchanged reference fails {failure}")
        yield stored, seconds, answering, probes.take()


def record(seed: int) -> Recording:
    probes = Probes()
    for file in reference_files():
        import_module(module_name(file))
    from judging import every_family

    families, caches = every_family(), _caches()
    recording = Recording(seed, reference_files(), probes.by_file, probes.take())
    for family in families:
        sources = [list(cases) for cases in family.sources(seed)]
        recording.generating[family.name] = probes.take()
        for position, cases in enumerate(sources):
            recording.digests.update(case.digest() for case in cases)
            for batch in _batches(family, cases, probes, caches):
                recording.batches.append(Batch(family.name, position == 0, *batch))
    reached = reduce(
        or_, [*recording.generating.values(), *(b.answering for b in recording.batches)]
    )
    for file in _REMEMBERING:
        recording.lasting |= reached & recording.bits_of(file)
    return recording
