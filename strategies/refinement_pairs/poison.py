"""What gives poison."""

from typing import Final

from llconform.reference.ir.execution import POISON, Buffer, Reference
from llconform.strategies.refinement_pairs.notation import Rule, poison

_ONE, _TWO, _NAN, _INFINITY, _LARGEST = 0x3C00, 0x4000, 0x7E00, 0x7C00, 0x7BFF
_WORD: Final = Buffer(bytes(4), 4)


def _binary(instruction: str, on: list[int], not_on: list[int], type: str = "i8") -> Rule:
    head, name = f"{type} ({type} %x, {type} %y)", instruction.replace(" ", "-")
    return poison(name, head, f"%r = {instruction} {type} %x, %y", on, not_on)


def _cast(instruction: str, old: str, new: str, on: int, not_on: int) -> Rule:
    body = f"%r = {instruction} {old} %x to {new}"
    return poison(instruction.replace(" ", "-"), f"{new} ({old} %x)", body, [on], [not_on])


def _intrinsic(name: str, rest: str, on: int, not_on: int) -> Rule:
    return poison(name, "i8 (i8 %x)", f"%r = call i8 @llvm.{name}.i8({rest})", [on], [not_on])


def _moved(flags: str, on: int, not_on: int) -> Rule:
    body = f"%r = getelementptr {flags} i16, ptr %p, i64 %i"
    return poison(
        f"getelementptr-{flags}", "ptr (ptr %p, i64 %i)", body, [_WORD, on], [_WORD, not_on]
    )


def _loaded(name: str, type: str, node: str, on: Buffer, not_on: Buffer) -> Rule:
    body = f"%r = load {type}, ptr %p, !{name} !0"
    return poison(f"metadata-{name}", f"{type} (ptr %p)", body, [on], [not_on], f"!0 = !{{{node}}}")


RULES: Final = (
    _binary("add nuw", [255, 1], [254, 1]),
    _binary("add nsw", [127, 1], [126, 1]),
    _binary("sub nuw", [0, 1], [1, 1]),
    _binary("sub nsw", [128, 1], [129, 1]),
    _binary("mul nuw", [128, 2], [127, 2]),
    _binary("mul nsw", [64, 2], [192, 2]),
    _binary("shl", [1, 8], [1, 7]),
    _binary("lshr", [1, 8], [1, 7]),
    _binary("ashr", [1, 8], [1, 7]),
    _binary("shl nuw", [128, 1], [64, 1]),
    _binary("shl nsw", [64, 1], [192, 1]),
    _binary("lshr exact", [3, 1], [2, 1]),
    _binary("ashr exact", [3, 1], [2, 1]),
    _binary("udiv exact", [7, 2], [6, 2]),
    _binary("sdiv exact", [249, 2], [250, 2]),
    _binary("or disjoint", [3, 1], [2, 1]),
    _binary("fadd nnan", [_NAN, _ONE], [_INFINITY, _ONE], "half"),
    _binary("fsub nnan", [_INFINITY, _INFINITY], [_ONE, _ONE], "half"),
    _binary("fmul ninf", [_LARGEST, _TWO], [_LARGEST, _ONE], "half"),
    _binary("fdiv ninf", [_ONE, _INFINITY], [_ONE, _TWO], "half"),
    _cast("trunc nuw", "i8", "i4", 16, 15),
    _cast("trunc nsw", "i8", "i4", 8, 248),
    _cast("zext nneg", "i8", "i16", 128, 127),
    _cast("uitofp nneg", "i8", "half", 128, 127),
    _cast("fptoui", "half", "i8", 0x5C00, 0x5BF8),
    _cast("fptosi", "half", "i8", 0x5800, 0xD800),
    _intrinsic("abs", "i8 %x, i1 true", 128, 129),
    _intrinsic("ctlz", "i8 %x, i1 true", 0, 1),
    _intrinsic("cttz", "i8 %x, i1 true", 0, 1),
    _intrinsic("ushl.sat", "i8 1, i8 %x", 8, 7),
    _intrinsic("sshl.sat", "i8 1, i8 %x", 8, 7),
    _moved("inbounds", 3, 2),
    _moved("nusw", 1 << 62, 2),
    _moved("nuw", 1 << 63, 2),
    poison("samesign", "i1 (i8 %x)", "%r = icmp samesign ult i8 %x, 1", [128], [127]),
    poison("fcmp-nnan", "i1 (half %x)", "%r = fcmp nnan uno half %x, 0.0", [_NAN], [_ONE]),
    poison("propagation", "i8 (i8 %x)", "%r = and i8 %x, 0", [POISON], [1]),
    poison("select-condition", "i8 (i1 %c)", "%r = select i1 %c, i8 1, i8 1", [POISON], [0]),
    poison("select-arm", "i8 (i1 %c)", "%r = select i1 %c, i8 poison, i8 1", [1], [0]),
    poison(
        "select-nnan", "half (i1 %c)", "%r = select nnan i1 %c, half 0xH7E00, half 1.0", [1], [0]
    ),
    poison(
        "extractelement", "i8 (i8 %i)", "%r = extractelement <2 x i8> <i8 1, i8 2>, i8 %i", [2], [1]
    ),
    poison(
        "insertelement",
        "<2 x i8> (i8 %i)",
        "%r = insertelement <2 x i8> zeroinitializer, i8 1, i8 %i",
        [2],
        [1],
    ),
    poison(
        "shufflevector",
        "i8 (i8 %i)",
        "%v = shufflevector <1 x i8> <i8 1>, <1 x i8> <i8 2>, <2 x i32> <i32 poison, i32 1>;"
        "%r = extractelement <2 x i8> %v, i8 %i",
        [0],
        [1],
    ),
    poison(
        "bitcast", "i16 (<2 x i8> %v)", "%r = bitcast <2 x i8> %v to i16", [(1, POISON)], [(1, 2)]
    ),
    poison(
        "reduction",
        "i8 (<2 x i8> %v)",
        "%r = call i8 @llvm.vector.reduce.and.v2i8(<2 x i8> %v)",
        [(0, POISON)],
        [(0, 2)],
    ),
    poison(
        "reduction-nnan",
        "half (<1 x half> %v)",
        "%r = call nnan half @llvm.vector.reduce.fmax.v1f16(<1 x half> %v)",
        [(_NAN,)],
        [(_ONE,)],
    ),
    poison(
        "call-nnan",
        "half (half %x)",
        "%r = call nnan half @one(half %x)",
        [_NAN],
        [_ONE],
        "define half @one(half) {; ret half 1.0; }",
    ),
    poison(
        "explicit-vector-length",
        "i8 (i32 %n)",
        "%v = call <2 x i8> @llvm.vp.udiv.v2i8(<2 x i8> splat (i8 6), <2 x i8> splat (i8 2),"
        " <2 x i1> splat (i1 true), i32 %n); %r = extractelement <2 x i8> %v, i8 1",
        [1],
        [2],
    ),
    poison(
        "load",
        "i16 (ptr %p)",
        "%r = load i16, ptr %p",
        [Buffer(bytes(4), poison=(1,))],
        [Buffer(bytes(4), poison=(2,))],
    ),
    poison(
        "load-outside-lifetime",
        "i8 (i1 %c)",
        "%p = alloca i8; call void @llvm.lifetime.start.p0(ptr %p); store i8 1, ptr %p;"
        "br i1 %c, label %a, label %b; a:; call void @llvm.lifetime.end.p0(ptr %p); br label %b;"
        "b:; %r = load i8, ptr %p",
        [1],
        [0],
    ),
    poison(
        "lifetime-started-twice",
        "i8 (i1 %c)",
        "%p = alloca i8; call void @llvm.lifetime.start.p0(i64 1, ptr %p); store i8 1, ptr %p;"
        "br i1 %c, label %a, label %b; a:; call void @llvm.lifetime.start.p0(i64 1, ptr %p);"
        "br label %b; b:; %r = load i8, ptr %p",
        [1],
        [0],
        version=19,
    ),
    poison(
        "inbounds-zero-stride",
        "ptr (ptr %p, i64 %i)",
        "%q = getelementptr i8, ptr %p, i64 9; %r = getelementptr inbounds {}, ptr %q, i64 %i",
        [_WORD, 1],
        [_WORD, 0],
    ),
    poison(
        "inbounds-null",
        "ptr (i64 %i)",
        "%r = getelementptr inbounds i8, ptr null, i64 %i",
        [1],
        [0],
    ),
    poison("range", "i8 (i8 range(i8 1, 4) %x)", "ret i8 %x", [4], [3]),
    poison(
        "range-of-result",
        "i8 (i8 %x)",
        "%r = call range(i8 -2, 2) i8 @llvm.umax.i8(i8 %x, i8 0)",
        [2],
        [254],
    ),
    poison("nonnull", "ptr (ptr nonnull %p)", "ret ptr %p", [0], [_WORD]),
    poison(
        "align",
        "ptr (ptr %q, ptr align 4 %p)",
        "ret ptr %p",
        [_WORD, Reference(0, 2)],
        [_WORD, Reference(0, 4)],
    ),
    poison("nofpclass", "half (half nofpclass(nzero) %x)", "ret half %x", [0x8000], [0]),
    _loaded("range", "i8", "i8 0, i8 2", Buffer(b"\2"), Buffer(b"\1")),
    _loaded("nonnull", "ptr", "", Buffer(bytes(8)), Buffer(b"\1" * 8)),
    _loaded("align", "ptr", "i64 2", Buffer(b"\1" * 8), Buffer(b"\2" * 8)),
)
