"""Takes the parts of a case out of an implementation's message, so that one cause has one text."""

import re

_LONGEST = 160
_LONGEST_READ = 4000

_CARET_LINE = re.compile(r"[\s|]*[\^~][\^~\s-]*(?:\s\w.*)?")
_LISTING_LINE = re.compile(r"\s*\d*\s*\|.*|\s*-->.*")
_IR_LINE = re.compile(r"\s*(?:[%@!$#]\S+ = |define |declare |attributes #)")
_STRING = r'"(?:[^"\\]|\\.)*"'
_TYPE = r"(?:iN|ptr|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128|%_|TYPE)\**"

#: In order: the later ones see what the earlier ones left.
_REPLACEMENTS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\x1b\[[0-9;]*m", ""),
        (r"(?<![\w'\"`])(?:\.{0,2}/[\w.+@-]+){2,}", "PATH"),
        (r"(?:<\w+>|[\w./-]+\.ll|PATH)?(?<![\w.])(?::?\d+:\d+|(?<=[>a-zA-Z]):\d+)(?::\d+)?:?", ""),
        (r"(?i)(?:\b(?:at|on|near) )?\b(?:line|col|column|offset|position|byte):? \d+,?", ""),
        (rf"(?<![\w%@!$])([%@!$])(?!DI[A-Z])(?:{_STRING}|[-\w.$\\]*[\w$])", r"\1_"),
        (r"\bi\d+\b", "iN"),
        (r"\b[su]?0x[KLMHR]?[0-9a-fA-F]+\b", "N"),
        (r"(?<![\w.])[-+]?\d+(?:\.\d+)*(?:[eE][-+]?\d+)?\b", "N"),
        (r"\b(bb|block|b|t|v|tmp|arg|x)[._]?\d+\b", r"\1N"),
        (r"\bN(?:, ?N)+\b", "N"),
        (r" addrspace\(N\)", ""),
    )
]
_AGGREGATE = re.compile(rf"[<\[](?:vscale x )?N x {_TYPE}[>\]]|<?\{{ ?{_TYPE}(?:, {_TYPE})* ?\}}>?")
_QUOTED = re.compile(r"""(?<!\w)(?:'([^']*)'|`([^`']*)[`']|c?"([^"]*)")(?!\w)""")
_KEYWORD_OR_PUNCTUATION = re.compile(r"[^\s]{0,32}|[a-z_]+ [a-z_]+")


def normalised(text: str) -> str:
    """One line, without positions, numbers, names, sizes of types or quoted source.

    Keywords stay, quoted or not: "unknown attribute 'nofree'" is another cause than 'nosync'.
    """
    line = _first_statement(text[:_LONGEST_READ].splitlines())
    for pattern, replacement in _REPLACEMENTS:
        line = pattern.sub(replacement, line)
    while (simpler := _AGGREGATE.sub("TYPE", line)) != line:
        line = simpler
    line = _QUOTED.sub(_unless_source, line)
    printable = "".join(each if each.isprintable() else " " for each in line)
    return " ".join(printable.split()).strip(" :,")[:_LONGEST]


def without_quotations(text: str) -> str:
    """Like `normalised`, for a message whose quoted words are data and not keywords."""
    return normalised(_QUOTED.sub("'_'", text[:_LONGEST_READ]))


def _unless_source(quoted: re.Match[str]) -> str:
    inside = quoted[quoted.lastindex or 0]
    return quoted[0] if _KEYWORD_OR_PUNCTUATION.fullmatch(inside) else "'_'"


def _first_statement(lines: list[str]) -> str:
    """The first line of prose, and the next as long as one only introduces it."""
    statement = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        is_source = _IR_LINE.match(line) or (statement and _CARET_LINE.fullmatch(following))
        if is_source or _CARET_LINE.fullmatch(line) or _LISTING_LINE.fullmatch(line):
            continue
        statement = f"{statement} {line.strip()}".strip()
        if statement and not re.search(r"(?i)(?::|\berror)$", statement):
            break
    return statement
