"""Tokens, found by one regular expression.

LLVM's text has no statement separator, so the lexer looks a little ahead where one token would not
tell the parser that a statement is over: `%x =` is one token, and so is the `, !kind` that starts
an attachment. `, align 8` is one too, because it is so common.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Final, NamedTuple

from llconform.reference.ir.reader import literals
from llconform.reference.ir.reader.errors import ReadError, UnsupportedError
from llconform.reference.ir.reader.limits import MAX_NESTING, TOO_DEEP
from llconform.reference.ir.reader.tokens import Keywords, Token

_BLOCK_COMMENTS_SINCE: Final = 20
_LONGEST_SUMMARY_HEAD: Final = 4  # The tokens of `^0 = gv : (`.
_KEYWORD: Final = "keyword or mark"
_BRACKETS: Final = {**dict.fromkeys("([{<", 1), **dict.fromkeys(")]}>", -1)}
_FRAGMENTS: Final = {
    "NAME": r'(?:[-a-zA-Z$._][-\w$.]*+|\d++|"[^"]*+")',
    "KIND": r"[-a-zA-Z$._\\][-\w$.\\]*+",
}

# The first pattern that matches wins. The function decodes the part between « and ».
_TERMINALS: Final[tuple[tuple[str, str, Callable[[str], object]], ...]] = (
    ("ALIGNMENT", r",GAPalign(?!\w)GAP«\d++»(?![-\w$.:])", literals.decimal),
    ("ATTACHMENT", r",GAP!«KIND»(?!GAP\()", literals.unescaped),
    (_KEYWORD, r"«[,()\[\]{}<>*=|:]»", str),
    ("LOCAL_DEFINITION", r"%«NAME»GAP=", literals.name),
    ("LOCAL_NAME", r"%«NAME»", literals.name),
    ("LABEL", r'«[-\w$.]++|"[^"]*+"»:', literals.name),
    ("SIMPLE_TYPE", r"i«\d++»", literals.integer_type),
    ("INTEGER", r"«[us]0x[0-9a-fA-F]++»", literals.hexadecimal),
    (_KEYWORD, r"«cc(?=\d)|[a-zA-Z_]\w*+|\.\.\.»", str),
    ("NODE_DEFINITION", r"!GAP«\d++»GAP=", literals.slot),
    ("NODE_NUMBER", r"!GAP«\d++»", literals.slot),
    ("FLOAT", r"0x«[HKLMR]?[0-9a-fA-F]++»", literals.hexadecimal_float),
    ("FLOAT", r"«[-+]?\d++\.\d*+(?:[eE][-+]?\d++)?»", literals.decimal_float),
    ("INTEGER", r"«-?\d++»", literals.decimal),
    ("GLOBAL_DEFINITION", r"@«NAME»GAP=", literals.name),
    ("GLOBAL_NAME", r"@«NAME»", literals.name),
    ("EXPRESSION_START", r"!«DIExpression»GAP\(", str),
    ("ARGUMENT_LIST_START", r"!«DIArgList»GAP\(", str),
    ("NODE_START", r"!«KIND»GAP\(", literals.unescaped),
    ("METADATA_DEFINITION", r"!«KIND»GAP=", literals.unescaped),
    ("METADATA_NAME", r"!«KIND»", literals.unescaped),
    (_KEYWORD, r"«!»", str),
    ("STRING", r'"«[^"]*+»"', literals.unescaped),
    ("GROUP_NUMBER", r"#«\d++»", literals.slot),
    ("DEBUG_RECORD", r"#GAPdbg_«\w++»", str),
    ("COMDAT_DEFINITION", r"\$(?!\d)«NAME»GAP=", literals.name),
    ("COMDAT_NAME", r"\$(?!\d)«NAME»", literals.name),
    ("SUMMARY_DEFINITION", r"\^«\d++»GAP=", literals.slot),
    ("STRAY", r"«.»", str),
)


class _Patterns(NamedTuple):
    #: What lies between tokens.
    gap: re.Pattern[str]
    #: A token and the gap after it. It is much faster without groups.
    spelling: re.Pattern[str]
    #: The same, with a group for each row of `_TERMINALS`.
    terminal: re.Pattern[str]


@cache
def _patterns(block_comments: bool) -> _Patterns:
    comment = r";[^\r\n]*+|/\*.*?\*/" if block_comments else r";[^\r\n]*+"
    # Before Python 3.11.5, a possessive repeat of a group keeps the input of a try that failed.
    gap = rf"[ \t\r\n\0]*+(?>(?:(?:{comment})[ \t\r\n\0]*+)*)"
    token = f"(?:{'|'.join(pattern for _, pattern, _ in _TERMINALS)})GAP"
    for placeholder, fragment in {**_FRAGMENTS, "GAP": gap, "»": ")"}.items():
        token = token.replace(placeholder, fragment)
    patterns = (gap, token.replace("«", "(?:"), token.replace("«", "("))
    return _Patterns(*(re.compile(pattern, re.ASCII | re.DOTALL) for pattern in patterns))


def tokens(source: str, version: int, keywords: Keywords) -> Iterator[Token[Any]]:
    """The last is `END`. A character that starts no token is `STRAY`, which no rule takes."""
    found = _scan(source, version, keywords)
    return _with_summaries_blurred(found) if "^" in source else found


def _with_summaries_blurred(found: Iterator[Token[Any]]) -> Iterator[Token[Any]]:
    """Between the parentheses of a summary entry, LLVM looks only for parentheses."""
    depth, since_definition = 0, _LONGEST_SUMMARY_HEAD
    for token in found:
        since_definition = 0 if token.type == "SUMMARY_DEFINITION" else since_definition + 1
        if depth or (token.type == "LPAR" and since_definition < _LONGEST_SUMMARY_HEAD):
            if token.type == "LPAR" or token.type.endswith("_START"):
                token.type, depth = "LPAR", depth + 1
            elif token.type == "RPAR":
                depth -= 1
            elif token.type != "END":
                token.type = "WORD"
            since_definition = _LONGEST_SUMMARY_HEAD
        yield token


def _scan(source: str, version: int, keywords: Keywords) -> Iterator[Token[Any]]:
    patterns = _patterns(version >= _BLOCK_COMMENTS_SINCE)
    leading = patterns.gap.match(source)
    position = leading.end() if leading else 0
    seen: dict[str, tuple[str, object, int]] = {}  # Most spellings recur.
    depth = 0
    for spelling in map(re.Match.group, patterns.spelling.finditer(source, position)):
        if (known := seen.get(spelling)) is None:
            known = seen[spelling] = _decode(patterns.terminal.match(source, position), keywords)
        terminal, value, nesting = known
        if nesting:
            depth += nesting
            if depth > MAX_NESTING:
                raise UnsupportedError(TOO_DEEP, position)
        yield Token(terminal, value, position)
        position += len(spelling)
    yield Token("END", "", position)


def _decode(match: re.Match[str] | None, keywords: Keywords) -> tuple[str, object, int]:
    """A token's terminal and value, and how it changes the depth of brackets."""
    assert match and match.lastindex
    terminal, _, decode = _TERMINALS[match.lastindex - 1]
    text = match[match.lastindex]
    if terminal == _KEYWORD:
        terminal, value = keywords.get(text, ("WORD", text))
        return sys.intern(terminal), value, _BRACKETS.get(text, 0)
    try:
        return terminal, decode(text), int(terminal.endswith("_START"))
    except ReadError as error:
        error.position = match.start()
        raise
