"""The file that holds the best result so far."""

from itertools import count
from pathlib import Path

from llconform.cases.errors import UsageError
from llconform.cases.stored import write_whole


def lines_in(text: str) -> int:
    """Without empty lines and comments."""
    return sum(1 for line in text.split("\n") if line.strip() and not line.lstrip().startswith(";"))


class Output:
    def __init__(self, input: Path, chosen: Path | None) -> None:
        """By default it is a file that does not exist yet, in the current folder."""
        names = (f"{input.stem}.reduced{f'-{n}' * (n > 1)}.ll" for n in count(1))
        free = (each for each in map(Path, names) if not (each.exists() or each.is_symlink()))
        self.path = chosen or next(free)
        if self.path.exists() and self.path.samefile(input):
            raise UsageError(f"{self.path} is the input, which is never overwritten")
        if self.path.exists() and not self.path.is_file():
            raise UsageError(f"{self.path} is not a regular file")
        #: Those of the last text that was written.
        self.lines: int | None = None

    def write(self, text: str) -> None:
        try:
            write_whole(self.path.resolve(), text.encode(errors="surrogateescape"))
        except OSError as error:
            raise UsageError(f"cannot write {self.path}: {error.strerror}") from error
        self.lines = lines_in(text)
