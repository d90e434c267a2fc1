"""A rule's fixture in other words.

Where all the fixtures of a rule happen to have `null`, an implementation that cannot read `null`
rejects them all, and only a lucky seed would show that it lacks the rule as well.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Final

from llconform.cases.ir_text.keywords import keywords_in
from llconform.cases.ir_text.tokens import substitute
from llconform.cases.verify import Candidate
from llconform.reference.ir.reader import UnsupportedError

#: Keywords that a fixture seldom has for their own sake, and what may stand in their place.
_STAND_INS: Final = {
    **dict.fromkeys(("null", "zeroinitializer", "poison"), "undef"),
    "undef": "poison",
    "true": "false",
    "false": "true",
    "float": "double",
    "add": "xor",
    "unreachable": "ret void",
    "global": "constant",
    "monotonic": "seq_cst",
    "fastcc": "coldcc",
    "any": "largest",
    "hidden": "protected",
    "internal": "private",
}


def variants(fixture: Candidate) -> Iterator[Candidate]:
    """With the same fault, and each with one more of those keywords replaced."""
    case = fixture
    for keyword in sorted(keywords_in(fixture.text).intersection(_STAND_INS)):
        stand_in = _STAND_INS[keyword]
        # A field of a node may be `null` or `false`, and it is the value that counts there.
        text = substitute(rf"(?<!: )\b{keyword}\b", stand_in, case.text)
        other = Candidate(text=text, llvm_version=case.llvm_version)
        with suppress(UnsupportedError):
            if text != case.text and other.diagnosis.agrees_with(fixture.diagnosis):
                yield (case := other)
