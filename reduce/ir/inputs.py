"""Keeping an input in step with the parameters of its function."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from llconform.cases.exec.values import AnyInput, Argument, arguments_of, environment_of, stored
from llconform.reference.ir.execution import Buffer, Reference


def rearranged(input: AnyInput, sources: Sequence[int | Argument]) -> AnyInput:
    """Each of `sources` is the position of an old argument, or a new one.

    A pointer into the object of an argument that is left out becomes null.
    """
    old, environment = arguments_of(input), environment_of(input)
    moves = {source: place for place, source in enumerate(sources) if isinstance(source, int)}

    def moved(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(moved, value))
        if isinstance(value, Buffer):
            pointers = ((offset, moved(to)) for offset, to in value.pointers)
            return replace(value, pointers=tuple(each for each in pointers if each[1]))
        if isinstance(value, Reference) and isinstance(value.to, int):
            return replace(value, to=moves[value.to]) if value.to in moves else 0
        return value

    return stored(
        [moved(old[it]) if isinstance(it, int) else arguments_of((it,))[0] for it in sources],
        replace(
            environment,
            variables={name: moved(each) for name, each in environment.variables.items()},
            objects={name: moved(each) for name, each in environment.objects.items()},
        ),
    )
