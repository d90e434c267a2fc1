"""All that an implementation must know in order to take a case."""

from typing import Final

from llconform.cases.case import Case
from llconform.cases.ir_text import IRText, outline
from llconform.cases.ir_text.keywords import KEYWORDS, keywords_in

USE_ABOVE_DEFINITION: Final = "use-above-definition"
#: The feature of this name is any metadata at all, most of which is written without the keyword.
_METADATA: Final = "metadata"


def has_use_above_definition(case: Case) -> bool:
    text = getattr(case, "as_text", case)  # A builder's case is data, which has a text.
    module = text.readable_module if isinstance(text, IRText) else None
    return module is not None and outline.has_use_above_definition(module)


def constructs(case: Case) -> frozenset[str]:
    """Its features, every keyword of its IR, and `USE_ABOVE_DEFINITION` if it has one.

    `Case.features` leaves out the plainest keywords, and describes the module as LLVM would print
    it. Here a keyword's name means that the text has that very keyword.
    """
    features, text = case.features(), case.ir()
    if text is None:
        return features
    keywords = keywords_in(text)
    return (features - KEYWORDS).union(
        features & {_METADATA},
        (f"{word}-keyword" if word == _METADATA else word for word in keywords),
        [USE_ABOVE_DEFINITION] * has_use_above_definition(case),
    )
