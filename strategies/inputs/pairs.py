"""A source and a target function, and one input for both."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Final, Self, cast

from llconform.cases.exec.values import AnyInput, arguments_of, environment_of, stored
from llconform.reference.ir.execution import (
    POISON,
    RULES,
    UNDEF,
    Argument,
    Buffer,
    Comparison,
    Environment,
    Refinement,
    Verdict,
)
from llconform.reference.ir.execution.program import Rule
from llconform.reference.ir.execution.values import scalars
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import Function, Module

#: The most instructions in one run: enough for a loop over a few thousand elements.
MOST_FUEL: Final = 96_000


@dataclass(frozen=True)
class Pair:
    """The functions have the same type, and may be of one module or of two."""

    source: Function
    target: Function
    version: int
    #: No pass has seen the whole module, so internal variables are inputs and outputs too.
    keeps_internals: bool = False

    @cached_property
    def layout(self) -> DataLayout:
        return DataLayout.parse(cast(Module, self.source.parent).data_layout, self.version)

    @cached_property
    def comparison(self) -> Comparison:
        return self.compared(MOST_FUEL, RULES)

    def compared(self, fuel: int, rules: Mapping[str, Rule]) -> Comparison:
        return Comparison(
            self.source,
            self.target,
            version=self.version,
            fuel=fuel,
            keeps_internals=self.keeps_internals,
            rules=rules,
        )

    def judge(self, input: AnyInput) -> Refinement:
        """Inconclusive if the input does not fit."""
        try:
            return self.comparison.judge(arguments_of(input), environment_of(input))
        except ValueError as error:
            return Refinement(Verdict.INCONCLUSIVE, "undecided", str(error))


@dataclass(frozen=True)
class Trial:
    """An input as the interpreter takes it. Objects go by the names that it gives them."""

    arguments: tuple[Argument, ...]
    environment: Environment

    @classmethod
    def of(cls, input: AnyInput) -> Self:
        return cls(tuple(arguments_of(input)), environment_of(input))

    def stored(self) -> AnyInput:
        return stored(self.arguments, self.environment)

    @cached_property
    def buffers(self) -> dict[str, Buffer]:
        return {
            **{
                f"argument {index}": each
                for index, each in enumerate(self.arguments)
                if isinstance(each, Buffer)
            },
            **{f"@{name}": each for name, each in self.environment.variables.items()},
            **self.environment.objects,
        }

    @property
    def is_definite(self) -> bool:
        """Whether it is free of poison and `undef`."""
        in_memory = any(each.poison or each.undef for each in self.buffers.values())
        return not in_memory and not any(x in (POISON, UNDEF) for x in scalars(self.arguments))  # type: ignore[arg-type]

    def with_argument(self, index: int, value: Argument) -> Self:
        arguments = self.arguments
        return replace(self, arguments=(*arguments[:index], value, *arguments[index + 1 :]))

    def with_buffer(self, name: str, buffer: Buffer) -> Self:
        old = self.environment
        if name.startswith("@"):
            new = replace(old, variables={**old.variables, name[1:]: buffer})
        elif name in old.objects:
            new = replace(old, objects={**old.objects, name: buffer})
        else:
            return self.with_argument(int(name.removeprefix("argument ")), buffer)
        return replace(self, environment=new)

    def with_bytes(self, name: str, offset: int, data: bytes) -> Self:
        """What else the object held there is gone."""
        old, end = self.buffers[name], offset + len(data)
        new = Buffer(
            old.data[:offset] + data + old.data[end:],
            old.align,
            tuple(each for each in old.pointers if not offset - 8 < each[0] < end),
            tuple(each for each in old.poison if not offset <= each < end),
            tuple(each for each in old.undef if not offset <= each < end),
        )
        return self.with_buffer(name, new)
