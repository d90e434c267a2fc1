"""What running a function must give: one operation at a time, then in whole programs.

Every case is fully defined, so all but the edge cases, which use LLVM's own hints, is `core`. Only
padding, and which NaN a result is, are left open.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Final, NamedTuple

from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM
from llconform.cases.declaration import Support
from llconform.cases.exec import RUN, RUN_HOSTED, Execution, Run, Runs
from llconform.cases.exec.outcomes import result_type
from llconform.cases.exec.pairs import REFINES, Judgement, Pair
from llconform.cases.exec.values import Input, Number, lanes_of
from llconform.cases.outcomes import Level
from llconform.reference.ir.execution import reals
from llconform.reference.ir.model import FloatType
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES, INTEGER_PREDICATES
from llconform.strategies import edge_cases, refinement_pairs
from llconform.strategies.choices import Choices, RandomChoices
from llconform.strategies.exec import (
    fixture_case,
    generate_execution,
    generate_single_instruction,
    x86,
)
from llconform.strategies.exec.fixtures import FIXTURES
from llconform.strategies.programs import Options
from llconform.strategies.programs.statements import STATEMENT_KINDS
from llconform.suites.edge_cases import edge_case_family
from llconform.suites.requirement import (
    Declined,
    Family,
    Mismatch,
    Profile,
    Requirement,
    Suite,
    Vacuous,
)

suite = Suite("exec")

# A wrong value may end up in the result, in a call or in memory. So all failures share this name,
# and the operations that are left in the shrunk program tell them apart.
_AT_FAULT: Final = "run"


def _side_by_side(
    case: Execution, answer: Runs, expected: Runs
) -> Iterator[tuple[Input, Run, Run]]:
    if len(answer.runs) != len(case.inputs):
        raise Mismatch("runs.length", "wrong number of runs", len(case.inputs), len(answer.runs))
    return zip(case.inputs, answer.runs, expected.runs, strict=True)


def _result(case: Execution, number: Number | None) -> list[int | str]:
    """Its lanes, with every NaN alike."""
    type, lanes = result_type(case.shared_module).scalar, lanes_of(number or ())
    if not isinstance(type, FloatType):
        return list(lanes)
    return ["nan" if reals.is_nan(type, lane) else lane for lane in lanes]


def _has_right_results(case: Execution, answer: Runs, expected: Runs) -> None:
    for input, actual, right in _side_by_side(case, answer, expected):
        if _result(case, actual.result) != _result(case, right.result):
            raise Mismatch(_AT_FAULT, f"wrong result on {input}", right.result, actual.result)
        if lanes_of(actual.observed) != lanes_of(right.observed):
            raise Mismatch(_AT_FAULT, f"wrong calls on {input}", right.observed, actual.observed)


def _contents(memory: Mapping[str, str], padding: Mapping[str, bytes]) -> dict[str, str]:
    """With zeros for padding."""

    def cleared(data: bytes, mask: bytes) -> bytes:
        return (
            bytes(byte & ~spare for byte, spare in zip(data, mask, strict=False))
            + data[len(mask) :]
        )

    return {
        name: cleared(bytes.fromhex(data), padding.get(name, b"")).hex()
        for name, data in memory.items()
    }


def _has_right_memory(case: Execution, answer: Runs, expected: Runs) -> None:
    for input, actual, right in _side_by_side(case, answer, expected):
        if not right.memory:
            raise Vacuous
        if actual.memory is None:
            raise Declined
        found, wanted = (_contents(each, case.padding) for each in (actual.memory, right.memory))
        if any(found.get(name) != data for name, data in wanted.items()):
            raise Mismatch(_AT_FAULT, f"wrong memory on {input}", wanted, found)


def _is_right(case: Execution, answer: Runs, expected: Runs) -> None:
    _has_right_results(case, answer, expected)
    with suppress(Declined, Vacuous):
        _has_right_memory(case, answer, expected)


class _Topic(NamedTuple):
    """A requirement with a family of its own. `needs` are declarable features."""

    name: str
    statement: str
    needs: str = ""
    #: The statements that its cases are one of, or for programs those that they favour.
    statements: str = ""


def _each(pattern: str, words: str) -> str:
    return " ".join(pattern.format(word) for word in words.split())


_OPERATIONS: Final = (
    _Topic(
        "integer.arithmetic",
        "Sums, differences, products and bitwise operations wrap to the width of their type.",
        statements="add sub mul and or xor",
    ),
    _Topic(
        "integer.division",
        "Division rounds towards zero, and a remainder has the sign of the dividend.",
        "division",
        "udiv sdiv urem srem",
    ),
    _Topic(
        "integer.shifts",
        "Shifts fill with zeros, except that `ashr` fills with the sign.",
        statements="shl lshr ashr",
    ),
    _Topic(
        "integer.comparisons",
        "`icmp` reads its operands as its predicate says, and `select` picks by the result.",
        statements="select " + _each("icmp:{}", " ".join(INTEGER_PREDICATES)),
    ),
    _Topic(
        "integer.casts",
        "`trunc` keeps the low bits, `zext` adds zeros and `sext` copies the sign.",
        statements="trunc zext sext",
    ),
    _Topic(
        "integer.intrinsics",
        "The intrinsics that count, reverse, rotate, saturate and detect overflow are exact.",
        "intrinsic",
        "smax smin umax umin scmp ucmp abs ctpop ctlz cttz bswap bitreverse fshl fshr "
        + _each("{}.sat", "sadd uadd ssub usub sshl ushl")
        + _each(" {}.with.overflow", "sadd uadd ssub usub smul umul"),
    ),
    _Topic(
        "float.arithmetic",
        "Floating-point arithmetic rounds its exact result to nearest, ties to even.",
        "float",
        "fadd fsub fmul fdiv frem fneg",
    ),
    _Topic(
        "float.comparisons",
        "The two zeros compare equal, and with a NaN just the unordered predicates hold.",
        "float",
        _each("fcmp:{}", " ".join(FLOAT_PREDICATES)),
    ),
    _Topic(
        "float.casts",
        "Conversions to a float round once, to nearest, and those to an integer towards zero.",
        "float",
        "fptrunc fpext sitofp uitofp fptosi fptoui bitcast-float",
    ),
    _Topic(
        "float.intrinsics",
        "The floating-point intrinsics that IEEE 754 defines exactly give its results.",
        "float intrinsic",
        "fabs copysign sqrt fma ldexp is.fpclass fptosi.sat fptoui.sat "
        "floor ceil trunc.float round roundeven rint nearbyint "
        "minnum maxnum minimum maximum minimumnum maximumnum",
    ),
    _Topic(
        "vector.lanes",
        "Lanes are extracted, inserted, shuffled and bitcast in order, from the lowest bits up.",
        "vector",
        "extractelement insertelement shufflevector bitcast-vector",
    ),
    _Topic(
        "vector.reductions",
        "A reduction combines all the lanes, and for floats does so in order.",
        "vector intrinsic",
        _each("vector.reduce.{}", "add mul and or xor smax smin umax umin fadd fmul"),
    ),
)
_PROGRAMS: Final = (
    _Topic(
        "control.branches",
        "Branches follow their conditions, and a block's phis all take their values at once.",
    ),
    _Topic(
        "control.switch",
        "`switch` goes to the case that equals its operand, and otherwise to the default.",
        "switch",
    ),
    _Topic("control.indirectbr", "`indirectbr` goes to the block at its address.", "indirectbr"),
    _Topic(
        "control.invoke",
        "An `invoke` whose callee returns goes on at its normal target.",
        "invoke external-call",
    ),
    _Topic("control.callbr", "A `callbr` of empty assembly goes to its default.", "callbr"),
    _Topic(
        "calls.internal",
        "A call passes its arguments, and gives the result that its callee returns.",
        "call",
        "call recursion",
    ),
    _Topic(
        "calls.frames",
        "Each call has stack objects of its own, and a copy of what is passed `byval`.",
        "call stack",
        "call recursion",
    ),
    _Topic(
        "calls.external",
        "Calls out of the module happen in order, each with its argument and its result.",
        "external-call",
        "observe",
    ),
    _Topic(
        "aggregates",
        "`insertvalue` and `extractvalue` reach just the element that their indices name.",
        "aggregate",
        "insertvalue extractvalue",
    ),
    _Topic(
        "poison",
        "Poison or `undef` that is overwritten, or not selected, has no effect on the result.",
        "poison",
        "guarded-poison freeze build-vector",
    ),
    _Topic(
        "memory.stack",
        "A load from the stack gives what was last stored at its address.",
        "stack",
        "load store",
    ),
    _Topic(
        "memory.globals",
        "A global variable starts as its initialiser, laid out as the data layout says.",
        "global",
        "load store",
    ),
    _Topic(
        "memory.pointers",
        "A pointer keeps its target through `select` and memory, whose bytes any type can read.",
        "stack pointer",
        "pun select-pointer compare-pointers subtract-pointers spill-pointer pointer-as-integer",
    ),
    _Topic(
        "memory.transfers",
        "`memset` fills, and `memcpy` and `memmove` copy, exactly the bytes that they are given.",
        "global intrinsic",
        "memset memcpy memmove",
    ),
    _Topic(
        "memory.atomics",
        "`atomicrmw` and `cmpxchg` update memory, and give the value that was there.",
        "global atomic",
        "atomicrmw cmpxchg",
    ),
)
#: What a program about one topic may use beside its needs.
_BACKGROUND: Final = frozenset({"flags", "pointer"})
#: The weight that its favoured statements share, which is about that of all the others.
_FAVOUR: Final = 600


def _options(support: Support, needs: str = "") -> Options:
    features, version = support.features, support.llvm_version
    return Options(version=version, features=features, require=frozenset(needs.split()))


def _operation_family(topic: _Topic) -> Family[Execution]:
    names = topic.statements.split()

    def generate(choices: Choices, support: Support) -> Execution:
        options = replace(_options(support, topic.needs), inputs=32)
        return generate_single_instruction(choices, options, names)

    def examples(support: Support) -> Iterator[Execution]:
        """Each operation a few times, the first with plain types."""
        options = replace(_options(support, topic.needs), inputs=12)
        plain = replace(options, features=options.require, inputs=20)
        for index, name in enumerate(names):
            for turn, each in enumerate((plain, options, options)[: 2 + (len(names) < 10)]):
                yield generate_single_instruction(
                    RandomChoices(f"{name} {index} {turn}"), each, [name]
                )

    def with_each_kind_of_type(support: Support, profile: Profile) -> Iterator[Execution]:
        kinds = ("exotic-float",) if "float" in topic.needs else ("odd-integer", "wide-integer")
        for name, kind in product(names, (*kinds, "vector")):
            if kind in support.features:
                options = replace(_options(support, f"{topic.needs} {kind}"), inputs=20)
                yield generate_single_instruction(RandomChoices(f"{name} {kind}"), options, [name])

    return Family(
        f"exec.{topic.name}",
        generate,
        golden=0,
        drawn=2,
        bulk=6 + len(names),
        examples=examples,
        exhaustive=with_each_kind_of_type,
        weight=len(names) / 100,
    )


def _program_family(topic: _Topic) -> Family[Execution]:
    is_about_control = topic.name.startswith("control.")
    names = topic.statements.split()
    weights = {name: _FAVOUR // len(names) // STATEMENT_KINDS[name].weight for name in names}

    def options_for(support: Support) -> Options:
        options = _options(support, topic.needs)
        return replace(
            options,
            features=options.features & (frozenset() if is_about_control else _BACKGROUND),
            weights=weights,
            max_blocks=8 if is_about_control else 2,
            max_statements=4 if is_about_control else 10,
        )

    def generate(choices: Choices, support: Support) -> Execution:
        return generate_execution(choices, options_for(support))

    def examples(support: Support) -> Iterator[Execution]:
        if topic.name in FIXTURES:
            yield fixture_case(topic.name, support.llvm_version)
        for turn in range(3):
            choices = RandomChoices(f"{topic.name} {turn}")
            yield generate_execution(choices, options_for(support), portable=True)

    name = f"exec.{topic.name}"
    return Family(name, generate, golden=0, drawn=2, bulk=14, examples=examples, weight=0.05)


for _topic in (*_OPERATIONS, *_PROGRAMS):
    suite.add(
        Requirement(
            f"exec.{_topic.name}",
            _topic.statement,
            Level.CORE,
            RUN,
            (_operation_family if _topic in _OPERATIONS else _program_family)(_topic),
            _is_right,
            compares=True,
            needs=frozenset(_topic.needs.split()),
        )
    )

whole_programs = Family(
    "exec.programs",
    lambda choices, support: generate_execution(choices, _options(support)),
    golden=5,
    drawn=3,
    bulk=60,
    weight=0.3,
)


@suite.requirement("exec.programs.results", Level.CORE, RUN, whole_programs)
def programs_give_their_results(case: Execution, answer: Runs, expected: Runs) -> None:
    """A program that mixes any features returns the right value, after the right external calls."""
    _has_right_results(case, answer, expected)


def _has_memory(case: Execution) -> bool:
    return any(run and run.memory for run in case.runs)


@suite.requirement("exec.programs.memory", Level.CORE, RUN, whole_programs, concerns=_has_memory)
def programs_leave_their_memory(case: Execution, answer: Runs, expected: Runs) -> None:
    """A program leaves the right bytes in its global variables and buffers, padding aside."""
    _has_right_memory(case, answer, expected)


_edge_cases: Final = edge_case_family("exec.corners", edge_cases.executions)


@suite.requirement("exec.corners", Level.EXACT, RUN, _edge_cases)
def edge_cases_give_their_results(case: Execution, answer: Runs, expected: Runs) -> None:
    """A program that only just satisfies its attributes, or computes with bits that are left open,
    gives the right value in every bit that is not.
    """
    _is_right(case, answer, expected)


def _x86_family(extension: str) -> Family[Execution]:
    rows = x86.intrinsics()[extension]
    return Family(
        f"exec.x86.{extension}",
        lambda choices, _: x86.x86_call(choices, choices.pick(rows)),
        golden=0,
        drawn=0,
        bulk=0,
        examples=lambda _: (x86.x86_call(RandomChoices(str(each)), each) for each in rows),
        weight=0,
    )


_HOSTED: Final = {
    edge_case_family("exec.library", partial(edge_cases.executions, "library")): (
        "The functions of the C library that passes know give what the host's library gives."
    ),
    edge_case_family("exec.intrinsics", partial(edge_cases.executions, "intrinsics")): (
        "Masked, predicated, constrained, variadic and other rare intrinsics give their results."
    ),
    **{
        _x86_family(each): f"The intrinsics of x86 for {each.upper()} do what the processor does."
        for each in x86.intrinsics()
    },
}
for _hosted, _statement in _HOSTED.items():
    suite.add(
        Requirement(
            _hosted.name,
            _statement,
            Level.EXACT,
            RUN_HOSTED,
            _hosted,
            _is_right,
            compares=True,
            llvm_versions=range(NEWEST_LLVM, EVERY_LLVM.stop),
        )
    )

_JUDGED: Final = {
    "poison": "A result is poison exactly where the Language Reference says so, and no worse.",
    "undefined": "An instruction is undefined exactly where the Language Reference says so.",
    "attributes": "A broken attribute or piece of metadata is undefined, or gives poison.",
    "choices": "For `undef`, `freeze` and floats, a target chooses only as its source could.",
    "outside": "A target ends, calls and makes volatile accesses as its source does.",
    "library": "The C library, and old forms of intrinsics, mean what passes take them to mean.",
    "values": "Operations on unknown bits, addresses and rare types give just what they may.",
    "effects": "Calls, output, exceptions and accesses are observed just as far as they can be.",
}


def _is_judged_rightly(case: Pair, answer: Judgement) -> None:
    right = "yes" if case.is_right else "no"
    if answer.verdict != right and not (case.may_be_open and answer.verdict == "inconclusive"):
        message = f"wrong verdict under the rule {case.rule}"
        raise Mismatch("refines", message, right, f"{answer.verdict} {answer.why}".strip())


def _pair_family(topic: str) -> Family[Pair]:
    """Fixed cases: there is nothing to record, or for a campaign to find."""

    def pairs(*_: object) -> list[Pair]:
        return [pair for rule in refinement_pairs.RULES[topic] for pair in rule]

    return Family(
        f"exec.refinement.{topic}",
        lambda choices, _: choices.pick(pairs()),
        golden=0,
        drawn=0,
        bulk=0,
        exhaustive=pairs,
        weight=0,
    )


for _name, _statement in _JUDGED.items():
    _family = _pair_family(_name)
    suite.add(
        Requirement(
            _family.name,
            _statement,
            Level.CORE,
            REFINES,
            _family,
            _is_judged_rightly,
            is_of_the_judge=True,
        )
    )
