"""Cases for an implementation that lacks single keywords, or a use above its definition.

No generator knows of these. A case that has one is drawn again, and if every case has it, as large
modules have `add`, it is rewritten.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Final

from msgspec.structs import replace

from llconform.cases.build import BuildCase
from llconform.cases.build.from_model import Indescribable
from llconform.cases.case import Case, CaseT
from llconform.cases.constructs import USE_ABOVE_DEFINITION
from llconform.cases.declaration import Support
from llconform.cases.exec import Execution
from llconform.cases.exec.runnable import Runnable
from llconform.cases.ir_text import IRText
from llconform.cases.ir_text.keywords import LADDERS, any_keyword, keywords_in
from llconform.cases.ir_text.tokens import PARENTHESES, STRING, sites, substitute
from llconform.cases.text import Source
from llconform.cases.verify.diagnosis import diagnose
from llconform.reference.ir.model import Function, Module, null_value
from llconform.reference.ir.printer import InexpressibleError, print_module
from llconform.reference.ir.reader import ReadError, read_module
from llconform.reference.ir.transforms import Flow
from llconform.strategies.choices import Choices, RandomChoices

_ATTEMPTS: Final = 5
#: A smaller case that always has a keyword is about that keyword, and is not rewritten.
_LARGE: Final = 20
_SUBSTITUTES_TRIED: Final = 3


def covered_case(
    generate: Callable[[Choices, Support], CaseT], choices: Choices, support: Support
) -> CaseT:
    """A case of `generate`, which `support` covers unless all its cases need what is lacking."""
    cases = [generate(choices, support)]
    if not support.lacks_in_ir:
        return cases[0]
    while not support.covers(cases[-1]) and len(cases) < _ATTEMPTS:
        # The simplest choices would go on giving the same case.
        choices = RandomChoices(choices.bits(32))
        cases.append(generate(choices, support))
    if support.covers(cases[-1]):
        return cases[-1]
    # What they all have is what the family is about, which a case must keep in order to count.
    subject = frozenset.intersection(*(case.features() for case in cases))
    for case in cases:
        wanted = subject - support.lacks_in_ir if case.size() >= _LARGE else subject
        rewritten = _rewritten(case, support)
        if isinstance(rewritten, type(case)) and rewritten.features() >= wanted:
            return rewritten
    return cases[0]


def _rewritten(case: Case, support: Support) -> Case | None:
    text = case.as_text if isinstance(case, BuildCase) else case
    if not isinstance(text, IRText) or (isinstance(text, Source) and (text.flaw or text.spellings)):
        return None
    with suppress(ReadError, InexpressibleError, Indescribable):
        for keyword in sorted(support.lacks_in_ir & keywords_in(text.text)):
            text = next(_without(text, keyword, support), text)
        if USE_ABOVE_DEFINITION in support.lacks_in_ir:
            text = _with_module(text, _in_dominance_order(text.module())) or text
        result: Case = text
        if isinstance(case, BuildCase):
            result = BuildCase.of(text.module(), case.llvm_version)
            if "foldable" in result.features() - case.features():
                return None
        return result if support.covers(result) else None
    return None


def _with_module(case: IRText, module: Module) -> IRText | None:
    """If that is as good a case: valid or invalid alike, and defined on the same inputs."""
    version = case.llvm_version
    other = replace(case, text=print_module(module, version))
    if not diagnose(other.text, version).agrees_with(diagnose(case.text, version)):
        return None
    if isinstance(case, Runnable) and isinstance(other, Runnable):
        runs = zip(case.behaviours, other.behaviours, strict=True)
        if any(old.returned and not new.returned for old, new in runs):
            return None
    return None if isinstance(other, Execution) and None in other.runs else other


def _without(case: IRText, keyword: str, support: Support) -> Iterator[IRText]:
    """The keyword is left out, or gives way to one of its kind, or its instructions are removed."""
    word = any_keyword([keyword]).pattern
    others = [other for ladder in LADDERS if keyword in ladder for other in ladder]
    substitutes = [other for other in others if other not in support.lacks_in_ir][
        :_SUBSTITUTES_TRIED
    ]
    payload = rf"(?:{PARENTHESES}|[ =]\d+\b| {STRING})"
    edits = [
        (rf"{word}(?:{PARENTHESES}|=\d+)?", ""),
        (rf"(?:, )?{word}{payload}?", ""),
        *((word, other) for other in substitutes),
    ]
    for pattern, replacement in edits:
        with suppress(ReadError):
            module = read_module(_edited(case.text, pattern, replacement), case.llvm_version)
            if (other := _with_module(case, module)) and keyword not in keywords_in(other.text):
                yield other
    if other := _with_module(case, _without_instructions(case, word)):
        yield other


def _edited(text: str, pattern: str, replacement: str) -> str:
    text = substitute(pattern, replacement, text)
    # A group of attributes cannot be empty, and one that is not defined has none.
    return re.sub(r"(?m)^attributes #\d+ = \{ *\}$", "", text)


def _without_instructions(case: IRText, pattern: str) -> Module:
    module = read_module(case.text, case.llvm_version)
    line_starts = [match.start() for match in re.finditer("(?m)^", case.text)]
    lines = {bisect_right(line_starts, site.start) for site in sites(pattern, case.text)}
    for each in list(module.instructions()):
        if bisect_right(line_starts, each.position) in lines and not each.is_terminator:
            if each.use_count:
                operands = () if each.opcode == "phi" else each.operands
                alike = (it for it in operands if it.type is each.type and it is not each)
                each.replace_all_uses_with(next(alike, None) or null_value(each.type))
            each.erase()
    return module


def _in_dominance_order(module: Module) -> Module:
    definitions: list[Function] = [each for each in module.functions if not each.is_declaration]
    for function in definitions:
        flow = Flow(function)
        live = [flow.blocks[number] for number in reversed(flow.tree.search.postorder)]
        for block in (*live, *(each for each in flow.blocks if not flow.is_live(each))):
            block.move_to(function)
    return module
