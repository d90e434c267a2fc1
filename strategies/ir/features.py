"""Which features of the language a module may use, and which flags they allow."""

from collections.abc import Collection
from functools import lru_cache
from math import exp
from typing import Final

from llconform.cases.ir_text.language import FEATURES, with_needs
from llconform.reference.ir.model.opcodes import FAST_MATH_FLAGS
from llconform.strategies.arguments import check_version, checked_names
from llconform.strategies.choices import Choices

_DENSITIES: Final = (0.2, 0.45, 0.8)
#: Features that are on more or less often than the rest: most programs branch and compute, and
#: debug info crowds out everything else.
_USUAL: Final = ("branch", "integer-arithmetic", "icmp", "switch", "phi")
_CHANCE_OF_USUAL: Final = 0.95
_RARITY_OF_DEBUG_INFO: Final = 32

_FEATURE_OF_FLAG: Final = {
    **dict.fromkeys(FAST_MATH_FLAGS, "fast-math"),
    **dict.fromkeys(("nuw", "nsw"), "wrap-flags"),
    **{flag: flag for flag in ("exact", "inbounds", "disjoint", "samesign")},
}
#: The feature of an opcode's flags, where it took them later than the others.
_FEATURE_OF_OPCODE: Final = {
    "trunc": "trunc-flags",
    "zext": "zext-nneg",
    "uitofp": "uitofp-nneg",
    "fptrunc": "cast-fast-math",
    "fpext": "cast-fast-math",
}


def feature_of_flag(opcode: str, flag: str) -> str:
    if opcode == "getelementptr" and flag != "inbounds":
        return "gep-flags"
    return _FEATURE_OF_OPCODE.get(opcode) or _FEATURE_OF_FLAG[flag]


class AllowedFeatures:
    """The features that a caller allows and requires, under one version of LLVM."""

    def __init__(self, allowed: frozenset[str], required: frozenset[str], version: int) -> None:
        check_version(version)
        checked_names("features", allowed | required, FEATURES)
        self.version = version
        self.required = required
        #: The required ones with what they need.
        self.stressed = _closure(required, version)
        if missing := sorted(required - self.stressed):
            raise ValueError(f"LLVM {version} does not have {', '.join(missing)}")
        usable = allowed | self.stressed
        optional = {
            name: needed
            for name in FEATURES
            if name in (needed := _closure(frozenset([name]), version)) - self.stressed
            and needed <= usable
        }
        self._usual = [optional.pop(name) for name in _USUAL if name in optional]
        self._debug = [optional.pop(name) for name in [*optional] if name.startswith("debug-")]
        self._others = list(optional.values())

    def sample(self, choices: Choices, density: float | None = None) -> frozenset[str]:
        """The features of one module. Leaving most out lets the others meet more often."""
        with choices.part():
            density = choices.pick(_DENSITIES) if density is None else density
            draws = density * choices.between(0, 20) / 10
            return self.stressed.union(
                *choices.subset(self._usual, _CHANCE_OF_USUAL),
                *choices.subset(self._others, _chance_of(draws)),
                *choices.subset(self._debug, _chance_of(draws / _RARITY_OF_DEBUG_INFO)),
            )


def _chance_of(draws: float) -> float:
    """That a feature is drawn, if it is so many times on average.

    It is never 0, so that Hypothesis can lower the density and keep the features.
    """
    return max(0.001, 1 - exp(-draws))


@lru_cache(maxsize=1024)
def _closure(names: frozenset[str], version: int) -> frozenset[str]:
    return frozenset(name for name in with_needs(*names) if version in FEATURES[name].versions)


_allowed_features = lru_cache(maxsize=64)(AllowedFeatures)


def allowed_features(
    features: Collection[str], require: Collection[str], version: int
) -> AllowedFeatures:
    """Raises ValueError for a feature or version that does not exist."""
    if isinstance(features, str) or isinstance(require, str):
        raise ValueError("features are given as a collection of names, not as one string")
    return _allowed_features(frozenset(features), frozenset(require), version)
