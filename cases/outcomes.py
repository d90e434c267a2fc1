"""How strict a requirement is, and how a case can end."""

from enum import StrEnum

from msgspec import Struct


class Level(StrEnum):
    """`core` is what any correct implementation does; `exact` adds LLVM's own choices."""

    CORE = "core"
    EXACT = "exact"

    def includes(self, other: "Level") -> bool:
        return self is Level.EXACT or other is Level.CORE


class Outcome(StrEnum):
    PASS = "pass"
    WRONG = "wrong"
    CRASH = "crash"
    TIMEOUT = "timeout"
    UNSUPPORTED = "unsupported"
    KNOWN = "known"
    ADAPTER_ERROR = "adapter-error"


#: The outcomes that show an implementation does not conform, worst first.
FAILURES = (Outcome.CRASH, Outcome.TIMEOUT, Outcome.WRONG)


class NoAnswer(Struct, frozen=True):
    """What stands in for an answer after a crash, a timeout, a refusal or a garbled reply.

    In a comparison, one whose outcome is `pass` stands for an answer that both sides gave.
    """

    outcome: Outcome
    detail: str
    #: The implementation had to be stopped or started again, unlike after an error it reported.
    restarted: bool = False
    #: Where a crash happened, if that is known, without line numbers or anything of the case.
    site: str = ""
