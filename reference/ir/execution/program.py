"""A function to run, with all that stays the same from one input to the next."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TypeAlias, cast

from llconform.reference.ir.execution.dependencies import Dependencies, constructors
from llconform.reference.ir.execution.inputs import WorkItem
from llconform.reference.ir.execution.values import Datum
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import Function, GlobalVariable, Module, Type, VectorType

#: The meaning of an opcode or intrinsic: it takes the frame, the instruction and its operands.
Rule: TypeAlias = Callable[..., Datum]


class ScaledLayout(DataLayout):
    """A data layout in which scalable vectors have their size for one `vscale`."""

    def __init__(self, text: str, version: int, vscale: int) -> None:
        super().__init__(text, version)
        self.vscale = vscale
        self._unscaled = DataLayout.parse(text, version)

    def lanes(self, type: VectorType) -> int:
        return type.count * self.vscale if type.scalable else type.count

    def size_in_bits(self, type: Type) -> int:
        if isinstance(type, VectorType):
            return self.lanes(type) * super().size_in_bits(type.element)
        return super().size_in_bits(type)

    def alloc_size(self, type: Type) -> int:
        if isinstance(type, VectorType) and type.scalable:
            return self._unscaled.alloc_size(type) * self.vscale
        return super().alloc_size(type)

    def abi_alignment(self, type: Type) -> int:
        return self._unscaled.abi_alignment(type)


scaled_layout = lru_cache(maxsize=32)(ScaledLayout)


@dataclass(eq=False)
class Program:
    entry: Function
    version: int
    rules: Mapping[str, Rule]
    #: The variables that are observed even if the run never touches them.
    variables: Sequence[GlobalVariable]
    work_item: WorkItem = field(default_factory=WorkItem)
    #: Whether internal variables are inputs and outputs, as they are to a pass over one function.
    keeps_internals: bool = False

    @property
    def module(self) -> Module:
        return cast(Module, self.entry.parent)

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies([self.entry])

    @cached_property
    def constructors(self) -> list[Function]:
        """Those to run first: none, if they can change nothing that is observed."""
        found = [] if self.keeps_internals else constructors(self.module)
        if not found:
            return []
        changeable = {each for each in Dependencies(found).variables if not each.is_constant}
        matters = not changeable.isdisjoint((*self.variables, *self.dependencies.variables))
        return found if matters else []
