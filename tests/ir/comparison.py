"""Holding the reader and printer to real LLVM, one text at a time."""

import os
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from llconform.reference.ir.checking import Acceptance, check_text
from llconform.reference.ir.printer import print_module

_FILE_NAME_LINES = re.compile(rb"\A(; ModuleID = .*\n)?(source_filename = .*\n)?")


def run_opt(llvm, source, timeout=None):
    quiet = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}  # Some rejections are aborts.
    command = [llvm.tool("opt"), "-S"]
    return subprocess.run(command, input=source, capture_output=True, env=quiet, timeout=timeout)


def opt(llvm, source):
    """What `opt -S` prints, less the lines that name the file; None if it rejects the text."""
    run = run_opt(llvm, source)
    return None if run.returncode else _FILE_NAME_LINES.sub(b"", run.stdout)


def ours(source, version):
    """The same, from the reference."""
    module = check_text(source, version).module
    if module is None:
        return None
    return _FILE_NAME_LINES.sub(b"", print_module(module, version).encode(errors="surrogateescape"))


@dataclass(frozen=True)
class RoundTrip:
    is_read: bool
    #: LLVM reads what we print as the module that it read from the source.
    is_same_module: bool
    #: What LLVM printed comes back byte for byte.
    is_exact: bool


PERFECT = RoundTrip(True, True, True)


def round_trip(llvm, source, printed):
    """`printed` is what `opt` makes of the source."""
    text = ours(source, llvm.version)
    return RoundTrip(
        text is not None,
        text is not None and opt(llvm, text) == printed,
        ours(printed, llvm.version) == printed,
    )


@dataclass
class Survey:
    """How many files each claim applies to, and those for which it fails."""

    totals: Counter = field(default_factory=Counter)
    failures: dict = field(default_factory=dict)

    def record(self, claim, holds, path):
        self.totals[claim] += 1
        self.failures.setdefault(claim, []).extend([] if holds else [path])

    def share(self, claim):
        return 1 - len(self.failures[claim]) / self.totals[claim]


TARGETS = {"read": 0.99, "same module": 0.99, "byte for byte": 0.99, "invalid": 0.90}


def survey(folder, newest, typed):
    """A file must be invalid if both the newest LLVM and one with typed pointers reject it."""
    found = Survey()
    for path in sorted(Path(folder).rglob("*.ll")):
        source = path.read_bytes()
        if (printed := opt(newest, source)) is not None:
            trip = round_trip(newest, source, printed)
            found.record("read", trip.is_read, path)
            found.record("same module", trip.is_same_module, path)
            found.record("byte for byte", trip.is_exact, path)
        elif opt(typed, source) is None:
            verdict = check_text(source, newest.version).verdict
            found.record("invalid", verdict is Acceptance.INVALID, path)
    return found
