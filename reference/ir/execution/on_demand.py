"""Intrinsics that are loaded when a run first calls one, and found by patterns of their names.

They are not in `RULES`, from which generators draw, and cost nothing at start-up.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from importlib import import_module
from typing import Final

from llconform.reference.ir.execution.program import Rule
from llconform.reference.ir.execution.rules import RuleT

#: The module of `intrinsics` for each word that may follow `llvm.`.
_MODULES: Final = {"x86": "x86", "convert": "half_precision"}
_FAMILIES: Final[dict[str, Rule]] = {}


def family(pattern: str) -> Callable[[RuleT], RuleT]:
    """Enter a rule for the names that match after `llvm.`. A dot stands for itself.

    The named groups of the pattern become keyword arguments of the rule.
    """

    def enter(function: RuleT) -> RuleT:
        _FAMILIES[f"llvm.{pattern}".replace(".", r"\.")] = function
        return function

    return enter


@lru_cache(maxsize=1024)
def rule_on_demand(name: str) -> Rule | None:
    """The rule for an intrinsic's name without the type suffixes, if there is one."""
    if module := _MODULES.get(name.split(".")[1]):
        import_module(f"{__package__}.intrinsics.{module}")
        for pattern, function in _FAMILIES.items():
            if match := re.fullmatch(pattern, name):
                return partial(function, **match.groupdict())
    return None
