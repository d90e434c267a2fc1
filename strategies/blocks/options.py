"""What a generated program may contain."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from llconform.cases.blocks.calls import CALLS, QUERIES, REQUIRED_CALLS, Call
from llconform.cases.blocks.program import FEATURES
from llconform.cases.case import NEWEST_LLVM
from llconform.strategies.arguments import checked_names

MOST_BLOCKS = 1200
LONGEST_NAME = 70_000


@dataclass(frozen=True)
class Options:
    features: frozenset[str] = frozenset(FEATURES)
    max_blocks: int = MOST_BLOCKS
    max_name: int = LONGEST_NAME
    llvm_version: int = NEWEST_LLVM

    @classmethod
    def checked(
        cls,
        features: Iterable[str],
        lacks: Iterable[str],
        max_blocks: int,
        max_name: int,
        llvm_version: int,
    ) -> "Options":
        """From a user's arguments."""
        wanted = checked_names("features", features, FEATURES)
        unwanted = checked_names("features", lacks, FEATURES)
        if max_blocks < 0 or max_name < 0:
            raise ValueError("max_blocks and max_name must not be negative")
        return cls(wanted - unwanted, max_blocks, max_name, llvm_version)

    @cached_property
    def calls(self) -> frozenset[Call]:
        return frozenset(
            call
            for call in CALLS.values()
            if call in REQUIRED_CALLS
            or (call.name in self.features and call.since <= self.llvm_version)
        )

    @cached_property
    def queries(self) -> list[Call]:
        return self.among(QUERIES)

    def among(self, calls: Iterable[Call]) -> list[Call]:
        return [call for call in calls if call in self.calls]
