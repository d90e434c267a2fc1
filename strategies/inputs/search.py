"""The verdict on a pair of functions: from all inputs if they are few, or else from a search."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, islice
from typing import Final

from llconform.cases.exec.values import AnyInput, simpler_inputs
from llconform.reference.ir.execution import Argument, Environment, Refinement, Verdict
from llconform.reference.ir.model import Function
from llconform.strategies.choices import Choices, RandomChoices
from llconform.strategies.inputs.drawing import NoInputs
from llconform.strategies.inputs.enumeration import Domain, arguments_used_more, with_undef
from llconform.strategies.inputs.exploration import Exploration
from llconform.strategies.inputs.pairs import Pair, Trial
from llconform.strategies.inputs.tracing import Observation, Tracer

#: A search is limited by its work, in instructions, so that a seed gives one result anywhere.
_WORK: Final = 25_000
_WORK_PER_INSTRUCTION: Final = 500
_MOST_WORK: Final = 300_000
#: Long runs may overdraw it: by so much, until there have been so many inputs.
_OVERDRAFTS: Final = ((300_000, 24), (80_000, 150))
#: It gives up after so many inputs if none is decided.
_PATIENCE: Final = 60
#: Only for what the count of instructions misses, such as huge objects.
_MOST_SECONDS: Final = 30
_MOST_TO_INTERPRET: Final = 1200
_MOST_TO_SCREEN: Final = 1 << 19
_UNDEF_STRIDE: Final = 37
_SCREENED_BATCHES: Final = 2
_MOST_SIMPLIFICATIONS: Final = 100
BRIEF_INPUTS: Final = 64
_BRIEF_WORK: Final = 15_000
_VARIABLE_BYTES_PER_UNIT: Final = 20
#: For the inputs that the screen leaves open, which may take many runs each.
_BRIEF_WORK_AFTER_SCREEN: Final = 60_000
_BRIEF_OPEN_INPUTS: Final = 5
_BRIEF_FUEL: Final = 6_000
_BRIEF_PATIENCE: Final = 6


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    #: How many inputs were decided.
    decided: int = 0
    #: Every input refines.
    exhaustive: bool = False
    #: With `NO`, an input on which the interpreter shows it.
    input: AnyInput | None = None
    reason: str = ""
    #: For each function that the source calls, how many of the inputs that refine ran it.
    reached: Mapping[str, int] = field(default_factory=dict)


class _Differs(Exception):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial


@dataclass
class _Tally:
    decided: int = 0
    #: Of those decided: where the source is undefined, and where only some choices were tried.
    vacuous: int = 0
    sampled: int = 0
    undecided: Counter[str] = field(default_factory=Counter)
    #: It differs, but holds poison or `undef`. A person would rather see one that does not.
    second_best: Trial | None = None
    reached: Counter[str] = field(default_factory=Counter)
    #: The source may be defined on inputs that the search did not meet.
    doubts_vacuity: bool = False

    def observe(self, trial: Trial, observation: Observation) -> None:
        self.add(trial, observation.refinement)
        if observation.is_evidence:
            self.reached.update(observation.functions_run())

    def add(self, trial: Trial, found: Refinement) -> None:
        if found.verdict is Verdict.INCONCLUSIVE:
            self.undecided[found.why] += 1
            return
        self.decided += 1
        if found.verdict is Verdict.NO:
            if trial.is_definite:
                raise _Differs(trial)
            self.second_best = self.second_best or trial
        self.vacuous += found.is_vacuous
        self.sampled += found.is_sampled

    def judgement(self, *, is_complete: bool) -> Judgement:
        """An input on which the source is undefined is evidence only if all are like that."""
        if self.decided == self.vacuous and self.undecided:
            return Judgement(Verdict.INCONCLUSIVE, reason=self.undecided.most_common(1)[0][0])
        if self.decided == self.vacuous and self.doubts_vacuity:
            reason = f"the source is undefined on all {self.decided:,} inputs that were tried"
            return Judgement(Verdict.INCONCLUSIVE, reason=reason)
        note = ""
        if self.decided == self.vacuous:
            note = "the source is undefined on each of them"
        elif self.undecided:
            reason = self.undecided.most_common(1)[0][0]
            note = f"{self.undecided.total()} more undecided, as when {reason}"
        exhaustive = is_complete and not (self.undecided or self.sampled)
        return Judgement(Verdict.YES, self.decided, exhaustive, None, note, self.reached)


def compare(
    pair: Pair, seed: int = 0, first: Sequence[AnyInput] = (), *, effort: float = 1.0
) -> Judgement:
    """The inputs in `first` are tried before any other, if they fit. `effort` scales the search."""
    for input in first:
        if (found := pair.judge(input)).verdict is Verdict.NO:
            return Judgement(Verdict.NO, 1, input=input, reason=found.why)
    tally = _Tally()
    try:
        is_complete = effort >= 1 and _enumerate(pair, tally)
        if not is_complete:
            tally = _Tally(second_best=tally.second_best)
            choices = RandomChoices(seed)
            for input in first:
                if (found := pair.judge(input)).verdict is Verdict.YES:
                    tally.add(Trial.of(input), found)
            _explore(pair, choices, effort, tally)
            if effort >= 1:
                _screen_sample(pair, choices, round(effort * _SCREENED_BATCHES), tally)
        if tally.second_best:
            raise _Differs(tally.second_best)
    except NoInputs as error:
        return Judgement(Verdict.INCONCLUSIVE, reason=str(error))
    except _Differs as difference:
        input = _simplified(pair, difference.trial.stored())
        return Judgement(Verdict.NO, tally.decided, input=input, reason=pair.judge(input).why)
    return tally.judgement(is_complete=is_complete)


def compare_briefly(pair: Pair) -> Judgement:
    """As `compare`, for one of very many pairs: in a fraction of the time, and never exhaustive.

    It tries `BRIEF_INPUTS` or more, unless there are fewer, runs are long or they go undecided.
    """
    tally = _Tally()
    try:
        if not _screen_briefly(pair, tally):
            _explore_briefly(pair, tally)
        if tally.second_best:
            raise _Differs(tally.second_best)
    except NoInputs as error:
        return Judgement(Verdict.INCONCLUSIVE, reason=str(error))
    except _Differs as difference:
        input = difference.trial.stored()
        return Judgement(Verdict.NO, tally.decided, input=input, reason=pair.judge(input).why)
    tally.doubts_vacuity = True
    return tally.judgement(is_complete=False)


def _screen_briefly(pair: Pair, tally: _Tally) -> bool:
    """Whether the screen can run both functions."""
    from llconform.strategies.inputs import screen

    try:
        screened = screen.screen(pair, batch := screen.brief(pair))
    except screen.Unscreenable:
        return False

    work, tracer = 0, cache(partial(Tracer, pair))

    def judge(rows: Iterable[tuple[Argument, ...]], world: Environment = Environment()) -> None:  # noqa: B008
        nonlocal work
        for arguments in rows:
            if tally.undecided.total() >= _BRIEF_PATIENCE or work > _BRIEF_WORK_AFTER_SCREEN:
                return
            observation = tracer().observe(trial := Trial(arguments, world))
            tally.add(trial, observation.refinement)
            work += observation.work

    tally.decided, tally.vacuous = screened.passed, screened.vacuous
    judge(islice(screened.suspects, 8))
    judge(islice(screened.doubtful, 4))
    judge(islice(screened.late, 1), Environment(halts=True))
    if tally.decided < BRIEF_INPUTS:
        judge(islice(chain(screened.doubtful, screened.open), _BRIEF_OPEN_INPUTS))
    if tally.decided < BRIEF_INPUTS and (
        following := next(screened.open, None) or next(screened.doubtful, None)
    ):
        # Nearly every input leaves a choice.
        matched, unmatched = screen.match_choices(pair, batch)
        judge(
            islice(chain([following], unmatched), max(_BRIEF_OPEN_INPUTS, BRIEF_INPUTS - matched))
        )
        tally.sampled += (more := max(0, matched - tally.decided + tally.vacuous))
        tally.decided += more
    for index in arguments_used_more(pair):
        judge(with_undef(each, index) for each in islice(screened.defined, 2))
    return True


def _explore_briefly(pair: Pair, tally: _Tally) -> None:
    types = (each.value_type for each in pair.comparison.variables)
    size = sum(pair.layout.alloc_size(each) for each in types if each.is_sized)
    deadline = time.process_time() + _MOST_SECONDS
    work, exploration = 0, Exploration(pair, RandomChoices(0), _BRIEF_FUEL)
    for number, attempt in enumerate(islice(exploration.attempts(), BRIEF_INPUTS), 1):
        tally.add(attempt.trial, attempt.observation.refinement)
        work += attempt.observation.work + size // _VARIABLE_BYTES_PER_UNIT
        is_hopeless = tally.decided == tally.vacuous and number >= 2 * _BRIEF_PATIENCE
        is_hopeless |= tally.undecided.total() > 2 * tally.decided + _BRIEF_PATIENCE
        if is_hopeless or work > _BRIEF_WORK or time.process_time() > deadline:
            break


def inputs_for(function: Function, version: int, choices: Choices, count: int) -> list[AnyInput]:
    """Up to `count` inputs on which the function is defined, for a case that has no target yet.

    Of twice as many, those that take it somewhere new are preferred.
    """
    exploration = Exploration(Pair(function, function, version), RandomChoices(choices.bits(32)))
    attempts, work = [], 0
    with suppress(NoInputs):
        for attempt in islice(exploration.attempts(), 2 * count):
            if attempt.observation.is_evidence:
                attempts.append(attempt)
            if (work := work + attempt.observation.work) > _WORK:
                break
    best = sorted(attempts, key=lambda each: each.is_novel)[-count:]
    return [each.trial.stored() for each in best]


def _size(pair: Pair) -> int:
    return sum(1 for each in (pair.source, pair.target) for _ in each.instructions())


def _explore(pair: Pair, choices: Choices, effort: float, tally: _Tally) -> None:
    work = effort * min(_WORK + _WORK_PER_INSTRUCTION * _size(pair), _MOST_WORK)
    deadline = time.process_time() + _MOST_SECONDS
    exploration = Exploration(pair, choices)
    for number, attempt in enumerate(exploration.attempts(), 1):
        tally.observe(attempt.trial, attempt.observation)
        work -= attempt.observation.work
        is_hopeless = tally.decided == tally.vacuous and tally.undecided.total() >= _PATIENCE
        is_spent = work < 0 and all(
            work < -overdraft * effort or number >= inputs * effort
            for overdraft, inputs in _OVERDRAFTS
        )
        if is_hopeless or is_spent or time.process_time() > deadline:
            break
    tally.doubts_vacuity = (
        tally.decided == tally.vacuous and exploration.may_have_missed_a_precondition()
    )


def _interpret(pair: Pair, inputs: Iterable[tuple[Argument, ...]], tally: _Tally) -> bool:
    """Whether it got through them all."""
    tracer, work = Tracer(pair), 0
    environment = Environment(int(pair.comparison.uses_memory), vscale=pair.comparison.vscales[0])
    for number, arguments in enumerate(inputs):
        if number >= _MOST_TO_INTERPRET or work > _MOST_WORK:
            return False
        observation = tracer.observe(trial := Trial(arguments, environment))
        tally.observe(trial, observation)
        work += observation.work
    return True


def _enumerate(pair: Pair, tally: _Tally) -> bool:
    """Whether every input has been tried."""
    domain = Domain.of(pair)
    if domain is None or domain.size > _MOST_TO_SCREEN:
        return False
    if domain.size <= _MOST_TO_INTERPRET:
        return _interpret(pair, domain, tally)
    from llconform.strategies.inputs import screen  # NumPy is slow to load.

    doubtful: list[Iterator[tuple[Argument, ...]]] = []
    try:
        for batch in screen.every_input(pair):
            screened = screen.screen(pair, batch)
            tally.decided += screened.passed
            tally.vacuous += screened.vacuous
            if not _interpret(pair, screened.suspects, tally):
                return False
            doubtful += (screened.doubtful, screened.open)
    except screen.Unscreenable:
        return False
    # An `undef` is slow to judge. Once there can be no proof, a sample of them will do.
    undefs = (
        each
        for number, each in enumerate(domain.with_undef())
        if not (tally.sampled or tally.undecided) or not number % _UNDEF_STRIDE
    )
    return _interpret(pair, chain(*doubtful, undefs), tally)


def _screen_sample(pair: Pair, choices: Choices, batches: int, tally: _Tally) -> None:
    if pair.comparison.uses_memory:
        return
    from llconform.strategies.inputs import screen

    with suppress(screen.Unscreenable):
        for batch in screen.sample(pair, choices, batches):
            screened = screen.screen(pair, batch)
            _interpret(pair, islice(screened.suspects, 20), tally)
            _interpret(pair, islice(screened.doubtful, 10), tally)
            tally.decided += screened.passed
            tally.vacuous += screened.vacuous


def _simplified(pair: Pair, input: AnyInput) -> AnyInput:
    """A simpler input that still differs."""
    tries = _MOST_SIMPLIFICATIONS
    deadline = time.process_time() + _MOST_SECONDS
    rejected: set[AnyInput] = set()
    while True:
        for simpler in simpler_inputs(input):
            if simpler in rejected:
                continue
            if (tries := tries - 1) < 0 or time.process_time() > deadline:
                return input
            if pair.judge(simpler).verdict is Verdict.NO:
                input = simpler
                break
            rejected.add(simpler)
        else:
            return input
