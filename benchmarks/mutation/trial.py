"""Tries one mutant, in a process of its own, on the cases that reach it."""

import os
import pickle
import resource
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from enum import StrEnum
from importlib import import_module
from itertools import accumulate
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NamedTuple

from judging import family_named
from mutants import Mutant
from recording import Batch, Recording
from sources import ROOT, import_afresh, module_name

_MEMORY = 2 << 30
#: CPU seconds for an import, or for a batch, which as a rule takes a hundredth of a second.
_PATIENCE = 3.0


class Fate(StrEnum):
    #: The unchanged kit fails one of its answers.
    KILLED = "killed"
    #: As the judge, it fails a right answer.
    FALSE_ALARM = "false-alarm"
    BREAKS_IMPORT = "breaks-import"
    BREAKS_GENERATOR = "breaks-generator"
    TIMES_OUT = "times-out"
    SURVIVES = "survives"


class Result(NamedTuple):
    fate: Fate
    #: The requirement or family that showed it. For a survivor, how far it was tried.
    by: str
    by_golden: bool = False


class _Plan(NamedTuple):
    answering: list[Batch]
    checking: list[Batch]
    generating: list[str]
    is_cut: bool


def _plan(mutant: Mutant, recording: Recording, seconds: float) -> _Plan:
    """Corners come first, then golden cases, and each family takes its turn."""
    probes = recording.probes[mutant.file]
    around = [each for each in probes if each.start <= mutant.start and mutant.end <= each.end]
    innermost = max(around, key=lambda each: (each.start, -each.end[0], -each.end[1]))
    bit, file = 1 << innermost.number, recording.bits_of(mutant.file)
    inside = sum(1 << x.number for x in probes if innermost.start <= x.start < innermost.end)
    is_lasting = bool(recording.lasting & bit)
    is_cut = False

    def reaching(reach: Callable[[Batch], int], bits: int, seconds: float) -> list[Batch]:
        nonlocal is_cut
        batches = [each for each in recording.batches if reach(each) & bits]
        turns: dict[tuple[str, bool], int] = {}
        order = {}
        for each in batches:
            group = each.family, not reach(each) & (inside if inside != bit else file)
            turns[group] = turns.get(group, 0) + 1
            source = 0 if each.family.endswith(".corners") else 1 if each.is_golden else 2
            order[id(each)] = source, group[1], turns[group], each.seconds
        batches.sort(key=lambda each: order[id(each)])
        affordable = sum(total < seconds for total in accumulate(b.seconds for b in batches))
        is_cut |= affordable < len(batches)
        return batches[:affordable]

    wide = -1 if is_lasting else bit
    answering = reaching(lambda batch: batch.answering, wide, seconds)
    checking = reaching(lambda batch: batch.checking, wide, seconds / 4)
    near = file if is_lasting else bit
    generating = [name for name, reach in recording.generating.items() if reach & near]
    return _Plan(answering, checking, generating, is_cut)


def _allow(seconds: float) -> None:
    """The signal's default action ends the process, even inside a huge multiplication."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _different_answers(batches: list[Batch]) -> Iterator[object]:
    from llconform.adapters.in_process import call
    from llconform.adapters.reference import WholeReference

    handlers: dict[str, Callable[[object], object]] = {}
    for number, batch in enumerate(batches):
        _allow(_PATIENCE + 10 * batch.seconds)
        for case, usual in pickle.loads(batch.cases):
            if not usual.keys() <= handlers.keys():
                handlers |= WholeReference([batch.family.partition(".")[0]]).handlers()
            answers = {name: call(handlers[name], case) for name in usual}
            if answers != usual:
                yield number, case, answers


def _false_alarms(batches: list[Batch]) -> Iterator[Result]:
    for batch in batches:
        _allow(_PATIENCE + 50 * batch.seconds)
        family = import_module("judging").family_named(batch.family)
        for case, usual in pickle.loads(batch.cases):
            try:
                failure = family.failure(case, usual)
            except Exception:
                failure = family.name
            if failure:
                yield Result(Fate.FALSE_ALARM, failure)


def _broken_generators(names: list[str], recording: Recording, seconds: float) -> Iterator[Result]:
    for name in names:
        family = import_module("judging").family_named(name)
        deadline = os.times().user + max(seconds / len(names), 0.1)
        try:
            # Only the bulk and the enumerations: Hypothesis draws the same way, but slowly.
            for case in family.generated(recording.seed):
                _allow(3 * _PATIENCE)
                is_new = case.digest() not in recording.digests
                if is_new and family.failure(case, family.answers(case)):
                    yield Result(Fate.BREAKS_GENERATOR, name)
                if os.times().user > deadline:
                    break
        except Exception:
            yield Result(Fate.BREAKS_GENERATOR, name)


def _as_mutant(
    mutant: Mutant, source: str, plan: _Plan, recording: Recording, seconds: float
) -> Iterator[object]:
    """Its answers that differ from the usual ones, for the parent to judge; or a result."""
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    _allow(2 * _PATIENCE)
    warnings.simplefilter("ignore")
    del sys.modules["judging"]
    try:
        code = compile(source, ROOT / mutant.file, "exec")
        import_afresh({mutant.file: code}.get)
        import_module(module_name(mutant.file))
        yield from _different_answers(plan.answering)
        yield from _false_alarms(plan.checking)
        stride = len(plan.generating) // max(1, int(5 * min(seconds, 100))) + 1
        yield from _broken_generators(plan.generating[::stride], recording, seconds / 4)
    except Exception as error:  # The stages catch whatever else can go wrong.
        yield Result(Fate.BREAKS_IMPORT, type(error).__name__)


def _verdict(messages: Connection, plan: _Plan) -> Result:
    try:
        while (message := messages.recv()) is not None:
            if isinstance(message, Result):
                return message
            number, case, answers = message
            batch = plan.answering[number]
            if failure := family_named(batch.family).failure(case, answers):
                return Result(Fate.KILLED, failure, batch.is_golden)
    except EOFError:
        return Result(Fate.TIMES_OUT, "")
    if plan.answering or plan.checking:
        return Result(Fate.SURVIVES, "some" if plan.is_cut else "all")
    return Result(Fate.SURVIVES, "generators" if plan.generating else "unreached")


def trial(mutant: Mutant, source: str, recording: Recording, seconds: float) -> Result:
    """`seconds` bounds the cases that it is tried on. A lower bound can only spare it."""
    plan = _plan(mutant, recording, seconds)
    messages, sender = Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as empty, messages:
        if not (child := os.fork()):
            try:
                if mutant.file == "ir/reader/tables.py":  # It must neither read nor spoil a cache.
                    os.environ["XDG_CACHE_HOME"] = empty
                for message in _as_mutant(mutant, source, plan, recording, seconds):
                    sender.send(message)
                sender.send(None)
            finally:
                os._exit(0)
        sender.close()
        try:
            return _verdict(messages, plan)
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
