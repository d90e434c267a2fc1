"""The entry point that pytest loads in every project. It loads the plugin only when asked to.

So a project that does not run the suites pays for no imports. One that does may have its own
`--impl`, and its own idea of which files and functions are tests.
"""

from collections.abc import Generator, Iterable
from pathlib import Path

import pytest


def _names_the_suites(targets: Iterable[object]) -> bool:
    return any(
        "llconform.suites" in each or "llconform/suites" in each for each in map(str, targets)
    )


def _has_option(arguments: Iterable[str], name: str) -> bool:
    return any(each.partition("=")[0] == name for each in arguments)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    if _names_the_suites([*args, *early_config.getini("testpaths")]):
        early_config.pluginmanager.import_plugin("llconform.pytest_plugin")
        early_config.pluginmanager.register(_Collection())
    yield
    # Only now that the project's conftest.py is loaded is it known whose option `--impl` is.
    is_loaded = early_config.pluginmanager.has_plugin("llconform.pytest_plugin")
    if is_loaded and _has_option(args, "--impl"):
        known, unknown = parser.parse_known_and_unknown_args(args)
        if _has_option(unknown, "--impl"):
            add_impl_option(parser)
        elif not known.llconform_impl and _names_the_suites(args):
            raise pytest.UsageError(
                "--impl is this project's own option: name what llconform is to test with "
                "--llconform-impl"
            )


def add_impl_option(parser: pytest.Parser) -> None:
    parser.getgroup("llconform").addoption("--impl", dest="llconform_impl")


class _Collection:
    """Collects the suites' one test module, whatever `python_files` and `python_functions` say."""

    def __init__(self) -> None:
        from llconform import suites

        self._module = Path(suites.__file__).resolve().with_name("test_requirements.py")

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        found = yield
        if file_path.resolve() == self._module:
            modules = [each for each in found if type(each) is pytest.Module]
            return [*modules] or [pytest.Module.from_parent(parent, path=file_path)]
        return [] if file_path.resolve().is_relative_to(self._module.parent) else found

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str, obj: object
    ) -> Generator[None, object, object]:
        if collector.path.resolve() == self._module:
            if not name.startswith("test_"):
                yield
                return []
            vars(obj)["__test__"] = True
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        """The project's own tests must not pass in the suites' place."""
        is_due = _names_the_suites(config.args) and not config.getoption("lf", False)
        if is_due and not session.testsfailed:
            paths = {item.path for item in items}
            if not any(path.resolve() == self._module for path in paths):
                raise pytest.UsageError(
                    "none of llconform's requirements was collected; "
                    "does the project's configuration ignore them?"
                )
