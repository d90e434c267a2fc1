"""Seeds, their mutants, and the requirements on bundles of them."""

import itertools
import re
import time
from collections import Counter
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import Phase, find, given, settings
from msgspec.structs import replace

from llconform.cases.declaration import Declaration, Support
from llconform.cases.seeds import Seed
from llconform.cases.transforms import PIPELINE, Transformation, Transformed
from llconform.cases.transforms.opt_flags import IN_ORDER
from llconform.reduce.cases import minimise
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.execution import Verdict
from llconform.reference.ir.model import (
    FLOAT,
    HALF,
    I1,
    I8,
    I32,
    I64,
    ModelError,
    Module,
    VectorType,
)
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.verifier import verify
from llconform.strategies.choices import RandomChoices
from llconform.strategies.inputs import Pair, compare_briefly
from llconform.strategies.mutation import function_shapes, mutant, mutants, pieces, transformations
from llconform.strategies.mutation.bundles import Bundle
from llconform.strategies.mutation.editor import Editor, Spoilt
from llconform.strategies.mutation.entities import Entities
from llconform.strategies.mutation.function_templates import FunctionExpansion
from llconform.strategies.mutation.operators import OPERATORS
from llconform.strategies.mutation.patterns import PATTERNS, Pattern, write_pattern
from llconform.strategies.mutation.retyping import change_widths
from llconform.strategies.peepholes import shapes
from llconform.strategies.peepholes.templates import Expansion
from llconform.suites.requirement import Mismatch, Vacuous
from llconform.suites.transforms import mutants as suite

SEED = """
; RUN: opt -instcombine -mtriple=x86_64-unknown-linux-gnu -S < %s | FileCheck %s
%pair = type { i32, i32 }
@0 = global %pair zeroinitializer
@unused = global i8 0
declare i32 @llvm.smax.i32(i32, i32)
declare void @note(i32*) #0

define i32 @numbers(i32 %x, i32 %y) { ; with a } in a comment
  %sum = add i32 %x, 31
  %less = icmp ult i32 %sum, 31
  %most = call i32 @llvm.smax.i32(i32 %sum, i32 %y)
  %r = select i1 %less, i32 %most, i32 %sum
  ret i32 %r
}
define <2 x float> @"odd name"(<2 x float> %v) {
  %s = shufflevector <2 x float> %v, <2 x float> undef, <2 x i32> <i32 1, i32 0>
  %r = fadd fast <2 x float> %s, <float 1.0, float 2.0>
  ret <2 x float> %r
}
define i8 @broken() {
  ret i32 %missing
}
define internal { i32, i1 } @one_line() { ret { i32, i1 } zeroinitializer }
define i32 @loop(i32* %p, i32 %n) {
top:
  %slot = alloca i32
  %field = getelementptr %pair, %pair* @0, i32 0, i32 1
  call void @note(i32* %field)
  switch i32 %n, label %round [i32 0, label %out  i32 1, label %out]
round:
  %i = phi i32 [0, %top], [%next, %round]
  %at = getelementptr i32, i32* %p, i32 %i
  %v = load i32, i32* %at, !range !0
  store i32 %v, i32* %slot
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %round, label %out
out:
  %r = phi i32 [0, %top], [0, %top], [%v, %round]
  ret i32 %r
}
attributes #0 = { nounwind }
!0 = !{i32 0, i32 9}
"""


def support(version=22, passes=("instcombine", "gvn", "loop-vectorize"), **more):
    operations = (PIPELINE.name,)
    return Support(
        "transforms",
        Declaration(name="x", operations=operations, llvm_version=version, passes=passes, **more),
    )


def assert_valid(text, version=22):
    checked = check_text(text, version)
    assert checked.module, f"{checked.message}\n{text}"
    return checked.module


@pytest.mark.parametrize("version", [14, 15, 22])
def test_each_readable_function_stands_alone(version):
    found = {each.function.name: each for each in pieces(Seed(SEED, "a.ll"), version)}
    assert list(found) == ["numbers", "odd name", "one_line", "loop"]
    for each in found.values():
        module = assert_valid(each.text, version)
        assert [x.name for x in module.functions if not x.is_declaration] == [each.function.name]
        assert (each.origin, module.triple) == ("a.ll", "x86_64-unknown-linux-gnu")
        assert each.pipelines[0].startswith("instcombine")
        assert "@unused" not in each.text
        assert ("%pair = type" in each.text) == (each.function.name == "loop")


@pytest.mark.parametrize(
    "text", ["", "\0\udcff", "define", 'define void @"f', "define void @f() {", "}" * 99, "@ = ;"]
)
def test_text_that_is_no_module_gives_nothing(text):
    assert not list(pieces(Seed(text), 22))
    assert mutant(RandomChoices(0), 22, [Seed(text)]) is None
    assert not list(transformations.bundles_of_seed(support(), Seed(text)))


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda each: each.__name__)
def test_every_operator_changes_something_and_mostly_keeps_it_valid(operator):
    originals = [each.function for each in pieces(Seed(SEED), 22)]
    outcomes = Counter()
    for number in range(40):
        original = originals[number % len(originals)]
        bundle = Bundle.like(original, 22)
        editor = Editor(RandomChoices(number), bundle.add_copy(original), 22, originals)
        before = print_module(bundle.module)
        try:
            operator(editor)
        except (ModelError, Spoilt):
            continue
        if (after := print_module(bundle.module)) != before:
            outcomes[bool(check_text(after).module)] += 1
    assert outcomes[True] > outcomes[False]


@pytest.mark.parametrize("version", [13, 15, 22])
def test_mutants_and_patterns_are_valid_in_their_release(version):
    choices = RandomChoices(version)
    texts = [mutant(choices, version, [Seed(SEED)]).text for _ in range(60)]
    for pattern in PATTERNS.values():
        case = transformations.bundle_of_patterns(choices, support(version), pattern, "gvn", 8)
        texts.append(case.text)
    for text in texts:
        assert_valid(text, version)
    assert len(set(texts)) > 60


def test_constants_follow_the_widths():
    text = "define i32 @f(i32 %x) {\n%s = ashr i32 %x, 31\n%r = xor i32 %s, 2147483647\nret i32 %r}"
    for number in range(20):
        (piece,) = pieces(Seed(text), 22)
        change_widths(Editor(RandomChoices(number), piece.function, 22))
        shift, mask, _ = piece.function.instructions()
        bits = shift.type.bits
        assert (shift.right.value, mask.right.value) == (bits - 1, 2 ** (bits - 1) - 1)


@given(mutants(SEED))
@settings(max_examples=20, deadline=None)
def test_the_strategy_gives_valid_mutants(piece):
    assert assert_valid(piece.text).get(piece.function.name)


def test_the_strategy_reaches_newer_flags_and_refuses_useless_seeds():
    tries = settings(max_examples=2000, derandomize=True, database=None, phases=[Phase.generate])
    assert find(mutants(), lambda each: "samesign" in each.text, settings=tries)
    with pytest.raises(ValueError, match="no function"):
        mutants("declare void @f()")


def bundles(declared, count=30, pipelines=()):
    choices, seeds = RandomChoices(0), [Seed(SEED, "a.ll")]
    made = (
        transformations.bundle_of_mutants(choices, declared, seeds, pipelines) for _ in range(count)
    )
    return list(filter(None, made))


def test_mutants_mostly_get_the_pipeline_of_their_file():
    used = Counter(each.subject() for each in bundles(support()))
    assert 15 < used["instcombine"] < used.total()
    assert {each.pipeline for each in bundles(support(passes=("gvn",)), 5)} <= {
        "gvn",
        "module(gvn,gvn)",
    }
    assert {each.pipeline for each in bundles(support(), 5, ["my-pass"])} == {"my-pass"}


def test_a_bundle_has_a_part_for_each_mutant():
    case = max(bundles(support(), 5), key=lambda each: len(each.text))
    parts = transformations.parts(case)
    assert len(parts) == len(re.findall("(?m)^define", case.text)) > 1
    for part in parts:
        assert assert_valid(part.text).get(part.entry)
        assert (part.origin, part.pipeline) == ("a.ll", case.pipeline)
        assert not transformations.parts(part)


def test_a_fingerprint_ignores_numbering_but_nothing_that_is_used():
    text = "define void @f() #1 {\n  call void @g()\n  ret void\n}\ndeclare void @g() #0\n"
    text += "attributes #0 = { cold }\nattributes #1 = { nounwind }\n"
    prints = [
        Entities(each).fingerprint("@f")
        for each in (text, text.replace("#1", "#7"), text.replace("cold", "noreturn"))
    ]
    assert prints[0] == prints[1] != prints[2]


TWO = """
define i8 @mutant.0(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
define i32 @mutant.1(i32 %x) {
  %r = add i32 %x, 77
  ret i32 %r
}
"""
VERIFIES, REFINES = (each.check for each in suite.mutant_requirements())


def bundle_of(text, pipeline="instcombine", **more):
    return Transformation(
        text=text, llvm_version=22, inputs=(), pipeline=pipeline, entry="", **more
    )


def test_a_miscompiled_function_is_named_with_its_input():
    answer = Transformed(TWO.replace("add i32", "add nsw i32"))
    with pytest.raises(Mismatch, match="poison") as raised:
        REFINES(bundle_of(TWO), answer)
    witness = raised.value.witness
    assert (witness.entry, len(witness.inputs)) == ("mutant.1", 1)
    with pytest.raises(Mismatch):
        REFINES(witness, answer)
    REFINES(bundle_of(TWO), Transformed(TWO.replace("add i32 %x, 77", "sub i32 %x, -77")))


def test_only_functions_that_changed_are_searched(monkeypatch):
    searched = []
    monkeypatch.setattr(
        suite, "compare_briefly", lambda x: searched.append(x.source.name) or compare_briefly(x)
    )
    REFINES(bundle_of(TWO), Transformed(TWO.replace("add i8 %x, 1", "add i8 1, %x")))
    assert searched == ["mutant.0"]


def test_an_invalid_or_missing_function_fails():
    with pytest.raises(Mismatch, match="invalid"):
        VERIFIES(bundle_of(TWO), Transformed(TWO.replace("ret i8 %r", "ret i8 %gone")))
    with pytest.raises(Mismatch, match="no longer defined"):
        REFINES(bundle_of(TWO), Transformed(TWO.replace("mutant.1", "other")))


def test_the_source_is_judged_under_the_layout_that_llvm_gave_it():
    text = "define ptr @mutant.0(ptr %p) {{\n  %r = getelementptr {}\n  ret ptr %r\n}}\n"
    case = bundle_of(text.format("{i8, i64}, ptr %p, i32 0, i32 1"))
    layout = 'target datalayout = "e-i64:64"\n'
    REFINES(case, Transformed(layout + text.format("i8, ptr %p, i32 8")))
    with pytest.raises(Mismatch):
        REFINES(case, Transformed(layout + text.format("i8, ptr %p, i32 4")))


def test_floats_that_a_forced_width_may_reorder_are_not_judged():
    text = "define half @mutant.0(half %x) {\n  %r = fadd half %x, 1.0\n  ret half %r\n}\n"
    case = bundle_of(text, "loop-vectorize", options=("-force-vector-width=4",))
    answer = Transformed(text.replace("1.0", "2.0"))
    with pytest.raises(Vacuous):
        REFINES(case, answer)
    with pytest.raises(Mismatch):
        REFINES(replace(case, options=(*case.options, IN_ORDER)), answer)


def test_reduction_does_not_allow_floats_to_be_reordered():
    text = "define half @main(half %x) {\n  %r = fadd half %x, 1.0\n  ret half %r\n}\n"
    options = ("-force-vector-width=4", "-slp-threshold=1", IN_ORDER)
    case = Transformation(
        text=text, llvm_version=22, inputs=(("0x0",),), pipeline="loop-vectorize", options=options
    )

    def fails(each):
        return bool(each.inputs) and "fadd" in each.text and options[0] in each.options

    assert minimise(case, fails).options == (options[0], IN_ORDER)


@pytest.mark.parametrize(
    ("type", "right", "wrong"),
    [
        ("i64", "%r = udiv i64 %x, 3", "%r = sdiv i64 %x, 3"),
        (
            "<2 x i16>",
            "%r = shl <2 x i16> %x, <i16 1, i16 2>",
            "%r = shl <2 x i16> %x, <i16 1, i16 poison>",
        ),
        ("float", "%r = fadd float %x, 0.0", "%r = fadd float %x, -0.0"),
        ("float", "%r = fmul float %x, 2.0", "%r = fmul nsz float %x, 2.0"),
        ("i8", "%r = shl i8 %x, 1", "%r = add i8 %x, %x"),
        ("i8", "%r = freeze i8 %x", "%r = or i8 %x, 0"),
        ("i128", "%r = add i128 %x, 1", "%r = add nuw i128 %x, 1"),
        ("i8", "call void @g(i8 %x)\n%r = or i8 %x, 0", "call void @g(i8 0)\n%r = or i8 %x, 0"),
        ("i8", "call void @g(i8 0)\n%r = udiv i8 1, %x", "%r = udiv i8 1, %x\ncall void @g(i8 0)"),
    ],
)
def test_the_brief_search_tells_right_from_wrong(type, right, wrong):
    def function(body):
        text = f"declare void @g(i8)\ndefine {type} @f({type} %x) {{\n{body}\nret {type} %r\n}}"
        return assert_valid(text).get("f")

    assert compare_briefly(Pair(function(right), function(wrong), 22)).verdict is Verdict.NO
    found = compare_briefly(Pair(function(right), function(right), 22))
    assert found.verdict is Verdict.YES
    assert found.decided >= 64


@pytest.mark.parametrize("first", ["", "%p = alloca i8\nstore i8 %x, ptr %p"])
def test_the_brief_search_does_as_much_on_a_slow_machine(first, monkeypatch):
    def function(last):
        text = f"define i8 @f(i8 %x) {{\n{first}\n%r = {last}\nret i8 %r\n}}"
        return assert_valid(text).get("f")

    pair = Pair(function("mul i8 %x, 2"), function("shl i8 %x, 1"), 22)
    found = compare_briefly(pair)
    monkeypatch.setattr(time, "process_time", partial(next, itertools.count(step=0.1)))
    assert compare_briefly(pair) == found
    assert found.verdict is Verdict.YES


@pytest.mark.parametrize(
    ("templates", "type"),
    [
        (shapes.INTEGERS + shapes.INTEGER_TESTS + function_shapes.PHIS, I32),
        (shapes.FLOATS + shapes.FLOAT_TESTS + shapes.FAST_MATH, FLOAT),
        (function_shapes.ADDRESSES + function_shapes.ACCESSES, I64),
        (
            shapes.VECTORS + function_shapes.VECTOR_PHIS + function_shapes.VECTOR_ACCESSES,
            VectorType(I32, 4),
        ),
    ],
    ids=["integers", "floats", "pointers", "vectors"],
)
def test_each_template_can_be_written_and_is_valid(templates, type):
    def written(template, number):
        def write(editor):
            return FunctionExpansion(editor, editor.parameter(type)).value(template)

        module = Module()
        with suppress(ModelError):
            write_pattern(RandomChoices(number), Pattern(write, 1, ""), module, "f", 22)
            return module

    for template in templates:
        modules = list(filter(None, (written(template, number) for number in range(3))))
        assert modules, template
        assert not any(verify(each, 22) for each in modules), template


@pytest.mark.parametrize("type", [I1, I8, VectorType(HALF, 3)], ids=str)
def test_a_template_is_valid_or_refused_on_any_number(type):
    """Wide cases use them, and are not verified."""
    is_vector = isinstance(type, VectorType)
    for template in shapes.VECTORS if is_vector else shapes.INTEGERS + shapes.INTEGER_TESTS:

        def write(editor, template=template):
            expansion = Expansion(editor, editor.parameter(type))
            return (expansion.vector_value if is_vector else expansion.value)(template)

        for number in range(3):
            with suppress(ModelError):
                choices, module = RandomChoices(f"{template} {number}"), Module()
                write_pattern(choices, Pattern(write, 1, ""), module, "f", 22)
                assert not verify(module, 22), template


def test_a_template_shares_what_it_names_and_folds_integers():
    def write(editor):
        template = "(o=udiv|urem t=(sub+nsw x y) (o t (shl 1 (sub W W))))"
        return FunctionExpansion(editor, editor.parameter(I32)).value(template)

    for number in range(10):
        editor = write_pattern(RandomChoices(number), Pattern(write, 1, ""), Module(), "f", 22)
        difference, inner, outer, _ = editor.instructions()
        assert inner.opcode == outer.opcode
        assert outer.operands == [difference, inner]
        assert inner.left is difference
        assert not inner.right.has_use_list
        assert all(each.use_count for each in editor.function.arguments)
