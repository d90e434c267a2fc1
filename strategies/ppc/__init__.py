"""Hypothesis strategies for PowerPC machine blocks and the calls of the `ppc` suite.

    @given(ppc.cases("ppc.analyze", without=["tail-calls"]))
    def test_analysis(case): ...

The cases are the same for every version of LLVM from 13 on, so there is no version option.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from llconform.cases.ppc import VOCABULARY
from llconform.cases.ppc.subtarget import Bits
from llconform.strategies.arguments import checked_names
from llconform.strategies.choices import strategy
from llconform.strategies.ppc.generators import Generator

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["cases"]


def cases(
    operation: str = "ppc.analyze",
    *,
    bits: Bits | None = None,
    max_body: int = 40,
    valid: bool = True,
    without: Iterable[str] = (),
) -> "SearchStrategy[Any]":
    """Cases of one operation, within its preconditions. `case.show()` is the block as MIR.

    `bits` keeps to one subtarget. `max_body` bounds the instructions before the terminators.
    `valid=False` also gives blocks that the machine verifier rejects and the hooks accept.
    `without` names features of the suite to leave out, such as `"ctr-branches"`.
    """
    checked_names("operations", [operation], [each.name for each in VOCABULARY.operations])
    lacks = set(checked_names("features", without, VOCABULARY.features))
    if bits not in (None, 32, 64) or (bits == 32 and "32-bit" in lacks):
        raise ValueError("bits must be 64, or 32 if the feature '32-bit' is not left out")
    if max_body < 0:
        raise ValueError("max_body must not be negative")
    if bits == 64:
        lacks.add("32-bit")
    valid = valid or "invalid-mir" in lacks
    generator = Generator(frozenset(lacks), bits or 64, valid=valid, max_body=max_body)
    return strategy(getattr(generator, operation.removeprefix("ppc.")))
