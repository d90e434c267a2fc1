"""Identifies the code that an implementation loads by its contents, and never by its paths.

The C runtime and what else every program on a machine shares are left out, so that the same
implementation has the same fingerprint on another machine.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from llconform.adapters.implementation import Implementation
from llconform.adapters.native import Program
from llconform.cases.errors import UsageError

_SYSTEM_LIBRARY = re.compile(
    r"(?:ld|libc|libm|libdl|librt|libpthread|libutil|libgcc_s|libstdc\+\+|libc\+\+|libatomic"
    r"|libz|libzstd|liblzma|libbz2|libz3|libxml2|libicu\w+|libffi|libedit|libtinfo|libbsd|libmd"
    r"|libssl|libcrypto|libexpat|libuuid|libnss_\w+|libpython[\d.]+)[.-]"
)
_SYSTEM_HEADER = re.compile(r"/c\+\+/|/gcc/|/clang/|^/usr/include/(?!llvm|boost)")
_FLAG_WITHOUT_EFFECT = re.compile(r"-(?:[ILgw]|W(?!l,)|i(?:system|quote|nclude)|pipe)|[^-]")
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh", ".wasm", ".jar", ".so")


def refuse_same_code(first: Implementation, baseline: Implementation) -> None:
    """An implementation agrees with itself whatever is wrong with it."""
    if first.fingerprint() == baseline.fingerprint():
        name = f"{first.declaration.name} {first.declaration.version}".strip()
        raise UsageError(
            f"both sides load the same code, that of {name}, so they cannot disagree. "
            "Name a fork of LLVM as llvm:PATH, or point CXXFLAGS or LD_LIBRARY_PATH at it, which "
            "only the first side gets. Adapters that differ in some other way can declare "
            "different versions"
        )


def digest(words: Iterable[str], files: Iterable[Path] = ()) -> str:
    contents = sorted({_contents(path) for path in files if os.path.isfile(path)})
    return hashlib.sha256(repr((list(words), contents)).encode()).hexdigest()[:20]


def _contents(path: Path) -> str:
    status = path.stat()
    return _read(path.resolve(), status.st_size, status.st_mtime_ns)


@cache
def _read(path: Path, size: int, modified: int) -> str:
    with suppress(PermissionError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return f"{path.name} {size}"


def shared_libraries(processes: Iterable[psutil.Process]) -> set[Path]:
    """Those that the processes have in fact loaded. Not every system tells."""
    paths = set()
    for process in processes:
        with suppress(psutil.Error, AttributeError):
            regions = process.memory_maps(grouped=False)
            paths |= {Path(each.path) for each in regions if "x" in each.perms} - {
                Path(process.exe())
            }
    return {path for path in paths if path.is_absolute() and not _SYSTEM_LIBRARY.match(path.name)}


def of_program(program: Program, processes: Sequence[psutil.Process]) -> str:
    """By what went into it, since the executable holds paths and differs between compilers."""
    files = {path for path in program.included_files() if not _SYSTEM_HEADER.search(str(path))}

    def has_effect(flag: str) -> bool:
        if macro := re.match(r"-[DU](\w+)", flag):
            return any(macro[1].encode() in path.read_bytes() for path in files)
        return not _FLAG_WITHOUT_EFFECT.match(flag)

    written = " ".join(program.words_in("CXXFLAGS"))
    flags = re.sub(r"(?<!\S)(-[DU]) ", r"\1", written).split()
    archives = [path for path in program.libraries if path.suffix == ".a"]
    loaded = shared_libraries(processes) or program.libraries
    return digest(filter(has_effect, flags), [*files, *archives, *loaded])


def of_command(command: Sequence[str], processes: Sequence[psutil.Process]) -> str:
    """By the programs that run, their libraries, and the scripts that the command names."""
    files = shared_libraries(processes)
    for process in processes:
        with suppress(psutil.Error):
            files.add(Path(process.exe()))
    if Path(command[0]).name == "env" and len(command) > 1:
        command = command[1:]
    words = []
    for position, word in enumerate(command):
        path = Path(word if position else shutil.which(word) or word)
        if os.path.isfile(path):
            _add_with_imports(path.resolve(), files)
        words.append(_contents(path) if os.path.isfile(path) else word)
    return digest(words, files)


def _add_with_imports(path: Path, files: set[Path]) -> None:
    """Two checkouts may have the same adapter, and differ in what it imports from beside it."""
    pending, seen = [path], set()
    while pending:
        if (path := pending.pop()) not in seen:
            seen.add(path)
            pending += _mentioned_in(path)
    files |= seen


def _mentioned_in(script: Path) -> Iterator[Path]:
    with script.open("rb") as file:
        text = file.read(1 << 20)
    if b"\0" in text or not (script.suffix in _SCRIPT_SUFFIXES or text.startswith(b"#!")):
        return
    for word in set(re.findall(r"[\w./-]+", text.decode("ascii", "replace"))):
        module = word.strip("./").replace(".", "/")
        names = (word.lstrip("/"), f"{word}.js", f"{word}/index.js")
        for name in (*names, f"{module}.py", f"{module}/__init__.py"):
            path = script.parent / name
            if os.path.isfile(path) and (
                path.suffix in _SCRIPT_SUFFIXES or os.access(path, os.X_OK)
            ):
                yield path.resolve()
