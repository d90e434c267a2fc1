"""What an implementation says it can do, and which cases follow from that."""

from msgspec import Struct, field

from llconform.cases.case import NEWEST_LLVM, Case
from llconform.cases.outcomes import Level
from llconform.cases.vocabularies import suite_of, vocabulary


class Declaration(Struct, frozen=True, kw_only=True):
    """An implementation's account of itself. Features and limits are named `suite.name`."""

    name: str
    version: str = ""
    operations: tuple[str, ...]
    level: Level = Level.CORE
    #: The major version of LLVM whose behaviour it follows.
    llvm_version: int = NEWEST_LLVM
    #: Set if it also answers the cases that are meant for older versions, back to this one.
    oldest_llvm_version: int | None = None
    #: Listing any feature of a suite rules out that suite's other features.
    features: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    #: The greatest value that it accepts for each limit.
    limits: dict[str, int] = field(default_factory=dict)
    #: The suites whose cases it also wants as IR text.
    as_ir: tuple[str, ...] = ()
    #: The passes that it runs through `transforms.pipeline`, by their names in `opt -passes`.
    passes: tuple[str, ...] = ()
    #: The `llvm_version` that was declared, if the kit has put the nearest that it knows there.
    declared_llvm_version: int | None = None


class Support:
    """A declaration as it bears on one suite. Names here have no suite prefix."""

    def __init__(self, suite: str, declaration: Declaration) -> None:
        def ours(names: tuple[str, ...]) -> set[str]:
            return {name.partition(".")[2] for name in names if suite_of(name) == suite}

        declarable = frozenset(vocabulary(suite).features)
        self.llvm_version = declaration.llvm_version
        self.oldest_llvm_version = declaration.oldest_llvm_version or declaration.llvm_version
        self.features = frozenset(ours(declaration.features) or declarable) - ours(
            declaration.lacks
        )
        self.lacks = declarable - self.features
        self.limits = {
            name: declaration.limits[f"{suite}.{name}"] for name in ours(tuple(declaration.limits))
        }

    def limit(self, name: str, wanted: int) -> int:
        """As much of `wanted` as the implementation accepts."""
        return min(wanted, self.limits.get(name, wanted))

    def follows(self, versions: range) -> bool:
        return versions.start <= self.llvm_version and self.oldest_llvm_version < versions.stop

    def covers(self, case: Case) -> bool:
        if not self.follows(case.llvm_versions()):
            return False
        if self.lacks and not self.lacks.isdisjoint(case.features()):
            return False
        return not self.limits or all(
            extent <= self.limit(name, extent) for name, extent in case.extents().items()
        )
