"""Faults in emitted code: LLVM's objects for ppc64le, with some instructions rewritten."""

import struct
from functools import cache

import pytest
from msgspec.structs import replace

from llconform.adapters.adapter import Adapter, Unsupported, answers
from llconform.adapters.launch import launch
from llconform.adapters.llvm.installs import installed
from llconform.cases.codegen import COMPILE, VOCABULARY
from llconform.cases.codegen.targets import TARGETS
from llconform.cases.outcomes import NoAnswer
from llconform.suites.codegen.checks import judgement
from llconform.suites.codegen.running.tools import missing_tools

NOP = 0x60000000


@cache
def driver():
    if not installed() or missing_tools(TARGETS["ppc64le"]):
        pytest.skip("live test: needs LLVM, lld and qemu-user")
    return launch(max(installed(), key=lambda each: each.version).spec, ["codegen"])


@cache
def sound_answer(case):
    return driver().ask_one(COMPILE, case)


def text_sections(elf):
    (table,), (size, count) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<HH", elf, 58)
    for number in range(count):
        flags, offset, length = struct.unpack_from("<8xQ8xQQ", elf, table + number * size)
        if flags & 4:
            yield offset, length


def fails(case, answer):
    found = judgement(case, answer)
    return bool(found.refusal or found.difference)


class Rewriting(Adapter):
    """It declines what LLVM itself gets wrong, so that only the planted fault can be caught."""

    features = tuple(f"codegen.{it}" for it in VOCABULARY.features if it not in [*TARGETS][1:])

    def __init__(self):
        self.llvm_version = driver().declaration.llvm_version

    def rewritten(self, word):
        return word

    @answers(COMPILE)
    def compile(self, case):
        sound = sound_answer(case)
        if isinstance(sound, NoAnswer) or not sound.object:
            raise Unsupported("LLVM fails")
        elf = bytearray(sound.object)
        for offset, length in text_sections(elf):
            words = struct.unpack_from(f"<{length // 4}I", elf, offset)
            struct.pack_into(f"<{len(words)}I", elf, offset, *map(self.rewritten, words))
        faulty = replace(sound, object=bytes(elf))
        if fails(case, faulty) and fails(case, sound):
            raise Unsupported("LLVM fails")
        return faulty


def fault(mask, pattern, change):
    """Each instruction whose bits under `mask` are `pattern` is changed."""

    class Faulty(Rewriting):
        def rewritten(self, word):
            return change(word) if word & mask == pattern else word

    return Faulty


def primary(opcode):
    return opcode << 26


def extended(opcode, number):
    """The mask and pattern of an X or XL form."""
    return 0xFC0007FE, primary(opcode) | number << 1


def vector(number, other):
    """An instruction of the VX form becomes another."""
    return fault(0xFC0007FF, primary(4) | number, lambda word: word & ~0x7FF | other)


def as_extended(number):
    return lambda word: word & ~0x7FE | number << 1


class FarBranchesWrap(Rewriting):
    """A forward `b` after a relaxed branch is cut to the 16 bits of a conditional branch."""

    @answers(COMPILE)
    def compile(self, case):
        self._previous = 0
        return super().compile(case)

    def rewritten(self, word):
        follows_a_condition, self._previous = self._previous >> 26 == 16, word
        is_far = word & 0xFE000003 == primary(18) and word & 0x1FF8000
        return word & ~0x1FF8000 if is_far and follows_a_condition else word


FAULTS = {
    "bdnz-becomes-bdz": fault(0xFEC00000, primary(16) | 16 << 21, lambda word: word | 2 << 21),
    "conditional-return-inverted": fault(
        0xFE8007FF, primary(19) | 4 << 21 | 16 << 1, lambda word: word ^ 8 << 21
    ),
    "hinted-branch-inverted": fault(0xFEC00003, primary(16) | 6 << 21, lambda word: word ^ 8 << 21),
    "far-branch-wraps": FarBranchesWrap,
    "unsigned-compare-is-signed": fault(*extended(31, 32), as_extended(0)),
    "cror-becomes-crxor": fault(*extended(19, 449), as_extended(193)),
    "isel-swaps-operands": fault(
        0xFC00003E,
        primary(31) | 15 << 1,
        lambda word: word & ~0x1FF800 | word >> 5 & 0xF800 | word << 5 & 0x1F0000,
    ),
    "extsw-becomes-extsh": fault(*extended(31, 986), as_extended(922)),
    "condition-fields-not-restored": fault(*extended(31, 144), lambda word: NOP),
    "stack-argument-misplaced": fault(
        0xFC1FFFFF, primary(62) | 1 << 16 | 104, lambda word: word - 8
    ),
    "vadduwm-becomes-vadduhm": vector(128, 64),
    "vaddubm-saturates": vector(0, 512),
    "vminsh-becomes-vminuh": vector(834, 578),
    "cnttzd-becomes-cntlzd": fault(*extended(31, 570), as_extended(58)),
    "xvrdpim-rounds-to-zero": fault(
        0xFC0007FC, primary(60) | 249 << 2, lambda word: word - (32 << 2)
    ),
}
