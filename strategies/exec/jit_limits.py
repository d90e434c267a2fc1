"""What LLVM's JIT cannot run on x86-64, which steady cases of the `exec` suite therefore lack.

Each row has the last version that is known to be affected, and a pattern of the printed text.
"""

import re
from typing import Final

from llconform.cases.case import NEWEST_LLVM, OLDEST_LLVM

_OVER_64_BITS: Final = r"i(?:6[5-9]|[7-9]\d|\d{3})\b"
_OVER_128_BITS: Final = r"i(?:129|256)\b"
_ODD_LANES: Final = r"<\d+ x i(?!(?:1|8|16|32|64|128|256)>)"
_LIMITS: Final = (
    # The code generator calls a function that the usual C runtimes lack.
    (NEWEST_LLVM, r"bfloat"),
    (14, r"half"),
    (13, rf"smul\.with\.overflow\.\w*{_OVER_64_BITS}"),
    # The code generator gives up.
    (NEWEST_LLVM, r"@llvm\.m..imum(?:num)?\.\w*f(?:80|128)"),
    (NEWEST_LLVM, rf"@llvm\.fpto.i\.sat\.\w*{_OVER_128_BITS}"),
    (NEWEST_LLVM, r"@llvm\.fsh.\.\w*i129"),
    (18, r"@llvm\.m..imum\."),
    (15, rf"(?:[su]div|[su]rem|fpto[su]i|[su]itofp) .*{_OVER_128_BITS}"),
    (21, rf"(?:[su]div|[su]rem) .*<\d+ x {_OVER_128_BITS}"),
    # It is miscompiled. One case of each is kept among LLVM's deviations.
    (NEWEST_LLVM, rf"itofp .*{_OVER_128_BITS}.* to .*(?:float|half)"),
    (18, rf"insertelement (?:{_ODD_LANES}|<\d+ x i1>).*, i\d+ %\w+\n"),
    (NEWEST_LLVM, rf"bitcast (?:{_ODD_LANES}.* to <|<.* to {_ODD_LANES})"),
    (14, rf"\n@.*(?:{_ODD_LANES}|<\d+ x i1>).*<i"),
    (21, r"@llvm\.m..imumnum\."),
    (18, r"(?:frem .*|call .*)fp128"),
)
_PATTERNS: Final = [(last, re.compile(pattern)) for last, pattern in _LIMITS]


def first_version_to_compile(text: str) -> int:
    """The oldest LLVM from which on the JIT runs the module. It may be newer than any."""
    affected = (last + 1 for last, pattern in _PATTERNS if pattern.search(text))
    return max(affected, default=OLDEST_LLVM)
