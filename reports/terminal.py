"""The summary that `certify` prints."""

import textwrap
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from llconform.cases.outcomes import Level
from llconform.cases.vocabularies import suite_of
from llconform.reports import findings, summary
from llconform.reports.model import Conformance, Report
from llconform.reports.text import counted, printable

_MOST_IN_FULL = 5
_MOST_KINDS = 15
_STATE_STYLES = {"pass": "green", "partial": "yellow", "fail": "bold red", "untested": "dim"}
_VERDICT_STYLES = {
    Conformance.CONFORMS: "bold green",
    Conformance.DOES_NOT_CONFORM: "bold red",
    Conformance.COULD_NOT_TEST: "bold yellow",
}


def plain_console(stderr: bool = False) -> Console:
    """One that takes text as it is: an implementation's output is never markup."""
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=stderr)


def print_report(report: Report, out: Path, console: Console) -> None:
    _print_findings(report, out, console)
    for obstacle in summary.obstacles(report)[:_MOST_IN_FULL]:
        console.print(f"{obstacle}\n", style="yellow")
    console.print(_table(report))
    for title, lines in summary.caveats(report, folded=True).items():
        console.print(f"{title}:", style="bold")
        console.print("".join(f"  {line}\n" for line in lines))
    console.print(f"{counted(report.cases, 'case')} in {report.seconds:.1f} s")
    console.print(printable(f"Repeat: {report.command}\nReport: {out / 'report.html'}"))
    console.print(summary.headline(report), style=_VERDICT_STYLES[report.verdict])


def _print_findings(report: Report, out: Path, console: Console) -> None:
    new = [finding for finding in report.findings if not finding.is_known]
    is_long = len(new) > _MOST_IN_FULL
    if is_long:
        console.print(f"{len(new)} findings by kind, with the cases that each fails:", style="bold")
        console.print("".join(f"  {line}\n" for line in findings.overview(new, _MOST_KINDS)))
    for finding in findings.assorted(new)[:_MOST_IN_FULL]:
        title = f"{finding.outcome.upper()} {finding.requirement} ({finding.level})"
        console.print(title, style="bold red")
        description = findings.describe(finding, most_lines=15 if is_long else 60)
        replay = f"replay:    {findings.replay_command(finding, report, out)}"
        body = "\n".join([findings.statement(finding, report), description, replay])
        console.print(textwrap.indent(body, "  ") + "\n")
    if is_long:
        console.print(f"... and {len(new) - _MOST_IN_FULL} more in the report\n")


def _table(report: Report) -> Table:
    table = Table("suite", *(f"{level} requirements" for level in Level), box=box.SIMPLE_HEAD)
    offered = set(map(suite_of, report.implementation.operations))
    for suite, by_level in summary.scores(report).items():
        if suite not in offered:
            continue  # "Not tested" names it.
        cells = (Text(str(score), _STATE_STYLES[score.state]) for score in by_level.values())
        table.add_row(suite, *cells)
    return table
