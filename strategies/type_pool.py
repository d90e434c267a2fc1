"""The few types that one module is written in, so that its instructions can use each other."""

from collections.abc import Sequence

from llconform.reference.ir.model import FloatType, IntType, PointerType, Type, VectorType


class TypePool:
    """Lists to pick from, with the simplest types first. One is empty if features rule it out."""

    def __init__(
        self,
        scalars: Sequence[Type],
        vectors: Sequence[VectorType],
        aggregates: Sequence[Type],
        scalar_weight: int = 1,
    ) -> None:
        """Each scalar is `scalar_weight` times as likely as each other type."""
        self.scalars = scalars
        self.integers = [type for type in scalars if isinstance(type, IntType)]
        self.floats = [type for type in scalars if isinstance(type, FloatType)]
        self.pointers = [type for type in scalars if isinstance(type, PointerType)]
        self.vectors = vectors
        self.aggregates = list(aggregates)
        #: Scalars and vectors: of any kind, and of each.
        self.simple: list[Type] = [*scalars] * scalar_weight + [*vectors]
        self.like_integers = [type for type in self.simple if isinstance(type.scalar, IntType)]
        self.like_floats = [type for type in self.simple if isinstance(type.scalar, FloatType)]
        self.like_pointers = [type for type in self.simple if isinstance(type.scalar, PointerType)]
        self.all = [*self.simple, *aggregates]
        self.fixed = [type for type in self.all if not type.is_scalable]
