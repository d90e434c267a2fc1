"""The intrinsics of x86: poison, `undef` and other things that a processor does not show."""

import re

import pytest
from execution.snippets import outcome

from llconform.reference.ir.execution import RULES
from llconform.strategies.exec.x86 import type_of


def vector(word, lanes):
    """A constant. The last lane is repeated to fill it."""
    count, lane, lanes = getattr(type_of(word), "count", 0), type_of(word).scalar, lanes.split()
    filled = (f"{lane} {each}" for each in lanes + lanes[-1:] * (count - len(lanes)))
    return f"<{', '.join(filled)}>" if count else lanes[0]


def called(result, name, *operands):
    typed = [each.split(" ", 1) for each in operands]
    type, listed = (
        str(type_of(result)),
        ", ".join(f"{type_of(w)} {vector(w, it)}" for w, it in typed),
    )
    top = f"declare {type} @llvm.x86.{name}({', '.join(str(type_of(word)) for word, _ in typed)})"
    return outcome(type, f"%r = call {type} @llvm.x86.{name}({listed})", top)


P, ONE, TWO = "poison", 0x3F800000, 0x40000000


@pytest.mark.parametrize(
    ("call", "start"),
    [
        (
            ("16i8", "ssse3.pshuf.b.128", "16i8 5 6 poison", "16i8 17 -1 2 poison 0"),
            (6, 0, P, P, 5),
        ),
        (("16i8", "ssse3.pshuf.b.128", "16i8 0", "16i8 undef"), (0, 0)),
        (("8i32", "avx2.permd", "8i32 1 2", "8i32 undef 8"), ("unknown", 1)),
        (("2f64", "avx.vpermilvar.pd", "2f64 0.0 poison", "2i64 1 2"), (0, P)),
        (
            ("8i16", "sse41.packusdw", "4i32 -1 70000 undef poison", "4i32 7"),
            (0, 65535, "undef", P, 7),
        ),
        (("4i32", "sse2.pmadd.wd", "8i16 2 3 poison 1", "8i16 -1 5"), (13, P, 10)),
        (("4f32", "sse41.blendvps", "4f32 1.0", "4f32 poison", "4f32 0.0 -0.0"), (ONE, P)),
        (("4f32", "sse.min.ss", "4f32 2.0", "4f32 1.0 poison"), (ONE, TWO, TWO)),
        (("4f32", "sse.max.ps", "4f32 0.0", "4f32 -0.0"), (1 << 31,)),
        (
            (
                "4f32",
                "avx512.mask.add.ss.round",
                "4f32 poison 1.0",
                "4f32 1.0",
                "4f32 2.0",
                "i8 2",
                "i32 4",
            ),
            (TWO, ONE),
        ),
        (("2i64", "pclmulqdq", "2i64 poison 3", "2i64 -1 poison", "i8 1"), (1, 1)),
        (("2i64", "sse4a.extrqi", "2i64 4660 poison", "i8 8", "i8 4"), (0x23, P)),
        (("2i64", "sse4a.extrqi", "2i64 1", "i8 8", "i8 60"), ("undef", P)),
        (
            (
                "4i32",
                "avx512.pternlog.d.128",
                "4i32 12 poison 1",
                "4i32 10",
                "4i32 poison",
                "i32 60",
            ),
            (6, P),
        ),
        (("i32", "sse.cvtss2si", "4f32 2.5 poison"), 2),
        (("i32", "sse.cvttss2si", "4f32 4294967296.0"), 1 << 31),
        (("i32", "sse.movmsk.ps", "4f32 -1.0 1.0 -0.0"), 13),
        (("i32", "sse.movmsk.ps", "4f32 -1.0 poison"), P),
        (("i32", "tbm.bextri.u32", "i32 4660", "i32 2052"), 0x23),
        (("i32", "bmi.pdep.32", "i32 5", "i32 240"), 0x50),
        (("8f64", "avx512.add.pd.512", "8f64 1.0", "8f64 1.0", "i32 9"), "undecided"),
        (("1i64", "ssse3.pshuf.b", "1i64 1", "1i64 1"), "undecided"),
    ],
)
def test_values(call, start):
    result = called(*call)
    assert (result[: len(start)] if isinstance(start, tuple) else result) == start


def test_masked_accesses_touch_only_their_lanes():
    top = """
        @g = global [2 x i32] [i32 1, i32 2]
        declare <4 x i32> @llvm.x86.avx2.maskload.d(ptr, <4 x i32>)
        declare void @llvm.x86.avx2.maskstore.d(ptr, <4 x i32>, <4 x i32>)
    """
    body = f"""call void @llvm.x86.avx2.maskstore.d(ptr @g, <4 x i32> {vector("4i32", "1 -1 0")},
        <4 x i32> {vector("4i32", "9")});
        %r = call <4 x i32> @llvm.x86.avx2.maskload.d(ptr @g, <4 x i32> MASK)"""
    within, beyond = (body.replace("MASK", vector("4i32", it)) for it in ("-1 -2 1", "-1"))
    assert outcome("<4 x i32>", within, top) == (1, 9, 0, 0)
    assert outcome("<4 x i32>", beyond, top) == "undefined"


def test_generators_do_not_see_them():
    assert not [name for name in RULES if re.match(r"llvm\.(x86|matrix|convert)\.", name)]
