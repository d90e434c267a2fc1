"""Reducing a text: the module is reduced, and then spelled or flawed as it was."""

from collections.abc import Iterator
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


@reduces_in_stages(Source)
def _stages(case: Source) -> list[Stage[Source]]:
    printed, version = case.printed(), case.llvm_version

    def fewer_spellings() -> Iterator[Source]:
        return (case.spelled(printed, version, fewer) for fewer in deletions(case.spellings))

    def finish(simpler: IRText) -> Iterator[Source]:
        if not is_valid(simpler):
            return
        if case.flaw:
            for text, flaw in islice(flawed_texts(simpler.text, case.flaw.name), _SITES_TRIED):
                yield replace(case, text=text, flaw=flaw)
        elif case.spellings:
            yield case.spelled(simpler.text, version, case.spellings)
        else:
            yield replace(case, text=simpler.text).holding(simpler.shared_module)

    plain = IRText(text=printed, llvm_version=version, last_llvm_version=case.last_llvm_version)
    return [plain_stage(fewer_spellings), *module_stages(plain, finish)]
