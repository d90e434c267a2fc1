"""`llconform validate`, in its three forms."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from manual import blocks

from llconform.validation import functions
from llconform.validation.files import Validator
from llconform.validation.request import Request

FAULTY = "--impl=py:faulty_optimiser:Faulty"
PLUS = "define i32 @plus(i32 %x) {\n  %sum = add i32 %x, 1\n  ret i32 %sum\n}\n"
ZERO = "define i32 @zero() {\n  ret i32 0\n}\n"
WRONG_PAIR = PLUS.replace("@plus", "@src") + PLUS.replace("@plus", "@tgt").replace("add", "add nsw")
RIGHT_PAIR = """
define i8 @src_a(i8 %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt_a(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}
"""
INTERPROCEDURAL = """
@limit = internal global i32 7
define internal i32 @scaled(i32 %x, i32 %unused) noinline {
  %limit = load i32, ptr @limit
  %r = mul i32 %x, %limit
  ret i32 %r
}
define internal i32 @five(i32 %x) noinline {
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @main(i32 %x) {
  %a = call i32 @five(i32 4)
  %b = call i32 @scaled(i32 %x, i32 %a)
  %r = add i32 %a, %b
  ret i32 %r
}
"""


def lines_of(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def judged(tmp_path):
    """The results for a text by function, without a process for the command."""

    def judge(text, after=None, **options):
        for name, content in (("a.ll", text), ("b.ll", after or "")):
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        with Validator(Request(after=after and str(tmp_path / "b.ll"), **options)) as validator:
            return {each.function: each for each in validator.results(str(tmp_path / "a.ll"))}

    return judge


@pytest.fixture
def faulty(judged, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)
    impl = FAULTY.partition("=")[2]
    return lambda passes, **more: judged(PLUS + ZERO, impl=impl, pipelines=(passes,), **more)


def test_a_difference_is_explained_and_its_command_repeats_it(cli):
    (cli.folder / "my pair.ll").write_text(WRONG_PAIR + RIGHT_PAIR)
    output = cli("validate", "my pair.ll", "--seed=3", status=1)
    for expected in ("i32 %x = 2147483647", "source: ", "target: ", "poison", "%sum", "nsw"):
        assert expected in output
    assert "@src_a refines (proved on all 257 inputs)" in output
    command = shlex.split(output.partition("repeat with: llconform ")[2].splitlines()[0])
    assert output.startswith(cli(*command, status=1))


def test_a_folder_goes_on_past_files_that_cannot_be_judged(cli):
    files = {"a": "define i8 @src(", "b": ZERO, "c": RIGHT_PAIR, "d/e": WRONG_PAIR}
    (cli.folder / "d").mkdir()
    for name, text in files.items():
        (cli.folder / f"{name}.ll").write_text(text)
    invalid, empty, right, wrong = lines_of(cli("validate", ".", "--json", "--jobs=2", status=1))
    assert invalid["message"].startswith("a.ll:1:")
    assert (empty["function"], empty["verdict"]) == (None, "inconclusive")
    assert right == {
        "path": "c.ll",
        "function": "src_a",
        "verdict": "refines",
        "inputs": 257,
        "exhaustive": True,
        "input": None,
        "message": "",
    }
    assert (wrong["verdict"], wrong["input"]) == ("differs", ["0x7fffffff"])


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["right.ll", "nothing.ll"], 0),
        (["nothing.ll"], 3),
        (["missing.ll"], 2),
        (["right.ll", "--passes=gvn"], 2),
        (["right.ll", "nothing.ll", "--after=right.ll"], 2),
    ],
)
def test_the_status(cli, arguments, status):
    (cli.folder / "right.ll").write_text(RIGHT_PAIR)
    (cli.folder / "nothing.ll").write_text(ZERO)
    assert cli("validate", *arguments, status=status)


@pytest.mark.parametrize(
    "saved",
    [
        WRONG_PAIR.encode("utf-8-sig"),
        WRONG_PAIR.replace("\n", "\r\n").encode(),
        f"; caf\xe9\n{WRONG_PAIR}".encode("latin-1"),
    ],
    ids=["BOM", "CRLF", "Latin-1"],
)
def test_files_as_editors_save_them(judged, saved):
    assert judged(saved)["src"].input == ("0x7fffffff",)


def test_utf_16_is_named(judged):
    assert "save it as UTF-8" in judged(WRONG_PAIR.encode("utf-16"))[None].message


def test_an_input_in_a_comment_is_tried_first(judged):
    after = PLUS.replace("%x, 1", "%x, 2")
    assert judged(f'; input: ["0x77"]\n{PLUS}', after)["plus"].input == ("0x77",)


USER = """
%pair = type { i8, i8 }
@table = constant %pair { i8 1, i8 2 }
define i8 @callee() #0 {
  %p = getelementptr %pair, ptr @table, i64 0, i32 1
  %v = load i8, ptr %p, !range !0
  ret i8 %v
}
define i8 @user() {
  %v = call i8 @callee()
  ret i8 %v
}
attributes #0 = { nounwind }
!0 = !{i8 0, i8 9}
"""


@pytest.mark.parametrize(
    "edit", [("i8 2 }", "i8 3 }"), ("i8 9}", "i8 2}"), ("nounwind", "noreturn"), ("i32 1", "i32 0")]
)
def test_a_function_is_unchanged_only_with_all_that_it_uses(judged, edit):
    assert judged(USER, USER.replace(*edit))["user"].verdict == "differs"


def test_other_numbers_of_attributes_and_metadata_are_no_change(judged):
    found = judged(USER, ZERO + USER.replace("#0", "#7").replace("!0", "!3"))["user"]
    assert (found.verdict, found.exhaustive, found.message) == ("refines", True, "unchanged")


def test_an_internal_function_is_convicted_only_through_its_callers(judged):
    def verdicts(result):
        after = INTERPROCEDURAL.replace("%r = add i32 %x, 1", f"%r = add i32 0, {result}")
        found = judged(INTERPROCEDURAL, after)
        return found["five"].verdict, found["main"].verdict

    assert verdicts(5) == ("refines", "refines")
    assert verdicts(6) == ("inconclusive", "differs")


def test_a_dropped_function_refines_only_if_it_was_unused_or_its_callers_ran_it(judged):
    def internal(name):
        return ZERO.replace("i32 @zero", f"internal i32 @{name}")

    main = """
define i32 @main() {
  %r = call i32 @called()
  br i1 true, label %out, label %never
never:
  call i32 @skipped()
  unreachable
out:
  ret i32 %r
}
"""
    before = "".join(map(internal, ("unused", "called", "skipped"))) + main
    found = judged(before, ZERO.replace("@zero", "@main"))
    assert [(each.verdict, each.inputs, each.exhaustive) for each in found.values()] == [
        ("refines", 0, True),
        ("refines", 1, False),
        ("inconclusive", 0, False),
        ("refines", 1, True),
    ]


def test_the_first_wrong_pass_is_named(faulty):
    found = faulty("nothing,commute,add-nsw,nothing")
    assert "first wrong after: add-nsw (pass 3 of 4)" in found["plus"].message
    assert found["zero"].verdict == "refines"


@pytest.mark.parametrize(
    ("name", "verdict", "words"),
    [
        ("abort", "crash", "crashes"),
        ("break", "crash", "the result is invalid"),
        ("drop", "differs", "no longer defined"),
    ],
)
def test_a_failure_is_put_down_to_its_function_and_its_pass(faulty, name, verdict, words):
    found = faulty(f"commute,{name}")
    assert (found["plus"].verdict, found["zero"].verdict) == (verdict, "refines")
    assert words in found["plus"].message
    assert f"first wrong after: {name} (pass 2 of 2)" in found["plus"].message


@pytest.mark.parametrize("name", ["abort", "break"])
@pytest.mark.parametrize(("function", "verdict"), [("plus", "crash"), ("zero", "refines")])
def test_a_chosen_function_has_the_verdict_that_it_has_in_the_whole_file(
    faulty, name, function, verdict
):
    assert faulty(name, functions=(function,))[function].verdict == verdict


def test_a_hang_is_a_crash(faulty):
    found = faulty("hang", timeout=2, functions=("plus",))
    assert (found["plus"].verdict, "hangs" in found["plus"].message) == ("crash", True)


def test_interprocedural_passes_raise_no_false_alarm(judged, llvm):
    if llvm.version < 14:
        pytest.skip("the file has opaque pointers")
    pipelines = ("ipsccp", "deadargelim,globalopt", "default<O2>")
    found = judged(INTERPROCEDURAL, impl=llvm.spec, pipelines=pipelines)
    assert found["main"].verdict == "refines"
    assert not any(each.verdict.is_failure for each in found.values())


def test_a_function_that_is_inlined_where_no_input_goes_is_judged_on_its_own(judged, llvm):
    text = PLUS.replace("define", "define linkonce_odr") + ZERO
    found = judged(text, impl=llvm.spec, pipelines=("default<O1>",))["plus"]
    assert (found.verdict, found.message) == ("refines", "judged with external linkage")
    assert found.inputs > 100


def test_run_lines_of_any_age_give_the_pipeline_and_its_options(judged, llvm):
    run = "; RUN: opt < %s -instcombine -dce -enable-gvn-memdep=0 -slp-revec -mtriple=x86_64-- -S\n"
    found = judged(run + RIGHT_PAIR, impl=llvm.spec)
    assert (found["src_a"].inputs, found["tgt_a"].message) == (257, "unchanged")


def test_a_widened_atomic_is_no_difference(judged, newest_llvm):
    text = """; RUN: opt -mtriple=amdgcn-- -passes=atomic-expand %s
    define i8 @add(ptr addrspace(1) %p) {
      %old = atomicrmw add ptr addrspace(1) %p, i8 1 monotonic
      ret i8 %old
    }"""
    if newest_llvm.version < 19:
        pytest.skip("atomic-expand is only in the old pass manager")
    found = judged(text, impl=newest_llvm.spec)["add"]
    assert (found.verdict, "may widen" in found.message) == ("inconclusive", True)


def test_a_processor_that_llvm_lacks_is_no_crash(judged, newest_llvm):
    run = "; RUN: opt -mtriple=riscv64 -mcpu=no-such-cpu -passes=instcombine %s\n"
    assert not judged(run + PLUS, impl=newest_llvm.spec)["plus"].verdict.is_failure


def test_a_pipeline_that_does_not_parse_decides_nothing(judged, newest_llvm):
    found = judged(PLUS, impl=newest_llvm.spec, pipelines=("no-such-pass",))["plus"]
    assert (found.verdict, "no-such-pass" in found.message) == ("inconclusive", True)


def test_a_default_pipeline_is_searched_pass_by_pass(judged, newest_llvm):
    text = Path(__file__).with_name("field-alignment.ll").read_text()
    found = judged(text, impl=newest_llvm.spec, pipelines=("default<O1>",))["main"]
    if newest_llvm.version <= 22:  # A later one may have the fix.
        assert "first wrong after: instcombine" in found.message


def test_a_pointee_without_a_size_is_inconclusive(judged):
    text = "%T = type opaque\n" + WRONG_PAIR.replace("(i32 %x)", "(ptr sret(%T) %out, i32 %x)")
    text = text.replace("define i32", "define void").replace("ret i32 %sum", "ret void")
    assert "%T has no size" in (message := judged(text, llvm_version=15)["src"].message)
    assert "internal error" not in message


def test_structurizecfg_is_not_blamed_for_a_switch(judged, newest_llvm):
    text = """
define void @f(ptr %p, i8 %x) {
  switch i8 %x, label %end [ i8 3, label %three ]
three:
  store i8 1, ptr %p
  br label %end
end:
  ret void
}
"""
    alone, lowered = (
        judged(text, impl=newest_llvm.spec, pipelines=(each,))["f"]
        for each in ("structurizecfg", "lower-switch,structurizecfg")
    )
    assert (alone.verdict, lowered.verdict) == ("inconclusive", "refines")
    assert "does not support switch" in alone.message


def test_bitcode_is_read_through_llvm(judged, newest_llvm):
    assembler = shutil.which(newest_llvm.tool("llvm-as"))
    bitcode = subprocess.run([assembler], input=WRONG_PAIR.encode(), capture_output=True).stdout
    assert judged(bitcode, llvm_version=newest_llvm.version)["src"].verdict == "differs"
    assert "cannot read the bitcode" in judged(bitcode[:40])[None].message


def test_the_manuals_example_is_real(cli):
    (cli.folder / "pair.ll").write_text(blocks("docs/validate.md", "llvm")[0])
    assert cli("validate", "pair.ll", status=1) == blocks("docs/validate.md", "text")[0]


def test_several_cores_give_one_file_the_verdicts_that_one_does(judged, monkeypatch):
    def file(flags):
        return "".join(
            PLUS.replace("@plus", f"@f{at}").replace("add", f"add {each}")
            for at, each in enumerate(flags)
        )

    before, after = file(["nsw", "nsw", "", "nuw", "nuw"]), file(["", "", "nsw", "nuw", ""])
    alone, searched_here = judged(before, after), []
    search = functions.Judge._compared

    def noting(judge, name, source, target):
        searched_here.append(judge._key(source, target) not in judge.memo)
        return search(judge, name, source, target)

    monkeypatch.setattr(functions, "_SECONDS_ALONE", -1)
    monkeypatch.setattr(functions.Judge, "_compared", noting)
    assert judged(before, after, jobs=2) == alone
    assert searched_here == [False, False, False, True, False]  # One is unchanged.
    assert [each.verdict for each in alone.values()].count("differs") == 1
