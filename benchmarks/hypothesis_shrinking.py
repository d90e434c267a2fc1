"""How small Hypothesis alone makes a failing example, and in how much processor time.

Each property is "the text has no such word", in a plain `@given` test with Hypothesis's default
settings. Lines are counted with blank ones. The targets are for `modules` and `programs`: eight of
ten examples within their number of lines, each in 15 s.
"""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from time import process_time
from typing import Any, NamedTuple

import hypothesis
from hypothesis.strategies import SearchStrategy

from llconform.reference.ir.printer import print_module
from llconform.strategies import build, exec, invalid, ir, programs, text, transforms

_SECONDS = 15
_SHARE = 0.8
_WORD = re.compile(r"(?<![\w%@.!\"$#-])[a-z][a-z_0-9]+(?![\w:.\"-])")


class Subject(NamedTuple):
    strategy: SearchStrategy[Any]
    text: Callable[[Any], str]
    lines: int
    words: str = ""


SUBJECTS = {
    "modules": Subject(
        ir.modules(), print_module, 12, "shl phi switch store call fadd select alloca nsw global"
    ),
    "programs": Subject(
        programs.programs(),
        lambda program: print_module(program.module),
        20,
        "shl phi switch store call fadd select udiv nsw getelementptr",
    ),
    "functions": Subject(ir.functions(), lambda function: print_module(function.parent), 12),
    "executions": Subject(exec.executions(), lambda case: case.text, 20),
    "transformations": Subject(transforms.transformations("gvn"), lambda case: case.text, 20),
    "build_cases": Subject(build.build_cases(), lambda case: case.ir(), 12),
    "spelled_texts": Subject(text.spelled_texts(), str, 20),
    "invalid_modules": Subject(invalid.invalid_modules(), lambda module: module.text, 20),
}


def _run(subject: Subject, seed: int, test: Callable[[str], None]) -> None:
    @hypothesis.seed(seed)
    @hypothesis.settings(database=None, deadline=None)
    @hypothesis.given(subject.strategy)
    def run(example: Any) -> None:
        test(subject.text(example))

    run()


def shrunk(subject: Subject, word: str, seed: int) -> str:
    """The example that Hypothesis reports, or nothing if it found none."""
    failures = [""]

    def has_no_word(text: str) -> None:
        if word in _WORD.findall(text):
            failures.append(text.strip())
            raise AssertionError

    with suppress(AssertionError):
        _run(subject, seed, has_no_word)
    return failures[-1]


def random_words(subject: Subject, seed: int, count: int) -> list[str]:
    """Of those that are in at least one example in twenty."""
    seen: Counter[str] = Counter()
    _run(subject, seed, lambda text: seen.update(set(_WORD.findall(text))))
    common = sorted(word for word, examples in seen.items() if examples >= 5)
    return random.Random(seed).sample(common, min(count, len(common)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", help=f"of {', '.join(SUBJECTS)}")
    parser.add_argument("--random", type=int, metavar="N", help="take N words from the examples")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print the examples that miss")
    options = parser.parse_args()
    status = 0
    for name in options.subjects or ("modules", "programs"):
        subject, met = SUBJECTS[name], 0
        words = [] if options.random else subject.words.split()
        words = words or random_words(subject, options.seed, options.random or 10)
        for word in words:
            started = process_time()
            example = shrunk(subject, word, options.seed)
            lines, seconds = len(example.splitlines()), process_time() - started
            is_met = 0 < lines <= subject.lines and seconds <= _SECONDS
            met += is_met
            print(f"{name:16} {word:18} {lines:3} lines {seconds:5.1f} s", flush=True)
            if options.show and not is_met:
                print(example)
        print(f"{name}: {met} of {len(words)} within {subject.lines} lines and {_SECONDS} s")
        status |= bool(subject.words) and met < _SHARE * len(words)
    return status


if __name__ == "__main__":
    sys.exit(main())
