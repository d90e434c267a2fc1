"""What instructions and intrinsics leave undefined."""

from typing import Final

from llconform.reference.ir.execution import POISON, UNDEF, Buffer, Reference
from llconform.strategies.refinement_pairs.notation import Arguments, Rule, undefined

_WORD: Final = Buffer(bytes(4), 4)
_BRANCH: Final = "br i1 %c, label %a, label %a; a:"
_IF: Final = "br i1 %c, label %a, label %b; a:; {}; br label %b; b:"


def _division(opcode: str, name: str, on: Arguments, not_on: Arguments) -> Rule:
    return undefined(
        f"{opcode}-{name}", "i8 (i8 %x, i8 %y)", f"%r = {opcode} i8 %x, %y", on, not_on
    )


def _at(name: str, body: str, on: int, not_on: int) -> Rule:
    """`%q` is at these offsets into a word."""
    return undefined(
        name,
        "void (ptr %p, ptr %q)",
        body,
        [_WORD, Reference(0, on)],
        [_WORD, Reference(0, not_on)],
    )


def _if(name: str, before: str, body: str, top: str = "") -> Rule:
    return undefined(name, "void (i1 %c)", f"{before}; {_IF.format(body)}", [1], [0], top)


def _assumed(bundle: str) -> str:
    return f"call void @llvm.assume(i1 true) [{bundle}]"


RULES: Final = (
    *(_division(opcode, "by-zero", [1, 0], [1, 1]) for opcode in ("udiv", "sdiv", "urem", "srem")),
    *(_division(opcode, "overflow", [128, 255], [129, 255]) for opcode in ("sdiv", "srem")),
    _division("udiv", "by-poison", [1, POISON], [POISON, 1]),
    _division("urem", "by-undef", [1, UNDEF], [UNDEF, 1]),
    undefined("branch-on-poison", "void (i1 %c)", _BRANCH, [POISON], [0]),
    undefined("branch-on-undef", "void (i1 %c)", _BRANCH, [UNDEF], [0]),
    undefined(
        "branch-on-derived-undef",
        "void (i8 %x)",
        f"%c = icmp ult i8 %x, 7; {_BRANCH}",
        [UNDEF],
        [0],
    ),
    undefined("switch-on-poison", "void (i8 %x)", "switch i8 %x, label %a []; a:", [POISON], [0]),
    undefined(
        "unreachable", "void (i1 %c)", "br i1 %c, label %a, label %b; a:; unreachable; b:", [1], [0]
    ),
    undefined("assume", "void (i1 %c)", "call void @llvm.assume(i1 %c)", [0], [1]),
    undefined(
        "assume-undef",
        "void (i32 %x)",
        "%c = icmp ne i32 %x, 9; call void @llvm.assume(i1 %c)",
        [UNDEF],
        [1],
    ),
    undefined("assume-poison", "void (i1 %c)", "call void @llvm.assume(i1 %c)", [POISON], [1]),
    undefined("assume-nonnull", "void (ptr %p)", _assumed('"nonnull"(ptr %p)'), [0], [_WORD]),
    undefined("assume-noundef", "void (i8 %x)", _assumed('"noundef"(i8 %x)'), [UNDEF], [0]),
    undefined(
        "assume-odd-alignment", "void (ptr %p)", _assumed('"align"(ptr %p, i64 6)'), [_WORD], [0]
    ),
    _at("assume-align", _assumed('"align"(ptr %q, i64 4)'), 2, 4),
    _at("assume-align-offset", _assumed('"align"(ptr %q, i64 4, i64 1)'), 0, 1),
    _at("assume-dereferenceable", _assumed('"dereferenceable"(ptr %q, i64 3)'), 2, 1),
    undefined(
        "assume-separate-storage",
        "void (ptr %p, ptr %q)",
        _assumed('"separate_storage"(ptr %p, ptr %q)'),
        [_WORD, Reference(0, 2)],
        [_WORD, _WORD],
    ),
    undefined("load-null", "i8 (ptr %p)", "%r = load i8, ptr %p", [0], [_WORD]),
    undefined("load-poison", "i8 (ptr %p)", "%r = load i8, ptr %p", [POISON], [_WORD]),
    undefined("store-undef", "void (ptr %p)", "store i8 0, ptr %p", [UNDEF], [_WORD]),
    _at("load-past-end", "load i16, ptr %q, align 1", 3, 2),
    _at("store-before-start", "store i8 0, ptr %q", -1, 0),
    _at("load-misaligned", "load i16, ptr %q, align 2", 1, 2),
    _at("atomic-misaligned", "atomicrmw add ptr %q, i16 1 monotonic", 1, 2),
    _at("memset-past-end", "call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 2, i1 false)", 3, 2),
    _at(
        "memset-misaligned",
        "call void @llvm.memset.p0.i64(ptr align 2 %q, i8 0, i64 1, i1 false)",
        1,
        2,
    ),
    _at(
        "memcpy-overlap", "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)", 1, 0
    ),
    _at(
        "masked-load",
        "call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %q, <2 x i1> <i1 1, i1 0>, <2 x i8> poison)",
        4,
        3,
    ),
    _at(
        "masked-store",
        "call void @llvm.masked.store.v2i8.p0(<2 x i8> poison, ptr %q, <2 x i1> <i1 0, i1 1>)",
        3,
        -1,
    ),
    undefined(
        "over-aligned-load",
        "i16 (ptr %p)",
        "%r = load i16, ptr %p, align 4",
        [Buffer(bytes(4), 2)],
        [_WORD],
    ),
    undefined(
        "memset-poison-length",
        "void (ptr %p, i64 %n)",
        "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)",
        [_WORD, POISON],
        [0, 0],
    ),
    undefined(
        "provenance",
        "void (ptr %p, ptr %q)",
        "%a = ptrtoint ptr %p to i64; %b = ptrtoint ptr %q to i64; %d = sub i64 %b, %a;"
        "%s = getelementptr i8, ptr %p, i64 %d; store i8 0, ptr %s",
        [_WORD, _WORD],
        [_WORD, Reference(0, 1)],
    ),
    _if("store-to-constant", "", "store i8 1, ptr @c", "@c = constant i8 1"),
    _if(
        "dangling-alloca",
        "%p = call ptr @local()",
        "load i8, ptr %p",
        "define ptr @local() {; %p = alloca i8; ret ptr %p; }",
    ),
    _if(
        "store-outside-lifetime",
        "%p = alloca i8; call void @llvm.lifetime.start.p0(ptr %p);"
        "call void @llvm.lifetime.end.p0(ptr %p)",
        "store i8 0, ptr %p",
    ),
    _if(
        "stackrestore",
        "%s = call ptr @llvm.stacksave.p0(); %p = alloca i8;"
        "call void @llvm.stackrestore.p0(ptr %s)",
        "store i8 0, ptr %p",
    ),
    _if(
        "invariant-start",
        "%p = alloca i8; store i8 0, ptr %p; call ptr @llvm.invariant.start.p0(i64 1, ptr %p)",
        "store i8 1, ptr %p",
    ),
    _if(
        "calling-convention", "", "call fastcc void @plain()", "define void @plain() {; ret void; }"
    ),
    _if("call-null", "", "call void null()"),
    _if(
        "tail-call-reads-alloca",
        "%p = alloca i8",
        "tail call void @peek(ptr %p)",
        "define void @peek(ptr %p) {; load i8, ptr %p; ret void; }",
    ),
    undefined(
        "range-before-16",
        "i8 (ptr %p)",
        "%r = load i8, ptr %p, !range !0",
        [Buffer(b"\2")],
        [Buffer(b"\1")],
        "!0 = !{i8 0, i8 2}",
        version=15,
    ),
)
