"""`undef`, `freeze`, and what else the Language Reference leaves to choice."""

from typing import Final

from llconform.reference.ir.execution import POISON, UNDEF, Buffer, Environment
from llconform.reference.ir.model.opcodes import FAST_MATH_FLAGS
from llconform.strategies.refinement_pairs.notation import Rule, replaces

_ONE, _NAN, _INFINITY = 0x3C00, 0x7E00, 0x7C00
_PLACED: Final = [Environment(seed=1)]
_ARMS: Final = "%f = freeze i1 poison; br i1 %f, label %a, label %b; a:; ret i8 1; b:; ret i8 2"
_ADDRESS: Final = "%a = ptrtoint ptr %p to i64; "


def _gained(flag: str) -> Rule:
    operand = {"nnan": _NAN, "ninf": _INFINITY, "nsz": 0}.get(flag, _ONE)
    plain, flagged = (f"%r = fmul {each} half %x, 3.0" for each in ("", flag))
    return replaces(
        f"gained-{flag}", "half (half %x)", plain, right=plain, wrong=flagged, on=[operand]
    )


RULES: Final = (
    replaces("undef", "i8 ()", "ret i8 undef", right="ret i8 7", wrong="ret i8 poison"),
    replaces(
        "undef-bits", "i32 ()", "%r = or i32 undef, 1", right="ret i32 77", wrong="ret i32 76"
    ),
    replaces(
        "undef-sum",
        "i32 (i32 %x)",
        "%r = add i32 undef, %x",
        right="ret i32 undef",
        wrong="ret i32 poison",
        on=[5],
    ),
    replaces(
        "undef-product", "i8 ()", "%r = mul i8 undef, 6", right="ret i8 2", wrong="ret i8 undef"
    ),
    replaces(
        "undef-used-twice",
        "i32 (i32 %x)",
        "%r = mul i32 %x, 2",
        right="ret i32 0",
        wrong="%r = add i32 %x, %x",
        on=[UNDEF],
    ),
    replaces(
        "undef-select",
        "i8 ()",
        "%r = select i1 undef, i8 1, i8 2",
        right="ret i8 2",
        wrong="ret i8 3",
    ),
    replaces(
        "undef-divisor",
        "i8 ()",
        "%d = select i1 undef, i8 16, i8 8; %r = udiv i8 32, %d",
        right="ret i8 4",
        wrong="ret i8 1",
    ),
    replaces(
        "undef-may-overflow",
        "i8 (i8 %x)",
        "%r = add i8 undef, %x",
        right="ret i8 0",
        wrong="%r = add nsw i8 undef, %x",
        on=[1],
    ),
    replaces(
        "uninitialised",
        "i8 ()",
        "%p = alloca i8; %r = load i8, ptr %p",
        right="ret i8 undef",
        wrong="ret i8 poison",
    ),
    replaces(
        "freeze",
        "i32 (i32 %x)",
        "%r = freeze i32 %x",
        right="ret i32 1234",
        wrong="ret i32 %x",
        on=[POISON],
    ),
    replaces(
        "freeze-undef",
        "i8 (i8 %x)",
        "%r = freeze i8 %x",
        right="ret i8 9",
        wrong="ret i8 %x",
        on=[UNDEF],
    ),
    replaces(
        "freeze-is-one-value",
        "i8 ()",
        "%f = freeze i8 poison; %r = sub i8 %f, %f",
        right="ret i8 0",
        wrong="ret i8 1",
    ),
    replaces(
        "freeze-in-target",
        "i8 ()",
        "ret i8 0",
        right="%f = freeze i8 poison; %r = and i8 %f, 0",
        wrong="%r = freeze i8 poison",
    ),
    replaces("frozen-branch", "i8 ()", _ARMS, right="ret i8 2", wrong="ret i8 3"),
    replaces(
        "nan-payload",
        "half (half %x)",
        "%r = fadd half %x, 1.0",
        right="ret half 0xHFE00",
        wrong="ret half 0xH7C00",
        on=[_NAN],
    ),
    replaces(
        "nan-passed-through",
        "half (half %x)",
        "ret half %x",
        right="%n = fneg half %x; %r = fneg half %n",
        wrong="%r = fmul half %x, 1.0",
        on=[_NAN],
    ),
    replaces(
        "signed-zero",
        "half (half %x)",
        "%r = fmul nsz half %x, 1.0",
        right="ret half -0.0",
        wrong="ret half 1.0",
        on=[0],
    ),
    replaces(
        "signed-zero-among-choices",
        "half (i1 %c)",
        "%r = select nsz i1 %c, half 0.0, half -1.0",
        right="%r = select i1 %c, half -0.0, half -1.0",
        wrong="%r = select i1 %c, half 1.0, half -1.0",
        on=[UNDEF],
    ),
    replaces(
        "bits-above-poison",
        "void (ptr %p)",
        "%v = load i12, ptr %p; store i12 %v, ptr %p",
        right="",
        wrong="store i32 poison, ptr %p",
        on=[Buffer(bytes(4), 4, poison=(0, 1))],
    ),
    replaces(
        "fmuladd",
        "half (half %x)",
        "%r = call half @llvm.fmuladd.f16(half %x, half %x, half -1.0)",
        right="%p = fmul half %x, %x; %r = fadd half %p, -1.0",
        wrong="ret half 0.0",
        on=[0x3C01],
    ),
    *map(_gained, FAST_MATH_FLAGS),
    replaces(
        "is-constant",
        "i8 (i8 %x)",
        "%c = call i1 @llvm.is.constant.i8(i8 %x); %r = select i1 %c, i8 1, i8 2",
        right="ret i8 2",
        wrong="ret i8 3",
        on=[0],
    ),
    replaces(
        "address-alignment",
        "i64 (ptr %p)",
        _ADDRESS + "%r = and i64 %a, 7",
        right="ret i64 4",
        wrong="ret i64 0",
        on=[Buffer(bytes(4), 4)],
        environments=_PLACED,
    ),
    replaces(
        "inttoptr",
        "i8 (ptr %p)",
        _ADDRESS + "%b = or i64 %a, 1; %q = inttoptr i64 %b to ptr; %r = load i8, ptr %q",
        right="ret i8 6",
        wrong="ret i8 5",
        on=[Buffer(b"\5\6")],
        environments=_PLACED,
    ),
    replaces(
        "non-integral",
        "ptr addrspace(1) ()",
        "ret ptr addrspace(1) null",
        right="ret ptr addrspace(1) null",
        wrong="%r = inttoptr i64 0 to ptr addrspace(1)",
        top='target datalayout = "ni:1"',
    ),
    replaces(
        "ptrmask",
        "ptr (ptr %p)",
        "%q = getelementptr i8, ptr %p, i64 7; %r = call ptr @llvm.ptrmask.p0.i64(ptr %q, i64 -4)",
        right="%r = getelementptr i8, ptr %p, i64 4",
        wrong="ret ptr %p",
        on=[Buffer(bytes(8))],
    ),
    replaces(
        "vscale",
        "i64 ()",
        "%p = getelementptr <vscale x 2 x i8>, ptr null, i64 1; %r = ptrtoint ptr %p to i64",
        right="%v = call i64 @llvm.vscale.i64(); %r = shl i64 %v, 1",
        wrong="ret i64 2",
        environments=[Environment(vscale=1), Environment(vscale=2)],
    ),
    replaces(
        "scalable-lanes",
        "i8 ()",
        "%v = call <vscale x 2 x i8> @llvm.stepvector.nxv2i8(); %p = alloca <vscale x 2 x i8>;"
        "store <vscale x 2 x i8> %v, ptr %p; %w = load <vscale x 2 x i8>, ptr %p;"
        "%r = call i8 @llvm.vector.reduce.add.nxv2i8(<vscale x 2 x i8> %w)",
        right="ret i8 6",
        wrong="ret i8 1",
        environments=[Environment(vscale=2)],
    ),
)
