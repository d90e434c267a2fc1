"""Makes each requirement a pytest test, of the implementation that `--impl` names."""

from collections.abc import Iterator
from typing import Any

import msgspec
import pytest

from llconform.adapters.launch import SPEC_HELP, launch
from llconform.adapters.smoke import smoke_test
from llconform.cases.errors import CannotTest, UsageError
from llconform.cases.outcomes import FAILURES, Level, Outcome
from llconform.engine.properties import properties
from llconform.engine.run import Run
from llconform.reports.model import FamilyResult
from llconform.reports.summary import describe, printable
from llconform.settings import Settings, chosen_seed, chosen_suites
from llconform.suites.catalogue import by_family
from llconform.suites.requirement import Family, Profile, Requirement

#: The name of the user property in which a test's report carries its family's result.
RESULT_PROPERTY = "llconform"
_SETTINGS = pytest.StashKey[Settings]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("llconform").addoption
    add("--impl", metavar="IMPL", help=f"the implementation to test: {SPEC_HELP}")
    add("--llconform-suite", action="append", metavar="NAME", help="run only this suite")
    add("--llconform-level", type=Level, choices=list(Level), help="default: the declared level")
    add("--llconform-profile", type=Profile, choices=list(Profile), default=Profile.QUICK)
    add("--llconform-seed", type=int, metavar="N", help="default: a new one")
    add("--llconform-known", metavar="FILE", help="a file of known failures")
    add("--llconform-settings", metavar="JSON", help="how `llconform certify` passes all of these")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "xdist_group(name): tests that share one family's answers")
    option = config.option
    if handed := getattr(config, "workerinput", {}).get("llconform") or option.llconform_settings:
        config.stash[_SETTINGS] = msgspec.json.decode(handed, type=Settings)
        return
    try:
        settings = config.stash[_SETTINGS] = Settings(
            implementation=option.impl or "reference",
            suites=chosen_suites(option.llconform_suite),
            level=option.llconform_level,
            profile=option.llconform_profile,
            seed=chosen_seed(option.llconform_seed),
            known=option.llconform_known,
        )
        if option.impl or settings.known:
            with launch(settings.implementation, settings.suites) as implementation:
                smoke_test(implementation, settings.suites)
                Run(implementation, settings)
    except UsageError as error:
        raise pytest.UsageError(printable(str(error))) from None
    except CannotTest as error:
        pytest.exit(printable(str(error)), returncode=3)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """Every worker must have the controller's seed."""
    node.workerinput["llconform"] = msgspec.json.encode(node.config.stash[_SETTINGS]).decode()


def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    """An implementation that supports nothing has not passed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if exitstatus == pytest.ExitCode.OK and session.config.option.impl and reporter:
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


class _Results:
    """A family runs when the first of its requirements does, for all that are selected."""

    def __init__(self, run: Run, selected: list[Requirement[Any, Any]]) -> None:
        self._run = run
        self._selected = by_family(selected)
        self._done: dict[Family[Any], FamilyResult] = {}

    def of(self, requirement: Requirement[Any, Any], item: pytest.Item) -> FamilyResult:
        family = requirement.family
        if family not in self._done:
            result = self._done[family] = self._run.family(self._selected[family])
            if item.config.option.llconform_settings:
                item.user_properties.append((RESULT_PROPERTY, msgspec.json.encode(result).decode()))
            result.digests = b""
        return self._done[family]


@pytest.fixture(scope="session")
def _llconform_results(request: pytest.FixtureRequest) -> Iterator[_Results]:
    settings = request.config.stash[_SETTINGS]
    selected: list[Any] = [
        item.callspec.params["requirement"]
        for item in request.session.items
        if isinstance(item, pytest.Function) and "conformance" in item.fixturenames
    ]
    with launch(settings.implementation, settings.suites, settings.supervision) as implementation:
        yield _Results(Run(implementation, settings), selected)


@pytest.fixture
def conformance(request: pytest.FixtureRequest, _llconform_results: _Results) -> Any:
    """A function that tests one requirement, and ends the test as its outcome says."""

    def require(requirement: Requirement[Any, Any]) -> None:
        family = _llconform_results.of(requirement, request.node)
        result = next(each for each in family.requirements if each.id == requirement.id)
        findings = [each for each in family.findings if requirement.id in each.requirements]
        stale = [
            printable(f"stale known failure: {entry}")
            for entry in family.stale
            if entry.signature.requirement == requirement.id and not entry.is_deviation
        ]
        if stale or result.outcome in (*FAILURES, Outcome.ADAPTER_ERROR):
            repeat = f"repeat with: {request.config.stash[_SETTINGS].command()}"
            parts = [result.statement, *map(describe, findings), printable(result.note), *stale]
            pytest.fail("\n\n".join(filter(None, [*parts, repeat])), pytrace=False)
        if result.outcome is Outcome.KNOWN:
            pytest.xfail(printable(findings[0].reason))
        if result.outcome is Outcome.UNSUPPORTED:
            pytest.skip(printable(result.note))

    return require
