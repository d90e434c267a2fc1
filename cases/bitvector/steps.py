"""The steps of a program, and the table that describes each kind."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

Result = bool | int | str | list[int] | None

#: The value of a field that a step does not use. JSON leaves such fields out.
UNUSED = -1
MAX_RUN = 2**17

Op = Literal[
    "set", "reset", "test", "test_and_set", "set_run", "reset_run", "clear",
    "iterate", "empty", "count", "find_first", "find_last", "rank", "dump",
    "equals", "intersects", "contains",
    "copy", "assign", "move", "move_assign",
    "or_assign", "and_assign", "subtract_assign", "subtract_into", "or", "and", "subtract",
]  # fmt: skip


class Kind(NamedTuple):
    meaning: str
    #: The step in C++, once for each overload.
    spellings: tuple[str, ...]
    #: How many of the vectors `a`, `b` and `c` it takes.
    operands: int = 1
    takes_bit: bool = False
    is_run: bool = False
    #: It only reads.
    is_query: bool = False
    reports_change: bool = False


def _on_bit(meaning: str, spelling: str, *, is_query: bool = False) -> Kind:
    return Kind(meaning, (spelling,), takes_bit=True, is_query=is_query)


def _run(call: str) -> Kind:
    return Kind(
        f"{call} `count` bits, starting at `bit` and adding `stride` each time",
        (f"for (int i = 0; i < {{count}}; ++i) {{a}}.{call}({{bit}} + i * {{stride}})",),
        takes_bit=True,
        is_run=True,
    )


def _query(meaning: str, *spellings: str, operands: int = 1) -> Kind:
    return Kind(meaning, spellings, operands, is_query=True)


def _update(meaning: str, *spellings: str) -> Kind:
    return Kind(meaning, spellings, 2, reports_change=True)


KINDS: dict[Op, Kind] = {
    "set": _on_bit("add `bit` to `a`", "{a}.set({bit})"),
    "reset": _on_bit("remove `bit` from `a`, if it is there", "{a}.reset({bit})"),
    "test": _on_bit("whether `bit` is in `a`", "{a}.test({bit})", is_query=True),
    "test_and_set": _on_bit("add `bit` to `a`; whether it is new", "{a}.test_and_set({bit})"),
    "set_run": _run("set"),
    "reset_run": _run("reset"),
    "clear": Kind("remove every bit of `a`", ("{a}.clear()",)),
    "iterate": _query(
        "the bits of `a` in ascending order",
        "for (unsigned bit : {a}) print(bit)",
        "for (auto i = {a}.begin(); !({a}.end() == i);) print(*i++)",
    ),
    "empty": _query("whether `a` has no bits", "{a}.empty()"),
    "count": _query("how many bits `a` has", "{a}.count()"),
    "find_first": _query("the lowest bit of `a`, or -1 if it is empty", "{a}.find_first()"),
    "find_last": _query("the highest bit of `a`, or -1 if it is empty", "{a}.find_last()"),
    "rank": _on_bit(
        "how many bits of `a` are below `bit`",
        "distance({a}.begin(), first_not_below({a}, {bit}))",
        is_query=True,
    ),
    "dump": _query("the text that LLVM's `dump` prints for `a`", "dump({a}, outs())"),
    "equals": _query(
        "whether `a` and `b` have the same bits", "{a} == {b}", "!({a} != {b})", operands=2
    ),
    "intersects": _query(
        "whether `a` and `b` share a bit", "{a}.intersects({b})", "{a}.intersects(&{b})", operands=2
    ),
    "contains": _query("whether every bit of `b` is in `a`", "{a}.contains({b})", operands=2),
    "copy": Kind("replace `a` by a new copy of `b`", ("{a} := Vector({b})",), 2),
    "assign": Kind("overwrite `a` with the bits of `b`", ("{a} = {b}",), 2),
    "move": Kind(
        "empty `b`, and replace `a` by a new vector with the bits that `b` had",
        ("{a} := Vector(std::move({b}))",),
        2,
    ),
    "move_assign": Kind(
        "overwrite `a` with the bits of `b`, then empty `b`", ("{a} = std::move({b})",), 2
    ),
    "or_assign": _update("add the bits of `b` to `a`", "{a} |= {b}", "{a} |= &{b}", "&{a} |= {b}"),
    "and_assign": _update(
        "keep in `a` only the bits of `b`", "{a} &= {b}", "{a} &= &{b}", "&{a} &= {b}"
    ),
    "subtract_assign": _update(
        "remove the bits of `b` from `a`", "{a}.intersectWithComplement({b})"
    ),
    "subtract_into": Kind(
        "overwrite `a` with `b` minus `c`",
        ("{a}.intersectWithComplement({b}, {c})", "{a}.intersectWithComplement(&{b}, &{c})"),
        3,
    ),
    "or": Kind("replace `a` by the union of `b` and `c`", ("{a} := {b} | {c}",), 3),
    "and": Kind("replace `a` by the intersection of `b` and `c`", ("{a} := {b} & {c}",), 3),
    "subtract": Kind("replace `a` by `b` minus `c`", ("{a} := {b} - {c}",), 3),
}


class Step(Struct, frozen=True, omit_defaults=True, gc=False):
    """One call. `a`, `b` and `c` are numbers of vectors, and need not differ."""

    op: Op
    a: Annotated[int, Meta(ge=0)]
    b: int = UNUSED
    c: int = UNUSED
    bit: int = UNUSED
    count: Annotated[int, Meta(ge=0, le=MAX_RUN)] = 0
    stride: int = 0
    #: The result is to be whether `a` changed.
    changed: bool = False
    #: Which of the equivalent C++ spellings to use. Other languages ignore it.
    overload: Annotated[int, Meta(ge=0)] = 0

    @property
    def operands(self) -> tuple[int, ...]:
        return (self.a, self.b, self.c)[: KINDS[self.op].operands]

    @property
    def aliased(self) -> bool:
        return self.b != UNUSED and (self.a == self.b or self.c in (self.a, self.b))

    @property
    def bits(self) -> range:
        """The bits that it names, in the order in which it visits them."""
        if self.count:
            return range(self.bit, self.bit + self.count * self.stride, self.stride)
        return range(0) if self.bit == UNUSED else range(self.bit, self.bit + 1)

    def show(self) -> str:
        """The step in C++, where `:=` replaces a vector by a newly constructed one."""
        spelling = KINDS[self.op].spellings[self.overload]
        a, b, c = f"v{self.a}", f"v{self.b}", f"v{self.c}"
        call = spelling.format(a=a, b=b, c=c, bit=self.bit, count=self.count, stride=self.stride)
        return f"changed = ({call})" if self.changed else call
