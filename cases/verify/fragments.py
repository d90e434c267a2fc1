"""Modules written briefly, for any version of LLVM.

A fragment without `define` has its indented lines and its labels put into the function `@subject`,
between `entry:` and `ret void`. The usual parameters, globals, debug-info nodes and intrinsics are
declared if it mentions them. Its pointers are typed, unless it is only for later versions.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Final

from llconform.cases.verify.diagnosis import diagnose
from llconform.reference.ir.model import Module
from llconform.reference.ir.model.types import LAST_TYPED_POINTER_VERSION
from llconform.reference.ir.printer import print_module
from llconform.reference.ir.reader import InvalidError, read_module
from llconform.reference.ir.verifier import admit
from llconform.reference.ir.verifier.signatures import intrinsic_named

SUBJECT: Final = "subject"

_PARAMETERS: Final = {
    "%c": "i1",
    "%i": "i32",
    "%j": "i64",
    "%x": "float",
    "%d": "double",
    "%p": "i8*",
    "%m": "<4 x i1>",
    "%v": "<4 x i32>",
    "%w": "<4 x float>",
    "%s": "{ i32, float }",
}
_GLOBALS: Final = {
    "@g": "@g = global i32 0",
    "@f": "declare void @f()",
    "@personality": "declare i32 @personality()",
}
# Each mentions only those after it.
_NODES: Final = {
    "!variable": "!DILocalVariable(arg: 1, scope: !subprogram, type: !int)",
    "!location": "!DILocation(line: 1, scope: !subprogram)",
    "!subprogram": "distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !unit)",
    "!other": "distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !unit)",
    "!unit": "distinct !DICompileUnit(language: DW_LANG_C, file: !file)\n!llvm.dbg.cu = !{!unit}",
    "!int": "!DIBasicType(size: 32, encoding: DW_ATE_signed)",
    "!file": '!DIFile(filename: "a.c", directory: "")',
}
_FIRST_NODE: Final = 90
_DEBUG_VERSION: Final = '!llvm.module.flags = !{!89}\n!89 = !{i32 2, !"Debug Info Version", i32 3}'

_BODY_LINE = re.compile(r"^(?: .*|[\w.]+:)\n", re.MULTILINE)
_INTRINSIC_CALL = re.compile(r"call (.+?) (@llvm\.[\w.]+)\(((?:[^()]|\([^()]*\))*)\)")
_ARGUMENT = re.compile(r"(?:^|, )(<.*?>\*?|\S+(?: addrspace\(\d+\))?)(?:<[^<>]*>|[^,(]|\(.*?\))*")
# A pointee is a word or in brackets, or a function. In the text of a fragment those hardly nest.
_TYPED_POINTER = re.compile(
    r"(?:[%\w]+|\{(?:[^{}\n])*\}|\[[^][\n]*\]|<[^<>\n]*>)"
    r"(?:\*? \([^()\n]*\)\*?)*?( addrspace\(\d+\))?\*+"
)


def _mentions(text: str, name: str) -> bool:
    return re.search(rf"{name}(?![\w.])", text) is not None


def _with_subject(fragment: str, known: Mapping[str, str]) -> str:
    body = "".join(_BODY_LINE.findall(fragment))
    if not body or "define " in fragment:
        return fragment
    parameters = [f"{type} {name}" for name, type in known.items() if _mentions(body, name)]
    personality = " personality i32 ()* @personality" * ("pad" in body or "invoke" in body)
    header = f"define void @{SUBJECT}({', '.join(parameters)}){personality}"
    return f"{_BODY_LINE.sub('', fragment)}{header} {{\nentry:\n{body}  ret void\n}}\n"


def _with_declarations(text: str) -> str:
    text += "".join(f"{line}\n" for name, line in _GLOBALS.items() if _mentions(text, name))
    for result, name, arguments in _INTRINSIC_CALL.findall(text):
        if not re.search(rf"declare .*{name}\(", text):
            text += f"declare {result} {name}({', '.join(_ARGUMENT.findall(arguments))})\n"
    for number, (name, node) in enumerate(_NODES.items(), _FIRST_NODE):
        if _mentions(text, name):
            text = re.sub(rf"{name}\b", f"!{number}", f"{text}{name} = {node}\n")
    return f"{text}{_DEBUG_VERSION}\n" if "!DI" in text else text


def as_written(source: str, version: int) -> str:
    """Tidied, and with the pointers of that version."""
    lines = (line.rstrip() for line in source.splitlines() if line.strip())
    tidy = re.sub(r"(?m)^  ([\w.]+:)$", r"\1", "\n".join(lines)) + "\n"
    return tidy if version <= LAST_TYPED_POINTER_VERSION else _TYPED_POINTER.sub(r"ptr\1", tidy)


def completed(fragment: str, a: str = "") -> str:
    """The text of the whole module. `a` is the type of one more parameter, `%a`."""
    return _with_declarations(
        _with_subject(fragment, {"%a": a, **_PARAMETERS} if a else _PARAMETERS)
    )


def read_with_full_names(source: str, version: int) -> Module:
    """Fragments leave the types out of the names of intrinsics. Raises `ReadError`."""
    module = read_module(source, version, opaque_pointers=True)
    for function in module.functions:
        if intrinsic := intrinsic_named(function.name, version):
            function.name = intrinsic.full_name(function.function_type) or function.name
    return module


@lru_cache(maxsize=4096)
def module_text(fragment: str, version: int) -> str:
    """The whole module as that version would print it, unless printing loses its fault."""
    source = completed(fragment)
    try:
        module = read_with_full_names(source, version)
    except InvalidError:
        return as_written(source, version)
    printed = print_module(module, version).lstrip()
    faults = {each.rule for each in admit(module, version)}
    return printed if diagnose(printed, version).faults == faults else as_written(source, version)
