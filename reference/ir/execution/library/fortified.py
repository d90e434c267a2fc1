"""The `_chk` functions, which take the size of their destination after the usual arguments.

One whose check fails is not modelled: it aborts, yet passes may drop it as a dead store.
"""

from collections.abc import Callable
from typing import Final

from llconform.reference.ir.execution.c_functions import library, signature_of
from llconform.reference.ir.execution.library.strings import c_string
from llconform.reference.ir.execution.machine import Frame
from llconform.reference.ir.execution.stops import Declined
from llconform.reference.ir.execution.values import Datum, Scalar, ones
from llconform.reference.ir.model import Call


def _length(frame: Frame, op: Call, *arguments: Scalar) -> Scalar:
    return arguments[-1]


def _last_string(frame: Frame, op: Call, *arguments: Scalar) -> Scalar:
    return len(c_string(frame, op, len(arguments) - 1, arguments[-1])) + 1


def _both_strings(frame: Frame, op: Call, to: Scalar, *source: Scalar) -> Scalar:
    return len(c_string(frame, op, 0, to)) + len(c_string(frame, op, 1, *source)) + 1


#: The bytes that each needs.
_NEEDS: Final[dict[str, Callable[..., Scalar]]] = {
    **dict.fromkeys(("memcpy", "mempcpy", "memmove", "memset", "strncpy", "stpncpy"), _length),
    **dict.fromkeys(("strcpy", "stpcpy", "strlen"), _last_string),
    **dict.fromkeys(("strcat", "strncat"), _both_strings),
}


def _enter(name: str) -> None:
    @library(f"{signature_of(name)}i", f"__{name}_chk")
    def checked(frame: Frame, op: Call, *arguments: Scalar) -> Datum:
        """The plain function. A size of all ones stands for any."""
        *usual, size = arguments
        if size != ones(op.operands[len(usual)].type.primitive_bits):
            needed = _NEEDS[name](frame, op, *usual)
            if not (isinstance(needed, int) and isinstance(size, int) and needed <= size):
                raise Declined
        return frame.machine.rules[f"library.{name}"](frame, op, *usual)


for _name in _NEEDS:
    _enter(_name)
