"""What is asked of the answer to a valid text."""

import re

from llconform.cases.ir_text import difference
from llconform.cases.text import Parsed, Reprinted, Source
from llconform.reference.ir.reader import InvalidError, UnsupportedError, read_module
from llconform.suites.requirement import Inconclusive, Mismatch

# `opt` names a module after its file, in these lines.
_MODULE_ID = re.compile(r"\A\s*; ModuleID = .*\n")
_SOURCE_FILENAME = re.compile(r"\A\s*source_filename = .*\n")


def _rejected(at_fault: str, expected: str, error: str) -> Mismatch:
    return Mismatch(at_fault, "valid text is rejected", expected, error, error=error)


def is_accepted(source: Source, answer: Parsed) -> None:
    if not answer.accepted:
        raise _rejected("parse.rejects", "accepted", answer.error or "")


def keeps_the_module(source: Source, answer: Reprinted) -> None:
    if answer.text is None:
        raise _rejected("reprint.rejects", source.text, answer.error or "")
    if answer.text == source.text:
        return
    version = source.last_llvm_version or source.llvm_version
    try:
        printed = read_module(answer.text, version)
    except InvalidError as error:
        problem = f"the printed text is not valid at line {error.line}: {error.message}"
        raise Mismatch("reprint.invalid", problem, source.printed(), answer.text) from None
    except UnsupportedError:
        raise Inconclusive from None
    if texts := difference(read_module(source.text, version), printed, version):
        raise Mismatch("reprint.module", "the printed text is another module", *texts)


def _without_file_name(text: str, source: Source) -> str:
    text = _MODULE_ID.sub("", text)
    if "source_filename" not in source.text:
        text = _SOURCE_FILENAME.sub("", text)
    return text.lstrip("\n")


def prints_as_llvm(source: Source, answer: Reprinted, expected: Reprinted) -> None:
    if answer.text == expected.text:
        return
    if answer.text is not None:
        right, actual = (_without_file_name(each.text or "", source) for each in (expected, answer))
        if actual == right:
            return
    # What is wrong at `core` as well is the same defect, and goes by the same name.
    keeps_the_module(source, answer)
    raise Mismatch("reprint.layout", "the text is not as LLVM prints it", right, actual)


def prints_it_unchanged(source: Source, answer: Reprinted) -> None:
    """For text in LLVM's own layout, this needs no reference answer, and so no parsing."""
    prints_as_llvm(source, answer, Reprinted(source.text))
