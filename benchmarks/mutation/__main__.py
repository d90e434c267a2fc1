"""Mutates `reference/` mechanically, and lets the shipped suites and golden files judge."""

import argparse
import gc
import os
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path

from mutants import every_mutant, sample
from recording import Recording, record
from scores import EQUIVALENT, Row, append, read_rows, read_verdicts, summary
from sources import reference_files


def _recording(work: Path) -> Recording:
    recording: Recording = pickle.loads((work / "recording.pickle").read_bytes())
    if recording.sources != reference_files():
        raise SystemExit("the reference has changed: run `record` again")
    return recording


def _record(arguments: argparse.Namespace) -> None:
    recording = record(arguments.seed)
    (arguments.work / "recording.pickle").write_bytes(pickle.dumps(recording))
    (arguments.work / "mutants.pickle").write_bytes(pickle.dumps(every_mutant()))


def _unreached_lines(recording: Recording) -> Iterator[str]:
    judged = recording.lasting
    for batch in recording.batches:
        judged |= batch.answering | batch.checking
    for file, probes in recording.probes.items():
        lines, end = recording.sources[file].splitlines(), (0, 0)
        for probe in sorted(probes, key=lambda each: each.start):
            if probe.start >= end and not judged >> probe.number & 1:
                (line, column), end = probe.start, probe.end
                yield f"{file}:{line}: {lines[line - 1][column:]}"


def _unreached(arguments: argparse.Namespace) -> None:
    print(*_unreached_lines(_recording(arguments.work)), sep="\n")


def _run(arguments: argparse.Namespace) -> None:
    from trial import Fate, trial

    recording = _recording(arguments.work)
    population = pickle.loads((arguments.work / "mutants.pickle").read_bytes())
    print(f"{arguments.count} of {len(population):,} mutants")
    done, verdicts = read_rows(arguments.results), read_verdicts()
    gc.freeze()  # Or each child's collector copies the recording, page by page.
    for mutant in sample(population, arguments.seed, arguments.count):
        if row := done.get(mutant.id):
            is_open = row.fate == Fate.SURVIVES and row.by == "some"
            if not (arguments.again and is_open and verdicts.get(row.id) != EQUIVALENT):
                continue
        source = mutant.source()
        result = trial(mutant, source, recording, arguments.seconds)
        append(arguments.results, Row(mutant.id, *mutant.change(source), *result))
    _score(arguments)


def _score(arguments: argparse.Namespace) -> None:
    print(*summary(list(read_rows(arguments.results).values()), read_verdicts()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/mutation", description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("llconform-out/mutation"))
    commands = parser.add_subparsers(required=True)
    recorder = commands.add_parser("record", help="find which cases reach which code")
    recorder.add_argument("--seed", type=int, default=1, help="as for certify")
    recorder.set_defaults(command=_record)
    lister = commands.add_parser("unreached", help="list the code that no case reaches")
    lister.set_defaults(command=_unreached)
    runner = commands.add_parser("run", help="try a sample; it goes on where RESULTS ends")
    runner.add_argument("results", type=Path)
    runner.add_argument("--seed", type=int, required=True, help="of the sample")
    runner.add_argument("--count", type=int, default=500)
    runner.add_argument("--seconds", type=float, default=3, help="of cases for each mutant")
    runner.add_argument("--again", action="store_true", help="retry the gaps that --seconds spared")
    runner.set_defaults(command=_run)
    scorer = commands.add_parser("score", help="count the fates of a sample")
    scorer.add_argument("results", type=Path)
    scorer.set_defaults(command=_score)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(arguments.work.resolve() / "cache")
    sys.dont_write_bytecode = False
    arguments.command(arguments)


if __name__ == "__main__":
    main()
