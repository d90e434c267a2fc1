"""What is read off IR text, how it shrinks, and when two modules are the same."""

import re

import pytest

from llconform.cases.ir_text import IRText, difference
from llconform.reduce.cases import reductions
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import read_module
from llconform.reference.ir.verifier import verify
from llconform.strategies.choices import RandomChoices
from llconform.strategies.ir import generate_module

LOOP = """
@a = global i32 1
@b = global i32 2

define i32 @f(i32 %n) {
entry:
  switch i32 %n, label %"the end" [
    i32 1, label %loop
    i32 2, label %"the end"
  ]
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  br label %loop
"the end":
  ret i32 0
}
"""


def case_of(text, version=22):
    return IRText.of(read_module(text, version), version)


def test_size_drawing_and_census():
    case = case_of(LOOP)
    assert case.size() == 5
    assert case.drawing() == {
        "entry": ['"the end"', "loop", '"the end"'],
        "loop": ["loop"],
        '"the end"': [],
    }
    assert {"phi", "shape:self-loop", "shape:infinite-loop"} <= set(case.census())


def test_names_and_strings_are_not_taken_for_keywords():
    case = case_of('define void @volatile(i32 %phi) section "atomic <2 x i8>" { ret void }')
    assert case.features() == {"local-name", "section"}


def shrunk(case, still_fails):
    while smaller := next((c for c in reductions(case) if still_fails(c.text)), None):
        assert verify(smaller.module(), smaller.llvm_version) == []
        case = smaller
    return case


@pytest.mark.parametrize(
    ("feature", "pattern", "version", "smallest"),
    [
        ("wrap-flags", r"= (add|sub|mul|shl)( nuw)? nsw", 22, "%1 = add nsw i32 0, 0"),
        ("volatile", "volatile", 14, "%1 = load volatile i32, i32* null, align 1"),
        ("wide-integer", r"\bi(6[5-9]|[7-9]\d|\d{3})\b", 22, "declare void @f(i65)"),
        ("phi", "= phi", 22, "%2 = phi i32 [ 0, %0 ]"),
    ],
)
def test_shrinking_ends_in_the_same_case_from_anywhere(feature, pattern, version, smallest):
    starts = (
        IRText.of(
            generate_module(RandomChoices(n), max_size=15, require=[feature], version=version),
            version,
        )
        for n in range(4)
    )
    fails = re.compile(pattern).search
    (end,) = {shrunk(case, fails) for case in starts if fails(case.text)}
    assert smallest in end.text
    assert end.size() <= 3


def test_reductions_are_as_llvm_would_print_them():
    module = generate_module(RandomChoices(1), max_size=6, require=["debug-record"], density=0)
    for case in reductions(IRText.of(module)):
        assert print_module(case.module()) == case.text
        assert "!dbg" not in case.text or "Debug Info Version" in case.text


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("@a = global i32 1\n@b = global i32 2", "@b = global i32 2\n@a = global i32 1", True),
        ("[ 0, %entry ], [ %next, %loop ]", "[ %next, %loop ], [ 0, %entry ]", True),
        ("@a =", 'source_filename = "x"\n@a =', True),
        ("%next", "%0", True),
        ("%next", "%other", False),
        ("add nsw", "add", False),
        ("i32 2, label", "i32 3, label", False),
        ("@b", "@c", False),
    ],
)
def test_sameness(old, new, is_same):
    assert old in LOOP
    found = difference(read_module(LOOP), read_module(LOOP.replace(old, new)), 22)
    assert (found is None) == is_same
