"""Data layout strings."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

from llconform.cases.case import NEWEST_LLVM
from llconform.cases.type_features import LAYOUT_FEATURES, USUAL_POINTER_WIDTHS
from llconform.strategies.arguments import check_version, checked_names
from llconform.strategies.choices import Choices, strategy

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

#: Few, so that the pointers of a generated type often meet a specification of their own.
ADDRESS_SPACES: Final = (0, 1, 3, 7, 270, (1 << 24) - 1)

_INTEGER_WIDTHS: Final = (64, 32, 16, 128, 8, 1, 24, 48, 4, 96, 256)
_FLOAT_WIDTHS: Final = (64, 32, 80, 128, 16)
_VECTOR_WIDTHS: Final = (128, 64, 32, 256, 16, 96, 24, 48, 192, 512, 80, 8)
_WHOLE_BYTE_POINTER_WIDTHS: Final = (24, 48, 128, 160, 40)
_PARTIAL_BYTE_POINTER_WIDTHS: Final = (20, 33, 63, 9)
_ALIGNMENTS: Final = (8, 16, 32, 64, 128, 256, 512)
_TARGET_PROPERTIES: Final = (
    *("e", "E", "m:e", "m:o", "m:w", "m:x", "m:m", "m:a"),
    *("n8:16:32:64", "n32", "S128", "S32", "Fi8", "Fn32", "Fi64", "n8:16", "S8", "ni:10:11"),
)


@dataclass(frozen=True)
class Specifier:
    """Writes one specification of each kind, for the given width or else for any."""

    choices: Choices
    features: Collection[str]
    version: int

    def alignments(self, abi: int | None = None, *, both: bool = False) -> str:
        abi = self.choices.pick(_ALIGNMENTS) if abi is None else abi
        if both or self.choices.chance(0.4):
            return f"{abi}:{max(abi, 8) << self.choices.below(3)}"
        return str(abi)

    def integer(self, bits: int = 0) -> str:
        bits = bits or self.choices.pick(_INTEGER_WIDTHS)
        return f"i{bits}:{self.alignments(8 if bits == 8 else None)}"

    def float(self, bits: int = 0) -> str:
        return f"f{bits or self.choices.pick(_FLOAT_WIDTHS)}:{self.alignments()}"

    def vector(self, bits: int = 0) -> str:
        return f"v{bits or self.choices.pick(_VECTOR_WIDTHS)}:{self.alignments()}"

    def aggregate(self) -> str:
        return f"a:{self.alignments(self.choices.pick((0, *_ALIGNMENTS)))}"

    def pointer_width(self) -> int:
        if "odd-pointer-width" not in self.features or not self.choices.chance(0.3):
            return self.choices.pick(USUAL_POINTER_WIDTHS)
        partial = _PARTIAL_BYTE_POINTER_WIDTHS if self.version >= 14 else ()
        return self.choices.pick(_WHOLE_BYTE_POINTER_WIDTHS + partial)

    def pointer(self, address_space: int | None = None) -> str:
        if address_space is None:
            address_space = self.choices.pick(ADDRESS_SPACES) if self.choices.chance(0.5) else 0
        space = address_space or self.choices.pick(("", "", "0"))
        bits = self.pointer_width()
        if "index-width" in self.features and self.choices.chance(0.4):
            index_bits, bits = sorted((bits, self.pointer_width()))
            return f"p{space}:{bits}:{self.alignments(both=True)}:{index_bits}"
        return f"p{space}:{bits}:{self.alignments()}"

    def target_property(self) -> str:
        return self.choices.pick(_TARGET_PROPERTIES)

    def default_address_space(self) -> str:
        return f"{self.choices.pick('AGP')}{self.choices.pick(ADDRESS_SPACES)}"


_KINDS: Final[dict[str, Callable[[Specifier], str]]] = {
    "integer-alignment": Specifier.integer,
    "pointer-layout": Specifier.pointer,
    "float-alignment": Specifier.float,
    "vector-alignment": Specifier.vector,
    "aggregate-alignment": Specifier.aggregate,
    "target-properties": Specifier.target_property,
    "default-address-spaces": Specifier.default_address_space,
}


def data_layout(
    choices: Choices,
    *,
    max_size: int = 8,
    features: Collection[str] = LAYOUT_FEATURES,
    version: int = NEWEST_LLVM,
) -> str:
    specifier = Specifier(choices, features, version)
    kinds = [kind for feature, kind in _KINDS.items() if feature in features]
    rounds = choices.repeat(0, max_size if kinds else 0)
    return "-".join(choices.pick(kinds)(specifier) for _ in rounds)


def data_layouts(
    *,
    max_size: int = 8,
    features: Collection[str] = LAYOUT_FEATURES,
    version: int = NEWEST_LLVM,
) -> "SearchStrategy[str]":
    """Strings for `target datalayout` that LLVM `version`, and every later one, accepts.

    Each has up to `max_size` specifications, and uses only the given `LAYOUT_FEATURES`.
    """
    checked_names("data layout features", features, LAYOUT_FEATURES)
    check_version(version)
    return strategy(
        lambda choices: data_layout(choices, max_size=max_size, features=features, version=version)
    )
