"""What all parts of one module's generator share: the choices, the features and the module."""

from collections.abc import Collection
from functools import lru_cache
from typing import Final

from llconform.cases.ir_text.language import FEATURES, with_needs
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import (
    EMPTY_ATTRIBUTE_LIST,
    AttributeList,
    Function,
    FunctionType,
    Module,
    PointerType,
    Type,
)
from llconform.reference.ir.model.types import LAST_TYPED_POINTER_VERSION
from llconform.strategies.arguments import check_version, checked_names
from llconform.strategies.choices import Choices, Weighted

#: How often a feature that the caller requires is used where it can be.
_INSISTENCE: Final = 0.6
_DENSITIES: Final = (0.2, 0.45, 0.8)
#: Features that are on more or less often than the rest: most programs branch and compute, and
#: debug info crowds out everything else.
_USUAL: Final = ("branch", "integer-arithmetic", "icmp", "switch", "phi")
_USUAL_ODDS: Final = 0.95
_RARITY_OF_DEBUG_INFO: Final = 32


class Palette:
    """The features that a caller allows and requires, under one version of LLVM."""

    def __init__(self, allowed: frozenset[str], required: frozenset[str], version: int) -> None:
        check_version(version)
        checked_names("features", allowed | required, FEATURES)
        self.version = version
        self.required = required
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
        self._others = Weighted(
            (1 if name.startswith("debug-") else _RARITY_OF_DEBUG_INFO, needed)
            for name, needed in optional.items()
        )

    def vary(self, choices: Choices, density: float | None) -> frozenset[str]:
        """The features of one module. Leaving most out lets the others meet more often."""
        density = choices.pick(_DENSITIES) if density is None else density
        rounds = choices.repeat(0, round(2 * density * len(self._others.options)))
        others = [choices.weighted(self._others) for _ in rounds]
        return self.stressed.union(*choices.subset(self._usual, _USUAL_ODDS), *others)


@lru_cache(maxsize=1024)
def _closure(names: frozenset[str], version: int) -> frozenset[str]:
    return frozenset(name for name in with_needs(*names) if version in FEATURES[name].versions)


_palette = lru_cache(maxsize=64)(Palette)


def palette(features: Collection[str], require: Collection[str], version: int) -> Palette:
    """Raises ValueError for a feature or version that does not exist."""
    if isinstance(features, str) or isinstance(require, str):
        raise ValueError("features are given as a collection of names, not as one string")
    return _palette(frozenset(features), frozenset(require), version)


class Plan:
    def __init__(self, choices: Choices, palette: Palette, density: float | None = None) -> None:
        self.choices = choices
        self.features = palette.vary(choices, density)
        self.required = palette.required
        self.stressed = palette.stressed
        self.version = version = palette.version
        self.typed = version <= LAST_TYPED_POINTER_VERSION
        self.module = Module()
        self.layout = DataLayout.parse("", version)
        self.chance = choices.chance
        self.pick = choices.pick

    def uses(self, feature: str, probability: float) -> bool:
        """Whether to use the feature here."""
        if feature not in self.features:
            return False
        if feature in self.stressed:
            probability = max(probability, _INSISTENCE)
        return self.chance(probability)

    def pointer_to(self, pointee: Type, address_space: int = 0) -> PointerType:
        return PointerType(address_space, pointee if self.typed else None)

    def declare(
        self, name: str, signature: FunctionType, attributes: AttributeList = EMPTY_ATTRIBUTE_LIST
    ) -> Function:
        space = self.layout.program_address_space
        return self.module.add(
            Function(name, signature, attributes=attributes, address_space=space, typed=self.typed)
        )

    def alignment(self) -> int:
        largest = 29 if self.version < 14 else 32
        if self.chance(0.1):
            return 1 << self.pick((self.choices.between(5, largest), largest))
        return 1 << self.choices.below(5)
