"""What the block API must do: at `core`, keep ordered lists; at `exact`, also name as LLVM does."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from llconform.cases.blocks import RUN, Program
from llconform.cases.blocks.calls import (
    BLOCK_EDITS,
    BUILDS,
    CALLS,
    REQUIRED_CALLS,
    Call,
    calls_named,
)
from llconform.cases.case import EVERY_LLVM, OLDEST_LLVM
from llconform.cases.declaration import Support
from llconform.cases.outcomes import Level
from llconform.strategies.blocks import enumerations
from llconform.strategies.blocks.generators import (
    SMALL,
    TINY,
    USUAL,
    focused_program,
    mixed_program,
    move_across_program,
    naming_program,
    use_order_program,
)
from llconform.strategies.blocks.options import LONGEST_NAME, MOST_BLOCKS, Options
from llconform.strategies.choices import Choices
from llconform.suites.blocks.checks import agrees_with_lists, agrees_with_llvm
from llconform.suites.blocks.statements import STATEMENTS
from llconform.suites.requirement import Family, Profile, Requirement, Suite

suite = Suite("blocks")

_APPENDS = calls_named("AppendBasicBlockInContext AppendBasicBlock AppendExistingBasicBlock")
# Just past what one byte, and ten bits, can count.
_LARGE = {Profile.QUICK: 270, Profile.THOROUGH: 1100}

_shared_options = cache(Options)


def _options(support: Support) -> Options:
    return _shared_options(
        support.features,
        support.limit("blocks", MOST_BLOCKS),
        support.limit("name", LONGEST_NAME),
        support.llvm_version,
    )


def _family(
    name: str,
    generate: Callable[[Choices, Options], Program],
    *,
    bulk: int,
    golden: int = 0,
    weight: float = 1,
    enumerate_all: Callable[[Options, Profile], Iterable[Program]] = lambda options, profile: (),
) -> Family[Program]:
    return Family(
        f"blocks.{name}",
        lambda choices, support: generate(choices, _options(support)),
        golden=golden,
        drawn=2,
        weight=weight,
        bulk=bulk,
        exhaustive=lambda support, profile: enumerate_all(_options(support), profile),
    )


def _require(
    family: Family[Program],
    statement: str,
    level: Level = Level.CORE,
    *,
    id: str = "",
    needs: Iterable[str] = (),
    since: int = OLDEST_LLVM,
) -> None:
    is_exact = level is Level.EXACT
    suite.add(
        Requirement(
            id or family.name,
            statement,
            level,
            RUN,
            family,
            agrees_with_llvm if is_exact else agrees_with_lists,
            compares=is_exact,
            needs=frozenset(needs),
            llvm_versions=EVERY_LLVM if since == OLDEST_LLVM else range(since, EVERY_LLVM.stop),
        )
    )


# The calls together.


def _large(options: Options, profile: Profile) -> Iterator[Program]:
    size = _LARGE[profile]
    for call in options.among(_APPENDS):
        yield enumerations.growing_function(options, call, size)
    yield from enumerations.growing_instructions(options, size)


_require(
    _family("build", partial(focused_program, focus=BUILDS), bulk=15, weight=2),
    "A built instruction stands at the builder's position, with the operands that it was given.",
)
_require(
    _family(
        "any-order",
        mixed_program,
        bulk=30,
        weight=15,
        enumerate_all=_large,
    ),
    "Any sequence of calls gives the results that it gives on plain lists, at any size.",
)

_ACROSS = ("LLVMMoveBasicBlockBefore", "across-functions")
_require(
    _family("move-before-across", move_across_program, bulk=60),
    "`LLVMMoveBasicBlockBefore` puts a block, intact, just before one of another function.",
    needs=_ACROSS,
)
_reparenting = _family(
    "move-before-adopts",
    partial(move_across_program, scale=SMALL, asks_ownership=True),
    bulk=10,
    golden=12,
    weight=0.2,
)
_require(
    _reparenting,
    "A block that is moved before one of another function belongs to that function.",
    needs=[*_ACROSS, "LLVMGetBasicBlockParent"],
)

# LLVM's own choices.

_require(
    _reparenting,
    "Such a block, and its instructions, take LLVM's suffixes where their names collide.",
    Level.EXACT,
    id="blocks.move-before-renames",
    needs=[*_ACROSS, "LLVMGetBasicBlockParent", "LLVMGetValueName2"],
)

_naming = _family(
    "unique-names",
    naming_program,
    bulk=60,
    golden=26,
    weight=4,
    enumerate_all=lambda options, profile: enumerations.every_name(options),
)
_require(
    _naming,
    "Names stay unique in a function, and only one that is taken or very long is changed.",
    needs=["LLVMGetValueName2"],
)
_require(
    _naming,
    "A name that is taken gets the next number of its function's one counter, within 1,024 bytes.",
    Level.EXACT,
    id="blocks.name-suffixes",
    needs=["LLVMGetValueName2"],
)
_require(
    _family("use-order", use_order_program, bulk=25, golden=12),
    "A block's uses run from the newest to the oldest, which is the order of its predecessors.",
    Level.EXACT,
    needs=["Users", "LLVMBuildBr"],
)
_require(
    _family("same-as-llvm", partial(mixed_program, scale=SMALL), bulk=25, golden=20, weight=4),
    "Every result of any sequence of calls is LLVM's.",
    Level.EXACT,
)

# One requirement for each call.


def _positions(call: Call, options: Options, profile: Profile) -> Iterator[Program]:
    is_thorough = profile is Profile.THOROUGH
    if call.name.startswith("LLVMMove"):
        yield from enumerations.every_move(options, call, 24 if is_thorough else 11)
    if call in BLOCK_EDITS and call not in _APPENDS and "Create" not in call.name:
        sizes = (*range(1, 41), 70, 270) if is_thorough else (*range(1, 13), 17, 33, 70)
        yield from enumerations.every_position(options, call, sizes)


def _bulk(call: Call) -> int:
    """Every program ends by asking every query, so a query needs little of its own."""
    return 2 if call.is_query else 22 if call in (*BLOCK_EDITS, *REQUIRED_CALLS) else 7


for _name, _statement in STATEMENTS.items():
    _call = CALLS[_name]
    _needs = [] if _call in REQUIRED_CALLS else [_name]
    if _name in ("LLVMAppendBasicBlock", "LLVMInsertBasicBlock"):
        _needs.append("global-context")
    _require(
        _family(
            _call.function_name.replace("_", "-"),
            partial(focused_program, focus=[_call], scale=TINY if _call.is_query else USUAL),
            bulk=_bulk(_call),
            weight=0 if _call.is_query else 1,
            enumerate_all=partial(_positions, _call),
        ),
        f"`{_name}` {_statement}",
        needs=_needs,
        since=_call.since,
    )
