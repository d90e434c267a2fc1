"""Which rules a text breaks, according to the reference."""

from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from llconform.reference.ir.model import Module
from llconform.reference.ir.reader import InvalidError, read_module
from llconform.reference.ir.verifier import admit


class Verdict(Struct, frozen=True, omit_defaults=True):
    """Whether a module is valid. It does not matter if the parser or the verifier rejects it."""

    valid: bool
    #: Why it is invalid, in any words.
    error: str = ""
    #: Set if it is valid only once its broken debug info is dropped. Only `exact` looks at this.
    broken_debug_info: bool = False


class Diagnosis(NamedTuple):
    faults: frozenset[str]
    verdict: Verdict

    def agrees_with(self, other: "Diagnosis") -> bool:
        return (self.faults, self.verdict.valid) == (other.faults, other.verdict.valid)


@lru_cache(maxsize=512)
def diagnose(text: str, version: int) -> Diagnosis:
    """Raises `UnsupportedError` for a text that the reference cannot judge."""
    try:
        return diagnose_module(read_module(text, version), version)
    except InvalidError as error:
        return Diagnosis(frozenset([error.rule]), Verdict(False, error.message))


def diagnose_module(module: Module, version: int) -> Diagnosis:
    """This may drop the module's debug info."""
    violations = admit(module, version)
    faults = frozenset(each.rule for each in violations)
    error_message = next((each.message for each in violations if not each.is_warning), "")
    if error_message:
        return Diagnosis(faults, Verdict(False, error_message))
    return Diagnosis(faults, Verdict(True, broken_debug_info=bool(faults)))
