"""Simpler modules: one list of passes, for findings, users' files and users' own tests.

A pass proposes edits, each made on a clone, and need not keep the module valid. Each result is
printed and read back, so that it is as LLVM would have it. It must also be simpler than the
original, which is why reduction ends.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Final, TypeVar

from msgspec.structs import replace

from llconform.cases.case import CaseT
from llconform.cases.exec import Runnable
from llconform.cases.exec.values import fitted
from llconform.cases.ir_text import IRText
from llconform.reduce.cases import LastResort, Progress, Stage
from llconform.reduce.ir.complexity import Complexity
from llconform.reduce.ir.edits import Draft, Original, Pass
from llconform.reduce.ir.passes import CONVERSIONS, PASSES
from llconform.reduce.ir.retyping import remangle
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.model import Function, ModelError, Module
from llconform.reference.ir.model.versions import RELEASES
from llconform.reference.ir.printer import InexpressibleError, print_module
from llconform.reference.ir.reader import ReadError, read_module
from llconform.reference.ir.verifier import verify
from llconform.reference.ir.verifier.admission import DEBUG_INFO_VERSION
from llconform.reference.ir.verifier.nodes import module_flags, number
from llconform.reference.ir.verifier.stripping import strip_debug_info

TextT = TypeVar("TextT", bound=IRText)
_LONGEST_CACHED_TEXT: Final = 4000


def is_valid(case: IRText) -> bool:
    """In each release that it is meant for: a keyword of the oldest may be gone from the next."""
    later = (each for each in RELEASES if each in case.llvm_versions()[1:])
    return not verify(case.shared_module, case.llvm_version) and all(
        check_text(case.text, each).module for each in later
    )


def module_stages(case: TextT, finish: Callable[[TextT], Iterable[CaseT]]) -> list[Stage[CaseT]]:
    """A stage for each pass. `finish` makes candidates of a simpler case, which may be invalid."""
    try:
        original = Original(case)
    except ReadError:
        return []
    bound, seen = Complexity(case), {Draft(case.text, original.input)}

    def stage(propose: Pass, after: Progress) -> Iterator[tuple[Progress, CaseT]]:
        for edit in propose(original, after):
            simpler = None
            with suppress(ModelError, InexpressibleError, ReadError):
                if (draft := edit.make()) not in seen:
                    seen.add(draft)
                    simpler = _case_of(draft, case)
            if simpler and Complexity(simpler) < bound:
                yield from ((edit.progress, each) for each in finish(simpler))

    last_resorts = (LastResort(partial(stage, each)) for each in CONVERSIONS)
    return [*(partial(stage, each) for each in PASSES), *last_resorts]


def _case_of(draft: Draft, like: TextT) -> TextT | None:
    """None if it has lost an entry function, or no input fits that any more."""
    read = _read_back if len(draft.text) > _LONGEST_CACHED_TEXT else _read_back_cached
    if (result := read(draft.text, like.llvm_version)) is None:
        return None
    module, text = result
    functions = map(module.get, like.entries)
    entries = [it for it in functions if isinstance(it, Function) and not it.is_declaration]
    if len(entries) < len(like.entries):
        return None
    if draft.input is None or not isinstance(like, Runnable):
        return replace(like, text=text).holding(module)
    input = fitted(draft.input, entries[0].function_type.parameters)
    return None if input is None else replace(like, text=text, inputs=(input,)).holding(module)


def _read_back(text: str, version: int) -> tuple[Module, str] | None:
    """As LLVM would read it: with no stale debug info, and no stale name of an intrinsic."""
    try:
        module = read_module(text, version)
    except ReadError:
        return None
    if number(module_flags(module).get("Debug Info Version")) != DEBUG_INFO_VERSION:
        strip_debug_info(module, version)
    remangle(module, version)
    return module, print_module(module, version)


_read_back_cached: Final = lru_cache(maxsize=512)(_read_back)
