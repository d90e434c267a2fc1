"""The NumPy screen says of each input what the interpreter says, or else nothing."""

from contextlib import suppress
from itertools import combinations, product

import numpy as np
import pytest

from llconform.reference.ir.checking import check_text
from llconform.reference.ir.execution import POISON, Verdict, run
from llconform.reference.ir.model import FloatType
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES, INTEGER_PREDICATES, OPCODES
from llconform.reference.ir.printer import print_module
from llconform.strategies import numbers
from llconform.strategies.choices import RandomChoices
from llconform.strategies.inputs import Pair, compare_briefly, screen
from llconform.strategies.inputs.screen.columns import ColumnRun
from llconform.strategies.inputs.screen.float_kernels import FLOAT_KERNELS
from llconform.strategies.inputs.screen.kernels import KERNELS
from llconform.strategies.inputs.screen.values import IS_OPEN, Unscreenable, Values
from llconform.strategies.mutation.bundles import Bundle
from llconform.strategies.mutation.patterns import PATTERNS

PATTERN_COUNT = 50
BINARY = ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr"]
BINARY += ["and", "or", "xor"]


def spellings(opcode):
    flags = list(OPCODES[opcode].flags)
    subsets = (each for size in range(len(flags) + 1) for each in combinations(flags, size))
    return [" ".join((opcode, *each)) for each in subsets]


def intrinsic(name, t):
    arguments = {
        **dict.fromkeys(("llvm.ctpop", "llvm.bswap", "llvm.bitreverse"), f"{t} %a"),
        **dict.fromkeys(("llvm.abs", "llvm.ctlz", "llvm.cttz"), f"{t} %a, i1 true"),
        **dict.fromkeys(("llvm.fshl", "llvm.fshr"), f"{t} %a, {t} 5, {t} %b"),
    }.get(name, f"{t} %a, {t} %b")
    if name in FLOAT_KERNELS and not name.startswith(("llvm.min", "llvm.max", "llvm.copysign")):
        arguments = f"{t} %a"
    if name.startswith("llvm.fm"):
        arguments = f"{t} %a, {t} %b, {t} %a"
    return f"call {t} @{name}({arguments})"


def operations():
    """The type of both arguments, that of the result, and one instruction."""
    for t in ("i1", "i3", "i64"):
        yield from ((t, t, f"{each} {t} %a, %b") for name in BINARY for each in spellings(name))
        for icmp, predicate in product(spellings("icmp"), INTEGER_PREDICATES):
            yield t, "i1", f"{icmp} {predicate} {t} %a, %b"
    for narrow, wide in (("i1", "i3"), ("i3", "i64"), ("i33", "i64")):
        yield from ((wide, narrow, f"{each} {wide} %a to {narrow}") for each in spellings("trunc"))
        for each in (*spellings("zext"), "sext"):
            yield narrow, wide, f"{each} {narrow} %a to {wide}"
    for name, t in product(KERNELS, ("i3", "i16", "i64")):
        if name.startswith("llvm.") and (name, t) != ("llvm.bswap", "i3"):
            yield t, t, intrinsic(name, t)
    for t in ("half", "float", "double"):
        yield from ((t, t, f"f{name} {t} %a, %b") for name in ("add", "sub", "mul", "div", "rem"))
        yield t, t, f"fneg {t} %a"
        for name in FLOAT_KERNELS:
            if name.startswith("llvm.") and name not in ("llvm.is.fpclass", "llvm.ldexp"):
                yield t, t, intrinsic(name, t)
        yield from ((t, t, f"call {t} @llvm.ldexp({t} %a, i32 {n})") for n in (-9999, -11, 1, 16))
        for integer in ("i1", "i8", "i64"):
            yield from ((t, integer, f"fpto{s}i {t} %a to {integer}") for s in "su")
            for cast in ("sitofp", "uitofp", "uitofp nneg"):
                yield integer, t, f"{cast} {integer} %a to {t}"
    for bit in range(10):
        yield "half", "i1", f"call i1 @llvm.is.fpclass(half %a, i32 {1 << bit})"
    for flag in ("nnan", "ninf", "nsz"):
        yield "half", "half", f"fmul {flag} half %a, %b"
        yield "half", "i1", f"fcmp {flag} ult half %a, %b"
        yield "half", "half", f"select {flag} i1 true, half %a, half %b"
    yield "half", "double", "fpext half %a to double"
    yield "double", "half", "fptrunc double %a to half"
    yield from (("float", "i1", f"fcmp {each} float %a, %b") for each in FLOAT_PREDICATES)
    yield "float", "i32", "bitcast float %a to i32"
    yield "i1", "i1", "select i1 %a, i1 %b, i1 poison"
    yield "i3", "i3", "freeze i3 %a"


def values_of(type):
    if isinstance(type, FloatType):
        return [*numbers.float_boundaries(type)[::3], *numbers.extremes(type), POISON]
    return [
        *(range(1 << type.bits) if type.bits < 4 else numbers.integer_boundaries(type.bits)),
        POISON,
    ]


def columns_of(rows):
    return [
        Values(
            np.array([0 if each is POISON else each for each in column], np.uint64),
            np.array([each is POISON for each in column], np.uint8),
        )
        for column in zip(*rows, strict=True)
    ]


def module_of(text):
    checked = check_text(text)
    assert checked.module, checked.message
    return checked.module


def datum(values, row):
    bits, state = values.bits[..., row].tolist(), values.state[..., row].tolist()
    if isinstance(bits, int):
        return POISON if state else bits
    return tuple(POISON if poison else each for each, poison in zip(bits, state, strict=True))


def agreements(function, batch, rows):
    """On how many of the rows the screen is sure. The interpreter says the same on each."""
    found, count = ColumnRun(function, batch, batch[0].bits.shape[-1], 22), 0
    for row in rows:
        if not found.open[row] and (found.result.state[..., row] < IS_OPEN).all():
            arguments = [datum(each, row) for each in batch]
            behaviour = run(function.parent, function.name, arguments)
            assert found.undefined[row] == behaviour.is_undefined, (
                print_module(function.parent),
                arguments,
            )
            assert (
                behaviour.is_undefined or datum(found.result, row) == behaviour.returned.result
            ), (print_module(function.parent), arguments)
            count += 1
    return count


def assert_agrees_with_the_interpreter(text):
    function = module_of(text).get("f")
    rows = list(product(*(values_of(x.type) if x.use_count else [0] for x in function.arguments)))
    assert agreements(function, columns_of(rows), range(len(rows)))


@pytest.mark.parametrize("kind", ["integers", "floats", "vectors", "branches"])
@pytest.mark.parametrize("layout", ["e", "E"])
def test_generated_patterns_agree_with_the_interpreter(kind, layout):
    choices, count = RandomChoices(kind + layout), 0
    for _ in range(PATTERN_COUNT):
        function = Bundle(22, data_layout=layout).add_pattern(choices, PATTERNS[kind])
        with suppress(Unscreenable):
            if function and (batch := screen.brief(Pair(function, function, 22))):
                rows = choices.several(range(batch[0].bits.shape[-1]), 12, 12)
                count += agreements(function, batch, rows)
    assert count > 6 * PATTERN_COUNT


def test_every_kernel_agrees_with_the_interpreter():
    texts = [
        f"define {result} @f({t} %a, {t} %b) {{\n  %r = {instruction}\n  ret {result} %r\n}}"
        for t, result, instruction in operations()
    ]
    for text in texts:
        assert_agrees_with_the_interpreter(text)
    assert all(
        any(f"{name} " in each or f"{name}(" in each for each in texts)
        for name in KERNELS | FLOAT_KERNELS
    )


BRANCHES = """
define {result} i3 @f(i3 {parameter} %a, i3 %b) {{
top:
  switch i3 %a, label %other [i3 1, label %one  i3 2, label %out  i3 3, label %out]
one:
  %small = icmp ult i3 %b, 6
  call void @llvm.assume(i1 %small)
  %q = udiv i3 3, %b
  br label %out
other:
  %less = icmp slt i3 %a, %b
  br i1 %less, label %never, label %out
never:
  unreachable
out:
  %r = phi i3 [%b, %top], [%b, %top], [%q, %one], [%a, %other]
  ret i3 %r
}}
"""


@pytest.mark.parametrize("result", ["", "noundef", "range(i3 -2, 2)"])
@pytest.mark.parametrize("parameter", ["", "noundef range(i3 1, 3)"])
def test_branches_and_attributes_agree_with_the_interpreter(result, parameter):
    assert_agrees_with_the_interpreter(BRANCHES.format(result=result, parameter=parameter))


@pytest.mark.parametrize(
    "text",
    [
        "define i8 @f(i8 returned %a) {\n  ret i8 1\n}",
        "define i8 @f(i8 %a) noreturn {\n  ret i8 1\n}",
        "define i8 @f(i8 %a) {\n  br label %l\nl:\n  br label %l\n}",
        "define i8 @f(i8 %a) {\n  %r = zext i8 %a to i65\n  ret i8 %a\n}",
        "declare i8 @g(i8)\ndefine i8 @f(i8 %a) {\n  %r = call i8 @g(i8 %a)\n  ret i8 %r\n}",
        "declare void @g()\ndefine void @f(i8 %a) nounwind {\n  call void @g()\n  ret void\n}",
        'define half @f(half %a) "denormal-fp-math"="positive-zero" {\n  ret half %a\n}',
    ],
)
def test_what_it_does_not_model_is_refused(text):
    with pytest.raises(Unscreenable):
        ColumnRun(module_of(text).get("f"), columns_of([(1,)]), 1, 22)


@pytest.mark.parametrize(
    ("source", "target"),
    list(product(["add i3", "add nsw i3", "udiv i3", "or disjoint i3"], repeat=2)),
)
def test_it_passes_just_the_inputs_that_refine(source, target):
    module = module_of(
        "".join(
            f"define i3 @{name}(i3 %a, i3 %b) {{\n  %r = {op} %a, %b\n  ret i3 %r\n}}\n"
            for name, op in (("src", source), ("tgt", target))
        )
    )
    pair = Pair(*module.functions, 22)
    (batch,) = screen.every_input(pair)
    rows = list(product([*range(8), POISON], repeat=2))
    wrong = {row for row in rows if pair.comparison.judge(row).verdict is not Verdict.YES}
    screened = screen.screen(pair, batch)
    assert set(screened.suspects) == wrong
    assert screened.passed == len(rows) - len(wrong)


def test_a_sample_counts_no_input_twice():
    module = module_of("define i3 @f(i3 %a) {\n  ret i3 %a\n}")
    (batch,) = screen.sample(Pair(*module.functions * 2, 22), RandomChoices(1), 1)
    assert len(batch[0].bits) == 9


@pytest.mark.parametrize(
    ("type", "source", "target", "is_right"),
    [
        ("i8", "and i8 %a, undef", "and i8 0, 0", True),
        ("i8", "and i8 undef, 1", "and i8 undef, 3", False),
        ("half", "fmul nnan nsz half %a, 0.0", "fneg half 0.0", True),
        ("half", "call half @llvm.fabs(half %z)", "fmul nnan nsz half %a, 0.0", False),
    ],
)
def test_a_choice_of_the_target_must_be_one_of_the_source(type, source, target, is_right):
    zero = "%z = fmul nnan nsz half %a, 0.0" * (type == "half")
    module = module_of(
        "".join(
            f"define {type} @{name}({type} noundef %a) {{\n{zero}\n%r = {op}\nret {type} %r\n}}\n"
            for name, op in (("src", source), ("tgt", target))
        )
    )
    pair = Pair(module.get("src"), module.get("tgt"), 22)
    matched, unmatched = screen.match_choices(pair, screen.brief(pair))
    assert matched >= 64 or not is_right
    assert (next(unmatched, None) is None) == is_right
    assert compare_briefly(pair).verdict is (Verdict.YES if is_right else Verdict.NO)


@pytest.mark.parametrize("layout", ["e", "E"])
def test_lanes_of_uneven_widths_agree_with_the_interpreter(layout):
    function = module_of(
        f'target datalayout = "{layout}"\ndefine <3 x i4> @f(<2 x i6> %a) {{\n'
        "%b = bitcast <2 x i6> %a to <3 x i4>\n"
        "%r = call <3 x i4> @llvm.vector.reverse(<3 x i4> %b)\nret <3 x i4> %r\n}"
    ).get("f")
    assert agreements(function, screen.brief(Pair(function, function, 22)), range(60)) == 60
