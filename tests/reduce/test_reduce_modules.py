"""`reduce`, and the stages of the IR reducer."""

import subprocess
import sys
from itertools import islice

import pytest

from llconform.cases.exec import Buffer
from llconform.cases.exec.values import Contents, Scenario
from llconform.cases.ir_text import IRText
from llconform.cases.text import Source
from llconform.cases.transforms import Transformation, Transformed
from llconform.cases.vocabularies import SUITES, vocabulary
from llconform.reduce import reduce
from llconform.reduce.cases import minimise, reductions, steps
from llconform.reduce.ir.inputs import rearranged
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import read_module
from llconform.reference.ir.verifier import verify
from llconform.suites.requirement import Inconclusive, Mismatch
from llconform.suites.transforms.checks import refines_original


def chain(name, length, odd_one=None):
    opcodes = ("sdiv" if n == odd_one else "add" for n in range(length))
    body = "".join(f"%v{n + 1} = {op} i32 %v{n}, {n + 2}\n" for n, op in enumerate(opcodes))
    return f"define i32 @{name}(i32 %v0) {{\n{body}ret i32 %v{length}\n}}\n"


def divides(module):
    return any(op.opcode == "sdiv" for op in module.instructions())


def test_a_large_module_takes_few_tests_and_each_is_of_a_valid_copy():
    module = read_module("".join(chain(f"f{n}", 100, 57 if n == 5 else None) for n in range(8)))
    before, sizes = print_module(module), []

    def is_interesting(candidate):
        assert verify(candidate) == []
        sizes.append(len(list(candidate.instructions())))
        verdict = divides(candidate)
        candidate.remove(*candidate.functions)
        return verdict

    assert [op.opcode for op in reduce(module, is_interesting).instructions()] == ["sdiv", "ret"]
    assert print_module(module) == before
    assert sum(size > 100 for size in sizes) < 10


def test_a_module_that_is_invalid_or_not_interesting_is_refused():
    with pytest.raises(ValueError, match="not interesting"):
        reduce(read_module(chain("f", 2)), divides)
    with pytest.raises(ValueError, match="invalid"):
        reduce(read_module("define void @f() {\n%a = sdiv i8 %a, 1\nret void\n}"), divides)


def test_steps_go_on_where_they_were_and_then_leave_nothing_out():
    case = IRText.of(read_module(chain("f", 8)))
    every = list(steps(case))
    progress, _ = every[len(every) // 3]
    resumed = list(steps(case, progress))
    assert resumed[0][0][0] == progress[0] > 0
    assert {each.text for _, each in resumed} == {each.text for _, each in every}


def test_a_case_for_several_releases_stays_valid_in_each():
    text = "\ndeclare swiftcc void @f()\n"
    for each in reductions(Source(text=text, llvm_version=13, last_llvm_version=22)):
        assert check_text(each.text, 22).module, each.text
    assert any("webkit" in each.text for each in reductions(Source(text=text, llvm_version=13)))


def minimised(text, input, miscompile):
    def differs(case):
        try:
            refines_original(case, Transformed(miscompile(case.text)))
        except (Mismatch, Inconclusive) as verdict:
            return isinstance(verdict, Mismatch)
        return False

    case = Transformation.of(read_module(text), inputs=(input,), pipeline="gvn")
    assert differs(case)
    return minimise(case, differs)


@pytest.mark.parametrize(
    ("type", "one", "argument"),
    [
        ("i5", "1", "0xf"),
        ("i128", "1", hex(2**127 - 1)),
        ("<3 x i8>", "<i8 0, i8 0, i8 1>", ("0x0", "0x0", "0x7f")),
    ],
)
def test_an_overflow_in_any_type_ends_in_a_usual_one(type, one, argument):
    text = f"define {type} @main({type} %x) {{\n%y = add {type} %x, {one}\nret {type} %y\n}}"
    case = minimised(text, (argument,), lambda text: text.replace("= add", "= add nsw"))
    assert (case.features(), case.size()) == (set(), 2)


@pytest.mark.parametrize(
    ("pointer", "definition"),
    [("@p", ""), ("%p", "%p = alloca float"), ("getelementptr (i8, ptr @p, i8 4)", "")],
)
def test_a_lost_store_to_any_object_ends_in_a_buffer(pointer, definition):
    body = f"{definition}\nstore float 2.0, ptr {pointer}\n%v = load float, ptr {pointer}"
    text = f"@p = global i64 0\ndefine float @main() {{\n{body}\nret float %v\n}}"
    case = minimised(text, (), lambda text: text.replace("  store", "; store"))
    assert [op.opcode for op in case.shared_module.instructions()] == ["store", "ret"]
    assert [type(each) for each in case.inputs[0]] == [Buffer]


def test_a_call_that_only_feeds_the_fault_is_inlined():
    callee = "define void @g(ptr %p) {\nstore i8 1, ptr %p\nret void\n}\n"
    main = "define void @main(ptr %p) {\ncall void @g(ptr %p)\nret void\n}"
    case = minimised(callee + main, (Buffer("00", 1),), lambda it: it.replace("  store", "; store"))
    assert case.features() == {"buffer"}


def test_an_endless_loop_is_no_reduction_of_a_program_that_ends():
    loop = "l:\n%i = phi i8 [ 0, %0 ], [ %j, %l ]\n%j = add i8 %i, 1\n%c = icmp ult i8 %j, 3\n"
    text = (
        f"define i8 @main() {{\nbr label %l\n{loop}br i1 %c, label %l, label %e\ne:\nret i8 %j\n}}"
    )
    case = Transformation.of(read_module(text), inputs=((),), pipeline="gvn")
    works = [each.traces[0].work for it in reductions(case) for each in it.behaviours]
    assert 0 < max(works) < 200


def test_pointers_follow_their_arguments():
    buffer = Contents("00", 1)
    input = Scenario(("0x1", buffer, "argument 1+1"), seed=3)
    assert rearranged(input, [1, 2, "0x5"]) == Scenario((buffer, "argument 0+1", "0x5"), seed=3)
    assert rearranged(input, [2]) == Scenario(("0x0",), seed=3)


@pytest.mark.parametrize("suite", SUITES)
def test_every_operations_example_can_be_put_to_the_reducer(suite):
    for operation in vocabulary(suite).operations:
        case = operation.example
        assert all(
            type(each) is type(case) and each != case for each in islice(reductions(case), 3)
        )


def test_a_suite_without_ir_loads_no_reducer_of_ir():
    program = (
        "import sys, llconform.reduce.cases as r, llconform.cases.cfg as c;"
        "assert list(r.reductions(c.Graph(((1,), ()))));"
        "assert 'llconform.reduce.ir' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
