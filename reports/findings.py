"""Findings as text: one in full, and many at a glance."""

import difflib
import shlex
from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from llconform.cases.findings import BASELINE, Finding
from llconform.cases.outcomes import Outcome
from llconform.reports.model import Report
from llconform.reports.text import counted, named, printable

_LONGEST_DIFF = 2000


def kind_of(finding: Finding) -> str:
    """What many findings may have in common, such as being rules that a verifier lacks."""
    signature, (suite, outcome, at_fault) = finding.signature, finding.cause.symptom
    is_rejection = outcome is Outcome.WRONG and at_fault in ("rejects", "valid")
    if signature.is_gap and is_rejection:
        return f"{suite}: rejected keyword or feature"
    if signature.is_gap and (suite, outcome) == ("verify", Outcome.WRONG):
        return "verify: missing rule"
    return f"{suite}: valid input rejected" if is_rejection else f"{suite}: {outcome} in {at_fault}"


def by_kind(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    kinds: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        kinds[kind_of(finding)].append(finding)
    return kinds


def assorted(findings: Iterable[Finding]) -> list[Finding]:
    """The first of each kind, then the second, so that any few show the range of causes."""
    return [each for row in zip_longest(*by_kind(findings).values()) for each in row if each]


def overview(findings: list[Finding], most_kinds: int) -> list[str]:
    """A line for each kind, which names its worst findings with the cases that each fails."""
    kinds = by_kind(findings)
    lines = [
        f"{kind} ({len(members)}): " + named([f"{_label(f)} ({f.reach:,})" for f in members], 4)
        for kind, members in list(kinds.items())[:most_kinds]
    ]
    more = len(kinds) - most_kinds
    return [*map(printable, lines), *[f"and {counted(more, 'other kind')}"] * (more > 0)]


def _label(finding: Finding) -> str:
    signature = finding.signature
    if signature.error and not signature.is_gap:
        return f'"{signature.error[:60]}"'
    return "+".join(signature.features) or signature.at_fault


def statement(finding: Finding, report: Report) -> str:
    return next((r.statement for r in report.requirements if r.id == finding.requirement), "")


def difference(finding: Finding) -> list[str]:
    """Lines that start with `-` for what was expected, `+` for what came, or a space."""
    expected, actual = (printable(text).split("\n") for text in (finding.expected, finding.actual))
    if not finding.expected and not finding.actual:
        return []
    if max(len(expected), len(actual)) == 1:
        return [f"- {expected[0]}", f"+ {actual[0]}"]
    # Cut, because difflib takes quadratic time and an implementation may answer at any length.
    lines = difflib.unified_diff(expected[:_LONGEST_DIFF], actual[:_LONGEST_DIFF], lineterm="")
    return [" ..." if line.startswith("@@") else line for line in list(lines)[3:]]


def replay_command(finding: Finding, report: Report, out: Path) -> str:
    spec = finding.culprit.removesuffix(BASELINE) or report.spec
    words = [str(out / finding.path), spec, *report.replay_options]
    return printable(shlex.join(["llconform", "replay", *words]))


def describe(finding: Finding, most_lines: int = 60) -> str:
    """A finding as plain text: what went wrong, the shrunk case, expected and actual."""

    def section(title: str, text: str) -> list[str]:
        lines = [line[:400] + "..." * (len(line) > 400) for line in text.rstrip().split("\n")]
        if len(lines) > most_lines:
            lines[most_lines:] = [f"... and {len(lines) - most_lines} more lines"]
        if len(lines) == 1:
            return [f"{title + ':':<11}{lines[0]}"] if text else []
        return [f"{title}:", *(f"  {line}" for line in lines)]

    lines = section("problem", finding.message) + section("case", finding.typed_case().show())
    if finding.expected.count("\n") > 8 and "\n" in finding.actual:
        lines += section("expected (-) and actual (+)", "\n".join(difference(finding)))
    else:
        lines += section("expected", finding.expected) + section("actual", finding.actual)
    lines += section("signature", str(finding.signature)) + section("known", finding.reason)
    lines += section("grown", finding.growth) + section("files", named(finding.files))
    if others := [name for name in finding.requirements if name != finding.requirement]:
        lines += section("also in", named(others))
    if finding.culprit:
        lines += section("at fault", f"{finding.culprit}, by the reference")
    if not finding.shrunk:
        lines += section("unshrunk", "the campaign shrinks it when it goes on")
    if finding.fixed:
        lines += section("fixed", "its case passed when it was asked again")
    if finding.flaky:
        lines += section("flaky", "it did not fail again when its case was asked alone")
    return printable("\n".join(lines))
