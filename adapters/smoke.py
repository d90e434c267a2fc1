"""Tells a broken adapter from a wrong implementation, before any requirement runs."""

from collections.abc import Collection
from typing import Any

from llconform.adapters.implementation import Implementation
from llconform.adapters.protocol import request_line
from llconform.cases.case import Operation
from llconform.cases.declaration import Support
from llconform.cases.errors import CannotTest
from llconform.cases.outcomes import NoAnswer, Outcome
from llconform.cases.vocabularies import operation_named, suite_of

_NO_OPERATION = "no operation; in Python, mark the method that answers one with @answers(...)"


def smoke_test(implementation: Implementation, suites: Collection[str]) -> None:
    """Ask each operation's example. Whether the answers are right is left to the requirements.

    A malformed reply is the adapter's fault. So are crashes and hangs, if nothing at all is
    answered; if something is, the adapter works, and they count against the implementation.
    """
    declaration = implementation.declaration
    operations = [
        operation_named(name) for name in declaration.operations if suite_of(name) in suites
    ]
    if not operations:
        offered = ", ".join(declaration.operations) or _NO_OPERATION
        raise CannotTest(
            f"nothing to test in {', '.join(suites)}: {declaration.name} declares {offered}"
        )
    troubles: list[CannotTest] = []
    answered = False
    timeouts = 0
    for operation in operations:
        if not Support(operation.suite, declaration).covers(operation.example):
            continue
        reply = implementation.ask_one(operation, operation.example)
        if not isinstance(reply, NoAnswer) or reply.outcome is Outcome.UNSUPPORTED:
            answered = True
            continue
        request = request_line(1, operation, operation.example, with_ir=False).decode().strip()
        troubles.append(CannotTest(f"the adapter is broken: asked {request}\n{reply.detail}"))
        if reply.outcome is Outcome.ADAPTER_ERROR:
            raise CannotTest(f"{troubles[-1]}\n{_right_form(operation)}")
        timeouts += reply.outcome is Outcome.TIMEOUT
        if timeouts == 2:
            break
    if troubles and not answered:
        raise troubles[0]


def _right_form(operation: Operation[Any, Any]) -> str:
    answer = f"llconform.cases.{operation.suite}.{operation.answer_type.__name__}"
    return (
        f"The right form is `reply.{operation.name}` in `llconform schema`. "
        f"A Python adapter returns a {answer}."
    )
