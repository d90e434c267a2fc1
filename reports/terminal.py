"""The summary that `certify` prints."""

import textwrap
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from llconform.cases.outcomes import Level, Outcome
from llconform.cases.vocabularies import suite_of
from llconform.reports import summary
from llconform.reports.model import Report, Verdict

_MOST_FINDINGS = 10
_STATE_STYLES = {"pass": "green", "partial": "yellow", "fail": "bold red", "untested": "dim"}
_VERDICT_STYLES = {
    Verdict.CONFORMS: "bold green",
    Verdict.DOES_NOT_CONFORM: "bold red",
    Verdict.COULD_NOT_TEST: "bold yellow",
}


def plain_console(stderr: bool = False) -> Console:
    """One that takes text as it is: an implementation's output is never markup."""
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=stderr)


def print_report(report: Report, out: Path, console: Console) -> None:
    _print_findings(report, out, console)
    for obstacle in summary.obstacles(report)[:_MOST_FINDINGS]:
        console.print(f"{obstacle}\n", style="yellow")
    console.print(_table(report))
    for title, lines in summary.caveats(report).items():
        console.print(f"{title}:", style="bold")
        console.print("".join(f"  {line}\n" for line in lines))
    console.print(f"{summary.counted(report.cases, 'case')} in {report.seconds:.1f} s")
    console.print(summary.printable(f"Repeat: {report.command}\nReport: {out / 'report.html'}"))
    console.print(summary.headline(report), style=_VERDICT_STYLES[report.verdict])


def _print_findings(report: Report, out: Path, console: Console) -> None:
    new = [finding for finding in report.findings if finding.outcome is not Outcome.KNOWN]
    for finding in new[:_MOST_FINDINGS]:
        title = f"{finding.outcome.upper()} {finding.requirement} ({finding.level})"
        console.print(title, style="bold red")
        replay = f"replay:    {summary.replay_command(finding, report, out)}"
        body = "\n".join([summary.statement(finding, report), summary.describe(finding), replay])
        console.print(textwrap.indent(body, "  ") + "\n")
    if len(new) > _MOST_FINDINGS:
        console.print(f"... and {len(new) - _MOST_FINDINGS} more in the report\n")


def _table(report: Report) -> Table:
    table = Table("suite", *(f"{level} requirements" for level in Level), box=box.SIMPLE_HEAD)
    offered = set(map(suite_of, report.implementation.operations))
    for suite, by_level in summary.scores(report).items():
        if suite not in offered:
            continue  # "Not tested" names it.
        cells = (Text(str(score), _STATE_STYLES[score.state]) for score in by_level.values())
        table.add_row(suite, *cells)
    return table
