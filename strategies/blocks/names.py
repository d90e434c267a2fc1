"""Names that collide, look like suffixes, need quotes, or are as long as a buffer might be."""

from collections.abc import Callable, Iterator

from llconform.cases.blocks.model_state import LONG_NAME
from llconform.cases.blocks.program import SUFFIX_FITS_SINCE
from llconform.strategies.blocks.options import Options
from llconform.strategies.choices import Choices, Weighted

_USUAL = ("a", "b", "entry", "exit", "loop", "if.then", "for.body", "bb", "Entry", "return")
_SUFFIXED = ("a1", "a2", "a11", "a0", "a.1", "b1", "b2", "entry1", "bb3", "0", "1", "12", "007")
_UNUSUAL = (
    *(" ", " a", "a ", "a b", "a\tb", "a\n", "\x01a", "\x7f", '"', 'a"b', "\\", "a\\00", "'"),
    *("%a", "%s%n", "@a", "$a", "-a", "a-b", ".", ".a", "a.", "a..b", "_", "_a", "a:", "a;b", "#"),
    *("A", "llvm.a", "<badref>", "?", "null", "label", "é", "größe", "名前", "a\U0001f600"),
)
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
_LENGTHS = Weighted(
    [(12, 16), (8, 32), (8, 64), (6, 128), (8, 256), (3, 512), (8, 1024), (1, 4096)]
)
_HUGE = 65_536


def _letters(length: int, start: int = 0) -> str:
    return (_LETTERS * (length // len(_LETTERS) + 2))[start : start + length]


def edge_case_names() -> Iterator[str]:
    """Every unusual name, and every length up to 70 or beside a power of two."""
    yield from (*_USUAL, *_SUFFIXED, *_UNUSUAL)
    lengths = [bound + step for bound in (128, 256, 512, 1024) for step in (-1, 0, 1)]
    for start, length in enumerate((*range(1, 70), 100, *lengths, 2000, 5000)):
        yield _letters(length, start % len(_LETTERS))


class Names:
    """Each program has habits of its own, from no names at all to nothing but collisions."""

    def __init__(
        self, choices: Choices, options: Options, *, favours_collisions: bool = False
    ) -> None:
        self._choices, self._options = choices, options
        self._used: list[str] = []
        weights = (0, 1, 1, 4)
        self._styles = Weighted[Callable[[], str]](
            [
                (1 if favours_collisions else choices.pick((1, 1, 6)), str),
                (0 if favours_collisions else choices.pick((0, 4, 20)), self._fresh),
                (choices.pick(weights) + favours_collisions, lambda: choices.pick(_USUAL)),
                (choices.pick(weights) + 4 * favours_collisions, self._again),
                (choices.pick(weights), lambda: choices.pick(_SUFFIXED)),
                (choices.pick(weights), self._odd),
                (choices.pick(weights), self._of_any_length),
            ]
        )

    def draw(self, *, any_style: bool = False) -> str:
        """With `any_style`, it may be of a style that this program otherwise avoids."""
        choices = self._choices
        if any_style and choices.chance(0.4):
            name = choices.pick((self._again, self._of_any_length, self._odd))()
        else:
            name = choices.weighted(self._styles)()
        if len(name) >= LONG_NAME and self._options.llvm_version < SUFFIX_FITS_SINCE:
            name = f"{len(self._used)}.{name}"[: len(name)]
        if len(name.encode()) > self._options.max_name:
            name = "a"[: self._options.max_name]
        self.remember(name)
        return name

    def remember(self, name: str) -> None:
        self._used.append(name)

    def _fresh(self) -> str:
        return f"n{len(self._used)}x"

    def _odd(self) -> str:
        return self._choices.pick(_UNUSUAL)

    def _again(self) -> str:
        return self._choices.pick(self._used or _USUAL) or "a"

    def _of_any_length(self) -> str:
        choices = self._choices
        bound = _HUGE if choices.chance(0.002) else choices.weighted(_LENGTHS)
        length = bound + choices.between(-2, 2) if choices.chance(0.6) else choices.below(bound * 2)
        return _letters(length, choices.below(3))
