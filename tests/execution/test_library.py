"""The values of library functions, of conversions of `half`, and of padding."""

import pytest
from execution.snippets import module_of, outcome

from llconform.reference.ir.execution import run

TOP = r"""
@text = constant [10 x i8] c" -0x1Fz 9\00"
@huge = constant [11 x i8] c"4294967296\00"
@string = constant [3 x i8] c"%s\00"
@number = constant [3 x i8] c"%d\00"
@wide = constant [3 x i16] [i16 256, i16 1, i16 0]
@to = global [4 x i8] c"abcd"
@end = global ptr null
@odd = global ptr null, align 1
declare i32 @strtol(ptr, ptr, i32)
declare i32 @strtoul(ptr, ptr, i32)
declare i32 @atoi(ptr)
declare i32 @wcslen(ptr)
declare i32 @sprintf(ptr, ptr, ...)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare ptr @__memset_chk(ptr, i32, i64, i64)
declare ptr @__strcpy_chk(ptr, ptr, i64)
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 2}
"""
LOAD = "; %r = load i32, ptr @to, align 1"
SNPRINTF = "call i32 (ptr, i64, ptr, ...) @snprintf(ptr @to, i64 3, ptr @string, ptr @huge)"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%r = call i32 @strtol(ptr @text, ptr null, i32 0)", 2**32 - 31),
        ("%r = call i32 @atoi(ptr @text)", 0),
        ("%r = call i32 @strtoul(ptr @huge, ptr null, i32 8)", 0o42),
        (
            "call i32 @strtol(ptr @text, ptr @end, i32 16); %p = load ptr, ptr @end;"
            "%c = load i8, ptr %p; %r = zext i8 %c to i32",
            ord("z"),
        ),
        ("%r = call i32 @strtol(ptr @text, ptr @odd, i32 16)", "undefined"),
        ("%r = call i32 @atoi(ptr @huge)", "declined"),
        ("%r = call i32 @wcslen(ptr @wide)", 2),
        ("%r = call i32 @wcslen(ptr @odd)", "undefined"),
        (f"%r = {SNPRINTF}", 10),
        (SNPRINTF + LOAD, int.from_bytes(b"42\0d", "little")),
        ("%r = call i32 (ptr, ptr, ...) @sprintf(ptr @to, ptr @number, i32 1)", "declined"),
        ("call ptr @__memset_chk(ptr @to, i32 1, i64 4, i64 4)" + LOAD, 0x01010101),
        ("call ptr @__memset_chk(ptr @to, i32 1, i64 4, i64 3)" + LOAD, "declined"),
        ("call ptr @__strcpy_chk(ptr @to, ptr @string, i64 3)" + LOAD, 0x64007325),
        ("call ptr @__strcpy_chk(ptr @to, ptr @string, i64 2)" + LOAD, "declined"),
    ],
)
def test_library(body, expected):
    (trace,) = run(module_of("i32", body, top=TOP), "main").traces
    assert ("declined" if trace.unmodelled else outcome("i32", body, TOP)) == expected


def test_half_in_an_integer():
    top = """declare i16 @llvm.convert.to.fp16.f64(double)
        declare float @llvm.convert.from.fp16.f32(i16)"""
    body = """%h = call i16 @llvm.convert.to.fp16.f64(double 2049.0);
        %r = call float @llvm.convert.from.fp16.f32(i16 %h)"""
    assert outcome("float", body, top) == 0x45000000


@pytest.mark.parametrize(("offset", "expected"), [(11, 0), (12, "undef")])
def test_padding_after_packed_lanes(offset, expected):
    body = f"%p = getelementptr i8, ptr @g, i32 {offset}; %r = load i8, ptr %p"
    assert outcome("i8", body, "@g = constant <4 x i24> zeroinitializer") == expected
