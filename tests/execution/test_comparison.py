"""What a caller of `Comparison` relies on, beyond the verdicts of `exec.refinement`."""

import pytest

from llconform.reference.ir.execution import (
    POISON,
    UNDEF,
    Buffer,
    Comparison,
    Environment,
    Reference,
    Verdict,
)
from llconform.reference.ir.model.versions import LATEST_VERSION
from llconform.reference.ir.reader import read_module


def compared(head, source, target, top="", **options):
    type, parameters = head.split(" ", 1)
    functions = (
        f"define {type} @{name}{parameters} {{\n{body}\n}}"
        for name, body in (("src", source), ("tgt", target))
    )
    text = "\n".join([top, *functions]).replace(";", "\n")
    module = read_module(text, options.get("version", LATEST_VERSION))
    return Comparison(module.get("src"), module.get("tgt"), **options)


def test_poison_is_traced_to_the_instruction_that_makes_it():
    body = "%a = add {} i8 %x, 1; %b = mul i8 %a, 3; %c = udiv i8 1, %b; ret i8 %c"
    explanation = compared("i8 (i8 %x)", body.format(""), body.format("nsw")).explain([127])
    assert explanation.source == "returns 0"
    assert explanation.target.startswith("undefined behaviour: division by")
    assert explanation.first_difference == "%a is poison, and was -128"
    assert "stops at `%c = udiv`" in explanation.cause
    assert "poison comes from `%a = add nsw` in @tgt, on 127, 1" in explanation.cause


@pytest.mark.parametrize(
    ("type", "old", "new", "why"),
    [
        ("i8", "0", "-1", "the result is 255, and was 0"),
        ("float", "0.0", "-0.0", "the result is -0.0 (0x80000000), and was 0.0 (0x0)"),
    ],
)
def test_a_result_is_worded_by_its_type(type, old, new, why):
    assert compared(f"{type} ()", f"ret {type} {old}", f"ret {type} {new}").judge([]).why == why


def test_an_argument_that_may_be_a_nan_may_make_a_call_under_nnan_poison():
    body = "%wide = fpext float %x to double; %r = call nnan double @f(double %wide); ret double %r"
    pair = compared("double (float %x)", body, body, "declare double @f(double)")
    assert pair.judge([0x7F800001]).verdict is not Verdict.NO


def test_an_alignment_that_an_attribute_makes_poison_decides_nothing():
    name, mask = "llvm.masked.load.v1i32.p0", "<1 x i1> <i1 true>"
    source = f"call <1 x i32> @{name}(ptr %p, i32 range(i32 0, 1) 2, {mask}, <1 x i32> poison)"
    top = f"declare <1 x i32> @{name}(ptr, i32, <1 x i1>, <1 x i32>)"
    bodies = f"{source}; ret void", "load i32, ptr %p, align 2; ret void"
    pair = compared("void (ptr %p)", *bodies, top, version=19)
    assert pair.judge([Buffer(bytes(4), align=1)]).verdict is Verdict.INCONCLUSIVE


@pytest.mark.parametrize(("name", "verdict"), [("abs", "inconclusive"), ("magnitude", "no")])
def test_a_new_call_may_take_a_definition_for_the_librarys_function(name, verdict):
    top = f"define i32 @{name}(i32 %x) {{; ret i32 0; }}"
    pair = compared("i32 ()", "ret i32 1", f"%r = call i32 @{name}(i32 -1); ret i32 %r", top)
    assert pair.judge([]).verdict is Verdict[verdict.upper()]


def test_an_endless_loop_may_become_one_that_never_repeats_a_state():
    source = "br label %loop; loop:; br label %loop"
    count = "%i = phi i64 [0, %0], [%next, %loop]; %next = add i64 %i, 1"
    target = f"br label %loop; loop:; {count}; br label %loop"
    assert compared("void ()", source, target).judge([]).verdict is Verdict.INCONCLUSIVE


def test_the_size_of_the_object_at_a_poison_pointer_is_poison():
    call = "call i32 @llvm.objectsize.i32.p0(ptr poison, i1 false, i1 false, i1 true)"
    assert (
        compared("i32 ()", f"%r = {call}; ret i32 %r", "ret i32 poison").judge([]).verdict
        is Verdict.YES
    )


@pytest.mark.parametrize(("mask", "is_wrong"), [(0, False), (-64, False), (-32, True)])
def test_a_masked_address_on_the_stack_is_as_aligned_as_its_mask(mask, is_wrong):
    call = f"call {{}} ptr @llvm.ptrmask.p0.i64(ptr %p, i64 {mask})"
    body = f"%a = alloca [64 x i8]; %p = getelementptr i8, ptr %a, i8 33; %q = {call}; ret ptr %q"
    pair = compared("ptr ()", body.format(""), body.format("align 64"))
    assert (pair.judge([]).verdict is Verdict.NO) is is_wrong


def test_the_choice_that_goes_wrong_is_the_one_explained():
    rest = "br i1 %go, label %a, label %b; a: ret void; b: ret void"
    source = f"%c = icmp samesign eq i8 %x, 0; %go = freeze i1 %c; {rest}"
    target = f"%f = freeze i8 %x; %go = icmp samesign eq i8 %f, 0; {rest}"
    explanation = compared("void (i8 %x)", source, target).explain([POISON])
    assert explanation.source == "returns"
    assert explanation.target.startswith("undefined behaviour: the condition of a branch")


@pytest.mark.parametrize(
    ("is_minimum", "size", "holds"),
    [("true", 3, True), ("true", 9, False), ("false", 9, True), ("false", 3, False)],
)
def test_the_size_of_an_object_may_be_any_bound_on_it(is_minimum, size, holds):
    call = f"call i64 @llvm.objectsize.i64.p0(ptr %p, i1 {is_minimum}, i1 true, i1 false)"
    pair = compared("i64 ()", f"%p = alloca i64; %s = {call}; ret i64 %s", f"ret i64 {size}")
    assert (pair.judge([]).verdict is Verdict.YES) is holds


def test_a_yes_says_whether_it_is_vacuous_or_sampled():
    body = "%d = udiv i8 1, %x; %f = freeze i32 poison; ret i32 %f"
    pair = compared("i32 (i8 %x)", body, body)
    undefined, defined = pair.judge([0]), pair.judge([1])
    assert undefined.verdict is defined.verdict is Verdict.YES
    assert (undefined.is_vacuous, undefined.is_sampled) == (True, False)
    assert (defined.is_vacuous, defined.is_sampled) == (False, True)


def test_an_input_sets_globals_and_pointers_in_memory():
    source = "%p = load ptr, ptr @slot; store i8 1, ptr @g; %r = load i8, ptr %p; ret i8 %r"
    target = "%p = load ptr, ptr @slot; %r = load i8, ptr %p; store i8 1, ptr @g; ret i8 %r"
    pair = compared("i8 ()", source, target, "@g = global i8 0; @slot = global ptr null")

    def verdict(to):
        slot = Buffer(bytes(8), pointers=((0, Reference(to)),))
        return pair.judge([], Environment(1, {"slot": slot}, {"other": Buffer(b"\7")})).verdict

    assert {each.name for each in pair.variables} == {"g", "slot"}
    assert (verdict("other"), verdict("@g")) == (Verdict.YES, Verdict.NO)


@pytest.mark.parametrize(("keeps_internals", "verdict"), [(False, "yes"), (True, "no")])
def test_internal_variables_are_observed_on_request(keeps_internals, verdict):
    top, source = "@g = internal global i8 0", "store i8 1, ptr @g; ret void"
    pair = compared("void ()", source, "ret void", top, keeps_internals=keeps_internals)
    assert pair.judge([]).verdict == verdict


def test_nsz_excuses_a_zero_whose_sign_comes_from_undef():
    target = "%r = select nsz i1 %c, half 0.0, half -0.0; ret half %r"
    pair = compared("half (i1 %c)", "%r = fneg nsz half 0.0; ret half %r", target)
    assert pair.judge([UNDEF]).verdict is Verdict.INCONCLUSIVE


def test_a_library_function_may_gain_attributes_even_if_it_is_noreturn():
    body = "call void @perror(ptr null) noreturn {}; unreachable"
    pair = compared("void ()", body.format(""), body.format("nofree"), "declare void @perror(ptr)")
    assert pair.judge([]).verdict is Verdict.INCONCLUSIVE


def test_vscales_keep_to_the_function_s_range():
    body = "%r = call i8 @llvm.vscale.i8(); ret i8 %r"
    assert compared("i8 () vscale_range(2,4)", body, body).vscales == (2, 4)
    assert compared("i8 ()", "ret i8 0", "ret i8 0").vscales == (1,)


@pytest.mark.parametrize("arguments", [[], [(1, 2)], [Buffer(b"")], [Reference(0)]])
def test_an_input_that_does_not_fit_is_an_error(arguments):
    with pytest.raises(ValueError, match="argument"):
        compared("i8 (i8 %x)", "ret i8 0", "ret i8 0").judge(arguments)


@pytest.mark.parametrize(
    ("top", "body", "reason"),
    [
        (
            "declare i8 @llvm.x86.unheard.of()",
            "%r = call i8 @llvm.x86.unheard.of()",
            "@llvm.x86.unheard.of is not",
        ),
        ("declare i8 @llvm.smax.i8(i8)", "%r = call i8 @llvm.smax.i8(i8 1)", "this form of call"),
        ("declare i8 @atof(ptr)", "%r = call i8 @atof(ptr null)", "what @atof does"),
        ("", '%r = call i8 asm "nop", "=r"()', "inline assembly"),
    ],
)
def test_what_is_not_modelled_is_inconclusive_with_the_reason(top, body, reason):
    found = compared("i8 (i8 %x)", f"{body}; ret i8 %r", f"{body}; ret i8 77", top).judge([UNDEF])
    assert found.verdict is Verdict.INCONCLUSIVE
    assert reason in found.why
