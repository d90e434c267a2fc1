"""What a campaign has done over all its runs, kept in step with its folder."""

import os
import time
import zlib
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from llconform import output
from llconform.adapters.coverage import PointSet
from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import is_real_llvm
from llconform.campaign.corpus import Corpus, File
from llconform.campaign.schedule import Arm, arm_name
from llconform.campaign.store import Row, Store, Table
from llconform.cases.case import DIGEST_SIZE
from llconform.cases.declaration import Declaration
from llconform.cases.errors import UsageError
from llconform.cases.findings import Finding
from llconform.cases.seeds import Seed
from llconform.cases.vocabularies import suite_of
from llconform.engine.feature_coverage import FeatureCoverage
from llconform.engine.sources import Source
from llconform.engine.tally import Tally
from llconform.reports.model import Sample
from llconform.triage.ledger import Ledger
from llconform.workers.units import Discovery, Plan, Searched, Surveyed

_ONLY = ""
_MOST_SAMPLES = 400
_SAVE_EVERY = 2.0
_MOST_NAMES = 2000
#: For each suite. A further case takes the place of the oldest.
MOST_KEPT = 50_000


class Header(Struct, kw_only=True):
    """Whose campaign this is, and how long it has run."""

    #: What must be the same for the folder to be resumed, by how a message would name it.
    identity: dict[str, str]
    seed: int
    started: str
    runs: int = 0
    seconds: float = 0.0


class SuiteTotals(Struct):
    cases: int = 0
    total_size: int = 0
    seconds: float = 0.0
    census: dict[str, int] = {}
    #: The points of coverage that it was first to reach, and the cases that were kept for them.
    points: int = 0
    kept: int = 0


class StoredCoverage(Struct):
    #: The implementation's name for its points.
    numbering: str = ""
    packed: bytes = b""


class Record:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._store = store = Store(out)
        self.header = store.load(Table.CAMPAIGN, Header).get(_ONLY)
        self.arms = store.load(Table.ARMS, Arm)
        self.tallies = store.load(Table.TALLIES, Tally)
        self.suites = store.load(Table.SUITES, SuiteTotals)
        self.timeline = store.load(Table.TIMELINE, list[Sample]).get(_ONLY, [])
        self.behaviours = {
            suite: FeatureCoverage(stored)
            for suite, stored in store.load(Table.BEHAVIOURS, dict[str, str]).items()
        }
        self.corpus = Corpus(store.load(Table.CORPUS, list[File | None]))
        #: As last saved, which is how workers learn of it.
        self.coverage = store.load(Table.COVERAGE, StoredCoverage).get(_ONLY, StoredCoverage())
        self._points = PointSet()
        try:
            self._points.merge(self.coverage.packed)
        except zlib.error as error:
            store.close()
            raise UsageError(f"{store.path}, table {Table.COVERAGE}: {error}") from error
        self._saved_points = len(self._points)
        #: What this run has to say about its corpus and its feedback.
        self.notes: list[str] = []
        findings = store.load(Table.FINDINGS, Finding)
        self.ledger = Ledger(findings.values())
        self._declarations: dict[str, Declaration] = {}
        self._supervision = Supervision()
        self._unsaved: dict[tuple[Table, str], object] = {}
        # Format 1 counted the cases that a requirement is not about among these.
        for id, tally in self.tallies.items() if store.is_outdated else ():
            tally.inconclusive = 0
            self._unsaved[Table.TALLIES, id] = tally
        self._stored, self._saved = findings, time.monotonic()
        # A run may have been killed between storing a finding and writing its folder.
        self._written: dict[str, Finding] = {}

    def check_identity(self, plan: Plan, declarations: list[Declaration]) -> None:
        """Refuse another's folder. Some of the identity is known before anything is started."""
        stored = self.header.identity if self.header else {}
        for what, ours in _identity(plan, declarations).items():
            if (theirs := stored.get(what, ours)) != ours:
                raise UsageError(
                    f"{self.out} holds a campaign with another {what}: {theirs or 'none'}, "
                    f"not {ours or 'none'}. Choose another --out"
                )

    def begin_run(self, plan: Plan, survey: Surveyed) -> Header:
        declarations = survey.declarations
        self.check_identity(plan, declarations)
        self.corpus.open(plan.settings.corpus, plan.settings.seed, self.note)
        if (
            plan.settings.feedback
            and is_real_llvm(plan.settings.implementation)
            and not survey.coverage
        ):
            self.note(
                "this LLVM gives no coverage feedback: that needs x86-64 Linux and the X86 "
                "target, or a build with SanitizerCoverage"
            )
        if survey.coverage and survey.coverage != self.coverage.numbering:
            self._renumber(survey.coverage)
        self.header = self.header or Header(
            identity=_identity(plan, declarations),
            seed=plan.settings.seed,
            started=datetime.now(UTC).isoformat(timespec="seconds"),
        )
        self.header.runs += 1
        self._declarations = dict(zip(plan.culprits, declarations, strict=True))
        self._supervision = plan.settings.supervision
        return self.header

    def note(self, line: str) -> None:
        self.notes.append(line)

    def arm(self, family: str, source: Source) -> Arm:
        return self.arms.setdefault(arm_name(family, source), Arm(family, source=source))

    def kept_count(self, suite: str) -> int:
        return self.suites[suite].kept if suite in self.suites else 0

    def kept(self, suite: str, number: int) -> Seed | None:
        """They are read when they are wanted, so that memory does not grow with them."""
        key = _kept_key(suite, number)
        if isinstance(unsaved := self._unsaved.get((Table.KEPT, key)), Seed):
            return unsaved
        return self._store.load(Table.KEPT, Seed, key).get(key)

    def discover(self, arm: Arm, discoveries: list[Discovery]) -> int:
        """Keep the cases that reached new code, and say how many points are new."""
        totals, before = self.suites.setdefault(arm.suite, SuiteTotals()), len(self._points)
        for each in discoveries:
            if self._points.add(each.points) and each.seed:
                self._unsaved[Table.KEPT, _kept_key(arm.suite, totals.kept)] = each.seed
                totals.kept += 1
        totals.points += len(self._points) - before
        self._unsaved[Table.SUITES, arm.suite] = totals
        return len(self._points) - before

    def add(self, arm: Arm, searched: Searched) -> int:
        """Count a finished search, and say how many of its feature pairs are new."""
        suite, result = suite_of(arm.family), searched.result
        totals = self.suites.setdefault(suite, SuiteTotals())
        totals.cases += len(result.digests) // DIGEST_SIZE
        totals.total_size += result.total_size
        totals.seconds += searched.seconds
        totals.census = _bounded(Counter(totals.census) + Counter(result.census))
        self._unsaved[Table.ARMS, arm.name] = arm
        self._unsaved[Table.SUITES, suite] = totals
        for id, more in result.tallies.items():
            tally = self.tallies.setdefault(id, Tally())
            tally.add(replace(more, seconds=searched.seconds / len(result.tallies)))
            self._unsaved[Table.TALLIES, id] = tally
        behaviours = self.behaviours.setdefault(suite, FeatureCoverage())
        if new := behaviours.absorb(searched.behaviours):
            self._unsaved[Table.BEHAVIOURS, suite] = behaviours.stored()
        for finding in result.findings:
            # A suspect has no case, and may have become part of another finding meanwhile.
            if finding.case is not None or self.ledger.get(finding.path):
                self.ledger.add(finding)
        return new

    def now(self) -> Sample:
        return Sample(
            seconds=round(self.header.seconds, 1) if self.header else 0.0,
            cases=sum(totals.cases for totals in self.suites.values()),
            behaviours=sum(map(len, self.behaviours.values())),
            findings=len(self.ledger.ranked()),
            points=len(self._points),
        )

    def sample_progress(self) -> None:
        """Samples thin out as the campaign grows, so that their number is bounded."""
        now = self.now()
        if self.timeline and now.seconds - self.timeline[-1].seconds < 1 + now.seconds / 200:
            return
        self.timeline.append(now)
        if len(self.timeline) > _MOST_SAMPLES:
            del self.timeline[1 : _MOST_SAMPLES // 2 : 2]
        self._unsaved[Table.TIMELINE, _ONLY] = self.timeline

    def save_if_due(self) -> None:
        """Each save waits for the disk. Counts can wait, as their cases would be run again."""
        is_urgent = not all(map(self._is_written, self.ledger.ranked()))
        if is_urgent or time.monotonic() - self._saved > _SAVE_EVERY:
            self.save()

    def save(self) -> None:
        """The database first: a finding's folder can be written again from it."""
        findings = {each.path: each for each in self.ledger}
        changed = [each for each in findings.values() if each is not self._stored.get(each.path)]
        gone = self._stored.keys() - findings.keys()
        unwritten = [each for each in self.ledger.ranked() if not self._is_written(each)]
        if len(self._points) != self._saved_points:
            self.coverage.packed, self._saved_points = self._points.packed(), len(self._points)
            self._unsaved[Table.COVERAGE, _ONLY] = self.coverage
        for key, files in self.corpus.changed_rows().items():
            self._unsaved[Table.CORPUS, key] = files
        rows: list[Row] = [(*place, value) for place, value in self._unsaved.items()]
        rows.append((Table.CAMPAIGN, _ONLY, self.header))
        rows += [(Table.FINDINGS, each.path, each) for each in changed]
        rows += [(Table.FINDINGS, path, None) for path in gone]
        self._store.save(rows)
        self._unsaved, self._stored, self._saved = {}, findings, time.monotonic()
        for finding in unwritten:
            self.write_folder(finding)
        for path in gone:
            output.remove_finding(path, self.out)

    def _renumber(self, numbering: str) -> None:
        if self._points:
            self.note(
                "the implementation's code has changed, so coverage is counted afresh; "
                "the cases that were kept stay"
            )
        self.coverage, self._points, self._saved_points = StoredCoverage(numbering), PointSet(), 0
        self._unsaved[Table.COVERAGE, _ONLY] = self.coverage
        for suite, totals in self.suites.items():
            totals.points = 0
            self._unsaved[Table.SUITES, suite] = totals

    def _is_written(self, finding: Finding) -> bool:
        """Its counts alone do not call for writing the folder again."""
        written = self._written.get(finding.path)
        return written is not None and _gist(written) == _gist(finding)

    def write_folder(self, finding: Finding) -> None:
        declaration = self._declarations[finding.culprit]
        output.write_finding(finding, declaration, self._supervision, self.out)
        self._written[finding.path] = finding

    def close(self) -> None:
        self._store.close()


def _bounded(census: Counter[str]) -> dict[str, int]:
    """Random pipelines and users' files have no end of names, so the rarest are dropped."""
    return dict(census.most_common(_MOST_NAMES * 3 // 4)) if len(census) > _MOST_NAMES else census


def _kept_key(suite: str, number: int) -> str:
    return f"{suite} {number % MOST_KEPT}"


def _gist(finding: Finding) -> tuple[object, ...]:
    return finding.signature, finding.outcome, finding.shrunk, finding.flaky, finding.case


def _identity(plan: Plan, declarations: list[Declaration]) -> dict[str, str]:
    settings = plan.settings
    identity = {
        "implementation": settings.implementation,
        "--against": plan.against or "",
        "seed": str(settings.seed),
        "--passes": " ".join(settings.passes),
        "--triple": " ".join(settings.triples),
        "--cpu": " ".join(settings.cpus),
        "--llvm-option": " ".join(settings.llvm_options),
    }
    if any(map(is_real_llvm, (settings.implementation, plan.against or ""))):
        identity["CXXFLAGS"] = os.environ.get("CXXFLAGS", "")
    if declarations:
        identity["level"] = settings.level or declarations[0].level
        versions = (f"{each.name} {each.version}".strip() for each in declarations)
        identity["version of the implementation"] = " against ".join(versions)
    return identity
