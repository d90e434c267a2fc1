"""The C library, and intrinsics in their old forms."""

from functools import partial
from typing import Final

from llconform.reference.ir.execution import Buffer, Reference
from llconform.strategies.refinement_pairs.notation import Rule, replaces, undefined

_TOP: Final = r"""
    @text = private constant [5 x i8] c"abc\0A\00"; @bare = private constant [4 x i8] c"abc\00";
    declare ptr @malloc(i64); declare ptr @calloc(i64, i64); declare ptr @realloc(ptr, i64);
    declare void @free(ptr); declare i64 @strlen(ptr); declare i32 @strcmp(ptr, ptr);
    declare i32 @memcmp(ptr, ptr, i64); declare ptr @strchr(ptr, i32);
    declare ptr @strcpy(ptr, ptr);
    declare ptr @strncpy(ptr, ptr, i64); declare ptr @memset(ptr, i32, i64);
    declare i32 @printf(ptr, ...); declare i32 @puts(ptr); declare i32 @ffs(i32);
    declare double @sqrt(double); declare i32 @ilogb(double)
"""
_WORD: Final = Buffer(b"\1\1\1\1", 4)
_IF: Final = "br i1 %c, label %a, label %b; a:; {}; br label %b; b:"
_NEW: Final = "%p = call ptr @malloc(i64 1); "
_FREE: Final = "call void @free(ptr %p)"

_rule = partial(replaces, top=_TOP)


def _gives(name: str, type: str, body: str, right: object, wrong: object) -> Rule:
    return _rule(name, f"{type} ()", body, right=f"ret {type} {right}", wrong=f"ret {type} {wrong}")


def _if(name: str, before: str, body: str) -> Rule:
    return undefined(name, "void (i1 %c)", f"{before}; {_IF.format(body)}", [1], [0], _TOP)


def _known(name: str, parameters: str, arguments: str, right: str, wrong: str) -> Rule:
    """The function has one attribute by its name alone, and not the other."""
    call = f"call void @{name}({arguments})"
    return replaces(
        f"attributes-of-{name}",
        "void ()",
        call,
        right=f"{call} {right}",
        wrong=f"{call} {wrong}",
        top=f"declare void @{name}({parameters})",
    )


RULES: Final = (
    _known("abort", "", "", "nofree noreturn nounwind", "nosync"),
    _known("exit", "i32", "i32 0", "nofree", "nosync"),
    _known("_Exit", "i32", "i32 0", "nofree", "nosync"),
    _known("_ZSt9terminatev", "", "", "nofree noreturn", "nosync"),
    _known("__cxa_throw", "ptr, ptr, ptr", "ptr null, ptr null, ptr null", "noreturn", "nofree"),
    _gives("malloc", "i8", _NEW + "%r = load i8, ptr %p", "undef", "poison"),
    _gives("calloc", "i8", "%p = call ptr @calloc(i64 2, i64 1); %r = load i8, ptr %p", 0, "undef"),
    _gives(
        "realloc",
        "i8",
        _NEW + "store i8 5, ptr %p; %q = call ptr @realloc(ptr %p, i64 2); %r = load i8, ptr %q",
        5,
        0,
    ),
    _rule(
        "returned-allocation",
        "ptr ()",
        _NEW + "store i8 0, ptr %p; ret ptr %p",
        right="%r = call ptr @calloc(i64 1, i64 1)",
        wrong=_NEW + "ret ptr %p",
    ),
    _if("use-after-free", _NEW + _FREE, "load i8, ptr %p"),
    _if("double-free", _NEW + _FREE, _FREE),
    _if("free-alloca", "%p = alloca i8", _FREE),
    _if("heap-bounds", _NEW, "store i16 0, ptr %p"),
    undefined(
        "free-interior", "void (ptr %q, ptr %p)", _FREE, [_WORD, Reference(0, 1)], [_WORD, 0], _TOP
    ),
    undefined(
        "strlen-unterminated",
        "i64 (ptr %p)",
        "%r = call i64 @strlen(ptr %p)",
        [_WORD],
        [Buffer(b"a\0")],
        _TOP,
    ),
    undefined(
        "memcmp-reads-all",
        "i32 (ptr %p, i64 %n)",
        "%r = call i32 @memcmp(ptr %p, ptr @text, i64 %n)",
        [_WORD, 5],
        [_WORD, 4],
        _TOP,
    ),
    _gives("strlen", "i64", "%r = call i64 @strlen(ptr @text)", 4, 5),
    _gives("strcmp", "i32", "%r = call i32 @strcmp(ptr @bare, ptr @text)", -1, 1),
    _gives("memcmp", "i32", "%r = call i32 @memcmp(ptr @bare, ptr @text, i64 3)", 0, -1),
    _gives(
        "strchr",
        "ptr",
        "%r = call ptr @strchr(ptr @text, i32 0)",
        "getelementptr (i8, ptr @text, i64 4)",
        "null",
    ),
    _gives("ffs", "i32", "%r = call i32 @ffs(i32 12)", 3, 2),
    _gives("sqrt", "double", "%r = call double @sqrt(double 2.25)", 1.5, -1.5),
    _gives("ilogb", "i32", "%r = call i32 @ilogb(double 0.75)", -1, 0),
    _rule(
        "strcpy",
        "void (ptr %p)",
        "call ptr @strcpy(ptr %p, ptr @bare)",
        right="store i32 6513249, ptr %p",
        wrong="store i24 6513249, ptr %p",
        on=[_WORD],
    ),
    _rule(
        "strncpy",
        "void (ptr %p)",
        "%e = getelementptr i8, ptr @bare, i64 2; call ptr @strncpy(ptr %p, ptr %e, i64 4)",
        right="store i32 99, ptr %p",
        wrong="store i16 99, ptr %p",
        on=[_WORD],
    ),
    _rule(
        "memset",
        "void (ptr %p)",
        "call ptr @memset(ptr %p, i32 258, i64 2)",
        right="store i16 514, ptr %p",
        wrong="store i16 258, ptr %p",
        on=[_WORD],
    ),
    _rule(
        "printf",
        "void ()",
        "call i32 (ptr, ...) @printf(ptr @text)",
        right="call i32 @puts(ptr @bare)",
        wrong="call i32 @puts(ptr @text)",
    ),
    _rule(
        "old-ctlz",
        "i8 ()",
        "%r = call i8 @llvm.ctlz.i8(i8 0)",
        right="ret i8 8",
        wrong="ret i8 poison",
        top="declare i8 @llvm.ctlz.i8(i8)",
    ),
    _rule(
        "old-memset",
        "void (ptr %p)",
        "call void @llvm.memset.p0.i32(ptr %p, i8 2, i32 2, i32 1, i1 false)",
        right="store i16 514, ptr %p",
        wrong="store i8 2, ptr %p",
        on=[_WORD],
        top="declare void @llvm.memset.p0.i32(ptr, i8, i32, i32, i1)",
    ),
)
