"""Where a crash happened, from what the program wrote as it died.

A site is `KIND: MESSAGE in CALLEE < FUNCTION`, with whichever parts are known. One defect should
have one site on every case, so it holds no line number, no folder and nothing of the case.
"""

import re
import signal
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from llconform.cases.messages import without_quotations

_LONGEST_LINE = 2000
_STACK_OVERFLOW = re.compile(
    r"stack[- ]overflow|StackOverflowError|^RecursionError|Maximum call stack size exceeded", re.M
)

#: The first of these that occurs gives the reason. `code` is the program's own text, and is kept.
_REASONS = [
    re.compile(pattern, re.M)
    for pattern in (
        r"(?P<file>[^\s:]+):\d+: (?P<function>.*): (?P<code>Assertion [`'].*' failed)",
        r"^(?P<code>Assertion failed: .*?),? (?:function \w+, file|\(\S+: )",
        r"^(?P<code>(?:.+\n)?UNREACHABLE executed)(?: at (?P<file>.+):\d+)?",
        r"(?P<kind>LLVM ERROR): (?P<message>.*)",
        r"ERROR: (?P<kind>\w+Sanitizer: [\w-]+)",
        r"(?P<kind>panic)ked at '(?P<message>.*)', (?P<file>.+):\d+:\d+$",
        r"(?P<kind>panic)ked at (?P<file>.+):\d+:\d+:\s(?P<message>.*)",
        r"throwing an instance of '(?P<kind>.+)'(?:\n\s*what\(\):(?P<message>.*))?",
        r"uncaught exception of type (?P<kind>\S+?)(?:: (?P<message>.*))?$",
        r"^(?:Uncaught |Exception in thread \S+ )?"
        r"(?P<kind>[\w.]*(?:Error|Exception))(?: \[\w+\])?(?::(?P<message>.*))?$",
        r"^(?P<kind>(?:free|malloc|realloc|munmap_chunk)\(\)|double free|corrupted )",
        r"(?i)^(?:\S+: )?(?P<kind>panic|fatal(?: error)?)\b:? (?!python error)(?P<message>.*)",
    )
]
_LAST_ERROR = re.compile(r"(?i)^(?:\S+: )?(error): (.*)\Z", re.M)

_PYTHON_FRAME = re.compile(r'^ +File "(.+)", line \d+,? in (\S+)(?:\n {4}(.+))?', re.M)
_PYTHON_EXCEPTION = re.compile(r"^([A-Za-z_][\w.]*)(?:: ?(.*))?$", re.M)
_PYTHON_RUNTIME = re.compile(r"/python3[\d.]*t?/(?!site-packages|dist-packages)|^<frozen")
_NATIVE_FRAME = re.compile(r"^ *#\d+ 0x[0-9a-f]+ (?:in )?(.+?)(?: \((\S+)\+0x\w+\).*| /.*)?$", re.M)
_RUST_FRAME = re.compile(r"^ +\d+: +(?:0x\w+ - )?(.+?)(?:::h[0-9a-f]{16})?$", re.M)
_NODE_FRAME = re.compile(
    r"^\s+at (?:async |new )?(?:([^\s(]+).*\()?(.+?):\d+(?::\d+)?\)?(?: \{)?$", re.M
)

#: What reports a crash, and standard libraries.
_RUNTIME_LIBRARY = re.compile(r"lib(?:c|c\+\+|stdc\+\+|gcc_s|pthread|[a-z]*san|system_\w+)[.-]")
_RUNTIME_FUNCTION = re.compile(
    r"(?:std|core|alloc|__\w+|llvm::sys)::|__|operator (?:new|delete)|rust_begin_unwind"
    r"|llvm::(?:report_\w+|report\w+Error|llvm_unreachable_internal)|\w*SignalHandler"
    r"|(?:abort|raise|gsignal|pthread_kill|malloc|free|mem(?:cpy|move|set))$"
)
#: LLVM's containers and IR classes, in which a crash is nearly always the caller's doing.
_LLVM_BASICS = re.compile(
    r"llvm::(?:Small\w+|Dense\w+|String\w+|FoldingSet\w+|AP(?:Int|Float)|detail::IEEEFloat|Twine"
    r"|Value|ValueHandleBase|User?|\w*Type|TypeSize|Instruction|\w+Inst|\w+Operator|PHINode"
    r"|CallBase|BasicBlock|Function|Constant\w*|(?:Poison|Undef)Value|IRBuilder\w*|DataLayout"
    r"|Attribute\w*|MDNode|ilist\w*|SymbolTableListTraits)::"
)


class _Reason(NamedTuple):
    kind: str = ""
    message: str = ""
    #: The function or file that the message itself names.
    place: str = ""


def site_of_exit(stderr: str, signal_number: int = 0) -> str:
    """For a process that died. Lines that are not known to report a crash are only its log."""
    fallback = _Reason()
    if signal_number:
        names = {each.value: each.name for each in signal.Signals}
        fallback = _Reason(names.get(signal_number, f"signal {signal_number}"))
    elif last := _LAST_ERROR.search(_clipped(stderr).rstrip()):
        fallback = _Reason("error", without_quotations(last[2]))
    return _site(_clipped(stderr), fallback, may_be_exception=not signal_number)


def site_of_error(error: str) -> str:
    """For the `error` of a reply, all of which is about the crash."""
    return _site(_clipped(error), _Reason(message=without_quotations(error)), may_be_exception=True)


def abridged(stderr: str) -> str:
    """What a person needs of it: the end, with only the innermost frames of a backtrace."""
    lines = (line for line in stderr.splitlines() if not re.match(r" *#(?:[2-9]|\d\d)\d 0x", line))
    return "\n".join(line[:240] for line in lines)[-6000:]


def _clipped(text: str) -> str:
    return "\n".join(line[:_LONGEST_LINE] for line in text.splitlines()[-2000:])


def _site(text: str, fallback: _Reason, may_be_exception: bool) -> str:
    is_dump = "Fatal Python error" in text
    if may_be_exception and not is_dump and _PYTHON_FRAME.search(text):
        return _python_site(text.rpartition("Traceback (most recent call last):\n")[2])
    reason = _reason(text) or fallback
    functions = _native_functions(text) or _other_functions(text)
    if _STACK_OVERFLOW.search(text):
        return _joined("stack overflow", "", _recursive(functions))
    return _joined(reason.kind, reason.message, _culprit(functions) or reason.place)


def _joined(kind: str, message: str, place: str) -> str:
    what = ": ".join(filter(None, (kind, message)))
    site = " in ".join(filter(None, (what, place)))
    return "".join(each if each.isprintable() else " " for each in site)[:400]


def _reason(text: str) -> _Reason | None:
    for pattern in _REASONS:
        if matches := list(pattern.finditer(text)):
            part = matches[-1].groupdict("").get
            message = " ".join(part("code", "").split()) or _without_data(part("message", ""))
            place = _bare(part("function", "")) or PurePath(part("file", "")).name
            return _Reason(part("kind", ""), message, place)
    return None


def _without_data(message: str) -> str:
    """Printed values, nodes and instructions vary in shape, so they go whole."""
    message = re.sub(r"(?<=: )(?:t\d+|0x\w+|%\S+)(?::| =) .*|(?<= value): .*", "", message)
    return re.sub(r"[\[({].*[\])}]", "(_)", without_quotations(message))


def _python_site(text: str) -> str:
    """The statement that raised tells two defects in one function apart, as a line number would."""
    frames = list(_PYTHON_FRAME.finditer(text))
    if not frames:
        return ""
    exception = _PYTHON_EXCEPTION.search(text)
    kind, message = exception.groups("") if exception else ("", "")
    kind = kind.rpartition(".")[2]
    functions = _python_functions(frames[::-1])
    if kind == "RecursionError":
        return _joined("stack overflow", "", _recursive(functions))
    own = [frame for frame in frames if not _PYTHON_RUNTIME.search(frame[1])] or frames
    statement = (own[-1][3] or "").strip()
    message = "" if kind == "KeyError" else _without_data(message)
    if re.match(r"""(?:raise|assert) .*["']""", statement):
        # The statement has the message's fixed part. A few words besides are names from the case.
        filled_in = set(re.findall(r"[a-z]{2,}", message)) - set(re.findall(r"[a-z]+", statement))
        message = message if len(filled_in) > 2 else ""
    return _joined(kind, message, ": ".join(filter(None, (*functions[:1], statement[:100]))))


def _python_functions(frames: Sequence[re.Match[str]]) -> list[str]:
    """Not comprehensions, which have frames only in some versions of Python."""
    return [
        f"{PurePath(frame[1]).stem}.{frame[2]}"
        for frame in frames
        if not _PYTHON_RUNTIME.search(frame[1]) and not frame[2].endswith(("comp>", "genexpr>"))
    ]


def _native_functions(text: str) -> list[str]:
    """Innermost first. A sanitizer's later backtraces say where memory came from."""
    first = re.split(r"\n\s*\n(?=.*(?:freed|allocated) by)", text)[0]
    names = [
        _bare(name)
        for name, library in _NATIVE_FRAME.findall(first)
        if not _RUNTIME_LIBRARY.match(PurePath(library).name)
    ]
    names += map(_bare, _RUST_FRAME.findall(text.partition("stack backtrace:")[2]))
    return [name for name in names if name and not _RUNTIME_FUNCTION.match(name)]


def _other_functions(text: str) -> list[str]:
    """Those of Python's faulthandler, or of Node."""
    dump = list(_PYTHON_FRAME.finditer(text.partition("Current thread ")[2]))
    return _python_functions(dump) or [
        function or PurePath(file).name
        for function, file in _NODE_FRAME.findall(text)
        if not file.startswith("node:")
    ]


def _bare(function: str) -> str:
    """A function's name without its result, template arguments, parameters and file."""
    function = re.sub(r"\(anonymous namespace\)::|::\{\{closure\}\}| \[.*", "", function)
    function = re.sub(r"^<&?(?:mut )?([\w:]+).* as .*>(?=::)", r"\1", function)
    function = re.sub(r"operator ?(?:<<|>>|->|[<>]=?|\(\))", "operator", function)
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)", "", function)) != function:
        function = shorter
    words = [word for word in function.split() if not re.fullmatch(r"const|&+|.*:\d+", word)]
    return " ".join(words[-2:]) if "operator" in words[-2:-1] else "".join(words[-1:]).lstrip("*&")


def _culprit(functions: Sequence[str]) -> str:
    """The innermost function that is not one of LLVM's basics, with the one that it called."""
    start = 0
    for position, name in enumerate(functions):
        if _LLVM_BASICS.match(name):
            start = position + 1
        elif not name.startswith("{unnamed"):
            break
    return " < ".join(functions[max(start - 1, 0) : start + 1])


def _recursive(functions: Sequence[str]) -> str:
    """Which function meets the end of the stack is chance, but those that recur are not."""
    counts = Counter(functions)
    most = max(counts.values(), default=0)
    return min((name for name, count in counts.items() if 2 * count > most > 1), default="")
