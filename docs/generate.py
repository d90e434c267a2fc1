"""Writes the pages of the manual that follow from the code. `make docs` runs it."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from llconform.adapters.schema import protocol_schema
from llconform.cases.case import EVERY_LLVM, NEWEST_LLVM, OLDEST_LLVM, Operation
from llconform.cases.stored import pretty_json
from llconform.cases.vocabularies import SUITES, vocabulary
from llconform.reports.markdown import table
from llconform.suites.catalogue import requirements_of
from llconform.triage.known_failures import KnownCase, deviation_cases

DOCS = Path(__file__).resolve().parent
NOTICE = "<!-- Generated from the code by `make docs`. -->"


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def _versions(versions: range) -> str:
    first = f"from {versions.start}" * (versions.start > OLDEST_LLVM)
    last = f"to {versions[-1]}" * (versions.stop not in (EVERY_LLVM.stop, NEWEST_LLVM + 1))
    return f"{first} {last}".strip() or "all"


def _catalogue() -> Iterator[str]:
    yield "# Requirements"
    yield "`core` is what any correct implementation does. `exact` adds LLVM's own choices."
    for suite in SUITES:
        yield f"## {suite}"
        yield f"{vocabulary(suite).summary}. See [its operations](suites/{suite}.md)."
        rows = [
            [f"`{each.id}`", each.level, _versions(each.llvm_versions), _cell(each.statement)]
            for each in requirements_of([suite])
        ]
        yield table([["Id", "Level", "LLVM", "Statement"], *rows])


def _python_name(operation: Operation[Any, Any], module: ModuleType) -> str:
    names = vars(module).items()
    in_tables = (
        (f'{name}["{key}"]', each)
        for name, value in names
        if isinstance(value, dict)
        for key, each in value.items()
    )
    return next(name for name, value in (*names, *in_tables) if value is operation)


def _operations() -> Iterator[str]:
    yield "# Operations"
    yield (
        "What an adapter may answer. [In Python](adapters.md#in-python), a method marked "
        "`@answers(NAME)` takes the case and returns the answer. Their fields are those of the "
        "JSON on the suite's page."
    )
    for suite in SUITES:
        module = import_module(f"llconform.cases.{suite}")
        yield f"## {suite}"
        yield f"Import from `{module.__name__}`. See [the suite's page](suites/{suite}.md)."
        rows = []
        for each in vocabulary(suite).operations:
            types = each.case_type.__name__, each.answer_type.__name__
            names = each.name, _python_name(each, module), *types
            rows.append([*(f"`{name}`" for name in names), _cell(each.summary)])
        yield table([["Operation", "Name", "Case", "Answer", "Asks"], *rows])


def _deviations() -> dict[str, KnownCase]:
    """Each once, by a name for its file."""
    return {
        f"{suite}-{known.case.digest().hex()[:6]}": known
        for suite in SUITES
        for version in range(NEWEST_LLVM, OLDEST_LLVM - 1, -1)
        for known in deviation_cases([suite], version)
    }


def _deviations_page(deviations: dict[str, KnownCase]) -> Iterator[str]:
    yield "# Where LLVM is wrong"
    yield (
        "Here LLVM contradicts its own documentation, crashes on valid input, or changes what a "
        "program means. The reference stays right. Certifying or fuzzing one of the listed "
        "versions reports the failure as `known`; for any other implementation it is a failure. "
        "The entries are in `corpus/deviations/`. Only LLVM 13, 14, 16, 19 and 22 were run; any "
        "other version is listed because it lies next to one that fails."
    )
    for name, known in deviations.items():
        entry = known.entry
        versions = ", ".join(map(str, entry.llvm_versions)) or "all versions"
        yield f"## `{entry.at_fault}` ({known.requirement.suite}, {entry.outcome}): LLVM {versions}"
        yield " ".join(entry.reason.split())
        link = f" The case is [{name}.ll](deviations/{name}.ll)." * (known.case.ir() is not None)
        yield f"It breaks `{entry.requirement}`.{link}"
        yield f"```\n{known.case.show().rstrip()}\n```"


def pages() -> dict[Path, bytes]:
    deviations = _deviations()
    texts = {
        "requirements.md": "\n\n".join([NOTICE, *_catalogue()]) + "\n",
        "operations.md": "\n\n".join([NOTICE, *_operations()]) + "\n",
        "deviations.md": "\n\n".join([NOTICE, *_deviations_page(deviations)]) + "\n",
        **{
            f"deviations/{name}.ll": ir
            for name, known in deviations.items()
            if (ir := known.case.ir())
        },
    }
    files = {DOCS / name: text.encode(errors="surrogateescape") for name, text in texts.items()}
    return files | {DOCS / "protocol.schema.json": pretty_json(protocol_schema())}


if __name__ == "__main__":
    for stale in DOCS.glob("deviations/*.ll"):
        stale.unlink()
    for path, content in pages().items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
