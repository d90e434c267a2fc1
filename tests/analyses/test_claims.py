"""What claims mean: true ones pass, false ones are refuted, and empty ones are no evidence."""

import dataclasses

import pytest

from llconform.adapters.launch import launch
from llconform.cases.analyses import Analysed
from llconform.cases.analyses import answers as said
from llconform.cases.analyses.answers import Expression
from llconform.cases.exec.values import stored
from llconform.engine.judge import NoFailure, judge
from llconform.engine.oracle import GoldenOracle
from llconform.engine.probe import Probe
from llconform.reference.ir.execution import POISON, UNDEF, Buffer, Environment, Reference
from llconform.suites.analyses import suite
from llconform.suites.requirement import Inconclusive, Mismatch, Vacuous


def verdict(name, text, claims, *inputs):
    requirement = suite.requirements[f"analyses.generated.{name}"]
    inputs = tuple(stored(each, Environment()) for each in inputs)
    case = Analysed(text=text, llvm_version=22, entry="f", inputs=inputs)
    try:
        requirement.check(case, requirement.operation.answer_type(claims))
    except Mismatch as mismatch:
        return "malformed" if mismatch.at_fault.endswith("malformed") else "refuted"
    except Vacuous:
        return "vacuous"
    except Inconclusive:
        return "inconclusive"
    return "holds"


def function(body, parameters="i8 %x"):
    return f"define i8 @f({parameters}) {{\n{body.replace(';', chr(10))}\n}}\n"


GUARDED = function(
    "%c = icmp ult i8 %x, 4; br i1 %c, label %a, label %b; a:; ret i8 0; b:; ret i8 1"
)
SUM = function("%y = add nuw i8 %x, 1; ret i8 %y")


@pytest.mark.parametrize(
    ("at", "range", "expected"),
    [
        (3, "[0,4)", "holds"),
        (3, "[0,3)", "refuted"),
        (None, "[0,4)", "refuted"),
        (4, "[0,4)", "refuted"),
        (3, "full", "vacuous"),
        (9, "[0,4)", "malformed"),
        (3, "[0,256)", "malformed"),
    ],
)
def test_a_fact_holds_at_its_context(at, range, expected):
    claim = said.RangeFact(value=0, at=at, range=range)
    assert verdict("ranges", GUARDED, [claim], [3], [4]) == expected


def test_a_finding_has_the_claim_and_the_one_input_that_refutes_it():
    case = Analysed(text=SUM, llvm_version=22, entry="f", inputs=(("0x0",), ("0x6",), ("0x1",)))
    answer = said.KnownBitsFacts([said.KnownBitsFact(value=1, bits="000000??")])
    with pytest.raises(Mismatch) as raised:
        suite.requirements["analyses.generated.known-bits"].check(case, answer)
    assert '%y has the bits 000000??, but on the input ["0x6"], it is 7' in raised.value.message
    assert (raised.value.witness.inputs, raised.value.blame) == ((("0x6",),), "add")


def recurrence(step):
    loop = f"br label %l; l:; %i = phi i8 [1, %0], [%j, %l]; %j = {step}; %c = icmp eq i8 %i, 1"
    return function(f"{loop}; br i1 %c, label %l, label %e; e:; ret i8 0")


WIDENED = function("%y = fpext half %x to float; ret i8 0", "half %x")


@pytest.mark.parametrize(
    ("text", "claim", "input", "blame"),
    [
        (recurrence("lshr i8 %i, 1"), said.Fact(value=2), "0x0", "phi"),
        (recurrence("and i8 0, %i"), said.Fact(value=2), "0x0", "phi"),
        (
            recurrence("shl i8 0, %i"),
            said.Fact(value=2),
            "0x0",
            "phi that is the right operand of its step",
        ),
        (GUARDED, said.Fact(value=0), "0x0", "argument"),
        (
            GUARDED.replace("%x, 4", "%x, %x"),
            said.Fact(value=0),
            "0x0",
            "argument that is compared with a variable",
        ),
        (WIDENED, said.FloatClassFact(value=1, classes=3), "0x1", "fpext, which is normal"),
        (WIDENED, said.FloatClassFact(value=1, classes=4), "0x7e00", "fpext, which is a NaN"),
        (
            WIDENED,
            said.FloatClassFact(value=1, classes=0x3FF, negative=True),
            "0x1",
            "fpext, which has the other sign",
        ),
    ],
)
def test_the_blame_tells_the_defects_of_one_operation_apart(text, claim, input, blame):
    name = "float-classes" if isinstance(claim, said.FloatClassFact) else "non-zero"
    requirement = suite.requirements[f"analyses.generated.{name}"]
    case = Analysed(text=text, llvm_version=22, entry="f", inputs=((input,),))
    with pytest.raises(Mismatch) as raised:
        requirement.check(case, requirement.operation.answer_type([claim]))
    assert raised.value.blame == blame


def test_poison_refutes_only_a_claim_about_poison():
    assert verdict("non-zero", SUM, [said.Fact(value=1)], [255], [0]) == "holds"
    assert verdict("non-zero", SUM, [said.Fact(value=1)], [255]) == "vacuous"
    assert verdict("not-poison", SUM, [said.NotPoisonFact(value=1)], [255]) == "refuted"


@pytest.mark.parametrize(("nor_undef", "expected"), [(False, "holds"), (True, "refuted")])
def test_undef_is_not_poison(nor_undef, expected):
    claim = said.NotPoisonFact(value=0, nor_undef=nor_undef)
    assert verdict("not-poison", SUM, [claim], [1], [UNDEF]) == expected


def test_undef_may_be_any_number_but_a_frozen_value_is_one():
    text = function("%y = freeze i8 %x; ret i8 %y")
    assert verdict("non-zero", text, [said.Fact(value=0)], [1], [UNDEF]) == "holds"
    assert verdict("non-zero", text, [said.Fact(value=1)], [1], [POISON]) == "refuted"


def test_later_undefined_behaviour_excuses_a_run_unless_a_call_ends_it():
    text = "declare void @g()\n" + function("call void @g(); %y = udiv i8 1, %x; ret i8 %y")
    assert verdict("non-zero", text, [said.Fact(value=0)], [0], [1]) == "holds"
    text = text.replace("@g", "@llvm.trap")
    assert verdict("non-zero", text, [said.Fact(value=0)], [0]) == "refuted"
    assert verdict("non-zero", text, [said.Fact(value=0, at=3)], [0]) == "vacuous"


def test_a_run_that_cannot_be_followed_decides_nothing():
    text = function('call void asm "nop", ""(); ret i8 %x')
    assert verdict("non-zero", text, [said.Fact(value=0)], [0]) == "inconclusive"


def test_the_sign_of_a_new_nan_is_the_targets_choice():
    text = function("%y = fdiv half %x, %x; ret i8 0", "half %x")
    positive = said.FloatClassFact(value=1, classes=0x3FF, negative=False)
    assert verdict("float-classes", text, [positive], [0]) == "vacuous"
    assert (
        verdict("float-classes", text, [said.FloatClassFact(value=1, classes=0x3FC)], [0])
        == "refuted"
    )


@pytest.mark.parametrize(("premise", "expected"), [(1, "holds"), (2, "refuted")])
def test_an_implication_has_a_direction(premise, expected):
    text = function("%a = icmp ult i8 %x, 4; %b = icmp ult i8 %x, 9; ret i8 0")
    claim = said.Implication(
        premise=premise, premise_is=True, value=3 - premise, value_is=True, at=3
    )
    assert verdict("implied-conditions", text, [claim], [0], [5], [POISON]) == expected


def test_that_a_condition_implies_itself_is_no_evidence():
    claim = said.Implication(premise=1, premise_is=True, value=1, value_is=True)
    assert verdict("implied-conditions", GUARDED, [claim], [0], [5]) == "vacuous"


@pytest.mark.parametrize(
    ("demanded", "expected"), [("00000011", "holds"), ("00000010", "refuted"), ("11", "malformed")]
)
def test_bits_that_only_a_flag_looks_at_are_not_demanded(demanded, expected):
    text = function("%y = xor i8 %x, 0; %z = add nuw i8 %y, 5; %r = and i8 %z, 2; ret i8 %r")
    assert verdict("demanded-bits", text, [said.Demand(1, demanded)], [0], [1]) == expected


NEST = function(
    """br label %outer
    outer:; %i = phi i8 [0, %0], [%i1, %latch]; br label %inner
    inner:; %j = phi i8 [0, %outer], [%j1, %inner]; %j1 = add i8 %j, 1
    %c = icmp ne i8 %j, %i; br i1 %c, label %inner, label %latch
    latch:; %i1 = add i8 %i, 1; %d = icmp ne i8 %i, %x; br i1 %d, label %outer, label %end
    end:; ret i8 0"""
)


def number(value):
    return Expression("constant", 8, constant=str(value))


@pytest.mark.parametrize(
    ("header", "relation", "count", "expected"),
    [
        (1, "exact", Expression("value", 8, value=0), "holds"),
        (2, "exact", Expression("recurrence", 8, (number(0), number(1)), header=1), "holds"),
        (2, "exact", Expression("value", 8, value=0), "refuted"),
        (2, "maximum", Expression("value", 8, value=0), "holds"),
        (1, "maximum", number(4), "refuted"),
        (1, "maximum", number(255), "vacuous"),
        (1, "multiple", number(2), "holds"),
        (1, "multiple", number(4), "refuted"),
        (3, "exact", number(1), "malformed"),
        (1, "exact", number("9" * 5000), "malformed"),
        (1, "exact", Expression("constant", 8, constant="1", value=99), "refuted"),
        (1, "exact", Expression("udiv", 8, (number(1),)), "malformed"),
    ],
)
def test_trip_counts(header, relation, count, expected):
    assert (
        verdict("trip-counts", NEST, [said.TripCount(header, relation, count)], [3], [5])
        == expected
    )


def test_aliasing_is_within_one_iteration():
    text = function(
        """br label %loop
        loop:; %i = phi i8 [0, %0], [%n, %loop]; %n = add i8 %i, 1
        %a = getelementptr i8, ptr %p, i8 %i; %b = getelementptr i8, ptr %p, i8 %n
        store i8 0, ptr %a; store i8 0, ptr %b; store i16 0, ptr %a, align 1
        %c = icmp ult i8 %n, 3; br i1 %c, label %loop, label %end
        end:; ret i8 0""",
        "ptr %p",
    )
    claims = [(6, 7, "no"), (6, 8, "must"), (7, 8, "no"), (6, 7, "must"), (5, 6, "no")]
    found = [verdict("aliasing", text, [said.Aliasing(*x)], [Buffer(bytes(8))]) for x in claims]
    assert found == ["holds", "holds", "refuted", "refuted", "malformed"]


def test_two_loads_may_overlap_under_noalias():
    text = function(
        "%a = load i8, ptr %p; %b = load i8, ptr %q; ret i8 0", "ptr noalias %p, ptr %q"
    )
    inputs = [Buffer(bytes(1)), Reference(0)]
    assert verdict("aliasing", text, [said.Aliasing(2, 3, "no")], inputs) == "vacuous"


def test_a_stored_case_is_fixed_by_claiming_nothing():
    requirement = suite.requirements["analyses.generated.trip-counts"]
    case = Analysed(text=SUM, llvm_version=22, entry="f", inputs=(("0x0",),))
    with launch("reference", ["analyses"]) as reference:
        probe = Probe(reference, requirement, GoldenOracle(requirement, 22))
        assert (probe.verdict(case), probe.retry(case)) == (NoFailure.ABSTAINED, NoFailure.PASS)


def test_an_answer_that_trips_a_check_is_malformed_where_the_right_one_is_no_evidence():
    def check(case, answer):
        raise Vacuous if answer == "right" else KeyError

    requirement = dataclasses.replace(suite.requirements["analyses.generated.ranges"], check=check)
    failure = judge(requirement, requirement.operation.example, "odd", lambda: "right")
    assert failure.mismatch.at_fault == "ranges.malformed"


def test_nsz_frees_the_sign_of_a_zero_that_an_earlier_nsz_left_open():
    text = function(
        "%m = call nsz float @llvm.minimum.f32(float %x, float -0.0);"
        "%r = call nnan nsz float @llvm.sqrt.f32(float %m); ret i8 0",
        "float %x",
    )
    claim = said.FloatClassFact(value=2, classes=0x3FF, negative=False)
    assert verdict("float-classes", text, [claim], [0x80000000]) == "vacuous"
    assert verdict("float-classes", text.replace("nsz", ""), [claim], [0x80000000]) == "refuted"


@pytest.mark.parametrize("callee", ["smax", "uadd.sat"])
def test_poison_from_an_attribute_is_one_defect_whatever_is_called(callee):
    text = function(f"%y = call i8 @llvm.{callee}.i8(i8 range(i8 0, 2) %x, i8 0); ret i8 0")
    case = Analysed(text=text, llvm_version=22, entry="f", inputs=(("0x6",),))
    requirement = suite.requirements["analyses.generated.not-poison"]
    answer = requirement.operation.answer_type([said.NotPoisonFact(value=1)])
    signature = judge(requirement, case, answer, lambda: None).signature
    assert signature.features == () and "attribute" in signature.blame
