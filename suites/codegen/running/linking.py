"""Linking an object file with the monitor, by lld."""

import struct
import subprocess
import tempfile
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final

from llconform.cases.errors import CannotTest
from llconform.suites.codegen.running.abis import Abi
from llconform.suites.codegen.running.elf import Elf
from llconform.suites.codegen.running.tools import linker

#: The addresses that `monitors.toml` has. The stack ends below the frame, and objects follow it.
MONITOR: Final = 0x1000_0000
COMMAND: Final = 0x2000_0000
STUB_SIZE: Final = 32
STACK_TOP: Final = COMMAND - 0x1000
OBJECTS: Final = COMMAND + 0x1_0000
ROOM: Final = 32 << 20
_SECONDS: Final = 120
_LINKERS_OWN: Final = frozenset({".TOC.", "_GLOBAL_OFFSET_TABLE_"})

#: Executables by object and script, the latest used last. Starting lld is most of the cost of a
#: small case, and reduction often comes back to the same code.
_recent: Final[dict[tuple[bytes, str], bytes]] = {}
_MOST_KEPT: Final = 128
_LARGEST_KEPT: Final = 1 << 18

_SCRIPT: Final = """
PHDRS {{ text PT_LOAD FLAGS(5); data PT_LOAD FLAGS(6); scratch PT_LOAD FLAGS(6); }}
SECTIONS {{
  .text {monitor:#x} : {{ _start = .; {runtime} *(.text .text.*) }} :text
  .rodata : {{ *(.rodata .rodata.* .srodata .srodata.* .gcc_except_table*) }}
  . = ALIGN(0x10000);
  .got : {{ *(.got) }} :data
  .toc : {{ *(.toc) }}
  .branch_lt : {{ *(.branch_lt) }}
  .data : {{
    QUAD(0) *(.data .data.* .ldata* .sdata* .bss .bss.* .lbss* .sbss* COMMON) {declared}
  }} :data
  .scratch {scratch:#x} (NOLOAD) : {{ . += {size:#x}; }} :scratch
  /DISCARD/ : {{ *(.eh_frame .note.*) }}
}}
"""


class DoesNotLink(Exception):
    """With the linker's message."""


@dataclass(frozen=True)
class Executable:
    path: Path
    elf: Elf
    #: The function that each stub stands for, by its address.
    stubs: Mapping[int, str]


@cache
def monitor_code(name: str) -> bytes:
    """For a big-endian target, if it has both orders."""
    monitors = tomllib.loads(Path(__file__).with_name("monitors.toml").read_text())
    return bytes.fromhex(monitors[name]["code"])


def _words(code: bytes, abi: Abi) -> str:
    """Commands of a linker script, which writes them in the target's order."""
    order = ">" if abi.monitor.startswith("ppc") else "<"
    padded = code.ljust(-(-len(code) // STUB_SIZE) * STUB_SIZE, b"\0")
    return " ".join(f"LONG({word})" for (word,) in struct.iter_unpack(f"{order}I", padded))


def link(
    object: bytes,
    abi: Abi,
    functions: Collection[str],
    variables: Mapping[str, tuple[int, int]],
    folder: Path,
) -> Executable:
    """`functions` get a stub each, and `variables` zeros of a size and an alignment.

    Their names must need no escape between quotes. Raises `DoesNotLink`.
    """
    code, names = monitor_code(abi.monitor), [it for it in functions if it not in _LINKERS_OWN]
    stub = _words(code[:STUB_SIZE], abi)
    script = _SCRIPT.format(
        monitor=MONITOR,
        runtime=_words(code, abi) + "".join(f'\n"{name}" = .; {stub}' for name in names),
        declared="".join(
            f'\n. = ALIGN({align}); "{name}" = .; . += {size};'
            for name, (size, align) in variables.items()
        ),
        scratch=COMMAND - ROOM,
        size=2 * ROOM,
    )
    linked = _recent.pop((object, script), None) or _linked(object, script)
    if len(object) + len(linked) < _LARGEST_KEPT:
        _recent[object, script] = linked
        if len(_recent) > _MOST_KEPT:
            del _recent[next(iter(_recent))]
    path, elf = folder / "case", Elf(linked)
    path.write_bytes(linked)
    path.chmod(0o700)
    return Executable(path, elf, {elf.defined[name]: name for name in names})


def _linked(object: bytes, script: str) -> bytes:
    options = ["--threads=1", "-static", "--no-dependent-libraries", "-T", "case.lds"]
    command = [str(linker()), *options, "case.o", "-o", "-"]
    with tempfile.TemporaryDirectory(prefix="llconform-") as folder:
        Path(folder, "case.o").write_bytes(object)
        Path(folder, "case.lds").write_text(script)
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise CannotTest(f"the linker cannot be run: {error}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace")
        if "error: " not in said or "case.lds" in said.partition("\n")[0]:
            raise CannotTest(f"the linker is broken, or too old:\n{said}")
        raise DoesNotLink(said.partition("error: ")[2])
    return done.stdout
