"""The targets that code is compiled for and run on. A target is one row of `TARGETS`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Final

from llconform.cases.case import EVERY_LLVM, OLDEST_LLVM
from llconform.cases.errors import UsageError
from llconform.reference.ir.model.calling_conventions import CALLING_CONVENTIONS

_NEVER: Final = EVERY_LLVM.stop


@dataclass(frozen=True)
class Cpu:
    #: As in `llc -mcpu`.
    name: str
    #: As in `qemu -cpu`. Empty for the target's `newest_model`.
    model: str = ""
    #: As in `llc -mattr`, for a target whose CPUs do not say it all.
    attributes: str = ""
    since: int = OLDEST_LLVM
    #: If set, a host of this architecture with these flags in `/proc/cpuinfo` runs it natively.
    host_flags: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Target:
    name: str
    #: Targets that share a back end share its bugs.
    back_end: str
    triple: str
    #: The first release for which the triple gives code that can be linked and run.
    since: int = OLDEST_LLVM
    #: Matches the first part of every triple of this architecture.
    architecture: str
    #: What decides sizes and alignments. `{i128}` is there from `aligns_i128_since` on.
    layout: str
    aligns_i128_since: int = OLDEST_LLVM
    cpus: Sequence[Cpu]
    #: Further attributes, one of which is added to the CPU's.
    variants: Sequence[str] = ("",)
    #: The float types that the back end has only from some release on.
    floats_since: Mapping[str, int] = field(default_factory=dict)
    #: The calling conventions that it has, of those that no target owns.
    conventions: Sequence[str] = ("ccc", "fastcc", "coldcc")

    emulator: str
    newest_model: str
    #: Matches the mnemonics of branches, calls and returns.
    branches: str
    #: The mnemonic of an unconditional branch.
    jump: str
    #: How many bytes its short branches reach.
    reaches: Sequence[int]

    @property
    def llvm_versions(self) -> range:
        return range(self.since, _NEVER)

    @property
    def byte_order(self) -> str:
        return "big" if self.layout.startswith("E") else "little"

    def data_layout(self, version: int) -> str:
        return self.layout.format(i128="-i128:128" * (version >= self.aligns_i128_since))

    def lacking_floats(self, version: int) -> set[str]:
        return {name for name, since in self.floats_since.items() if version < since}

    @cached_property
    def convention_numbers(self) -> list[int]:
        return [CALLING_CONVENTIONS[each].number for each in self.conventions]

    def cpu(self, name: str) -> Cpu | None:
        return next((each for each in self.cpus if each.name == name), None)

    def owns(self, triple: str) -> bool:
        return re.fullmatch(self.architecture, triple.partition("-")[0]) is not None


_PPC64LE: Final = Target(
    name="ppc64le",
    back_end="powerpc",
    triple="powerpc64le-unknown-linux-gnu",
    architecture="(powerpc|ppc)64le",
    layout="e-m:e-i64:64{i128}-n32:64-S128-v256:256:256-v512:512:512",
    aligns_i128_since=20,
    cpus=(Cpu("pwr8", "power8"), Cpu("pwr9", "power9"), Cpu("pwr10")),
    variants=("", "", "", "+crbits", "-crbits", "-isel", "-crbits,-isel"),
    floats_since={"bfloat": _NEVER, "x86_fp80": _NEVER},
    emulator="qemu-ppc64le",
    newest_model="power10",
    branches=r"b(?!cd|perm|r[dhw]).*",
    jump="b",
    reaches=(1 << 15,),
)
_ROWS: Final = (
    _PPC64LE,
    replace(
        _PPC64LE,
        name="ppc64",
        # With musl it has the ELFv2 ABI from LLVM 16 on, and lld links no other.
        triple="powerpc64-unknown-linux-musl",
        since=16,
        architecture="(powerpc|ppc)64",
        layout="E" + _PPC64LE.layout[1:],
        cpus=(*_PPC64LE.cpus, Cpu("pwr7", "power7"), Cpu("ppc64", "970")),
        emulator="qemu-ppc64",
    ),
    replace(
        _PPC64LE,
        name="ppc32",
        triple="powerpc-unknown-linux-gnu",
        architecture="powerpc|ppc|ppc32",
        layout="E-m:e-p:32:32-i64:64-n32",
        cpus=(Cpu("ppc", "750"), Cpu("e500mc", "e500mc"), Cpu("750", "750")),
        emulator="qemu-ppc",
        newest_model="7450",
    ),
    Target(
        name="x86-64",
        back_end="x86",
        triple="x86_64-unknown-linux-gnu",
        architecture="x86_64|amd64",
        layout="e-m:e-i64:64{i128}-f80:128-n8:16:32:64-S128",
        aligns_i128_since=18,
        cpus=(
            Cpu("x86-64", host_flags=""),
            Cpu("x86-64-v2", host_flags="cx16 lahf_lm popcnt sse4_2 ssse3"),
            Cpu("x86-64-v3", host_flags="abm avx2 bmi1 bmi2 cx16 f16c fma movbe popcnt"),
        ),
        floats_since={"bfloat": 17, "ppc_fp128": _NEVER},
        emulator="qemu-x86_64",
        newest_model="max",
        branches=r"j.*|call.*|ret.*",
        jump="jmp",
        reaches=(1 << 7,),
    ),
    Target(
        name="aarch64",
        back_end="aarch64",
        triple="aarch64-unknown-linux-gnu",
        architecture="aarch64|arm64",
        layout="e-m:e-i8:8:32-i16:16:32-i64:64{i128}-n32:64-S128",
        cpus=(Cpu("generic", "cortex-a57", host_flags=""), Cpu("neoverse-n1", "neoverse-n1")),
        floats_since={"bfloat": 19, "ppc_fp128": _NEVER, "x86_fp80": _NEVER},
        conventions=("ccc", "fastcc"),
        emulator="qemu-aarch64",
        newest_model="max",
        branches=r"b|b\..*|bl|br|blr|[ct]bn?z|ret",
        jump="b",
        reaches=(1 << 15, 1 << 15, 1 << 15, 1 << 20),
    ),
    Target(
        name="rv64",
        back_end="riscv",
        triple="riscv64-unknown-linux-gnu",
        architecture="riscv64",
        layout="e-m:e-p:64:64-i64:64{i128}-n32:64-S128",
        cpus=(
            Cpu("generic-rv64", attributes="+m,+a,+f,+d,+c"),
            Cpu("rocket-rv64", attributes="+m,+a,+f,+d,+zba,+zbb,+zbs", since=14),
        ),
        floats_since={"bfloat": 18, "ppc_fp128": _NEVER, "x86_fp80": _NEVER},
        conventions=("ccc", "fastcc"),
        emulator="qemu-riscv64",
        newest_model="rv64",
        branches=r"b(eq|ne|lt|ge|gt|le)[uz]?|j|jr|jalr?|ret",
        jump="j",
        reaches=(1 << 12, 1 << 12, 1 << 12, 1 << 20),
    ),
)
TARGETS: Final = {row.name: row for row in _ROWS}


def target_of(triple: str) -> Target | None:
    """The row of the triple's architecture."""
    return next((row for row in _ROWS if row.owns(triple)), None)


def chosen_cpus(target: Target, names: Sequence[str], version: int) -> list[Cpu]:
    """Those of `--cpu`, or else the row's. A name that no row has may be any target's."""
    if not names:
        return [each for each in target.cpus if each.since <= version]
    listed = filter(None, map(target.cpu, names))
    others = (name for name in names if not any(row.cpu(name) for row in _ROWS))
    return [*listed, *(Cpu(name, attributes=target.cpus[0].attributes) for name in others)]


def chosen_targets(triples: Sequence[str], cpus: Sequence[str]) -> list[Target]:
    """The rows that `--triple` and `--cpu` leave. Raises `UsageError`."""
    for triple in triples:
        if not target_of(triple):
            known = ", ".join(row.triple for row in _ROWS)
            raise UsageError(f"--triple {triple}: no such architecture; choose from {known}")
    rows = [row for row in _ROWS if not triples or any(map(row.owns, triples))]
    for name in cpus:
        if any(row.cpu(name) for row in rows):
            continue
        if owners := [row.name for row in _ROWS if row.cpu(name)]:
            raise UsageError(f"--cpu {name} is of {', '.join(owners)}, which --triple leaves out")
        if not triples:
            raise UsageError(f"--cpu {name} is in no target's row: give its --triple as well")
    return [row for row in rows if chosen_cpus(row, cpus, OLDEST_LLVM)]
