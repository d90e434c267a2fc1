import pytest

from llconform.adapters.adapter import Adapter, answers
from llconform.adapters.in_process import InProcess
from llconform.cases.outcomes import Outcome
from llconform.cases.text import REPRINT, Reprinted
from llconform.engine.file_comparison import SecondReader
from llconform.reference.ir.checking import check_text


def outcome_of_reprinting(source, old, new):
    class Changing(Adapter):
        @answers(REPRINT)
        def reprint(self, case):
            return Reprinted(case.text.replace(old, new))

    reader = SecondReader(InProcess(Changing()))
    return reader.opinion(source.encode(), check_text(source), 22).outcome


@pytest.mark.parametrize(
    "source",
    [
        "define void @f(ptr %p) { call void (...) %p(i32 7) ret void }",
        "%add = type {} define void @f(ptr %p) { call %add (...) %p(i32 7) ret void }",
        '@g = global [7 x i8] c"add (1)"',
        '@g = global i32 7, section "add (1)"',
    ],
)
def test_a_line_that_only_resembles_a_constant_expression_is_compared(source):
    old, new = ("7", "8") if "i32" in source else ("(1)", "(2)")
    assert outcome_of_reprinting(source, old, old) is Outcome.PASS
    assert outcome_of_reprinting(source, old, new) is Outcome.WRONG


@pytest.mark.parametrize(
    ("expression", "folded"),
    [
        ("i8 add nuw (i8 trunc (i64 ptrtoint (ptr @a to i64) to i8), i8 0)", "i8 0"),
        ("ptr getelementptr inbounds inrange(0, 4) (i8, ptr @a, i64 1)", "ptr @a"),
    ],
)
def test_a_constant_expression_may_be_folded(expression, folded):
    source = f"@a = global i32 0\n@g = global {expression}"
    assert outcome_of_reprinting(source, expression, folded) is Outcome.PASS
