"""A certification: a smoke test, then a pytest run over the suites, gathered into a report."""

import io
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import msgspec
import pytest

from llconform import suites
from llconform.adapters.launch import launch
from llconform.adapters.native import cache_folder
from llconform.adapters.smoke import smoke_test
from llconform.cases.errors import CannotTest
from llconform.engine.run import Run
from llconform.pytest_plugin import RESULT_PROPERTY
from llconform.reports.model import FamilyResult, Report, RunDetails, assemble
from llconform.settings import Settings
from llconform.suites.catalogue import by_family


class _Collector:
    """The pytest plugin that receives each family's result, from whichever worker ran it."""

    def __init__(self, on_result: Callable[[FamilyResult], None]) -> None:
        self.families: list[FamilyResult] = []
        self._on_result = on_result

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for name, value in report.user_properties:
            if name == RESULT_PROPERTY and report.when == "call":
                self.families.append(msgspec.json.decode(str(value), type=FamilyResult))
                self._on_result(self.families[-1])


def run_certification(
    settings: Settings, jobs: int, on_result: Callable[[FamilyResult], None] = lambda _: None
) -> Report:
    started, clock = datetime.now(UTC), time.monotonic()
    requirements = settings.requirements()
    with launch(settings.implementation, settings.suites, settings.supervision) as implementation:
        run = Run(implementation, settings)
        smoke_test(implementation, settings.suites)
    busy_families = by_family(each for each in requirements if not run.why_untested(each))
    collector = _Collector(on_result)
    log = _run_pytest(settings, min(jobs, len(busy_families)), collector)
    reported = {each.id for family in collector.families for each in family.requirements}
    if missing := [each.id for each in requirements if each.id not in reported]:
        raise CannotTest(f"{log}\nllconform failed before it had a result for {missing[0]}")
    details = RunDetails(
        llconform=version("llconform"),
        spec=settings.implementation,
        implementation=implementation.declaration,
        suites=settings.suites,
        level=run.level,
        profile=settings.profile,
        seed=settings.seed,
        command=settings.command(),
        replay_options=settings.replay_options(),
        started=started.isoformat(timespec="seconds"),
        seconds=round(time.monotonic() - clock, 2),
    )
    return assemble(details, collector.families)


def _run_pytest(settings: Settings, jobs: int, collector: _Collector) -> str:
    """Run the suites, and return what pytest printed."""
    with _own_configuration() as isolating, redirect_stdout(io.StringIO()) as log:
        arguments = [
            str(Path(suites.__file__).with_name("test_requirements.py")),
            *isolating,
            *("-p", "llconform.pytest_plugin", "-p", "xdist.plugin"),
            f"--llconform-settings={msgspec.json.encode(settings).decode()}",
            *(["-n", str(jobs), "--dist=loadgroup", "--max-worker-restart=0"] if jobs > 1 else []),
            *("-q", "--capture=no", "--tb=native", "--assert=plain", "-rN"),
        ]
        if pytest.main(arguments, plugins=[collector]) == pytest.ExitCode.INTERRUPTED and (
            "KeyboardInterrupt" in log.getvalue() or "keyboard-interrupt" in log.getvalue()
        ):
            raise KeyboardInterrupt
    return log.getvalue()[-6000:]


@contextmanager
def _own_configuration() -> Iterator[list[str]]:
    """Arguments and an environment under which no pytest setting of the user's has any effect."""
    environment = {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "",
        "PYTEST_PLUGINS": "",
        "HYPOTHESIS_STORAGE_DIRECTORY": str(cache_folder() / "hypothesis"),
    }
    with TemporaryDirectory() as folder, patch.dict(os.environ, environment):
        configuration = Path(folder, "pytest.ini")
        configuration.write_text("[pytest]\n")
        yield [
            *("-c", str(configuration), f"--rootdir={Path(suites.__file__).parent}"),
            *("--noconftest", "--import-mode=importlib", "-p", "no:cacheprovider"),
        ]
