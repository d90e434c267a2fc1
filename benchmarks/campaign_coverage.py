"""The share of InstCombine's blocks that a campaign reaches, with feedback and without.

It needs an LLVM whose shared library keeps its symbols, as conda-forge's does. Time is the
processor time of the whole campaign, so 1,200 s is ten minutes on two cores. The control measures
coverage as well, but keeps no case and does not steer by it. Further arguments go to `fuzz`.
"""

import argparse
import json
import re
import sqlite3
import struct
import subprocess
import sys
import tempfile
import time
from array import array
from base64 import b64decode
from bisect import bisect_left
from contextlib import closing, suppress
from pathlib import Path

import psutil

from llconform.adapters.coverage import PointSet
from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import launch
from llconform.adapters.llvm.installs import Install, find_llvm
from llconform.adapters.native import cache_folder

TARGET = 0.6
_SOURCE_FILE = re.compile(r"InstCombine\w+\.cpp|InstructionCombining\.cpp")
_MEMBER = re.compile(r"_ZZ?NK?4llvm\d+(InstCombiner(Impl)?|InstCombinePass|Negator)\d")
_CONTROL = """
import runpy
from llconform.campaign import record, supply
sources, discover = supply.Supply._sources, record.Record.discover
supply.Supply._sources = lambda *given: (each for each in sources(*given) if each != "kept")
record.Record.discover = lambda *given: 0 * discover(*given)
runpy.run_module("llconform", run_name="__main__")
"""


def functions_of_instcombine(llvm: Install) -> set[tuple[int, int]]:
    """Its classes' members and its files' static functions, without their cold parts."""
    (library,) = llvm.query("--link-shared", "--libfiles")
    table = subprocess.run(["readelf", "-sW", library], capture_output=True, text=True, check=True)
    functions, is_its_file = set(), False
    for row in map(str.split, table.stdout.splitlines()):
        if len(row) >= 7 and row[3] == "FILE":
            is_its_file = bool(_SOURCE_FILE.fullmatch(row[-1]))
        if len(row) != 8 or row[3] != "FUNC" or row[7].endswith(".cold"):
            continue
        if (is_its_file and row[4] == "LOCAL") or _MEMBER.match(row[7]):
            functions.add((int(row[1], 16), int(row[2], 0)))
    if "InstCombineCasts.cpp" not in table.stdout:
        sys.exit(f"{library} is stripped")
    return functions


def block_offsets(llvm: Install, spec: str) -> array:
    """From the driver's cache: a count, a hash, and the offset of each point."""
    with launch(spec, ["transforms"], Supervision(timeout=60, coverage=True)) as driver:
        numbering = driver.coverage.numbering
    for path in (cache_folder() / f"llvm-{llvm.version}-driver").glob("blocks-*"):
        content = path.read_bytes()
        count, hash = struct.unpack_from("QQ", content)
        if numbering == f"{count} blocks, {hash}":
            return array("I", content[16 : 16 + 4 * count])
    sys.exit(f"{spec} gives no coverage by breakpoints in one library")


def processor_seconds(process: psutil.Process) -> float:
    seconds = 0.0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(each.cpu_times()[:4])
    return seconds


def campaign(start: list[str], arguments: list[str], out: Path, seconds: float) -> PointSet:
    command = [sys.executable, *start, "fuzz", *arguments, "--for=1d", f"--out={out}"]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None and processor_seconds(process) < seconds:
            time.sleep(1)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    if process.wait() not in (0, 1):
        print(f"{out}: the campaign ended with status {process.returncode}")
    with closing(sqlite3.connect(out / "campaign.sqlite")) as database:
        (stored,) = database.execute("SELECT json FROM coverage").fetchone()
    points = PointSet()
    points.merge(b64decode(json.loads(stored)["packed"]))
    return points


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--impl", default="llvm:21")
    parser.add_argument("--seconds", type=float, default=1200, help="of processor time")
    parser.add_argument("--control", action="store_true", help="then run without feedback")
    parser.add_argument("--out", type=Path, help="keep the campaigns in this folder")
    arguments, rest = parser.parse_known_args()
    llvm = find_llvm(arguments.impl.partition(":")[2])
    offsets = block_offsets(llvm, arguments.impl)
    blocks = {
        point
        for start, size in functions_of_instcombine(llvm)
        for point in range(bisect_left(offsets, start), bisect_left(offsets, start + size))
    }
    runs = {"feedback": ["-m", "llconform"]}
    runs |= {"control": ["-c", _CONTROL]} if arguments.control else {}
    shares = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, start in runs.items():
            out = (arguments.out or Path(scratch)) / name
            options = [arguments.impl, "--suite=transforms", *rest]
            points = campaign(start, options, out, arguments.seconds)
            report = json.loads((out / "report.json").read_text())
            shares[name] = sum(point in points for point in blocks) / len(blocks)
            print(
                f"{name}: {shares[name]:.1%} of InstCombine's {len(blocks):,} blocks, and "
                f"{len(points):,} of LLVM's; {report['cases']:,} cases, "
                f"{len(report['findings'])} findings",
                flush=True,
            )
    return shares["feedback"] < max(TARGET, shares.get("control", 0))


if __name__ == "__main__":
    sys.exit(main())
