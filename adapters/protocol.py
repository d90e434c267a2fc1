"""The messages of the adapter protocol: one JSON object per line, a reply for each request."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Annotated, Any, Generic, Literal, cast

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from llconform.adapters.crash_sites import site_of_error
from llconform.adapters.declarations import accepted, mistake_in
from llconform.cases.case import AnswerT, Case, CaseT, Operation
from llconform.cases.declaration import Declaration
from llconform.cases.outcomes import NoAnswer, Outcome

PROTOCOL = 1
Points = list[Annotated[int, Meta(ge=0)]]


class Hello(Struct):
    """The first request to every process. Its answer is a `Greeting`."""

    id: int
    op: Literal["hello"]
    #: The newest version of the protocol that the kit speaks.
    protocol: int


class Greeting(Declaration, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The answer to `hello`: a declaration, and the version of the protocol that it is in."""

    protocol: int
    #: Set if it reports coverage. The name changes whenever the points get other meanings.
    coverage: str = ""


class Request(Struct, Generic[CaseT], omit_defaults=True):
    """One operation on one case. `ir` is there for the suites in the declaration's `as_ir`.

    With `coverage`, the reply is to have that too. The points listed count as not yet reached.
    """

    id: int
    op: str
    case: CaseT
    ir: str | None = None
    coverage: Points | None = None


class Reply(Struct, Generic[AnswerT]):
    """The request's id and one of: the answer, why the case is unsupported, how the call failed.

    `coverage` is the points that this request was the first to reach.
    """

    id: int
    answer: AnswerT | UnsetType = UNSET
    unsupported: str | UnsetType = UNSET
    error: str | UnsetType = UNSET
    coverage: Points | UnsetType = UNSET


class _Echo(Struct):
    op: msgspec.Raw = msgspec.Raw()


class Garbled(Exception):
    """A line that is not the reply that was due."""

    def __init__(self, problem: str, line: bytes) -> None:
        shown = line[:400].decode(errors="backslashreplace") + ("..." if len(line) > 400 else "")
        super().__init__(f"{problem}\nthe line: {shown}")


_encode = msgspec.json.Encoder().encode
HELLO_LINE = _encode(Hello(0, "hello", PROTOCOL)) + b"\n"


def request_line(
    id: int,
    operation: Operation[Any, Any],
    case: Case,
    with_ir: bool,
    coverage: Sequence[int] | None = None,
) -> bytes:
    """A `Request`, put together by hand so that the case is not encoded again."""
    ir = case.ir() if with_ir else None
    rest = b"" if ir is None else b',"ir":' + _encode(ir)
    if coverage is not None:
        rest += b',"coverage":' + _encode(coverage)
    return b'{"id":%d,"op":"%b","case":%b%b}\n' % (
        id,
        operation.name.encode(),
        case.encoded(),
        rest,
    )


@cache
def _decoder(answer_type: Any) -> msgspec.json.Decoder[Reply[Any]]:
    return msgspec.json.Decoder(Reply[answer_type])


def read_reply(
    line: bytes, id: int, answer_type: type[AnswerT], points: list[int] | None = None
) -> AnswerT | NoAnswer:
    """Its coverage is added to `points`."""
    try:
        reply: Reply[AnswerT] = _decoder(cast(Hashable, answer_type)).decode(line)
    except msgspec.ValidationError as error:
        raise Garbled(f"its reply does not fit the protocol: {error}", line) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        problem = "it wrote a line that is not JSON (logs belong on stderr)"
        raise Garbled(problem, line) from None
    if reply.id != id:
        raise Garbled(f"it answered out of turn: id {reply.id} when {id} was due", line)
    if points is not None and reply.coverage is not UNSET:
        points += reply.coverage
    if reply.answer is not UNSET and reply.unsupported is UNSET and reply.error is UNSET:
        return reply.answer
    match reply.answer is not UNSET, reply.unsupported, reply.error:
        case False, str(reason), UnsetType():
            return NoAnswer(Outcome.UNSUPPORTED, reason)
        case False, UnsetType(), str(message):
            return NoAnswer(Outcome.CRASH, message, site=site_of_error(message))
    if msgspec.json.decode(line, type=_Echo).op:
        raise Garbled("it echoed the request", line)
    raise Garbled('a reply needs exactly one of "answer", "unsupported" and "error"', line)


def numbering_in(greeting: bytes) -> str:
    """Of a line that `read_greeting` has accepted."""
    return msgspec.json.decode(greeting, type=Reply[Greeting]).answer.coverage  # type: ignore[union-attr]


def read_greeting(line: bytes) -> Declaration:
    greeting = read_reply(line, 0, Greeting)
    if isinstance(greeting, NoAnswer):
        raise Garbled("it did not answer `hello` with a declaration", line)
    if greeting.protocol != PROTOCOL:
        raise Garbled(f"it speaks protocol {greeting.protocol}, and the kit {PROTOCOL}", line)
    if mistake := mistake_in(greeting):
        raise Garbled(f"in its declaration, {mistake}", line)
    fields = {name: getattr(greeting, name) for name in Declaration.__struct_fields__}
    return accepted(Declaration(**fields))
