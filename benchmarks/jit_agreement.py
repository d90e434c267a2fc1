"""On how many generated programs the interpreter agrees with LLVM's JIT."""

import argparse
import sys
import time
from collections import Counter
from functools import partial

from llconform.adapters.launch import launch
from llconform.cases.declaration import Support
from llconform.cases.exec import RUN, Runs
from llconform.engine.judge import Failure, NoFailure, judge
from llconform.engine.sources import nth_case
from llconform.suites.exec import suite, whole_programs

REPORT_EVERY = 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--impl", default="llvm:22")
    parser.add_argument("--programs", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    requirements = [each for each in suite.requirements.values() if each.family is whole_programs]
    totals = Counter[str]()
    with launch(arguments.impl, ["exec"]) as implementation:
        support = Support("exec", implementation.declaration)
        for number in range(arguments.programs):
            case = nth_case(whole_programs, support, arguments.seed, number)
            reply = implementation.ask_one(RUN, case)
            verdicts = [judge(r, case, reply, partial(Runs, case.runs)) for r in requirements]
            failure = next((each for each in verdicts if isinstance(each, Failure)), None)
            if failure:
                print(f"program {number}: {failure.outcome}: {failure.mismatch.message[:200]}")
            declined = NoFailure.UNSUPPORTED in verdicts
            totals["differ" if failure else "declined" if declined else "agree"] += 1
            totals.update(runs=len(case.inputs), instructions=case.size())
            if (number + 1) % REPORT_EVERY == 0:
                print(dict(totals), flush=True)
    print(f"{dict(totals)}; {time.process_time():.0f} s of CPU, not counting the implementation's")
    return 1 if totals["differ"] or totals["declined"] else 0


if __name__ == "__main__":
    sys.exit(main())
