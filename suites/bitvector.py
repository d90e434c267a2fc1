"""What a SparseBitVector must do: at `core`, behave as a set; at `exact`, also as LLVM's does."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from llconform.cases.bitvector import RUN, Program, Result, Results, Step
from llconform.cases.bitvector.set_model import agrees
from llconform.cases.bitvector.steps import KINDS, Op
from llconform.cases.declaration import Support
from llconform.cases.outcomes import Level
from llconform.reference.bitvector import MAX_BIT, as_signed
from llconform.strategies.bitvector import enumerations, one_bit_apart
from llconform.strategies.bitvector.bit_distribution import Scale
from llconform.strategies.bitvector.generators import (
    cursor_program,
    far_program,
    focused_program,
    mixed_program,
)
from llconform.strategies.bitvector.laws import LAW_FEATURES, law_program
from llconform.strategies.bitvector.writer import Options
from llconform.strategies.choices import Choices
from llconform.suites.requirement import Family, Mismatch, Profile, Requirement, Suite, Vacuous

suite = Suite("bitvector")

Generator = Callable[[Choices, Options], Program]
Enumeration = Callable[[Options, Profile], Iterable[Program]]

# A step that goes wrong may show only in a later query, and in any query. So all failures share
# this name, and the steps that are left in the shrunk program tell them apart.
_AT_FAULT = "results"


def _compare(
    program: Program,
    answer: Results,
    expected: list[Result],
    accepts: Callable[[Step, Result, Result], bool],
) -> None:
    if len(answer.results) != len(program.steps):
        raise Mismatch(
            "results.length", "wrong number of results", len(program.steps), len(answer.results)
        )
    if expected.count(None) == len(expected):
        raise Vacuous
    if answer.results == expected:
        return
    for number, (step, actual, right) in enumerate(
        zip(program.steps, answer.results, expected, strict=True), 1
    ):
        if not accepts(step, actual, right):
            raise Mismatch(
                _AT_FAULT, f"wrong result of step {number}, {step.show()}", right, actual
            )


def _is_same(step: Step, actual: Result, expected: Result) -> bool:
    return expected is None or actual == expected


def behaves_as_a_set(program: Program, answer: Results) -> None:
    _compare(program, answer, program.modelled, agrees)


@cache
def _options(features: frozenset[str], max_bit: int, level: Level) -> Options:
    return Options(features, max_bit, exact=level is Level.EXACT)


def _family(
    name: str,
    generate: Generator,
    *,
    bulk: int,
    golden: int = 3,
    level: Level = Level.CORE,
    enumerate_all: Enumeration = lambda options, profile: (),
) -> Family[Program]:
    def options(support: Support) -> Options:
        return _options(support.features, support.limit("bit", MAX_BIT), level)

    return Family(
        f"bitvector.{name}",
        lambda choices, support: generate(choices, options(support)),
        golden=golden,
        drawn=3,
        bulk=bulk,
        exhaustive=lambda support, profile: enumerate_all(options(support), profile),
    )


def _require_set_behaviour(
    family: Family[Program], statement: str, needs: Iterable[str] = ()
) -> None:
    suite.add(
        Requirement(
            family.name,
            statement,
            Level.CORE,
            RUN,
            family,
            behaves_as_a_set,
            needs=frozenset(needs),
        )
    )


# One requirement for each kind of step.

_STEP_STATEMENTS: dict[Op, str] = {
    "set": "`set` adds its bit and no other.",
    "reset": "`reset` removes its bit, if it is there, and no other.",
    "test": "`test` says whether a bit is set, and changes nothing.",
    "test_and_set": "`test_and_set` sets its bit, and is true if the bit was clear before.",
    "clear": "`clear` leaves a vector empty and usable.",
    "iterate": "Iteration gives each set bit once, in ascending order.",
    "empty": "`empty` is true when no bit is set, however the last one was removed.",
    "count": "`count` is the number of set bits.",
    "find_first": "`find_first` is the lowest set bit, or -1 if there is none.",
    "find_last": "`find_last` is the highest set bit, or -1 if there is none.",
    "rank": "The number of bits below a bit is the distance to it from the first.",
    "equals": "Vectors are equal when they have the same bits, whatever their history.",
    "intersects": "`intersects` is true when two vectors share a bit.",
    "contains": "`a.contains(b)` is true when b is a subset of a.",
    "copy": "A copy has the bits of its source, and is independent of it.",
    "assign": "Assignment replaces a vector's bits with an independent copy of another's.",
    "move": "Moving gives a new vector the bits of its source, which is left empty and usable.",
    "move_assign": "Move assignment hands over the bits, and leaves the source empty and usable.",
    "or_assign": "`a |= b` makes a the union, and is true if that changed a.",
    "and_assign": "`a &= b` makes a the intersection, and is true if that changed a.",
    "subtract_assign": "`a.intersectWithComplement(b)` removes b's bits, and is true if a changed.",
    "subtract_into": "`a.intersectWithComplement(b, c)` makes a the bits of b that c lacks.",
    "or": "`a | b` is the union, and changes neither.",
    "and": "`a & b` is the intersection, and changes neither.",
    "subtract": "`a - b` is the difference, and changes neither.",
}
# The steps that walk two lists of elements side by side.
_MERGES = ("equals", "intersects", "contains", "or_assign", "and_assign", "subtract_assign")


def _small_space(op: Op, options: Options, profile: Profile) -> Iterator[Program]:
    if op in _MERGES or KINDS[op].operands == 3:
        yield from enumerations.every_pair(
            options, op, elements=3 if profile is Profile.THOROUGH else 1
        )


for _op, _statement in _STEP_STATEMENTS.items():
    _require_set_behaviour(
        _family(
            _op.replace("_", "-"),
            partial(focused_program, op=_op),
            bulk=160 if _op in (*_MERGES, "subtract_into") else 40,
            enumerate_all=partial(_small_space, _op),
        ),
        _statement,
        needs={_op} - {"set"},
    )

# The steps together.


def _large_sizes(options: Options, profile: Profile) -> Iterator[Program]:
    yield from enumerations.every_arrangement(options)
    yield from enumerations.huge_programs(options)


def _high_bits(options: Options, profile: Profile) -> Iterator[Program]:
    yield from enumerations.one_index_bit_apart(options)
    yield from enumerations.at_the_limit(options)


def _sweeps(options: Options, profile: Profile) -> Iterator[Program]:
    yield from one_bit_apart.at_every_offset(options)
    yield from one_bit_apart.at_every_place(options, 300 if profile is Profile.THOROUGH else 72)
    yield from one_bit_apart.at_every_edge(options)


_require_set_behaviour(
    _family("any-order", mixed_program, bulk=200),
    "Any sequence of steps gives the results that it gives on sets.",
)
_require_set_behaviour(
    _family("cursor", cursor_program, bulk=400),
    "No result depends on which bit was visited last, or on what has happened to it since.",
)
_require_set_behaviour(
    _family("aliasing", partial(mixed_program, max_operations=12, aliasing=0.7), bulk=120),
    "A vector that is several operands of a step acts as equal vectors would.",
    needs=["aliased"],
)
_require_set_behaviour(
    _family(
        "dense",
        partial(mixed_program, scale=Scale.DENSE),
        bulk=60,
        enumerate_all=lambda options, profile: enumerations.every_pair_of_patterns(options),
    ),
    "Full words and full elements behave as any others.",
)
_require_set_behaviour(
    _family(
        "long",
        partial(mixed_program, scale=Scale.LONG),
        bulk=60,
        enumerate_all=_large_sizes,
    ),
    "Vectors of thousands of elements behave as short ones.",
)
_require_set_behaviour(
    _family(
        "whole-range",
        far_program,
        bulk=120,
        enumerate_all=_high_bits,
    ),
    "Every index up to 2^32 - 1, or to the declared limit, behaves as a low one.",
)
_require_set_behaviour(
    _family("one-bit-apart", one_bit_apart.random_program, bulk=80, enumerate_all=_sweeps),
    "Vectors that differ in a single bit are told apart, wherever that bit is.",
)
_require_set_behaviour(
    _family("laws", law_program, bulk=80),
    "Union, intersection and difference obey the laws of set algebra, as `==` judges them.",
    needs=LAW_FEATURES,
)

# LLVM's own choices.


def _extremes_program(choices: Choices, options: Options) -> Program:
    return focused_program(choices, options, choices.pick(("find_first", "find_last")), far=True)


def _any_program(choices: Choices, options: Options) -> Program:
    """Short, because every result is recorded."""
    scale = choices.pick((*[Scale.SMALL] * 14, Scale.DENSE, Scale.LONG))
    return mixed_program(choices, options, max_operations=16, scale=scale)


@suite.requirement(
    "bitvector.find-is-signed",
    Level.EXACT,
    RUN,
    _family("find-is-signed", _extremes_program, bulk=80),
    needs=["find_first", "find_last", "sparse"],
)
def find_is_signed(program: Program, answer: Results) -> None:
    """`find_first` and `find_last` return a signed 32-bit number, so 2^32 - 1 comes back as -1."""
    expected = [
        as_signed(result) if step.op.startswith("find_") and isinstance(result, int) else result
        for step, result in zip(program.steps, program.modelled, strict=True)
    ]
    _compare(program, answer, expected, _is_same)


@suite.requirement(
    "bitvector.dump",
    Level.EXACT,
    RUN,
    _family("dump", partial(focused_program, op="dump"), bulk=80, level=Level.EXACT),
    needs=["dump"],
)
def dump_lists_the_bits(program: Program, answer: Results) -> None:
    """`dump` prints the bits between brackets, with a space between them and a newline after."""
    behaves_as_a_set(program, answer)


@suite.requirement(
    "bitvector.same-as-llvm",
    Level.EXACT,
    RUN,
    _family("same-as-llvm", _any_program, bulk=40, golden=200, level=Level.EXACT),
)
def same_as_llvm(program: Program, answer: Results, expected: Results) -> None:
    """Every result is LLVM's, and a vector that is move-assigned to itself ends up empty."""
    _compare(program, answer, expected.results, _is_same)
