"""LLVM's verdict on a text: read it, then verify it, as `opt` does."""

from dataclasses import dataclass
from enum import StrEnum

from llconform.reference.ir.model.module import Module
from llconform.reference.ir.model.versions import LATEST_VERSION
from llconform.reference.ir.reader import InvalidError, ReadError, read_module
from llconform.reference.ir.reader.errors import Location
from llconform.reference.ir.reader.limits import TOO_DEEP
from llconform.reference.ir.reader.parser import room_for_large_modules
from llconform.reference.ir.verifier import admit


class Acceptance(StrEnum):
    VALID = "valid"
    INVALID = "invalid"
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True, slots=True)
class Checked:
    """`message` is about the first fault. On a valid module it is a warning, or empty."""

    verdict: Acceptance
    message: str = ""
    location: Location | None = None
    #: Only if it is valid.
    module: Module | None = None
    #: The id of the rule that an invalid text breaks.
    rule: str = ""


def check_text(source: str | bytes, version: int = LATEST_VERSION, name: str = "") -> Checked:
    try:
        with room_for_large_modules():
            module = read_module(source, version, name=name)
            violations = admit(module, version)
    except ReadError as error:
        place = Location(error.line, error.column, error.source_line)
        if isinstance(error, InvalidError):
            return Checked(Acceptance.INVALID, error.message, place, rule=error.rule)
        return Checked(Acceptance.UNSUPPORTED, error.message, place)
    except RecursionError:
        return Checked(Acceptance.UNSUPPORTED, TOO_DEEP)
    if violations:
        first = min(violations, key=lambda each: each.is_warning)
        message = f"{first.message} [{first.rule}]"
        location = Location.of(module.source, first.position)
        if not first.is_warning:
            return Checked(Acceptance.INVALID, message, location, rule=first.rule)
        return Checked(
            Acceptance.VALID, f"ignoring invalid debug info: {message}", location, module
        )
    if count := module.skipped_summary_entries:
        message = f"ignoring the ThinLTO summary ({count} entries), which is no part of the module"
        return Checked(Acceptance.VALID, message, module=module)
    return Checked(Acceptance.VALID, module=module)
