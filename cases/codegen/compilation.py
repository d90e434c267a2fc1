"""Programs with the options to compile them under, and what comes out."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Self, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from llconform.cases.case import Case, effect_name
from llconform.cases.codegen.callers import with_callers
from llconform.cases.codegen.conditions import conditions_of
from llconform.cases.codegen.program import HUGE, Program
from llconform.cases.codegen.targets import Target, target_of
from llconform.cases.exec.features import PROGRAM_FEATURES
from llconform.cases.exec.values import input_comments
from llconform.reference.ir.printer import print_module

T = TypeVar("T")
#: A bundle that fails is split so many ways.
_PARTS = 5
_LARGE = 2000
#: What tells apart the bugs of one machine pass, or those with one complaint of the verifier.
_KINDS = frozenset(
    {"vector", "float", "exotic-float", "wide-integer", "atomic", "call", "external-call"}
    | {"cycle", "switch", "indirectbr", "callbr", "invoke", "padding", "coldcc"}
)


def in_parts(items: Sequence[T]) -> list[Sequence[T]]:
    """One item has no parts."""
    step = -(-len(items) // _PARTS)
    return (
        [items[start : start + step] for start in range(0, len(items), step)] if items[1:] else []
    )


class Compiled(Struct, frozen=True, omit_defaults=True, dict=True):
    """An object file, or why there is none."""

    #: A relocatable ELF file, in base64.
    object: bytes = b""
    #: The error with which the module was refused.
    error: str = ""
    #: What the machine verifier says, if it rejects the code.
    invalid: str = ""
    #: The pass that the verifier complained after, or else the last that `pass_limit` let run.
    last_pass: str = ""
    #: The layout that the code was made for, if not the module's own.
    data_layout: str = ""
    #: How often each occurs in the object's code.
    mnemonics: dict[str, int] = {}


class Compilation(Case, frozen=True, kw_only=True):
    """What is to be compiled is the request's `ir`: all the programs, and a caller for each."""

    programs: Annotated[tuple[Program, ...], Meta(min_length=1)]
    triple: str
    #: As in `llc -mcpu`. Empty for the triple's default.
    cpu: str = ""
    #: As in `llc -mattr`.
    attributes: str = ""
    #: As in `llc -O`.
    level: Annotated[int, Meta(ge=0, le=3)] = 2
    #: Whether to check the machine code after each pass, if the implementation can.
    verifies: bool = False
    #: As in `llc -opt-bisect-limit`. An implementation that cannot skip passes ignores it.
    pass_limit: int | None = None

    @cached_property
    def target(self) -> Target:
        if not (target := target_of(self.triple)):
            raise ValueError(f"no target has the triple {self.triple}")
        return target

    @property
    def is_bundle(self) -> bool:
        return len(self.programs) > 1

    @property
    def origin(self) -> str:
        return "" if self.is_bundle else self.programs[0].origin

    def parts(self) -> list[Self]:
        """Those that have failed before are set apart, as the rest then mostly passes as one."""
        if not self.is_bundle:
            self.programs[0].suspect()
            return []
        groups: list[Sequence[Program]] = [[each] for each in self.programs if each.is_suspect]
        if not groups:
            groups = in_parts(self.programs)
        elif rest := [each for each in self.programs if not each.is_suspect]:
            groups.append(rest)
        return [replace(self, programs=tuple(each)) for each in groups]

    def command(self) -> str:
        options = [f"-mtriple={self.triple}", f"-O{self.level}"]
        options += [f"-mcpu={self.cpu}"] * bool(self.cpu)
        options += [f"-mattr={self.attributes}"] * bool(self.attributes)
        options += ["-verify-machineinstrs"] * self.verifies
        options += [f"-opt-bisect-limit={self.pass_limit}"] * (self.pass_limit is not None)
        return shlex.join(["llc", *options, "-filetype=obj", "case.ll"])

    def ir(self) -> str:
        return self._heading() + _module_text(self.programs)

    def show(self) -> str:
        return self.ir() if self.is_bundle else self._heading() + self.programs[0].text

    def _heading(self) -> str:
        lines = [*self.command().splitlines(), *(f"from {it}" for it in self.origin.splitlines())]
        inputs = () if self.is_bundle else self.programs[0].inputs
        return "".join(f"; {line}\n" for line in lines) + input_comments(inputs)

    def size(self) -> int:
        return sum(each.size() for each in self.programs)

    def is_demanding(self) -> bool:
        return not self.is_bundle and self.size() > _LARGE

    def subject(self) -> str:
        return self.target.back_end

    def features(self) -> frozenset[str]:
        """Neither the CPU nor the level is one, so that one bug has one signature."""
        found = frozenset().union(*(each.features() for each in self.programs))
        return found.intersection([*PROGRAM_FEATURES, HUGE]) if self.is_bundle else found

    def conditions(self) -> frozenset[str]:
        target = self.target
        options = (f"target:{target.name}", f"{target.byte_order}-endian", *self._options())
        return frozenset(options).union(*(conditions_of(it.shared_module) for it in self.programs))

    def _options(self) -> tuple[str, str]:
        return f"cpu:{self.cpu or 'default'}", f"level:O{self.level}"

    def pattern(self) -> frozenset[str]:
        return self.features() & _KINDS

    def census(self) -> Iterable[str]:
        return {*self._options(), *(name for each in self.programs for name in each.features())}

    def effects(self, answer: object) -> Iterable[str]:
        for mnemonic in answer.mnemonics if isinstance(answer, Compiled) else ():
            if len(mnemonic) < 16 and re.fullmatch(self.target.branches, mnemonic):
                yield effect_name(f"{self.target.name} branches", mnemonic)

    def llvm_versions(self) -> range:
        return self.programs[0].llvm_versions()

    def drawing(self) -> Mapping[str, Sequence[str]] | None:
        return None if self.is_bundle else self.programs[0].drawing()


@lru_cache(maxsize=128)
def _module_text(programs: tuple[Program, ...]) -> str:
    """The same programs are compiled under several options."""
    if len(programs) == 1 and not programs[0].inputs:
        return programs[0].text
    return print_module(with_callers(programs), programs[0].llvm_version)
