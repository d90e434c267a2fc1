"""Finds installed copies of LLVM, by their `llvm-config`."""

import glob
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import platformdirs

from llconform.cases.case import OLDEST_LLVM
from llconform.cases.errors import CannotTest, UsageError

# Where Debian, Fedora and Homebrew put the versions that are not on the PATH.
_USUAL_FOLDERS = ("/usr/lib/llvm-*/bin", "/usr/lib64/llvm*/bin", "/opt/homebrew/opt/llvm*/bin")


@dataclass(frozen=True)
class Install:
    config: Path
    version: int

    @property
    def spec(self) -> str:
        return f"llvm:{self.version}"

    def query(self, *options: str) -> list[str]:
        """Flags or files. llvm-config quotes nothing, though its folders may have spaces."""
        folders = _ask(self.config, "--includedir", "--libdir", "--obj-root").splitlines()
        any_folder = "|".join(map(re.escape, sorted(folders, key=len, reverse=True)))
        printed = _ask(self.config, *options)
        return shlex.split(re.sub(any_folder, lambda found: shlex.quote(found[0]), printed))

    def tool(self, name: str) -> Path:
        return self._tools / name

    @cached_property
    def _tools(self) -> Path:
        return Path(_ask(self.config, "--bindir"))

    def has_headers(self) -> bool:
        return Path(_ask(self.config, "--includedir"), "llvm/IR/Module.h").exists()


def releases_folder() -> Path:
    """Where `llconform install` puts each release, as `llvm-VERSION`."""
    return platformdirs.user_data_path("llconform")


def install_advice(version: int | str) -> str:
    return (
        f"On Debian or Ubuntu: apt-get install g++ llvm-{version}-dev. "
        f"From conda-forge: llconform install {version}"
    )


def _ask(config: Path, *options: str) -> str:
    try:
        result = subprocess.run([config, *options], capture_output=True, text=True, timeout=60)
    except OSError as error:
        raise CannotTest(f"cannot run {config}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise CannotTest(f"cannot run {config}: {error}") from error
    if result.returncode:
        raise CannotTest(f"{config} {' '.join(options)} failed: {result.stderr.strip()}")
    return result.stdout.strip()


def _install_at(config: Path) -> Install:
    printed = _ask(config, "--version")
    if not (major := re.match(r"(\d+)\.\d", printed)):
        raise CannotTest(f"{config} is not an llvm-config: its version is {printed[:80]!r}")
    return Install(config, int(major[1]))


def _config_at(path: Path) -> Path:
    if not os.path.isdir(path):
        return path
    for config in (path / "bin/llvm-config", path / "llvm-config"):
        if os.path.isfile(config):
            return config
    raise CannotTest(
        f"{path} has no bin/llvm-config. Name LLVM's build or install folder; "
        "in a build folder, build the target llvm-config as well as the libraries"
    )


def _usable_installs() -> Iterator[Install]:
    """Those with headers, of a version that the driver supports. The user's own come first."""
    ours = os.path.join(glob.escape(str(releases_folder())), "llvm-*/bin")
    folders = [*map(glob.escape, os.get_exec_path()), *_USUAL_FOLDERS, ours]
    configs = [
        Path(path).resolve()
        for folder in folders
        for path in sorted(glob.glob(os.path.join(folder, "llvm-config*")))
    ]
    for config in dict.fromkeys(configs):
        try:
            install = _install_at(config)
            if install.version >= OLDEST_LLVM and install.has_headers():
                yield install
        except CannotTest:
            continue  # One broken copy must not hide the others.


def installed() -> list[Install]:
    """One usable install for each major version, oldest first."""
    found: dict[int, Install] = {}
    for install in _usable_installs():
        found.setdefault(install.version, install)
    return [found[version] for version in sorted(found)]


def find_llvm(wanted: str) -> Install:
    """`wanted` is a major version, an `llvm-config` or a folder with one, or "" for the newest."""
    if re.fullmatch(r"\d+(\.\d+)+", wanted):
        raise UsageError(f"name only the major version, as in llvm:{wanted.partition('.')[0]}")
    if wanted and not wanted.isdecimal():
        path = Path(os.path.expanduser(shutil.which(wanted) or wanted)).absolute()
        install = _install_at(_config_at(path))
        if install.version < OLDEST_LLVM:
            raise CannotTest(f"{wanted} is LLVM {install.version}; the oldest is {OLDEST_LLVM}")
        return install
    if wanted:
        found = next((each for each in _usable_installs() if each.version == int(wanted)), None)
    else:
        found = next(reversed(installed()), None)
    if not found:
        others = ", ".join(each.spec for each in installed()) or "none"
        raise CannotTest(
            f"no LLVM {wanted or f'{OLDEST_LLVM} or later'} with development headers was found "
            f"(found: {others}).\n{install_advice(wanted or 22)}\n"
            "For a build of your own, give its folder or its llvm-config: llvm:/path/to/build"
        )
    return found
