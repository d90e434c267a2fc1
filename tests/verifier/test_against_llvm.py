"""Real LLVM agrees with the reference on what is offered to it, and on sweeps of small grammars."""

import random
from functools import cache
from itertools import product

import pytest

from llconform.adapters.launch import launch
from llconform.cases.declaration import Support
from llconform.cases.outcomes import NoAnswer
from llconform.cases.verify import MODULE, Candidate
from llconform.cases.verify.diagnosis import diagnose
from llconform.engine.judge import Failure, judge
from llconform.engine.oracle import reference_answer
from llconform.reference.ir.model.debug_info import NODE_KINDS
from llconform.strategies.feature_examples.tables import least_fields, node_definitions
from llconform.suites import text, verify
from llconform.suites.requirement import Profile


@cache
def fixed_cases(family, support):
    return list(family.exhaustive(support, Profile.QUICK))


@pytest.mark.parametrize("suite", [text.suite, verify.suite], ids=lambda it: it.name)
def test_llvm_passes_on_the_fixed_cases_that_are_not_golden(llvm, suite):
    """The suites themselves ask LLVM the generated cases."""
    asked = 0
    with launch(llvm.spec, [suite.name]) as implementation:
        support = Support(suite.name, implementation.declaration)
        for requirement in suite.requirements.values():
            family, operation = requirement.family, requirement.operation
            if not (family.exhaustive and support.follows(requirement.llvm_versions)):
                continue
            if requirement.id.endswith((".parse", ".read")):
                continue
            cases = filter(support.covers, fixed_cases(family, support))
            cases = list(filter(requirement.bears_on, cases))
            for case, answer in zip(cases, implementation.ask(operation, cases), strict=True):
                result = judge(requirement, case, answer, lambda: reference_answer(operation, case))  # noqa: B023
                assert not isinstance(result, Failure), (result.mismatch, case.show())
                assert requirement.controls or not getattr(answer, "broken_debug_info", False)
            asked += len(cases)
    assert asked > 1000


def debug_fields():
    values = ("!{}", "!3", "!DIExpression()", "i8 1")
    for kind in NODE_KINDS.values():
        # LLVM casts this one's fields without looking at them.
        if kind.name != "DIGlobalVariableExpression":
            least = least_fields(kind)
            names = [name for name, field in kind.fields.items() if "METADATA" in field.type.name]
            for change in (*({name: it} for name, it in product(names, values)), {"encoding": "5"}):
                yield f"!n = !{{!0}} {node_definitions(kind.name, least | change)}"


def profiles():
    users = ("ret void", "call void @f()", "select i1 true, i8 1, i8 2", "indirectbr i8* null, []")
    names = ('!"unknown"', '!"VP"', '!"branch_weights"', '!"other"')
    data = ("", ', !"a"', ", i32 1", *(f", i32 {kind}, i64 1, i64 2, i64 3" for kind in range(4)))
    for user, name, rest in product(users, names, data):
        yield f"define void @f() {{ {user}, !prof !{{{name}{rest}}} ret void }}"


def constraints():
    choose = random.Random(0).choices
    for _ in range(400):
        pieces = ("=", "=", "r", "r", "&", "%", "~", "{a}", "0", "|", "!", "#", "{")
        first, last = (
            choose(("=r", "=r|r", "r"))[0],
            "".join(choose(pieces, k=3)[: choose((1, 2, 3))[0]]),
        )
        roles = [each[0] for each in (first, last)]
        result = ("void", "i8", "{ i8, i8 }")[roles.count("=")]
        arguments = ", ".join("i8 0" for role in roles if role not in "=~")
        yield f'define void @f() {{ call {result} asm "", "{first},{last}"({arguments}) ret void }}'


@pytest.mark.parametrize("sweep", [debug_fields, profiles, constraints])
def test_llvm_gives_the_references_verdicts(llvm, sweep):
    cases = [Candidate(text=each, llvm_version=llvm.version) for each in dict.fromkeys(sweep())]
    with launch(llvm.spec, ["verify"]) as implementation:
        answers = list(implementation.ask(MODULE, cases))
    assert not any(isinstance(each, NoAnswer) for each in answers)
    assert {each.valid for each in answers} == {True, False}
    pairs = zip(cases, answers, strict=True)
    assert [case.text for case, it in pairs if it.valid != case.diagnosis.verdict.valid] == []


UNKNOWN_PROFILE = 'define void @f() { ret void, !prof !0 } !0 = !{!"unknown", !" "}'


@pytest.mark.parametrize(
    ("module", "valid_in"),
    [
        ('define void @f() { call void asm "", "="(ptr elementtype(i32) null) ret void }', ()),
        ("!f = !{!0} !0 = !DIFixedPointType(kind: Binary)", ()),
        ("declare webkit_jscc void @f()", (16, 17)),
        (UNKNOWN_PROFILE, range(16, 21)),
        ("define void @f() { call amdgpu_kernel void @f() ret void }", range(16, 21)),
        ("define void @f() { call amdgpu_cs_chain void @f() ret void }", ()),
    ],
)
def test_verdicts_that_depend_on_the_version(module, valid_in):
    assert [v for v in range(16, 23) if diagnose(module, v).verdict.valid] == list(valid_in)
