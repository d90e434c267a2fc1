"""The intrinsics of x86: known values, poison and `undef`, and agreement with the processor."""

import random
import re
import subprocess
from pathlib import Path

import pytest
from execution.snippets import outcome

from llconform.reference.ir.execution import RULES, Unknown, run
from llconform.reference.ir.execution.bit_strings import regrouped
from llconform.reference.ir.execution.values import known_and_mask, scalars
from llconform.reference.ir.reader import read_module

#: A CPU flag, a signature and names. `16i8` is `<16 x i8>`; a list of numbers is an immediate.
SIGNATURES = """
sse2 8i16 8i16,8i16 sse2.pavg.w sse2.pmulh.w sse2.pmulhu.w sse2.psll.w sse2.psra.w
sse2 2i64 2i64,i32 sse2.psrli.q
sse2 4i32 8i16,8i16 sse2.pmadd.wd
sse2 2i64 16i8,16i8 sse2.psad.bw
sse2 2i64 4i32,4i32 sse2.pmulu.dq
sse2 8i16 4i32,4i32 sse2.packssdw.128
sse2 4f32 4f32,4f32 sse.min.ss sse.max.ps sse.sub.ss
sse2 i32 4f32,4f32 sse.comieq.ss sse.comineq.ss sse.comilt.ss sse.ucomile.ss sse.ucomigt.ss
sse2 i32 2f64,2f64 sse2.comige.sd
sse2 i32 4f32 sse.cvtss2si sse.cvttss2si sse.movmsk.ps
sse2 i64 2f64 sse2.cvtsd2si64
sse2 4i32 2f64 sse2.cvtpd2dq sse2.cvttpd2dq
sse2 4f32 2f64 sse2.cvtpd2ps
sse2 4f32 4f32,2f64 sse2.cvtsd2ss
sse2 {i8,i32} i8,i32,i32 addcarry.32 subborrow.32
sse2 {i8,i64} i8,i64,i64 addcarry.64
avx 2i64 4i32,4i32 sse41.pmuldq
avx 16i8 16i8,16i8 ssse3.pshuf.b.128 ssse3.psign.b.128
avx 4f32 4f32,4f32,i8=0/29/176/228 sse41.insertps
avx 2f64 2f64,2f64,i32=1/2 sse41.round.sd
avx 8f32 8f32,i32=0/1/2/3/7/9 avx.round.ps.256
avx 8f32 8f32,8f32,i8=0/1/2/3/4/5/6/7/8/9/10/11/12/13/14/15/17 avx.cmp.ps.256
avx 2f64 2f64,2f64,i8=5 sse2.cmp.sd
avx 8f32 8f32,8f32 avx.addsub.ps.256 avx.hsub.ps.256
avx 4f64 4f64,4f64 avx.hadd.pd.256 avx.min.pd.256
avx 4f64 4f64,4f64,4f64 avx.blendv.pd.256
avx 4f64 4f64,4i64 avx.vpermilvar.pd.256
avx 8f32 8f32,8i32 avx.vpermilvar.ps.256
avx 8i32 8f32 avx.cvt.ps2dq.256 avx.cvtt.ps2dq.256
avx 4f32 4f64 avx.cvt.pd2.ps.256
avx i32 2i64,2i64 sse41.ptestz sse41.ptestc sse41.ptestnzc
avx2 32i8 16i16,16i16 avx2.packsswb avx2.packuswb
avx2 16i16 8i32,8i32 avx2.packusdw
avx2 32i8 32i8,32i8 avx2.pshuf.b avx2.pavg.b
avx2 16i16 32i8,32i8 avx2.pmadd.ub.sw
avx2 16i16 16i16,16i16 avx2.pmul.hr.sw avx2.phadd.sw avx2.phsub.sw avx2.phsub.w
avx2 8i32 8i32,8i32 avx2.permd avx2.phadd.d avx2.psrav.d.256 avx2.psllv.d.256
avx2 16i8 16i8,16i8,16i8 sse41.pblendvb
avx2 i32 32i8 avx2.pmovmskb
pclmulqdq 2i64 2i64,2i64,i8=0/1/16 pclmulqdq
bmi2 i32 i32,i32 bmi.bextr.32 bmi.bzhi.32 bmi.pdep.32
bmi2 i64 i64,i64 bmi.bextr.64 bmi.pext.64
sse4a 2i64 2i64,16i8 sse4a.extrq
sse4a 2i64 2i64,i8=0/13,i8=0/7 sse4a.extrqi
sse4a 2i64 2i64,2i64 sse4a.insertq
sse4a 2i64 2i64,2i64,i8=77,i8=9 sse4a.insertqi
avx512vl 4i32 4i32,4i32,4i32,i32=0/12/150/202/255 avx512.pternlog.d.128
avx512vl 4i64 4i64,4i64,4i64 avx512.vpermi2var.q.256
avx512bw 32i16 32i16,32i16 avx512.permvar.hi.512
avx512bw 16i32 32i16,32i16 avx512.pmaddw.d.512
avx512f 8f64 8f64,8f64,i32=4/8 avx512.div.pd.512 avx512.max.pd.512
avx512f 4f32 4f32,4f32,4f32,i8,i32=4 avx512.mask.mul.ss.round avx512.mask.min.ss.round
avx512f i8 2f64,2f64,i32=2/12,i8,i32=4 avx512.mask.cmp.sd
avx512f i32 4f32,4f32,i32=0/4/9/30,i32=4 avx512.vcomi.ss
avx512f i32 4f32,i32=4/9/10/11 avx512.vcvtss2usi32 avx512.vcvtss2si32
avx512f i64 2f64,i32=4/8 avx512.cvttsd2usi64
"""
FLOATS = {
    32: [0x3F000000, 0x3FC00000, 0x40200000, 0x4F000000, 0x4F800000, 0x7F800000, 0x7FC00000],
    64: [each << 48 for each in (0x3FE0, 0x3FF8, 0x4004, 0x41E0, 0x43E0, 0x43F0, 0x7FF0, 0x7FF8)],
}
INPUTS = 24


def shape(word):
    """The lanes (0 for a scalar), whether they are floats, and their bits."""
    count, kind, bits = re.match(r"(\d*)([if])(\d+)", word).groups()
    return int(count or 0), kind == "f", int(bits)


def spelled(word):
    if word.startswith("{"):
        return word
    count, is_float, bits = shape(word)
    lane = {32: "float", 64: "double"}[bits] if is_float else f"i{bits}"
    return f"<{count} x {lane}>" if count else lane


def some_lane(rng, is_float, bits):
    top = 1 << (bits - 1)
    edges = FLOATS[bits] if is_float else [top - 1, rng.randrange(70), rng.getrandbits(13) % top]
    lane = rng.choice([0, 1, *edges]) ^ rng.choice((0, 0, top))
    return lane if rng.random() < 0.7 else rng.getrandbits(bits)


def some_value(rng, word):
    count, is_float, bits = shape(word)
    lanes = [some_lane(rng, is_float, bits) for _ in range(count or 1)]
    if rng.random() < 0.2:
        lanes = [rng.randrange(20), *[0] * (count - 1)]
    return tuple(lanes) if count else lanes[0]


def calls(flags):
    """The name, result, parameters and immediates of each call that the CPU can make."""
    for line in SIGNATURES.strip().splitlines():
        flag, result, parameters, *names = line.split()
        words = [each.partition("=") for each in parameters.split(",")]
        for turn in range(max(each[2].count("/") for each in words) + 1) if flag in flags else ():
            fixed = [values.split("/")[turn % (values.count("/") + 1)] for _, _, values in words]
            yield from ((name, result, [each[0] for each in words], fixed) for name in names)


def definition(number, name, result, parameters, fixed):
    """`@fN` makes the call. `@runN` makes it on each 256 bytes of `@inN`, and writes the result."""
    typed = [f"{spelled(word)} {fixed[at] or f'%a{at}'}" for at, word in enumerate(parameters)]
    free = [at for at, each in enumerate(fixed) if not each]
    loads = "".join(
        f"%p{at} = getelementptr i8, i8* %in, i32 {64 * at}\n"
        f"%q{at} = bitcast i8* %p{at} to {spelled(parameters[at])}*\n"
        f"%a{at} = load {spelled(parameters[at])}, {spelled(parameters[at])}* %q{at}, align 1\n"
        for at in free
    )
    type, arguments = spelled(result), ", ".join(typed[at] for at in free)
    call = f"%r = call {type} @llvm.x86.{name}({', '.join(typed)})"
    return (
        f"define {type} @f{number}({arguments}) {{\n{call}\nret {type} %r\n}}\n",
        f"define void @run{number}(i8* %in, i8* %out) {{\n{loads}{call}\n"
        f"%to = bitcast i8* %out to {type}*\nstore {type} %r, {type}* %to, align 1\nret void\n}}\n",
    )


MAIN = """
declare i64 @read(i32, i8*, i64)
declare i64 @write(i32, i8*, i64)
define i32 @main() {
  %in = alloca i8, i32 256
  %out = alloca i8, i32 64
  br label %next
next:
  %count = call i64 @read(i32 0, i8* %in, i64 256)
  %more = icmp eq i64 %count, 256
  br i1 %more, label %run, label %done
run:
  %last = getelementptr i8, i8* %in, i32 255
  %number = load i8, i8* %last
  %index = zext i8 %number to i32
  %place = getelementptr [N x F], [N x F]* @table, i32 0, i32 %index
  %function = load F, F* %place
  call void %function(i8* %in, i8* %out)
  call i64 @write(i32 1, i8* %out, i64 64)
  br label %next
done:
  ret i32 0
}
"""


def record(number, parameters, values):
    """The 256 bytes that `@main` reads for one call."""
    data = bytearray(255)
    for at, value in values.items():
        lanes = regrouped(list(scalars(value)), shape(parameters[at])[2], 8)
        data[64 * at : 64 * at + len(lanes)] = lanes
    return bytes([*data, number])


def test_the_processor_agrees(newest_llvm, tmp_path):
    info = Path("/proc/cpuinfo")
    found = list(calls(info.read_text().split() if info.exists() else ()))
    lli = newest_llvm.tool("lli")
    if not found or not lli.exists():
        pytest.skip("needs an x86 processor, Linux and lli")
    declarations = "".join(
        {
            f"declare {spelled(result)} @llvm.x86.{name}({', '.join(map(spelled, words))})\n": None
            for name, result, words, _ in found
        }
    )
    models, natives = zip(*(definition(at, *each) for at, each in enumerate(found)), strict=True)
    table = ", ".join(f"F @run{at}" for at in range(len(found)))
    main = f"@table = constant [N x F] [{table}]{MAIN}".replace("N", str(len(found)))
    (tmp_path / "native.ll").write_text(
        declarations + "".join(natives) + main.replace("F", "void (i8*, i8*)*")
    )
    rng = random.Random(1)
    cases = [
        (number, {at: some_value(rng, word) for at, word in enumerate(words) if not fixed[at]})
        for number, (_, _, words, fixed) in enumerate(found)
        for _ in range(INPUTS)
    ]
    (tmp_path / "input").write_bytes(b"".join(record(n, found[n][2], it) for n, it in cases))
    with (tmp_path / "input").open() as given:
        command = [lli, "--jit-kind=mcjit", "-mcpu=native", tmp_path / "native.ll"]
        output = subprocess.run(command, stdin=given, stdout=subprocess.PIPE, check=True).stdout

    module, wrong = read_module(declarations + "".join(models)), {}
    assert len(output) == 64 * len(cases)
    for at, (number, values) in enumerate(cases):
        name, result, _, fixed = found[number]
        lanes = list(scalars(run(module, f"f{number}", list(values.values())).returned.result))
        # The carry comes first in a struct, and is followed by padding.
        bits = shape(result.split(",")[-1])[2]
        native = regrouped(list(output[64 * at : 64 * at + 64]), 8, bits)
        native[0] &= 0xFF if result.startswith("{") else -1
        for lane, seen in zip(lanes[:1] if "sse4a" in name else lanes, native, strict=False):
            known, mask = known_and_mask(lane)
            may_be_open = "sse4a" in name or (known and "f" in result)
            if seen & ~mask != known or (isinstance(lane, Unknown) and not may_be_open):
                wrong[name] = (fixed, values, lanes, native[: len(lanes)])
    assert not wrong


def vector(word, lanes):
    """A constant. The last lane is repeated to fill it."""
    count, is_float, bits = shape(word)
    lanes = lanes.split()
    lane = spelled(f"{'f' if is_float else 'i'}{bits}")
    filled = (f"{lane} {each}" for each in lanes + lanes[-1:] * (count - len(lanes)))
    return f"<{', '.join(filled)}>" if count else lanes[0]


def called(result, name, *operands):
    typed = [each.split(" ", 1) for each in operands]
    type, listed = spelled(result), ", ".join(f"{spelled(w)} {vector(w, it)}" for w, it in typed)
    top = f"declare {type} @llvm.x86.{name}({', '.join(spelled(word) for word, _ in typed)})"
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
