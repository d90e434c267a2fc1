"""Reduction by a command that ends with status 0 on an interesting file, as for `llvm-reduce`."""

import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from llconform.cases.errors import CannotTest, UsageError
from llconform.cases.ir_text import IRText
from llconform.reduce.cases import minimise
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.printer import InexpressibleError
from llconform.validation.sources import Source

#: By default a test may take this many times as long as on the original, and some seconds more.
_PATIENCE: Final = 10


class Script:
    def __init__(self, command: str, timeout: float | None) -> None:
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise UsageError(f"--test: {error}") from error
        if not self._words:
            raise UsageError("--test needs a command")
        # As for llvm-reduce, a script in the current folder needs no `./`.
        if os.path.isfile(self._words[0]):
            self._words[0] = os.path.abspath(self._words[0])
        self._timeout = timeout

    def is_interesting(self, text: str) -> bool:
        with TemporaryDirectory(prefix="llconform-", ignore_cleanup_errors=True) as folder:
            path = Path(folder, "case.ll")
            path.write_bytes(text.encode(errors="surrogateescape"))
            started, status = time.monotonic(), self._status(path)
        self._timeout = self._timeout or _PATIENCE * (1 + time.monotonic() - started)
        return status == 0

    def _status(self, path: Path) -> int | None:
        nothing = subprocess.DEVNULL
        try:
            process = subprocess.Popen(
                [*self._words, path], stdin=nothing, stdout=nothing, stderr=nothing, process_group=0
            )
        except OSError as error:
            raise UsageError(f"cannot run {self._words[0]}: {error.strerror}") from error
        try:
            return process.wait(self._timeout)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def reduce_by_script(
    source: Source, versions: Iterable[int], script: Script, keep: Callable[[str], object]
) -> None:
    """The file is taken to be of the first of `versions` in whose syntax it stays interesting."""
    if not script.is_interesting(source.text):
        raise CannotTest(f"{source.name} is not interesting: the test must end with status 0 on it")
    is_valid = False
    for version in versions:
        if module := check_text(source.text, version).module:
            is_valid = True
            with suppress(InexpressibleError):
                case = IRText.of(module, version)
                if script.is_interesting(case.text):
                    keep(case.text)
                    minimise(
                        case, lambda it: script.is_interesting(it.text), lambda it: keep(it.text)
                    )
                    return
    if not is_valid:
        source.read()  # It says what is wrong.
    raise CannotTest(LOST_IN_PRINTING.format(source.name))


LOST_IN_PRINTING: Final = (
    "{} is no longer interesting once it is printed anew, without comments and uselistorder"
)
