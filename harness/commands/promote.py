"""`llconform promote`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from llconform.cases.stored import reading
from llconform.commands import options
from llconform.corpus import regressions
from llconform.output import read_finding


def promote(
    finding: options.FindingFolder,
    folder: Annotated[
        Path,
        Option(
            "--dir",
            metavar="DIR",
            help="Where to keep it. Default: with the kit's own cases.",
            show_default=False,
        ),
    ] = regressions.FOLDER,
) -> None:
    """Keep a finding's case as a regression test.

    Every certification replays the kit's own cases. Run this in a clone, and commit the file.
    """
    stored = read_finding(finding)
    with reading(folder):
        print(f"promoted to {regressions.keep(stored, folder)}")
