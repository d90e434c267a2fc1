"""Records how much each of LLVM's deviations explains.

Run it after a change to a generator. A deviation gets the highest rate of any version named.
"""

import argparse
import sys
from collections import defaultdict
from contextlib import closing
from importlib.metadata import version

from llconform.certification import Certification
from llconform.cores import chosen_jobs
from llconform.corpus.known import DEVIATIONS, Extent, deviations, read_known
from llconform.corpus.known_editing import edit_known
from llconform.settings import Settings
from llconform.triage.extents import Extents, to_record
from llconform.workers.local import LocalPool
from llconform.workers.units import Plan

#: Its families are small, and a rate on few cases would allow for much growth.
_TIMES_THE_CASES = {"transforms": 3}


def _rate(extent: Extent) -> float:
    return extent.random[0] / max(extent.random[1], 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llvm", nargs="+", type=int, help="major versions")
    parser.add_argument("--suite", action="append")
    arguments = parser.parse_args()
    for suite in arguments.suite or sorted(path.stem for path in DEVIATIONS.glob("*.toml")):
        path = DEVIATIONS / f"{suite}.toml"
        entries, highest = read_known(path), defaultdict[int, Extents](dict)
        for llvm in [each for each in arguments.llvm if deviations(suite, each)]:
            spec, scale = f"llvm:{llvm}", _TIMES_THE_CASES.get(suite, 1)
            settings = Settings(implementation=spec, suites=(suite,), seed=0, scale=scale)
            with closing(LocalPool(chosen_jobs(None))) as pool:
                run = Certification(Plan(settings, None, (), version("llconform")), pool)
                run.run()
            for finding in run.findings():
                if not (finding.is_known or finding.growth):
                    print(f"{spec}, not listed: {finding.requirement}, {finding.signature}")
            for excuse in run.survey.excuses:
                rows = highest[entries.index(excuse.entry)]
                # Fixed cases differ between versions.
                for id, extent in run.extents_of(excuse.cause).items():
                    rows[id] = max(Extent(extent.random), rows.get(id, Extent()), key=_rate)
        measured = {
            position: to_record(rows, entries[position].requirement, is_whole_suite=True)
            for position, rows in highest.items()
        }
        edit_known(path, measured=measured)
        print(f"{suite}: measured {len(measured)} of {len(entries)} entries", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
