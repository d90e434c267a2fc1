"""A user's file, as text or bitcode, read into a module."""

import re
import subprocess
from dataclasses import dataclass, replace
from typing import Final, Self

from llconform.cases.errors import CannotTest
from llconform.cases.ir_text.tokens import sites, substitute
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.model import Module
from llconform.reference.ir.model.types import LAST_TYPED_POINTER_VERSION
from llconform.reference.ir.printer.names import quoted
from llconform.reference.ir.reader.limits import MAX_SOURCE_BYTES
from llconform.reference.ir.verifier.stripping import strip_debug_info

#: Plain bitcode, and that in the wrapper of Apple's targets.
_BITCODE: Final = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_UTF_16: Final = (b"\xff\xfe", b"\xfe\xff")
_DISASSEMBLY_SECONDS: Final = 120


class Unreadable(Exception):
    """The file is no module that can be judged. Its text says why."""


@dataclass(frozen=True)
class Source:
    """A module's text, and the version of LLVM whose syntax it is in."""

    name: str
    text: str
    version: int

    def read(self) -> Module:
        """A new module, without debug info, which has no bearing on what it does."""
        checked = check_text(self.text, self.version)
        if checked.module is None:
            place = checked.location
            where = f"{self.name}:{place.line}:{place.column}" if place else self.name
            raise Unreadable(
                f"{where}: {checked.verdict} as LLVM {self.version} IR: {checked.message}"
            )
        strip_debug_info(checked.module, self.version)
        return checked.module

    def with_target(self, key: str, value: str) -> Self:
        """With this `triple` or `datalayout`. Every line keeps its number."""
        text = substitute(rf'\btarget\s+{key}\s*=\s*"[^"]*"', "", self.text)
        return replace(self, text=f"target {key} = {quoted(value)} {text}")


def read_source(path: str, version: int, llvm: str = "") -> Source:
    """`llvm` names the install that reads bitcode, as in `llvm:22`. By default, any that can."""
    with open(path, "rb") as stream:
        data = stream.read(MAX_SOURCE_BYTES + 1)
    if len(data) > MAX_SOURCE_BYTES:
        raise Unreadable(f"{path}: it has more than {MAX_SOURCE_BYTES} bytes")
    if data.startswith(_BITCODE):
        data = _disassembled(path, data, llvm, version)
    if data.startswith(_UTF_16):
        raise Unreadable(f"{path}: it is in UTF-16, which LLVM does not read; save it as UTF-8")
    text = data.decode("utf-8-sig", "surrogateescape")
    # LLVM 14 reads opaque pointers on request, and then as the next version does.
    if version == LAST_TYPED_POINTER_VERSION and any(sites(r"\bptr\b", text)):
        version += 1
    return Source(path, text, version)


def _disassembled(path: str, bitcode: bytes, llvm: str, version: int) -> bytes:
    from llconform.adapters.llvm.installs import find_llvm  # Most runs do without it.

    try:
        try:
            install = find_llvm(llvm or str(version))
        except CannotTest:
            install = find_llvm("")
        tool = install.tool("llvm-dis")
        done = subprocess.run(
            [tool], input=bitcode, capture_output=True, timeout=_DISASSEMBLY_SECONDS
        )
    except (CannotTest, OSError, subprocess.TimeoutExpired) as error:
        raise Unreadable(f"{path}: bitcode is read by LLVM's llvm-dis, but {error}") from error
    if done.returncode:
        problem = re.sub(r"\s+", " ", done.stderr.decode(errors="replace")).strip()
        raise Unreadable(f"{path}: LLVM {install.version} cannot read the bitcode: {problem}")
    return done.stdout
