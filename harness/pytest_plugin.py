"""Makes each requirement a pytest test, of the implementation that `--impl` names."""

import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import hypothesis
import msgspec
import pytest

from llconform.adapters.launch import SPEC_HELP, launch
from llconform.adapters.smoke import smoke_test
from llconform.cases.declaration import Support
from llconform.cases.errors import CannotTest, UsageError
from llconform.cases.findings import Finding, Origin
from llconform.cases.outcomes import FAILURES, Level, Outcome
from llconform.engine import hypothesis_cases
from llconform.engine.properties import properties
from llconform.engine.runner import Runner
from llconform.engine.sources import CaseSource
from llconform.engine.tally import requirement_results
from llconform.reports.findings import describe
from llconform.reports.model import RequirementResult
from llconform.reports.text import printable
from llconform.settings import Settings, chosen_seed, chosen_suites
from llconform.suites.catalogue import by_family, requirements_of
from llconform.suites.requirement import Family, Profile, Requirement
from llconform.triage.extents import with_growth

_SETTINGS = pytest.StashKey[Settings]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("llconform").addoption
    add("--llconform-impl", metavar="IMPL", help=f"the implementation to test: {SPEC_HELP}")
    add("--llconform-suite", action="append", metavar="NAME", help="run only this suite")
    add("--llconform-level", type=Level, choices=list(Level), help="default: the declared level")
    add("--llconform-profile", type=Profile, choices=list(Profile), default=Profile.QUICK)
    add("--llconform-seed", type=int, metavar="N", help="default: a new one")
    add("--llconform-known", metavar="FILE", help="a file of known failures")
    add("--llconform-only", action="append", metavar="PATTERN", help="only these requirements")
    add("--llconform-corpus", action="append", metavar="DIR", help="your own .ll files, as cases")


@pytest.hookimpl(trylast=True)  # After Hypothesis's plugin has loaded its profile.
def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "xdist_group(name): tests that share one family's answers")
    option = config.option
    if handed := getattr(config, "workerinput", {}).get("llconform"):
        config.stash[_SETTINGS] = msgspec.json.decode(handed, type=Settings)
        return
    try:
        settings = config.stash[_SETTINGS] = Settings(
            implementation=option.llconform_impl or "reference",
            suites=chosen_suites(option.llconform_suite),
            level=option.llconform_level,
            profile=option.llconform_profile,
            seed=_seed(config),
            known=option.llconform_known,
            only=tuple(option.llconform_only or ()),
            corpus=tuple(option.llconform_corpus or ()),
            scale=hypothesis_cases.scale(),
        ).narrowed()
        if option.llconform_impl or settings.known:
            with launch(settings.implementation, settings.suites) as implementation:
                smoke_test(implementation, settings.suites)
                Runner(implementation, settings)
    except UsageError as error:
        raise pytest.UsageError(printable(str(error))) from None
    except CannotTest as error:
        pytest.exit(printable(str(error)), returncode=3)


def _seed(config: pytest.Config) -> int:
    """One seed serves the kit's cases and Hypothesis's, whichever option gave it."""
    given: int | None = config.option.llconform_seed
    if given is None and (word := config.getoption("--hypothesis-seed", None)) is not None:
        given = int(word) if word.isdecimal() else zlib.crc32(word.encode())
    return 0 if given is None and hypothesis.settings().derandomize else chosen_seed(given)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Every worker must have the controller's seed."""
    node.workerinput["llconform"] = msgspec.json.encode(node.config.stash[_SETTINGS]).decode()


def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    """An implementation that supports nothing has not passed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == pytest.ExitCode.OK and session.config.option.llconform_impl and reporter:
        ran = reporter.stats.get("passed") or reporter.stats.get("xfailed")
        if reporter.stats.get("skipped") and not ran:
            session.exitstatus = 3


def pytest_report_header(config: pytest.Config) -> str:
    return f"llconform: as `{config.stash[_SETTINGS].command()}`"


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: object
) -> list[pytest.Item] | None:
    """The properties repeat the requirements, so only `-m hypothesis` collects them."""
    is_ours = name == "test_property" and collector.path.name == "test_requirements.py"
    return [] if is_ours and collector.config.option.markexpr != "hypothesis" else None


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if metafunc.function.__name__ == "test_property" and "holds" in metafunc.fixturenames:
        by_name = properties(metafunc.config.stash[_SETTINGS])
        metafunc.parametrize("holds", by_name.values(), ids=list(by_name))
    if "conformance" in metafunc.fixturenames:
        metafunc.parametrize(
            "requirement",
            [
                pytest.param(each, id=each.id, marks=pytest.mark.xdist_group(each.family.name))
                for each in metafunc.config.stash[_SETTINGS].requirements()
            ],
        )


class _Tested(NamedTuple):
    requirements: dict[str, RequirementResult]
    findings: list[Finding]


class _Results:
    """A family runs when the first of its requirements does, for all that are selected."""

    def __init__(self, run: Runner, selected: list[Requirement[Any, Any]]) -> None:
        self.run = run
        self._selected = by_family(selected)
        self._whole = by_family(requirements_of(run.settings.suites, corpus=run.settings.corpus))
        self._done: dict[Family[Any], _Tested] = {}

    def of(self, family: Family[Any]) -> _Tested:
        if family not in self._done:
            self._done[family] = self._test(family, self._selected[family])
        return self._done[family]

    def _test(self, family: Family[Any], requirements: list[Requirement[Any, Any]]) -> _Tested:
        run, settings = self.run, self.run.settings
        saved = hypothesis_cases.SavedFailures(settings.implementation, requirements[0])
        result = run.family(requirements, self._first_sources(saved, requirements[0]))
        excuses = (each for each in run.triage.excuses if each.cause.suite == result.suite)
        measured = ((each, result.observations.extents_of(each.cause)) for each in excuses)
        findings = with_growth(result.findings, measured)
        saved.update(findings, requirements == self._whole[family] and not result.trouble)
        untested = {each.id: why for each in requirements if (why := run.why_untested(each))}
        troubles = {family.name: result.trouble} if result.trouble else {}
        results = requirement_results(
            requirements, result.tallies, findings, untested, troubles, keeps_all=True
        )
        return _Tested({each.id: each for each in results}, findings)

    def _first_sources(
        self, saved: hypothesis_cases.SavedFailures, requirement: Requirement[Any, Any]
    ) -> Iterator[CaseSource]:
        yield saved.source()
        family, settings = requirement.family, self.run.settings
        support = Support(requirement.suite, self.run.implementation.declaration)
        count = settings.scaled(family.drawn)
        drawn = hypothesis_cases.drawn_cases(family, support, count, settings.seed)
        yield CaseSource(drawn, Origin.GENERATED, is_measured=False)


@pytest.fixture(scope="session")
def _llconform_results(request: pytest.FixtureRequest) -> Iterator[_Results]:
    settings = request.config.stash[_SETTINGS]
    selected: list[Any] = [
        item.callspec.params["requirement"]
        for item in request.session.items
        if isinstance(item, pytest.Function) and "conformance" in item.fixturenames
    ]
    with launch(settings.implementation, settings.suites, settings.supervision) as implementation:
        yield _Results(Runner(implementation, settings), selected)


@pytest.fixture
def conformance(request: pytest.FixtureRequest, _llconform_results: _Results) -> Any:
    """A function that tests one requirement, and ends the test as its outcome says."""

    def require(requirement: Requirement[Any, Any]) -> None:
        family = _llconform_results.of(requirement.family)
        result = family.requirements[requirement.id]
        findings = [each for each in family.findings if requirement.id in each.requirements]
        stale = [
            printable(f"stale known failure: {entry}")
            for entry in _llconform_results.run.stale([requirement])
            if not entry.is_deviation
        ]
        if stale or result.is_unjudgeable() or result.outcome in (*FAILURES, Outcome.ADAPTER_ERROR):
            repeat = f"repeat with: --llconform-seed={request.config.stash[_SETTINGS].seed}"
            parts = [result.statement, *map(describe, findings), printable(result.note), *stale]
            pytest.fail("\n\n".join(filter(None, [*parts, repeat])), pytrace=False)
        if result.outcome is Outcome.KNOWN:
            pytest.xfail(printable(findings[0].reason))
        if result.outcome is Outcome.UNSUPPORTED:
            pytest.skip(printable(result.note))

    return require
