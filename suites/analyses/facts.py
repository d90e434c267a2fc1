"""Testing claims about single values, and about one condition given another.

A lane that is only partly known refutes a claim only if every number that it may be does.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, Final, NamedTuple, TypeVar, cast

from llconform.cases.analyses import Analysed, answers
from llconform.cases.analyses.answers import Claims, Fact
from llconform.reference.ir.analyses.known_bits import KnownBits
from llconform.reference.ir.analyses.ranges import Range
from llconform.reference.ir.execution import POISON, Pointer, Unknown, UnknownKind
from llconform.reference.ir.execution.addresses import address_of
from llconform.reference.ir.execution.choices import Choice, possibilities, varies
from llconform.reference.ir.execution.display import shown
from llconform.reference.ir.execution.fast_math import in_classes
from llconform.reference.ir.execution.values import Bits, Datum, Scalar, scalars, space_of
from llconform.reference.ir.model import (
    I1,
    PPC_FP128,
    VOID,
    FloatType,
    Instruction,
    IntType,
    PointerType,
    Type,
    Value,
)
from llconform.reference.ir.model.attribute_table import FLOAT_CLASSES
from llconform.suites.analyses.blames import blame_for, float_blame, poison_blame
from llconform.suites.analyses.observation import Observation, observed
from llconform.suites.analyses.verdicts import Malformed, numbered, refuted, without_evidence

FactT = TypeVar("FactT", bound=Fact)
_MOST_POSSIBILITIES: Final = 16
_SINGLE_CLASSES: Final = {name: x for name, x in FLOAT_CLASSES.items() if x.bit_count() == 1}


class Test(NamedTuple):
    """What a fact says, in words that follow the value's name, and whether a lane bears it out."""

    words: str
    #: None if the lane shows nothing either way.
    holds: Callable[[Any], bool | None]
    #: What a lane that refutes it adds to the blame.
    blame: Callable[[Any], str] | None = None


#: Takes a fact, the type of a lane, and its width. Gives None if the fact says nothing.
Reading = Callable[[FactT, Type, int], Test | None]


def _candidates(lane: Unknown) -> Sequence[Scalar]:
    """What it may be, or none if that is too many.

    Where the target chooses, these are the choices that the interpreter lists, such as the exact
    result of `llvm.exp`, or a NaN with either sign. No analysis may rule out them all.
    """
    if lane.kind is UnknownKind.POISON:
        return ()
    if isinstance(lane, Choice) and lane.kind is UnknownKind.FIXED and not lane.per_use:
        return lane.options
    numbers = list(islice(possibilities(lane), _MOST_POSSIBILITIES + 1))
    return numbers if len(numbers) <= _MOST_POSSIBILITIES else ()


def _of_numbers(holds: Callable[[int], bool | None]) -> Callable[[Bits], bool | None]:
    def judge(lane: Bits) -> bool | None:
        if isinstance(lane, int):
            return holds(lane)
        numbers = () if lane is POISON else _candidates(lane)
        verdicts = {holds(each) if isinstance(each, int) else None for each in numbers}
        return verdicts.pop() if len(verdicts) == 1 else None

    return judge


def _require(type: Type, *kinds: type[Type]) -> None:
    if not isinstance(type, kinds):
        raise Malformed(f"it is about a value of type {type}")


def _parsed(parse: Callable[[str, int], Any], text: str, bits: int) -> Any:
    try:
        return parse(text, bits)
    except ValueError as error:
        raise Malformed(str(error)) from error


def known_bits(fact: answers.KnownBitsFact, type: Type, bits: int) -> Test | None:
    _require(type, IntType, PointerType)
    known: KnownBits = _parsed(KnownBits.parse, fact.bits, bits)

    def holds(lane: Bits) -> bool | None:
        if isinstance(lane, Unknown) and lane.kind is not UnknownKind.POISON:
            wrong = lane.known & known.zero | ~lane.known & known.one
            return False if wrong & ~lane.mask else None
        return known.contains(lane) if isinstance(lane, int) else None

    return Test(f"has the bits {known}", holds) if known.zero | known.one else None


def sign_bits(fact: answers.SignBitsFact, type: Type, bits: int) -> Test | None:
    _require(type, IntType)
    if not 1 <= fact.count <= bits:
        raise Malformed(f"{type} cannot have {fact.count} sign bits")
    half = 1 << bits - fact.count
    holds = _of_numbers(Range.between(bits, -half, half - 1).contains)
    return Test(f"has {fact.count} sign bits", holds) if fact.count > 1 else None


def ranges(fact: answers.RangeFact, type: Type, bits: int) -> Test | None:
    _require(type, IntType)
    range: Range = _parsed(Range.parse, fact.range, bits)
    return None if range.size >> bits else Test(f"is in {range}", _of_numbers(range.contains))


def non_zero(fact: Fact, type: Type, bits: int) -> Test:
    _require(type, IntType, PointerType)
    return Test("is not zero", _of_numbers(bool))


def power_of_two(fact: answers.PowerOfTwoFact, type: Type, bits: int) -> Test:
    _require(type, IntType)
    holds = _of_numbers(lambda number: (not fact.or_zero) <= number.bit_count() <= 1)
    return Test("is a power of two" + " or zero" * fact.or_zero, holds)


def not_poison(fact: answers.NotPoisonFact, type: Type, bits: int) -> Test:
    def holds(lane: Scalar) -> bool | None:
        if lane is POISON or (fact.nor_undef and varies(lane)):
            return False
        return None if isinstance(lane, Unknown) and lane.kind is not UnknownKind.FIXED else True

    return Test("is not poison" + " or undef" * fact.nor_undef, holds)


def float_classes(fact: answers.FloatClassFact, type: Type, bits: int) -> Test | None:
    _require(type, FloatType)
    if fact.classes & ~FLOAT_CLASSES["all"]:
        raise Malformed(f"{fact.classes} is no set of classes")

    def holds(number: int) -> bool | None:
        assert isinstance(type, FloatType)
        has_sign = fact.negative in (None, number >> bits - 1)
        return has_sign and in_classes(type, number, fact.classes)

    def blame(lane: Bits) -> str:
        number = lane if isinstance(lane, int) else _candidates(cast(Unknown, lane))[0]
        return float_blame(cast(FloatType, type), cast(int, number), fact.classes)

    never = [name for name, bit in _SINGLE_CLASSES.items() if not bit & fact.classes]
    words = [f"is never {', '.join(never)}"] * bool(never)
    words += [f"has a sign bit of {fact.negative:d}"] if fact.negative is not None else []
    if not words or type is PPC_FP128:
        return None
    return Test(" and ".join(words), _of_numbers(holds), blame)


class _Site(NamedTuple):
    value: Value
    at: Instruction | None


def _site(observation: Observation, number: int, at: int | None) -> _Site:
    value = numbered(observation.parts.values, number, "value")
    if value.type is VOID:
        raise Malformed(f"{observation.parts.name(value)} has no result")
    if at is None:
        return _Site(value, observation.first_chance(value))
    op = numbered(observation.parts.values, at, "instruction")
    if not isinstance(op, Instruction) or not observation.is_available(value, op):
        name = observation.parts.name
        raise Malformed(f"{name(value)} does not dominate {name(op)}")
    return _Site(value, op)


def _lanes(observation: Observation, value: Value, datum: Datum) -> Iterator[Scalar]:
    """A pointer's are its addresses."""
    if not isinstance(value.type.scalar, PointerType):
        return scalars(datum)
    space = space_of(value.type)
    return (address_of(each, space, observation.layout) for each in scalars(datum))


def _where(observation: Observation, site: _Site) -> str:
    is_first = site.at is None or site.at is observation.first_chance(site.value)
    return "" if is_first or site.at is None else f" before {observation.parts.name(site.at)}"


def _in_order(facts: Sequence[FactT]) -> list[FactT]:
    """The first value that is wrong is mostly the one that makes the others so."""
    return sorted(facts, key=lambda fact: (fact.value, fact.at or 0))


def check_facts(name: str, read: Reading[FactT], case: Analysed, answer: Claims[FactT]) -> None:
    is_tested = has_claims = False
    for fact in _in_order(answer.claims):
        observation = observed(case)
        value, at = site = _site(observation, fact.value, fact.at)
        type = value.type.scalar
        is_pointer = isinstance(type, PointerType)
        bits = observation.layout.size_in_bits(type) if is_pointer else type.primitive_bits
        if (test := read(fact, type, bits)) is None or at is None:
            continue
        has_claims, passed = True, set[int]()
        for visit in observation.visits_to(at):
            datum = visit.values[value]
            if isinstance(datum, int) and datum in passed:
                continue
            lanes = list(_lanes(observation, value, datum))
            verdicts = list(map(test.holds, lanes))
            if False in verdicts:
                claim = f"{observation.parts.name(value)} {test.words}{_where(observation, site)}"
                found = f"it is {_shown(observation, value, datum)}"
                at_fault = f"{name}.{fact.by}" if fact.by else name
                blame = poison_blame(value) if name == "not-poison" else blame_for(value)
                blame += f", which {test.blame(lanes[verdicts.index(False)])}" if test.blame else ""
                raise refuted(case, at_fault, claim, visit.input, found, blame)
            is_tested |= True in verdicts
            if isinstance(datum, int):
                passed.add(datum)
    if not is_tested:
        without_evidence(case, has_claims=has_claims)


def _shown(observation: Observation, value: Value, datum: Datum) -> str:
    text, type = shown(value.type, datum), value.type
    if isinstance(datum, Unknown) and (candidates := _candidates(datum)):
        return " or ".join(shown(type, each) for each in candidates[:4])
    if isinstance(datum, Pointer):
        return f"{text}, at {shown(type, next(_lanes(observation, value, datum)))}"
    if isinstance(datum, int) and isinstance(type, IntType) and type.bits > 1:
        return f"{text} ({datum:#0{type.bits + 2}b})"
    return text


def check_implications(name: str, case: Analysed, answer: answers.Implications) -> None:
    is_tested = False
    for claim in _in_order(answer.claims):
        observation = observed(case)
        value, at = site = _site(observation, claim.value, claim.at)
        if at is None:
            continue
        premise, _ = _site(observation, claim.premise, observation.parts.number[at])
        if value.type.scalar is not I1 or premise.type is not value.type:
            raise Malformed(f"it relates values of the types {premise.type} and {value.type}")
        for visit in observation.visits_to(at):
            lanes = zip(scalars(visit.values[premise]), scalars(visit.values[value]), strict=True)
            found = [x for given, x in lanes if given == claim.premise_is and isinstance(x, int)]
            is_tested |= bool(found) and premise is not value
            if (not claim.value_is) in found:
                first, second = map(observation.parts.name, (premise, value))
                given, implied = (str(each).lower() for each in (claim.premise_is, claim.value_is))
                words = f"if {first} is {given}, {second} is {implied}{_where(observation, site)}"
                both = (shown(value.type, visit.values[each]) for each in (premise, value))
                at_fault = f"{name}.{claim.by}" if claim.by else name
                raise refuted(case, at_fault, words, visit.input, f"they are {' and '.join(both)}")
    if not is_tested:
        without_evidence(case, has_claims=bool(answer.claims))
