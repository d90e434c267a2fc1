"""Cutting a pipeline down neither loses a failure nor lets another defect excuse it."""

import dataclasses
import math
import subprocess
import time

import pytest
from msgspec.structs import replace

from llconform import bug_report
from llconform.adapters.adapter import Adapter, answers
from llconform.adapters.implementation import Supervision
from llconform.adapters.in_process import InProcess
from llconform.cases.errors import CannotTest
from llconform.cases.findings import Origin
from llconform.cases.outcomes import NoAnswer, Outcome
from llconform.cases.transforms import PIPELINE, Transformation, Transformed
from llconform.cases.transforms.pipeline_syntax import passes_of
from llconform.commands.write_known import entry_for
from llconform.engine.family_run import FamilyRun
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe
from llconform.engine.runner import Runner
from llconform.engine.sources import CaseSource
from llconform.settings import Settings
from llconform.suites.catalogue import requirement_named
from llconform.triage.blame import narrowed
from llconform.triage.known_failures import Excuse, known_cases
from llconform.triage.ledger import merged
from llconform.triage.policy import Triage
from llconform.workers.comparison import Compared

REFINES = requirement_named("transforms.pipeline.refines")
VERIFIES = requirement_named("transforms.pipeline.verifies")
CRASH = NoAnswer(Outcome.CRASH, "it crashed", restarted=True, site="SIGSEGV in llvm::simplify")
HANG = NoAnswer(Outcome.TIMEOUT, "it hung")
SUM = "%a = add i8 %x, %y\nret i8 %a"


class Declaring(Adapter):
    passes = ("instsimplify",)

    @answers(PIPELINE)
    def run(self, case):
        return Transformed(case.text)


class Replying(InProcess):
    """`reply` gives the result's text, or no answer."""

    def __init__(self, reply):
        super().__init__(Declaring())
        self.reply = reply

    def ask(self, operation, cases):
        replies = map(self.reply, cases)
        return (Transformed(each) if isinstance(each, str) else each for each in replies)


def case_of(body, pipeline):
    text = f"define i8 @main(i8 %x, i8 %y) {{\n{body}\n}}\n"
    return Transformation(text=text, llvm_version=22, inputs=(("0x7f", "0x3"),), pipeline=pipeline)


def report_of(finding, declaration, **supervision):
    return bug_report.bug_report(finding, declaration, Supervision(**supervision))


def subtracting(*passes):
    def reply(case):
        is_wrong = set(passes) & set(passes_of(case.pipeline))
        return case.text.replace("add i8", "sub i8") if is_wrong else case.text

    return reply


def finding_of(case, implementation, requirement=REFINES, entries=(), deadline=math.inf):
    triage, probe = Triage(), Probe(implementation, requirement, Oracle())
    triage.excuses = [each.confirm(probe) for each in known_cases(entries, "", 22)]
    triage.deadline = deadline
    assert all(isinstance(each, Excuse) for each in triage.excuses)
    return triage.admit(probe.verdict(case), Origin.GENERATED, probe, False)


@pytest.mark.parametrize(
    ("pipeline", "is_known"), [("dse,gvn", True), ("dse,mine", False), ("mine,gvn", False)]
)
def test_a_known_crash_excuses_no_other_pass_that_crashes_there(pipeline, is_known):
    def reply(case):
        is_known = "gvn" in case.pipeline and "udiv" in case.text
        return CRASH if is_known or "mine" in case.pipeline else case.text

    implementation, division = Replying(reply), SUM.replace("add", "udiv")
    entry = entry_for(finding_of(case_of(division, "gvn"), implementation, VERIFIES), {})
    case = case_of(division if is_known else SUM, pipeline)
    assert finding_of(case, implementation, VERIFIES, [entry]).is_known is is_known


def test_a_hang_is_not_put_down_to_a_pass_that_is_only_slow():
    def reply(case):
        is_in_haste = implementation.timeout < implementation.supervision.timeout
        return HANG if is_in_haste or case == hanging else case.text

    implementation, hanging = Replying(reply), case_of(SUM, "first,second")
    assert finding_of(hanging, implementation, VERIFIES).typed_case() == hanging


def test_a_regression_is_not_narrowed_to_a_bug_that_both_sides_have():
    ours = Replying(subtracting("gvn", "instsimplify"))
    theirs = Replying(lambda case: subtracting("instsimplify")(case) + "; another release\n")
    compared = Compared(ours, theirs)
    finding = finding_of(case_of(SUM, "gvn"), compared, compared.lenient(REFINES))
    assert finding.signature.at_fault == "gvn.meaning"


def test_a_failure_is_not_narrowed_to_a_case_that_the_implementation_does_not_support():
    def reply(case):
        if "second" in case.pipeline and ("first" in case.pipeline or "freeze" in case.text):
            return CRASH
        return case.text.replace("add i8 %x, %y", "freeze i8 %x")

    implementation = Replying(reply)
    implementation.declaration = replace(implementation.declaration, features=("transforms.stack",))
    probe = Probe(implementation, VERIFIES, Oracle())
    failure, _ = narrowed(probe.verdict(case_of(SUM, "first,second")), probe)
    assert probe.can_try(failure.case)


@pytest.mark.parametrize("pipeline", ["early-cse<memssa>", "cgscc(inline)"])
def test_an_entry_that_spells_its_pass_as_the_user_did_still_matches(pipeline):
    implementation = Replying(subtracting(*passes_of(pipeline)))
    case = case_of(SUM, pipeline)
    entry = entry_for(finding_of(case, implementation), {})
    entry = replace(entry, at_fault=f"{pipeline}.meaning", blame="", features=())
    assert finding_of(case, implementation, entries=[entry]).is_known


def test_an_entry_without_a_blame_goes_by_the_case_before_any_rewrite():
    def reply(case):
        steps = [case.text, case.text.replace("add i8 %x, %y", "add nuw i8 %y, %x")]
        steps.append(steps[1].replace("add nuw", "sub"))
        limit = 2 if case.rewrites is None else min(case.rewrites, 2)
        return Transformed(steps[limit], rewrites=2)

    implementation, case = Replying(reply), case_of(SUM, "instcombine")
    case = replace(case, text=case.text.replace("define", "define dso_local"))
    failure = Probe(implementation, REFINES, Oracle()).verdict(case)
    entry = entry_for(failure.as_finding(Origin.GENERATED), {})
    assert finding_of(case, implementation, entries=[entry]).is_known
    triage, probe = Triage(), Probe(implementation, REFINES, Oracle())
    triage.excuses = [each.confirm(probe) for each in known_cases([entry], "", 22)]
    assert triage.recheck(failure.as_finding(Origin.GENERATED), probe).is_known


def test_a_campaign_does_not_store_a_known_failure_as_new():
    implementation, case = Replying(subtracting("mine")), case_of(SUM, "mine")
    entry = entry_for(finding_of(case, implementation), {})
    deadline = time.monotonic() + 1000
    assert finding_of(case, implementation, entries=[entry], deadline=deadline).is_known


@pytest.mark.parametrize(("pipeline", "pattern"), [("attributor", ()), ("instcombine", ("shift",))])
def test_an_inferred_attribute_is_one_defect_whatever_the_pattern(pipeline, pattern):
    def reply(case):
        is_inferred = case.pipeline == pipeline and ("shl" in case.text or "extract" in case.text)
        return case.text.replace("define i8", "define noundef i8") if is_inferred else case.text

    implementation = Replying(reply)
    shift = case_of("%a = shl i8 %x, %x\nret i8 %a", pipeline)
    found = finding_of(shift, implementation)
    assert (found.signature.blame, found.signature.features) == ("wrong noundef", pattern)
    lane = case_of("%a = extractelement <2 x i8> zeroinitializer, i8 %x\nret i8 %a", pipeline)
    other = finding_of(lane, implementation, entries=[entry_for(found, {})])
    assert other.is_known is (not pattern)


def test_a_narrowed_entry_goes_stale_in_a_run_of_its_pass():
    found = finding_of(case_of(SUM, "dse,gvn"), Replying(subtracting("gvn")))
    runner = Runner(Replying(subtracting()), Settings(seed=1), [entry_for(found, {})])
    assert runner.stale([requirement_named("transforms.gvn.refines")])
    assert not runner.stale([requirement_named("transforms.sroa.refines")])


def test_variants_that_merge_keep_a_case_that_their_entry_covers():
    found = finding_of(case_of(SUM, "mine"), Replying(subtracting("mine")))

    def variant(features, case):
        signature = replace(found.signature, features=tuple(features))
        return replace(found, signature=signature, path=f"findings/{features}", case=case, hits=1)

    (finding,) = merged([variant("abc", "x"), variant("ab", "xx"), variant("a", "xxx")])[:1]
    assert (finding.signature.features, finding.case) == (("a",), "xxx")


def test_a_wrong_bundle_is_not_lost_among_parts_that_are_skipped():
    crashing = [case_of(f"%a = udiv i8 %x, {n}\nret i8 %a", "mine") for n in range(1, 17)]
    part = case_of("%b = udiv i8 %x, 99\n" + SUM, "mine")
    bundle = replace(case_of(SUM, "mine"), origin="bundle")

    def reply(case):
        return (
            CRASH if "udiv" in case.text and "add" not in case.text else subtracting("mine")(case)
        )

    family = dataclasses.replace(REFINES.family, parts=lambda case: [part] * bool(case.origin))
    requirement = dataclasses.replace(REFINES, family=family)
    run = FamilyRun([requirement], Replying(reply), Oracle(), Triage())
    run.feed(CaseSource([*crashing, bundle], Origin.GENERATED))
    assert {each.outcome for each in run.result().findings} == {Outcome.CRASH, Outcome.WRONG}


@pytest.mark.parametrize(
    "result",
    [
        "declare i8 @main(i8, i8)\n",
        "define i8 @main(ptr %p) {\n%a = load i8, ptr %p\nret i8 %a\n}\n",
        "define <2 x float> @main(i8 %x, i8 %y) {\nret <2 x float> zeroinitializer\n}\n",
    ],
)
def test_a_report_is_written_of_a_pass_that_spoils_the_entry(result):
    implementation = Replying(lambda case: result)
    failure = Probe(implementation, REFINES, Oracle()).verdict(case_of(SUM, "mine"))
    finding = failure.as_finding(Origin.GENERATED)
    assert finding.message in report_of(finding, implementation.declaration)


@pytest.mark.parametrize(
    "trouble", [PermissionError(), subprocess.TimeoutExpired("opt", 3), CannotTest("it tripped")]
)
def test_a_release_that_could_not_be_tried_is_not_said_to_miscompile(monkeypatch, trouble):
    def run(*arguments, **options):
        if isinstance(trouble, CannotTest):
            return subprocess.CompletedProcess("opt", 0, "")
        raise trouble

    def judge(*arguments):
        raise trouble

    implementation = Replying(subtracting("mine"))
    finding = finding_of(case_of(SUM, "mine"), implementation)
    monkeypatch.setattr(bug_report, "_optimisers", lambda: {22: "opt"})
    monkeypatch.setattr(bug_report, "judge", judge)
    monkeypatch.setattr(subprocess, "run", run)
    bug_report.statuses.cache_clear()
    report = report_of(finding, replace(implementation.declaration, name="LLVM"))
    bug_report.statuses.cache_clear()
    assert "It could not be tried in LLVM 22." in report


def test_a_report_has_the_plugins_and_options_of_the_run():
    implementation = Replying(subtracting("mine"))
    finding = finding_of(case_of(SUM, "mine"), implementation)
    given = {"pass_plugins": ("my pass.so",), "llvm_options": ("-mcpu=znver3",)}
    command = "opt '-load-pass-plugin=my pass.so' -mcpu=znver3 -S -passes=mine case.ll"
    assert command in report_of(finding, implementation.declaration, **given)


@pytest.mark.parametrize(
    ("ours", "stderr", "status"),
    [
        ("invalid", "LLVM ERROR: Broken module found, compilation aborted!", "It fails"),
        ("invalid", "Stack dump:", "It could not be tried"),
        ("crash", "Stack dump:", "It fails"),
        ("crash", "LLVM ERROR: Broken module found, compilation aborted!", "It could not be tried"),
        ("wrong", "Stack dump:", "It could not be tried"),
    ],
)
def test_a_release_has_the_bug_only_if_it_fails_in_the_same_way(monkeypatch, ours, stderr, status):
    replies = {"invalid": lambda case: "nonsense", "crash": lambda case: CRASH}
    implementation = Replying(replies.get(ours, subtracting("mine")))
    requirement = REFINES if ours == "wrong" else VERIFIES
    finding = finding_of(case_of(SUM, "mine"), implementation, requirement)
    aborted = subprocess.CompletedProcess("opt", -6, "", stderr)
    monkeypatch.setattr(bug_report, "_optimisers", lambda: {22: "opt"})
    monkeypatch.setattr(subprocess, "run", lambda *arguments, **options: aborted)
    bug_report.statuses.cache_clear()
    report = report_of(finding, replace(implementation.declaration, name="LLVM"))
    bug_report.statuses.cache_clear()
    assert f"{status} in LLVM 22." in report


def test_an_intrinsic_s_attributes_do_not_keep_a_case_from_an_older_release():
    case = case_of("%a = call i8 @llvm.ctpop.i8(i8 %x)\nret i8 %a", "gvn")
    case = replace(case, text=f"{case.text}declare i8 @llvm.ctpop.i8(i8) nocreateundeforpoison\n")
    assert bug_report.for_release(case, 16).llvm_version == 16


def test_a_crash_on_what_an_earlier_pass_left_invalid_is_that_pass_s():
    def reply(case):
        passes = passes_of(case.pipeline)
        if "first" not in passes:
            return case.text
        return CRASH if "second" in passes else "nonsense"

    finding = finding_of(case_of(SUM, "first,second"), Replying(reply), VERIFIES)
    assert finding.signature.at_fault == "first.validity"


@pytest.mark.parametrize(
    ("faulty", "blamed"), [("attributor", "attributor"), ("attributor-cgscc", "attributor-cgscc")]
)
def test_a_variant_of_a_pass_shares_its_bugs(faulty, blamed):
    implementation = Replying(subtracting(faulty, "attributor-cgscc"))
    implementation.declaration = replace(implementation.declaration, passes=("attributor",))
    finding = finding_of(case_of(SUM, "attributor-cgscc"), implementation)
    assert finding.signature.at_fault == f"{blamed}.meaning"
