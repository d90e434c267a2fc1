"""Each stated limit of size and nesting, tried on both sides under a cap on memory and time.

Then the shapes that nothing limits, at two sizes, to see that their cost grows in proportion.
Modules go through `llconform check --json`, and lines through an adapter's process.
"""

import argparse
import json
import os
import resource
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from typer import Exit

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from ir.test_bad_input import NESTINGS, nested_pointers

from llconform.adapters.child import LONGEST_LINE, Child, NoReply
from llconform.adapters.implementation import Supervision
from llconform.commands.check import check
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.reader import limits

MEMORY = 2 << 30
SECONDS = 20
SECONDS_TO_REFUSE = 2
FACTOR = 4
#: What `FACTOR` times the input may cost, in time or memory. Quadratic growth gives 16.
MOST_GROWTH = 8


def each(count: int, template: str) -> str:
    """In the template, `#` counts up, and `+` is the next number."""
    return "".join(template.replace("#", str(n)).replace("+", str(n + 1)) for n in range(count))


def padded(start: str, end: str) -> Callable[[int], str]:
    return lambda size: start + "a" * (size - len(start) - len(end)) + end


def type_of_parts(parts: int) -> str:
    """`%tN` has 3 * 2^N - 2 parts, and the variable's struct makes up the rest from those."""
    chosen, left = [], parts - 1
    while left:
        chosen.append(((left + 2) // 3).bit_length() - 1)
        left -= (3 << chosen[-1]) - 2
    names = each(chosen[0], "%t+ = type [1 x { %t#, %t# }] ")
    return f"%t0 = type i8 {names} @g = external global {{ {', '.join(f'%t{n}' for n in chosen)} }}"


def shuffle(lanes: int) -> str:
    mask = f"<{lanes} x i32> zeroinitializer"
    return f"define void @f(<1 x i8> %v) {{ shufflevector {'<1 x i8> %v, ' * 2}{mask} ret void }}"


LIMITS: dict[str, tuple[int, Callable[[int], str]]] = {
    "bytes, in a comment": (limits.MAX_SOURCE_BYTES, padded(";", "\n")),
    "bytes, in a string": (limits.MAX_SOURCE_BYTES, padded('source_filename = "', '"')),
    **{make.__name__.replace("_", " "): (limits.MAX_NESTING, make) for make in NESTINGS},
    "decimal digits": (limits.MAX_INTEGER_DIGITS, lambda n: f"@g = global i200000 {'9' * n}"),
    "negative digits": (limits.MAX_INTEGER_DIGITS, lambda n: f"@g = global i200000 -{'9' * n}"),
    "hex digits": (limits.MAX_INTEGER_DIGITS, lambda n: f"@g = global i200001 u0x{'f' * n}"),
    "parts of a type": (limits.MAX_TYPE_PARTS, type_of_parts),
    "lanes of a splat": (
        limits.MAX_IMPLIED_WORDS,
        lambda n: f"@g = global <{n} x i8> splat (i8 1)",
    ),
    "lanes of a mask": (limits.MAX_IMPLIED_WORDS, shuffle),
    "words of negatives": (
        limits.MAX_IMPLIED_WORDS,
        lambda n: each(-(-n // 1024), f"@g# = global i{64 * 1024} -+ "),
    ),
}

SHAPES: dict[str, Callable[[int], str]] = {
    "chain of blocks": lambda n: (
        f"define i8 @f(i8 %v0) {{ {each(n, 'b#: %v+ = add i8 %v#, 1 br label %b+ ')}"
        f" b{n}: ret i8 %v{n} }}"
    ),
    "switch and phi": lambda n: (
        f"define i32 @f(i32 %x) {{ a: switch i32 %x, label %z [{each(n, 'i32 #, label %b# ')}]"
        f"{each(n, 'b#: br label %z ')}"
        f" z: %p = phi i32 {each(n, '[#, %b#], ')} [0, %a] ret i32 %p }}"
    ),
    "chain of nodes": lambda n: f"!n = !{{!0}} {each(n, '!# = !{!+} ')} !{n} = !{{}}",
    "chain of aliases": lambda n: f"{each(n, '@a# = alias i8, ptr @a+ ')} @a{n} = global i8 0",
    "forward references": lambda n: (
        f"@t = global [{n + 1} x ptr] [{each(n, 'ptr @g#, ')} ptr null] "
        + each(n, "@g# = global i8 0 ")
    ),
    "layout specifications": lambda n: f'target datalayout = "e{each(4 * n, "-p+:64:64")}"',
}


class Cost(NamedTuple):
    result: str
    #: Of the processor.
    seconds: float
    megabytes: float


def capped(job: Callable[[], str]) -> Cost:
    """Run in a fork, so that neither starting Python nor an earlier trial is counted."""
    reading_end, writing_end = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
            os.write(writing_end, job().encode())
        except BaseException:
            traceback.print_exc(limit=-1)
        finally:
            os._exit(0)
    os.close(writing_end)
    with open(reading_end) as pipe:
        result = pipe.read() or "died"
    usage = os.wait4(child, 0)[2]
    return Cost(result, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def verdict(path: Path, version: int) -> str:
    output = path.with_suffix(".json")
    with output.open("w") as stream, redirect_stdout(stream), suppress(Exit):
        check([str(path)], as_json=True, llvm_version=version)
    with output.open() as stream:
        start = stream.read(1000).partition(', "message"')[0]
    return str(json.loads(start + "}")["verdict"])


def checked(make: Callable[[int], str], size: int) -> Cost:
    with TemporaryDirectory() as folder:
        path = Path(folder, "module.ll")
        path.write_text(make(size))
        # Only typed pointers nest.
        return capped(partial(verdict, path, 14 if make is nested_pointers else 22))


def line_of(length: int) -> str:
    child = Child(["sh", "-c", f"head -c {length} /dev/zero; echo; read _"], Supervision())
    try:
        return "valid" if len(child.receive(SECONDS)) == length else "cut"
    except NoReply as trouble:
        return "unsupported" if "without ending the line" in str(trouble) else str(trouble)
    finally:
        child.stop()


def row(name: str, first: Cost, second: Cost, holds: bool) -> bool:
    cells = (f"{c.result:11} {c.seconds:5.2f} s {c.megabytes:5.0f} MB" for c in (first, second))
    print(f"{name:30} {' | '.join(cells)}{'' if holds else '  FAILS'}", flush=True)
    return holds


def limit_holds(name: str, at: Cost, past: Cost) -> bool:
    results = (at.result, past.result) == ("valid", "unsupported")
    return row(name, at, past, results and past.seconds < SECONDS_TO_REFUSE)


def growth_holds(name: str, small: Cost, large: Cost, idle: Cost) -> bool:
    """A few megabytes are within the allocator's noise."""
    in_time = large.seconds <= MOST_GROWTH * small.seconds
    extra = [max(cost.megabytes - idle.megabytes, 4) for cost in (small, large)]
    in_proportion = in_time and extra[1] <= MOST_GROWTH * extra[0]
    return row(name, small, large, small.result == large.result == "valid" and in_proportion)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="Of the smaller shapes.")
    parser.add_argument("--only", default="", help="Just the trials with this in their name.")
    options = parser.parse_args()
    check_text("")  # Loads the parser's tables.
    idle, results = checked(lambda _: "", 0), []
    print(f"{'':30} {'at the limit':28} | past it")
    for name, (limit, make) in LIMITS.items():
        if options.only in name:
            results.append(limit_holds(name, checked(make, limit), checked(make, limit + 1)))
    if options.only in (name := "an adapter's line"):
        costs = (capped(partial(line_of, LONGEST_LINE + extra)) for extra in (0, 1))
        results.append(limit_holds(name, *costs))
    sizes = (options.size, FACTOR * options.size)
    print(f"{'':30} {sizes[0]:<28,} | {sizes[1]:,}")
    for name, make in SHAPES.items():
        if options.only in name:
            results.append(growth_holds(name, *(checked(make, size) for size in sizes), idle))
    return int(not (results and all(results)))


if __name__ == "__main__":
    sys.exit(main())
