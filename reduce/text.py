"""Reducing a text: the module is reduced, and then spelled or flawed as it was."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from typing import Final

from msgspec.structs import replace

from llconform.cases.ir_text import IRText
from llconform.cases.shrinking import deletions
from llconform.cases.text import Source
from llconform.cases.text.flaws import flawed_texts
from llconform.reduce.cases import Stage, plain_stage, reduces_in_stages
from llconform.reduce.ir import is_valid, module_stages

_SITES_TRIED: Final = 3


def _intrinsics(case: IRText) -> set[tuple[str, str, str]]:
    """LLVM gives each its own attributes, so an edited declaration would not be read as written."""
    declared = (each for each in case.shared_module.functions if each.is_intrinsic)
    return {(each.name, str(each.value_type), repr(each.attributes)) for each in declared}


def _has_unlisted_unit(case: IRText) -> bool:
    """`opt` lets that pass, but other readers of LLVM's then drop all debug info."""
    listed = case.shared_module.named_metadata.get("llvm.dbg.cu", ())
    return "Debug Info Version" in case.text and case.text.count("!DICompileUnit(") > len(listed)


@reduces_in_stages(Source)
def _stages(case: Source) -> list[Stage[Source]]:
    printed, version = case.printed(), case.llvm_version

    def fewer_spellings() -> Iterator[Source]:
        return (case.spelled(printed, version, fewer) for fewer in deletions(case.spellings))

    def finish(simpler: IRText) -> Iterator[Source]:
        if not is_valid(simpler) or _has_unlisted_unit(simpler):
            return
        if not _intrinsics(simpler) <= intrinsics():
            return
        if case.flaw:
            for text, flaw in islice(flawed_texts(simpler.text, case.flaw.name), _SITES_TRIED):
                yield replace(case, text=text, flaw=flaw)
        elif case.spellings:
            yield case.spelled(simpler.text, version, case.spellings)
        else:
            yield replace(case, text=simpler.text).holding(simpler.shared_module)

    plain = IRText(text=printed, llvm_version=version, last_llvm_version=case.last_llvm_version)
    intrinsics = cache(partial(_intrinsics, plain))
    return [plain_stage(fewer_spellings), *module_stages(plain, finish)]
