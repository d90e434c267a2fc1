"""The C library and the rarer intrinsics, beside what `instcombine` folds calls to them into."""

import re

import pytest
from execution.test_against_folder import optimised

from llconform.reference.ir.execution import Verdict, compare, run
from llconform.reference.ir.reader import read_module

TOP = r"""
target triple = "x86_64-unknown-linux-gnu"
@abc = constant [6 x i8] c"abcab\00"
@abd = constant [4 x i8] c"abd\00"
@ca = constant [3 x i8] c"ca\00"
@out = global [16 x i8] c"xy\00zzzzzzzzzzzzz"
@lanes = constant <4 x i8> <i8 1, i8 2, i8 3, i8 4>
"""
VECTOR, MASK = "<4 x i8> <i8 5, i8 6, i8 7, i8 8>", "<4 x i1> <i1 1, i1 0, i1 1, i1 0>"
CALLS = f"""
i64 @strlen(ptr @abc)
i64 @strnlen(ptr @abc, i64 3)
i32 @strcmp(ptr @abc, ptr @abd)
i32 @strncmp(ptr @abc, ptr @abd, i64 2)
i32 @memcmp(ptr @abd, ptr @abc, i64 3)
ptr @strchr(ptr @abc, i32 354)
ptr @strrchr(ptr @abc, i32 98)
ptr @memchr(ptr @abc, i32 99, i64 2)
ptr @memrchr(ptr @abc, i32 97, i64 5)
ptr @strstr(ptr @abc, ptr @ca)
ptr @strpbrk(ptr @abd, ptr @ca)
i64 @strspn(ptr @abc, ptr @abd)
i64 @strcspn(ptr @ca, ptr @abd)
ptr @strcpy(ptr @out, ptr @abc)
ptr @stpcpy(ptr @out, ptr @abc)
ptr @strncpy(ptr @out, ptr @ca, i64 8)
ptr @stpncpy(ptr @out, ptr @abc, i64 2)
ptr @strcat(ptr @out, ptr @ca)
ptr @strncat(ptr @out, ptr @ca, i64 5)
ptr @mempcpy(ptr @out, ptr @abc, i64 4)
ptr @memset(ptr @out, i32 257, i64 4)
i32 @abs(i32 -4)
i32 @ffs(i32 40)
i32 @isdigit(i32 57)
i32 @isascii(i32 128)
i32 @toascii(i32 200)
i32 @ilogb(double 32.0)
double @fmod(double -7.5, double 2.0)
double @fmin(double 1.0, double -2.0)
double @pow(double 3.0, double 2.0)
double @exp2(double 3.0)
float @cosf(float 0.5)
double @llvm.powi.f64.i32(double 2.0, i32 -2)
{{double,i32}} @llvm.frexp.f64.i32(double -12.0)
{{double,double}} @llvm.sincos.f64(double 0.0)
i8 @llvm.smul.fix.i8(i8 -7, i8 3, i32 1)
i8 @llvm.smul.fix.sat.i8(i8 100, i8 100, i32 2)
i64 @llvm.objectsize.i64.p0(ptr @abc, i1 0, i1 0, i1 0)
<4xi1> @llvm.get.active.lane.mask.v4i1.i8(i8 3, i8 5)
<2xi8> @llvm.vector.extract.v2i8.v4i8({VECTOR}, i64 2)
<4xi8> @llvm.vector.insert.v4i8.v2i8({VECTOR}, <2 x i8> <i8 1, i8 2>, i64 2)
<4xi8> @llvm.vector.interleave2.v4i8(<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>)
<4xi8> @llvm.masked.load.v4i8.p0(ptr @lanes, {MASK}, {VECTOR})
<4xi32> @llvm.x86.sse2.psrai.d(<4 x i32> <i32 -8, i32 8, i32 0, i32 -1>, i32 40)
"""


def test_folded_calls_refine_the_interpreter(newest_llvm):
    if newest_llvm.version < 22:
        pytest.skip("live test: needs LLVM 22")
    calls, lines = CALLS.strip().splitlines(), [TOP]
    for number, call in enumerate(calls):
        type, callee = call.split(" ", 1)
        type = re.sub(r"(\d)x", r"\1 x ", type)
        pure = "memory(none) nounwind willreturn" if "." in callee.partition("(")[2] else ""
        lines.append(
            f"define {type} @f{number}() {{\n%r = call {type} {callee} {pure}\nret {type} %r\n}}"
        )
        if "@llvm." not in callee:
            lines.append(f"declare {type} " + re.sub(r" [^ ]+([,)])(?= |$)", r"\1", callee))
    text = "\n".join(lines)
    before, after = (
        read_module(text),
        optimised(newest_llvm, text, "instcombine<no-verify-fixpoint>"),
    )
    for number, call in enumerate(calls):
        found = compare(run(after, f"f{number}"), run(before, f"f{number}"))
        assert (found.verdict, found.is_vacuous) == (Verdict.YES, False), f"{call}: {found.why}"
        callees = {getattr(op, "callee", None) for op in after.get(f"f{number}").instructions()}
        assert after.get(call.split("@")[1].partition("(")[0]) not in callees - {None}, call
