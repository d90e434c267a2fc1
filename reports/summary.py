"""What every rendering of a report says: the headline, the table by suite, what was not tested."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from llconform.cases.declaration import Support
from llconform.cases.outcomes import FAILURES, Level, Outcome
from llconform.cases.vocabularies import SUITES
from llconform.reports.model import UNIMPLEMENTED, Conformance, Report, RequirementResult
from llconform.reports.text import counted, named, printable

_MOST_UNDECIDED = 6
_MOST_CHANGES = 8


@dataclass(frozen=True)
class Score:
    """The outcomes of one suite's requirements at one level."""

    passed: int
    known: int
    failed: int
    broken: int
    untested: int

    @classmethod
    def of(cls, requirements: list[RequirementResult]) -> "Score":
        count = Counter(each.outcome for each in requirements)
        failed = sum(count[outcome] for outcome in FAILURES)
        others = count[Outcome.ADAPTER_ERROR], count[Outcome.UNSUPPORTED]
        return cls(count[Outcome.PASS], count[Outcome.KNOWN], failed, *others)

    @property
    def tested(self) -> int:
        return self.passed + self.known + self.failed

    @property
    def state(self) -> str:
        """`fail`, `untested`, `partial` or `pass`. Only a clean sweep is a pass."""
        if self.failed or self.broken:
            return "fail"
        if not self.tested:
            return "untested"
        return "partial" if self.untested or self.known else "pass"

    def __str__(self) -> str:
        if self.state == "untested":
            return "not tested" if self.untested else "-"
        parts = (
            (self.failed, "fail"),
            (self.broken, "could not run"),
            (self.passed, "pass"),
            (self.known, "known to fail"),
            (self.untested, "not tested"),
        )
        return ", ".join(f"{number} {word}" for number, word in parts if number)


def scores(report: Report) -> dict[str, dict[Level, Score]]:
    return {
        suite: {
            level: Score.of(
                [r for r in report.requirements if (r.suite, r.level) == (suite, level)]
            )
            for level in Level
        }
        for suite in report.suites
    }


def subject(report: Report) -> str:
    return printable(f"{report.implementation.name} {report.implementation.version}".strip())


def scope(report: Report) -> str:
    """How far the verdict reaches, so that a little support is never taken for more."""
    parts = []
    for suite in report.suites:
        asked = [
            r for r in report.requirements if r.suite == suite and report.level.includes(r.level)
        ]
        support = Support(suite, report.implementation)
        if not (tested := Score.of(asked).tested):
            continue
        if tested < len(asked) and not report.only:
            parts.append(f"{suite} ({tested} of {len(asked)})")
        elif report.only:
            parts.append(f"{suite} ({counted(tested, 'chosen requirement')})")
        elif (
            support.lacks
            or support.lacks_in_ir
            or support.limits
            or any(each.declined for each in asked)
        ):
            parts.append(f"{suite} (within its limits)")
        else:
            parts.append(suite)
    return ", ".join(parts)


def known_count(report: Report) -> int:
    return sum(finding.outcome is Outcome.KNOWN for finding in report.findings)


def headline(report: Report) -> str:
    running = report.campaign and report.campaign.running
    state = "Still running. " * bool(running) + "Incomplete. " * (not report.complete)
    declaration = report.implementation
    declared, held = declaration.declared_llvm_version, declaration.llvm_version
    aside = f" (it declares LLVM {declared}, and is held to LLVM {held}, the nearest that is known)"
    return state + _verdict_in_words(report) + aside * bool(declared)


def _verdict_in_words(report: Report) -> str:
    name, known = subject(report), known_count(report)
    against = printable(report.campaign.against or "") if report.campaign else ""
    if report.verdict is Conformance.COULD_NOT_TEST:
        return f"Could not test {name}: {_why_no_verdict(report)}"
    if report.verdict is Conformance.CONFORMS:
        aside = f", but for {counted(known, 'known failure')}" if known else ""
        holds = f"agrees with {against}" if against else "conforms"
        return f"{name} {holds} at level {report.level} in {scope(report)}{aside}"
    if new := len(report.findings) - known:
        fails = f"differs from {against}" if against else "does not conform"
        return f"{name} {fails} at level {report.level}: {counted(new, 'finding')}"
    return f"{name} does not match its known-failure file: --write-known removes the stale entries"


def _why_no_verdict(report: Report) -> str:
    if not report.complete:
        return "the run was interrupted"
    if broken := Score.of(report.requirements).broken:
        return f"{counted(broken, 'requirement')} could not run"
    if unjudged := sum(map(report.cannot_judge, report.requirements)):
        return f"too many cases of {counted(unjudged, 'requirement')} were inconclusive"
    is_asked = any(each.undecided for each in report.requirements)
    return "too few cases were decided" if is_asked else "nothing ran"


def undecided(report: Report) -> list[str]:
    """Why cases gave no evidence, for the requirements with the largest share of such cases."""
    worst = sorted(
        (each for each in report.requirements if each.undecided),
        key=lambda each: (
            not report.cannot_judge(each),
            each.cases / (each.cases + each.undecided),
        ),
    )
    lines = [
        f"{each.id}{' is not tested' * (each.outcome is Outcome.UNSUPPORTED)}: {each.note}"
        for each in worst[:_MOST_UNDECIDED]
    ]
    if rest := worst[_MOST_UNDECIDED:]:
        cases = counted(sum(each.undecided for each in rest), "case")
        lines.append(f"and {cases} of {counted(len(rest), 'other requirement')}")
    return lines


def changes(report: Report) -> list[str]:
    if not (since := report.changes):
        return []
    new = [f"new: {f.requirement}, {f.signature}" for f in report.findings if f.path in since.new]
    fixed = [f"fixed: {each.requirement}, {each.signature}" for each in since.fixed]
    lines = [f"{len(new)} new, {len(fixed)} fixed"]
    for group in (new, fixed):
        more = len(group) - _MOST_CHANGES
        lines += [*group[:_MOST_CHANGES], *[f"and {more} more"] * (more > 0)]
    return lines if new or fixed or report.findings else []


def known_failures(report: Report) -> list[str]:
    return [
        f"{each.requirement}, {each.signature} ({counted(each.hits, 'hit')}): "
        + " ".join(each.reason.split())
        for each in report.findings
        if each.is_known
    ]


def not_tested(report: Report) -> list[str]:
    """A sentence for each kind of thing that the verdict does not cover."""
    lines = []
    if unchosen := [suite for suite in SUITES if suite not in report.suites]:
        lines.append(f"Suites not chosen: {named(unchosen)}")
    if report.only:
        lines.append(f"Requirements other than {named(report.only)}")
    offered = {name.partition(".")[0] for name in report.implementation.operations}
    if absent := [suite for suite in report.suites if suite not in offered]:
        lines.append(f"Suites it does not implement: {named(absent)}")
    by_note: dict[str, list[str]] = defaultdict(list)
    operations: dict[str, None] = {}
    for each in report.requirements:
        is_told = each.undecided or each.outcome is Outcome.ADAPTER_ERROR
        if each.note and each.suite in offered and not is_told:
            if each.note.startswith(UNIMPLEMENTED):
                operations[each.note.removeprefix(UNIMPLEMENTED)] = None
            else:
                by_note[re.sub("^it lacks .*", "it lacks what they need", each.note)].append(
                    each.id
                )
    if operations:
        lines.append(f"Operations it does not implement: {named(list(operations))}")
    lines += [f"{named(ids)}: {note}" for note, ids in by_note.items()]
    for suite in report.suites:
        support = Support(suite, report.implementation)
        if suite in offered and (lacks := support.lacks | support.lacks_in_ir):
            lines.append(f"{suite} cases with {named(sorted(lacks))}")
        lines += [
            f"{suite} cases with {name} over {most:,}"
            for name, most in sorted(support.limits.items())
        ]
    return lines


def caveats(report: Report, folded: bool = False) -> dict[str, list[str]]:
    """What qualifies the verdict, under the headings that have something to say."""
    known = known_failures(report)
    if known and folded:
        cases = counted(sum(each.reach for each in report.findings if each.is_known), "case")
        known = [f"{counted(len(known), 'entry')}, for {cases}; the report has the hits of each"]
    sections = {
        "Since the last report": changes(report),
        "Known failures": known,
        "Stale entries": list(map(str, report.stale)),
        "Undecided cases": undecided(report),
        "Not tested": not_tested(report),
    }
    return {title: list(map(printable, lines)) for title, lines in sections.items() if lines}


def obstacles(report: Report) -> list[str]:
    """Why requirements could not run, where no finding says so."""
    broken = (r.note for r in report.requirements if r.outcome is Outcome.ADAPTER_ERROR and r.note)
    return [printable(note) for note in dict.fromkeys(broken)]
