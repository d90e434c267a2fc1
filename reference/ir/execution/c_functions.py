"""Which functions belong to the library, and the table of those that are modelled."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Final

from llconform.reference.ir.execution.machine import Frame, Rule
from llconform.reference.ir.execution.rules import RULES, RuleT
from llconform.reference.ir.model import (
    VOID,
    AttributeList,
    AttributeSet,
    FloatType,
    Function,
    IntType,
    PointerType,
    Type,
)

_FAMILIES: Final = re.compile(
    r"__(\w+_(chk|finite)|cxa_(atexit|guard_\w+)|(isoc99|kmpc|small|atomic|size|nvvm)_\w+)"
    r"|__(sin|cos|sincos)pi\w*|__str(n?dup|tok_r)|objc_\w+|_Z[nd][wal]\w+|\?\?(2|3|_U|_V)@.*|_IO_\w+|vec_(free|[mc]alloc|realloc)"
    r"|__llvm_profile_instrument_\w+|\w+\$UNIX2003"
    r"|([mcv]|pv|re|aligned_)alloc|v?(f|s|sn)?i?(printf|scanf)"
    r"|(f?(get|put)(c|s|char)|fread|fwrite)_unlocked"
    r"|(mem|str|stp|wcs|ato|exec|remquo|sincos|cabs|nan|modf|frexp|scalbl?n|nextafter|nexttoward)"
    r"(?:_?(c?cpy|n?cpy|n?cat|n?cmp|n?casecmp|r?chr|n?len|n?dup|c?spn|move|pcpy|align|coll|lcat"
    r"|lcpy|pbrk|str|xfrm|tok|tok_r|to[dfl]|tol[dl]|toull?|set|set_pattern\d+|[fil]|ll|l[ep]"
    r"|v|v[Ppe]|vpe))?"
)
_NAMES: Final = frozenset(
    """
    atexit bcmp bcopy bzero fdim fdimf fdiml fputc fputs free fwrite getenv htonl htons logb logbf
    logbl ntohl ntohs posix_memalign putc putchar puts qsort reallocarray reallocf tgamma tgammaf
    tgammal
    """.split()  # noqa: SIM905
)
#: Passes give these attributes, but assume nothing of their results, so any result is possible.
ANNOTATED_ONLY: Final = frozenset(
    """
    access chmod chown clearerr closedir ctermid fclose fdopen feof ferror fflush fgetc fgetpos
    fgets fileno flockfile fopen fopen64 fork fread fseek fseeko fseeko64 fsetpos fstat fstat64
    fstatvfs fstatvfs64 ftell ftello ftello64 ftrylockfile funlockfile getc getchar getitimer
    getlogin_r getpwnam gets gettimeofday lchown lstat lstat64 mkdir mktime open open64 opendir
    pclose perror popen pread pwrite read readlink realpath remove rename rewind rmdir setbuf
    setitimer setvbuf stat stat64 statvfs statvfs64 system times tmpfile tmpfile64 uname ungetc
    unlink unsetenv utime utimes write
    """.split()  # noqa: SIM905
)
#: These end the program or throw, so they are external calls like any other. Each has its
#: signature, and the attributes that `inferattrs` gives it.
_EXITS: Final = {
    "abort": ("v", "nofree noreturn nounwind"),
    "exit": ("vi", "nofree"),
    "_Exit": ("vi", "nofree"),
    "_ZSt9terminatev": ("v", "nofree noreturn"),
    "__cxa_throw": ("vppp", "noreturn"),
}
_SIGNATURES: Final[dict[str, str]] = {}


def known_attributes(function: Function) -> AttributeList:
    """Those that are written on it, and those that passes know it to have by its name."""
    written = function.attributes
    if function.name not in _EXITS or "nobuiltin" in written.function:
        return written
    signature, keywords = _EXITS[function.name]
    if signature != _signature(function):
        return written
    implied = AttributeSet(dict.fromkeys(keywords.split()))
    return replace(written, function=written.function | implied)


def is_library_function(function: Function) -> bool:
    """Passes go by the name and the parameters. Some releases overlook the result."""
    name = function.name.removesuffix("$UNIX2003")  # Darwin's names for `fputs` and `fwrite`.
    if name in _SIGNATURES:
        return _SIGNATURES[name][1:] == _signature(function)[1:]
    return name in _NAMES or name in ANNOTATED_ONLY or _FAMILIES.fullmatch(name) is not None


def library(signature: str, *names: str) -> Callable[[RuleT], RuleT]:
    """Enter a function of the frame, the call and its arguments.

    `signature` has a letter for the result and for each parameter: `v` for void, `i`
    for an integer, `f` for a float and `p` for a pointer. It ends in `+` if more may follow.
    """

    def enter(function: RuleT) -> RuleT:
        for name in names:
            RULES[f"library.{name}"] = function
            _SIGNATURES[name] = signature
        return function

    return enter


def signature_of(name: str) -> str:
    return _SIGNATURES[name]


def _letter(type: Type) -> str:
    letters = {IntType: "i", FloatType: "f", PointerType: "p"}
    return "v" if type is VOID else letters.get(type.__class__, "?")


def _signature(function: Function) -> str:
    type = function.value_type
    return "".join(map(_letter, (type.result, *type.parameters))) + "+" * type.vararg


def library_rule(frame: Frame, function: Function) -> Rule | None:
    """The meaning of a declared function, if it has the name and the type of a modelled one."""
    if function.name in _SIGNATURES and _SIGNATURES[function.name] == _signature(function):
        return frame.machine.rules[f"library.{function.name}"]
    return None
