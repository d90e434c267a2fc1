"""Whether the constraint string of inline assembly fits the type that it is called with."""

import re
from functools import partial
from typing import Final

from llconform.reference.ir.model.types import VOID, FunctionType, StructType
from llconform.reference.ir.reader.errors import InvalidError, require

# A role, whether the operand is indirect, modifiers, then codes: a register in braces, the number
# of the output that an input shares, or letters.
_CONSTRAINT: Final = re.compile(
    r"(?P<role>[=!]|~(?=\{)|(?![=!~]))(?P<indirect>\*?+)(?P<modifiers>[&%]*+)(?![#*])"
    r"(?P<codes>(?>(?:\{[^}]*\}|[^{])+))",
    re.DOTALL,
)
_CODE: Final = re.compile(r"\{[^}]*\}|\^..|@\d|(\d+)|(\|)|.", re.DOTALL | re.ASCII)
_OUTPUT, _INPUT, _LABEL, _CLOBBER = "=", "", "!", "~"
_MALFORMED: Final = "malformed constraints for inline assembly"
_RULE: Final = "asm.constraints"
_require: Final = partial(require, rule=_RULE)


def require_matching_constraints(text: str, type: FunctionType, version: int) -> None:
    _require(not type.vararg, "inline assembly cannot be variadic")
    constraints = _parse(text, version)
    roles = [constraint["role"] for constraint in constraints]
    outputs = roles.count(_OUTPUT)
    _require(set(roles[:outputs]) <= {_OUTPUT}, "output constraints must come first")
    clobbers = roles[len(roles) - roles.count(_CLOBBER) :]
    _require(set(clobbers) <= {_CLOBBER}, "clobber constraints must come last")

    indirect = sum(bool(each["indirect"]) for each in constraints[:outputs])
    results = outputs - indirect
    if isinstance(type.result, StructType):
        fits = results == len(type.result.elements) > 1
    else:
        fits = results == 1 or (results == 0 and type.result is VOID)
    _require(fits, "the output constraints do not match the result type")
    inputs = roles.count(_INPUT) + indirect
    _require(inputs == len(type.parameters), "the input constraints do not match the arguments")


def _parse(text: str, version: int) -> list[re.Match[str]]:
    constraints: list[re.Match[str]] = []
    tied: dict[tuple[int, int | None], int] = {}
    for place, piece in enumerate(text.split(",") if text else ()):
        # Before there were labels, `!` was a letter like any other.
        constraint = _CONSTRAINT.fullmatch(piece if version >= 15 else piece.replace(_LABEL, "r"))
        if constraint is None:
            raise InvalidError(_MALFORMED, rule=_RULE)
        role, modifiers = constraint["role"], constraint["modifiers"]
        _require(len(set(modifiers)) == len(modifiers), _MALFORMED)
        _require("&" not in modifiers or role == _OUTPUT, _MALFORMED)
        alternative = 0
        for digits, bar in _CODE.findall(constraint["codes"]):
            alternative += bool(bar)
            if digits:
                output = int(digits[:9])
                is_output = output < place and constraints[output]["role"] == _OUTPUT
                if "|" in piece:  # Then the output must have as many alternatives.
                    bars = constraints[output][0].count("|") if is_output else 0
                    is_free = bars >= max(alternative, 1) and (output, alternative) not in tied
                    tied[output, alternative] = place
                else:
                    is_free = tied.setdefault((output, None), place) == place
                _require(role == _INPUT and is_output and is_free, "an input is tied to no output")
        constraints.append(constraint)
    return constraints
