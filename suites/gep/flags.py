"""The semantics of `inbounds`, `nusw` and `nuw`, seen in the flags that a fold may keep."""

from collections.abc import Iterator
from itertools import accumulate, product
from typing import Final

from llconform.cases.case import EVERY_LLVM
from llconform.cases.gep import FOLD
from llconform.cases.gep.chains import FIRST_WITH_ALL_FLAGS, FLAGS, ChainCase, Flag, Folded, no_wrap
from llconform.cases.outcomes import Level
from llconform.reference.ir.layout import offsets
from llconform.strategies.gep.addresses import chain_case
from llconform.suites.gep.addresses import has_offset
from llconform.suites.gep.families import family, suite
from llconform.suites.requirement import Inconclusive, Mismatch, Requirement, Vacuous

_VERSIONS: Final = range(FIRST_WITH_ALL_FLAGS, EVERY_LLVM.stop)
_CHAINS = family(
    "fold",
    chain_case,
    also=(*FLAGS, *FLAGS, "negative-index", "wrap-around", "narrow-index", "pointer-layout"),
    golden=150,
    bulk=500,
)
_STATEMENTS: Final[dict[Flag, str]] = {
    "inbounds": "A fold is `inbounds` only if the chain keeps its base and its end in one object.",
    "nusw": "A fold is `nusw` only if its offset, read as signed, cannot wrap the address.",
    "nuw": "A fold is `nuw` only if its offset, read as unsigned, cannot wrap the address.",
}


def _boundary_addresses(case: ChainCase) -> list[int]:
    """The bases at which some step just wraps or just does not. Between them nothing changes."""
    bits, terms = case.index_bits, case.terms
    sums = accumulate((offsets.offset([term], bits) for term in terms), initial=0)
    return sorted({offsets.unsigned(nudge - sum, bits) for sum, nudge in product(sums, (-1, 0))})


def _least_object(case: ChainCase, base: int) -> range | None:
    """The smallest object for which the chain from `base` is not poison, if there is one."""
    bits, address, inside = case.index_bits, base, []
    for terms, flags in case.flagged_terms:
        if offsets.is_poison(terms, flags, address, bits):
            return None
        on_the_way = [
            offsets.displaced(address, offsets.offset(terms[:taken], bits), bits)
            for taken in range(len(terms) + 1)
        ]
        if flags.inbounds and any(index.value for index, _ in terms):
            inside += on_the_way
        address = on_the_way[-1]
    # Without `inbounds`, the pointer may be based on an object that is somewhere else.
    first, last = min(inside, default=base ^ 1), max(inside, default=base ^ 1)
    return range(first, last) if last - first < 1 << (bits - 1) else None


def _defined_runs(case: ChainCase) -> Iterator[tuple[int, range]]:
    for base in _boundary_addresses(case):
        if (allocation := _least_object(case, base)) is not None:
            yield base, allocation


@suite.requirement(
    "gep.fold.offset",
    Level.CORE,
    FOLD,
    _CHAINS,
    llvm_versions=_VERSIONS,
    concerns=lambda case: any(_defined_runs(case)),
)
def fold_adds_offsets(case: ChainCase, answer: Folded, expected: Folded) -> None:
    """The offset of a fold is the sum of the chain's, unless the chain is always poison."""
    has_offset(case, answer, expected)


def _is_justified(flag: Flag) -> Requirement[ChainCase, Folded]:
    def check(case: ChainCase, answer: Folded) -> None:
        bits = case.index_bits
        total = offsets.offset(case.terms, bits)
        if flag not in answer.flags:
            return
        folded = [offsets.Term(offsets.Index(total, bits), 1)]
        for base, allocation in _defined_runs(case):
            if answer.offset != str(total):  # That is reported already.
                raise Inconclusive
            if offsets.is_poison(folded, no_wrap([flag]), base, bits, allocation):
                raise Mismatch(
                    f"fold.{flag}",
                    f"from address {base}, in an object from {allocation.start} to "
                    f"{allocation.stop}, `{flag}` makes the fold poison, and the chain is not",
                    f"no {flag}",
                    answer,
                )

    return Requirement(
        f"gep.fold.{flag}",
        _STATEMENTS[flag],
        Level.CORE,
        FOLD,
        _CHAINS,
        check,
        needs=frozenset([flag]),
        llvm_versions=_VERSIONS,
    )


for _flag in FLAGS:
    suite.add(_is_justified(_flag))


def _flags_to_keep(case: ChainCase) -> list[Flag]:
    if not offsets.offset(case.terms, case.index_bits) or "wrap-around" in case.features():
        return []
    return [f for f in FLAGS if f != "nusw" and all(f in step.flags for step in case.steps)]


@suite.requirement(
    "gep.fold.keeps-flags",
    Level.EXACT,
    FOLD,
    _CHAINS,
    llvm_versions=range(22, EVERY_LLVM.stop),  # LLVM 19 still drops `nuw`.
    concerns=lambda case: bool(_flags_to_keep(case)),
)
def fold_keeps_flags(case: ChainCase, answer: Folded) -> None:
    """A fold that moves the pointer without wrapping is `inbounds` or `nuw` if every step is."""
    if answer.offset == "0":  # There is no instruction left to have flags.
        raise Vacuous
    shared = _flags_to_keep(case)
    if lost := [flag for flag in shared if flag not in answer.flags]:
        raise Mismatch(f"fold.{lost[0]}.lost", f"it drops `{lost[0]}`", shared, answer.flags)
