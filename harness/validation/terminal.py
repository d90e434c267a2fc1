"""Results as a person reads them."""

from collections import Counter
from textwrap import indent

from llconform.reference.ir.printer.names import identifier
from llconform.reports.text import printable
from llconform.validation.request import Request
from llconform.validation.results import FunctionVerdict, Result


def described(result: Result, request: Request) -> str:
    if result.function is None:
        is_placed = result.message.startswith(f"{result.path}:")
        return printable(result.message if is_placed else f"{result.path}: {result.message}")
    subject = f"{result.path}: @{identifier(result.function)}"
    if result.verdict is FunctionVerdict.REFINES:
        note = f"; {result.message}" * bool(result.message and result.inputs)
        return printable(f"{subject} refines ({_evidence(result)}{note})")
    if result.verdict is FunctionVerdict.INCONCLUSIVE:
        return printable(f"{subject} is inconclusive: {result.message}")
    reason, _, details = result.message.partition("\n")
    lines = [*details.splitlines(), f"repeat with: {request.command(result.path, result.function)}"]
    heading = (
        f"{subject} differs" if result.verdict is FunctionVerdict.DIFFERS else f"{subject}: crash"
    )
    return printable(f"{heading}: {reason}\n" + indent("\n".join(lines), "    "))


def _evidence(result: Result) -> str:
    if not result.inputs:
        return result.message
    inputs = f"{result.inputs:,} input{'s' * (result.inputs != 1)}"
    return f"proved on all {inputs}" if result.exhaustive else f"tested on {inputs}, not proved"


def summary(verdicts: Counter[FunctionVerdict], unjudged_files: int) -> str:
    counts = ", ".join(
        f"{verdicts[each]} {each}" for each in reversed(FunctionVerdict) if verdicts[each]
    )
    parts = [f"{verdicts.total()} functions: {counts}"] * bool(verdicts)
    parts += [f"{unjudged_files} files not judged"] * bool(unjudged_files)
    return "; ".join(parts)
