"""What pytest collects. llconform's plugin supplies the requirements and the implementation."""

from collections.abc import Callable
from typing import Any

from hypothesis import HealthCheck, given, settings, strategies

from llconform.strategies.choices import Choices, strategy
from llconform.suites.requirement import Requirement


def test_requirement(
    requirement: Requirement[Any, Any], conformance: Callable[[Requirement[Any, Any]], None]
) -> None:
    conformance(requirement)


@settings(deadline=None, suppress_health_check=list(HealthCheck))
@given(data=strategies.data())
def test_property(holds: Callable[[Choices], None], data: strategies.DataObject) -> None:
    """One family as a plain Hypothesis test, for `hypothesis fuzz` and `pytest -m hypothesis`."""
    data.draw(strategy(holds))
