"""Builds the C++ driver against one install of LLVM."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from llconform.adapters.llvm.installs import Install, install_advice
from llconform.adapters.native import Program
from llconform.cases.errors import CannotTest

_SOURCES = Path(__file__).resolve().with_name("driver")


def _sources(suites: Sequence[str]) -> list[Path]:
    """Only what `suites` need is compiled, which matters when a fork's header changes often."""
    paths = [_SOURCES / f"{name}.cpp" for name in ("main", *sorted(suites))]
    return [path for path in paths if path.exists()]


def driver_digest(suite: str) -> str:
    """Names the driver's source in golden files. `NAME_*.h` is a part of the suite NAME alone."""
    others = {path.stem for path in _SOURCES.glob("*.cpp")} - {suite}
    headers = (path for path in _SOURCES.glob("*.h") if path.stem.partition("_")[0] not in others)
    paths = [*_sources([suite]), *sorted(headers)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def build_driver(llvm: Install, suites: Sequence[str]) -> Path:
    advice = f"The driver needs LLVM's headers and libLLVM. {install_advice(llvm.version)}"
    if not llvm.has_headers():
        raise CannotTest(f"{llvm.config} names an LLVM without headers. {advice}")
    # llvm-config picks the shared libLLVM if there is one; a fork's default build has archives.
    libraries = [Path(name) for name in llvm.query("--libfiles")]
    return Program(
        name=f"llvm-{llvm.version}-driver",
        sources=_sources(suites),
        compile_flags=llvm.query("--cxxflags"),
        link_flags=[
            *llvm.query("--ldflags", "--libs", "--system-libs"),
            f"-Wl,-rpath,{libraries[0].parent}",
        ],
        libraries=libraries,
        advice=advice,
    ).build()
