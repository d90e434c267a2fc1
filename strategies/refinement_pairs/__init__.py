"""A right and a wrong pair of functions for each rule that a judge of refinement must know."""

from collections.abc import Sequence
from typing import Final

from llconform.strategies.refinement_pairs import (
    attributes,
    choices,
    library,
    outside,
    poison,
    undefined,
)
from llconform.strategies.refinement_pairs.notation import Rule
from llconform.strategies.refinement_pairs.tables import rules_in

RULES: Final[dict[str, Sequence[Rule]]] = {
    "poison": poison.RULES,
    "undefined": undefined.RULES,
    "attributes": attributes.RULES,
    "choices": choices.RULES,
    "outside": outside.RULES,
    "library": library.RULES,
    "values": rules_in("values.txt"),
    "effects": rules_in("effects.txt"),
}
