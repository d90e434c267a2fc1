"""A failure is put down to one pass and one rewrite, and a bundle's to its parts."""

import re

import pytest
from msgspec.structs import replace
from planted import faults_of

from llconform.adapters.adapter import Adapter, answers
from llconform.adapters.in_process import InProcess
from llconform.adapters.launch import launch
from llconform.cases.findings import Origin
from llconform.cases.transforms import EXPAND, PIPELINE, Transformation, Transformed
from llconform.cases.transforms.patterns import class_of
from llconform.cases.transforms.pipeline_syntax import passes_of
from llconform.commands.write_known import entry_for
from llconform.engine.family_run import FamilyRun
from llconform.engine.judge import Failure
from llconform.engine.oracle import Oracle
from llconform.engine.probe import Probe
from llconform.engine.sources import CaseSource
from llconform.reference.ir.reader import read_module
from llconform.suites.catalogue import requirement_named
from llconform.triage.blame import blamed
from llconform.triage.differences import rewrite_between
from llconform.triage.known_failures import known_cases
from llconform.triage.policy import Triage

REFINES = requirement_named("transforms.pipeline.refines")
FAULTS = faults_of("transforms")


class Faulty(Adapter):
    """Each pass is a planted fault, or else does nothing."""

    @answers(PIPELINE)
    def run(self, case):
        for name in filter(FAULTS.__contains__, passes_of(case.pipeline)):
            (handler,) = FAULTS[name]().handlers().values()
            case = replace(case, text=handler(case).text)
        return Transformed(case.text)


def case_of(body, pipeline, inputs=("0x7f", "0xff"), result="i8"):
    text = f"define {result} @main(i8 %x, i8 %y) {{\n{body}\n}}\n"
    return Transformation(text=text, llvm_version=22, inputs=(inputs,), pipeline=pipeline)


def findings_on(cases, requirement=REFINES, triage=None):
    run = FamilyRun([requirement], InProcess(Faulty()), Oracle(), triage or Triage())
    run.feed(CaseSource(cases, Origin.GENERATED))
    return run.result().findings


SUM = "%a = add i8 %x, %x\n%b = xor i8 %a, %y\nret i8 %b"
WIDENED = "%a = sext i8 %y to i16\nret i16 %a"


def test_a_sequence_is_cut_to_the_pass_at_fault():
    (finding,) = findings_on([case_of(SUM, "first,function(second,added-nsw),last")])
    assert finding.signature.at_fault == "added-nsw.meaning"
    assert finding.signature.blame == "wrong nsw"
    assert finding.typed_case().pipeline == "added-nsw"


def test_a_finding_names_its_rewrite_and_the_pattern_of_its_case():
    case = case_of(
        "%a = icmp slt i8 %x, %y\nret i1 %a", "signed-comparison-made-unsigned", result="i1"
    )
    (finding,) = findings_on([case])
    assert (finding.signature.blame, finding.signature.features) == ("icmp becomes icmp", ("icmp",))


def test_a_known_miscompilation_does_not_excuse_another_of_its_pass():
    implementation = InProcess(Faulty())
    (known,) = findings_on([case_of(SUM, "added-nsw")])
    (entry,) = known_cases([entry_for(known, {})], "", 22)
    excuse = entry.confirm(Probe(implementation, REFINES, Oracle()))

    class Other(Adapter):
        @answers(PIPELINE)
        def run(self, case):
            return Transformed(case.text.replace("add i8", "sub i8"))

    case = case_of(SUM, "added-nsw")
    for adapter, is_known in ((Faulty, True), (Other, False)):
        triage, probe = Triage(), Probe(InProcess(adapter()), REFINES, Oracle())
        triage.excuses = [excuse]
        failure = probe.verdict(case)
        assert isinstance(failure, Failure)
        assert triage.admit(failure, Origin.GENERATED, probe, False).is_known is is_known


@pytest.mark.parametrize(
    ("is_campaign", "seconds_spent", "is_shrunk"),
    [(True, 0, True), (True, 1000, False), (False, 1000, True)],
)
def test_only_a_campaign_stops_shrinking_a_known_failure_for_lack_of_time(
    is_campaign, seconds_spent, is_shrunk
):
    probe = Probe(InProcess(Faulty()), REFINES, Oracle())
    (known,) = findings_on([case_of(SUM, "added-nsw")])
    (entry,) = known_cases([entry_for(known, {})], "", 22)
    triage = Triage()
    triage.excuses = [entry.confirm(probe)]
    triage.deadline = 1e18 if is_campaign else triage.deadline
    triage.behind_known.seconds_spent = seconds_spent
    steps = "".join(f"%v{n + 1} = xor i8 %v{n}, %y\n" for n in range(30))
    large = case_of(f"%v0 = add i8 %x, %x\n{steps}ret i8 %v30", "added-nsw")
    assert triage.admit(probe.verdict(large), Origin.GENERATED, probe, True).is_known
    assert (triage.behind_known.seconds_spent > seconds_spent) is is_shrunk


def test_a_new_branch_on_a_flag_has_one_signature_whatever_has_the_flag():
    class Branching(Adapter):
        @answers(PIPELINE)
        def run(self, case):
            branch = r"br i1 \1, label %next, label %next\nnext:\n\g<0>"
            return Transformed(re.sub(r"ret i1 (%\w+)", branch, case.text))

    probe = Probe(InProcess(Branching()), REFINES, Oracle())
    for opcode in ("add", "mul"):
        body = f"%a = {opcode} nsw i8 %x, %x\n%c = icmp eq i8 %a, %y\nret i1 %c"
        failure = blamed(probe.verdict(case_of(body, "branching", result="i1")), probe)
        assert (failure.blame, failure.pattern) == ("wrong nsw", frozenset())


def test_a_bundle_fails_as_its_parts_do():
    from dataclasses import replace as changed

    parts = [case_of(SUM, "added-nsw"), case_of(WIDENED, "sext-made-zext", result="i16")]
    bundle = replace(parts[0], origin="both")
    family = changed(REFINES.family, parts=lambda case: parts * bool(case.origin))
    found = findings_on([bundle], changed(REFINES, family=family))
    assert sorted(each.signature.blame for each in found) == [
        "extension becomes extension",
        "wrong nsw",
    ]


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ("%a = shl i8 %x, 1\n%b = xor i8 %a, %y\nret i8 %b", "add-sub becomes shift"),
        ("%a = add i8 %x, %x\nret i8 %a", "xor becomes another value"),
        ("ret i8 3", "xor becomes a constant"),
        ("%a = add i8 %x, %x\n%b = xor i8 %a, 1\nret i8 %b", "xor becomes xor"),
        ("%c = add nsw i8 %x, %x\n%d = xor i8 %c, %y\nret i8 %d", ""),
    ],
)
def test_the_rewrite_is_named_after_the_lowest_instruction_that_holds_it(after, words):
    before, after = (read_module(case_of(each, "").text) for each in (SUM, after))
    assert rewrite_between(before, after, "main") == words


def test_swapped_arguments_are_named_so_whatever_the_intrinsic():
    call = "%a = call i8 @llvm.smin.i8(i8 {}, i8 {})\nret i8 %a"
    before, swapped, other = (
        read_module(case_of(call.format(*each), "").text)
        for each in (("1", "%x"), ("%x", "1"), ("%x", "2"))
    )
    assert rewrite_between(before, swapped, "main") == "operands are swapped"
    assert rewrite_between(before, other, "main") == "min-max becomes min-max"


def test_a_case_holds_only_tuning_options():
    with pytest.raises(ValueError, match="not a tuning option"):
        replace(case_of(SUM, "gvn"), options=("-info-output-file=x",))


def test_llvm_spells_out_a_level_and_keeps_options_to_their_case(llvm):
    twice = "%a = add i8 %x, 0\n%b = mul i8 %a, 2\nret i8 %b"
    call = "define internal i8 @f(i8 %x) {\n%a = udiv i8 3, %x\nret i8 %a\n}\n"
    caller = case_of("%a = call i8 @f(i8 %x)\n%b = call i8 @f(i8 %a)\nret i8 %b", "inline")
    caller = replace(caller, text=call + caller.text)
    with launch(llvm.spec, ["transforms"]) as running:

        def result(case, **fields):
            return running.ask_one(PIPELINE, replace(case, **fields)).text

        assert "call i8" in result(caller, options=("-inline-threshold=-99999",))
        assert "call i8" not in result(caller)
        if llvm.version >= 14:
            assert "gvn" in running.ask_one(EXPAND, case_of(SUM, "default<O2>")).pipeline
        if llvm.version >= 22:
            case = case_of(twice, "instcombine<no-verify-fixpoint>")
            assert "add" in result(case, rewrites=0)
            assert "mul" in result(case, rewrites=1)
            assert "shl" in result(case)


def test_how_poison_is_made_is_no_part_of_a_finding():
    class Unfreezing(Adapter):
        @answers(PIPELINE)
        def run(self, case):
            return Transformed(re.sub(r"freeze (i\d+) (\S+)", r"xor \1 \2, 0", case.text))

    sources = ("add nuw i8 %x, %y", "shl i8 %x, %y", "udiv exact i8 %x, %y")
    cases = [case_of(f"%a = {each}\n%b = freeze i8 %a\nret i8 %b", "unfreeze") for each in sources]
    signatures = set()
    for case in cases:
        run = FamilyRun([REFINES], InProcess(Unfreezing()), Oracle(), Triage())
        run.feed(CaseSource([case], Origin.GENERATED))
        signatures |= {each.signature for each in run.result().findings}
    assert [each.features for each in signatures] == [("freeze",)]


def test_a_pass_that_merges_instructions_has_one_finding_for_all_flags():
    class Flagging(Adapter):
        @answers(PIPELINE)
        def run(self, case):
            text = case.text.replace("= add i", "= add nsw i").replace("= or i", "= or disjoint i")
            return Transformed(text)

    for pipeline, count in (("newgvn", 1), ("reassociate", 2)):
        cases = [case_of(f"%a = {op} i8 %x, %x\nret i8 %a", pipeline) for op in ("add", "or")]
        run = FamilyRun([REFINES], InProcess(Flagging()), Oracle(), Triage())
        run.feed(CaseSource(cases, Origin.GENERATED))
        assert len(run.result().findings) == count


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("avx2.permd", "avx512.permvar.hi.256", True),
        ("sse2.packsswb.128", "avx512.packsswb.512", True),
        ("sse2.psrai.d", "avx2.psllv.q", True),
        ("bmi.pdep.32", "bmi.pext.32", False),
        ("avx2.permd", "avx2.psllv.q", False),
    ],
)
def test_sizes_and_extensions_of_an_x86_intrinsic_are_one_class(one, other, is_alike):
    assert (class_of(f"llvm.x86.{one}") == class_of(f"llvm.x86.{other}")) == is_alike
