"""A default `certify` of a sound implementation, on seed after seed. Every alarm needs a reason."""

import argparse
import json
import subprocess
import sys
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("impl", help="reference, or llvm:22")
    parser.add_argument("out", type=Path, help="where each seed's report is kept")
    parser.add_argument("--first", type=int, default=101)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--jobs", default="2")
    arguments = parser.parse_args()
    alarms = 0
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        out = arguments.out / str(seed)
        options = [f"--seed={seed}", f"--jobs={arguments.jobs}", f"--out={out}"]
        command = [sys.executable, "-m", "llconform", "certify", arguments.impl, *options]
        status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
        report = json.loads((out / "report.json").read_text())
        paths = [out / each["path"] for each in report["findings"] if each["outcome"] != "known"]
        print(f"seed {seed}: status {status} in {report['seconds']:.0f} s", *paths, flush=True)
        alarms += status != 0
    print(f"{alarms} of {arguments.seeds} seeds raised an alarm")
    return bool(alarms)


if __name__ == "__main__":
    sys.exit(main())
