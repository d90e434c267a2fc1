"""Holds what an implementation prints of a user's file to the module in that file.

Unlike generated text, such a file may be upgraded, folded or completed as it is read.
"""

import re
from itertools import zip_longest
from typing import Final

from llconform.cases.ir_text import difference
from llconform.cases.ir_text.tokens import sites
from llconform.reference.ir.checking import Acceptance, check_text
from llconform.reference.ir.model import EMPTY_ATTRIBUTE_LIST, Function, Module
from llconform.reference.ir.model.opcodes import FLOAT_PREDICATES, INTEGER_PREDICATES, OPCODES
from llconform.reference.ir.verifier.signatures import intrinsic_named
from llconform.suites.requirement import Inconclusive, Mismatch

_ALIGNMENT: Final = re.compile(r", align \d+")
_QUALIFIERS: Final = "|".join(
    [
        *(flag for each in OPCODES.values() for flag in each.flags),
        *INTEGER_PREDICATES,
        *FLOAT_PREDICATES,
        r"inrange\(.*?\)",
    ]
)
#: A type is no qualifier, so this does not match `call void (...) @f()`.
_CONSTANT_EXPRESSION: Final = rf"\b(?:{'|'.join(OPCODES)})(?: (?:{_QUALIFIERS}))* \("


def check_reprint(source: str, printed: str, version: int) -> str:
    """The result says why the two were not compared, if it made an upgrade that only LLVM knows."""
    expected, reread = check_text(source, version).module, check_text(printed, version)
    assert expected is not None
    if reread.module is None:
        problem = f"what it prints is {reread.verdict}: {reread.message}"
        if reread.verdict is Acceptance.INVALID:
            raise Mismatch("reprint.invalid", problem, source, printed)
        raise Inconclusive(problem)
    actual = reread.module
    gone = (each for each in expected.functions if _is_gone(each, actual))
    if upgraded := next((each for each in gone if _may_be_upgraded(each, version)), None):
        return f"its text is not compared, as it upgrades @{upgraded.name}"
    actual.data_layout = actual.data_layout if expected.data_layout else ""
    for module in (expected, actual):
        _forget_what_llvm_rewrites(module)
    texts = difference(expected, actual, version) or ("", "")
    if expected.triple and not expected.data_layout:  # Only `opt` takes a layout from the triple.
        texts = re.sub(_ALIGNMENT, "", texts[0]), re.sub(_ALIGNMENT, "", texts[1])
    for right, other in zip_longest(*map(_lines, texts), fillvalue=""):
        if right != other and not any(sites(_CONSTANT_EXPRESSION, right)):  # That may be folded.
            raise Mismatch("reprint.module", f"it prints `{other}` in place of `{right}`", *texts)
    return ""


def _is_gone(function: Function, module: Module) -> bool:
    other = module.get(function.name)
    return not isinstance(other, Function) or str(other.value_type) != str(function.value_type)


def _may_be_upgraded(function: Function, version: int) -> bool:
    intrinsic = intrinsic_named(function.name, version)
    is_current = intrinsic and intrinsic.full_name(function.value_type) == function.name
    return function.is_intrinsic and (not is_current or function.name.startswith("llvm.dbg."))


def _forget_what_llvm_rewrites(module: Module) -> None:
    named = module.named_metadata.items()
    module.named_metadata = {
        key: nodes for key, nodes in named if nodes and key != "llvm.module.flags"
    }
    for function in module.functions:
        if function.is_intrinsic:
            function.attributes = EMPTY_ATTRIBUTE_LIST


def _lines(printed: str) -> list[str]:
    # `opt` makes a composite type distinct if it has an identifier.
    return printed.replace("distinct !DICompositeType", "!DICompositeType").split("\n")
