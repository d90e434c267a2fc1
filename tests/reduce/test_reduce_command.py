"""`llconform reduce`"""

import json
import os
import signal

import pytest
from command_line import wait_until

from llconform.reduction.output import lines_in

OPTIMISER = """
from llconform.adapters.adapter import Adapter, answers
from llconform.cases.transforms import PIPELINE, Transformed

def fail_here(): raise ValueError("here")
def fail_there(): raise KeyError("there")

class Mine(Adapter):
    @answers(PIPELINE)
    def run(self, case):
        text = case.text
        for name in case.pipeline.split(","):
            if name == "prepare":
                text = text.replace("= lshr exact", "= lshr")
            elif name == "wrong":
                text = text.replace("= lshr i", "= ashr i")
            elif name == "damage":
                text = text.replace("= urem i", "= frem i")
            elif name == "crash":
                fail_here() if "= urem" in text and "= xor" in text else fail_there()
        return Transformed(text)
"""
MODULE = """
@total = global i32 0
declare void @report(i32)

define i32 @other(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

define i32 @f(i32 %a, i32 %b, ptr %p) {
entry:
  %large = icmp ugt i32 %b, 1
  br i1 %large, label %divide, label %end
divide:
  %old = load i32, ptr %p
  %half = lshr exact i32 %old, 1
  %mixed = xor i32 %a, %half
  %rest = urem i32 %mixed, %b
  store i32 %rest, ptr @total
  call void @report(i32 %rest)
  br label %end
end:
  %r = phi i32 [ %rest, %divide ], [ 0, %entry ]
  ret i32 %r
}
"""


@pytest.fixture
def reduce(cli):
    (cli.folder / "mine.py").write_text(OPTIMISER)
    (cli.folder / "in.ll").write_text(MODULE)

    def run(*arguments, status=0):
        """What it printed, and its result."""
        output = cli("reduce", "in.ll", *arguments, status=status)
        assert (cli.folder / "in.ll").read_text() == MODULE
        result = cli.folder / "in.reduced.ll"
        return output, result.read_text() if result.exists() else None

    return run


def test_a_miscompilation_keeps_one_pass_and_validate_shows_it(reduce, cli):
    output, text = reduce("--impl=py:mine:Mine", "--passes=a,prepare,b,wrong,c")
    assert "miscompilation in @f" in output
    assert text.startswith("; RUN: opt -S -passes=wrong < %s\n")
    assert lines_in(text) == 4
    shown = cli("validate", "in.reduced.ll", "--impl=py:mine:Mine", "--json", status=1)
    assert json.loads(shown)["verdict"] == "differs"


def test_a_miscompilation_that_no_input_reaches_is_found_in_its_block(reduce, cli):
    (cli.folder / "dead.ll").write_text(MODULE.replace("ugt i32 %b, 1", "ult i32 %b, 0"))
    output = cli("reduce", "dead.ll", "--impl=py:mine:Mine", "--passes=prepare,wrong")
    assert "miscompilation in @f.block" in output


def test_a_crash_stays_at_its_site(reduce):
    _, text = reduce("--impl=py:mine:Mine", "--passes=a,crash")
    assert "= urem" in text and "= xor" in text
    assert lines_in(text) == 5


def test_an_invalid_result_is_reduced(reduce):
    output, text = reduce("--impl=py:mine:Mine", "--passes=damage")
    assert "an invalid result" in output
    assert "= urem" in text and lines_in(text) == 4


def test_llvm_crashes_on_the_result_too(cli, newest_llvm):
    if newest_llvm.version != 22:
        pytest.skip("the crash is that of LLVM 22")
    loop = "br label %l\nl:\nswitch i8 %x, label %l [ i8 1, label %a i8 2, label %b ]\n"
    function = f"define i8 @g(i8 %x) {{\n{loop}a:\nret i8 1\nb:\nret i8 2\n}}\n"
    (cli.folder / "in.ll").write_text(function)
    output = cli("reduce", "in.ll", f"--impl={newest_llvm.spec}", "--passes=dce,unify-loop-exits")
    assert "Found a crash" in output and "Pipeline: unify-loop-exits" in output
    again = cli(
        "reduce", "in.reduced.ll", f"--impl={newest_llvm.spec}", "--passes=unify-loop-exits"
    )
    assert again.splitlines()[0] == output.splitlines()[0]


def test_a_script_decides_and_an_earlier_result_stays(reduce, cli):
    _, text = reduce("--test", "grep -q '= phi'")
    assert "= phi" in text and lines_in(text) == 6
    output, again = reduce("--test", "grep -q store")
    assert again == text and "in.reduced-2.ll" in output


def test_an_older_syntax_is_kept_if_the_script_needs_it(cli):
    (cli.folder / "old.ll").write_text("define void @f(i8* %p, i32 %x) {\nret void\n}\n")
    cli("reduce", "old.ll", "--test", "grep -qF '*'", "-o", "out.ll")
    assert lines_in((cli.folder / "out.ll").read_text()) == 1


def test_an_interrupt_leaves_the_best_so_far(reduce, cli):
    slow = "sh -c 'grep -q @other $0 || { touch slow; sleep 60; }; grep -q phi $0'"
    process = cli.start("reduce", "in.ll", "--test", slow, "--timeout=100")
    wait_until((cli.folder / "slow").exists)
    process.send_signal(signal.SIGINT)
    assert "best so far" in cli.finish(process, 130)
    assert "phi" in (cli.folder / "in.reduced.ll").read_text()
    wait_until(lambda: not cli.processes(), 10)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--test=true", "-o", "link.ll"], 2, "never overwritten"),
        (["--test=true", "-o", "."], 2, "not a regular file"),
        (["--test=./absent"], 2, "cannot run"),
        (["--test=false"], 3, "not interesting"),
        (["--impl=py:mine:Mine"], 2, "--passes"),
        (["--impl=py:mine:Mine", "--passes=a"], 3, "nothing to reduce"),
    ],
)
def test_refusals_write_nothing(reduce, cli, arguments, status, words):
    os.link(cli.folder / "in.ll", cli.folder / "link.ll")
    output, result = reduce(*arguments, status=status)
    assert words in output and result is None
